package types

import (
	"strings"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// otherNames are the names of types besides those that they are shown by.
var otherNames = map[string]ID{
	"bool": Bool, "int2": SmallInt, "int": Int, "int4": Int, "int8": BigInt, "decimal": Numeric, "float4": Real,
	"float": Double, "float8": Double, "varchar": Varchar, "char": Char, "bpchar": Char, "timestamp": Timestamp,
	"timestamptz": TimestampTZ, "time": Time,
}

// ParseRegtype returns the type that a name with no modifiers means. A regtype is held as that type's own name.
func ParseRegtype(text []byte) (ID, error) {
	name, isArray := strings.CutSuffix(strings.ToLower(string(trimSpace(text))), "[]")
	id, known := otherNames[name]
	for candidate, own := range names {
		if own == name {
			id, known = ID(candidate), true
		}
	}
	switch {
	case !known:
		return id, sqlerr.Unsupported(`"` + string(text) + `" as a regtype`)
	case isArray:
		return id.Array(), nil
	}
	return id, nil
}
