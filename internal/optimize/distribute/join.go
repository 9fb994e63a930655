package distribute

import (
	"cmp"
	"slices"

	"github.com/tenondb/tenon/internal/plan"
)

// arrangement is a way to lay out a join's inputs under which each node may join what it has: every matching pair
// meets on one node, once, and a preserved row is on one node that has all of its possible partners.
type arrangement struct{ left, right placed }

func (p *Planner) join(n *plan.Join) placed {
	given := arrangement{p.place(n.Left), p.place(n.Right)}
	if given.left.replicated && given.right.replicated {
		rows := given.joined(n)
		rows.replicated, rows.computed = true, given.left.computed && given.right.computed
		// Nodes could break a tie for the nearest row differently.
		return rows.runOnceIf(plan.Draws(n) || n.Kind == plan.Nearest)
	}
	best := slices.MinFunc(given.alternatives(n), func(a, b arrangement) int {
		return p.price(n, given, a).compare(p.price(n, given, b))
	})
	return best.joined(n)
}

// alternatives lists the correct arrangements. Of those that cost the same, the earlier is the better.
func (given arrangement) alternatives(n *plan.Join) (options []arrangement) {
	left, right := given.left, given.right
	if left.isAt(right.site) || right.isAt(left.site) {
		return []arrangement{given}
	}

	// Partitioning uses Keys and never In, whose NULLs concern every row.
	for _, h := range left.hashings {
		if keys := h.among(n.Keys, leftOf); keys != nil {
			options = append(options, arrangement{left, right.partitioned(keys, rightOf)})
		}
	}
	for _, h := range right.hashings {
		if keys := h.among(n.Keys, rightOf); keys != nil {
			options = append(options, arrangement{left.partitioned(keys, leftOf), right})
		}
	}
	if len(n.Keys) > 0 {
		options = append(options, arrangement{left.partitioned(n.Keys, leftOf), right.partitioned(n.Keys, rightOf)})
	}

	// A preserved side is never copied.
	if !n.Kind.PreservesRight() {
		options = append(options, arrangement{left.spread(), right.copied()})
	}
	if !n.Kind.PreservesLeft() {
		options = append(options, arrangement{left.copied(), right.spread()})
	}
	return append(options, arrangement{left.gathered(), right.gathered()})
}

// isAt reports whether site is a single one that has all the rows.
func (r placed) isAt(site plan.Site) bool {
	return site != plan.AllNodes && (r.site == site || r.computed || r.replicated && site != plan.Coordinator)
}

func leftOf(key plan.JoinKey) plan.Expr  { return key.Left }
func rightOf(key plan.JoinKey) plan.Expr { return key.Right }

// among returns the join key that equates each of the hashing's keys, or nil unless all have one.
func (h hashing) among(keys []plan.JoinKey, side func(plan.JoinKey) plan.Expr) (matched []plan.JoinKey) {
	for _, e := range h.keys {
		i := slices.IndexFunc(keys, func(key plan.JoinKey) bool { return h.serves(e, key, side) })
		if i < 0 {
			return nil
		}
		matched = append(matched, keys[i])
	}
	return matched
}

// serves reports whether hashing on e brings together the rows that a key matches. A padded row may be anywhere,
// which is harmless only if NULL matches nothing.
func (h hashing) serves(e plan.Expr, key plan.JoinKey, side func(plan.JoinKey) plan.Expr) bool {
	return plan.Equal(e, hashed(side(key))) && (!h.padded || !key.NullSafe)
}

// partitioned returns the rows hashed on their side of the keys, unmoved if they already are.
func (r placed) partitioned(keys []plan.JoinKey, side func(plan.JoinKey) plan.Expr) placed {
	for _, h := range r.hashings {
		if slices.EqualFunc(h.keys, keys, func(e plan.Expr, key plan.JoinKey) bool { return h.serves(e, key, side) }) {
			return r
		}
	}
	return r.hashedOn(plan.Map(keys, side))
}

func (a arrangement) joined(n *plan.Join) placed {
	rows := placed{node: n.WithInputs([]plan.Node{a.left.node, a.right.node}), site: a.left.site}
	if a.left.replicated {
		rows.site = a.right.site
	}
	left, right := a.left.hashings, a.right.hashings
	if n.Kind.PadsLeft() {
		left = afterPadding(left)
	}
	if n.Kind.PadsRight() {
		right = afterPadding(right)
	}
	if rows.hashings = left; n.Kind.OutputsRight() {
		rows.hashings = slices.Concat(left, right)
	}
	return rows
}

// price ranks an arrangement: first by how far it goes against the settings, then by its traffic.
type price struct {
	objection int
	bytes     float64
}

func (a price) compare(b price) int {
	return cmp.Or(cmp.Compare(a.objection, b.objection), cmp.Compare(a.bytes, b.bytes))
}

// The objections, from the mildest.
const (
	notPreferred = 1 + iota
	notParallel
)

func (p *Planner) price(n *plan.Join, given, option arrangement) (total price) {
	for _, side := range []struct {
		before, after plan.Node
		builds        bool
	}{{given.left.node, option.left.node, n.BuildLeft}, {given.right.node, option.right.node, !n.BuildLeft}} {
		stream, moves := side.after.(*plan.Stream)
		if !moves || side.after == side.before {
			continue
		}
		bytes := p.Estimator.Rows(side.before) * max(p.Estimator.Width(side.before), 1)
		objection := 0
		switch stream.Kind {
		case plan.Gather:
			if given.left.isSpread() || given.right.isSpread() {
				objection = notParallel
			}
		case plan.Redistribute:
			if p.Joins == Broadcast {
				objection = notPreferred
			}
		case plan.Broadcast:
			if p.Joins == Partitioned || p.Joins == Automatic && bytes > float64(p.MaxBroadcastBytes) || p.Joins == Broadcast && !side.builds && n.Kind == plan.Inner {
				objection = notPreferred
			}
		}
		total = price{max(total.objection, objection), total.bytes + traffic(stream.Kind, bytes, p.Nodes)}
	}
	return total
}
