// Package shell is the front end of the tenon command: it runs scripts in a session and prints what comes back.
//
// Standard output gets rows and nothing else; tags, notices and errors go to standard error. A result of any size is
// printed in bounded memory, and one that fails before it fills a buffer prints nothing. No control character from
// the data or the SQL reaches a table or a message unescaped.
package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/tenondb/tenon/internal/coordinator"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// ErrOutputClosed says that the reader of standard output has gone, as head does. It is nothing to report.
var ErrOutputClosed = errors.New("standard output is closed")

// Shell runs SQL in one session.
type Shell struct {
	Session        *coordinator.Session
	Format         Format
	Stdout, Stderr io.Writer
}

// Run runs a script's statements until one fails, and returns an error for Report.
// Ctrl-C cancels the statement, and a second one has its usual effect.
func (s *Shell) Run(ctx context.Context, script string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop)

	out := &printer{format: s.Format, stdout: s.Stdout, stderr: s.Stderr, script: script}
	err := s.Session.Run(ctx, script, out)
	switch {
	case errors.Is(out.writeErr, syscall.EPIPE):
		return ErrOutputClosed
	case out.writeErr != nil:
		return sqlerr.New(sqlerr.IOError, "could not write the result: %v", out.writeErr)
	case err != nil:
		return &scriptError{sqlerr.From(err), script}
	}
	return nil
}
