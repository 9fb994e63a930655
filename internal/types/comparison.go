package types

// Comparison is a comparison operator.
type Comparison uint8

// Distinct and NotDistinct treat NULL as a value; the others give NULL for it.
const (
	Equal Comparison = iota
	NotEqual
	Less
	GreaterEqual
	Greater
	LessEqual
	NotDistinct
	Distinct
)

func (c Comparison) String() string {
	return [...]string{"=", "<>", "<", ">=", ">", "<=", "IS NOT DISTINCT FROM", "IS DISTINCT FROM"}[c]
}

// Negated returns the operator that is true where c is false.
func (c Comparison) Negated() Comparison { return c ^ 1 }

// Flipped returns the operator that means the same with its operands swapped.
func (c Comparison) Flipped() Comparison {
	return [...]Comparison{Equal, NotEqual, Greater, LessEqual, Less, GreaterEqual, NotDistinct, Distinct}[c]
}

// IsNullSafe reports whether c treats NULL as a value.
func (c Comparison) IsNullSafe() bool { return c >= NotDistinct }

// IsUpperBound reports whether an inequality bounds its left operand from above, as < and <= do.
func (c Comparison) IsUpperBound() bool { return c.Holds(-1) }

// Holds reports whether c is true of two values whose order is negative, zero or positive.
func (c Comparison) Holds(order int) bool {
	switch c {
	case Equal, NotDistinct:
		return order == 0
	case Less:
		return order < 0
	case Greater:
		return order > 0
	}
	return !c.Negated().Holds(order)
}
