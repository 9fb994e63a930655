package window

import (
	"math"
	"slices"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// spans is ranges of numbers: the i'th is from start[i] up to end[i], which is no less.
type spans struct{ start, end []uint32 }

func newSpans(a *vector.Arena, count int) spans {
	return spans{vector.Scratch[uint32](a, count), vector.Scratch[uint32](a, count)}
}

func (s spans) len() int { return len(s.start) }

func (s spans) width(i int) uint32 { return s.end[i] - s.start[i] }

func (s spans) total() (total int) {
	for i, end := range s.end {
		total += int(end - s.start[i])
	}
	return total
}

func (s spans) pick(a *vector.Arena, indexes []uint32) spans {
	return spans{pick(a, s.start, indexes), pick(a, s.end, indexes)}
}

// frame finds the places that a call sees for each row.
type frame struct {
	plan.Frame
	edges [2]edge // the start and the end
}

// edge is a bound of a frame. It lies before a row, so the end's is just after the frame's last.
type edge struct {
	plan.FrameBound
	unit   plan.FrameUnit
	isEnd  bool
	offset eval.Expr
	// byGroup is the place of a RANGE offset's edge for each group of peers.
	byGroup []uint32
}

// frameFor returns a frame, which equal ones share.
func (op *Window) frameFor(wanted plan.Frame) (*frame, error) {
	if i := slices.IndexFunc(op.frames, func(f *frame) bool { return f.Equal(wanted) }); i >= 0 {
		return op.frames[i], nil
	}
	f := &frame{Frame: wanted}
	for i, bound := range []plan.FrameBound{f.Start, f.End} {
		f.edges[i] = edge{FrameBound: bound, unit: f.Unit, isEnd: i == 1}
		if err := f.edges[i].compile(op.input); err != nil {
			return nil, err
		}
	}
	bounded := f.Start.Kind != plan.UnboundedPreceding || f.End.Kind != plan.UnboundedFollowing
	op.order.needsPeers = op.order.needsPeers || bounded && f.Unit != plan.ByRows || f.Exclude >= plan.ExcludeGroup
	op.frames = append(op.frames, f)
	return f, nil
}

// compile computes an offset that reads no column here and now, so that a bad one fails even with no rows.
func (e *edge) compile(input []plan.Column) (err error) {
	offset := e.Offset
	if offset == nil {
		return nil
	}
	if plan.Reads(offset).IsEmpty() {
		value, err := eval.Constant(offset)
		if err != nil {
			return err
		}
		if err := e.check(vector.FromValues(value.Type, value)); err != nil {
			return err
		}
		offset = &plan.Const{Value: value}
	}
	e.offset, err = eval.Compile(offset, input)
	return err
}

// check refuses flat offsets that are NULL, or that count backward.
func (e *edge) check(offsets *vector.Vector) error {
	which := [...]string{"starting", "ending"}[kernel.Bit(e.isEnd)]
	switch {
	case slices.Contains(offsets.Nulls, true):
		return sqlerr.New(sqlerr.NullValueNotAllowed, "frame %s offset must not be null", which)
	case e.unit != plan.ByRange && offsets.Bounds.Min < 0 && slices.Min(offsets.Ints()) < 0:
		return sqlerr.New(sqlerr.InvalidPrecedingOrFollowing, "frame %s offset must not be negative", which)
	}
	return nil
}

// offsets returns the flat offsets of some rows.
func (e *edge) offsets(a *vector.Arena, rows *vector.Batch) (*vector.Vector, error) {
	offsets, err := e.offset(a, rows)
	if err != nil {
		return nil, err
	}
	offsets = a.Flat(offsets)
	return offsets, e.check(offsets)
}

func (f *frame) prepare(l *layout) (err error) {
	for i := range f.edges {
		if e := &f.edges[i]; e.unit == plan.ByRange && e.offset != nil {
			if e.byGroup, err = e.search(l); err != nil {
				return err
			}
		}
	}
	return nil
}

// pieces returns each row's frame, from left to right. An exclusion cuts it in two, and keeping the current row
// among its excluded ties makes three. From row to row, each piece's ends move only forward.
func (f *frame) pieces(s *stretch) ([]spans, error) {
	start, err := f.edges[0].places(s)
	if err != nil {
		return nil, err
	}
	end, err := f.edges[1].places(s)
	if err != nil {
		return nil, err
	}
	for i := range end {
		end[i] = max(start[i], end[i])
	}
	if f.Exclude == plan.ExcludeNoOthers {
		return []spans{{start, end}}, nil
	}
	a := s.arena
	within := func(places []uint32) []uint32 {
		for i, place := range places {
			places[i] = min(max(place, start[i]), end[i])
		}
		return places
	}
	own := spans{within(s.places()), within(sequence(a, s.from+1, s.len()))}
	if f.Exclude == plan.ExcludeCurrentRow {
		return []spans{{start, own.start}, {own.end, end}}, nil
	}
	before, after := spans{start, within(pick(a, s.peers, s.group))}, spans{within(pick(a, s.peers[1:], s.group)), end}
	if f.Exclude == plan.ExcludeGroup {
		return []spans{before, after}, nil
	}
	return []spans{before, own, after}, nil
}

// places returns where the edge is for each row.
func (e *edge) places(s *stretch) ([]uint32, error) {
	a, past := s.arena, kernel.Bit(e.isEnd)
	switch {
	case e.Kind == plan.UnboundedPreceding || e.Kind == plan.UnboundedFollowing:
		return pick(a, s.partitions[past:], s.partition), nil
	case e.unit == plan.ByRows:
		places := sequence(a, s.from+past, s.len())
		return places, e.shift(s, places, s.partitions)
	case e.byGroup != nil:
		return pick(a, e.byGroup, s.group), nil
	}
	groups := vector.Scratch[uint32](a, s.len())
	kernel.Shift(groups, s.group, uint32(past))
	err := e.shift(s, groups, s.firstPeers)
	return pick(a, s.peers, groups), err
}

// shift moves places or groups by the edge's offset, but not out of their partitions, which begin at firsts.
func (e *edge) shift(s *stretch, numbers, firsts []uint32) error {
	if e.offset == nil {
		return nil
	}
	offsets, err := e.offsets(s.arena, s.rowsAt(s.arena, s.places()))
	if err != nil {
		return err
	}
	direction := int64(2*kernel.Bit(e.Kind == plan.Following) - 1)
	for i, offset := range offsets.Ints() {
		moved, p := int64(numbers[i])+direction*min(offset, math.MaxUint32), s.partition[i]
		numbers[i] = uint32(min(max(moved, int64(firsts[p])), int64(firsts[p+1])))
	}
	return nil
}
