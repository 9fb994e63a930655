package main

import (
	"context"

	"github.com/tenondb/tenon/internal/types"
)

// engine runs one statement at a time.
type engine interface {
	// run computes a whole result and discards it. This is what is timed.
	run(ctx context.Context, sql string) error
	// scan passes each row of a result to visit, which must not keep the slice.
	scan(ctx context.Context, sql string, visit func(row []types.Value)) error
	close() error
}

func runAll(ctx context.Context, e engine, statements ...string) error {
	for _, sql := range statements {
		if err := e.run(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}
