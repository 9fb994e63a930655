package order

import (
	"github.com/tenondb/tenon/internal/optimize/access"
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/optimize/runtimefilter"
	"github.com/tenondb/tenon/internal/plan"
)

// Costs are roughly nanoseconds of one core, for a row unless they say otherwise. Only their ratios decide an order.
// They follow from what package join does with a row, and are not fitted to any benchmark.
const (
	// holdCost and byteCost copy a row into a build, and linkCost puts it in the run of a key that repeats.
	holdCost = 1
	byteCost = 0.25
	linkCost = 3
	// A dense index is an array or a bitmap that an integer key addresses directly.
	denseInsertCost = 2
	denseLookupCost = 1
	hashInsertCost  = 8
	hashLookupCost  = 3
	// verifyCost hashes and compares a key that is no integer.
	verifyCost = 4
	// sortCost sorts a run. searchCost finds a stretch of it, and treeCost the rows in it that pass a second bound.
	sortCost   = 30
	searchCost = 10
	treeCost   = 28
	// pairCost checks a pair. outputCost passes one on, as two positions, and gathers what is read of it later.
	pairCost   = 1
	outputCost = 1
	// filterCost checks a row against a runtime filter.
	filterCost = 0.4
	// groupCost adds a row to its group.
	groupCost = 10
	// trafficCost sends a byte to another node.
	trafficCost = 1
	// missPenalty is how many times its cost in the cache an access adds when it goes to memory.
	missPenalty = 3
)

const (
	cacheBytes = 4 << 20
	// rowOverhead is the bytes that a build spends on a row beyond its columns: a slot of the key index and a link.
	rowOverhead = 16
	// A join indexes densely if it has at most denseSlotsPerRow possible keys for each row, or denseSlots in all.
	denseSlotsPerRow = 16
	denseSlots       = 64 << 10
	denseSlotBytes   = 4
	// usefulShare is the share of rows above which a runtime filter rests.
	usefulShare = 0.6
	// filterDoubt is the share of what a runtime filter saves in lower joins that is not counted on,
	// so that of two orders that it makes about equal, the one that needs it less is chosen.
	filterDoubt = 0.1
)

// load is an input of a join, or its output.
type load struct {
	rows, width float64
	effort
}

// effort is what it takes to produce some rows.
type effort struct {
	// flow is the part of cost that shrinks with them when a runtime filter thins the scan that they start from:
	// the probes on their way, but no build.
	cost, flow float64
	// scanned is the rows of that scan which pass its runtime filters so far, and so meet the next.
	scanned float64
}

// method is a join apart from its inputs.
type method struct {
	kind plan.JoinKind
	pairing
	// leftCopies is how many nodes would each build all of the left side, if that were the build.
	leftCopies, rightCopies float64
}

// cheaperSide returns the effort of a join that outputs so many rows, and whether it comes of building
// its left side. In a tie it builds the right.
func (m *method) cheaperSide(left, right *load, rows float64) (_ effort, buildLeft bool) {
	usual := m.effortOf(left, right, false, rows)
	if m.kind == plan.Single || m.kind == plan.Nearest {
		return usual, false // each left row's matches are counted as it streams past
	}
	if other := m.effortOf(right, left, true, rows); other.cost < usual.cost*(1-roundingError) {
		return other, true
	}
	return usual, false
}

// roundingError is the share by which costs that are truly equal may differ.
const roundingError = 1e-12

func (m *method) effortOf(probe, build *load, buildLeft bool, rows float64) effort {
	probed, built := max(probe.rows, 1), max(build.rows, 1)
	shape, copies := m.rightShape, m.rightCopies
	if buildLeft {
		shape, copies = m.leftShape, m.leftCopies
	}
	// run is how many build rows have the key of a probe row, on average.
	run := built * m.keyShare
	insert, lookup := m.indexCosts(built)
	if m.keys > 0 && run > 1 {
		insert += linkCost
	}
	tried := 0.0
	switch {
	case !m.filtered:
	case shape == access.Scan || shape.HasBounds() && run <= plan.LongestScannedRun:
		tried = probed * run
	default:
		slow := slowdown(built * rowOverhead)
		insert, lookup = insert+preparations[shape]*slow, lookup+searches[shape]*slow
		// A left row that streams stops at its first match. One that is held is found again by every match.
		if tried = probed * built * m.share; !buildLeft && !m.kind.OutputsRight() {
			tried = min(tried, probed)
		}
	}

	fixed := probe.cost - probe.flow + build.cost + copies*built*(holdCost+insert+build.width*byteCost)
	flow, scanned := probe.flow+probed*lookup, probe.scanned
	if run < usefulShare && m.keys > 0 && !m.nullAware && runtimefilter.Serves(m.kind, buildLeft) {
		fixed += max(scanned, probed) * filterCost
		flow, scanned = flow*run+probe.flow*(1-run)*filterDoubt, scanned*run
	}
	flow += tried*pairCost + rows*outputCost*slowdown(built*(build.width+rowOverhead))
	return effort{fixed + flow, flow, scanned}
}

// What each shape of search adds for a build row and for a probe row. The arms of an OR are taken to be two.
var (
	preparations = [...]float64{access.OneBound: sortCost, access.Pair: sortCost, access.Band: sortCost, access.Keyed: 2 * hashInsertCost}
	searches     = [...]float64{access.OneBound: searchCost, access.Pair: treeCost, access.Band: searchCost, access.Keyed: 2 * hashLookupCost}
)

// indexCosts returns what the key index costs for each of so many build rows, and for a probe row.
func (p *pairing) indexCosts(rows float64) (insert, lookup float64) {
	switch {
	case p.keys == 0:
		return 0, 0
	case p.keys == 1 && !p.hashed && p.keyShare*(rows*denseSlotsPerRow+denseSlots) >= 1:
		slow := slowdown(denseSlotBytes / p.keyShare)
		return denseInsertCost * slow, denseLookupCost * slow
	}
	slow := slowdown(rows * rowOverhead)
	if p.hashed {
		return (hashInsertCost + verifyCost) * slow, (hashLookupCost + verifyCost) * slow
	}
	return hashInsertCost * slow, hashLookupCost * slow
}

// slowdown is how many times longer it takes to reach a random one of so many bytes than one in the cache.
func slowdown(bytes float64) float64 { return 1 + missPenalty*bytes/(bytes+cacheBytes) }

// effortWithin returns the effort within n that a runtime filter on its output would lessen, given that of some joins.
func effortWithin(n plan.Node, e *estimate.Estimator, ofJoins map[plan.Node]effort) effort {
	switch node := n.(type) {
	case *plan.Project:
		return effortWithin(node.Input, e, ofJoins)
	case *plan.Filter:
		// A scan's own conditions come before any runtime filter.
		if len(node.Input.Inputs()) > 0 {
			return effortWithin(node.Input, e, ofJoins)
		}
	case *plan.Aggregate:
		if len(node.GroupBy) > 0 {
			input := effortWithin(node.Input, e, ofJoins)
			flow := input.flow + e.Rows(node.Input)*groupCost
			return effort{flow, flow, input.scanned}
		}
	}
	if known, ok := ofJoins[n]; ok {
		return effort{known.flow, known.flow, known.scanned}
	}
	return effort{scanned: e.Rows(n)}
}
