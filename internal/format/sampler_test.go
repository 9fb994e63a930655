package format

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/tenondb/tenon/internal/memory"
)

type sampledRow struct {
	ID, Order, Customer, Month, Flag int64
	Note                             string
}

// samplersOf writes the rows in each format.
func samplersOf(t *testing.T, count int, note string) map[string]*Sampler {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]sampledRow, count)
	var text strings.Builder
	text.WriteString("ID,Order,Customer,Month,Flag,Note\n")
	for i := range rows {
		r := sampledRow{int64(i), int64(i / 4), random.Int64N(20_000), int64(i * 2 / count), random.Int64N(3), note}
		rows[i] = r
		fmt.Fprintf(&text, "%d,%d,%d,%d,%d,\"%s\"\n", r.ID, r.Order, r.Customer, r.Month, r.Flag, r.Note)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "rows.csv"), []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := parquet.WriteFile(filepath.Join(dir, "rows.parquet"), rows, parquet.MaxRowsPerRowGroup(20_000)); err != nil {
		t.Fatal(err)
	}
	budget := memory.NewBudget(1 << 30)
	region := budget.NewRegion()
	t.Cleanup(func() {
		if region.Release(); budget.Used() != 0 {
			t.Errorf("%d bytes leaked", budget.Used())
		}
	})
	samplers := map[string]*Sampler{}
	for _, name := range []string{"rows.csv", "rows.parquet"} {
		set, err := new(Resolver).Resolve(t.Context(), FormatOf(name), filepath.Join(dir, name), nil)
		if err != nil {
			t.Fatal(err)
		}
		samplers[name] = NewSampler(t.Context(), set, region)
	}
	return samplers
}

func TestSampleOfLargeFiles(t *testing.T) {
	const rows = 200_000
	for _, note := range []string{"plain", "two\nlines"} {
		for name, s := range samplersOf(t, rows, note) {
			for field, want := range []float64{rows, rows / 4, 20_000, 2, 3} {
				if got := s.Distinct(field); got < want/1.25 || got > want*1.25 {
					t.Errorf("%s, field %d: got %.0f values, want %.0f", name, field, got, want)
				}
			}
			ids, orders := s.Sample(0).Ints(), s.Sample(1).Ints()
			for i, id := range ids {
				if orders[i] != id/4 {
					t.Fatalf("%s: id %d is sampled beside order %d", name, id, orders[i])
				}
			}
			if ids[0] > rows/3 || ids[len(ids)-1] < rows*2/3 || s.Whole(0) != nil {
				t.Errorf("%s: the sample runs from %d to %d", name, ids[0], ids[len(ids)-1])
			}
			if sorted, random := s.BlindSpot(0), s.BlindSpot(2); sorted < 0.01 || random > 0.001 {
				t.Errorf("%s: the blind spots are %v for a sorted column and %v for a random one", name, sorted, random)
			}
		}
	}
}

func TestSmallFilesAreReadWhole(t *testing.T) {
	const rows = 10_000
	for name, s := range samplersOf(t, rows, "plain") {
		if whole := s.Whole(0); len(whole) != 1 || whole[0].Len() != rows || s.Distinct(1) != rows/4 || s.Distinct(3, 4) != 6 {
			t.Errorf("%s: got %d pieces, %v orders and %v pairs", name, len(whole), s.Distinct(1), s.Distinct(3, 4))
		}
	}
}
