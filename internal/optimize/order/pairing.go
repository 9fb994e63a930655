package order

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/access"
	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// pairing is all that a join's cost needs to know of its conditions.
type pairing struct {
	// keyShare is the share of all pairs that agree on the keys, and share that of the matches.
	keyShare, share float64
	keys            int32
	// hashed says that some key is not held as an integer.
	hashed bool
	// nullAware says that the keys are those of In, which make no runtime filter.
	nullAware bool
	// filtered says that there are other conditions than keys.
	filtered bool
	// leftShape is how those could be searched if the left side were built.
	leftShape, rightShape access.Shape
}

// allPairs is the pairing of a cross product.
var allPairs = pairing{keyShare: 1, share: 1}

func keyedBy(t types.Type) pairing {
	return pairing{keyShare: 1, share: 1, keys: 1, hashed: !t.ID.IsInteger() && t.ID != types.Date}
}

func filteredBy(share float64) pairing { return pairing{keyShare: 1, share: share, filtered: true} }

// add makes p the pairing of its own conditions and the other's.
func (p *pairing) add(other pairing) {
	p.keyShare, p.share, p.keys = p.keyShare*other.keyShare, p.share*other.share, p.keys+other.keys
	p.hashed, p.nullAware, p.filtered = p.hashed || other.hashed, p.nullAware || other.nullAware, p.filtered || other.filtered
	p.leftShape, p.rightShape = max(p.leftShape, other.leftShape), max(p.rightShape, other.rightShape)
}

func (p *pairing) scaleKeys(share float64) { p.keyShare, p.share = p.keyShare*share, p.share*share }

func (p pairing) mirrored() pairing {
	p.leftShape, p.rightShape = p.rightShape, p.leftShape
	return p
}

// splitKeys returns the equalities between a join's sides, apart from In, and its other conditions.
func splitKeys(n *plan.Join) (keys []plan.JoinKey, others []plan.Expr) {
	keys = slices.Clone(n.Keys)
	if len(n.On) == 0 {
		return keys, nil
	}
	left, right := plan.Produces(n.Left), plan.Produces(n.Right)
	for _, condition := range n.On {
		if key, ok := analyze.AsKey(condition, left, right); ok {
			keys = append(keys, key)
		} else {
			others = append(others, condition)
		}
	}
	return keys, others
}

func pairingOf(n *plan.Join, e *estimate.Estimator) pairing {
	p := allPairs
	keys, others := splitKeys(n)
	p.nullAware, keys = len(keys) == 0 && len(n.In) > 0, append(keys, n.In...)
	for _, key := range keys {
		p.add(keyedBy(key.Left.Type()))
	}
	equalities := plan.Map(keys, plan.JoinKey.Condition)
	p.scaleKeys(shareOfPairs(e, n.Left, n.Right, equalities))
	if len(others) > 0 {
		p.filtered, p.share = true, shareOfPairs(e, n.Left, n.Right, append(equalities, others...))
		p.leftShape, p.rightShape = access.ShapeOf(n, true), access.ShapeOf(n, false)
	}
	return p
}

// shareOfPairs estimates the share of all pairs of rows that pass the conditions.
func shareOfPairs(e *estimate.Estimator, left, right plan.Node, on []plan.Expr) float64 {
	if len(on) == 0 {
		return 1
	}
	return e.Rows(&plan.Join{Kind: plan.Inner, Left: left, Right: right, On: on}) / e.Rows(left) / e.Rows(right)
}
