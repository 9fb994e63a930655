// Package plan describes queries: a tree of operators over expressions.
//
// One set of nodes serves from the binder to the data nodes. A node is immutable, so a rewrite returns a new one,
// and it is plain data, so a fragment can be sent to another process. Columns are known by ID and never by
// position; only the root's output has an order that matters.
package plan

// Node is an operator. The slices that it returns must not be changed.
type Node interface {
	Output() []Column
	Inputs() []Node
	// WithInputs returns a copy with as many other inputs.
	WithInputs(inputs []Node) Node
	// Exprs returns everything that the node evaluates or reads, apart from columns that it only passes on.
	Exprs() []Expr
}

// Filter passes the rows for which every condition is true. Each sees only the rows that passed those before it.
type Filter struct {
	Input      Node
	Conditions []Expr
}

// Project computes Columns[i] as Values[i]. A column that is its own value is passed on. No ID occurs twice.
type Project struct {
	Input   Node
	Columns []Column
	Values  []Expr
}

// Pass returns the projection that passes on just the given columns of input.
func Pass(input Node, columns []Column) *Project { return &Project{input, columns, Exprs(columns)} }

// Sort orders rows. Filter, Project, Generate and Limit keep that order, and Append that of each branch.
type Sort struct {
	Input Node
	Keys  []SortKey
	// Top, if positive, says that only so many rows are output.
	Top int64
}

// SortKey is one column of an order.
type SortKey struct {
	Column                 Column
	Descending, NullsFirst bool
}

// NoLimit is the Count of a Limit that only skips.
const NoLimit = -1

// Limit skips Offset rows and passes the next Count.
type Limit struct {
	Input         Node
	Count, Offset int64
}

// Fence returns n beneath a limit that passes every row and no condition, as OFFSET 0 does.
func Fence(n Node) Node { return &Limit{Input: n, Count: NoLimit} }

// IsFence reports whether the limit passes every row.
func (n *Limit) IsFence() bool { return n.Offset == 0 && n.Count == NoLimit }

func (n *Filter) Output() []Column  { return n.Input.Output() }
func (n *Project) Output() []Column { return n.Columns }
func (n *Sort) Output() []Column    { return n.Input.Output() }
func (n *Limit) Output() []Column   { return n.Input.Output() }

func (n *Filter) Inputs() []Node  { return []Node{n.Input} }
func (n *Project) Inputs() []Node { return []Node{n.Input} }
func (n *Sort) Inputs() []Node    { return []Node{n.Input} }
func (n *Limit) Inputs() []Node   { return []Node{n.Input} }

func (n *Filter) WithInputs(in []Node) Node  { return &Filter{in[0], n.Conditions} }
func (n *Project) WithInputs(in []Node) Node { return &Project{in[0], n.Columns, n.Values} }
func (n *Sort) WithInputs(in []Node) Node    { return &Sort{in[0], n.Keys, n.Top} }
func (n *Limit) WithInputs(in []Node) Node   { return &Limit{in[0], n.Count, n.Offset} }

func (n *Filter) Exprs() []Expr  { return n.Conditions }
func (n *Project) Exprs() []Expr { return n.Values }
func (n *Sort) Exprs() []Expr    { return Exprs(SortColumns(n.Keys)) }
func (n *Limit) Exprs() []Expr   { return nil }

// SortColumns returns the column of each key.
func SortColumns(keys []SortKey) []Column {
	return Map(keys, func(key SortKey) Column { return key.Column })
}
