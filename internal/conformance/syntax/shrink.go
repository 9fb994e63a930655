package syntax

// Shrink changes a tree in place, from the root down, and keeps each change that shortens it and after which keep
// returns true. It reports whether it kept any: if so, another pass may find more.
func Shrink(root *Node, keep func() bool) (shrunk bool) {
	s := shrinker{root: root, keep: keep, length: len(root.String()), tried: map[*Bond]bool{}}
	before := s.length
	s.visit(root)
	return s.length < before
}

type shrinker struct {
	root   *Node
	keep   func() bool
	length int
	tried  map[*Bond]bool
}

func (s *shrinker) visit(n *Node) {
	if n.absent() {
		return
	}
	if n.bond != nil && !s.tried[n.bond] {
		s.tried[n.bond], n.bond.dropped = true, true
		if s.better() {
			return
		}
		n.bond.dropped = false
	}
	if n.role != nil {
		s.replace(n)
	}
	for _, part := range n.parts {
		s.visit(part)
	}
}

// replace tries the simplest texts of a node's role in its place, and then its descendants of that role.
func (s *shrinker) replace(n *Node) {
	var substitutes []*Node
	for _, text := range n.role.Simplest {
		substitutes = append(substitutes, New(text))
	}
	original := *n
	for _, substitute := range n.appendDescendants(substitutes, n.role) {
		if *n = *original.role.New(hole, substitute); s.better() {
			return
		}
	}
	*n = original
}

func (n *Node) appendDescendants(found []*Node, role *Role) []*Node {
	for _, part := range n.parts {
		if part.absent() {
			continue
		}
		if part.role == role {
			found = append(found, part)
		}
		found = part.appendDescendants(found, role)
	}
	return found
}

func (s *shrinker) better() bool {
	length := len(s.root.String())
	if length >= s.length || !s.keep() {
		return false
	}
	s.length = length
	return true
}
