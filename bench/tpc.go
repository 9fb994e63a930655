package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tenondb/tenon/internal/types"
)

func tpcData(benchmark string, scale float64) dataset {
	generator := map[string]string{"tpch": "dbgen", "tpcds": "dsdgen"}[benchmark]
	return dataset{
		name:       fmt.Sprintf("%s-sf%g", benchmark, scale),
		format:     "parquet",
		statements: []string{fmt.Sprintf("call %s(sf = %g)", generator, scale)},
	}
}

// exactTies serves TPC-DS's q78. DuckDB divides decimals as doubles, and so rounds 23/40 to 0.57 where PostgreSQL gives 0.58.
var exactTies = strings.NewReplacer("round((ss_qty*1.00)/", "round(1e-9 + (ss_qty*1.00)/")

// tpcSuite takes its data and its queries from DuckDB.
func tpcSuite(ctx context.Context, benchmark string, scale float64) (suite, error) {
	db, err := openDuckDB(ctx, inMemory)
	if err != nil {
		return suite{}, err
	}
	standard := map[string]string{"tpch": "TPC-H", "tpcds": "TPC-DS"}[benchmark]
	s := suite{name: fmt.Sprintf("%s (derived from %s, SF%g)", benchmark, standard, scale), data: tpcData(benchmark, scale)}
	err = db.scan(ctx, "select printf('q%02d', query_nr), query from "+benchmark+"_queries() order by query_nr", func(row []types.Value) {
		sql := trimStatement(row[1].Text)
		s.queries = append(s.queries, query{name: row[0].Text, sql: sql, duckDB: exactTies.Replace(sql)})
	})
	return s, errors.Join(err, db.close())
}

// fileSuite joins TPC-H's two largest tables straight from their files, which a run finds in its working directory.
func fileSuite(format string, scale float64) suite {
	data := tpcData("tpch", scale)
	if format == "csv" {
		data.name, data.format, data.tables = data.name+"-csv", format, []string{"lineitem", "orders"}
	}
	sql := fmt.Sprintf(`select o_orderpriority, count(*), sum(l_extendedprice * (1 - l_discount))
from read_%[1]s('lineitem.%[1]s') l join read_%[1]s('orders.%[1]s') o on l_orderkey = o_orderkey
group by o_orderpriority`, format)
	return suite{
		name:         fmt.Sprintf("%s (whole process; derived from TPC-H, SF%g)", format, scale),
		data:         data,
		queries:      []query{{name: "lineitem-orders", sql: sql}},
		wholeProcess: true,
	}
}
