// Package corpus runs other people's scripts in Tenon and in PostgreSQL, statement by statement, and counts the
// queries on which they agree. Whatever answers a script itself holds are ignored.
package corpus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/conformance/compare"
	"github.com/tenondb/tenon/internal/coordinator"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/sqltest"
)

// Setup is the script that runs first, uncounted, for every other .sql file in its folder.
const Setup = "setup.sql"

// memoryLimit stops an endless recursion before it takes the machine.
const memoryLimit = 2 << 30

// Options say how to run scripts.
type Options struct {
	// Postgres is a connection string.
	Postgres string
	Nodes    []int
	// Timeout is for each statement.
	Timeout time.Duration
	// Failures takes each statement that does not agree, with the cause.
	Failures io.Writer
}

// candidate is Tenon on one number of nodes.
type candidate struct {
	*sqltest.Tenon
	diverged divergence
	tally    *Tally
}

type run struct {
	Options
	postgres   *sqltest.Postgres
	candidates []candidate
}

// Run runs one script in new databases, and returns a tally for each number of nodes.
func Run(ctx context.Context, path string, options Options) (tallies []*Tally, err error) {
	statements, err := read(path)
	if err != nil {
		return nil, err
	}
	if filepath.Ext(path) == ".sql" && filepath.Base(path) != Setup {
		setup, err := read(filepath.Join(filepath.Dir(path), Setup))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		statements = append(append(setup, statement{sql: "analyze"}), statements...)
	}

	r := run{Options: options}
	if r.postgres, err = sqltest.OpenPostgres(ctx, options.Postgres); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.postgres.Close()) }()
	if err := r.postgres.Do(ctx, fmt.Sprint("set statement_timeout = ", options.Timeout.Milliseconds())); err != nil {
		return nil, err
	}
	for _, nodes := range options.Nodes {
		tenon, openErr := sqltest.OpenTenon(coordinator.Config{Nodes: nodes, MemoryLimit: memoryLimit})
		if openErr != nil {
			return nil, openErr
		}
		defer func() { err = errors.Join(err, tenon.Close()) }()
		tally := &Tally{Script: filepath.Base(path), Nodes: nodes}
		r.candidates, tallies = append(r.candidates, candidate{tenon, divergence{}, tally}), append(tallies, tally)
	}
	for _, st := range statements {
		if err := r.step(ctx, st, st.path == path); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", st.path, st.line, err)
		}
	}
	return tallies, nil
}

func (r *run) step(ctx context.Context, st statement, counted bool) error {
	sql := sqltest.ForPostgres(st.sql)
	tree := parse(sql)
	switch {
	case tree.GetExplainStmt() != nil, tree.GetTransactionStmt() != nil:
		return nil
	case tree.GetCopyStmt().GetIsFrom() && tree.GetCopyStmt().Filename == "":
		return errors.New("this COPY FROM STDIN cannot be made an INSERT") // PostgreSQL would wait for its rows
	}
	outcomes := make([]*sqltest.Outcome, len(r.candidates))
	for i, c := range r.candidates {
		outcomes[i] = c.Ask(ctx, st.sql, r.Timeout)
	}
	if tree.GetVariableSetStmt() != nil && outcomes[0].Err != nil {
		return nil // both keep the default
	}
	want, err := r.postgres.Ask(ctx, sql)
	if err != nil {
		return err
	}
	for i, c := range r.candidates {
		got := outcomes[i]
		var heading, cause string
		switch {
		case want.Err == nil && want.Columns != nil && counted:
			finding, err := r.judge(ctx, c, sql, tree, got, want)
			if err != nil {
				return err
			}
			if c.tally.Queries[finding.Verdict]++; finding.Verdict != compare.Agrees {
				heading, cause = finding.Verdict.String(), finding.Cause
			}
		case got.Err != nil && (got.Err.Code == sqlerr.InternalError || got.Err.Code == sqlerr.QueryCanceled):
			c.tally.Broken++
			heading, cause = "broken", compare.Failure(got.Err).Cause
		case got.Err != nil && want.Err == nil:
			c.tally.Unwritten++
			heading, cause = "unwritten", compare.Failure(got.Err).Cause
		case got.Err == nil && want.Err != nil:
			c.tally.Lenient++
			heading, cause = "lenient", "PostgreSQL says "+compare.Failure(want.Err).Cause
		}
		if heading != "" {
			if _, err := fmt.Fprintf(r.Failures, "-- %s:%d: nodes=%d: %s: %s\n%s;\n\n", st.path, st.line, c.tally.Nodes, heading, cause, st.sql); err != nil {
				return err
			}
		}
		if tree != nil && (want.Err == nil || got.Err == nil) && !readsOnly(tree) {
			c.diverged.note(tree, st.line, want.Err == nil, got.Err == nil)
		}
	}
	return nil
}

// readsOnly reports whether a statement is a SELECT that can be run again.
func readsOnly(tree *ast.Node) bool {
	query := tree.GetSelectStmt()
	for _, cte := range query.GetWithClause().GetCtes() {
		if cte.GetCommonTableExpr().Ctequery.GetSelectStmt() == nil {
			return false
		}
	}
	return query != nil && query.IntoClause == nil
}

func (r *run) judge(ctx context.Context, c candidate, sql string, tree *ast.Node, got, want *sqltest.Outcome) (compare.Finding, error) {
	finding := compare.Rules{Ordered: len(tree.GetSelectStmt().GetSortClause()) > 0}.Judge(got, want)
	if finding.Verdict == compare.Wrong && readsOnly(tree) && slices.Equal(got.Columns, want.Columns) {
		var err error
		if finding.Verdict, err = (appeal{r.postgres, sql, got, want}).hear(ctx); err != nil {
			return finding, err
		}
	}
	if tree != nil && (finding.Verdict == compare.Wrong || finding.Verdict == compare.Failed) {
		if name, found := c.diverged.blame(tree); found {
			finding.Verdict = compare.Diverged
			finding.Cause += fmt.Sprintf(" (%s differs since line %d)", name, c.diverged[name])
		}
	}
	return finding, nil
}
