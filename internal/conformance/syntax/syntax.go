// Package syntax is SQL text as a tree that can be shrunk.
//
// The tree knows no grammar. Whoever builds it says which parts may be left out, and which may stand for one another.
// Many such changes give invalid SQL, which the test of the shrinker is to reject.
package syntax

import "strings"

// Node is a piece of text. One node may be in several places, which then change together.
type Node struct {
	// text has a hole for each part. In a list it is the separator.
	text  string
	parts []*Node
	list  bool
	role  *Role
	bond  *Bond
}

const hole = "$"

// Role is a set of nodes that may stand for one another, such as the expressions of one type.
type Role struct {
	// Simplest are texts that may stand for any of them.
	Simplest []string
}

// Bond ties optional nodes that can be left out only together, such as a column and the sort key that names it.
type Bond struct{ dropped bool }

// New returns text with each $ filled by the next part.
func New(text string, parts ...*Node) *Node { return &Node{text: text, parts: parts} }

// New returns a node that has the role.
func (r *Role) New(text string, parts ...*Node) *Node {
	return &Node{text: text, parts: parts, role: r}
}

// List joins items. A list that is left with none takes the nearest optional node around it away too.
func List(separator string, items ...*Node) *Node {
	return &Node{text: separator, parts: items, list: true}
}

// Optional returns a node that may be left out.
func Optional(text string, parts ...*Node) *Node { return new(Bond).Optional(text, parts...) }

// Optional returns a node that is left out with the others of the bond, and never if the bond is nil.
func (b *Bond) Optional(text string, parts ...*Node) *Node {
	return &Node{text: text, parts: parts, bond: b}
}

// String returns the text as it stands. A nil node has none.
func (n *Node) String() string {
	text, _ := n.append(nil)
	return string(text)
}

// append adds nothing, and is not whole, if the node needs a list that is empty.
func (n *Node) append(text []byte) (_ []byte, whole bool) {
	switch {
	case n.absent():
		return text, true
	case n.list:
		return n.appendList(text)
	}
	start, rest := len(text), n.text
	for _, part := range n.parts {
		var before string
		before, rest, _ = strings.Cut(rest, hole)
		if text, whole = part.append(append(text, before...)); !whole {
			return text[:start], n.bond != nil
		}
	}
	return append(text, rest...), true
}

func (n *Node) appendList(text []byte) (_ []byte, whole bool) {
	start := len(text)
	for _, item := range n.parts {
		end := len(text)
		if end > start {
			text = append(text, n.text...)
		}
		itemStart := len(text)
		if text, whole = item.append(text); !whole {
			return text[:start], false
		}
		if len(text) == itemStart {
			text = text[:end]
		}
	}
	return text, len(text) > start
}

func (n *Node) absent() bool { return n == nil || n.bond != nil && n.bond.dropped }
