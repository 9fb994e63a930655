package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenondb/tenon/internal/conformance/corpus"
)

func scriptsCommand(s *server) *cobra.Command {
	command := &cobra.Command{Use: "scripts FILE...", Short: "Run sqllogictest files and psql scripts", Args: cobra.MinimumNArgs(1)}
	options := corpus.Options{Failures: io.Discard}
	command.Flags().IntSliceVar(&options.Nodes, "nodes", []int{1, 3}, "numbers of data nodes")
	command.Flags().DurationVar(&options.Timeout, "timeout", 30*time.Second, "time allowed for a statement")
	failures := command.Flags().Bool("failures", false, "print each statement that does not agree, with the cause")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if len(options.Nodes) == 0 {
			return errors.New("--nodes needs a number")
		}
		if *failures {
			options.Failures = os.Stdout
		}
		return s.use(command.Context(), func(connection string) error {
			options.Postgres = connection
			table, faults := corpus.Heading()+"\n", 0
			defer func() { fmt.Print(table) }()
			for _, path := range paths {
				if filepath.Base(path) == corpus.Setup {
					continue
				}
				tallies, err := corpus.Run(command.Context(), path, options)
				for _, tally := range tallies {
					table += tally.String() + "\n"
					faults += tally.Faults()
				}
				if err != nil {
					return err
				}
			}
			if faults > 0 {
				return fmt.Errorf("%d wrong answers, timeouts and crashes", faults)
			}
			return nil
		})
	}
	return command
}
