package eval

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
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

// sparseShare is the share of undecided rows below which it pays to pick them out for a comparison.
const sparseShare = 8

// connective is OR if the decisive value is true, and AND if it is false.
type connective struct {
	operands List
	// plain says of each operand that it only compares: it may see decided rows too, which is faster than skipping them.
	plain    []bool
	decisive bool
}

// onlyCompares reports whether e is cheap and cannot fail.
func onlyCompares(e plan.Expr) bool {
	return !plan.Contains(e, func(e plan.Expr) bool {
		switch e.(type) {
		case plan.Column, *plan.Const, *plan.Compare, *plan.InList, *plan.IsNull, *plan.Not, *plan.And, *plan.Or:
			return false
		}
		return true
	})
}

func (c connective) eval(a *vector.Arena, b *vector.Batch) (*vector.Vector, error) {
	decided, result := vector.Zeroed[bool](a, b.Rows), a.New(vector.Bool, b.Rows)
	for i, operand := range c.operands {
		undecided := b.Rows - kernel.Count(decided)
		if undecided == 0 {
			break
		}
		// With rows picked out, the rest of the operands give one value.
		var rows []uint32
		seen := b
		if undecided < b.Rows && (!c.plain[i] || undecided*sparseShare < b.Rows) {
			rows = kernel.Positions(vector.Scratch[uint32](a, b.Rows), decided, false)
			seen, operand = a.Select(b, rows), connective{c.operands[i:], c.plain[i:], c.decisive}.eval
		}
		v, err := operand(a, seen)
		if err != nil {
			return nil, err
		}
		v = a.Flat(v)
		kernel.Or(decided, decided, spread(a, equals(a, v, c.decisive), rows, b.Rows))
		if result.Nulls = a.EitherNull(result.Nulls, spread(a, v.Nulls, rows, b.Rows)); rows != nil {
			break
		}
	}
	if nulls := result.Nulls; nulls != nil {
		result.Nulls = vector.Scratch[bool](a, b.Rows)
		kernel.AndNot(result.Nulls, nulls, decided)
	}
	if copy(result.Bools(), decided); !c.decisive {
		kernel.Not(result.Bools(), decided)
	}
	return result, nil
}

// spread returns a mask over all the rows, given one over those at positions, or over all if that is nil.
func spread(a *vector.Arena, mask []bool, positions []uint32, rows int) []bool {
	if mask == nil || positions == nil {
		return mask
	}
	all := vector.Zeroed[bool](a, rows)
	kernel.Scatter(all, mask, positions)
	return all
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
