package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// outcome is a query's times, or why it has none. duckDB is zero if Tenon ran alone.
type outcome struct {
	name          string
	tenon, duckDB time.Duration
	err           error
}

func (o outcome) ratio() float64 { return float64(o.duckDB) / float64(o.tenon) }

func (o outcome) milliseconds() float64 { return o.tenon.Seconds() * 1000 }

const nameColumn = "%-26s"

func heading(s suite, o options) string {
	title := fmt.Sprintf("\n%s: threads %d, nodes %d, median of %d", s.name, o.threads, o.nodes, o.runs)
	if o.hash {
		title += ", tables hashed on their first column"
	}
	if o.tenonOnly {
		return fmt.Sprintf("%s, results not checked\n"+nameColumn+" %10s\n", title, "query", "Tenon ms")
	}
	return fmt.Sprintf("%s\n"+nameColumn+" %10s %10s %8s\n", title, "query", "Tenon ms", "DuckDB ms", "ratio")
}

func (o outcome) line() string {
	switch {
	case o.err != nil:
		return fmt.Sprintf(nameColumn+" %v", o.name, o.err)
	case o.duckDB == 0:
		return fmt.Sprintf(nameColumn+" %10.1f", o.name, o.milliseconds())
	}
	return fmt.Sprintf(nameColumn+" %10.1f %10.1f %7.2fx", o.name, o.milliseconds(), o.duckDB.Seconds()*1000, o.ratio())
}

func summary(outcomes []outcome) string {
	timed := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.err != nil })
	if len(timed) == 0 {
		return "no query was timed\n"
	}
	partial := ""
	if len(timed) < len(outcomes) {
		partial = fmt.Sprintf(" (partial: %d of %d queries)", len(timed), len(outcomes))
	}
	if timed[0].duckDB == 0 {
		return fmt.Sprintf("geometric mean %.1f ms%s\n", geometricMean(timed, outcome.milliseconds), partial)
	}
	worst := slices.MinFunc(timed, func(a, b outcome) int { return cmp.Compare(a.ratio(), b.ratio()) })
	return fmt.Sprintf("geometric mean %.2fx%s, worst %.2fx (%s)\n", geometricMean(timed, outcome.ratio), partial, worst.ratio(), worst.name)
}

// failure names the queries that gave a wrong result or an error. One that was refused or too slow is not among them.
func failure(outcomes []outcome) error {
	var names []string
	for _, o := range outcomes {
		if o.err != nil && !errors.Is(o.err, errRefused) && !errors.Is(o.err, errTimedOut) {
			names = append(names, o.name)
		}
	}
	if names == nil {
		return nil
	}
	return fmt.Errorf("failed: %s", strings.Join(names, ", "))
}

func median(times []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func geometricMean(outcomes []outcome, of func(outcome) float64) float64 {
	logs := 0.0
	for _, o := range outcomes {
		logs += math.Log(of(o))
	}
	return math.Exp(logs / float64(len(outcomes)))
}
