package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tenondb/tenon/internal/coordinator"
	"github.com/tenondb/tenon/internal/shell"
)

const description = `Tenon joins CSV and Parquet files and distributed tables, in PostgreSQL's SQL.

Each FILE is a table named by its stem: data/orders.csv is "orders". NAME=FILE chooses the name.
The SQL comes from -c and -f, in the order given; with neither, from standard input or a prompt.
Rows go to standard output; command tags, notices and errors go to standard error.
The exit status is 0 on success, 1 on an SQL or file error, and 2 on wrong usage.`

const examples = `  tenon orders.csv products.parquet -c "select * from orders join products using (product_id)"
  tenon sales='2025/*.parquet' --csv -c "select region, sum(amount) from sales group by 1" > totals.csv
  tenon --json -c "select * from read_csv('log.txt', delim => '|', header => false) limit 5"
  tenon --nodes 3 -f script.sql
  tenon demo`

func newCommand() *cobra.Command {
	var o options
	root := &cobra.Command{
		Use:           "tenon [FILE | NAME=FILE]... [-c SQL | -f SCRIPT]...",
		Long:          description,
		Example:       examples,
		Version:       version(),
		Args:          cobra.ArbitraryArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, args []string) error {
			files, err := shell.ParseFiles(args)
			if err != nil {
				return err
			}
			return withShell(o.engine, o.format(), func(s *shell.Shell) error {
				if err := s.Attach(files); err != nil {
					return err
				}
				return runScripts(command.Context(), s, o.scripts)
			})
		},
	}
	o.declare(root)
	root.AddCommand(&cobra.Command{
		Use:   "demo",
		Short: "Take a guided tour of the join strategies on three nodes",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return withShell(coordinator.Config{Nodes: shell.DemoNodes}, shell.Aligned, func(s *shell.Shell) error {
				return s.Demo(command.Context())
			})
		},
	})
	return root
}

// version is the tag or commit that Go stamped on the build.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func withShell(config coordinator.Config, format shell.Format, use func(*shell.Shell) error) error {
	if config.Threads > 0 {
		runtime.GOMAXPROCS(config.Threads)
	}
	engine, err := coordinator.Open(config)
	if err != nil {
		return err
	}
	defer engine.Close()
	session := engine.NewSession()
	defer session.Close()
	return use(&shell.Shell{Session: session, Format: format, Stdout: os.Stdout, Stderr: os.Stderr})
}

func runScripts(ctx context.Context, s *shell.Shell, scripts []script) error {
	if len(scripts) == 0 {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return s.Prompt(ctx, os.Stdin)
		}
		scripts = []script{fileScript("-")}
	}
	for _, read := range scripts {
		text, err := read()
		if err != nil {
			return err
		}
		if err := s.Run(ctx, text); err != nil {
			return err
		}
	}
	return nil
}
