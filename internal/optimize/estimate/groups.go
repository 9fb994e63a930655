package estimate

import (
	"math"
	"slices"

	"github.com/tenondb/tenon/internal/plan"
)

// family is those of some columns that belong to one relation, and so may depend on each other.
type family struct {
	origins []origin
	// counts has a number of values for each.
	counts []float64
}

// addToFamily leaves out a column that is there already.
func addToFamily(families []family, o origin, count float64) []family {
	i := slices.IndexFunc(families, func(f family) bool { return f.origins[0].relation() == o.relation() })
	switch {
	case i < 0:
		return append(families, family{[]origin{o}, []float64{count}})
	case !slices.ContainsFunc(families[i].origins, func(other origin) bool { return other.column.ID == o.column.ID }):
		families[i] = family{append(families[i].origins, o), append(families[i].counts, count)}
	}
	return families
}

func (f family) columns() []plan.Column {
	return plan.Map(f.origins, func(o origin) plan.Column { return o.column })
}

// combinations estimates the values that a family's columns take together: no more than they do in their relation.
func (e *Estimator) combinations(f family) float64 {
	product, widest := 1.0, slices.Max(f.counts)
	for _, count := range f.counts {
		product = min(product*count, mostRows)
	}
	first := f.origins[0]
	product = min(product, e.size(first.relation()))
	if source, fields := e.fieldsOf(first.node, f.columns()); source != nil && product > widest*nearlyAll && first.union == nil {
		if together := source.Distinct(fields...); together > 0 {
			product = min(product, together)
		}
	}
	return max(product, widest)
}

// nearlyAll is a factor within which two counts are not worth telling apart.
const nearlyAll = 1.1

// groups estimates the combinations that the columns take in n's output.
func (e *Estimator) groups(n plan.Node, columns []plan.Column) float64 {
	if len(columns) == 1 {
		return e.Distinct(n, columns[0])
	}
	var families []family
	for _, column := range columns {
		// A foreign key stands for the key that it was joined to, on which that table's other columns depend.
		families = addToFamily(families, *e.originOf(n, column).smallest(), e.Distinct(n, column))
	}
	rows, groups, largest := e.Rows(n), 1.0, 1.0
	for _, f := range families {
		own := e.combinations(f)
		if first := f.origins[0]; len(f.origins) > 1 && first.union == nil {
			if x := e.extractOf(first.node, first.conditions); x != nil {
				own = min(own, e.passedCombinations(x, f))
			}
		}
		groups, largest = min(groups*own, mostRows), max(largest, own)
	}
	if len(families) > 1 {
		// The rows fall among the combinations at random.
		groups = max(-groups*math.Expm1(-rows/groups), largest)
	}
	return min(groups, rows)
}

// passedCombinations bounds a family's combinations by the rows that pass its scan's filter.
func (e *Estimator) passedCombinations(x *extract, f family) float64 {
	if source, fields := e.fieldsOf(f.origins[0].node, f.columns()); source != nil {
		if tally := x.tally(fields...); tally != nil {
			return max(float64(tally.Distinct), 1)
		}
	}
	return max(x.share*float64(x.source.Rows()), 1)
}
