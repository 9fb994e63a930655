package datanode

import (
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/format"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// scan returns this node's chunks of a table, with just the columns that are read.
func (r *runner) scan(n *plan.Scan) exec.Batches {
	return plan.Map(r.Tables(n.Table.ID).Chunks(max(int(r.Site), 0)), func(chunk storage.Chunk) *vector.Batch {
		return pick(chunk.Rows, chunk.Columns, n.Fields)
	})
}

// fileScan is the source of this node's share of some files.
type fileScan struct {
	format.Reader
	region  *memory.Region
	cursors []format.Cursor // by worker
	read    atomic.Int64    // morsels
}

func (r *runner) scanFiles(n *plan.FileScan) (exec.Source, error) {
	share := format.Share{Count: 1}
	if r.Fragment.Site == plan.AllNodes {
		share = format.Share{Index: int(r.Site), Count: r.Nodes}
	}
	reader, err := format.Open(r.Query.Context, n.Files, n.Fields, share)
	if err != nil {
		return nil, err
	}
	s := &fileScan{Reader: reader, region: r.Query.Memory.Child(), cursors: make([]format.Cursor, r.Query.Workers)}
	r.onRelease(func() {
		if int(s.read.Load()) == reader.Morsels() {
			r.ShareRead(n)
		}
		_ = reader.Close() // nothing was written, so nothing can be lost
		s.region.Drop()
	})
	return s, nil
}

func (s *fileScan) Read(w *exec.Worker, morsel int, next exec.Consumer) error {
	if s.cursors[w.Index] == nil {
		s.cursors[w.Index] = s.NewCursor(w.Arena, s.region)
	}
	err := s.cursors[w.Index].Read(w.Context, morsel, w.BatchRows, func(b *vector.Batch) error {
		if err := w.Interrupted(); err != nil {
			return err
		}
		return next(b)
	})
	if err == nil {
		s.read.Add(1)
	}
	return err
}

// values computes literal rows.
func values(n *plan.Values) (_ exec.Batches, err error) {
	rows := &vector.Batch{Rows: len(n.Rows)}
	cells := make([]types.Value, len(n.Rows))
	for i, column := range n.Columns {
		for row, exprs := range n.Rows {
			if cells[row], err = eval.Constant(exprs[i]); err != nil {
				return nil, err
			}
		}
		rows.Columns = append(rows.Columns, vector.FromValues(column.T, cells...))
	}
	return exec.Batches{rows}, nil
}
