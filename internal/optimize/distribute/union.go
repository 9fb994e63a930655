package distribute

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// append lays all the branches out alike. A replica beside spread rows is cut down, or its rows would come once a node.
func (p *Planner) append(n *plan.Append) placed {
	branches := plan.Map(n.Inputs(), p.place)
	all := func(test func(placed) bool) bool {
		return !slices.ContainsFunc(branches, func(b placed) bool { return !test(b) })
	}
	var rows placed
	switch single := slices.IndexFunc(branches, func(b placed) bool { return !b.replicated }); {
	case single < 0:
		rows = placed{site: plan.AllNodes, replicated: true, computed: all(func(b placed) bool { return b.computed })}
	case slices.ContainsFunc(branches, placed.isSpread):
		rows = placed{site: plan.AllNodes, hashings: spreadAlike(n, branches)}
	case all(func(b placed) bool { return b.isAt(branches[single].site) }):
		rows = placed{site: branches[single].site}
	default:
		branches, rows = plan.Map(branches, placed.gathered), placed{site: plan.Coordinator}
	}
	rows.node = n.WithInputs(plan.Map(branches, func(b placed) plan.Node { return b.node }))
	return rows
}

// spreadAlike spreads the branches that are not, and returns the hashings of n's columns that then hold of all.
func spreadAlike(n *plan.Append, branches []placed) (common []hashing) {
	first := true
	for i, b := range branches {
		if !b.isSpread() {
			continue
		}
		own := b.renamed(n, n.Branches[i].Sources, n.Columns).hashings
		if first {
			common, first = own, false
		}
		common = slices.DeleteFunc(slices.Clone(common), func(h hashing) bool {
			return !slices.ContainsFunc(own, func(other hashing) bool {
				return slices.EqualFunc(h.keys, other.keys, plan.Equal) && (h.padded || !other.padded)
			})
		})
	}
	for i, b := range branches {
		switch {
		case b.isSpread():
		case len(common) > 0:
			common = common[:1]
			branches[i] = b.hashedOn(analyze.Renaming(n.Columns, n.Branches[i].Sources).ExpandAll(common[0].keys))
		default:
			branches[i] = b.spread()
		}
	}
	return common
}

// with keeps shared rows where they are computed, so each reader finds them lying as the definition left them.
func (p *Planner) with(n *plan.With) placed {
	definition := p.place(n.Definition)
	definition.computed = false
	p.shared[n.ID] = definition
	rows, with := p.place(n.Body), *n
	with.Definition, with.Body, with.Site, with.Apart = definition.node, rows.node, definition.site, !p.inRound
	rows.node = &with
	return rows
}

// recursive runs on the coordinator, since a stream can be read only once.
func (p *Planner) recursive(n *plan.Recursive) placed {
	first := p.place(n.First.Input).gathered()
	defer func(was bool) { p.inRound = was }(p.inRound)
	p.inRound, p.shared[n.ID] = true, placed{site: plan.Coordinator}
	return placed{node: n.WithInputs([]plan.Node{first.node, p.place(n.Step.Input).node}), site: plan.Coordinator}
}

// materialize is the way into a recursive step for the rows of the data nodes.
func (p *Planner) materialize(n *plan.Materialize) placed {
	defer func(was bool) { p.inRound = was }(p.inRound)
	p.inRound = false
	return p.place(n.Input).gathered().under(n)
}
