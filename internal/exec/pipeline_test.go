package exec

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// counting is a source of the numbers from 0, in morsels of ten.
func counting(morsels int) (source Batches) {
	for morsel := range morsels {
		numbers := make([]int64, 10)
		kernel.Sequence(numbers, int64(10*morsel))
		source = append(source, &vector.Batch{Rows: 10, Columns: []*vector.Vector{vector.Wrap(vector.Int, numbers)}})
	}
	return source
}

func newQuery(ctx context.Context) *Query {
	return &Query{Context: ctx, Memory: memory.NewBudget(1 << 30).NewRegion(), Workers: 4, BatchRows: 3}
}

func TestInOrderThenLimit(t *testing.T) {
	for _, c := range []struct{ skip, count, rows int64 }{{0, 1 << 40, 5000}, {0, 1, 1}, {1234, 2000, 2000}, {4995, 10, 5}, {6000, 1, 0}} {
		q := newQuery(t.Context())
		batches, err := q.Materialize(Pipeline{Source: counting(500)}.Then(InOrder{}, &Limit{c.skip, c.count}), q.Memory)
		var got []int64
		for _, b := range batches {
			got = append(got, vector.NewArena().Flat(b.Columns[0]).Ints()...)
		}
		want := make([]int64, c.rows)
		if kernel.Sequence(want, c.skip); err != nil || !slices.Equal(got, want) {
			t.Errorf("skipping %d and taking %d gave %d rows and %v, want %d in order", c.skip, c.count, len(got), err, c.rows)
		}
	}
}

// failAt is an operator that calls fail on meeting a number.
type failAt struct {
	number int64
	fail   func() error
}

func (f failAt) Open(_ *Worker, next Consumer) (Consumer, error) {
	return func(b *vector.Batch) error {
		if slices.Contains(b.Columns[0].Ints(), f.number) {
			return f.fail()
		}
		return next(b)
	}, nil
}

// Each failure comes while other workers are waiting for the turn that the failed one holds.
func TestFailureStopsEveryWorker(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, c := range []struct {
		want sqlerr.Code
		fail func() error
	}{
		{sqlerr.DivisionByZero, func() error { return sqlerr.New(sqlerr.DivisionByZero, "division by zero") }},
		{sqlerr.InternalError, func() error { panic(errors.New("a bug")) }},
		{sqlerr.QueryCanceled, func() error { cancel(); return nil }},
	} {
		q := newQuery(ctx)
		_, err := q.Materialize(Pipeline{Source: counting(500)}.Then(failAt{2500, c.fail}, InOrder{}), q.Memory)
		if err == nil || sqlerr.From(err).Code != c.want {
			t.Errorf("got %v, want SQLSTATE %s", err, c.want)
		}
	}
}
