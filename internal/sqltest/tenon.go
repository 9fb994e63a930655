package sqltest

import (
	"context"
	"fmt"
	"time"

	"github.com/tenondb/tenon/internal/coordinator"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Tenon is a session on an engine of its own.
type Tenon struct {
	engine  *coordinator.Engine
	session *coordinator.Session
	// stuck says that a statement ignored its cancellation, and still has the session.
	stuck bool
}

// OpenTenon starts an empty engine.
func OpenTenon(config coordinator.Config) (*Tenon, error) {
	engine, err := coordinator.Open(config)
	if err != nil {
		return nil, err
	}
	return &Tenon{engine: engine, session: engine.NewSession()}, nil
}

// Close fails if the engine has leaked memory.
func (t *Tenon) Close() error {
	if t.stuck {
		return nil
	}
	t.session.Close()
	t.engine.Close()
	if used := t.engine.MemoryUsed(); used != 0 {
		return fmt.Errorf("%d bytes are still reserved after closing", used)
	}
	return nil
}

// Ask runs a script whose last statement alone may return rows. It is cancelled after the timeout. If that does not
// end it in as long again, it and all later statements fail as cancelled.
func (t *Tenon) Ask(ctx context.Context, sql string, timeout time.Duration) *Outcome {
	if !t.stuck {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		done := make(chan *Outcome, 1)
		go func() {
			o := new(Outcome)
			if err := t.session.Run(ctx, sql, &resultOutput{rowWriter: o}); err != nil {
				o = &Outcome{Err: sqlerr.From(err)}
			}
			done <- o
		}()
		select {
		case o := <-done:
			return o
		case <-time.After(2 * timeout):
			t.stuck = true
		}
	}
	return &Outcome{Err: sqlerr.New(sqlerr.QueryCanceled, "the session hangs in a statement that cannot be cancelled")}
}

// rowsOnly is the part of a coordinator.Output that scripts do not check.
type rowsOnly struct{}

func (rowsOnly) Notice(*sqlerr.Error) {}
func (rowsOnly) Done(string) error    { return nil }

// typeNames are those of PostgreSQL's catalog.
var typeNames = map[types.ID]string{
	types.Bool: "bool", types.SmallInt: "int2", types.Int: "int4", types.BigInt: "int8", types.Numeric: "numeric",
	types.Real: "float4", types.Double: "float8", types.Text: "text", types.Varchar: "varchar", types.Char: "bpchar",
	types.Date: "date", types.Timestamp: "timestamp", types.TimestampTZ: "timestamptz", types.Time: "time",
	types.Interval: "interval", types.UUID: "uuid", types.Bytea: "bytea", types.Record: "record",
	types.Regtype: "regtype",
}

// typeName agrees with postgresTypeName.
func typeName(id types.ID) string {
	if id.IsArray() && id.Element() != types.Record {
		return "_" + typeNames[id.Element()]
	}
	return typeNames[id.Element()]
}

// resultOutput feeds a rowWriter from a session.
type resultOutput struct {
	rowsOnly
	rowWriter
	fields []types.Field
	text   []byte
}

func (o *resultOutput) Columns(fields []types.Field) error {
	o.fields = fields
	columns := make([]string, len(fields))
	for i, field := range fields {
		columns[i] = field.Name + ":" + typeName(field.Type.ID)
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
