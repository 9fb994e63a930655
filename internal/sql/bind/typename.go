package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// typeNames holds the names in pg_catalog, to which the grammar maps SQL's own, such as "double precision".
var typeNames = map[string]types.ID{
	"bool": types.Bool, "int2": types.SmallInt, "int4": types.Int, "int8": types.BigInt, "numeric": types.Numeric,
	"float4": types.Real, "float8": types.Double, "text": types.Text, "varchar": types.Varchar, "bpchar": types.Char,
	"date": types.Date, "timestamp": types.Timestamp, "timestamptz": types.TimestampTZ, "time": types.Time,
	"interval": types.Interval, "uuid": types.UUID, "bytea": types.Bytea, "name": types.Text,
	"record": types.Record, "regtype": types.Regtype,
}

const (
	// maxLength and maxPrecision are PostgreSQL's limits on a type's modifiers.
	maxLength    = 10 << 20
	maxPrecision = 1000
	// maxDigits is the precision up to which a numeric is exact here.
	maxDigits = 38
)

// typeOf ignores the sizes and the number of an array's dimensions, as PostgreSQL does.
func typeOf(n *ast.TypeName) (types.Type, error) {
	t, err := elementTypeOf(n)
	if len(n.ArrayBounds) > 0 {
		t = t.Array()
	}
	return t, err
}

func elementTypeOf(n *ast.TypeName) (types.Type, error) {
	name := builtinName(n.Names)
	id, known := typeNames[name]
	err := refuse(n.Location,
		feature{n.Setof, "SETOF"},
		feature{!known && slices.Contains(foreignTypes, name), "the type " + name})
	if err != nil {
		return types.Type{}, err
	}
	if !known {
		return types.Type{}, errorAt(n.Location, sqlerr.UndefinedObject, `type "%s" does not exist`, name)
	}
	if len(n.Typmods) == 0 {
		return id.Type(), nil
	}
	modifiers, err := mapOrFail(n.Typmods, func(node *ast.Node) (int32, error) {
		if integer := node.GetAConst().GetIval(); integer != nil {
			return integer.Ival, nil
		}
		return 0, errorAt(n.Location, sqlerr.SyntaxError, "type modifiers must be simple constants or identifiers")
	})
	if err != nil {
		return types.Type{}, err
	}
	t, invalid := modified(id, name, modifiers)
	if invalid != nil {
		return t, invalid.At(int(n.Location))
	}
	return t, nil
}

func modified(id types.ID, name string, modifiers []int32) (types.Type, *sqlerr.Error) {
	t := types.Type{ID: id, Size: modifiers[0]}
	switch id {
	case types.Numeric:
		if len(modifiers) > 1 {
			t.Scale = modifiers[1]
		}
		switch {
		case len(modifiers) > 2:
			return t, sqlerr.New(sqlerr.InvalidParameterValue, "invalid NUMERIC type modifier")
		case t.Size < 1 || t.Size > maxPrecision:
			return t, sqlerr.New(sqlerr.InvalidParameterValue, "NUMERIC precision %d must be between 1 and %d", t.Size, maxPrecision)
		case t.Size > maxDigits:
			return t, sqlerr.Unsupported(fmt.Sprintf("NUMERIC precision above %d", maxDigits))
		case t.Scale < 0 || t.Scale > t.Size:
			return t, sqlerr.Unsupported("NUMERIC scale below zero or above the precision")
		}
		return t, nil
	case types.Varchar, types.Char:
		switch name = strings.TrimPrefix(name, "bp"); {
		case len(modifiers) > 1:
			return t, sqlerr.New(sqlerr.InvalidParameterValue, "invalid type modifier")
		case t.Size < 1:
			return t, sqlerr.New(sqlerr.InvalidParameterValue, "length for type %s must be at least 1", name)
		case t.Size > maxLength:
			return t, sqlerr.New(sqlerr.InvalidParameterValue, "length for type %s cannot exceed %d", name, maxLength)
		}
		return t, nil
	case types.Time, types.Timestamp, types.TimestampTZ:
		switch {
		case len(modifiers) > 1:
			return t, sqlerr.New(sqlerr.InvalidParameterValue, "invalid type modifier")
		case t.Size < 0:
			return t, sqlerr.New(sqlerr.InvalidParameterValue, "%s(%d) precision must not be negative", strings.ToUpper(name), t.Size)
		}
		return id.WithPrecision(t.Size), nil
	case types.Interval:
		return intervalType(modifiers)
	}
	return t, sqlerr.New(sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, name)
}

// intervalFields gives the bit that the grammar sets for each field of a range such as DAY TO SECOND.
var intervalFields = map[types.Unit]int32{
	types.Year: 1 << 2, types.Month: 1 << 1, types.Day: 1 << 3, types.Hour: 1 << 10, types.Minute: 1 << 11, types.Second: 1 << 12,
}

// intervalType reads the modifiers of an interval: its fields, and perhaps a precision.
func intervalType(modifiers []int32) (types.Type, *sqlerr.Error) {
	const allFields = 1<<15 - 1
	first, last, places := types.NoUnit, types.Year, int32(types.MaxPrecision)
	for unit, bit := range intervalFields {
		if modifiers[0]&bit != 0 {
			first, last = max(first, unit), min(last, unit)
		}
	}
	if len(modifiers) > 1 {
		places = modifiers[1]
	}
	switch {
	case len(modifiers) > 2 || first == types.NoUnit || places < 0:
		return types.Type{}, sqlerr.New(sqlerr.InvalidParameterValue, "invalid INTERVAL type modifier")
	case modifiers[0] == allFields:
		return types.Interval.WithPrecision(places), nil
	}
	return types.IntervalOf(first, last, places), nil
}
