package parquet

import (
	"encoding/hex"
	"math"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

func cellsOf[T any](cell func(T) pq.Value, values ...T) (cells []pq.Value) {
	for _, value := range values {
		cells = append(cells, cell(value))
	}
	return cells
}

func int32s(values ...int32) []pq.Value { return cellsOf(pq.Int32Value, values...) }
func int64s(values ...int64) []pq.Value { return cellsOf(pq.Int64Value, values...) }

func fromHex(cell func([]byte) pq.Value, digits ...string) []pq.Value {
	return cellsOf(func(digits string) pq.Value {
		data, _ := hex.DecodeString(digits)
		return cell(data)
	}, digits...)
}

func fixed(digits ...string) []pq.Value  { return fromHex(pq.FixedLenByteArrayValue, digits...) }
func arrays(digits ...string) []pq.Value { return fromHex(pq.ByteArrayValue, digits...) }

func TestTypes(t *testing.T) {
	d := newTestDecoder(t)
	for _, c := range []struct {
		node          pq.Node
		cells         []pq.Value
		sqlType, want string
	}{
		{pq.Leaf(pq.BooleanType), cellsOf(pq.BooleanValue, true, false), "boolean", "t|f"},
		{pq.Int(8), int32s(-128, 127), "smallint", "-128|127"},
		{pq.Int(16), int32s(-32768, 32767), "smallint", "-32768|32767"},
		{pq.Int(32), int32s(math.MinInt32, math.MaxInt32), "integer", "-2147483648|2147483647"},
		{pq.Int(64), int64s(math.MinInt64, math.MaxInt64), "bigint", "-9223372036854775808|9223372036854775807"},
		{pq.Uint(8), int32s(255), "smallint", "255"},
		{pq.Uint(16), int32s(65535), "integer", "65535"},
		{pq.Uint(32), int32s(-1, 1), "bigint", "4294967295|1"},
		{pq.Uint(64), int64s(1, -1), "numeric(20,0)", "1|18446744073709551615"},
		{pq.Leaf(pq.FloatType), cellsOf(pq.FloatValue, 0.1, float32(math.Inf(-1))), "real", "0.1|-Infinity"},
		{pq.Leaf(pq.DoubleType), cellsOf(pq.DoubleValue, 0.1, math.NaN()), "double precision", "0.1|NaN"},
		{pq.String(), arrays("", "c3a9", "61"), "text", "|é|a"},
		{pq.Enum(), arrays("61"), "text", "a"},
		{pq.JSON(), arrays("7b7d"), "text", "{}"},
		{pq.UUID(), fixed("00112233445566778899aabbccddeeff"), "uuid", "00112233-4455-6677-8899-aabbccddeeff"},
		{pq.Leaf(pq.ByteArrayType), arrays("", "00ff"), "bytea", `\x|\x00ff`},
		{pq.Leaf(pq.FixedLenByteArrayType(3)), fixed("0001ff", "616263"), "bytea", `\x0001ff|\x616263`},
		{pq.Time(pq.Millisecond), int32s(0, 86399999), "time without time zone", "00:00:00|23:59:59.999"},
		{pq.Time(pq.Microsecond), int64s(1, 86400000000), "time without time zone", "00:00:00.000001|24:00:00"},
		{pq.Time(pq.Nanosecond), int64s(3600000001999), "time without time zone", "01:00:00.000001"},
		{pq.TimestampAdjusted(pq.Microsecond, false), int64s(1), "timestamp without time zone", "1970-01-01 00:00:00.000001"},
		{pq.Decimal(2, 9, pq.Int32Type), int32s(-5, 999999999), "numeric(9,2)", "-0.05|9999999.99"},
		{pq.Decimal(4, 18, pq.Int64Type), int64s(-123456789012345678), "numeric(18,4)", "-12345678901234.5678"},
		{pq.Decimal(1, 6, pq.FixedLenByteArrayType(3)), fixed("ffffff", "010000"), "numeric(6,1)", "-0.1|6553.6"},
		{pq.Decimal(0, 20, pq.FixedLenByteArrayType(9)), fixed("fffffffffffffffffe", "010000000000000000"), "numeric(20,0)", "-2|18446744073709551616"},
		{
			pq.Decimal(2, 38, pq.FixedLenByteArrayType(16)), fixed("00000000000000000000000000000064", "4b3b4ca85a86c47a098a223fffffffff"),
			"numeric(38,2)", "1.00|" + strings.Repeat("9", 36) + ".99",
		},
		{pq.Decimal(2, 30, pq.ByteArrayType), arrays("80", "0080", strings.Repeat("ff", 20)), "numeric(30,2)", "-1.28|1.28|-0.01"},
		{pq.Date(), int32s(-1, 19782), "date", "1969-12-31|2024-02-29"},
		{pq.Timestamp(pq.Millisecond), int64s(-1, 86400000), "timestamp with time zone", "1969-12-31 23:59:59.999+00|1970-01-02 00:00:00+00"},
		{pq.Date(), int32s(-math.MaxInt32, 0, math.MaxInt32), "date", "-infinity|1970-01-01|infinity"},
		{pq.Timestamp(pq.Millisecond), int64s(-math.MaxInt64, 1, math.MaxInt64), "timestamp with time zone", "-infinity|1970-01-01 00:00:00.001+00|infinity"},
		{pq.Timestamp(pq.Microsecond), int64s(1), "timestamp with time zone", "1970-01-01 00:00:00.000001+00"},
		{pq.Timestamp(pq.Nanosecond), int64s(-1, 1999), "timestamp with time zone", "1969-12-31 23:59:59.999999+00|1970-01-01 00:00:00.000001+00"},
		{pq.Leaf(pq.Int96Type), cellsOf(pq.Int96Value, deprecated.Int96{1_500_000_000, 0, 2451545}), "timestamp without time zone", "2000-01-01 00:00:01.5"},
		{pq.IntervalNode(), fixed("0e00000003000000dc050000"), "interval", "1 year 2 mons 3 days 00:00:01.5"},
		{pq.Int(32), []pq.Value{{}, {}}, "integer", "NULL|NULL"},
	} {
		t.Run(c.node.Type().String(), func(t *testing.T) {
			want := strings.Split(c.want+"|NULL", "|")
			for _, node := range []pq.Node{pq.Encoded(c.node, &pq.Plain), pq.Encoded(c.node, &pq.RLEDictionary)} {
				f := open(t, encode(t, pq.Optional(node), append(c.cells, pq.NullValue())))
				if got := f.Columns()[0].Type.String(); got != c.sqlType {
					t.Errorf("the type is %s, want %s", got, c.sqlType)
				}
				expectColumn(t, d, f, 1, want)
				expectColumn(t, d, f, vector.MaxRows, want)
			}
		})
	}
}

func TestHalfPrecision(t *testing.T) {
	halves := []uint16{0x3c00, 0xc000, 0x7bff, 0x0001, 0x8000, 0xfc00, 0x7e00}
	v, err := convertHalves(vector.NewArena(), values{count: len(halves), data: kernel.Cast[byte](halves)})
	must(t, err)
	for i, want := range []float64{1, -2, 65504, 0x1p-24, math.Copysign(0, -1), math.Inf(-1), math.NaN()} {
		if got := v.Floats()[i]; math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("%#04x is %v, want %v", halves[i], got, want)
		}
	}
}

func TestValuesThatTheTypeCannotHold(t *testing.T) {
	for _, c := range []struct {
		node  pq.Node
		cells []pq.Value
		code  sqlerr.Code
	}{
		{pq.String(), arrays("ff"), sqlerr.CharacterNotInRepertoire},
		{pq.String(), arrays("c3", "a9"), sqlerr.CharacterNotInRepertoire},
		{pq.Int(16), int32s(32768), sqlerr.NumericValueOutOfRange},
		{pq.Decimal(0, 2, pq.Int32Type), int32s(-100), sqlerr.NumericValueOutOfRange},
		{pq.Decimal(0, 38, pq.FixedLenByteArrayType(16)), fixed("80000000000000000000000000000000"), sqlerr.NumericValueOutOfRange},
		{pq.Decimal(0, 38, pq.ByteArrayType), arrays("01" + strings.Repeat("00", 16)), sqlerr.NumericValueOutOfRange},
		{pq.Time(pq.Millisecond), int32s(-1), sqlerr.DatetimeFieldOverflow},
		{pq.Date(), int32s(-3_000_000), sqlerr.DatetimeFieldOverflow},
		{pq.Timestamp(pq.Millisecond), int64s(1 << 60), sqlerr.DatetimeFieldOverflow},
		{pq.Leaf(pq.Int96Type), cellsOf(pq.Int96Value, deprecated.Int96{0, 0, math.MaxInt32}), sqlerr.DatetimeFieldOverflow},
	} {
		_, err := readAll(t, newTestDecoder(t), open(t, encode(t, c.node, c.cells)), 0, 10)
		expectCode(t, err, c.code)
	}
}
