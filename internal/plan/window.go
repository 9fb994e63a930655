package plan

import "slices"

// Window outputs its input's columns and then its calls, which share one partitioning and one order.
// Rows that tie keep the order of the input.
type Window struct {
	Input       Node
	PartitionBy []Column
	OrderBy     []SortKey
	Calls       []WindowCall
	// Top, if positive, lets the node leave out the rows in which every call is above it. All calls then rank rows.
	Top int64
}

// WindowCall is a window function, or an aggregate over a frame.
type WindowCall struct {
	Name string
	Args []Expr
	// Filter is nil, or picks the rows that an aggregate sees.
	Filter Expr
	// Frame means nothing to the functions that rank or number rows, nor to lag and lead.
	Frame  Frame
	Result Column
}

// Frame is the rows of its partition that a call sees for each row.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    FrameExclusion
}

// FrameUnit is what a frame's offsets count.
type FrameUnit uint8

// The units.
const (
	ByRange FrameUnit = iota
	ByRows
	ByGroups
)

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind
	// Offset belongs to Preceding and Following. It has one value for all the rows of a partition.
	Offset Expr
}

// BoundKind says where a frame ends.
type BoundKind uint8

// The kinds, in their order along a partition.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameExclusion is a frame's EXCLUDE clause.
type FrameExclusion uint8

// The exclusions.
const (
	ExcludeNoOthers FrameExclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

func (n *Window) Output() []Column {
	return slices.Concat(n.Input.Output(), Map(n.Calls, func(call WindowCall) Column { return call.Result }))
}

func (n *Window) Inputs() []Node { return []Node{n.Input} }

func (n *Window) WithInputs(in []Node) Node {
	changed := *n
	changed.Input = in[0]
	return &changed
}

// WithCalls returns a copy that has other calls.
func (n *Window) WithCalls(calls []WindowCall) *Window {
	changed := *n
	changed.Calls = calls
	return &changed
}

func (n *Window) Exprs() []Expr {
	exprs := Exprs(slices.Concat(n.PartitionBy, SortColumns(n.OrderBy)))
	for _, call := range n.Calls {
		call.MapExprs(func(e Expr) Expr { exprs = append(exprs, e); return e })
	}
	return exprs
}

// MapExprs returns the call with f applied to its arguments, its filter and its frame's offsets.
func (c WindowCall) MapExprs(f func(Expr) Expr) WindowCall {
	c.Args, c.Filter = Map(c.Args, f), mapOptional(c.Filter, f)
	c.Frame.Start.Offset, c.Frame.End.Offset = mapOptional(c.Frame.Start.Offset, f), mapOptional(c.Frame.End.Offset, f)
	return c
}

// RowNumber returns the window that numbers the rows of each partition from 1, in a bigint column.
func RowNumber(input Node, partitionBy []Column, orderBy []SortKey, number Column) *Window {
	return &Window{Input: input, PartitionBy: partitionBy, OrderBy: orderBy, Calls: []WindowCall{{Name: "row_number", Result: number}}}
}

var (
	// DefaultFrame is the frame of a window that names none.
	DefaultFrame = Frame{End: FrameBound{Kind: CurrentRow}}
	// WholePartition is what that comes to in a window with no order.
	WholePartition = Frame{End: FrameBound{Kind: UnboundedFollowing}}
)

// String gives the call as in SQL, followed by its frame unless that is the default or has no meaning.
func (c WindowCall) String() string {
	args := FormatList(c.Args)
	if c.Name == "count" && args == "" {
		args = "*"
	}
	text := c.Name + "(" + args + ")"
	if c.Filter != nil {
		text += " FILTER (WHERE " + Format(c.Filter) + ")"
	}
	if !c.Frame.Equal(DefaultFrame) && !c.Frame.Equal(Frame{}) {
		text += " " + c.Frame.String()
	}
	return text
}

// Equal reports whether two frames hold the same rows.
func (f Frame) Equal(other Frame) bool {
	same := func(a, b FrameBound) bool {
		return a.Kind == b.Kind && (a.Offset == nil || Equal(a.Offset, b.Offset) && !IsVolatile(a.Offset))
	}
	return f.Unit == other.Unit && f.Exclude == other.Exclude && same(f.Start, other.Start) && same(f.End, other.End)
}

func (u FrameUnit) String() string { return [...]string{"RANGE", "ROWS", "GROUPS"}[u] }

func (f Frame) String() string {
	return f.Unit.String() + " BETWEEN " + f.Start.String() + " AND " + f.End.String() +
		[...]string{"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"}[f.Exclude]
}

func (b FrameBound) String() string {
	text := [...]string{"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"}[b.Kind]
	if b.Offset == nil {
		return text
	}
	return Format(b.Offset) + " " + text
}
