package main

import (
	"fmt"
	"hash/maphash"
	"math"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
)

// digest sums up a table that is too large to sort. The order of rows does not affect it.
type digest struct {
	rows    int64
	columns []checksum
	// together is a sum of hashes of whole rows, floats aside. It notices the right values in the wrong rows.
	together uint64
}

// checksum covers one column: exact values by their hashes, and numbers also by their sum.
type checksum struct {
	nulls          int64
	hashes         uint64
	sum, magnitude float64
	tolerance      float64
}

var digestSeed = maphash.MakeSeed()

func (d *digest) add(row []types.Value) {
	if d.rows++; d.columns == nil {
		d.columns = make([]checksum, len(row))
	}
	var whole uint64
	for i, v := range row {
		c, column := cellOf(v), &d.columns[i]
		number := c.approximately()
		column.nulls += int64(kernel.Bit(v.Null))
		column.sum, column.magnitude = column.sum+number, column.magnitude+math.Abs(number)
		column.tolerance = max(column.tolerance, c.tolerance())
		c.float = 0
		hash := maphash.Comparable(digestSeed, c)
		column.hashes += hash
		whole = kernel.Mix(whole, hash)
	}
	d.together += whole
}

func compareDigests(tenon, duckDB digest) error {
	if tenon.rows != duckDB.rows || len(tenon.columns) != len(duckDB.columns) {
		return fmt.Errorf("%d rows of %d columns in Tenon, %d of %d in DuckDB", tenon.rows, len(tenon.columns), duckDB.rows, len(duckDB.columns))
	}
	sameTypes := true
	for i, got := range tenon.columns {
		want := duckDB.columns[i]
		same := got.hashes == want.hashes
		if tolerance := max(got.tolerance, want.tolerance); tolerance > 0 {
			same = got.nulls == want.nulls && near(got.sum, want.sum, tolerance, want.magnitude)
		}
		if !same {
			return fmt.Errorf("the checksums of column %d differ", i+1)
		}
		sameTypes = sameTypes && got.tolerance == want.tolerance
	}
	if sameTypes && tenon.together != duckDB.together {
		return fmt.Errorf("each column has the same values, but the %d rows combine them differently", tenon.rows)
	}
	return nil
}
