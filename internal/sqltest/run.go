package sqltest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tenondb/tenon/internal/coordinator"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// threads is fixed, so that operators run in parallel on any machine.
const threads = 4

// hangTimeout turns a deadlock into the failure of one statement.
const hangTimeout = 2 * time.Minute

// check runs statements on a new engine, and describes each thing that went wrong, starting with its line number.
func (r rerun) check(ctx context.Context, statements []statement) (faults []string, err error) {
	tenon, err := OpenTenon(coordinator.Config{Nodes: r.nodes, Threads: threads, Stress: r.stress})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, tenon.Close()) }()
	session := tenon.session
	if err := session.Run(ctx, r.settings, &planText{}); err != nil {
		return nil, err
	}
	for _, st := range statements {
		fault := checkAnswer(ctx, session, st)
		if fault == "" && r.pinsStreams && st.streams != nil {
			fault = checkStreams(ctx, session, st)
		}
		if fault != "" {
			faults = append(faults, fmt.Sprintf("%d: %s\n%s", st.line, st.sql, fault))
		}
	}
	return faults, nil
}

func checkAnswer(ctx context.Context, session *coordinator.Session, st statement) string {
	ctx, cancel := context.WithTimeout(ctx, hangTimeout)
	defer cancel()
	r := newResult(st)
	err := session.Run(ctx, st.sql, &resultOutput{rowWriter: r})
	got, cause := r.answer(), ""
	if err != nil {
		got, cause = errorAnswer(string(sqlerr.From(err).Code)), " "+err.Error()
	}
	if slices.Equal(got, st.answer) {
		return ""
	}
	return fmt.Sprintf("got:\n%s%s\nwant:\n%s", strings.Join(got, "\n"), cause, strings.Join(st.answer, "\n"))
}

func checkStreams(ctx context.Context, session *coordinator.Session, st statement) string {
	var out planText
	if err := session.Run(ctx, "explain "+st.sql, &out); err != nil {
		return "EXPLAIN failed: " + err.Error()
	}
	// The sections beneath the table name some operators again.
	table, _, _ := strings.Cut(out.String(), "(identified by plan id)")
	got := streams{strings.Count(table, "Streaming(type: REDISTRIBUTE"), strings.Count(table, "Streaming(type: BROADCAST")}
	if got == *st.streams && strings.Contains(table, "->") {
		return ""
	}
	return fmt.Sprintf("got streams %+v, want %+v:\n%s", got, *st.streams, out.String())
}

// planText collects the lines of an EXPLAIN.
type planText struct {
	rowsOnly
	strings.Builder
}

func (*planText) Columns([]types.Field) error { return nil }

func (p *planText) Rows(batch *vector.Batch) error {
	for row := range batch.Rows {
		p.Write(batch.Columns[0].Text(row))
		p.WriteByte('\n')
	}
	return nil
}
