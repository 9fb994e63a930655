package memory

import (
	"math"
	"strconv"
	"strings"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// units are PostgreSQL's: each is 1,024 of the one before.
var units = []string{"B", "kB", "MB", "GB", "TB"}

// ParseSize reads a size such as "200MB" or "1.5 GB". A bare number is bytes.
func ParseSize(text string) (int64, error) {
	number := strings.TrimRight(text, "BbKkMmGgTt ")
	unit := strings.TrimSpace(text[len(number):])
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	for i, name := range units {
		size := math.Ldexp(amount, 10*i)
		if err == nil && (unit == "" || strings.EqualFold(unit, name)) && size >= 0 && size < math.MaxInt64 {
			return int64(size), nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidParameterValue, "invalid size %q", text).
		WithHint(`Valid units are "B", "kB", "MB", "GB" and "TB".`)
}

// FormatSize writes a size in the largest unit that keeps it whole or leaves it four digits, rounding up.
func FormatSize(size int64) string {
	unit := 0
	for ; unit < len(units)-1 && size > 0 && (size%1024 == 0 || size >= 10240); unit++ {
		size = (size-1)/1024 + 1
	}
	return strconv.FormatInt(size, 10) + units[unit]
}
