package unnest

import (
	"maps"
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// largestDeferred bounds the size of an expression made by expanding others.
const largestDeferred = 10_000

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
}

// ofInput returns the demand on the i-th input of a filter or a join, which reads the values of its rows.
func (d demand) ofInput(n plan.Node, i int) demand {
	join, isJoin := n.(*plan.Join)
	return demand{min(d.detail, distinctRows), requiredOfInput(n, i, d.required), d.repeatsOuter && (!isJoin || join.Kind == plan.Inner)}
}

func (s *subquery) isCorrelated(n plan.Node) bool {
	return s.readsOuter(n.Exprs()...) || slices.ContainsFunc(n.Inputs(), s.isCorrelated)
}

func (s *subquery) lift(n plan.Node, d demand) (lifted, error) {
	if !s.isCorrelated(n) {
		return lifted{node: n}, nil
	}
	switch n := n.(type) {
	case *plan.Filter:
		input, err := s.liftToRead(n.Input, d.ofInput(n, 0))
		if err != nil {
			return lifted{}, err
		}
		staying := s.takeConditions(&input, n.Conditions)
		input.node = analyze.Where(input.node, staying)
		return input, nil
	case *plan.Project:
		return s.liftProject(n, d)
	case *plan.Join:
		return s.liftJoin(n, d)
	case *plan.Aggregate:
		return s.liftAggregate(n, d)
	case *plan.Sort:
		// Only a limit can see this order, and liftLimit has taken note of it.
		return s.lift(n.Input, d)
	case *plan.Limit:
		return s.liftLimit(n, d)
	case *plan.Values:
		if len(n.Rows) == 1 {
			return s.liftProject(&plan.Project{Input: analyze.OneRow(), Columns: n.Columns, Values: n.Rows[0]}, d)
		}
	}
	return lifted{}, sqlerr.Unsupported("an outer column in VALUES or in the arguments of a function in FROM")
}

// liftToRead is lift for an operator that expands deferred columns, and so would draw a volatile one a second time.
func (s *subquery) liftToRead(n plan.Node, d demand) (lifted, error) {
	input, err := s.lift(n, d)
	for _, value := range input.deferred {
		if plan.IsVolatile(value) {
			return lifted{}, sqlerr.Unsupported("reading a volatile column within a correlated subquery")
		}
	}
	return input, err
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

func (s *subquery) liftProject(n *plan.Project, d demand) (lifted, error) {
	if d.detail == anyRow {
		return s.lift(n.Input, d)
	}
	liftInput, defined := s.liftToRead, analyze.DefinedBy(n)
	if len(defined) == 0 {
		liftInput = s.lift
	}
	input, err := liftInput(n.Input, d)
	if err != nil {
		return lifted{}, err
	}
	deferred := analyze.Definitions{}
	maps.Copy(deferred, input.deferred)
	var columns []plan.Column
	var values []plan.Expr
	for _, column := range n.Columns {
		if defined[column.ID] == nil {
			continue
		}
		switch value := input.deferred.Expand(defined[column.ID]); {
		case analyze.Size(value) > largestDeferred:
			return lifted{}, sqlerr.Unsupported("so large an expression in a correlated subquery")
		case s.mustWait(value, &input):
			deferred[column.ID] = value
		default:
			columns, values = append(columns, column), append(values, value)
		}
	}
	return lifted{analyze.Extend(input.node, columns, values), input.conditions, deferred}, nil
}

func (s *subquery) liftJoin(n *plan.Join, d demand) (lifted, error) {
	left, err := s.liftToRead(n.Left, d.ofInput(n, 0))
	if err != nil {
		return lifted{}, err
	}
	rightDemand := d.ofInput(n, 1)
	if n.Kind == plan.Single || n.Kind == plan.Mark || n.Kind == plan.Nearest {
		rightDemand = demand{detail: detailNeededBy(n)}
	}
	right, err := s.liftToRead(n.Right, rightDemand)
	if err != nil {
		return lifted{}, err
	}
	both := lifted{conditions: slices.Concat(left.conditions, right.conditions), deferred: analyze.Definitions{}}
	maps.Copy(both.deferred, left.deferred)
	maps.Copy(both.deferred, right.deferred)
	join := &plan.Join{Kind: n.Kind, Left: left.node, Right: right.node, Mark: n.Mark, Order: n.Order, Count: n.Count,
		On: both.deferred.ExpandAll(n.On), Then: both.deferred.ExpandAll(n.Then), In: analyze.MapKeys(n.In, both.deferred.Expand)}
	both.node = join

	// Lifting out of a side is exact only if each output row holds one of that side's rows.
	exact := !s.readsOuter(join.Exprs()...) && (left.isWhole() || !n.Kind.PadsLeft()) && (right.isWhole() || !n.Kind.PreservesLeft())
	switch {
	case n.Kind == plan.Inner:
	case exact:
		return both, nil
	case n.Kind == plan.Mark && d.detail != everyRow && analyze.Has(d.required, n.Mark):
		// A nested EXISTS or IN that must hold is an inner join, where repeated rows do no harm.
		both.deferred[n.Mark.ID] = analyze.Bool(true)
		join.Kind, join.On, join.In, join.Mark = plan.Inner, join.Exprs(), nil, plan.Column{}
	case n.Kind == plan.Mark || n.Kind == plan.Single || n.Kind == plan.Nearest:
		return lifted{}, sqlerr.Unsupported("a subquery of this form that reads a column from two levels out")
	default:
		return lifted{}, sqlerr.Unsupported("an outer column in the condition or the nullable side of a subquery's outer join")
	}
	join.On = s.takeConditions(&both, join.On)
	return both, nil
}

// isWhole reports whether nothing was taken out.
func (l lifted) isWhole() bool { return len(l.conditions)+len(l.deferred) == 0 }
