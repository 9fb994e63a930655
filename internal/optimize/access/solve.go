package access

import (
	"math"
	"slices"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// inequality is "x op limit". Its operands may need casts before they can be compared.
type inequality struct {
	x     plan.Expr
	op    types.Comparison
	limit plan.Expr
}

func (q inequality) flipped() inequality { return inequality{q.limit, q.op.Flipped(), q.x} }

// asInequality returns a condition with its lesser operand first, if it is an inequality.
func asInequality(condition plan.Expr) (inequality, bool) {
	compare, ok := condition.(*plan.Compare)
	if !ok || !plan.IsInequality(compare.Op) {
		return inequality{}, false
	}
	q := inequality{compare.Left, compare.Op, compare.Right}
	if !q.op.IsUpperBound() {
		q = q.flipped()
	}
	return q, true
}

// formsOf returns the forms, if any, of each inequality that one of the conditions implies.
func (s sides) formsOf(condition plan.Expr, conditions []plan.Expr) []forms {
	implied := append(impliedByOverlaps(condition), impliedUnlessNull(condition)...)
	if q, ok := asInequality(condition); ok {
		if b, ok := s.asBound(q); ok {
			b.exact = true
			return []forms{append(forms{b}, s.solve(q, s.build, conditions)...)}
		}
		implied = slices.Concat(withoutAbs(q), withoutEpoch(q), withoutEpoch(q.flipped()), betweenOperands(q))
	}
	return plan.Map(implied, func(q inequality) forms {
		if b, ok := s.asBound(q); ok {
			return forms{b}
		}
		if f := s.solve(q, s.build, conditions); f != nil {
			return f
		}
		// In `e.t - s.lo <= s.length` only the probe's column can stand alone.
		return s.solve(q, s.probe, conditions)
	})
}

// asBound returns an inequality as a bound, if each operand is over one side.
func (s sides) asBound(q inequality) (bound, bool) {
	if !isOver(q.x, s.build) {
		q = q.flipped()
	}
	build, probe, ok := function.ComparisonTypes(q.x.Type(), q.limit.Type())
	return bound{build: castTo(q.x, build.ID), op: q.op, probe: castTo(q.limit, probe.ID)},
		ok && isOver(q.x, s.build) && isOver(q.limit, s.probe)
}

// impliedByOverlaps says that neither period starts after the other has ended. OVERLAPS takes a period's ends in
// either order, and can be true with one of them NULL, which least and greatest skip.
func impliedByOverlaps(condition plan.Expr) (implied []inequality) {
	overlaps, ok := condition.(*plan.Call)
	if !ok || overlaps.Name != "overlaps" {
		return nil
	}
	first, second := overlaps.Args[:2], overlaps.Args[2:]
	for range 2 {
		start := &plan.Call{Name: "least", Args: first, T: first[0].Type()}
		end := &plan.Call{Name: "greatest", Args: second, T: second[0].Type()}
		implied, first, second = append(implied, inequality{start, types.LessEqual, end}), second, first
	}
	return implied
}

// withoutAbs splits `abs(a - b) <= d` into `a - b <= d` and `b - a <= d`, and returns any other inequality as it is.
func withoutAbs(q inequality) []inequality {
	if abs, ok := asCall(q.x, "abs", "@"); ok {
		if difference, ok := asSum(abs.Args[0]); ok && difference.Name == "-" {
			opposite := difference.WithOperands([]plan.Expr{difference.Args[1], difference.Args[0]})
			return []inequality{{difference, q.op, q.limit}, {opposite, q.op, q.limit}}
		}
	}
	return []inequality{q}
}

// withoutEpoch turns a constant limit on `extract(epoch from a - b)`, or on its abs, into limits on the difference
// of the timestamps. They are looser by more than any rounding of the seconds.
func withoutEpoch(q inequality) []inequality {
	const mostSeconds, microsPerSecond, slack = 1e9, 1e6, 2
	abs, isAbs := asCall(q.x, "abs", "@")
	if isAbs {
		q.x = abs.Args[0]
	}
	extract, ok := asCall(q.x, "extract", "date_part")
	if !ok || isAbs && !q.op.IsUpperBound() {
		return nil
	}
	unit, _ := constantOf(extract.Args[0])
	seconds, isConstant := constantOf(castTo(q.limit, types.Double))
	difference, ok := asSum(extract.Args[1])
	if !ok || difference.T.ID != types.Interval || !difference.Args[0].Type().ID.IsTimestamp() ||
		unit.Text != "epoch" || !isConstant || !isFinite(seconds.Float) || math.Abs(seconds.Float) > mostSeconds {
		return nil
	}
	limit := func(op types.Comparison, micros int64) inequality {
		return inequality{difference, op, &plan.Const{Value: types.Value{Type: difference.T, Interval: types.Duration{Micros: micros}}}}
	}
	switch micros := int64(seconds.Float * microsPerSecond); {
	case isAbs:
		return []inequality{limit(types.LessEqual, micros+slack), limit(types.GreaterEqual, -micros-slack)}
	case q.op.IsUpperBound():
		return []inequality{limit(types.LessEqual, micros+slack)}
	default:
		return []inequality{limit(types.GreaterEqual, micros-slack)}
	}
}

// solve moves terms away from the operand that reads a side, one at a time, and returns the bounds on the way.
func (s sides) solve(q inequality, side plan.ColumnSet, conditions []plan.Expr) (found forms) {
	if plan.Reads(q.limit).Overlaps(side) {
		q = q.flipped()
	}
	for !plan.Reads(q.limit).Overlaps(side) {
		var ok bool
		if q, ok = moveTerm(q, side, conditions); !ok {
			break
		}
		if b, ok := s.asBound(q); ok {
			found = append(found, b)
		}
	}
	return found
}

// moveTerm turns `a + b <= limit` into `a <= limit - b`, where only a reads the side. The result is never strict.
// That lets the new limit be rounded or clamped: neither carries it past a value that a can have.
func moveTerm(q inequality, side plan.ColumnSet, conditions []plan.Expr) (inequality, bool) {
	sum, ok := asSum(q.x)
	if !ok {
		return q, false
	}
	kept, moved := sum.Args[0], sum.Args[1]
	keepsSecond := plan.Reads(moved).Overlaps(side)
	if keepsSecond {
		kept, moved = moved, kept
	}
	if plan.Reads(moved).Overlaps(side) || !isInvertible(sum, moved) {
		return q, false
	}
	// NaN exceeds every limit, so `a - b >= 0` is true of any a if b is NaN.
	op := types.LessEqual
	if !q.op.IsUpperBound() {
		if op = types.GreaterEqual; sum.T.ID.IsFloat() && !isBoundedAbove(sum, conditions) {
			return q, false
		}
	}
	limit, ok := limitOfTrueSum(sum, q.limit, op.IsUpperBound())
	switch {
	case !ok:
	case sum.Name == "+":
		limit, ok = compute("-", limit, moved)
	case !keepsSecond:
		limit, ok = compute("+", moved, limit)
	default:
		op = op.Flipped()
		limit, ok = compute("-", moved, limit)
	}
	return inequality{kept, op, limit}, ok
}

// asSum returns the addition or subtraction that has e's value.
func asSum(e plan.Expr) (*plan.Call, bool) {
	call, ok := asCall(e, "+", "-")
	return call, ok && len(call.Args) == 2
}

// asCall returns the call that has e's value, if it has one of the names.
func asCall(e plan.Expr, names ...string) (*plan.Call, bool) {
	call, ok := beforeWidening(e).(*plan.Call)
	return call, ok && slices.Contains(names, call.Name)
}

// isBoundedAbove reports whether one of the conditions keeps a float sum below a finite constant.
func isBoundedAbove(sum plan.Expr, conditions []plan.Expr) bool {
	return slices.ContainsFunc(conditions, func(condition plan.Expr) bool {
		q, ok := asInequality(condition)
		if !ok || !plan.Equal(beforeWidening(q.x), sum) {
			return false
		}
		limit, ok := constantOf(q.limit)
		return ok && isFinite(limit.Float)
	})
}
