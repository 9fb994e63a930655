package kernel

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestDivisorAgreesWithDivision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		power := int64(1) << rapid.IntRange(2, 62).Draw(t, "exponent")
		for _, by := range []int64{2, power - 1, power, power + 1, math.MaxInt64, rapid.Int64Min(2).Draw(t, "divisor")} {
			last := math.MaxInt64 / by * by
			values := append(rapid.SliceOf(rapid.Int64()).Draw(t, "values"), math.MinInt64, math.MaxInt64, last, last-1, -last, 1-last, by/2, -by/2)
			quotients, remainders, rounded := make([]int64, len(values)), make([]int64, len(values)), make([]int64, len(values))
			divisor := NewDivisor(by)
			divisor.Quotients(quotients, values)
			divisor.Remainders(remainders, values)
			divisor.RoundedQuotients(rounded, values)
			for i, value := range values {
				nearest := value / by
				if rest := max(value%by, -(value % by)); rest >= by-rest {
					nearest += value>>63 | 1
				}
				if quotients[i] != value/by || remainders[i] != value%by || rounded[i] != nearest {
					t.Fatalf("%d / %d gives %d, remainder %d, rounded %d", value, by, quotients[i], remainders[i], rounded[i])
				}
			}
		}
	})
}
