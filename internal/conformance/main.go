package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tenondb/tenon/internal/conformance/scratch"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	root := &cobra.Command{Use: "conformance", Short: "Compare Tenon with a real PostgreSQL", SilenceUsage: true}
	root.CompletionOptions.DisableDefaultCmd = true
	var s server
	root.PersistentFlags().StringVar(&s.connection, "postgres", "", "connection string of a user who may create databases (default: start a scratch server)")
	root.AddCommand(scriptsCommand(&s), randomCommand(&s))
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

// server is the PostgreSQL to compare with.
type server struct{ connection string }

// use calls work with a connection string, and runs a scratch server meanwhile if none was given.
func (s *server) use(ctx context.Context, work func(connection string) error) (err error) {
	if s.connection != "" {
		return work(s.connection)
	}
	started, err := scratch.Start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, started.Stop()) }()
	return work(started.Connection())
}
