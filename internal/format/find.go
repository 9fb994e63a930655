package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// find returns the file that a pattern names or, failing that, those it matches as a glob, in order of name.
func (r *Resolver) find(ctx context.Context, pattern string) ([]plan.File, error) {
	info, err := os.Stat(pattern)
	switch {
	case err == nil && info.IsDir():
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%q is a directory", pattern).
			WithHint("To read the files in it, give a glob such as '%s'.", filepath.Join(pattern, "*"))
	case err == nil && info.Mode().IsRegular():
		return []plan.File{{Name: pattern, Path: pattern, Size: info.Size()}}, nil
	case err == nil:
		file, err := r.spools.read(ctx, pattern)
		return []plan.File{file}, err
	case strings.Contains(pattern, "://"):
		return nil, sqlerr.Unsupported("reading a file from a URL")
	case strings.Contains(pattern, "**"):
		return nil, sqlerr.Unsupported(`"**" in a glob`).WithHint(`Write one "*" for each level of directories.`)
	case !strings.ContainsAny(pattern, "*?["):
		return nil, sqlerr.File(pattern, err)
	}
	return glob(pattern)
}

func glob(pattern string) ([]plan.File, error) {
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid glob %q", pattern)
	}
	var files []plan.File
	for _, path := range paths {
		// As in a shell, a wildcard does not match the dot of a hidden file.
		if strings.HasPrefix(filepath.Base(path), ".") && !strings.HasPrefix(filepath.Base(pattern), ".") {
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, sqlerr.File(path, err)
		}
		if info.Mode().IsRegular() {
			files = append(files, plan.File{Name: path, Path: path, Size: info.Size()})
		}
	}
	if len(files) == 0 {
		return nil, sqlerr.New(sqlerr.UndefinedFile, "no file matches %q", pattern)
	}
	return files, nil
}

// spools keeps what pipes gave in temporary files, which can be read in parallel and more than once.
type spools map[string]*spool

type spool struct {
	file      plan.File
	temporary *os.File
}

func (s *spools) read(ctx context.Context, name string) (plan.File, error) {
	if known := (*s)[name]; known != nil {
		return known.file, nil
	}
	temporary, err := os.CreateTemp("", "tenon-pipe-")
	if err != nil {
		return plan.File{}, sqlerr.New(sqlerr.IOError, "could not create a temporary file for %q: %v", name, err)
	}
	added := &spool{plan.File{Name: name, Path: temporary.Name()}, temporary}
	if *s == nil {
		*s = spools{}
	}
	(*s)[name] = added
	// Where an open file can lose its name, not even a killed process leaves it behind.
	byDescriptor := fmt.Sprintf("/dev/fd/%d", temporary.Fd())
	if _, err := os.Stat(byDescriptor); err == nil && os.Remove(temporary.Name()) == nil {
		added.file.Path = byDescriptor
	}

	// Opening or reading a pipe can block for ever, so cancellation does not wait for either.
	var size int64
	copied := make(chan error, 1)
	go func() {
		pipe, err := os.Open(name)
		if err == nil {
			size, err = io.Copy(temporary, pipe)
			err = errors.Join(err, pipe.Close())
		}
		copied <- err
	}()
	select {
	case <-ctx.Done():
		return plan.File{}, ctx.Err()
	case err := <-copied:
		if err != nil {
			return plan.File{}, sqlerr.File(name, err)
		}
	}
	added.file.Size = size
	return added.file, nil
}

func (s *spools) close() error {
	var err error
	for _, each := range *s {
		err = errors.Join(err, each.temporary.Close())
		if each.file.Path == each.temporary.Name() {
			err = errors.Join(err, os.Remove(each.file.Path))
		}
	}
	*s = nil
	return err
}
