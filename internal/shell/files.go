package shell

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// File is a file or a glob to be queried under a table's name.
type File struct{ Name, Path string }

// ParseFiles reads arguments of the forms FILE and NAME=FILE. Its errors are wrong usage.
func ParseFiles(args []string) ([]File, error) {
	var files []File
	for _, arg := range args {
		file := parseFile(arg)
		if file.Name == "" || file.Path == "" {
			return nil, fmt.Errorf("%q is neither FILE nor NAME=FILE", arg)
		}
		if i := indexOf(files, file.Name); i >= 0 {
			return nil, fmt.Errorf("%q and %q would both be table %q: rename one with NAME=FILE", files[i].Path, file.Path, file.Name)
		}
		files = append(files, file)
	}
	return files, nil
}

func indexOf(files []File, name string) int {
	return slices.IndexFunc(files, func(file File) bool { return file.Name == name })
}

// parseFile leaves whole a path that has an equals sign of its own, such as year=2025/sales.csv.
func parseFile(arg string) File {
	name, path, named := strings.Cut(arg, "=")
	if named && !strings.ContainsAny(name, `/\`) && checkExists(arg) != nil {
		return File{name, path}
	}
	stem := trimCompression(filepath.Base(arg))
	return File{trimCompression(strings.TrimSuffix(stem, filepath.Ext(stem))), arg}
}

// compressions come after a format's extension, as in a.csv.gz, or before it, as in a.snappy.parquet.
var compressions = []string{".gz", ".zst", ".zstd", ".snappy"}

func trimCompression(name string) string {
	if extension := filepath.Ext(name); slices.Contains(compressions, strings.ToLower(extension)) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// Attach makes the files tables of the session. Each must exist, whether or not it will be read.
// Since SQL folds unquoted names, Orders.csv also answers to orders, unless another file does.
func (s *Shell) Attach(files []File) error {
	named := slices.Clone(files)
	for _, file := range files {
		if folded := strings.ToLower(file.Name); indexOf(named, folded) < 0 {
			named = append(named, File{folded, file.Path})
		}
	}
	for _, file := range named {
		if err := checkExists(file.Path); err != nil {
			return err
		}
		if err := s.Session.AttachFile(file.Name, file.Path); err != nil {
			return err
		}
	}
	return nil
}

func checkExists(pattern string) error {
	_, err := os.Stat(pattern)
	if matches, _ := filepath.Glob(pattern); err == nil || len(matches) > 0 {
		return nil
	}
	return sqlerr.File(pattern, err)
}

// ReadScript returns the text of a file, or of stdin if the path is "-".
func ReadScript(path string, stdin io.Reader) (string, error) {
	var text []byte
	var err error
	if path == "-" {
		text, err = io.ReadAll(stdin)
	} else {
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return "", sqlerr.File(path, err)
	}
	return strings.TrimPrefix(string(text), "\uFEFF"), nil
}
