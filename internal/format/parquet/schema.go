package parquet

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// layout is how a supported column is stored.
type layout struct {
	leaf     int // which chunk of each row group
	optional bool
	physical format.Type
	width    int // bytes per value; zero for a byte array
	convert  converter
}

// readSchema finds the top-level fields in the depth-first list of a schema's nodes, and returns how many leaves it has.
func (f *File) readSchema(nodes []format.SchemaElement) (leaves int, err error) {
	malformed := damaged("its schema is malformed")
	if len(nodes) == 0 {
		return 0, malformed
	}
	next := 1
	for range nodes[0].NumChildren.V {
		first, leaf := next, leaves
		for pending := 1; pending > 0; pending, next = pending-1, next+1 {
			if next == len(nodes) {
				return 0, malformed
			}
			if children := int(nodes[next].NumChildren.V); children > 0 {
				pending += children
			} else if nodes[next].Type.Valid {
				leaves++
			}
		}
		f.addColumn(&nodes[first], leaf)
	}
	if next != len(nodes) {
		return 0, malformed
	}
	return leaves, nil
}

func (f *File) addColumn(node *format.SchemaElement, leaf int) {
	column := Column{Name: strings.ToValidUTF8(strings.Clone(node.Name), "\uFFFD")}
	stored := layout{leaf: leaf, optional: node.RepetitionType.V == format.Optional, physical: node.Type.V, width: widthOf(node)}
	feature := "a nested type"
	if node.Type.Valid && node.NumChildren.V <= 0 && node.RepetitionType.V != format.Repeated {
		column.Type, stored.convert = interpret(node, stored.width)
		feature = "type " + describe(node)
	}
	if stored.convert == nil {
		column.Type, column.Unsupported = types.Text.Type(), f.explainColumn(column.Name, sqlerr.Unsupported(feature))
	}
	f.columns, f.layouts = append(f.columns, column), append(f.layouts, stored)
}

func widthOf(node *format.SchemaElement) int {
	switch node.Type.V {
	case format.Boolean:
		return 1
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		return int(node.TypeLength.V)
	}
	return 0
}

func describe(node *format.SchemaElement) string {
	if logical := annotation(node); logical != nil {
		return fmt.Sprintf("%v stored as %v", logical, node.Type.V)
	}
	return node.Type.V.String()
}

// annotation returns a node's logical type, translated from its older form if need be. It is nil if there is none.
func annotation(node *format.SchemaElement) format.LogicalTypeValue {
	if node.LogicalType.Value != nil || !node.ConvertedType.Valid {
		return node.LogicalType.Value
	}
	milli, micro := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch converted := node.ConvertedType.V; converted {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Decimal:
		return &format.DecimalType{Precision: node.Precision.V, Scale: node.Scale.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: milli}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micro}
	case deprecated.TimestampMillis:
		return &format.TimestampType{Unit: milli}
	case deprecated.TimestampMicros:
		return &format.TimestampType{Unit: micro}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	}
	return nil
}

// interpret returns the SQL type of a leaf and how to get its values. The converter is nil if there is no such type.
func interpret(node *format.SchemaElement, width int) (types.Type, converter) {
	physical := node.Type.V
	isFixed := func(size int) bool { return physical == format.FixedLenByteArray && width == size }
	if isFixed(12) && node.ConvertedType.Valid && node.ConvertedType.V == deprecated.Interval {
		return types.Interval.Type(), convertIntervals
	}
	switch logical := annotation(node).(type) {
	case nil:
		return interpretUnannotated(physical, width)
	case *format.NullType:
		return types.Text.Type(), convertNothing
	case *format.IntType:
		return interpretInteger(physical, logical)
	case *format.DecimalType:
		return interpretDecimal(physical, width, logical)
	case *format.StringType, *format.EnumType, *format.JsonType:
		if physical == format.ByteArray {
			return types.Text.Type(), convertTexts
		}
	case *format.UUIDType:
		if isFixed(16) {
			return types.UUID.Type(), fixedArrays(width)
		}
	case *format.Float16Type:
		if isFixed(2) {
			return types.Real.Type(), convertHalves
		}
	case *format.DateType:
		if physical == format.Int32 {
			return types.Date.Type(), convertDates
		}
	case *format.TimestampType:
		if physical == format.Int64 && logical.Unit.Value != nil {
			if logical.IsAdjustedToUTC {
				return types.TimestampTZ.Type(), timestampConverters[logical.Unit.Value.Duration()]
			}
			return types.Timestamp.Type(), timestampConverters[logical.Unit.Value.Duration()]
		}
	case *format.TimeType:
		if logical.Unit.Value != nil {
			return types.Time.Type(), timesOfDay(physical, logical.Unit.Value.Duration())
		}
	}
	return types.Type{}, nil
}

var timestampConverters = map[time.Duration]converter{
	time.Millisecond: convertMilliseconds,
	time.Microsecond: convertMicroseconds,
	time.Nanosecond:  convertNanoseconds,
}

func interpretUnannotated(physical format.Type, width int) (types.Type, converter) {
	switch {
	case physical == format.ByteArray:
		return types.Bytea.Type(), convertArrays
	case physical == format.FixedLenByteArray && width > 0 && width <= kernel.MaxTextLength:
		return types.Bytea.Type(), fixedArrays(width)
	}
	return interpretPhysical(physical)
}

func interpretPhysical(physical format.Type) (types.Type, converter) {
	switch physical {
	case format.Boolean:
		return types.Bool.Type(), convertBools
	case format.Int32:
		return types.Int.Type(), widening[int32](vector.Bounds{Min: math.MinInt32, Max: math.MaxInt32})
	case format.Int64:
		return types.BigInt.Type(), convertInt64s
	case format.Int96:
		return types.Timestamp.Type(), convertInt96s
	case format.Float:
		return types.Real.Type(), convertFloats
	case format.Double:
		return types.Double.Type(), convertDoubles
	}
	return types.Type{}, nil
}

// interpretInteger chooses the narrowest type that holds every value.
func interpretInteger(physical format.Type, integer *format.IntType) (types.Type, converter) {
	switch {
	case physical == format.Int64 && integer.IsSigned:
		return interpretPhysical(physical)
	case physical == format.Int64:
		return types.Type{ID: types.Numeric, Size: 20}, convertUint64s
	case physical != format.Int32:
		return types.Type{}, nil
	case integer.BitWidth == 8, integer.BitWidth == 16 && integer.IsSigned:
		return types.SmallInt.Type(), checking(types.SmallInt, widening[int32](vector.Unbounded), vector.Bounds{Min: math.MinInt16, Max: math.MaxInt16})
	case integer.BitWidth == 16, integer.IsSigned:
		return interpretPhysical(physical)
	}
	return types.BigInt.Type(), widening[uint32](vector.Bounds{Max: math.MaxUint32})
}

func interpretDecimal(physical format.Type, width int, decimal *format.DecimalType) (types.Type, converter) {
	t := types.Type{ID: types.Numeric, Size: decimal.Precision, Scale: decimal.Scale}
	switch {
	case t.Size < 1 || t.Size > types.MaxDigits || t.Scale < 0 || t.Scale > t.Size:
		return t, nil
	case physical == format.Int32:
		return t, narrowDecimals(t, widening[int32](vector.Unbounded))
	case physical == format.Int64:
		return t, narrowDecimals(t, convertInt64s)
	case physical == format.FixedLenByteArray && width > 0 && width <= 8:
		return t, narrowDecimals(t, bigEndianIntegers(width))
	case physical == format.FixedLenByteArray && width > 8, physical == format.ByteArray:
		return t, wideDecimals(t, width)
	}
	return t, nil
}
