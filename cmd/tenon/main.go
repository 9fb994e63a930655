// Command tenon joins CSV and Parquet files and distributed tables with PostgreSQL's SQL.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/tenondb/tenon/internal/shell"
	"github.com/tenondb/tenon/internal/sqlerr"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe becomes an error, which unwinds the statement
	err := execute()
	if err == nil || errors.Is(err, shell.ErrOutputClosed) {
		return
	}
	// What goes wrong with SQL or a file has a SQLSTATE. All else is a complaint about the arguments.
	if _, failed := errors.AsType[*sqlerr.Error](err); failed {
		shell.Report(os.Stderr, err)
		os.Exit(exitFailure)
	}
	fmt.Fprintf(os.Stderr, "tenon: %v\nTry \"tenon --help\" for more information.\n", err)
	os.Exit(exitUsage)
}

func execute() (err error) {
	defer sqlerr.Recover(&err)
	return newCommand().Execute()
}
