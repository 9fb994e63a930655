package sqltest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var recordFrom = flag.String("record", "", "rewrite the scripts' answers from the PostgreSQL at this connection string")

type scriptFile struct {
	name, path string
	*script
}

func loadScripts(t *testing.T) []scriptFile {
	t.Helper()
	paths, err := filepath.Glob("testdata/*/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d scripts: %v", len(paths), err)
	}
	files := make([]scriptFile, len(paths))
	for i, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		s, err := parseScript(string(text))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		files[i] = scriptFile{strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(path), "testdata/"), ".txt"), path, s}
	}
	return files
}

func TestRecord(t *testing.T) {
	if *recordFrom == "" {
		t.Skip("runs only with -record")
	}
	for _, file := range loadScripts(t) {
		t.Run(file.name, func(t *testing.T) {
			if err := file.record(t.Context(), *recordFrom); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file.path, []byte(file.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		})
	}
}
