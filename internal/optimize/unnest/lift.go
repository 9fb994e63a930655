package unnest

import (
	"maps"
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// largestDeferred bounds the size of an expression that is expanded into others.
const largestDeferred = 1000

// lifted is part of a subquery with its correlation taken out. For any one outer row, that part outputs
// the rows of node that pass the conditions, with the deferred columns computed afterwards.
type lifted struct {
	// node reads no outer column. It may output more columns than the part did.
	node       plan.Node
	conditions []plan.Expr
	deferred   analyze.Definitions
}

// detail is how much of an operator's output affects the result.
type detail uint8

const (
	everyRow detail = iota
	// distinctRows lets rows be repeated, or their repeats be dropped.
	distinctRows
	// anyRow asks only whether there is a row.
	anyRow
)

// demand is what the operators above a part of the subquery need from it.
type demand struct {
	detail detail
	// required are conditions without which a row counts for nothing.
	required []plan.Expr
	// repeatsOuter says that several rows for an outer row may be given as one row each for as many copies of it.
	repeatsOuter bool
	// dropsOuter says, in addition, that no row for an outer row may be given by dropping that.
	dropsOuter bool
}

// ofInput returns the demand on the i-th input of a filter or a join, which reads the values of its rows.
func (d demand) ofInput(n plan.Node, i int) demand {
	join, isJoin := n.(*plan.Join)
	inner := !isJoin || join.Kind == plan.Inner
	return demand{min(d.detail, distinctRows), requiredOfInput(n, i, d.required), d.repeatsOuter && inner, d.dropsOuter && inner}
}

func (s *subquery) isCorrelated(n plan.Node) bool {
	if scan, ok := n.(*plan.SharedScan); ok {
		_, isKeyed := s.shared[scan.ID]
		return isKeyed
	}
	return s.readsOuter(n.Exprs()...) || slices.ContainsFunc(n.Inputs(), s.isCorrelated)
}

// lift takes the correlation out of any part of a subquery.
func (s *subquery) lift(n plan.Node, d demand) lifted {
	if !s.isCorrelated(n) {
		return lifted{node: n}
	}
	switch n := n.(type) {
	case *plan.Filter:
		input := s.liftToRead(n.Input, d.ofInput(n, 0))
		staying := s.takeConditions(&input, n.Conditions)
		input.node = analyze.Where(input.node, staying)
		return input
	case *plan.Project:
		return s.liftProject(n, d)
	case *plan.Generate:
		return s.liftGenerate(n, d)
	case *plan.Join:
		if n.Dependent {
			return s.liftDependent(n, d)
		}
		return s.liftJoin(n, d)
	case *plan.Aggregate:
		return s.liftAggregate(n, d)
	case *plan.Window:
		return s.liftWindow(n)
	case *plan.Limit:
		return s.liftLimit(n, d)
	case *plan.Append:
		return s.liftAppend(n, d)
	case *plan.With:
		return s.liftWith(n, d)
	case *plan.SharedScan:
		return s.liftSharedScan(n)
	case *plan.Recursive:
		return s.liftRecursive(n)
	}
	// A sort is left. liftOrdered has taken note of its order, unless a union or shared rows hide that.
	return s.lift(n.Inputs()[0], d)
}

// liftToRead is lift for an operator that expands deferred columns, and so would draw a volatile one a second time.
func (s *subquery) liftToRead(n plan.Node, d demand) lifted {
	input := s.lift(n, d)
	for _, value := range input.deferred {
		if plan.IsVolatile(value) || analyze.Size(value) > largestDeferred {
			return s.bind(input).lifted()
		}
	}
	return input
}

// deferredColumns lists the columns that l defers.
func (l lifted) deferredColumns() []plan.Column {
	return plan.Map(slices.Sorted(maps.Keys(l.deferred)), func(id plan.ColumnID) plan.Column {
		return plan.Column{ID: id, Name: "?column?", T: l.deferred[id].Type()}
	})
}

// mustWait reports whether e has to be evaluated after what is already lifted: because it reads the outer row,
// because it is drawn anew for each, or because it could fail on a row that the lifted conditions reject.
func (s *subquery) mustWait(e plan.Expr, l *lifted) bool {
	return s.readsOuter(e) || plan.IsVolatile(e) || len(l.conditions) > 0 && analyze.MayFail(e) || isOneRow(l.node)
}

// takeConditions adds to l the conditions that must wait, and returns the others.
func (s *subquery) takeConditions(l *lifted, conditions []plan.Expr) (staying []plan.Expr) {
	for _, condition := range conjuncts(l.deferred.ExpandAll(conditions)) {
		if s.mustWait(condition, l) {
			l.conditions = append(l.conditions, condition)
		} else {
			staying = append(staying, condition)
		}
	}
	return staying
}

func (s *subquery) liftProject(n *plan.Project, d demand) lifted {
	defined := analyze.DefinedBy(n)
	if d.detail == anyRow || len(defined) == 0 {
		return s.lift(n.Input, d)
	}
	input := s.liftToRead(n.Input, d)
	// A column that is renamed must go, since unnesting an inner subquery may have given its ID a new meaning above.
	deferred, renamed := analyze.Definitions{}, analyze.Definitions{}
	output, available := plan.Produces(n), plan.Produces(input.node)
	var columns, gone []plan.Column
	var values []plan.Expr
	for i, column := range n.Columns {
		switch value := input.deferred.Expand(n.Values[i]); {
		case analyze.Is(value, column):
		case s.mustWait(value, &input):
			deferred[column.ID] = value
		default:
			columns, values = append(columns, column), append(values, value)
			if old, ok := value.(plan.Column); ok && available.Has(old) && !output.Has(old) {
				renamed[old.ID], gone = column, append(gone, old)
			}
		}
	}
	for id, value := range deferred {
		deferred[id] = renamed.Expand(value)
	}
	if len(columns) > 0 {
		passed := available.Without(plan.SetOf(gone...)).Pick(input.node.Output())
		input.node = &plan.Project{Input: input.node, Columns: slices.Concat(passed, columns), Values: append(plan.Exprs(passed), values...)}
	}
	return lifted{input.node, renamed.ExpandAll(input.conditions), deferred}
}

// liftGenerate calls the functions on the outer rows themselves where it may, as for `from a, generate_series(1, a.n)`.
func (s *subquery) liftGenerate(n *plan.Generate, d demand) lifted {
	if isOneRow(n.Input) && d.dropsOuter {
		s.setOuter(n.WithInputs([]plan.Node{analyze.Where(s.outer, slices.Concat(s.wanted(), s.guards))}))
		return lifted{node: n.Input}
	}
	k := s.bind(s.lift(n.Input, demand{}), n.Exprs()...)
	return k.with(plan.MapExprs(n, k.inside).WithInputs([]plan.Node{k.node}), k.keys).lifted()
}

// isWhole reports whether nothing was taken out.
func (l lifted) isWhole() bool { return len(l.conditions)+len(l.deferred) == 0 }
