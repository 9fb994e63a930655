package main

import (
	"errors"
	"testing"
	"time"
)

func TestMedian(t *testing.T) {
	for want, times := range map[time.Duration][]time.Duration{7: {7}, 4: {9, 1, 4, 100, 2}, 5: {8, 2, 6, 4}} {
		if got := median(times); got != want {
			t.Errorf("the median of %d is %d, want %d", times, got, want)
		}
	}
}

func TestSummary(t *testing.T) {
	fast, slow := outcome{name: "fast", tenon: 10, duckDB: 80}, outcome{name: "slow", tenon: 10, duckDB: 5}
	for _, c := range []struct {
		outcomes []outcome
		want     string
		fails    bool
	}{
		{[]outcome{fast, slow}, "geometric mean 2.00x, worst 0.50x (slow)\n", false},
		{[]outcome{{err: errRefused}, fast, {err: errTimedOut}}, "geometric mean 8.00x (partial: 1 of 3 queries), worst 8.00x (fast)\n", false},
		{[]outcome{{tenon: time.Millisecond}, {tenon: 9 * time.Millisecond}}, "geometric mean 3.0 ms\n", false},
		{[]outcome{{err: errors.New("results differ")}}, "no query was timed\n", true},
	} {
		if got := summary(c.outcomes); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		if err := failure(c.outcomes); (err != nil) != c.fails {
			t.Errorf("%q: the failure is %v", c.want, err)
		}
	}
}
