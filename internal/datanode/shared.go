package datanode

import (
	"sync"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// kept is rows that may be read many times.
type kept struct {
	columns []plan.Column
	// rows computes them when first called, or waits for the fragment that does.
	rows func() (exec.Batches, error)
}

// Shelves holds the rows that fragments keep at their site, for other fragments there to read.
// Whoever fills a shelf never waits for its readers, so two readers cannot deadlock as they could on a stream.
type Shelves map[shelfAddress]*shelf

type shelfAddress struct {
	id   plan.SharedID
	site plan.Site
}

type shelf struct {
	columns []plan.Column
	filled  chan struct{}
	rows    exec.Batches
	err     error
}

// NewShelves returns an empty shelf for each site of each fragment that keeps its rows.
func NewShelves(fragments []*plan.Fragment, nodes int) Shelves {
	shelves := Shelves{}
	for _, f := range fragments {
		if f.Keep == 0 {
			continue
		}
		for _, site := range f.Site.Sites(nodes) {
			shelves[shelfAddress{f.Keep, site}] = &shelf{columns: f.Root.Output(), filled: make(chan struct{})}
		}
	}
	return shelves
}

// fillShelf runs a fragment that keeps its rows. Its readers get the rows or the error.
func (r *runner) fillShelf() error {
	s := r.Shelves[shelfAddress{r.Fragment.Keep, r.Site}]
	s.rows, s.err = r.collect(r.Fragment.Root, r.Query.Memory)
	close(s.filled)
	return s.err
}

func (r *runner) fromShelf(id plan.SharedID) kept {
	s := r.Shelves[shelfAddress{id, r.Site}]
	return kept{s.columns, func() (exec.Batches, error) {
		select {
		case <-s.filled:
			return s.rows, s.err
		case <-r.Query.Context.Done():
			return nil, r.Query.Context.Err()
		}
	}}
}

// collect runs a node, and returns its rows in their order and in region.
func (r *runner) collect(n plan.Node, region *memory.Region) (morsels exec.Batches, err error) {
	rows := exec.NewRows(r.Query, plan.Kinds(n.Output()))
	if err := r.drainInto(n, rows); err != nil {
		return nil, err
	}
	return rows.Publish(region)
}

// with, for a definition that is no fragment of its own, runs it only if and when the body comes to read it.
func (r *runner) with(n *plan.With) (pipeline, error) {
	region := r.Query.Memory.Child()
	r.onRelease(region.Drop)
	r.shared[n.ID] = kept{n.Definition.Output(), sync.OnceValues(func() (exec.Batches, error) { return r.collect(n.Definition, region) })}
	return r.assemble(n.Body)
}

func (r *runner) scanShared(n *plan.SharedScan) (exec.Batches, error) {
	source, isLocal := r.shared[n.ID]
	if !isLocal {
		source = r.fromShelf(n.ID)
	}
	slots := plan.Map(n.Sources, func(column plan.Column) int { return plan.IndexOf(source.columns, column) })
	rows, err := source.rows()
	return plan.Map(rows, func(b *vector.Batch) *vector.Batch { return pick(b.Rows, b.Columns, slots) }), err
}

// pick returns a batch of some of the columns.
func pick(rows int, columns []*vector.Vector, slots []int) *vector.Batch {
	return &vector.Batch{Rows: rows, Columns: plan.Map(slots, func(slot int) *vector.Vector { return columns[slot] })}
}
