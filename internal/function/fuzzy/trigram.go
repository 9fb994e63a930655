package fuzzy

// A trigram is three symbols of a word, which has two blanks before it and one after. Words are made of ASCII
// letters, whose case is ignored, and digits.
type trigram uint16

const (
	alphabet = 1 + 10 + 26
	trigrams = alphabet * alphabet * alphabet
)

// symbols is zero, the blank, for a byte that is not part of a word.
var symbols = func() (table [256]trigram) {
	for i := range trigram(10) {
		table['0'+i] = 1 + i
	}
	for i := range trigram(26) {
		table['a'+i], table['A'+i] = 11+i, 11+i
	}
	return table
}()

// appendTrigrams appends those of a text, in order and with any repeats.
func appendTrigrams(out []trigram, text []byte) []trigram {
	var first, second trigram
	for _, c := range text {
		third := symbols[c]
		if second|third != 0 {
			out = append(out, (first*alphabet+second)*alphabet+third)
		}
		if first, second = second, third; third == 0 {
			first = 0
		}
	}
	if second != 0 {
		out = append(out, (first*alphabet+second)*alphabet)
	}
	return out
}

type trigramSet [(trigrams + 63) / 64]uint64

// count returns 1 for a member, and otherwise 0.
func (s *trigramSet) count(t trigram) int { return int(s[t/64] >> (t % 64) & 1) }

// add returns 1 if the trigram is new, and otherwise 0.
func (s *trigramSet) add(t trigram) int {
	added := 1 - s.count(t)
	s[t/64] |= 1 << (t % 64)
	return added
}

// empty removes all members, each of which is in the list.
func (s *trigramSet) empty(members []trigram) {
	for _, t := range members {
		s[t/64] = 0
	}
}

// Trigrams measures similarity to one text: the share of their trigrams that two texts have in common.
type Trigrams struct {
	own, other []trigram
	set, seen  trigramSet
	distinct   int
	// latest holds one more than the index in other at which each trigram of an extent last occurs.
	latest []int32
}

// Prepare sets the text.
func (m *Trigrams) Prepare(text []byte) {
	m.set.empty(m.own)
	m.own, m.distinct = appendTrigrams(m.own[:0], text), 0
	for _, t := range m.own {
		m.distinct += m.set.add(t)
	}
}

// extent counts the distinct trigrams in a stretch of the other text, and those of them that the prepared text has.
type extent struct{ start, distinct, shared int }

func (m *Trigrams) score(e extent) float32 {
	if e.shared == 0 {
		return 0
	}
	return float32(e.shared) / float32(m.distinct+e.distinct-e.shared)
}

// Similarity compares the text with all of another.
func (m *Trigrams) Similarity(other []byte) float32 {
	var all extent
	m.other = appendTrigrams(m.other[:0], other)
	for _, t := range m.other {
		added := m.seen.add(t)
		all.distinct, all.shared = all.distinct+added, all.shared+added&m.set.count(t)
	}
	m.seen.empty(m.other)
	return m.score(all)
}

// WordSimilarity compares the text with the stretch of another that is most like it. The search is greedy:
// each shared trigram ends a stretch, whose start then moves forward as far as that helps, and never back.
func (m *Trigrams) WordSimilarity(other []byte) (best float32) {
	if m.latest == nil {
		m.latest = make([]int32, trigrams)
	}
	m.other = appendTrigrams(m.other[:0], other)
	var current extent
	for i, t := range m.other {
		shared := m.set.count(t)
		if current.shared+shared == 0 {
			current.start = i + 1
			continue
		}
		if int(m.latest[t]) <= current.start {
			current.distinct, current.shared = current.distinct+1, current.shared+shared
		}
		if m.latest[t] = int32(i + 1); shared == 1 {
			current = m.shrunk(current, i)
			best = max(best, m.score(current))
		}
	}
	for _, t := range m.other {
		m.latest[t] = 0
	}
	return best
}

// shrunk returns the best of the extents that end at an index and start no earlier than e.
func (m *Trigrams) shrunk(e extent, last int) extent {
	best := e
	for e.start < last {
		t := m.other[e.start]
		if e.start++; int(m.latest[t]) == e.start {
			e.distinct, e.shared = e.distinct-1, e.shared-m.set.count(t)
			if m.score(e) > m.score(best) {
				best = e
			}
		}
	}
	return best
}
