package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenondb/tenon/internal/conformance/differ"
)

// gcPercent is high because the live heap is tiny, and plans are short-lived garbage.
const gcPercent = 800

func randomCommand(s *server) *cobra.Command {
	command := &cobra.Command{Use: "random", Short: "Run generated queries, and shrink those that fail", Args: cobra.NoArgs}
	options, flags := differ.Options{Output: os.Stdout}, command.Flags()
	flags.Uint64Var(&options.Seed, "seed", 1, fmt.Sprintf("seed of the first schema; each %d queries take the next", differ.RoundQueries))
	flags.IntVar(&options.Queries, "queries", 10_000, "how many queries to generate")
	flags.IntVar(&options.First, "first", 0, "number of the first query")
	flags.IntVar(&options.Workers, "workers", runtime.GOMAXPROCS(0), "how many schemas run at once")
	flags.IntVar(&options.Shown, "show", 5, "how many failures of each kind to shrink and print")
	flags.DurationVar(&options.Timeout, "timeout", 20*time.Second, "time allowed for a query")
	flags.DurationVar(&options.ShrinkTime, "shrink", time.Minute, "time allowed for shrinking a failure")
	flags.BoolVar(&options.Trace, "trace", false, "print each query before it runs")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if options.Queries < 1 || options.Workers < 1 || options.First < 0 {
			return errors.New("--queries and --workers must be positive, and --first not negative")
		}
		debug.SetGCPercent(gcPercent)
		return s.use(command.Context(), func(connection string) error {
			options.OpenReference = func(ctx context.Context) (differ.Reference, error) { return differ.OpenPostgres(ctx, connection) }
			start := time.Now()
			summary, err := differ.Run(command.Context(), options)
			fmt.Printf("%s (seed %d, %.0f s)\n", summary, options.Seed, time.Since(start).Seconds())
			switch {
			case err != nil:
				return err
			case summary.Failures() > 0:
				return fmt.Errorf("%d queries do not agree", summary.Failures())
			case summary.Answered() == 0:
				return errors.New("nothing was compared")
			}
			return nil
		})
	}
	return command
}
