package sort

import (
	"slices"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// Positions fills positions with those of the rows of some plain columns, sorted on each in turn.
// Of order it reads only the directions.
func Positions(q *exec.Query, positions []uint32, columns []*vector.Vector, order []plan.SortKey) error {
	keys := make([]key, len(order))
	for i, k := range order {
		keys[i] = key{i, k.Descending, k.NullsFirst}
	}
	return sortPositions(q, positions, &vector.Batch{Rows: len(positions), Columns: columns}, keys, len(positions))
}

// sortPositions fills positions with those of the rows, the first wanted of them in order.
func sortPositions(q *exec.Query, positions []uint32, rows *vector.Batch, keys []key, wanted int) error {
	scratch := q.Memory.Child()
	defer scratch.Drop()
	levels, err := normalize(q, scratch, rows, keys)
	if err != nil {
		return err
	}
	err = inPieces(q, len(positions), func(_ *exec.Worker, _, from, to int) { kernel.Sequence(positions[from:to], uint32(from)) })
	if err != nil || len(levels) == 0 {
		return err
	}
	s := sorter{query: q, pairs: kernel.Pairs{Keys: levels[0].words, Positions: positions}, levels: levels, wanted: wanted}
	if levels[0].text != nil {
		if s.pairs.Keys, err = memory.Make[int64](scratch, len(positions)); err != nil {
			return err
		}
		if err = s.load(bucket{to: len(positions)}); err != nil {
			return err
		}
	}
	return s.sort(scratch)
}

// sorter is a stable radix sort, most significant digit first. All the workers together split a large bucket,
// and each then finishes small ones alone. Skew only makes for more splits.
type sorter struct {
	query        *exec.Query
	pairs, spare kernel.Pairs
	levels       []level
	// wanted is how many pairs, from the first, must end up in order.
	wanted int
}

// bucket is a range of pairs that holds the right rows in the wrong order. Its keys are the words at its depth.
type bucket struct {
	from, to int
	depth    depth
}

// maxSmallBucket is the most pairs that a worker sorts without noticing a cancellation.
const maxSmallBucket = 1 << 20

func (s *sorter) sort(scratch *memory.Region) (err error) {
	rows := len(s.pairs.Keys)
	if s.spare.Keys, err = memory.Make[int64](scratch, rows); err != nil {
		return err
	}
	if s.spare.Positions, err = memory.Make[uint32](scratch, rows); err != nil {
		return err
	}
	limit := max(pieceRows(s.query), min(rows/(4*s.query.Workers), maxSmallBucket))
	var small []bucket
	for pending := []bucket{{to: rows}}; len(pending) > 0; {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch size := b.to - b.from; {
		case size < 2 || b.from >= s.wanted:
		case size <= limit:
			small = append(small, b)
		default:
			parts, err := s.split(b)
			if err != nil {
				return err
			}
			pending = append(pending, parts...)
		}
	}
	return s.query.Parallel(len(small), func(w *exec.Worker, i int) error { return s.finish(w, small[i]) })
}

// finish sorts a bucket on one worker.
func (s *sorter) finish(w *exec.Worker, b bucket) error {
	for {
		pairs, l := s.pairs.Slice(b.from, b.to), &s.levels[b.depth.level]
		kernel.SortPairs(pairs, s.spare.Slice(b.from, b.to))
		if l.text == nil && b.depth.level == len(s.levels)-1 {
			return nil
		}
		// The longest run of ties is left to the loop, which keeps the recursion shallow however long the texts.
		var longest bucket
		for from, to := b.from, b.from; from < min(b.to, s.wanted); from = to {
			word := s.pairs.Keys[from]
			for to++; to < b.to && s.pairs.Keys[to] == word; to++ {
			}
			if to-from < 2 {
				continue
			}
			run := bucket{from, to, l.after(b.depth, word)}
			if run.depth.level == len(s.levels) {
				continue
			}
			s.levels[run.depth.level].load(s.pairs.Slice(from, to), run.depth.offset)
			if to-from > longest.to-longest.from {
				run, longest = longest, run
			}
			if run.to > run.from {
				if err := s.finish(w, run); err != nil {
					return err
				}
			}
		}
		if b = longest; b.from == b.to {
			return nil
		}
		if err := w.Interrupted(); err != nil {
			return err
		}
	}
}

// split takes one step with all the workers, and returns the buckets that are left of b.
func (s *sorter) split(b bucket) ([]bucket, error) {
	pairs, spare, rows := s.pairs.Slice(b.from, b.to), s.spare.Slice(b.from, b.to), b.to-b.from
	bounds := make([]vector.Bounds, pieces(s.query, rows))
	err := inPieces(s.query, rows, func(_ *exec.Worker, piece, from, to int) {
		bounds[piece].Min, bounds[piece].Max = kernel.MinMax(pairs.Keys[from:to])
	})
	if err != nil {
		return nil, err
	}
	all := bounds[0]
	for _, piece := range bounds {
		all = all.Union(piece)
	}
	if all.Min == all.Max {
		if b.depth = s.levels[b.depth.level].after(b.depth, all.Min); b.depth.level == len(s.levels) {
			return nil, nil
		}
		return []bucket{b}, s.load(b)
	}

	digit := kernel.LeadingDigit(all.Min, all.Max, rows)
	region := s.query.Memory.Child()
	defer region.Drop()
	table, err := memory.MakeZeroed[uint32](region, len(bounds)*digit.Buckets)
	if err != nil {
		return nil, err
	}
	cursors := slices.Collect(slices.Chunk(table, digit.Buckets)) // by piece
	err = inPieces(s.query, rows, func(_ *exec.Worker, piece, from, to int) {
		digit.Count(cursors[piece], pairs.Keys[from:to])
		spare.Slice(from, to).CopyFrom(pairs.Slice(from, to))
	})
	if err != nil {
		return nil, err
	}
	buckets, total := make([]bucket, digit.Buckets), uint32(0)
	for i := range buckets {
		from := b.from + int(total)
		for _, piece := range cursors {
			piece[i], total = total, total+piece[i]
		}
		buckets[i] = bucket{from, b.from + int(total), b.depth}
	}
	return buckets, inPieces(s.query, rows, func(_ *exec.Worker, piece, from, to int) {
		digit.Scatter(pairs, spare.Slice(from, to), cursors[piece])
	})
}

// load sets a large bucket's keys to the words at its depth.
func (s *sorter) load(b bucket) error {
	return inPieces(s.query, b.to-b.from, func(_ *exec.Worker, _, from, to int) {
		s.levels[b.depth.level].load(s.pairs.Slice(b.from+from, b.from+to), b.depth.offset)
	})
}

// pieceRows is a worker's share of a pass at one time. It follows the batch size, so that tiny batches
// take few rows down the parallel path.
func pieceRows(q *exec.Query) int { return 32 * q.BatchRows }

func pieces(q *exec.Query, rows int) int { return (rows + pieceRows(q) - 1) / pieceRows(q) }

// inPieces makes a parallel pass over rows.
func inPieces(q *exec.Query, rows int, visit func(w *exec.Worker, piece, from, to int)) error {
	return q.Parallel(pieces(q, rows), func(w *exec.Worker, piece int) error {
		visit(w, piece, piece*pieceRows(q), min((piece+1)*pieceRows(q), rows))
		return nil
	})
}
