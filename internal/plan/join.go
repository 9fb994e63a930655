package plan

import (
	"slices"

	"github.com/tenondb/tenon/internal/types"
)

// JoinKind says what a join outputs.
type JoinKind uint8

// Semi, Anti, Mark and Single output each left row at most once.
const (
	Inner JoinKind = iota
	Left
	Right
	Full
	// Semi outputs the left rows that have a match.
	Semi
	// Anti outputs the left rows that have none.
	Anti
	// Mark outputs every left row, and whether it has a match.
	Mark
	// Single is Left for a scalar subquery: a second match is an error.
	Single
	// Nearest is Left with only the first Join.Count matches of each left row, in the order of Join.Order:
	// an as-of join. As for Single, its right side is the build, and a condition on that side's columns
	// means one thing in On and another above the join.
	Nearest
)

// PreservesLeft reports whether a left row's fate depends on all of its matches together,
// so that it must be judged in one place that sees them all.
func (k JoinKind) PreservesLeft() bool { return k != Inner && k != Right }

// PreservesRight is PreservesLeft for the right side.
func (k JoinKind) PreservesRight() bool { return k == Right || k == Full }

// PadsLeft reports whether the output may hold NULLs in place of a left row.
func (k JoinKind) PadsLeft() bool { return k.PreservesRight() }

// PadsRight reports whether the output may hold NULLs in place of a right row.
func (k JoinKind) PadsRight() bool { return k == Left || k == Full || k == Single || k == Nearest }

// OutputsRight reports whether the right side's columns are in the output.
func (k JoinKind) OutputsRight() bool { return k != Semi && k != Anti && k != Mark }

// MaxRanked is the most matches that a join with Ranks keeps for a row.
const MaxRanked = 64

// JoinKey is an equality between an expression over the left input and one over the right.
type JoinKey struct {
	Left, Right Expr
	// NullSafe makes it IS NOT DISTINCT FROM.
	NullSafe bool
}

// Condition returns the key as an expression.
func (k JoinKey) Condition() Expr {
	if k.NullSafe {
		return &Compare{types.NotDistinct, k.Left, k.Right}
	}
	return &Compare{types.Equal, k.Left, k.Right}
}

// Join pairs the rows of two inputs. A pair matches if all of Keys, In and On are true of it.
//
// The binder fills On and In. The On of its Mark and Single joins holds the conditions under which a row reaches
// the subquery. The optimizer moves equalities from On to Keys and picks the build side.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	Keys        []JoinKey
	On          []Expr
	// In is the comparison of IN (subquery), and makes an Anti or Mark join null-aware: a left row with no match
	// is in doubt if some pair fails only because In is NULL. Anti drops such a row, and Mark marks it NULL.
	In []JoinKey
	// Mark is the boolean that a Mark join adds.
	Mark Column
	// Dependent says that Right reads columns of Left. No such join survives the optimizer.
	Dependent bool
	// BuildLeft makes Left the side that is held in memory, while the other streams past it.
	BuildLeft bool
	// Order, over columns of Right, and Count, which is positive, belong to a Nearest join. So does Then:
	// conditions that the first Count matches must also pass, with a left row padded if none does.
	Order []SortKey
	Count int64
	Then  []Expr
	// Ranks makes a Nearest join find all of a row's matches as any other join would, and keep the first of those.
	// Otherwise it sorts its runs in Order and stops early. It needs an Order, and a Count of at most MaxRanked.
	Ranks bool
	// Paths, if there are any, are a faster way to the matches than trying On for every pair with equal Keys.
	// They are added last of all. With In, they serve the search for a match but not for a doubt.
	Paths []JoinPath
	// Filters are the runtime filters that the build publishes.
	Filters []FilterSource
}

func (n *Join) Output() []Column {
	switch {
	case n.Kind == Mark:
		return append(slices.Clone(n.Left.Output()), n.Mark)
	case n.Kind.OutputsRight():
		return slices.Concat(n.Left.Output(), n.Right.Output())
	}
	return n.Left.Output()
}

func (n *Join) Inputs() []Node { return []Node{n.Left, n.Right} }

func (n *Join) WithInputs(in []Node) Node {
	join := *n
	join.Left, join.Right = in[0], in[1]
	return &join
}

func (n *Join) Exprs() []Expr {
	order := Exprs(SortColumns(n.Order))
	return slices.Concat(Map(n.Keys, JoinKey.Condition), Map(n.In, JoinKey.Condition), n.On, n.Then, order)
}

// Sides returns the input that streams and the one that is held.
func (n *Join) Sides() (probe, build Node) {
	if n.BuildLeft {
		return n.Right, n.Left
	}
	return n.Left, n.Right
}

// IsHash reports whether the join finds partners by key. Otherwise it is a nested loop.
func (n *Join) IsHash() bool { return len(n.Keys)+len(n.In) > 0 }

// FilterID identifies a runtime filter within one statement.
type FilterID int32

// FilterSource asks a join to publish the build side's values of one key.
type FilterSource struct {
	ID FilterID
	// Key is an index into the join's Keys.
	Key int
	// ProbeDistinct estimates the distinct values that the filter will meet. A build with as many rejects little.
	ProbeDistinct float64
	// Adjacent says that no other join lies between the filter and its own, so it saves only that one's lookups.
	Adjacent bool
}

// FilterUse applies a runtime filter to an expression.
type FilterUse struct {
	ID  FilterID
	Key Expr
}

// RuntimeFilter drops some of the rows that joins above it, in the same fragment, are sure to reject.
type RuntimeFilter struct {
	Input Node
	Uses  []FilterUse
}

func (n *RuntimeFilter) Output() []Column          { return n.Input.Output() }
func (n *RuntimeFilter) Inputs() []Node            { return []Node{n.Input} }
func (n *RuntimeFilter) WithInputs(in []Node) Node { return &RuntimeFilter{in[0], n.Uses} }
func (n *RuntimeFilter) Exprs() []Expr {
	return Map(n.Uses, func(use FilterUse) Expr { return use.Key })
}
