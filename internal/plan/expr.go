package plan

import "github.com/tenondb/tenon/internal/types"

// Expr is a scalar expression. Its operands already have the types that it needs.
type Expr interface {
	Type() types.Type
	// Operands returns the subexpressions, which the caller must not change.
	Operands() []Expr
	// WithOperands returns a copy with as many other subexpressions.
	WithOperands(operands []Expr) Expr
}

// ColumnID identifies a column within one statement. Whatever passes a column on unchanged keeps its ID.
type ColumnID int32

// Column is a column of some node's output, and the expression that reads it.
type Column struct {
	ID ColumnID
	// Name is for EXPLAIN only, such as "orders.customer_id".
	Name string
	T    types.Type
}

// Columns makes the columns of one statement.
type Columns struct {
	last       ColumnID
	lastShared SharedID
}

// New returns a column with an unused ID.
func (c *Columns) New(name string, t types.Type) Column {
	c.last++
	return Column{c.last, name, t}
}

// Const is a constant.
type Const struct{ Value types.Value }

// Call applies a function or an operator, which package function finds by its name and its arguments' types.
type Call struct {
	Name string
	Args []Expr
	T    types.Type
}

// Cast converts a value. An explicit cast cuts short a text that is too long, where others fail.
type Cast struct {
	Arg      Expr
	T        types.Type
	Explicit bool
}

// Compare compares two values of one type. Two integer types, or two text types, count as one and need no cast.
type Compare struct {
	Op          types.Comparison
	Left, Right Expr
}

// And is SQL's AND over two or more operands. Each sees only the rows that those before it left undecided.
type And struct{ Args []Expr }

// Or is SQL's OR, evaluated as And is.
type Or struct{ Args []Expr }

// Not is SQL's NOT.
type Not struct{ Arg Expr }

// IsNull is IS NULL. The tests IS TRUE and the like are a null-safe Compare with a constant.
type IsNull struct{ Arg Expr }

// Case gives Results[i] for the first true Conditions[i], and otherwise the one extra, last result.
type Case struct {
	Conditions, Results []Expr
	T                   types.Type
}

// Coalesce gives its first operand that is not NULL, and evaluates no later one.
type Coalesce struct {
	Args []Expr
	T    types.Type
}

// InList is IN over constants, all of one type that Compare accepts with Arg's. Any may be NULL.
type InList struct {
	Arg    Expr
	Values []types.Value
}

// NodeOf gives the index of the data node, among Nodes, to which its keys hash.
type NodeOf struct {
	Keys  []Expr
	Nodes int
}

func (e Column) Type() types.Type    { return e.T }
func (e *Const) Type() types.Type    { return e.Value.Type }
func (e *Call) Type() types.Type     { return e.T }
func (e *Cast) Type() types.Type     { return e.T }
func (e *Compare) Type() types.Type  { return types.Bool.Type() }
func (e *And) Type() types.Type      { return types.Bool.Type() }
func (e *Or) Type() types.Type       { return types.Bool.Type() }
func (e *Not) Type() types.Type      { return types.Bool.Type() }
func (e *IsNull) Type() types.Type   { return types.Bool.Type() }
func (e *Case) Type() types.Type     { return e.T }
func (e *Coalesce) Type() types.Type { return e.T }
func (e *InList) Type() types.Type   { return types.Bool.Type() }
func (e *NodeOf) Type() types.Type   { return types.Int.Type() }

func (e Column) Operands() []Expr    { return nil }
func (e *Const) Operands() []Expr    { return nil }
func (e *Call) Operands() []Expr     { return e.Args }
func (e *Cast) Operands() []Expr     { return []Expr{e.Arg} }
func (e *Compare) Operands() []Expr  { return []Expr{e.Left, e.Right} }
func (e *And) Operands() []Expr      { return e.Args }
func (e *Or) Operands() []Expr       { return e.Args }
func (e *Not) Operands() []Expr      { return []Expr{e.Arg} }
func (e *IsNull) Operands() []Expr   { return []Expr{e.Arg} }
func (e *Case) Operands() []Expr     { return append(append([]Expr{}, e.Conditions...), e.Results...) }
func (e *Coalesce) Operands() []Expr { return e.Args }
func (e *InList) Operands() []Expr   { return []Expr{e.Arg} }
func (e *NodeOf) Operands() []Expr   { return e.Keys }

func (e Column) WithOperands([]Expr) Expr      { return e }
func (e *Const) WithOperands([]Expr) Expr      { return e }
func (e *Call) WithOperands(o []Expr) Expr     { return &Call{e.Name, o, e.T} }
func (e *Cast) WithOperands(o []Expr) Expr     { return &Cast{o[0], e.T, e.Explicit} }
func (e *Compare) WithOperands(o []Expr) Expr  { return &Compare{e.Op, o[0], o[1]} }
func (e *And) WithOperands(o []Expr) Expr      { return &And{o} }
func (e *Or) WithOperands(o []Expr) Expr       { return &Or{o} }
func (e *Not) WithOperands(o []Expr) Expr      { return &Not{o[0]} }
func (e *IsNull) WithOperands(o []Expr) Expr   { return &IsNull{o[0]} }
func (e *Coalesce) WithOperands(o []Expr) Expr { return &Coalesce{o, e.T} }
func (e *InList) WithOperands(o []Expr) Expr   { return &InList{o[0], e.Values} }
func (e *NodeOf) WithOperands(o []Expr) Expr   { return &NodeOf{o, e.Nodes} }

func (e *Case) WithOperands(o []Expr) Expr {
	n := len(e.Conditions)
	return &Case{o[:n:n], o[n:], e.T}
}
