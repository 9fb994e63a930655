package datanode

import (
	"math"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/aggregate"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/exec/generate"
	"github.com/tenondb/tenon/internal/exec/join"
	"github.com/tenondb/tenon/internal/exec/sort"
	"github.com/tenondb/tenon/internal/exec/stream"
	"github.com/tenondb/tenon/internal/exec/window"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/vector"
)

// pipeline is a pipeline that has no sink yet.
type pipeline struct {
	exec.Pipeline
	// ordered says that it has passed exec.InOrder.
	ordered bool
}

func from(source exec.Source) pipeline { return pipeline{Pipeline: exec.Pipeline{Source: source}} }

func fromParts(parts exec.Parts) pipeline { return pipeline{Pipeline: exec.Pipeline{Parts: parts}} }

func (p pipeline) then(operator exec.Operator) pipeline { return pipeline{p.Then(operator), p.ordered} }

func (p pipeline) inOrder() pipeline {
	if p.ordered {
		return p
	}
	if receiver, ok := p.Source.(*stream.Receiver); ok {
		receiver.Readers = 1
	}
	return pipeline{p.Then(exec.InOrder{}), true}
}

// assemble returns the pipeline that outputs a node's rows, having run whatever it depends on.
func (r *runner) assemble(n plan.Node) (pipeline, error) {
	switch n := n.(type) {
	case *plan.Scan:
		return from(r.scan(n)), nil
	case *plan.FileScan:
		source, err := r.scanFiles(n)
		return from(source), err
	case *plan.Values:
		source, err := values(n)
		return from(source), err
	case *plan.Series:
		source, err := series(n)
		return from(source), err
	case *plan.Receive:
		r.onRelease(func() { r.skip(n) })
		return from(&stream.Receiver{Transport: r.Transport, At: stream.Address{Stream: n.Stream, Site: r.Site}, Readers: r.Query.Workers}), nil
	case *plan.Aggregate:
		groups, err := aggregate.New(r.Query, n)
		if err != nil {
			return pipeline{}, err
		}
		return from(groups), r.drainInto(n.Input, groups)
	case *plan.Sort:
		sorted, err := sort.New(r.Query, n)
		if err != nil {
			return pipeline{}, err
		}
		return from(sorted), r.drainInto(n.Input, sorted)
	case *plan.Window:
		windows, err := window.New(r.Query, n)
		if err != nil {
			return pipeline{}, err
		}
		return from(windows), r.drainInto(n.Input, windows)
	case *plan.Limit:
		return r.limit(n)
	case *plan.Join:
		return r.join(n)
	case *plan.Append:
		return r.append(n), nil
	case *plan.Recursive:
		return r.recursive(n), nil
	case *plan.With:
		return r.with(n)
	case *plan.SharedScan:
		source, err := r.scanShared(n)
		return from(source), err
	case *plan.Materialize:
		source, err := r.materialized(n)
		return from(source), err
	}
	rows, err := r.assemble(n.Inputs()[0])
	if err != nil {
		return rows, err
	}
	return r.extend(rows, n)
}

// extend adds a node that handles each batch on its own.
func (r *runner) extend(rows pipeline, n plan.Node) (pipeline, error) {
	if n, ok := n.(*plan.Generate); ok {
		generator, err := generate.New(n)
		return rows.then(generator), err
	}
	exprs, known := r.lastingExprs[n]
	if !known {
		var err error
		if exprs, err = eval.CompileList(n.Exprs(), n.Inputs()[0].Output()); err != nil {
			return rows, err
		}
		r.lastingExprs[n] = exprs
	}
	switch n := n.(type) {
	case *plan.Filter:
		return rows.then(eval.Filter(exprs)), nil
	case *plan.Project:
		return rows.then(exprs), nil
	case *plan.HashShare:
		return rows.then(hashShare{exprs, int(r.Site), r.Nodes}), nil
	case *plan.RuntimeFilter:
		for i, use := range n.Uses {
			if set := r.keySets[use.ID]; set != nil {
				rows = rows.then(join.RuntimeFilter{Set: set, Key: exprs[i]})
			}
		}
		return rows, nil
	}
	return rows, sqlerr.New(sqlerr.InternalError, "cannot run %T", n)
}

func (r *runner) limit(n *plan.Limit) (pipeline, error) {
	if n.Count == 0 {
		r.skip(n)
		return from(exec.Batches{}), nil
	}
	limit := &exec.Limit{Skip: n.Offset, Remaining: n.Count}
	if n.Count == plan.NoLimit {
		limit.Remaining = math.MaxInt64
	}
	rows, err := r.assemble(n.Input)
	return rows.inOrder().then(limit), err
}

// assembleUnlimited is assemble for a join or a union, which a limit does not suit: that runs on one worker,
// and ends its pipeline early. So the rows that pass one are collected first.
func (r *runner) assembleUnlimited(n plan.Node) (pipeline, error) {
	held := len(r.releases)
	rows, err := r.assemble(n)
	if err != nil || !rows.ordered {
		return rows, err
	}
	region := r.Query.Memory.Child()
	limited, err := r.Query.Materialize(rows.Pipeline, region)
	r.releaseFrom(held)
	r.onRelease(region.Drop)
	return from(limited), err
}

// hashShare is the operator of plan.HashShare.
type hashShare struct {
	keys        eval.List
	node, nodes int
}

func (h hashShare) Open(w *exec.Worker, next exec.Consumer) (exec.Consumer, error) {
	return func(b *vector.Batch) error {
		keys, err := h.keys.Eval(w.Arena, b)
		if err != nil {
			return err
		}
		return w.PushRows(b, storage.RowsFor(w.Arena, storage.NodesOf(w.Arena, b.Rows, keys, h.nodes), h.node), next)
	}, nil
}
