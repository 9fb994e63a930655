package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tenondb/tenon"

// layers lists the folders from the top down. A package may import those of its own folder and of lower lines.
var layers = [][]string{
	{"cmd"},
	{"."},
	{"internal/conformance"},
	{"internal/shell", "internal/pgwire", "internal/sqltest"},
	{"internal/coordinator"},
	{"internal/cluster"},
	{"internal/datanode"},
	{"internal/explain"},
	{"internal/optimize"},
	{"internal/sql"},
	{"internal/exec"},
	{"internal/storage"},
	{"internal/format"},
	{"internal/statistics"},
	{"internal/plan"},
	{"internal/function"},
	{"internal/vector"},
	{"internal/kernel"},
	{"internal/memory"},
	{"internal/types"},
	{"internal/sqlerr"},
	{"internal/invariants"},
}

// commandOnly are the packages that a program embedding Tenon must not link.
var commandOnly = []string{"internal/cluster", "internal/storage/catalog/etcd", "internal/storage/blob/s3"}

func within(dir, folder string) bool { return dir == folder || strings.HasPrefix(dir, folder+"/") }

// place returns the line of layers that holds dir, or -1, and the folder on it.
func place(dir string) (line int, folder string) {
	for line, folders := range layers {
		if i := slices.IndexFunc(folders, func(folder string) bool { return within(dir, folder) }); i >= 0 {
			return line, folders[i]
		}
	}
	return -1, ""
}

// objection says why the package in dir may not have an import, or returns "".
func objection(dir, imported string) string {
	if imported == "C" {
		return "the product has no cgo"
	}
	if !within(imported, module) {
		return ""
	}
	target := path.Clean("." + strings.TrimPrefix(imported, module))
	for _, folder := range commandOnly {
		if within(target, folder) && !within(dir, folder) && dir != "cmd/tenon" {
			return "only cmd/tenon may import it"
		}
	}
	fromLine, fromFolder := place(dir)
	if toLine, toFolder := place(target); toFolder != fromFolder && toLine <= fromLine {
		return "imports must point down the layers"
	}
	return ""
}

// Files are parsed one by one so that those of every platform and build tag count.
func TestImportsPointDown(t *testing.T) {
	root := os.DirFS("..")
	checked := 0
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() {
			_, noModule := fs.Stat(root, path.Join(name, "go.mod"))
			if noModule == nil || entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
			return nil
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("..", name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		if line, _ := place(path.Dir(name)); line < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, spec := range file.Imports {
			if reason := objection(path.Dir(name), strings.Trim(spec.Path.Value, `"`)); reason != "" {
				t.Errorf("%s imports %s: %s", name, spec.Path.Value, reason)
			}
		}
		checked++
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

func TestObjection(t *testing.T) {
	for _, c := range []struct {
		dir, imported string
		allowed       bool
	}{
		{"internal/exec/join", module + "/internal/exec", true},
		{"internal/exec/join", module + "/internal/vector", true},
		{"cmd/tenon", module + "/internal/cluster", true},
		{"cmd/tenon", module, true},
		{"internal/vector", module + "/internal/exec/join", false},
		{"internal/sqlerr", module + "/internal/sql/parse", false},
		{"internal/shell", module + "/internal/pgwire", false},
		{"internal/shell", module, false},
		{"internal/coordinator", module + "/internal/cluster", false},
		{"internal/kernel", "C", false},
	} {
		if reason := objection(c.dir, c.imported); (reason == "") != c.allowed {
			t.Errorf("%s importing %s: objection %q, want allowed = %v", c.dir, c.imported, reason, c.allowed)
		}
	}
}
