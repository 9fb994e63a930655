package regex

import "slices"

// divider finds the groups within a match. Its slices are scratch space.
type divider struct {
	text    []byte
	divided bool

	ends     []int
	attempts []attempt
	// tried holds, for each position of a loop, one more than the fewest repetitions that have led there.
	tried []int
}

// attempt is a possible repetition of a loop's body, and how many there are up to and including it.
type attempt struct {
	span
	count int
}

// divide sets the groups of a node, which matches exactly the given part of the text.
func (d *divider) divide(n *node, part span, groups []span) {
	switch n.shape {
	case captured:
		groups[n.group] = part
		d.divide(n.parts[0], part, groups)
	case pair:
		for _, middle := range slices.Backward(d.endsOf(n.parts[0], part)) {
			if rest := (span{middle, part.to}); n.parts[1].automaton().spans(d.text, rest) {
				d.divide(n.parts[0], span{part.from, middle}, groups)
				d.divide(n.parts[1], rest, groups)
				return
			}
		}
	case choice:
		first := slices.IndexFunc(n.parts, func(branch *node) bool { return branch.automaton().spans(d.text, part) })
		d.divide(n.parts[first], part, groups)
	case loop:
		if body := n.parts[0]; part.from < part.to {
			d.divide(body, d.lastRepetition(n, part), groups)
		} else if body.prefers != shortest && body.automaton().spans(d.text, part) {
			d.divide(body, part, groups)
		}
	}
}

// endsOf returns where a node's match may end, the one that it prefers last. The next call reuses the result.
func (d *divider) endsOf(n *node, within span) []int {
	d.ends = d.ends[:0]
	n.automaton().scan(d.text, within, func(end int) bool { d.ends = append(d.ends, end); return true })
	if n.prefers == shortest {
		slices.Reverse(d.ends)
	}
	return d.ends
}

// lastRepetition cuts a part of the text into repetitions, none empty, each as its body prefers if the rest allows.
func (d *divider) lastRepetition(n *node, part span) span {
	d.tried = slices.Grow(d.tried[:0], part.to-part.from)[:part.to-part.from]
	clear(d.tried)
	d.attempts = d.attempts[:0]
	last := attempt{span: span{part.from, part.from}}
	for last.to < part.to {
		tried := &d.tried[last.to-part.from]
		if last.count != n.most && (*tried == 0 || n.most != unbounded && last.count+1 < *tried) {
			*tried = last.count + 1
			for _, end := range d.endsOf(n.parts[0], span{last.to, part.to}) {
				if end > last.to {
					d.attempts = append(d.attempts, attempt{span{last.to, end}, last.count + 1})
				}
			}
		}
		last, d.attempts = d.attempts[len(d.attempts)-1], d.attempts[:len(d.attempts)-1]
	}
	return last.span
}
