package distribute

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// placed is a plan and how its output lies: at one site, replicated on all nodes, or spread over them.
type placed struct {
	node plan.Node
	site plan.Site
	// replicated says that every node has all the rows. computed adds that they come from no table,
	// so the coordinator can have them too.
	replicated, computed bool
	// hashings are all true of spread rows. With none, the rows are scattered.
	hashings []hashing
}

// hashing says that each row is on the node to which its keys hash.
type hashing struct {
	keys []plan.Expr
	// padded excepts the rows in which an outer join made the keys NULL: those are anywhere.
	padded bool
}

func scanned(n *plan.Scan) placed {
	rows := placed{node: n, site: plan.AllNodes, replicated: n.Table.Layout == plan.ByReplication}
	if keys := distributionKey(n); keys != nil {
		rows.hashings = []hashing{{keys: plan.Exprs(keys)}}
	}
	return rows
}

// distributionKey returns the columns on which a scan's rows are hashed, or nil if it has or reads none such.
func distributionKey(n *plan.Scan) (keys []plan.Column) {
	for _, field := range n.Table.HashFields {
		slot := slices.Index(n.Fields, field)
		if slot < 0 {
			return nil
		}
		keys = append(keys, n.Columns[slot])
	}
	return keys
}

// hashed returns the simplest expression that hashes as e does, by removing the casts that keep a value's hash.
func hashed(e plan.Expr) plan.Expr {
	cast, ok := e.(*plan.Cast)
	if !ok || cast.T.Size != 0 {
		return e
	}
	switch from, to := cast.Arg.Type().ID, cast.T.ID; {
	case from == types.Char && (cast.T.HoldsPadding() || cast.Arg.Type().HoldsPadding()):
		return e // the cast adds or drops trailing blanks
	case from == to,
		from.IsInteger() && (to.IsInteger() || to == types.Numeric),
		from == types.Real && to == types.Double,
		from.IsTimestamp() && to.IsTimestamp(),
		from.IsText() && to.IsText():
		return hashed(cast.Arg)
	}
	return e
}

func (r placed) isSpread() bool { return r.site == plan.AllNodes && !r.replicated }

// under returns n over these rows, lying as they do.
func (r placed) under(n plan.Node) placed {
	r.node = n.WithInputs([]plan.Node{r.node})
	output := plan.Produces(r.node)
	r.hashings = slices.DeleteFunc(slices.Clone(r.hashings), func(h hashing) bool { return !plan.Reads(h.keys...).Within(output) })
	return r
}

// projected is under for a projection, which may give a key a new name.
func (r placed) projected(n *plan.Project) placed {
	for _, h := range r.hashings {
		renamed := plan.Map(h.keys, func(key plan.Expr) plan.Expr {
			for i, value := range n.Values {
				if plan.Equal(hashed(value), key) {
					return n.Columns[i]
				}
			}
			return key
		})
		if !slices.EqualFunc(renamed, h.keys, plan.Equal) {
			r.hashings = append(slices.Clip(r.hashings), hashing{renamed, h.padded})
		}
	}
	return r.under(n)
}

// groups reports whether rows that agree on the columns are on one node. With no columns they never count as such:
// the other nodes would each add a total of no rows.
func (r placed) groups(columns []plan.Column) bool {
	return len(columns) > 0 && slices.ContainsFunc(r.hashings, func(h hashing) bool {
		return !h.padded && h.isOfColumns() && plan.Reads(h.keys...).Within(plan.SetOf(columns...))
	})
}

// groupedOn brings together the rows that agree on the columns, and moves none if they already are.
func (r placed) groupedOn(columns []plan.Column) placed {
	switch {
	case !r.isSpread() || r.groups(columns):
		return r
	case len(columns) == 0:
		return r.gathered()
	}
	return r.hashedOn(plan.Exprs(columns))
}

// renamed returns how n lies, given that its columns are these rows' sources.
func (r placed) renamed(n plan.Node, sources, columns []plan.Column) placed {
	names := analyze.Renaming(sources, columns)
	rows := placed{node: n, site: r.site, replicated: r.replicated, computed: r.computed}
	for _, h := range r.hashings {
		if plan.Reads(h.keys...).Within(plan.SetOf(sources...)) {
			rows.hashings = append(rows.hashings, hashing{names.ExpandAll(h.keys), h.padded})
		}
	}
	return rows
}

func (h hashing) isOfColumns() bool {
	return !slices.ContainsFunc(h.keys, func(key plan.Expr) bool {
		_, isColumn := key.(plan.Column)
		return !isColumn
	})
}

// afterPadding returns what still holds once an outer join has added rows of NULLs.
// A key such as coalesce(a, 0) is not NULL in them, so it no longer says anything.
func afterPadding(hashings []hashing) (kept []hashing) {
	for _, h := range hashings {
		if h.isOfColumns() {
			kept = append(kept, hashing{h.keys, true})
		}
	}
	return kept
}

// once leaves a replica to one site.
func (r placed) once() placed {
	switch {
	case r.computed:
		return placed{node: r.node, site: plan.Coordinator}
	case r.replicated:
		return placed{node: r.node, site: 0}
	}
	return r
}

// runOnceIf is for work whose result would differ between the copies of a replica.
func (r placed) runOnceIf(unrepeatable bool) placed {
	if unrepeatable {
		return r.once()
	}
	return r
}

// together brings the rows to one site.
func (r placed) together() placed {
	if r.isSpread() {
		return r.gathered()
	}
	return r.once()
}

func (r placed) gathered() placed {
	if r = r.once(); r.site == plan.Coordinator {
		return r
	}
	return placed{node: &plan.Stream{Input: r.node, Kind: plan.Gather, From: r.site}, site: plan.Coordinator}
}

// copied gives every node all the rows.
func (r placed) copied() placed {
	if r.replicated {
		return r
	}
	return placed{node: &plan.Stream{Input: r.node, Kind: plan.Broadcast, From: r.site}, site: plan.AllNodes, replicated: true}
}

// hashedOn puts each row on the node to which the keys hash.
func (r placed) hashedOn(keys []plan.Expr) placed {
	keys = plan.Map(keys, hashed)
	rows := placed{site: plan.AllNodes, hashings: []hashing{{keys: keys}}}
	if r.replicated {
		rows.node = &plan.HashShare{Input: r.node, Keys: keys}
	} else {
		rows.node = &plan.Stream{Input: r.node, Kind: plan.Redistribute, From: r.site, Keys: keys}
	}
	return rows
}

// spread shares the rows out among the nodes in any way.
func (r placed) spread() placed {
	if r.isSpread() {
		return r
	}
	return r.hashedOn(plan.Exprs(r.node.Output()))
}
