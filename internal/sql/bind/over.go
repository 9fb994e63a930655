package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// windowDefinition is an item of the WINDOW clause, or what follows an OVER. Its expressions are hidden targets.
type windowDefinition struct {
	written     *ast.WindowDef
	partitionBy []*target
	orderBy     []ordering
	// frame lacks its offsets, which are those of its start and its end, and may be nil.
	frame   plan.Frame
	offsets [2]*target
}

// The bits of a WindowDef's FrameOptions. That of an end is twice that of the same start.
const (
	frameIsWritten          = 1 << 0
	frameByRows             = 1 << 2
	frameByGroups           = 1 << 3
	startUnboundedPreceding = 1 << 5
	startUnboundedFollowing = 1 << 7
	startCurrentRow         = 1 << 9
	startPreceding          = 1 << 11
	startFollowing          = 1 << 13
	excludeCurrentRow       = 1 << 15
	excludeGroup            = 1 << 16
	excludeTies             = 1 << 17
)

func frameOf(options int32) plan.Frame {
	// choose returns the index of the bit that is set, or 0.
	choose := func(options int32, bits ...int32) int {
		return max(0, slices.IndexFunc(bits, func(bit int32) bool { return options&bit != 0 }))
	}
	bound := func(options int32) plan.FrameBound {
		kind := choose(options, startUnboundedPreceding, startPreceding, startCurrentRow, startFollowing, startUnboundedFollowing)
		return plan.FrameBound{Kind: plan.BoundKind(kind)}
	}
	return plan.Frame{
		Unit:    plan.FrameUnit(choose(options, 0, frameByRows, frameByGroups)),
		Start:   bound(options),
		End:     bound(options >> 1),
		Exclude: plan.FrameExclusion(choose(options, 0, excludeCurrentRow, excludeGroup, excludeTies)),
	}
}

// defineWindows binds the WINDOW clause, and the window of each call.
func (q *selection) defineWindows(items []*ast.Node) error {
	defer q.forbidWindows(windowsNotAllowedIn("window definitions"))()
	byName := map[string]*windowDefinition{}
	for _, item := range items {
		n := item.GetWindowDef()
		if byName[n.Name] != nil {
			return errorAt(n.Location, sqlerr.WindowingError, `window "%s" is already defined`, n.Name)
		}
		var err error
		if byName[n.Name], err = q.defineWindow(n, byName); err != nil {
			return err
		}
	}
	bySpelling := map[spelling]*windowDefinition{}
	for _, call := range q.windowCalls {
		var err error
		if n := call.written.Over; n.Name != "" {
			call.over, err = findWindow(byName, n.Name, n.Location)
		} else {
			written := spellingOf(n)
			if bySpelling[written] == nil {
				bySpelling[written], err = q.defineWindow(n, byName)
			}
			call.over = bySpelling[written]
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func findWindow(byName map[string]*windowDefinition, name string, at int32) (*windowDefinition, error) {
	if byName[name] == nil {
		return nil, errorAt(at, sqlerr.UndefinedObject, `window "%s" does not exist`, name)
	}
	return byName[name], nil
}

func (q *selection) defineWindow(n *ast.WindowDef, byName map[string]*windowDefinition) (_ *windowDefinition, err error) {
	d := &windowDefinition{written: n, frame: frameOf(n.FrameOptions)}
	for _, node := range n.OrderClause {
		var o ordering
		if o.target, err = q.windowKey(node.GetSortBy().Node); err != nil {
			return nil, err
		}
		if o.descending, o.nullsFirst, err = direction(node.GetSortBy()); err != nil {
			return nil, err
		}
		d.orderBy = append(d.orderBy, o)
	}
	if d.partitionBy, err = mapOrFail(n.PartitionClause, q.windowKey); err != nil {
		return nil, err
	}
	if n.Refname != "" {
		parent, err := findWindow(byName, n.Refname, n.Location)
		if err != nil {
			return nil, err
		}
		if err := d.inherit(parent); err != nil {
			return nil, err
		}
	}
	switch hasOffset := n.StartOffset != nil || n.EndOffset != nil; {
	case d.frame.Unit == plan.ByRange && hasOffset && len(d.orderBy) != 1:
		return nil, errorAt(n.Location, sqlerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
	case d.frame.Unit == plan.ByGroups && len(d.orderBy) == 0:
		return nil, errorAt(n.Location, sqlerr.WindowingError, "GROUPS mode requires an ORDER BY clause")
	}
	for i, node := range []*ast.Node{n.StartOffset, n.EndOffset} {
		if node == nil {
			continue
		}
		if d.offsets[i], err = q.frameOffset(d, node); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// windowKey binds an item of PARTITION BY or ORDER BY, where a number or a name does not mean one of the select list.
func (q *selection) windowKey(node *ast.Node) (*target, error) {
	t, err := bindTarget(q.targetClause(), node, types.Text.Type())
	if err == nil {
		q.hidden = append(q.hidden, t)
	}
	return t, err
}

func (d *windowDefinition) inherit(parent *windowDefinition) error {
	n := d.written
	switch {
	case len(d.partitionBy) > 0:
		return errorAt(n.Location, sqlerr.WindowingError, `cannot override PARTITION BY clause of window "%s"`, n.Refname)
	case len(d.orderBy) > 0 && len(parent.orderBy) > 0:
		return errorAt(n.Location, sqlerr.WindowingError, `cannot override ORDER BY clause of window "%s"`, n.Refname)
	case parent.written.FrameOptions&frameIsWritten != 0:
		err := errorAt(n.Location, sqlerr.WindowingError, `cannot copy window "%s" because it has a frame clause`, n.Refname)
		if n.Name == "" && len(d.orderBy) == 0 && n.FrameOptions&frameIsWritten == 0 {
			err = err.WithHint("Omit the parentheses in this OVER clause.")
		}
		return err
	}
	d.partitionBy, d.orderBy = parent.partitionBy, slices.Concat(parent.orderBy, d.orderBy)
	return nil
}

func (q *selection) frameOffset(d *windowDefinition, node *ast.Node) (_ *target, err error) {
	unit := d.frame.Unit.String()
	c := q.clause("window "+unit, q.from.scope)
	var e plan.Expr
	if d.frame.Unit == plan.ByRange {
		e, err = c.rangeOffset(d.orderBy[0].target.id(), node)
	} else {
		e, err = c.argument(node, types.BigInt, unit)
	}
	switch {
	case err != nil:
		return nil, err
	case len(c.uses) > 0:
		return nil, errorAt(c.uses[0].at, sqlerr.InvalidColumnReference, "argument of %s must not contain variables", unit)
	}
	return c.hide(e), nil
}

// rangeOffset binds a distance between keys of the given type.
func (c *clause) rangeOffset(key types.ID, node *ast.Node) (plan.Expr, error) {
	o, err := c.expr(node)
	if err != nil {
		return nil, err
	}
	const refusal = "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s"
	var distance types.ID
	switch {
	case key.IsInteger() && o.isUnknown(), key == types.Numeric:
		distance = key
	case key.IsInteger():
		distance = types.BigInt
	case key.IsFloat():
		distance = types.Double
	case key == types.Date, key.IsTimestamp(), key == types.Time, key == types.Interval:
		distance = types.Interval
	case key == types.Varchar:
		return nil, errorIn(node, sqlerr.FeatureNotSupported, refusal, types.Text)
	default:
		return nil, errorIn(node, sqlerr.FeatureNotSupported, refusal, key)
	}
	if !o.casts(distance, function.Implicit) {
		return nil, errorIn(node, sqlerr.FeatureNotSupported, refusal+" and offset type %s", key, o.id()).
			WithHint("Cast the offset value to an appropriate type.")
	}
	return convert(o, distance.Type())
}
