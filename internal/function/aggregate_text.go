package function

import (
	"encoding/binary"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// textArray keeps each group's text in a slot of a heap. A slot that is outgrown is replaced by one at least
// twice as large, so the heap stays within a constant factor of the longest texts.
type textArray struct {
	nullableArray[textSlot]
	heap []byte
}

type textSlot struct {
	span     kernel.Span
	capacity int
}

func newTextArray(region *memory.Region) textArray {
	return textArray{nullableArray: newNullableArray(region, textSlot{})}
}

// resize keeps some bytes of a group's text and adds more, which it returns for the caller to fill.
func (t *textArray) resize(group uint32, kept, more int) (room []byte, err error) {
	slot, length := &t.values[group], kept+more
	offset := slot.span.Offset()
	if length > kernel.MaxTextLength {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "an aggregate's result cannot be longer than %d bytes", kernel.MaxTextLength)
	}
	if length > slot.capacity {
		offset, slot.capacity = len(t.heap), max(length, 2*slot.capacity)
		if offset+slot.capacity > kernel.MaxHeapSize {
			return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "one node cannot hold more than 64 GB of text for an aggregate")
		}
		if t.heap, err = memory.Resize(t.region, t.heap, offset+slot.capacity); err != nil {
			return nil, err
		}
		copy(t.heap[offset:], slot.span.In(t.heap)[:kept])
	}
	slot.span, t.empty.values[group] = kernel.NewSpan(offset, length), false
	return t.heap[offset+kept : offset+length], nil
}

func (t *textArray) State(a *vector.Arena, from, to int) (*vector.Vector, error) {
	v := a.New(vector.Text, to-from)
	v.Heap, v.Nulls = t.heap, t.nulls(from, to)
	for i, slot := range t.values[from:to] {
		v.Spans()[i] = slot.span
	}
	return v, nil
}

func stringAggregate(args []types.ID) *Aggregate {
	for _, t := range []types.ID{types.Text, types.Bytea} {
		if arePairOf(args, t) {
			joined := aggregateOf(t, Fold{joinTexts, t})
			joined.Args, joined.Finish, joined.Order = append(joined.Args, t.Type()), finishJoining, ShowsOrder
			return joined
		}
	}
	return nil
}

// textJoiner puts each value after its delimiter. The first delimiter is not in the result, but a merge needs it:
//
//	[ length of the first delimiter | delimiter | value | delimiter | value … ]
type textJoiner struct{ textArray }

const joinHeader = 4

func (j *textJoiner) Update(a *vector.Arena, in FoldInput) error {
	values, delimiters := a.Flat(in.Values), a.Flat(in.Second)
	for row, group := range in.everyGroup(a) {
		if values.IsNull(row) {
			continue
		}
		var delimiter []byte
		if !delimiters.IsNull(row) {
			delimiter = delimiters.Text(row)
		}
		if err := j.join(group, delimiter, values.Text(row)); err != nil {
			return err
		}
	}
	return nil
}

func (j *textJoiner) Merge(a *vector.Arena, in FoldInput) error {
	in = in.withoutNulls(a)
	for row, group := range in.everyGroup(a) {
		state := in.Values.Text(row)
		start := startOfJoined(state)
		if err := j.join(group, state[joinHeader:start], state[start:]); err != nil {
			return err
		}
	}
	return nil
}

func (j *textJoiner) join(group uint32, delimiter, value []byte) error {
	header := joinHeader * kernel.Bit(j.empty.values[group])
	room, err := j.resize(group, j.values[group].span.Len(), header+len(delimiter)+len(value))
	if err != nil {
		return err
	}
	if header > 0 {
		binary.LittleEndian.PutUint32(room, uint32(len(delimiter)))
	}
	copy(room[header+copy(room[header:], delimiter):], value)
	return nil
}

func startOfJoined(state []byte) int { return joinHeader + int(binary.LittleEndian.Uint32(state)) }

func finishJoining(a *vector.Arena, state []*vector.Vector) (*vector.Vector, error) {
	joined := state[0]
	out := a.New(vector.Text, joined.Len())
	out.Heap, out.Nulls = joined.Heap, joined.Nulls
	clear(out.Spans())
	for row, span := range joined.Spans() {
		if !joined.IsNull(row) {
			start := startOfJoined(span.In(joined.Heap))
			out.Spans()[row] = kernel.NewSpan(span.Offset()+start, span.Len()-start)
		}
	}
	return out, nil
}
