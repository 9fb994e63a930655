package kernel

import "math"

// Sum adds up values, wrapping around on overflow.
func Sum(values []int64) int64 {
	var lanes [4]int64
	values = values[sumPrefix(&lanes, values):]
	a, b, c, d := lanes[0], lanes[1], lanes[2], lanes[3]
	for ; len(values) >= 8; values = values[8:] {
		a += values[0] + values[4]
		b += values[1] + values[5]
		c += values[2] + values[6]
		d += values[3] + values[7]
	}
	for _, value := range values {
		a += value
	}
	return a + b + c + d
}

// Least returns the least of values[i] ^ flip, or the greatest int64 if there are no values.
func Least(values []int64, flip int64) int64 {
	even, odd := int64(math.MaxInt64), int64(math.MaxInt64)
	for ; len(values) >= 2; values = values[2:] {
		even, odd = min(even, values[0]^flip), min(odd, values[1]^flip)
	}
	for _, value := range values {
		even = min(even, value^flip)
	}
	return min(even, odd)
}

// Neighbouring rows of fewGroups often share one, and each addition would wait for the last. So they take turns
// among four copies of the totals. See query 1 of the tpch suite.
const fewGroups = 16

type lanedTotals [4][fewGroups]int64

func (t *lanedTotals) addTo(totals []int64) {
	for group := range totals {
		totals[group] += t[0][group] + t[1][group] + t[2][group] + t[3][group]
	}
}

// SumByGroup adds values[i] to sums[groups[i]], wrapping around on overflow.
func SumByGroup(sums []int64, groups []uint32, values []int64) {
	if len(sums) <= fewGroups {
		var t lanedTotals
		for ; len(groups) >= 4 && len(values) >= 4; groups, values = groups[4:], values[4:] {
			t[0][groups[0]%fewGroups] += values[0]
			t[1][groups[1]%fewGroups] += values[1]
			t[2][groups[2]%fewGroups] += values[2]
			t[3][groups[3]%fewGroups] += values[3]
		}
		t.addTo(sums)
	}
	values = values[:len(groups)]
	for i, group := range groups {
		*At(sums, group) += values[i]
	}
}

// LeastByGroup lowers least[groups[i]] to values[i] ^ flip.
func LeastByGroup(least []int64, groups []uint32, values []int64, flip int64) {
	values = values[:len(groups)]
	for i, group := range groups {
		slot := At(least, group)
		*slot = min(*slot, values[i]^flip)
	}
}

// CountByGroup adds one to counts[groups[i]].
func CountByGroup(counts []int64, groups []uint32) {
	if len(counts) <= fewGroups {
		var t lanedTotals
		for ; len(groups) >= 4; groups = groups[4:] {
			t[0][groups[0]%fewGroups]++
			t[1][groups[1]%fewGroups]++
			t[2][groups[2]%fewGroups]++
			t[3][groups[3]%fewGroups]++
		}
		t.addTo(counts)
	}
	for _, group := range groups {
		*At(counts, group)++
	}
}

// CountByGroupWhere is CountByGroup for the rows in which mask equals want.
func CountByGroupWhere(counts []int64, groups []uint32, mask []bool, want bool) {
	mask = mask[:len(groups)]
	for i, group := range groups {
		*At(counts, group) += int64(Bit(mask[i] == want))
	}
}

// Replace copies values, with replacement wherever mask is true.
func Replace(out, values []int64, mask []bool, replacement int64) {
	out, mask = out[:len(values)], mask[:len(values)]
	for i, value := range values {
		out[i] = value ^ (value^replacement)&-int64(Bit(mask[i]))
	}
}
