package function

import (
	"cmp"

	"github.com/tenondb/tenon/internal/types"
)

// CastContext is how deliberate a cast is. Each context allows the casts of those before it.
type CastContext uint8

// A cast is implicit within an expression, an assignment into a column, and explicit when written out.
const (
	Implicit CastContext = iota
	Assignment
	Explicit
)

// CanCast reports whether a cast exists and the context allows it.
func CanCast(from, to types.ID, context CastContext) bool {
	switch {
	case from == to, from == types.Unknown, from.IsText() && to.IsText():
		return true
	case to == types.Unknown:
		return false
	case from.IsArray() && to.IsArray():
		return CanCast(from.Element(), to.Element(), context)
	case to == types.Time && (from.IsTimestamp() || from == types.Interval):
		return context >= Assignment
	case from == types.Time && to == types.Interval:
		return true
	case widenAlike(from, to):
		return from < to || context >= Assignment
	case to.IsText():
		return context >= Assignment
	}
	return context == Explicit && (from.IsText() || from == types.Int && to == types.Bool || from == types.Bool && to == types.Int)
}

// widenAlike reports whether both are numbers, or both dates or timestamps. Those are declared in the order in which they widen.
func widenAlike(a, b types.ID) bool {
	return a.IsNumber() && b.IsNumber() || (a == types.Date || a.IsTimestamp()) && (b == types.Date || b.IsTimestamp())
}

// category is a family of types among which values convert without being asked.
type category uint8

const (
	noCategory category = iota
	booleanCategory
	numberCategory
	stringCategory
	datetimeCategory
	timespanCategory
	binaryCategory
)

func categoryOf(id types.ID) category {
	switch {
	case id == types.Bool:
		return booleanCategory
	case id.IsNumber():
		return numberCategory
	case id.IsText():
		return stringCategory
	case id == types.Date, id == types.Time, id.IsTimestamp():
		return datetimeCategory
	case id == types.Interval:
		return timespanCategory
	case id.IsBinary():
		return binaryCategory
	}
	return noCategory
}

// isPreferred reports whether id wins ties within its category.
func isPreferred(id types.ID) bool {
	return id == types.Bool || id == types.Double || id == types.Text || id == types.TimestampTZ || id == types.Interval
}

// CommonType returns the type that holds both a and b, as for CASE. Of two text types it is the first.
// It has modifiers only if both have the same, and is Unknown only if both are. Unlike records give one with no Members.
func CommonType(a, b types.Type) (types.Type, bool) {
	switch {
	case a == b:
		return a, true
	case a.ID == types.Unknown, b.ID == types.Unknown:
		return cmp.Or(a.Plain(), b.Plain()), true
	case a.ID.IsArray() && b.ID.IsArray():
		element, ok := CommonType(a.Element(), b.Element())
		return element.Array(), ok
	case a.IsAlike(b):
		return a.Plain(), true
	case a.ID == b.ID, a.ID.IsText() && b.ID.IsText():
		return a.ID.Type(), true
	case widenAlike(a.ID, b.ID):
		return max(a.ID, b.ID).Type(), true
	}
	return types.Type{}, false
}

// ComparisonTypes returns what to cast each side of a comparison to, which is its own type where no cast is needed.
// A side that then holds padding must be cast on to text.
func ComparisonTypes(left, right types.Type) (types.Type, types.Type, bool) {
	common, ok := CommonType(left, right)
	if min(left.ID, right.ID) == types.Time && max(left.ID, right.ID) == types.Interval {
		common, ok = types.Interval.Type(), true
	}
	switch {
	case !ok:
		return left, right, false
	case common.ID.IsComposite() && left.ID == right.ID:
		return left, right, true
	case common.ID.IsComposite():
		return common, common, min(left.ID, right.ID) == types.Unknown
	}
	return comparedAs(left, right.ID, common.ID), comparedAs(right, left.ID, common.ID), true
}

func comparedAs(t types.Type, other, common types.ID) types.Type {
	target := common
	switch {
	case common == types.Unknown, t.ID == types.Unknown && other == types.Varchar:
		target = types.Text
	case t.ID == types.Varchar && other == types.Char:
		target = types.Char // whose trailing blanks do not count; those of a text do
	case t.ID.IsText(), t.ID.IsInteger() && other.IsInteger(), t.ID.IsTimestamp():
		target = t.ID
	case t.ID == types.Date && other.IsTimestamp():
		target = types.Timestamp
	case common == types.Real && t.ID != other && t.ID != types.Unknown && other != types.Unknown:
		target = types.Double
	}
	if target == t.ID {
		return t
	}
	return target.Type()
}
