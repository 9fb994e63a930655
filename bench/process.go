package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tenondb/tenon/internal/types"
)

// process is an engine that starts a program for each statement. The program prints CSV with a header line.
type process struct {
	directory string
	command   []string // that takes the statement as one more argument
}

func (process) close() error { return nil }

func (p process) run(ctx context.Context, sql string) error {
	_, err := output(ctx, p.directory, nil, append(slices.Clone(p.command), sql)...)
	return err
}

// scan reads whatever looks like a number as a float, since the engines infer different types from CSV.
func (p process) scan(ctx context.Context, sql string, visit func([]types.Value)) error {
	printed, err := output(ctx, p.directory, nil, append(slices.Clone(p.command), sql)...)
	if err != nil {
		return err
	}
	records, err := csv.NewReader(bytes.NewReader(printed)).ReadAll()
	if err != nil {
		return err
	}
	for _, record := range records[min(1, len(records)):] {
		row := make([]types.Value, len(record))
		for i, field := range record {
			row[i] = types.NewText(field)
			if number, err := strconv.ParseFloat(field, 64); err == nil {
				row[i] = types.Value{Type: types.Double.Type(), Float: number}
			}
		}
		visit(row)
	}
	return nil
}

// output runs a program with some more environment variables, and returns what it prints.
func output(ctx context.Context, directory string, environment []string, arguments ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, arguments[0], arguments[1:]...)
	command.Dir = directory
	command.Env = append(command.Environ(), environment...)
	printed, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", filepath.Base(arguments[0]), err, bytes.TrimSpace(failed.Stderr))
	}
	return printed, err
}

// buildTenon builds the command as a user would: in its own module, without cgo.
func buildTenon(ctx context.Context, binary string) error {
	root, err := output(ctx, "", nil, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/tenondb/tenon")
	if err == nil {
		_, err = output(ctx, string(bytes.TrimSpace(root)), []string{"CGO_ENABLED=0"}, "go", "build", "-o", binary, "./cmd/tenon")
	}
	return err
}

// duckDBCommand, followed by a number of threads and a statement, makes this program DuckDB's command line.
const duckDBCommand = "-as-duckdb"

func runAsDuckDB(threadCount, sql string) error {
	ctx := context.Background()
	threads, err := strconv.Atoi(threadCount)
	if err != nil {
		return err
	}
	db, err := openDuckDB(ctx, inMemory) // never closed: exiting is faster
	if err != nil {
		return err
	}
	if err := db.configure(ctx, threads); err != nil {
		return err
	}
	var records [][]string
	err = db.scan(ctx, sql, func(row []types.Value) {
		if records == nil {
			records = append(records, slices.Repeat([]string{"column"}, len(row)))
		}
		records = append(records, texts(row, ""))
	})
	return errors.Join(err, csv.NewWriter(os.Stdout).WriteAll(records))
}
