package window

import (
	"math"
	"slices"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// The functions here evaluate their first argument for one other row, and only for that.

// Two numbers that are no place say what to give in the absence of that row.
const (
	giveNull = math.MaxUint32 - iota
	giveDefault
)

// neighbor is lag if direction is -1 and lead if it is 1.
func neighbor(args eval.List, kind vector.Kind, direction int64) call {
	absent := uint32(giveNull)
	if len(args) > 2 {
		absent = giveDefault
	}
	return func(s *stretch) (*vector.Vector, error) {
		distances, err := s.distances(args)
		if err != nil {
			return nil, err
		}
		sources := vector.Scratch[uint32](s.arena, s.len())
		for i, distance := range distances.Ints() {
			place, p := int64(s.from+i)+direction*distance, s.partition[i]
			switch {
			case distances.IsNull(i):
				sources[i] = giveNull
			case place < int64(s.partitions[p]) || place >= int64(s.partitions[p+1]):
				sources[i] = absent
			default:
				sources[i] = uint32(place)
			}
		}
		return s.fetch(args, kind, sources)
	}
}

// nthValue is first_value if it has one argument.
func nthValue(args eval.List, kind vector.Kind, f *frame) call {
	return func(s *stretch) (*vector.Vector, error) {
		pieces, err := f.pieces(s)
		if err != nil {
			return nil, err
		}
		distances, err := s.distances(args)
		if err != nil {
			return nil, err
		}
		sources := vector.Scratch[uint32](s.arena, s.len())
		kernel.Fill(sources, giveNull)
		for i, n := range distances.Ints() {
			if distances.IsNull(i) {
				continue
			}
			if n <= 0 {
				return nil, sqlerr.New(sqlerr.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
			}
			for _, piece := range pieces {
				if n <= int64(piece.width(i)) {
					sources[i] = piece.start[i] + uint32(n) - 1
					break
				}
				n -= int64(piece.width(i))
			}
		}
		return s.fetch(args, kind, sources)
	}
}

func lastValue(value eval.Expr, kind vector.Kind, f *frame) call {
	return func(s *stretch) (*vector.Vector, error) {
		pieces, err := f.pieces(s)
		if err != nil {
			return nil, err
		}
		sources := vector.Scratch[uint32](s.arena, s.len())
		kernel.Fill(sources, giveNull)
		for _, piece := range pieces {
			for i, end := range piece.end {
				if end > piece.start[i] {
					sources[i] = end - 1
				}
			}
		}
		return s.fetch(eval.List{value}, kind, sources)
	}
}

// distances returns each row's second argument, which is 1 if it is left out.
func (s *stretch) distances(args eval.List) (*vector.Vector, error) {
	if len(args) > 1 {
		return s.flatAt(args[1], s.places())
	}
	ones := s.arena.New(vector.Int, s.len())
	kernel.Fill(ones.Ints(), 1)
	return ones, nil
}

// fetch gives each row the first argument as it is at the row's source. The default is the third.
func (s *stretch) fetch(args eval.List, kind vector.Kind, sources []uint32) (_ *vector.Vector, err error) {
	a := s.arena
	if slices.Max(sources) < giveDefault {
		return args[0](a, s.rowsAt(a, sources))
	}
	empty := func() []uint32 { return vector.Scratch[uint32](a, len(sources))[:0] }
	found, defaulted, null := empty(), empty(), empty()
	for i, source := range sources {
		switch source {
		case giveNull:
			null = append(null, uint32(i))
		case giveDefault:
			defaulted = append(defaulted, uint32(i))
		default:
			found = append(found, uint32(i))
		}
	}
	parts := []*vector.Vector{a.AllNull(kind, len(found)), a.AllNull(kind, len(defaulted)), a.AllNull(kind, len(null))}
	if len(found) > 0 {
		if parts[0], err = s.flatAt(args[0], pick(a, sources, found)); err != nil {
			return nil, err
		}
	}
	if len(defaulted) > 0 {
		if parts[1], err = s.flatAt(args[2], pick(a, s.places(), defaulted)); err != nil {
			return nil, err
		}
	}
	return a.Merge(kind, len(sources), parts, [][]uint32{found, defaulted, null}), nil
}
