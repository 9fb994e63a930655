package plan

import "slices"

// Scan reads a stored table. Columns[i] is the table's field Fields[i].
type Scan struct {
	Table *Table
	// Alias is empty unless the query renames the table.
	Alias   string
	Columns []Column
	Fields  []int
}

// FileScan reads files. Columns[i] is the set's field Fields[i].
type FileScan struct {
	Files *FileSet
	// Alias is the name by which the query knows the files.
	Alias   string
	Columns []Column
	Fields  []int
}

// Values is literal rows, whose expressions read no column. A SELECT with no FROM reads one row with no columns.
type Values struct {
	Columns []Column
	Rows    [][]Expr
}

// OneRow returns the input of a SELECT with no FROM.
func OneRow() Node { return &Values{Rows: [][]Expr{{}}} }

// Series is generate_series over integers or timestamps, in even steps. Its expressions are constants and not NULL.
// They have the column's type, except that the step between timestamps is an interval.
type Series struct {
	Column            Column
	Start, Stop, Step Expr
}

func (n *Scan) Output() []Column     { return n.Columns }
func (n *FileScan) Output() []Column { return n.Columns }
func (n *Values) Output() []Column   { return n.Columns }
func (n *Series) Output() []Column   { return []Column{n.Column} }

func (n *Scan) Inputs() []Node     { return nil }
func (n *FileScan) Inputs() []Node { return nil }
func (n *Values) Inputs() []Node   { return nil }
func (n *Series) Inputs() []Node   { return nil }

func (n *Scan) WithInputs([]Node) Node     { return n }
func (n *FileScan) WithInputs([]Node) Node { return n }
func (n *Values) WithInputs([]Node) Node   { return n }
func (n *Series) WithInputs([]Node) Node   { return n }

func (n *Scan) Exprs() []Expr     { return nil }
func (n *FileScan) Exprs() []Expr { return nil }
func (n *Values) Exprs() []Expr   { return slices.Concat(n.Rows...) }
func (n *Series) Exprs() []Expr   { return []Expr{n.Start, n.Stop, n.Step} }

// Only returns the scan of just those of its columns that are in the set.
func (n *FileScan) Only(set ColumnSet) *FileScan {
	return &FileScan{n.Files, n.Alias, set.Pick(n.Columns), PickAlong(n.Fields, n.Columns, set)}
}
