// Package scratch runs a throwaway PostgreSQL from Debian's package. It keeps its data in a temporary directory, and
// listens only on a Unix socket there.
package scratch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// port only names the socket. It is given so that PGPORT has no say.
const port = "5432"

const startTimeout = time.Minute

// Server is a running PostgreSQL.
type Server struct {
	dir     string
	process *os.Process
	exited  chan struct{}
	// log may be read once the server has exited.
	log bytes.Buffer
}

// Start returns once the server takes connections.
func Start(ctx context.Context) (_ *Server, err error) {
	versions, err := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if err != nil || len(versions) == 0 {
		return nil, errors.New("no PostgreSQL in /usr/lib/postgresql: install the package postgresql, or give a connection string")
	}
	bin := filepath.Dir(versions[len(versions)-1])
	s := &Server{exited: make(chan struct{})}
	if s.dir, err = os.MkdirTemp("", "tenon-postgres-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Stop())
		}
	}()
	attributes, err := confine(s.dir)
	if err != nil {
		return nil, err
	}
	command := func(program string, args ...string) *exec.Cmd {
		c := exec.Command(filepath.Join(bin, program), append(args, "-D", filepath.Join(s.dir, "data"))...)
		c.Dir, c.SysProcAttr = s.dir, attributes
		return c
	}
	if output, err := command("initdb", "--username=postgres", "--auth=trust", "--locale=C", "--encoding=UTF8", "--no-sync").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w\n%s", err, output)
	}
	server := command("postgres", "-k", s.dir, "-p", port, "--listen_addresses=", "--timezone=UTC", "--fsync=off",
		"--autovacuum=off", "--log_min_messages=fatal", "--log_min_error_statement=panic")
	server.Stderr = &s.log
	if err := server.Start(); err != nil {
		return nil, err
	}
	s.process = server.Process
	go func() {
		_ = server.Wait() // its log has the reason
		close(s.exited)
	}()
	return s, s.await(ctx)
}

func (s *Server) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		select {
		case <-s.exited:
			return fmt.Errorf("PostgreSQL did not start: %s", &s.log)
		case <-ctx.Done():
			return fmt.Errorf("waiting for PostgreSQL: %w", ctx.Err())
		case <-time.After(100 * time.Millisecond):
			if conn, err := pgconn.Connect(ctx, s.Connection()); err == nil {
				return conn.Close(ctx)
			}
		}
	}
}

// Connection returns the superuser's connection string.
func (s *Server) Connection() string {
	return fmt.Sprintf("host='%s' port=%s user=postgres dbname=postgres", s.dir, port)
}

// Stop ends the server at once and removes its data.
func (s *Server) Stop() error {
	if s.process != nil {
		if err := s.process.Signal(syscall.SIGQUIT); err != nil && !errors.Is(err, os.ErrProcessDone) {
			return err
		}
		<-s.exited
	}
	return os.RemoveAll(s.dir)
}
