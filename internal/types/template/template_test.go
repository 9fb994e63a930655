package template

import (
	"testing"

	"github.com/tenondb/tenon/internal/types"
)

// The scripts in sqltest compare what formats give with PostgreSQL.

func TestFormatsDoNotAllocate(t *testing.T) {
	moment, out := CompileTime("Dy, FMDDth Month YYYY HH12:MI:SS.MS am"), make([]byte, 0, 200)
	number, err := CompileNumber("FM999,990.00PR")
	if err != nil {
		t.Fatal(err)
	}
	allocations := testing.AllocsPerRun(10, func() {
		if back, err := moment.ParseTimestamp(moment.AppendTimestamp(out, types.Year2000, "")); err != nil || back != types.Year2000 {
			t.Fatal("a timestamp does not read back:", back, err)
		}
		text, err := number.AppendDecimal(number.AppendFloat(out, 1.5, types.Double), types.NewDecimal(-1234567, 3))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := number.Extract(text, text); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// FuzzAnyFormatEnds checks that nothing panics, whatever the format and the input.
func FuzzAnyFormatEnds(f *testing.F) {
	f.Add("FMDDth Mon Y,YYY TZH:TZM \"a\\\"", "3rd jan 2,024 -05:30", int64(0))
	f.Add("IYYY IW ID CC J RM A.M.", "2024 1 1 21", int64(-1<<62))
	f.Add("FMS9G990D09th", "-1,234.5", int64(5))
	f.Add("9V99RN", "é", int64(3999))
	f.Add("9.9EEEE", "", int64(-1<<63))
	f.Fuzz(func(_ *testing.T, format, text string, n int64) {
		moment := CompileTime(format)
		_, _ = moment.ParseTimestamp([]byte(text))
		_, _ = moment.AppendInterval(nil, types.Duration{Months: int32(n), Days: int32(n >> 8), Micros: n})
		if types.Timestamp.Holds(n) {
			moment.AppendTimestamp(nil, n, "UTC")
		}
		if number, err := CompileNumber(format); err == nil {
			_, _ = number.Extract(nil, []byte(text))
			_, _ = number.AppendDecimal(nil, types.NewDecimal(n, int32(len(text))))
			number.AppendFloat(nil, float64(n)/float64(len(text)), types.Double)
		}
	})
}
