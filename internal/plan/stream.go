package plan

// StreamKind says where a stream sends each row.
type StreamKind uint8

// The streams.
const (
	// Gather sends every row to the coordinator.
	Gather StreamKind = iota
	// Redistribute sends a row to the data node to which its keys hash.
	Redistribute
	// Broadcast sends every row to every data node.
	Broadcast
)

// Site is where a fragment runs: a data node's index, or one of the constants below.
type Site int

// The sites that are not one data node.
const (
	AllNodes    Site = -1
	Coordinator Site = -2
)

// Stream moves rows between nodes. The plan beneath it is a fragment of its own.
type Stream struct {
	Input Node
	Kind  StreamKind
	// From is where Input runs.
	From Site
	// Keys are those of a Redistribute.
	Keys []Expr
	// Shipped marks the Gather of a statement that runs whole on the data nodes.
	Shipped bool
}

// HashShare cuts a replica down to the rows whose keys hash to this node: a Redistribute that moves nothing.
type HashShare struct {
	Input Node
	Keys  []Expr
}

// StreamID identifies a stream within one statement.
type StreamID int32

// Receive stands for a Stream in the fragment that reads it.
type Receive struct {
	Stream  StreamID
	Columns []Column
}

func (n *Stream) Output() []Column    { return n.Input.Output() }
func (n *HashShare) Output() []Column { return n.Input.Output() }
func (n *Receive) Output() []Column   { return n.Columns }

func (n *Stream) Inputs() []Node    { return []Node{n.Input} }
func (n *HashShare) Inputs() []Node { return []Node{n.Input} }
func (n *Receive) Inputs() []Node   { return nil }

func (n *Stream) WithInputs(in []Node) Node    { return &Stream{in[0], n.Kind, n.From, n.Keys, n.Shipped} }
func (n *HashShare) WithInputs(in []Node) Node { return &HashShare{in[0], n.Keys} }
func (n *Receive) WithInputs([]Node) Node      { return n }

func (n *Stream) Exprs() []Expr    { return n.Keys }
func (n *HashShare) Exprs() []Expr { return n.Keys }
func (n *Receive) Exprs() []Expr   { return nil }
