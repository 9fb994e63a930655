package function

import (
	"strconv"

	"github.com/tenondb/tenon/internal/types"
)

const (
	// Row makes a record of its arguments.
	Row = "make_row"
	// RowField gives a field of a record. Its arguments are the record, a position from 1, and a NULL of the field's type.
	RowField = "row_field"
	// RowIsNull and RowIsNotNull are IS NULL and IS NOT NULL, which of a record ask about every field.
	RowIsNull    = "row_is_null"
	RowIsNotNull = "row_is_not_null"
)

func (r registry) addRecords() {
	r[Row] = []overload{{parameters: []types.ID{anyType}, variadic: true, bind: func(args []types.Type) (*Scalar, error) {
		return &Scalar{args, AnonymousRecord(args), packing(args)}, nil
	}}}
	r.addGeneric(RowField, func(args []types.Type) (types.Type, Kernel, error) {
		return args[2], picking(args[2], types.Items.Skip), nil
	}, types.Record, types.Int, anyType)
	for name, null := range map[string]bool{RowIsNull: true, RowIsNotNull: false} {
		r.add(name, types.Bool, perRowWithNulls(func(r row) (bool, error) {
			for field := range r.items(0).All {
				if field.IsNull() != null {
					return false, nil
				}
			}
			return null || !r.isNull(0), nil
		}), types.Record)
	}
	r.markReadsNulls(Row, RowField, RowIsNull, RowIsNotNull)
	r.markInfallible(Row, RowField, RowIsNull, RowIsNotNull)
}

// AnonymousRecord returns the type of ROW(...), whose fields are f1, f2 and so on.
func AnonymousRecord(members []types.Type) types.Type {
	fields := make([]types.Field, len(members))
	for i, t := range members {
		fields[i] = types.Field{Name: "f" + strconv.Itoa(i+1), Type: t}
	}
	return types.RecordOf(fields)
}
