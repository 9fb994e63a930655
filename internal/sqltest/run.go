package sqltest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tenondb/tenon/internal/coordinator"
	"github.com/tenondb/tenon/internal/function"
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
	engine, err := coordinator.Open(coordinator.Config{Nodes: r.nodes, Threads: threads, Stress: r.stress})
	if err != nil {
		return nil, err
	}
	session := engine.NewSession()
	defer func() {
		session.Close()
		engine.Close()
		if used := engine.MemoryUsed(); used != 0 && err == nil {
			err = fmt.Errorf("%d bytes are still reserved after closing", used)
		}
	}()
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
	out := resultOutput{result: newResult(st)}
	err := session.Run(ctx, st.sql, &out)
	got, cause := out.answer(), ""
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

// rowsOnly is the part of a coordinator.Output that scripts do not check.
type rowsOnly struct{}

func (rowsOnly) Notice(*sqlerr.Error) {}
func (rowsOnly) Done(string) error    { return nil }

// typeNames are those of PostgreSQL's catalog.
var typeNames = map[types.ID]string{
	types.Bool: "bool", types.SmallInt: "int2", types.Int: "int4", types.BigInt: "int8", types.Numeric: "numeric",
	types.Real: "float4", types.Double: "float8", types.Text: "text", types.Varchar: "varchar", types.Char: "bpchar",
	types.Date: "date", types.Timestamp: "timestamp", types.Interval: "interval",
}

// resultOutput feeds a result from a session.
type resultOutput struct {
	rowsOnly
	*result
	fields []types.Field
	text   []byte
}

func (o *resultOutput) Columns(fields []types.Field) error {
	o.fields = fields
	columns := make([]string, len(fields))
	for i, field := range fields {
		columns[i] = field.Name + ":" + typeNames[field.Type.ID]
	}
	o.setColumns(columns)
	return nil
}

func (o *resultOutput) Rows(batch *vector.Batch) error {
	for row := range batch.Rows {
		for i, column := range batch.Columns {
			if column.IsNull(row) {
				o.addNull()
				continue
			}
			o.text = function.AppendText(o.text[:0], o.fields[i].Type, column, row)
			o.addValue(o.text)
		}
		o.endRow()
	}
	return nil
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
