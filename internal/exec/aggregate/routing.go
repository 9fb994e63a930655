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

// view is which rows a call sees, and in what order.
type view struct {
	condition plan.Expr // nil for every row
	// A distinct view shows a group each combination of its arguments once.
	distinct bool
	args     []plan.Expr
	// A sorted view's order may be empty, which leaves that of the input.
	sorted, withinGroup bool
	order               []plan.AggregateOrder
}

// feed is a view, and the values that its calls read in it.
type feed struct {
	view
	exprs []plan.Expr
	// orderValues has the index in exprs of each key of the order.
	orderValues []int
	routes      []route

	filter eval.Filter
	values eval.List
	// A feed that waits for all its rows collects their keys and values: in rows if it is sorted, or else in seen.
	rows *exec.Rows
	seen *grouping
}

// route leads some of a feed's values to a fold, by way of picker's Pick if the feed is within group.
type route struct {
	args   []int
	fold   int
	picker *function.Aggregate
}

func (r *routing) add(c plan.AggregateCall, phase plan.Phase) error {
	aggregate, err := function.ResolveAggregate(c.Name, c.ArgTypes())
	if err != nil {
		return err
	}
	v := viewOf(c, aggregate)
	if v.sorted && phase != plan.Complete || v.distinct && phase == plan.Final {
		return sqlerr.New(sqlerr.InternalError, "%s cannot be computed in two phases", c)
	}
	folds := make([]int, len(aggregate.Folds))
	if phase == plan.Final {
		f := r.feedFor(view{})
		for i, fold := range aggregate.Folds {
			folds[i] = r.foldFor(f, route{args: []int{f.valueFor(c.State[i])}}, fold)
		}
	} else {
		f := r.feedFor(v)
		args := plan.Map(c.Args, f.valueFor)
		for i, fold := range aggregate.Folds {
			var way route
			if fold.ReadsArgument() {
				way.args = args
			}
			if f.withinGroup {
				way.picker = aggregate
			}
			folds[i] = r.foldFor(f, way, fold)
		}
	}
	r.calls = append(r.calls, call{aggregate, folds})
	return nil
}

func viewOf(c plan.AggregateCall, aggregate *function.Aggregate) view {
	v := view{condition: c.Filter, distinct: c.Distinct && !aggregate.IgnoresDuplicates}
	if v.distinct {
		v.args = c.Args
	}
	if aggregate.Order == function.ShowsOrder || aggregate.Order != function.IgnoresOrder && len(c.Order) > 0 {
		v.sorted, v.withinGroup, v.order = true, aggregate.Order == function.WithinGroup, c.Order
		// Sorting on every argument brings duplicates together.
		v.order = slices.Concat(v.order, plan.Map(v.args, func(arg plan.Expr) plan.AggregateOrder { return plan.AggregateOrder{Key: arg} }))
	}
	return v
}

// waits reports whether nothing can be folded until every row is known.
func (v view) waits() bool { return v.distinct || v.sorted }

func (v view) same(other view) bool {
	sameKey := func(a, b plan.AggregateOrder) bool {
		return sameValues(a.Key, b.Key) && a.Descending == b.Descending && a.NullsFirst == b.NullsFirst
	}
	return v.distinct == other.distinct && v.sorted == other.sorted && v.withinGroup == other.withinGroup &&
		sameValues(v.condition, other.condition) &&
		slices.EqualFunc(v.args, other.args, sameValues) && slices.EqualFunc(v.order, other.order, sameKey)
}

func (r *routing) feedFor(v view) *feed {
	for _, f := range r.feeds {
		if f.same(v) {
			return f
		}
	}
	f := &feed{view: v}
	f.orderValues = plan.Map(v.order, func(o plan.AggregateOrder) int { return f.valueFor(o.Key) })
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

func (r *routing) foldFor(f *feed, way route, fold function.Fold) int {
	for _, existing := range f.routes {
		if slices.Equal(existing.args, way.args) && existing.picker == way.picker && r.folds[existing.fold] == fold {
			return existing.fold
		}
	}
	way.fold = len(r.folds)
	f.routes, r.folds = append(f.routes, way), append(r.folds, fold)
	return way.fold
}

// sameValues reports whether one evaluation can serve for two expressions, either of which may be nil.
func sameValues(a, b plan.Expr) bool {
	if a == nil || b == nil {
		return a == b
	}
	return plan.Equal(a, b) && !plan.IsVolatile(a)
}

// stores reports whether a sorted feed keeps a value for each row. It keeps no constant but one to pick from.
func (f *feed) stores(value int) bool {
	_, constant := f.exprs[value].(*plan.Const)
	return !constant || f.withinGroup && slices.ContainsFunc(f.routes, func(r route) bool { return r.args[len(r.args)-1] == value })
}

func (f *feed) compile(q *exec.Query, input []plan.Column, keys []vector.Kind) (err error) {
	if f.condition != nil {
		if f.filter, err = eval.CompileFilter([]plan.Expr{f.condition}, input); err != nil {
			return err
		}
	}
	var evaluated []plan.Expr
	for i, e := range f.exprs {
		if !f.sorted || f.stores(i) {
			evaluated = append(evaluated, e)
		}
	}
	switch kinds := slices.Concat(keys, plan.Kinds(evaluated)); {
	case f.sorted:
		f.rows = exec.NewRows(q, kinds)
	case f.distinct:
		f.seen = newGrouping(q, kinds, nil)
	}
	f.values, err = eval.CompileList(evaluated, input)
	return err
}
