package types

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tenondb/tenon/internal/sqlerr"
)

var typesByName = map[string]Type{
	"bool": {ID: Bool}, "int2": {ID: SmallInt}, "int4": {ID: Int}, "int8": {ID: BigInt}, "float4": {ID: Real}, "float8": {ID: Double},
	"numeric": {ID: Numeric}, "numeric(5,2)": {ID: Numeric, Size: 5, Scale: 2}, "numeric(3,-2)": {ID: Numeric, Size: 3, Scale: -2}, "numeric(38,38)": {ID: Numeric, Size: 38, Scale: 38},
	"varchar(3)": {ID: Varchar, Size: 3}, "char(3)": {ID: Char, Size: 3}, "date": {ID: Date}, "timestamp": {ID: Timestamp}, "interval": {ID: Interval},
}

// Each line of testdata/text.txt is a type and an input, then " => ", then PostgreSQL 15's output for it, or its error.
func TestTextAgreesWithPostgreSQL(t *testing.T) {
	content, err := os.ReadFile("testdata/text.txt")
	if err != nil || len(content) == 0 {
		t.Fatal("no test data", err)
	}
	for line := range strings.Lines(string(content)) {
		literal, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		name, input, _ := strings.Cut(literal, " ")
		v, err := Parse(typesByName[name], strings.Trim(input, "'"))
		got := "[" + v.String() + "]"
		if err != nil {
			got = fmt.Sprintf("%s %s", sqlerr.From(err).Code, err)
		} else if again, err := Parse(v.Type, v.String()); err != nil || again.String() != v.String() {
			t.Errorf("%s does not read back: %s, %v", v, again, err)
		}
		if got != want {
			t.Errorf("%s\n got: %s\nwant: %s", literal, got, want)
		}
	}
}

func TestNumericsThatCannotBeHeldAreRefused(t *testing.T) {
	for input, want := range map[string]sqlerr.Code{
		"NaN": sqlerr.FeatureNotSupported, "-Infinity": sqlerr.FeatureNotSupported,
		"1e38": sqlerr.NumericValueOutOfRange, "1e99999999999999999999": sqlerr.NumericValueOutOfRange,
		"1e-20000": sqlerr.NumericValueOutOfRange, "0." + strings.Repeat("3", 39): sqlerr.NumericValueOutOfRange,
	} {
		if d, err := ParseDecimal([]byte(input)); err == nil || sqlerr.From(err).Code != want {
			t.Errorf("%s gives %s, %v; want %s", input, d, err, want)
		}
	}
}

func roundTrip[T any](t *testing.T, text string, parse func([]byte) (T, error), write func([]byte, T) []byte) {
	input, out := []byte(text), make([]byte, 0, 100)
	allocations := testing.AllocsPerRun(10, func() {
		v, err := parse(input)
		if err != nil {
			t.Fatal(err)
		}
		out = write(out[:0], v)
	})
	if allocations > 0 {
		t.Errorf("%s takes %v allocations", text, allocations)
	}
}

func TestTextDoesNotAllocate(t *testing.T) {
	roundTrip(t, " Yes", ParseBool, AppendBool)
	roundTrip(t, "-12345", func(text []byte) (int64, error) { return ParseInt(text, Int) }, AppendInt)
	roundTrip(t, "1e23", func(text []byte) (float64, error) { return ParseFloat(text, Double) }, func(out []byte, f float64) []byte { return AppendFloat(out, f, Double) })
	roundTrip(t, "123456789012345678901234567.89e-3", ParseDecimal, AppendDecimal)
	roundTrip(t, "Jan 8, 1999", ParseDate, AppendDate)
	roundTrip(t, "1999-01-08T04:05:06.789+02:00", ParseTimestamp, AppendTimestamp)
	roundTrip(t, "1999-07-08 04:05 america/new_york", func(text []byte) (int64, error) { return ParseMoment(text, TimestampTZ) }, AppendTimestampTZ)
	roundTrip(t, "1.5 years 3 days 04:05:06 ago", ParseInterval, AppendInterval)
}

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	for date := int64(minDate); date <= maxDate; date += 1 + max(date, -date)/20000 {
		year, month, day := time.Unix(date*86400, 0).UTC().Date()
		want := Civil{int64(year), int64(month), int64(day)}
		if got := CivilOf(date); got != want || !want.IsValid() || want.Date() != date {
			t.Fatalf("day %d is %v, want %v, which counts to %d", date, got, want, want.Date())
		}
	}
}
