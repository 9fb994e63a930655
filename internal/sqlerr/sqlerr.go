// Package sqlerr is the one error type that users see: a SQLSTATE, a message and a place in the SQL text.
package sqlerr

import (
	"context"
	"errors"
	"fmt"
)

// Error is an error or a notice, with the fields of PostgreSQL's.
type Error struct {
	Code    Code
	Message string
	Detail  string
	Hint    string
	// Position is the byte offset of the fault in the submitted text, plus one. Zero means unknown.
	Position int
}

func (e *Error) Error() string { return e.Message }

// New formats a message as fmt.Sprintf does.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unsupported refuses the named feature.
func Unsupported(feature string) *Error {
	return New(FeatureNotSupported, "%s is not supported", feature)
}

// At returns e placed at a byte offset, unless it already has a place or the offset is negative.
func (e *Error) At(offset int) *Error {
	placed := *e
	if placed.Position == 0 && offset >= 0 {
		placed.Position = offset + 1
	}
	return &placed
}

// WithDetail returns e with a sentence that says more about the cause.
func (e *Error) WithDetail(format string, args ...any) *Error {
	detailed := *e
	detailed.Detail = fmt.Sprintf(format, args...)
	return &detailed
}

// WithHint returns e with a sentence that says what to do.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

// From gives any non-nil error a SQLSTATE.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, context.Canceled):
		return New(QueryCanceled, "canceling statement due to user request")
	case errors.Is(err, context.DeadlineExceeded):
		return New(QueryCanceled, "canceling statement due to statement timeout")
	}
	return New(InternalError, "%v", err)
}

// Recover, when deferred, turns a panic into *err, so that a bug fails one statement and not the process.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = New(InternalError, "internal error: %v", cause)
	}
}
