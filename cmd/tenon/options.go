package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tenondb/tenon/internal/coordinator"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/shell"
)

const (
	maxNodes   = 256 // one for each bucket
	maxThreads = 1024
)

// options are the root command's flags.
type options struct {
	scripts   []script
	csv, json bool
	engine    coordinator.Config
}

// script returns its SQL when its turn comes.
type script func() (string, error)

func fileScript(path string) script {
	return func() (string, error) { return shell.ReadScript(path, os.Stdin) }
}

func (o *options) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.FuncP("command", "c", "run `SQL`; may be repeated", func(sql string) error {
		o.scripts = append(o.scripts, func() (string, error) { return sql, nil })
		return nil
	})
	flags.FuncP("file", "f", "run the statements in `SCRIPT`, or - for standard input; may be repeated", func(path string) error {
		o.scripts = append(o.scripts, fileScript(path))
		return nil
	})
	flags.BoolVar(&o.csv, "csv", false, "print each result as CSV, with a header line")
	flags.BoolVar(&o.json, "json", false, "print each result as a JSON array of objects")
	command.MarkFlagsMutuallyExclusive("csv", "json")
	flags.Func("nodes", "spread tables over `N` data nodes in this process (default 1)", count(&o.engine.Nodes, maxNodes))
	flags.Func("threads", "work on `N` threads (default: one for each core)", count(&o.engine.Threads, maxThreads))
	flags.Func("memory-limit", "keep tables and queries within `SIZE`, such as 200MB or 4GB", func(text string) (err error) {
		if o.engine.MemoryLimit, err = memory.ParseSize(text); err != nil || o.engine.MemoryLimit == 0 {
			return errors.New("want a size above zero in B, kB, MB, GB or TB")
		}
		return nil
	})
}

func count(target *int, most int) func(string) error {
	return func(text string) (err error) {
		if *target, err = strconv.Atoi(text); err != nil || *target < 1 || *target > most {
			return fmt.Errorf("want a whole number from 1 to %d", most)
		}
		return nil
	}
}

func (o *options) format() shell.Format {
	switch {
	case o.csv:
		return shell.CSV
	case o.json:
		return shell.JSON
	}
	return shell.Aligned
}
