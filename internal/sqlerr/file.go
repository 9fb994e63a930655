package sqlerr

import (
	"errors"
	"io"
	"io/fs"
)

// OfSystem gives a SQLSTATE to an error from the file system, and words it without the path.
func OfSystem(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return New(UndefinedFile, "%v", err)
	case errors.Is(err, fs.ErrPermission):
		return New(InsufficientPrivilege, "%v", err)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return New(IOError, "unexpected end of file")
	}
	return New(IOError, "%v", err)
}

// File words a failure to open or read the named file.
func File(name string, err error) error {
	cause, verb := OfSystem(err), "open"
	if cause.Code == IOError {
		verb = "read"
	}
	return New(cause.Code, "could not %s file %q: %s", verb, name, cause.Message)
}
