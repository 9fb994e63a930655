package eval

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/vector"
)

func not(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
	v, result := a.Flat(args[0]), a.New(vector.Bool, rows)
	kernel.Not(result.Bools(), v.Bools())
	result.Nulls = v.Nulls
	return result, nil
}

func isNull(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
	nulls := a.Nulls(args[0])
	if nulls == nil {
		nulls = vector.Zeroed[bool](a, rows)
	}
	return vector.Over(a, vector.Bool, nulls, rows), nil
}

// remainder is the rows of a batch that no operand has decided yet.
type remainder struct {
	arena     *vector.Arena
	batch     *vector.Batch
	positions []uint32 // where each row of batch is in the whole
}

func everyRow(a *vector.Arena, b *vector.Batch) remainder {
	positions := vector.Scratch[uint32](a, b.Rows)
	kernel.Sequence(positions, 0)
	return remainder{a, b, positions}
}

// where returns the rows at which mask equals want.
func (r remainder) where(mask []bool, want bool) remainder {
	rows := kernel.Positions(vector.Scratch[uint32](r.arena, len(mask)), mask, want)
	if len(rows) == r.batch.Rows {
		return r
	}
	positions := vector.Scratch[uint32](r.arena, len(rows))
	kernel.Gather(positions, r.positions, rows)
	return remainder{r.arena, r.arena.Select(r.batch, rows), positions}
}

// equals returns the rows in which a flat Bool vector is want, and not NULL.
func equals(a *vector.Arena, v *vector.Vector, want bool) []bool {
	mask := v.Bools()
	if !want {
		mask = vector.Scratch[bool](a, v.Len())
		kernel.Not(mask, v.Bools())
	}
	if v.Nulls == nil {
		return mask
	}
	known := vector.Scratch[bool](a, v.Len())
	kernel.AndNot(known, mask, v.Nulls)
	return known
}

// logical is OR if the decisive value is true, and AND if it is false.
func logical(operands List, decisive bool) Expr {
	return func(a *vector.Arena, b *vector.Batch) (*vector.Vector, error) {
		decided, result := vector.Zeroed[bool](a, b.Rows), a.New(vector.Bool, b.Rows)
		rest := everyRow(a, b)
		for i, operand := range operands {
			v, err := operand(a, rest.batch)
			if err != nil {
				return nil, err
			}
			v = a.Flat(v)
			if v.Nulls != nil && result.Nulls == nil {
				result.Nulls = vector.Zeroed[bool](a, b.Rows)
			}
			for row, null := range v.Nulls {
				result.Nulls[rest.positions[row]] = result.Nulls[rest.positions[row]] || null
			}
			decides := equals(a, v, decisive)
			kernel.Scatter(decided, decides, rest.positions)
			if i+1 < len(operands) {
				if rest = rest.where(decides, false); rest.batch.Rows == 0 {
					break
				}
			}
		}
		if result.Nulls != nil {
			kernel.AndNot(result.Nulls, result.Nulls, decided)
		}
		if copy(result.Bools(), decided); !decisive {
			kernel.Not(result.Bools(), decided)
		}
		return result, nil
	}
}

// pieces gathers the results of operands that each saw some of the rows.
type pieces struct {
	values    []*vector.Vector
	positions [][]uint32
}

func (p *pieces) add(v *vector.Vector, positions []uint32) {
	p.values, p.positions = append(p.values, v), append(p.positions, positions)
}

func (p *pieces) merge(a *vector.Arena, kind vector.Kind, rows int) *vector.Vector {
	if len(p.values) == 1 {
		return p.values[0]
	}
	return a.Merge(kind, rows, p.values, p.positions)
}

func caseOf(kind vector.Kind, conditions, results List) Expr {
	return func(a *vector.Arena, b *vector.Batch) (*vector.Vector, error) {
		var done pieces
		rest := everyRow(a, b)
		for i := 0; i < len(results) && rest.batch.Rows > 0; i++ {
			taken := rest
			if i < len(conditions) {
				condition, err := conditions[i](a, rest.batch)
				if err != nil {
					return nil, err
				}
				holds := equals(a, a.Flat(condition), true)
				taken, rest = rest.where(holds, true), rest.where(holds, false)
			}
			if taken.batch.Rows > 0 {
				v, err := results[i](a, taken.batch)
				if err != nil {
					return nil, err
				}
				done.add(v, taken.positions)
			}
		}
		return done.merge(a, kind, b.Rows), nil
	}
}

func coalesce(kind vector.Kind, operands List) Expr {
	return func(a *vector.Arena, b *vector.Batch) (*vector.Vector, error) {
		var done pieces
		rest := everyRow(a, b)
		for i, operand := range operands {
			v, err := operand(a, rest.batch)
			if err != nil {
				return nil, err
			}
			nulls := a.Nulls(v)
			if i == len(operands)-1 || kernel.Count(nulls) == 0 {
				done.add(v, rest.positions)
				break
			}
			if present := kernel.Positions(vector.Scratch[uint32](a, len(nulls)), nulls, false); len(present) > 0 {
				positions := vector.Scratch[uint32](a, len(present))
				kernel.Gather(positions, rest.positions, present)
				done.add(a.View(v, present), positions)
			}
			rest = rest.where(nulls, true)
		}
		return done.merge(a, kind, b.Rows), nil
	}
}
