// Package compare judges what Tenon did with a query by what PostgreSQL did.
//
// Columns must have the same names and types. Values must have the same text, but for floats, whose sums depend on
// the order of addition.
package compare

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/sqltest"
)

// Verdict is how a query went.
type Verdict uint8

// The verdicts. Judge gives those up to Crashed; the rest take a closer look at a query that seems wrong.
const (
	Agrees Verdict = iota
	Refused
	Failed
	Wrong
	TimedOut
	Crashed
	// Undetermined is a different answer to a query to which PostgreSQL itself gives several.
	Undetermined
	// Diverged is a difference over a table or function that an earlier statement left different.
	Diverged
	Verdicts
)

func (v Verdict) String() string {
	return [...]string{"agree", "refused", "error", "wrong", "timeout", "crash", "undetermined", "diverged"}[v]
}

// Finding is a verdict and its reason.
type Finding struct {
	Verdict Verdict
	Cause   string
}

// Rules say what an answer is free to vary.
type Rules struct {
	// Ordered demands the very same sequence of rows.
	Ordered bool
	// AnySpelling takes 1.0 for 1.00, and a char for one with more blanks. Which of two equal values stands for
	// a group is not determined.
	AnySpelling bool
}

// Judge compares Tenon's outcome with an answer from PostgreSQL.
func (rules Rules) Judge(got, want *sqltest.Outcome) Finding {
	switch {
	case got.Err != nil:
		return Failure(got.Err)
	case !slices.Equal(got.Columns, want.Columns):
		return wrong("columns %v, want %v", got.Columns, want.Columns)
	case got.Cut || want.Cut:
		return Finding{Failed, "too many rows to compare"}
	case len(got.Rows) != len(want.Rows):
		return wrong("%d rows, want %d", len(got.Rows), len(want.Rows))
	}
	m := rules.Matcher(want.Columns)
	for i := range got.Rows {
		if m.equal(got.Rows[i], want.Rows[i]) {
			continue
		}
		if stray, found := m.Stray(got.Rows, want.Rows); found {
			return wrong("stray row %s", show(stray))
		}
		if rules.Ordered {
			return wrong("out of order: row %d is %s, want %s", i+1, show(got.Rows[i]), show(want.Rows[i]))
		}
		break
	}
	return Finding{}
}

// Failure classifies an error of Tenon's.
func Failure(err *sqlerr.Error) Finding {
	f := Finding{Failed, string(err.Code) + " " + err.Message}
	switch err.Code {
	case sqlerr.FeatureNotSupported:
		f.Verdict = Refused
	case sqlerr.QueryCanceled:
		f.Verdict = TimedOut
	case sqlerr.InternalError:
		f.Verdict = Crashed
	}
	return f
}

func wrong(format string, args ...any) Finding { return Finding{Wrong, fmt.Sprintf(format, args...)} }

func show(row sqltest.Row) string {
	return "(" + strings.ReplaceAll(strings.Join(row, " | "), sqltest.Null, "NULL") + ")"
}

// Matcher compares the rows of one result.
type Matcher []column

type column struct {
	// tolerance is relative, and zero for all but floats.
	tolerance            float64
	anyScale, anyPadding bool
}

// Matcher returns the matcher for columns given as name:type.
func (rules Rules) Matcher(columns []string) Matcher {
	m := make(Matcher, len(columns))
	for i, c := range columns {
		switch c[strings.LastIndexByte(c, ':')+1:] {
		case "float4":
			m[i].tolerance = 1e-5
		case "float8":
			m[i].tolerance = 1e-11
		case "numeric":
			m[i].anyScale = rules.AnySpelling
		case "bpchar":
			m[i].anyPadding = rules.AnySpelling
		}
	}
	return m
}

// exact returns the part of a value that must match to the byte.
func (c column) exact(value string) string {
	switch {
	case c.tolerance > 0:
		return ""
	case c.anyPadding:
		return strings.TrimRight(value, " ")
	case c.anyScale && strings.Contains(value, "."):
		return strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
	}
	return value
}

func (c column) equal(a, b string) bool {
	if a == b || c.tolerance == 0 {
		return c.exact(a) == c.exact(b)
	}
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && math.Abs(x-y) <= c.tolerance*min(math.Abs(x), math.Abs(y), math.MaxFloat64)
}

func (m Matcher) equal(a, b sqltest.Row) bool {
	for i, c := range m {
		if !c.equal(a[i], b[i]) {
			return false
		}
	}
	return true
}

func (m Matcher) key(row sqltest.Row) string {
	var key strings.Builder
	for i, c := range m {
		key.WriteString(c.exact(row[i]))
		key.WriteString("\x00,")
	}
	return key.String()
}

// Stray pairs each row with a different one of pool, and returns one that is left without a partner.
// The rows of pool may have further columns.
func (m Matcher) Stray(rows, pool []sqltest.Row) (stray sqltest.Row, found bool) {
	// With both sides sorted, a partner is nearly always the first that is left in its bucket.
	buckets := map[string][]sqltest.Row{}
	for _, row := range slices.SortedFunc(slices.Values(pool), slices.Compare) {
		key := m.key(row)
		buckets[key] = append(buckets[key], row)
	}
	for _, row := range slices.SortedFunc(slices.Values(rows), slices.Compare) {
		key := m.key(row)
		bucket := buckets[key]
		partner := slices.IndexFunc(bucket, func(other sqltest.Row) bool { return m.equal(row, other) })
		if partner < 0 {
			return row, true
		}
		copy(bucket[1:], bucket[:partner])
		buckets[key] = bucket[1:]
	}
	return nil, false
}
