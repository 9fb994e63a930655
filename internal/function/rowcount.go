package function

import (
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// These functions return the value of LIMIT or OFFSET, and fail if it is negative.
const (
	CheckLimit  = "check_limit"
	CheckOffset = "check_offset"
)

func (r registry) addRowCounts() {
	r.add(CheckLimit, types.BigInt, checkRowCount("LIMIT", sqlerr.InvalidRowCountInLimitClause), types.BigInt)
	r.add(CheckOffset, types.BigInt, checkRowCount("OFFSET", sqlerr.InvalidRowCountInOffsetClause), types.BigInt)
}

func checkRowCount(construct string, negative sqlerr.Code) Kernel {
	return perRow(func(r row) (int64, error) {
		if r.int(0) < 0 {
			return 0, sqlerr.New(negative, "%s must not be negative", construct)
		}
		return r.int(0), nil
	})
}
