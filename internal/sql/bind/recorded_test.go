package bind

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

var postgres = flag.String("record", "", "rewrite testdata/*.txt with the answers of the PostgreSQL at this URL, in an empty database")

// TestRecorded compares with PostgreSQL. In each file a statement is followed by an indented line:
// its result's columns, or "ok", or its error with the position.
func TestRecorded(t *testing.T) {
	catalog := newCatalog(t)
	for _, name := range []string{"names.txt", "clauses.txt", "expressions.txt", "queries.txt"} {
		if *postgres != "" {
			record(t, name)
		}
		for pair := range slices.Chunk(slices.Collect(strings.Lines(readTestdata(t, name))), 2) {
			sql, want := strings.TrimSpace(pair[0]), strings.TrimSpace(pair[1])
			got := "ok"
			if bound, err := catalog.bind(t, sql); err != nil {
				e := sqlerr.From(err)
				got = describeError(string(e.Code), e.Position, e.Message)
			} else if query, ok := bound.(*Query); ok {
				got = "(" + describeFields(query.Fields) + ")"
			}
			if got != want {
				t.Errorf("%s: %s\n got %s\nwant %s", name, sql, got, want)
			}
		}
	}
}

func describeError(code string, position int, message string) string {
	return fmt.Sprintf("%s at %d: %s", code, position, message)
}

func record(t *testing.T, name string) {
	conn, err := pgconn.Connect(t.Context(), *postgres)
	if err != nil {
		t.Fatal(err)
	}
	run := func(sql string) []*pgconn.Result {
		results, err := conn.Exec(t.Context(), sql).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		return results
	}
	run("begin; " + readTestdata(t, "schema.sql") + "savepoint fresh")
	var text strings.Builder
	for sql := range strings.Lines(readTestdata(t, name)) {
		if strings.HasPrefix(sql, "\t") {
			continue
		}
		answer := "ok"
		reader := conn.ExecParams(t.Context(), sql, nil, nil, nil, nil)
		fields := slices.Clone(reader.FieldDescriptions())
		_, err := reader.Close()
		if e, failed := errors.AsType[*pgconn.PgError](err); failed {
			answer = describeError(e.Code, int(e.Position), e.Message)
		} else if !strings.HasPrefix(sql, "insert") && !strings.HasPrefix(sql, "create") {
			answer = "(" + strings.Join(plan.Map(fields, func(f pgconn.FieldDescription) string {
				typeName := run(fmt.Sprintf("select format_type(%d, nullif(%d, -1))", f.DataTypeOID, f.TypeModifier))[0].Rows[0][0]
				return f.Name + " " + string(typeName)
			}), ", ") + ")"
		}
		run("rollback to fresh")
		text.WriteString(sql + "\t" + answer + "\n")
	}
	if err := errors.Join(conn.Close(t.Context()), os.WriteFile(filepath.Join("testdata", name), []byte(text.String()), 0o644)); err != nil {
		t.Fatal(err)
	}
}
