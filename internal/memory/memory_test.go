package memory

import (
	"math/rand/v2"
	"testing"

	"github.com/tenondb/tenon/internal/sqlerr"
)

func mustMake(t *testing.T, r *Region, n int) []uint32 {
	t.Helper()
	s, err := Make[uint32](r, n)
	if err != nil || len(s) != n {
		t.Fatalf("Make(%d) gave %d elements and %v", n, len(s), err)
	}
	return s
}

func TestSlicesDoNotOverlap(t *testing.T) {
	budget := NewBudget(1 << 30)
	defer budget.Trim()
	r := budget.NewRegion()
	var all [][]uint32
	for i, n := range []int{0, 1, 17, 300, 5000, 1, 200_000, 262_144, 262_145, 3_000_000, 9} {
		s := mustMake(t, r, n)
		for j := range s {
			s[j] = uint32(i)
		}
		all = append(all, s)
	}
	for i, s := range all {
		for _, value := range s {
			if value != uint32(i) {
				t.Fatalf("slice %d was overwritten by slice %d", i, value)
			}
		}
	}
	if r.Release(); budget.Used() != 0 {
		t.Errorf("%d bytes are in use after the release", budget.Used())
	}
}

func TestBlocksThatSharePagesAreReusedWithoutOverlap(t *testing.T) {
	budget := NewBudget(1 << 30)
	defer budget.Trim()
	r, random := budget.NewRegion(), rand.New(rand.NewPCG(1, 2))
	live := make([][]uint32, 40)
	for round := range uint32(2000) {
		i := random.IntN(len(live))
		for j := 0; j < len(live[i]); j += 1024 {
			if live[i][j] != live[i][0] {
				t.Fatalf("the slice of round %d was overwritten in round %d", live[i][0], live[i][j])
			}
		}
		Free(r, live[i])
		live[i] = mustMake(t, r, ownBlock/4+random.IntN(100_000))
		for j := 0; j < len(live[i]); j += 1024 {
			live[i][j] = round
		}
	}
	if r.Release(); budget.Used() != 0 || budget.idleBytes > 2*budget.Peak() || budget.pages.withRoom(1) != nil {
		t.Errorf("%d bytes are in use and %d idle, after a peak of %d", budget.Used(), budget.idleBytes, budget.Peak())
	}
}

func TestLimitIsRefusedAndRecovers(t *testing.T) {
	budget := NewBudget(10 << 20)
	defer budget.Trim()
	r := budget.NewRegion()
	defer r.Release()
	first := mustMake(t, r, 2<<20)
	if _, err := Make[uint32](r, 1<<20); err == nil || sqlerr.From(err).Code != sqlerr.OutOfMemory {
		t.Fatalf("going past the limit gave %v", err)
	}
	Free(r, first)
	mustMake(t, r, 2<<20)
}

func TestKeptRegionOutlivesItsParent(t *testing.T) {
	budget := NewBudget(1 << 30)
	statement, table := budget.NewRegion(), budget.NewRegion()
	kept, dropped := statement.Child(), statement.Child()
	mustMake(t, kept, 100)
	size := budget.Used()
	mustMake(t, dropped, 100)
	mustMake(t, statement.Child(), 100)
	table.Keep(kept)
	table.Keep(kept)
	dropped.Drop()
	dropped.Drop()
	if statement.Release(); budget.Used() != size {
		t.Errorf("%d bytes are in use, want the kept region's %d", budget.Used(), size)
	}
	if table.Release(); budget.Used() != 0 {
		t.Errorf("%d bytes are in use at the end", budget.Used())
	}
}

func TestResizeKeepsContents(t *testing.T) {
	budget := NewBudget(1 << 30)
	defer budget.Trim()
	r := budget.NewRegion()
	defer r.Release()
	var s []int64
	for n := 1; n < 1<<20; n *= 3 {
		var err error
		if s, err = Resize(r, s, n); err != nil {
			t.Fatal(err)
		}
		s[n-1] = int64(n)
	}
	for n := 1; n < 1<<20; n *= 3 {
		if s[n-1] != int64(n) {
			t.Errorf("element %d is %d", n-1, s[n-1])
		}
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{"0": 0, "77": 77, "8kB": 8192, "200MB": 200 << 20, "1.5 gb": 3 << 29, "": -1, "MB": -1, "-1MB": -1, "5XB": -1, "nan": -1, "1e30": -1} {
		if got, err := ParseSize(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("ParseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for size, want := range map[int64]string{0: "0B", 1500: "1500B", 2048: "2kB", 100 << 20: "100MB", 100<<20 + 1: "101MB"} {
		if got := FormatSize(size); got != want {
			t.Errorf("FormatSize(%d) = %s, want %s", size, got, want)
		}
	}
}
