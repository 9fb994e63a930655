// Package datanode runs one fragment at one site, by turning it into pipelines.
//
// The fragment is walked from its root. An operator that needs all of an input (a join's build, an aggregate,
// a sort) has that input's pipeline run on the spot, so by the time a pipeline is assembled, everything that it
// depends on is finished and can shape it: an empty build removes its probe, and a runtime filter is just an operator.
package datanode

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/exec/join"
	"github.com/tenondb/tenon/internal/exec/stream"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/storage"
)

// Task is a fragment with all that its site needs to run it.
type Task struct {
	Fragment *plan.Fragment
	Site     plan.Site
	Nodes    int
	Query    *exec.Query
	// Tables returns the version of a table that the statement sees.
	Tables    func(plan.TableID) *storage.Table
	Transport stream.Transport
	Shelves   Shelves
	// Results takes the rows for the client, in order and one batch at a time.
	Results exec.Consumer
	// ShareRead is told when this site has read the whole of its share of some files.
	ShareRead func(*plan.FileScan)
}

// Run runs a task to its end. If the fragment writes, it returns the new chunks for each part of the table,
// which live as long as the query's memory.
func Run(task Task) (written [][]storage.Chunk, err error) {
	defer sqlerr.Recover(&err)
	r := &runner{
		Task: task, keySets: map[plan.FilterID]*join.KeySet{}, shared: map[plan.SharedID]kept{},
		lastingExprs: map[plan.Node]eval.List{}, lastingRows: map[*plan.Materialize]exec.Batches{}, lastingJoins: map[*plan.Join]*join.Join{},
	}
	defer r.releaseFrom(0)
	if written, err = r.run(); err != nil {
		r.passOn(err)
	}
	return written, err
}

// passOn sends a failure where the fragment's rows would have gone, and lets the other nodes' inputs flow on.
func (r *runner) passOn(err error) {
	if send := r.Fragment.Send; send != nil {
		for _, site := range send.Kind.Destination().Sites(r.Nodes) {
			r.Transport.Fail(stream.Address{Stream: send.Stream, Site: site}, err)
		}
	}
	r.skip(r.Fragment.Root)
}

func (r *runner) run() ([][]storage.Chunk, error) {
	f := r.Fragment
	if f.Keep != 0 {
		return nil, r.fillShelf()
	}
	rows, err := r.assemble(f.Root)
	if err != nil {
		return nil, err
	}
	switch {
	case f.Write != nil:
		sink := newWriter(r)
		err = r.Query.Run(rows.Pipeline, sink)
		return sink.written, err
	case f.Send != nil:
		// One sender's order is kept, since a statement shipped to one node is sorted there.
		inOrder := f.Send.Kind == plan.Gather && f.Site != plan.AllNodes
		if inOrder {
			rows = rows.inOrder()
		}
		sink, err := stream.NewSender(r.Query, r.Transport, f, r.Nodes, inOrder)
		if err != nil {
			return nil, err
		}
		return nil, r.Query.Run(rows.Pipeline, sink)
	}
	return nil, r.Query.Run(rows.inOrder().Pipeline, r.Results)
}

// runner is a task in progress.
type runner struct {
	Task
	keySets map[plan.FilterID]*join.KeySet
	shared  map[plan.SharedID]kept
	// These are what the rounds of recursive queries share. They end with the statement.
	lastingExprs map[plan.Node]eval.List
	lastingRows  map[*plan.Materialize]exec.Batches
	lastingJoins map[*plan.Join]*join.Join
	// releases frees what the pipelines being assembled hold: builds, open files and streams.
	releases []func()
}

func (r *runner) onRelease(release func()) { r.releases = append(r.releases, release) }

func (r *runner) releaseFrom(first int) {
	for _, release := range r.releases[first:] {
		release()
	}
	r.releases = r.releases[:first]
}

// complete assembles a pipeline, has run run it, and frees what it held.
func (r *runner) complete(assemble func() (pipeline, error), run func(exec.Pipeline) error) error {
	defer r.releaseFrom(len(r.releases))
	rows, err := assemble()
	if err != nil {
		return err
	}
	return run(rows.Pipeline)
}

// drainInto runs a node into a sink.
func (r *runner) drainInto(n plan.Node, sink exec.Sink) error {
	return r.complete(func() (pipeline, error) { return r.assemble(n) }, func(p exec.Pipeline) error { return r.Query.Run(p, sink) })
}

// skip gives up on a node without running it, so that the senders beneath it do not hold up the other nodes.
func (r *runner) skip(n plan.Node) {
	switch n := n.(type) {
	case *plan.Materialize:
		return // a later round may want it, and its streams lead only here
	case *plan.Receive:
		r.Transport.HangUp(stream.Address{Stream: n.Stream, Site: r.Site})
	}
	for _, input := range n.Inputs() {
		r.skip(input)
	}
}
