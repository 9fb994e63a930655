package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/tenondb/tenon/internal/types"
)

// duckDB is one connection, which holds the settings and the temporary tables.
type duckDB struct {
	db   *sql.DB
	conn *sql.Conn
}

const inMemory = ""

func openDuckDB(ctx context.Context, path string) (*duckDB, error) {
	db, err := sql.Open("duckdb", path)
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &duckDB{db, conn}, nil
}

// configure gives queries PostgreSQL's meaning. Data is generated without it.
func (d *duckDB) configure(ctx context.Context, threads int) error {
	return d.run(ctx, fmt.Sprintf(
		"set integer_division = true; set default_null_order = 'nulls_last_on_asc_first_on_desc'; set threads = %d", threads))
}

func (d *duckDB) load(ctx context.Context, tables []table) error {
	for _, t := range tables {
		if err := d.run(ctx, t.create("")); err != nil {
			return err
		}
	}
	return nil
}

func (d *duckDB) close() error { return errors.Join(d.conn.Close(), d.db.Close()) }

// run leaves the result in DuckDB's own memory, so that the driver's conversions are not timed.
func (d *duckDB) run(ctx context.Context, sql string) error {
	_, err := d.conn.ExecContext(ctx, sql)
	return err
}

func (d *duckDB) scan(ctx context.Context, sql string, visit func([]types.Value)) (err error) {
	rows, err := d.conn.QueryContext(ctx, sql)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	fields, targets, row := make([]any, len(columns)), make([]any, len(columns)), make([]types.Value, len(columns))
	for i := range targets {
		targets[i] = &fields[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, field := range fields {
			if row[i], err = fromDriver(field, columns[i].DatabaseTypeName()); err != nil {
				return err
			}
		}
		visit(row)
	}
	return rows.Err()
}

func fromDriver(field any, typeName string) (types.Value, error) {
	switch v := field.(type) {
	case nil:
		return types.Null(types.Type{}), nil
	case bool:
		return types.NewBool(v), nil
	case string:
		return types.NewText(v), nil
	case int8, int16, int32, int64:
		return types.NewInt(types.BigInt, reflect.ValueOf(v).Int()), nil
	case uint8, uint16, uint32, uint64:
		return numeric(new(big.Int).SetUint64(reflect.ValueOf(v).Uint()), 0)
	case *big.Int:
		return numeric(v, 0)
	case duckdb.Decimal:
		return numeric(v.Value, int32(v.Scale))
	case float32:
		return types.Value{Type: types.Real.Type(), Float: float64(v)}, nil
	case float64:
		return types.Value{Type: types.Double.Type(), Float: v}, nil
	case []byte:
		return types.Value{Type: types.Bytea.Type(), Text: string(v)}, nil
	case time.Time:
		if typeName == "TIME" {
			return types.NewInt(types.Time, v.Sub(time.Date(1, time.January, 1, 0, 0, 0, 0, time.UTC)).Microseconds()), nil
		}
		return types.NewInt(types.Timestamp, v.UnixMicro()), nil
	case duckdb.Interval:
		return types.Value{Type: types.Interval.Type(), Interval: types.Duration{Months: v.Months, Days: v.Days, Micros: v.Micros}}, nil
	}
	return types.Value{}, fmt.Errorf("a result of type %T cannot be compared", field)
}

func numeric(coefficient *big.Int, scale int32) (types.Value, error) {
	decimal, err := types.DecimalFromBig(coefficient, scale)
	return types.Value{Type: types.Numeric.Type(), Decimal: decimal}, err
}
