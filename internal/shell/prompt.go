package shell

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// Prompt runs each statement typed at its semicolon, and reports errors and goes on, until \q or the end of input.
// Ctrl-C drops an unfinished statement.
func (s *Shell) Prompt(ctx context.Context, in io.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	tell(s.Stderr, "End each statement with a semicolon. Type \\q to quit.\n")
	lines, pending := readLines(ctx, in), ""
	for {
		if pending == "" {
			tell(s.Stderr, "tenon=> ")
		} else {
			tell(s.Stderr, "tenon-> ")
		}
		select {
		case <-interrupts:
			tell(s.Stderr, "\n")
			pending = ""
		case line, more := <-lines:
			if !more {
				tell(s.Stderr, "\n")
				return s.runTyped(ctx, []string{pending})
			}
			word := strings.TrimRight(strings.TrimSpace(line), ";")
			if word == `\q` || pending == "" && slices.Contains([]string{"quit", "exit"}, word) {
				return nil
			}
			if pending == "" && strings.HasPrefix(word, `\`) {
				Report(s.Stderr, sqlerr.Unsupported("the command "+word))
				continue
			}
			var statements []string
			statements, pending = splitFinished(pending + line)
			if err := s.runTyped(ctx, statements); err != nil {
				return err
			}
			if len(interrupts) > 0 { // it was meant for the statement
				<-interrupts
			}
		}
	}
}

// runTyped reports the statements' errors, and returns only one that ends the session.
func (s *Shell) runTyped(ctx context.Context, statements []string) error {
	for _, statement := range statements {
		if err := s.Run(ctx, statement); errors.Is(err, ErrOutputClosed) {
			return err
		} else if err != nil {
			Report(s.Stderr, err)
		}
	}
	return nil
}

// readLines reads on another goroutine, since a read from a terminal cannot be interrupted.
func readLines(ctx context.Context, in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for reader := bufio.NewReader(in); ; {
			line, err := reader.ReadString('\n')
			if line != "" {
				select {
				case lines <- line:
				case <-ctx.Done():
					return
				}
			}
			if err != nil {
				return
			}
		}
	}()
	return lines
}

// splitFinished returns the statements whose semicolon has been typed, and the start of the next, if there is one.
func splitFinished(text string) (statements []string, rest string) {
	scanned, err := oliphant.Scan(text)
	if err != nil {
		if strings.HasPrefix(err.Error(), "unterminated") || !strings.HasSuffix(strings.TrimSpace(text), ";") {
			return nil, text
		}
		return []string{text}, "" // running it reports the fault
	}
	start := -1
	for _, token := range scanned.Tokens {
		word := text[token.Start:token.End]
		if start < 0 && !strings.HasPrefix(word, "--") && !strings.HasPrefix(word, "/*") {
			start = int(token.Start)
		}
		if word == ";" {
			statements, start = append(statements, text[start:token.End]), -1
		}
	}
	if start < 0 {
		return statements, ""
	}
	return statements, text[start:]
}
