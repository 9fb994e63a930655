package types

import (
	"bytes"
	"cmp"
	"testing"
)

// TestItemsKeepValuesAndKeysKeepOrder has, for each type, groups of equal values in ascending order.
func TestItemsKeepValuesAndKeysKeepOrder(t *testing.T) {
	const nines = "99999999999999999999999999999999999999"
	for id, groups := range map[ID][][]string{
		Int:         {{"-2147483648"}, {"-1"}, {"0"}, {"256"}, {"2147483647"}},
		BigInt:      {{"-9223372036854775808"}, {"-1"}, {"0"}, {"9223372036854775807"}},
		Numeric:     {{"-" + nines}, {"-10"}, {"-9.9", "-9.90"}, {"-1e-9000"}, {"0", "0.00"}, {"1e-9000"}, {"0." + nines}, {"1", "1.000"}, {nines}},
		Double:      {{"-Infinity"}, {"-1"}, {"-5e-324"}, {"0", "-0"}, {"2"}, {"Infinity"}, {"NaN"}},
		Interval:    {{"-1 mon", "-30 days"}, {"0"}, {"1 day", "24 hours"}, {"170000000 years"}},
		Text:        {{""}, {"\x01"}, {"a"}, {"a "}, {"é"}},
		Char:        {{"", " "}, {"a", "a  "}, {"a\t"}},
		Bytea:       {{`\x`}, {`\x00`}, {`\x0000`}, {`\x0001`}, {`\x01`}},
		Int.Array(): {{"{}"}, {"{1}"}, {"{1,2}"}, {"{1,NULL}"}, {"{NULL}"}},
	} {
		values, ranks := []Value{Null(id.Type())}, []int{len(groups)}
		for rank, group := range groups {
			for _, text := range group {
				v, err := Parse(id.Type(), text)
				if err != nil {
					t.Fatal(err)
				}
				values, ranks = append(values, v), append(ranks, rank)
			}
		}
		var keys [][]byte
		for _, v := range values {
			encoded, err := v.AppendItem(nil)
			if item, rest := Items(encoded).Next(); err != nil || len(rest) > 0 || item.Value().String() != v.String() {
				t.Errorf("%s %s reads back as %s: %v", id, v, item.Value(), err)
			}
			if RecordOf([]Field{{Type: v.Type}}).NeedsKey() {
				encoded = Items(encoded).AppendKey(nil)
			}
			keys = append(keys, encoded)
		}
		for i := range keys {
			for j := range keys {
				if got, want := bytes.Compare(keys[i], keys[j]), cmp.Compare(ranks[i], ranks[j]); got != want {
					t.Errorf("%s: %s and %s compare as %d, want %d", id, values[i], values[j], got, want)
				}
			}
		}
	}
}
