package plan

import (
	"testing"

	"github.com/tenondb/tenon/internal/types"
)

func TestFormat(t *testing.T) {
	a, s := Column{1, "a", types.Int.Type()}, Column{2, "s", types.Text.Type()}
	number := func(id types.ID, n int64) Expr { return &Const{types.NewInt(id, n)} }
	positive := &Compare{types.Greater, a, number(types.Int, 0)}
	texts := []types.Value{types.NewText("it's"), types.NewText(`a "b"`), types.NewText("null"), types.Null(s.T)}
	for want, e := range map[string]Expr{
		"(a + '-1'::integer)":          &Call{"+", []Expr{a, number(types.Int, -1)}, a.T},
		"(- a)":                        &Call{"-", []Expr{a}, a.T},
		"length(s)":                    &Call{"length", []Expr{s}, a.T},
		"(a)::numeric(5,2)":            &Cast{a, types.Type{ID: types.Numeric, Size: 5, Scale: 2}, true},
		"COALESCE(a, '7'::bigint)":     &Coalesce{[]Expr{a, number(types.BigInt, 7)}, a.T},
		"'1970-01-02'::date":           number(types.Date, 1),
		"1.50":                         &Const{types.Value{Type: types.Numeric.Type(), Decimal: types.NewDecimal(150, 2)}},
		"((s IS NULL) AND true)":       &And{[]Expr{&IsNull{s}, &Const{types.NewBool(true)}}},
		"((a > 0) OR (s IS NOT NULL))": &Or{[]Expr{positive, &Not{&IsNull{s}}}},
		"CASE WHEN (a > 0) THEN s ELSE NULL::text END":        &Case{[]Expr{positive}, []Expr{s, &Const{types.Null(s.T)}}, s.T},
		`(s = ANY ('{it''s,"a \"b\"","null",NULL}'::text[]))`: &InList{s, texts},
	} {
		if got := Format(e); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
