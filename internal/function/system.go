package function

import (
	"runtime"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// addInspections registers the functions that describe values, and the engine itself.
func (r registry) addInspections() {
	const text = types.Text
	for name, answer := range map[string]string{
		// Clients read the dialect's version from the start of this.
		"version":          "PostgreSQL 15.0 (Tenon) on " + runtime.GOARCH + "-" + runtime.GOOS,
		"current_database": "tenon",
		"current_schema":   "public",
		"current_user":     "tenon",
		"session_user":     "tenon",
	} {
		r.add(name, text, writing(func(out []byte, _ row) ([]byte, error) { return append(out, answer...), nil }))
	}
	r.addVariadic("num_nulls", types.Int, countingNulls(true), anyType)
	r.addVariadic("num_nonnulls", types.Int, countingNulls(false), anyType)
	r.markInfallible("num_nulls", "num_nonnulls")
	r.add("pg_size_pretty", text, writing(appendSize), types.BigInt)
	r.add("pg_size_pretty", text, writing(appendSize), types.Numeric)
}

func countingNulls(wanted bool) func([]types.Type) Kernel {
	return func([]types.Type) Kernel {
		return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
			counts := vector.Zeroed[int64](a, rows)
			for _, arg := range args {
				nulls := a.Nulls(arg)
				for i := range counts {
					counts[i] += int64(kernel.Bit((nulls != nil && nulls[i]) == wanted))
				}
			}
			return vector.Over(a, vector.Int, counts, rows), nil
		}
	}
}

// appendSize writes bytes in the least unit of which there are fewer than 10,240.
func appendSize(out []byte, r row) (_ []byte, err error) {
	size, unit := r.decimal(0), " bytes"
	for i, larger := range [...]string{" kB", " MB", " GB", " TB", " PB"} {
		if err != nil || size.Abs().Compare(types.NewDecimal(10<<10, 0)) < 0 {
			break
		}
		var halves types.Decimal
		if halves, err = wholeQuotient(r.decimal(0), types.NewDecimal(512<<(10*i), 0)); err == nil {
			halves.Coefficient = halves.Coefficient.Add(types.NewInt128(int64(halves.Sign())))
			size, err = wholeQuotient(halves, types.NewDecimal(2, 0))
		}
		unit = larger
	}
	return append(types.AppendDecimal(out, size), unit...), err
}
