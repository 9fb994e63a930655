package estimate

import (
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/statistics"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// enoughSampled is the fewest sampled rows, and enoughMatched the fewest of them with a match, that give a share.
	enoughSampled = 64
	enoughMatched = 8
)

// matches is the outcome of looking up keys of one side of a join among all the keys of the other.
type matches struct {
	// tried counts the keys that are not NULL, matched those with a partner, and pairs the partners.
	tried, matched, pairs int
	partners              int
	exact                 bool
}

type matchKey struct {
	partners *statistics.Tally
	column   plan.ColumnID
	filter   *extract
}

// matchedDomain corrects the domain of a join's only key, where one side is a small table whose filtered keys are all
// known, by looking up the other side's sample among them. That sees what no count of distinct values can:
// that sales cover five years of a calendar's two hundred, or that most rows refer to one kind.
func (e *Estimator) matchedDomain(left, right origin, domain float64) float64 {
	if left.reshaped || right.reshaped {
		return domain
	}
	if e.size(left.relation()) < e.size(right.relation()) {
		left, right = right, left
	}
	partners := e.tallyOf(right)
	if partners == nil {
		left, partners = right, e.tallyOf(left)
	}
	if partners == nil || partners.Total == 0 {
		return domain
	}
	key := matchKey{partners, left.column.ID, e.extractOf(left.node, left.conditions)}
	m := remember(e.matches, key, func() matches { return e.lookUp(left, key.filter, partners) })
	tried := float64(m.tried) * float64(m.partners)
	switch {
	case m.tried == 0:
		return domain
	case m.exact || m.matched >= enoughMatched:
		return tried / max(float64(m.pairs), 0.5)
	}
	// Too few to go by, but there cannot be many more.
	return max(domain, float64(m.tried)*float64(partners.Distinct)/float64(2*m.matched+1))
}

func (e *Estimator) lookUp(o origin, filter *extract, partners *statistics.Tally) matches {
	m := matches{partners: partners.Total}
	count := func(a *vector.Arena, keys *vector.Batch) {
		nulls := a.Nulls(keys.Columns[0])
		for i, hash := range a.Hash(0, keys.Rows, keys.Columns) {
			if nulls == nil || !nulls[i] {
				found := partners.Count(hash)
				m.tried, m.matched, m.pairs = m.tried+1, m.matched+min(found, 1), m.pairs+found
			}
		}
	}
	source, field := e.stored(o.columnOf)
	if m.exact = filter.visitPassed([]int{field}, count); m.exact {
		return m
	}
	a := vector.NewArena()
	defer a.Close()
	switch sample := fairSample(source, field); {
	case sample == nil:
	case filter != nil && len(filter.sampled) >= enoughSampled:
		count(a, a.Select(sample, filter.sampled))
	case !plan.Reads(o.conditions...).Has(o.column):
		count(a, sample)
		m.exact = len(o.conditions) == 0 && int64(sample.Rows) == source.Rows()
	}
	return m
}
