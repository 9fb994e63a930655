package aggregate

import (
	"slices"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// routing breaks calls into folds, so that whatever several have in common is computed once:
// sum(x), avg(x) and count(*) make one sum and two counts.
type routing struct {
	feeds []*feed
	folds []function.Fold
	calls []call
}

// call is a function and the folds that make its state.
type call struct {
	function *function.Aggregate
	folds    []int
}

// feed is the rows that some calls see, and the values that they read in them.
type feed struct {
	condition plan.Expr // nil for every row
	exprs     []plan.Expr
	// distinct feeds have one value, which a group sees once however often it occurs.
	distinct bool
	routes   []route

	filter eval.Filter
	values eval.List
	// seen groups a distinct feed's rows by keys and value.
	seen *grouping
}

// route leads one of a feed's values to a fold.
type route struct{ value, fold int }

const noValue = -1

func (r *routing) add(c plan.AggregateCall, phase plan.Phase) error {
	aggregate, err := function.ResolveAggregate(c.Name, c.ArgTypes())
	if err != nil {
		return err
	}
	distinct := c.Distinct && !aggregate.IgnoresDuplicates
	if distinct && phase != plan.Complete {
		return sqlerr.New(sqlerr.InternalError, "%s(DISTINCT) cannot be computed in two phases", c.Name)
	}
	folds := make([]int, len(aggregate.Folds))
	if phase == plan.Final {
		f := r.feedFor(nil, false, nil)
		for i, fold := range aggregate.Folds {
			folds[i] = r.foldFor(f, f.valueFor(c.State[i]), fold)
		}
	} else {
		f, argument := r.feedFor(c.Filter, distinct, c.Args), noValue
		if len(c.Args) > 0 {
			argument = f.valueFor(c.Args[0])
		}
		for i, fold := range aggregate.Folds {
			value := noValue
			if fold.ReadsArgument() {
				value = argument
			}
			folds[i] = r.foldFor(f, value, fold)
		}
	}
	r.calls = append(r.calls, call{aggregate, folds})
	return nil
}

func (r *routing) feedFor(condition plan.Expr, distinct bool, args []plan.Expr) *feed {
	for _, f := range r.feeds {
		if f.distinct == distinct && sameValues(f.condition, condition) && (!distinct || slices.EqualFunc(f.exprs, args, sameValues)) {
			return f
		}
	}
	f := &feed{condition: condition, distinct: distinct}
	r.feeds = append(r.feeds, f)
	return f
}

func (f *feed) valueFor(e plan.Expr) int {
	if i := slices.IndexFunc(f.exprs, func(other plan.Expr) bool { return sameValues(other, e) }); i >= 0 {
		return i
	}
	f.exprs = append(f.exprs, e)
	return len(f.exprs) - 1
}

func (r *routing) foldFor(f *feed, value int, fold function.Fold) int {
	for _, existing := range f.routes {
		if existing.value == value && r.folds[existing.fold] == fold {
			return existing.fold
		}
	}
	f.routes, r.folds = append(f.routes, route{value, len(r.folds)}), append(r.folds, fold)
	return len(r.folds) - 1
}

// sameValues reports whether one evaluation can serve for two expressions, either of which may be nil.
func sameValues(a, b plan.Expr) bool {
	if a == nil || b == nil {
		return a == b
	}
	return plan.Equal(a, b) && !plan.IsVolatile(a)
}

func (f *feed) compile(q *exec.Query, input []plan.Column, keys []vector.Kind) (err error) {
	if f.condition != nil {
		if f.filter, err = eval.CompileFilter([]plan.Expr{f.condition}, input); err != nil {
			return err
		}
	}
	if f.distinct {
		kinds := plan.Map(f.exprs, func(e plan.Expr) vector.Kind { return vector.KindOf(e.Type()) })
		f.seen = newGrouping(q, slices.Concat(keys, kinds), nil)
	}
	f.values, err = eval.CompileList(f.exprs, input)
	return err
}
