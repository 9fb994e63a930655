package main

import (
	"testing"

	"github.com/tenondb/tenon/internal/types"
)

func TestDuckDBValuesEqualTheirText(t *testing.T) {
	db, err := openDuckDB(t.Context(), inMemory)
	must(t, err)
	defer func() { must(t, db.close()) }()
	for id, text := range map[types.ID]string{
		types.Time: "13:05:09.25", types.TimestampTZ: "2024-02-29 13:05:09+02", types.UUID: "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", types.Bytea: `\xff`,
	} {
		want, err := types.Parse(id.Type(), text)
		must(t, err)
		var got rows
		must(t, db.scan(t.Context(), "select cast('"+text+"' as "+id.String()+")", got.add))
		if err := compareRows(rows{{want}}, got); err != nil {
			t.Errorf("%s: %v", id, err)
		}
	}
}
