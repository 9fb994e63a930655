package plan

import (
	"bytes"
	"encoding/gob"
	"math"
	"sync"

	"github.com/tenondb/tenon/internal/types"
)

// Fragment is a part of a plan with no stream inside it. Its rows go to a stream, to a table, to the
// SharedScans of other fragments at its site or, if it has none of those, to the client.
type Fragment struct {
	Root  Node
	Site  Site
	Send  *Send
	Write *Table
	Keep  SharedID
}

// IsRoot reports whether the fragment's rows are the statement's, and not another fragment's input.
func (f *Fragment) IsRoot() bool { return f.Send == nil && f.Keep == 0 }

// Send is the sending end of a stream.
type Send struct {
	Stream StreamID
	Kind   StreamKind
	Keys   []Expr
}

// Cut splits a plan that runs at site at its streams, and at the definitions that run apart. The last fragment holds the root.
func Cut(root Node, site Site) (fragments []*Fragment) {
	root = Transform(root, func(n Node) Node {
		if with, ok := n.(*With); ok && with.Apart {
			fragments = append(fragments, &Fragment{Root: with.Definition, Site: with.Site, Keep: with.ID})
			return with.Body
		}
		stream, ok := n.(*Stream)
		if !ok {
			return n
		}
		id := StreamID(len(fragments))
		fragments = append(fragments, &Fragment{Root: stream.Input, Site: stream.From, Send: &Send{id, stream.Kind, stream.Keys}})
		return &Receive{id, stream.Output()}
	})
	return append(fragments, &Fragment{Root: root, Site: site})
}

// Sites lists the single sites that s stands for among so many data nodes.
func (s Site) Sites(nodes int) []Site {
	if s != AllNodes {
		return []Site{s}
	}
	sites := make([]Site, nodes)
	for i := range sites {
		sites[i] = Site(i)
	}
	return sites
}

// Destination returns where a stream of this kind is read.
func (k StreamKind) Destination() Site {
	if k == Gather {
		return Coordinator
	}
	return AllNodes
}

var registerTypes = sync.OnceFunc(func() {
	for _, n := range []Node{
		&Scan{}, &FileScan{}, &Values{}, &Series{}, &Receive{},
		&Filter{}, &RuntimeFilter{}, &HashShare{}, &Project{}, &Join{}, &Aggregate{}, &Sort{}, &Limit{},
		&Window{}, &Generate{}, &Append{}, &With{}, &SharedScan{}, &Recursive{}, &Materialize{},
	} {
		gob.Register(n)
	}
	for _, e := range []Expr{
		Column{}, &Const{}, &Call{}, &Cast{}, &Compare{}, &And{}, &Or{}, &Not{}, &IsNull{}, &Case{}, &Coalesce{}, &InList{}, &NodeOf{},
	} {
		gob.Register(e)
	}
})

// Encode serializes the fragment for a process of the same version.
func (f *Fragment) Encode() ([]byte, error) {
	registerTypes()
	return encode(f)
}

// DecodeFragment reverses Encode.
func DecodeFragment(encoded []byte) (*Fragment, error) {
	registerTypes()
	return decode[Fragment](encoded)
}

// exactConst carries a float's bits, since gob drops the sign of zero.
type exactConst struct {
	Value types.Value
	Float uint64
}

// GobEncode implements gob.GobEncoder.
func (e *Const) GobEncode() ([]byte, error) {
	return encode(&exactConst{e.Value, math.Float64bits(e.Value.Float)})
}

// GobDecode implements gob.GobDecoder.
func (e *Const) GobDecode(encoded []byte) error {
	exact, err := decode[exactConst](encoded)
	e.Value = exact.Value
	e.Value.Float = math.Float64frombits(exact.Float)
	return err
}

func encode[T any](value *T) ([]byte, error) {
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(value)
	return encoded.Bytes(), err
}

func decode[T any](encoded []byte) (*T, error) {
	value := new(T)
	return value, gob.NewDecoder(bytes.NewReader(encoded)).Decode(value)
}
