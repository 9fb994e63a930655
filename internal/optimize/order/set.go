package order

import (
	"iter"
	"math/bits"
	"slices"
)

// set is some of the numbers below a size, which is the same for any sets that meet. No test of sets allocates.
type set []uint64

func newSet(size int) set { return make(set, (size+63)/64) }

func (s set) has(i int) bool { return s[i>>6]>>(i&63)&1 != 0 }
func (s set) add(i int)      { s[i>>6] |= 1 << (i & 63) }
func (s set) remove(i int)   { s[i>>6] &^= 1 << (i & 63) }

func (s set) addAll(other set) {
	for i, word := range other {
		s[i] |= word
	}
}

func (s set) union(other set) set {
	union := slices.Clone(s)
	union.addAll(other)
	return union
}

func (s set) intersection(other set) set {
	common := slices.Clone(s)
	for i, word := range other {
		common[i] &= word
	}
	return common
}

func (s set) overlaps(other set) bool {
	for i, word := range s {
		if word&other[i] != 0 {
			return true
		}
	}
	return false
}

func (s set) within(other set) bool { return s.withinUnion(other, other) }

func (s set) withinUnion(a, b set) bool {
	for i, word := range s {
		if word&^(a[i]|b[i]) != 0 {
			return false
		}
	}
	return true
}

func (s set) count() (count int) {
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// first returns the least member, or -1.
func (s set) first() int {
	for i := range s.all() {
		return i
	}
	return -1
}

// all yields the members in ascending order. The one just yielded may be removed.
func (s set) all() iter.Seq[int] { return s.shared(s) }

// shared is all for the members of both sets.
func (s set) shared(other set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for word &= other[i]; word != 0; word &= word - 1 {
				if !yield(i<<6 | bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
