package parquet

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// encode returns a file whose one column, c, holds the given cells.
func encode(t *testing.T, node pq.Node, cells []pq.Value, options ...pq.WriterOption) []byte {
	t.Helper()
	var file bytes.Buffer
	writer := pq.NewWriter(&file, append(options, pq.NewSchema("test", pq.Group{"c": node}))...)
	for _, cell := range cells {
		level := 0
		if node.Optional() && !cell.IsNull() {
			level = 1
		}
		_, err := writer.WriteRows([]pq.Row{{cell.Level(0, level, 0)}})
		must(t, err)
	}
	must(t, writer.Close())
	return file.Bytes()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.parquet")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func open(t *testing.T, data []byte) *File {
	t.Helper()
	f, err := Open(save(t, data))
	must(t, err)
	t.Cleanup(func() { must(t, f.Close()) })
	return f
}

func newTestDecoder(t *testing.T) *Decoder {
	region := memory.NewBudget(16 << 20).NewRegion()
	t.Cleanup(region.Release)
	return NewDecoder(vector.NewArena(), region)
}

// readAll returns a column as text, checking what each vector promises.
func readAll(t *testing.T, d *Decoder, f *File, column, batchRows int) (texts []string, err error) {
	t.Helper()
	for group := 0; group < f.RowGroups() && err == nil; group++ {
		err = d.Read(context.Background(), f, group, []int{column}, batchRows, func(b *vector.Batch) error {
			v := d.arena.Flat(b.Columns[0])
			if b.Rows < 1 || b.Rows > batchRows || v.Len() != b.Rows {
				t.Errorf("a batch of %d rows has a vector of %d; the limit is %d", b.Rows, v.Len(), batchRows)
			}
			if v.Kind == vector.Int {
				if actual, found := d.arena.Measure(v); found && v.Bounds.Union(actual) != v.Bounds {
					t.Errorf("bounds %v do not enclose %v", v.Bounds, actual)
				}
			}
			for row := range b.Rows {
				text := "NULL"
				if value := v.Value(f.Columns()[column].Type, row); !value.Null {
					text = value.String()
				}
				texts = append(texts, text)
			}
			return nil
		})
	}
	return texts, err
}

func expectColumn(t *testing.T, d *Decoder, f *File, batchRows int, want []string) {
	t.Helper()
	got, err := readAll(t, d, f, 0, batchRows)
	must(t, err)
	if len(got) != len(want) || f.Rows() != int64(len(want)) {
		t.Fatalf("read %d rows of %d, want %d", len(got), f.Rows(), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("row %d is %q, want %q", i, got[i], want[i])
		}
	}
}

func expectCode(t *testing.T, err error, want sqlerr.Code) {
	t.Helper()
	if err == nil || sqlerr.From(err).Code != want {
		t.Errorf("got error %v, want SQLSTATE %s", err, want)
	}
}
