package access

import (
	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// end is one end of a type's range.
type end uint8

const (
	lowest end = iota
	highest
)

// ends spells the values beyond which a type has none.
var ends = map[types.ID][2]string{
	types.SmallInt:    {"-32768", "32767"},
	types.Int:         {"-2147483648", "2147483647"},
	types.BigInt:      {"-9223372036854775808", "9223372036854775807"},
	types.Real:        {"-Infinity", "NaN"},
	types.Double:      {"-Infinity", "NaN"},
	types.Date:        {"-infinity", "infinity"},
	types.Timestamp:   {"-infinity", "infinity"},
	types.TimestampTZ: {"-infinity", "infinity"},
	types.Time:        {"00:00", "24:00"},
}

// orEnd returns e with an end of its type's range in place of NULL, if the type has one.
func orEnd(e plan.Expr, which end) (plan.Expr, bool) {
	t := e.Type().ID.Type()
	spelled, ok := ends[t.ID]
	if !ok {
		return nil, false
	}
	value, err := types.Parse(t, spelled[which])
	return &plan.Coalesce{Args: []plan.Expr{e, &plan.Const{Value: value}}, T: t}, err == nil
}

// impliedUnlessNull turns `a < b or b is null` into `coalesce(a, highest) <= coalesce(b, highest)`, and likewise
// for a test of a or of both. The other operand needs its stand-in too, since the OR is true when both are NULL.
func impliedUnlessNull(condition plan.Expr) []inequality {
	tests, others := analyze.Partition(disjuncts(condition), func(arm plan.Expr) bool {
		_, ok := arm.(*plan.IsNull)
		return ok
	})
	if len(tests) == 0 || len(others) != 1 {
		return nil
	}
	q, ok := asInequality(others[0])
	if !ok {
		return nil
	}
	ofLesser, ofGreater := highest, lowest
	for _, test := range tests {
		switch tested := beforeWidening(test.Operands()[0]); {
		case plan.Equal(tested, beforeWidening(q.x)):
			ofLesser = lowest
		case plan.Equal(tested, beforeWidening(q.limit)):
			ofGreater = highest
		default:
			return nil
		}
	}
	// One operand's end must lie beyond every value of the other.
	if a, b := q.x.Type().ID, q.limit.Type().ID; a.IsInteger() && b.IsInteger() || a.IsTimestamp() && b.IsTimestamp() {
		q.x, q.limit = castTo(q.x, max(a, b)), castTo(q.limit, max(a, b))
	}
	lesser, ok := orEnd(q.x, ofLesser)
	greater, _ := orEnd(q.limit, ofGreater)
	if !ok || q.x.Type().ID != q.limit.Type().ID {
		return nil
	}
	return []inequality{{lesser, types.LessEqual, greater}}
}

// betweenOperands returns what `greatest(a, b) < least(c, d)` or `a < coalesce(c, d)` says of the operands.
func betweenOperands(q inequality) (implied []inequality) {
	for _, lesser := range beyond(q.x, "greatest", lowest) {
		for _, greater := range beyond(q.limit, "least", highest) {
			if !plan.Equal(lesser, q.x) || !plan.Equal(greater, q.limit) {
				implied = append(implied, inequality{lesser, types.LessEqual, greater})
			}
		}
	}
	return implied
}

// beyond returns expressions that equal e or lie further toward an end, wherever e is not NULL. extreme names
// the function that picks the operand furthest from that end, skipping those that are NULL.
func beyond(e plan.Expr, extreme string, toward end) (found []plan.Expr) {
	var operands []plan.Expr
	if call, ok := asCall(e, extreme); ok {
		operands = call.Args[:min(len(call.Args), mostCompared)]
	} else if coalesce, ok := beforeWidening(e).(*plan.Coalesce); ok {
		operands = coalesce.Args[:1]
	} else {
		return []plan.Expr{e}
	}
	for _, operand := range operands {
		if open, ok := orEnd(castTo(operand, beforeWidening(e).Type().ID), toward); ok {
			found = append(found, open)
		}
	}
	return found
}
