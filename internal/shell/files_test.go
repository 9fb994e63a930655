package shell

import "testing"

func TestParseFile(t *testing.T) {
	for arg, want := range map[string]File{
		"data/orders.csv":    {"orders", "data/orders.csv"},
		"orders.CSV.GZ":      {"orders", "orders.CSV.GZ"},
		"orders.v2.tsv.zst":  {"orders.v2", "orders.v2.tsv.zst"},
		"orders":             {"orders", "orders"},
		"part.zstd.parquet":  {"part", "part.zstd.parquet"},
		"o=year=1/x.parquet": {"o", "year=1/x.parquet"},
		"data/year=1/x.csv":  {"x", "data/year=1/x.csv"},
	} {
		if got := parseFile(arg); got != want {
			t.Errorf("parseFile(%q) = %v, want %v", arg, got, want)
		}
	}
}
