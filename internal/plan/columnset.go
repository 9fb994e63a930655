package plan

import "slices"

// ColumnSet is an immutable set of columns. The zero value is empty.
type ColumnSet struct{ words []uint64 }

// SetOf returns the set of the columns.
func SetOf(columns ...Column) ColumnSet {
	var set ColumnSet
	for _, column := range columns {
		set.add(column.ID)
	}
	return set
}

// Reads returns the columns that the expressions read.
func Reads(exprs ...Expr) ColumnSet {
	var set ColumnSet
	for _, e := range exprs {
		Contains(e, func(e Expr) bool {
			if column, ok := e.(Column); ok {
				set.add(column.ID)
			}
			return false
		})
	}
	return set
}

// Produces returns the columns of n's output. It does not list those of each join on the way,
// which is quadratic in a deep tree.
func Produces(n Node) (set ColumnSet) {
	set.addOutput(n)
	return set
}

func (s *ColumnSet) addOutput(n Node) {
	switch n := n.(type) {
	case *Filter:
		s.addOutput(n.Input)
	case *With:
		s.addOutput(n.Body)
	case *Join:
		if n.Kind == Mark {
			s.add(n.Mark.ID)
		} else if n.Kind.OutputsRight() {
			s.addOutput(n.Right)
		}
		s.addOutput(n.Left)
	default:
		for _, column := range n.Output() {
			s.add(column.ID)
		}
	}
}

func (s *ColumnSet) add(id ColumnID) {
	if missing := int(id/64) + 1 - len(s.words); missing > 0 {
		s.words = append(s.words, make([]uint64, missing)...)
	}
	s.words[id/64] |= 1 << (id % 64)
}

func (s ColumnSet) word(i int) uint64 {
	if i < len(s.words) {
		return s.words[i]
	}
	return 0
}

// Has reports whether the column is in s.
func (s ColumnSet) Has(c Column) bool { return s.word(int(c.ID/64))>>(c.ID%64)&1 != 0 }

// IsEmpty reports whether s has no column.
func (s ColumnSet) IsEmpty() bool { return s.Within(ColumnSet{}) }

// Within reports whether every column of s is in other.
func (s ColumnSet) Within(other ColumnSet) bool {
	for i, word := range s.words {
		if word&^other.word(i) != 0 {
			return false
		}
	}
	return true
}

// Overlaps reports whether some column is in both.
func (s ColumnSet) Overlaps(other ColumnSet) bool {
	for i, word := range s.words {
		if word&other.word(i) != 0 {
			return true
		}
	}
	return false
}

// Union returns the columns that are in either.
func (s ColumnSet) Union(other ColumnSet) ColumnSet {
	union := make([]uint64, max(len(s.words), len(other.words)))
	for i := range union {
		union[i] = s.word(i) | other.word(i)
	}
	return ColumnSet{union}
}

// Without returns the columns of s that are not in other.
func (s ColumnSet) Without(other ColumnSet) ColumnSet {
	rest := make([]uint64, len(s.words))
	for i := range rest {
		rest[i] = s.words[i] &^ other.word(i)
	}
	return ColumnSet{rest}
}

// Pick returns those of the columns that are in s, in their order.
func (s ColumnSet) Pick(columns []Column) []Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c Column) bool { return !s.Has(c) })
}

// PickAlong returns the elements that stand beside the columns that are in the set.
func PickAlong[T any](elements []T, columns []Column, set ColumnSet) []T {
	var picked []T
	for i, column := range columns {
		if set.Has(column) {
			picked = append(picked, elements[i])
		}
	}
	return picked
}

// IndexOf returns where the column is among the columns, or -1.
func IndexOf(columns []Column, column Column) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.ID == column.ID })
}
