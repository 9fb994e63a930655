package shell

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

type column struct {
	name   string
	values []types.Value
}

func texts(name string, values ...string) column {
	c := column{name: name}
	for _, value := range values {
		c.values = append(c.values, types.NewText(value))
	}
	return c
}

func double(f float64) types.Value { return types.Value{Type: types.Double.Type(), Float: f} }

func batchOf(columns ...column) (fields []types.Field, batch *vector.Batch) {
	batch = &vector.Batch{Rows: len(columns[0].values)}
	for _, c := range columns {
		fields = append(fields, types.Field{Name: c.name, Type: c.values[0].Type})
		batch.Columns = append(batch.Columns, vector.FromValues(c.values[0].Type, c.values...))
	}
	return fields, batch
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func printed(t *testing.T, format Format, columns ...column) string {
	t.Helper()
	var out bytes.Buffer
	p := printer{format: format, stdout: &out}
	fields, batch := batchOf(columns...)
	must(t, p.Columns(fields))
	must(t, p.Rows(batch))
	must(t, p.Done("SELECT"))
	return out.String()
}

var mixed = []column{
	{"number", []types.Value{double(1.5), double(math.NaN()), double(math.Inf(-1)), types.Null(types.Double.Type())}},
	texts("a,b", "日本語", "", `say "hi"`, "e\u0301"),
	{"ok", []types.Value{types.NewBool(true), types.NewBool(false), types.Null(types.Bool.Type()), types.NewBool(true)}},
	{"day", []types.Value{types.NewInt(types.Date, 0), types.NewInt(types.Date, -1), types.NewInt(types.Date, 31), types.Null(types.Date.Type())}},
}

// The table and the CSV are what psql and COPY print for these values.
func TestFormats(t *testing.T) {
	for format, lines := range map[Format][]string{
		Aligned: {
			"  number   |   a,b    | ok |    day     ",
			"-----------+----------+----+------------",
			"       1.5 | 日本語   | t  | 1970-01-01",
			"       NaN |          | f  | 1969-12-31",
			` -Infinity | say "hi" |    | 1970-02-01`,
			"           | e\u0301        | t  | ",
			"(4 rows)",
			"",
		},
		CSV: {`number,"a,b",ok,day`, "1.5,日本語,t,1970-01-01", `NaN,"",f,1969-12-31`, `-Infinity,"say ""hi""",,1970-02-01`, ",e\u0301,t,"},
		JSON: {
			`[{"number":1.5,"a,b":"日本語","ok":true,"day":"1970-01-01"},`,
			`{"number":"NaN","a,b":"","ok":false,"day":"1969-12-31"},`,
			`{"number":"-Infinity","a,b":"say \"hi\"","ok":null,"day":"1970-02-01"},`,
			`{"number":null,"a,b":"e` + "\u0301" + `","ok":true,"day":null}]`,
		},
	} {
		if got, want := printed(t, format, mixed...), strings.Join(lines, "\n")+"\n"; got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestControlCharacters(t *testing.T) {
	awkward := []string{"a\nb", "\r\t", "\x1b[2J", "\u202e\u0085", `\.`, `\"`}
	if got, want := printed(t, Aligned, texts("\a", awkward...)), `     \x07     
--------------
 a\nb
 \r\t
 \x1B[2J
 \u202E\u0085
 \.
 \"
(6 rows)

`; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if got, want := printed(t, CSV, texts("t", awkward...)), "t\n\"a\nb\"\n\"\r\t\"\n\x1b[2J\n\u202e\u0085\n\"\\.\"\n\"\\\"\"\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	var rows []struct{ T string }
	must(t, json.Unmarshal([]byte(printed(t, JSON, texts("t", awkward...))), &rows))
	if !slices.EqualFunc(rows, awkward, func(row struct{ T string }, want string) bool { return row.T == want }) {
		t.Errorf("JSON reads back as %q", rows)
	}
}

func TestArraysAndRecords(t *testing.T) {
	array, err := types.Parse(types.Double.Array().Type(), "{1.5,NULL,NaN}")
	must(t, err)
	record := types.Value{Type: types.RecordOf([]types.Field{{Name: "a", Type: array.Type}, {Name: "a", Type: types.Bool.Type()}})}
	var items []byte
	for _, member := range []types.Value{array, types.NewBool(true)} {
		items, err = member.AppendItem(items)
		must(t, err)
	}
	record.Text = string(items)
	for format, want := range map[Format]string{
		CSV:  "a,r\n" + `"{1.5,NULL,NaN}","(""{1.5,NULL,NaN}"",t)"` + "\n",
		JSON: `[{"a":[1.5,null,"NaN"],"r":{"a":[1.5,null,"NaN"],"a_1":true}}]` + "\n",
	} {
		if got := printed(t, format, column{"a", []types.Value{array}}, column{"r", []types.Value{record}}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDistinctNames(t *testing.T) {
	got := distinctNames([]types.Field{{Name: "a"}, {Name: "a"}, {Name: "a_1"}, {Name: "a"}})
	if want := []string{"a", "a_2", "a_1", "a_3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongTableHasOneHeaderAndEveryRow(t *testing.T) {
	const rows = pageSize / 2
	got := printed(t, Aligned, texts("name", slices.Repeat([]string{"x"}, rows)...))
	if want := " name \n------\n" + strings.Repeat(" x\n", rows) + "(524288 rows)\n\n"; got != want {
		t.Errorf("got %d bytes, want %d", len(got), len(want))
	}
}

func TestLargeCSVBatchKeepsItsOrder(t *testing.T) {
	var values []string
	for i := range vector.MaxRows - 1 {
		values = append(values, strconv.Itoa(i))
	}
	if got, want := printed(t, CSV, texts("n", values...)), "n\n"+strings.Join(values, "\n")+"\n"; got != want {
		t.Errorf("got %d bytes that differ from the %d wanted", len(got), len(want))
	}
}

func TestSteadyPrintingAllocatesNothing(t *testing.T) {
	fields, batch := batchOf(mixed...)
	for _, format := range []Format{Aligned, CSV, JSON} {
		p := printer{format: format, stdout: io.Discard}
		must(t, p.Columns(fields))
		// The first run, which AllocsPerRun leaves out, is long enough to fill a page.
		allocations := testing.AllocsPerRun(1, func() {
			for range 20_000 {
				must(t, p.Rows(batch))
			}
		})
		if allocations > 10 {
			t.Errorf("format %d made %v allocations", format, allocations)
		}
	}
}
