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
	// cutOff says that DuckDB would have taken longer than its time, so that the ratio is a lower bound.
	cutOff      bool
	unchecked   bool
	tenthOfRows string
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
	line := fmt.Sprintf(nameColumn+" %10.1f", o.name, o.milliseconds())
	switch {
	case o.err != nil:
		return fmt.Sprintf(nameColumn+" %v", o.name, o.err)
	case o.cutOff:
		line += fmt.Sprintf(" %10s %8s", fmt.Sprintf("over %g s", o.duckDB.Seconds()), fmt.Sprintf(">%.2fx", o.ratio()))
	case o.duckDB != 0:
		line += fmt.Sprintf(" %10.1f %7.2fx", o.duckDB.Seconds()*1000, o.ratio())
	}
	if o.unchecked {
		line += "  unchecked"
	}
	return line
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
	compared := slices.DeleteFunc(slices.Clone(timed), func(o outcome) bool { return o.duckDB == 0 })
	if len(compared) == 0 {
		return growth(timed) + fmt.Sprintf("geometric mean %.1f ms%s\n", geometricMean(timed, outcome.milliseconds), partial)
	}
	worst := slices.MinFunc(compared, func(a, b outcome) int { return cmp.Compare(a.ratio(), b.ratio()) })
	return growth(timed) + fmt.Sprintf("geometric mean %s%s, worst %s (%s)\n", meanRatio(compared...), partial, meanRatio(worst), worst.name)
}

func meanRatio(outcomes ...outcome) string {
	text := fmt.Sprintf("%.2fx", geometricMean(outcomes, outcome.ratio))
	if slices.ContainsFunc(outcomes, func(o outcome) bool { return o.cutOff }) {
		return "over " + text
	}
	return text
}

// growth says what ten times the rows cost Tenon.
func growth(timed []outcome) (lines string) {
	for _, large := range timed {
		if i := slices.IndexFunc(timed, func(o outcome) bool { return o.name == large.tenthOfRows }); i >= 0 && large.tenthOfRows != "" {
			lines += fmt.Sprintf("%s takes %.1fx the time of %s\n", large.name, large.milliseconds()/timed[i].milliseconds(), timed[i].name)
		}
	}
	return lines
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
