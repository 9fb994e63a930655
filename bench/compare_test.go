package main

import "testing"

// Each side is a VALUES list, which DuckDB turns into typed rows.
func TestComparison(t *testing.T) {
	db, err := openDuckDB(t.Context(), inMemory)
	must(t, err)
	defer func() { must(t, db.close()) }()
	for _, c := range []struct {
		left, right string
		same        bool
	}{
		{"(1, 'a'), (2, null)", "(2, null), (1, 'a')", true},
		{"(1::smallint, 1.50, 7::hugeint)", "(1.0, 1.5, 7::ubigint)", true},
		{"(date '2020-01-02', interval 1 day, true)", "(timestamp '2020-01-02', interval 24 hour, true)", true},
		{"(1 / 3), (null)", "(0.33333333333333333333), (null)", true},
		{"(0.1::real)", "(0.1::double)", true},
		{"('nan'::double, 'inf'::double)", "('nan'::double, 'inf'::double)", true},
		{"(1e0, 5e0), (1.0000000000001e0, 6e0)", "(1.0000000000001e0, 5e0), (1e0, 6e0)", true},
		{"(1), (1), (2)", "(1), (2), (2)", false},
		{"(1), (1)", "(1)", false},
		{"(1, 2)", "(1)", false},
		{"(1, 'a'), (2, 'b')", "(1, 'b'), (2, 'a')", false},
		{"(9007199254740993)", "(9007199254740992)", false},
		{"(1.00000000000001)", "(1.00000000000002)", false},
		{"(1e0)", "(1.000001e0)", false},
		{"('inf'::double)", "(1e0)", false},
		{"(0e0), (1e0)", "(null), (1e0)", false},
		{"('')", "(null)", false},
		{"('1')", "(1)", false},
	} {
		var results [2]rows
		var digests [2]digest
		for i, list := range []string{c.left, c.right} {
			must(t, db.scan(t.Context(), "values "+list, results[i].add))
			must(t, db.scan(t.Context(), "values "+list, digests[i].add))
		}
		for i := range 2 {
			if err := compareRows(results[i], results[1-i]); (err == nil) != c.same {
				t.Errorf("rows %s against %s: %v", c.left, c.right, err)
			}
			if err := compareDigests(digests[i], digests[1-i]); (err == nil) != c.same {
				t.Errorf("digests of %s against %s: %v", c.left, c.right, err)
			}
		}
	}
}
