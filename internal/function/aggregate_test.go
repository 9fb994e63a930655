package function

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// aggregateValues folds values in batches of the given size, into group 0 or with no groups, and describes the outcome.
func aggregateValues(name string, values []types.Value, batchRows int, grouped bool) (string, error) {
	t := values[0].Type
	aggregate, err := ResolveAggregate(name, []types.Type{t})
	if err != nil {
		return "", err
	}
	a, region := vector.NewArena(), memory.NewBudget(1<<20).NewRegion()
	defer region.Release()
	state := make([]*vector.Vector, len(aggregate.Folds))
	for i, fold := range aggregate.Folds {
		accumulator := fold.NewAccumulator(region)
		err = accumulator.Grow(1)
		for from := 0; from < len(values) && err == nil; from += batchRows {
			batch := values[from:min(from+batchRows, len(values))]
			in := FoldInput{Rows: len(batch), Values: vector.FromValues(t, batch...)}
			if grouped {
				in.Groups = make([]uint32, in.Rows)
			}
			err = accumulator.Update(a, in)
		}
		if err == nil {
			state[i], err = accumulator.State(a, 0, 1)
		}
		if err != nil {
			return "", err
		}
	}
	result, err := aggregate.Finish(a, state)
	if err != nil || result.IsNull(0) {
		return aggregate.Result.String() + " NULL", err
	}
	return aggregate.Result.String() + " " + result.Value(aggregate.Result, 0).String(), nil
}

// The answers are PostgreSQL 15's. An empty input is NULL.
func TestAggregatesAnswerAsPostgreSQL(t *testing.T) {
	for _, c := range []struct {
		name         string
		arg          types.ID
		inputs, want string
	}{
		{"sum", types.SmallInt, "32767|32767|", "bigint 65534"},
		{"sum", types.Int, "2147483647|2147483647", "bigint 4294967294"},
		{"sum", types.Int, "", "bigint NULL"},
		{"sum", types.BigInt, "9223372036854775807|9223372036854775807|1", "numeric 18446744073709551615"},
		{"sum", types.BigInt, "-9223372036854775808|-1", "numeric -9223372036854775809"},
		{"sum", types.BigInt, "9223372036854775807|5|-10", "numeric 9223372036854775802"},
		{"sum", types.Numeric, "1.5||2.25|3", "numeric 6.75"},
		{"sum", types.Numeric, "92233720368547758.07|92233720368547758.07", "numeric 184467440737095516.14"},
		{"sum", types.Real, "16777216|1|1", "real 1.6777216e+07"},
		{"sum", types.Real, "3e38|3e38", "22003: value out of range: overflow"},
		{"sum", types.Double, "0.1|0.2|0.3", "double precision 0.6000000000000001"},
		{"sum", types.Double, "-0|", "double precision -0"},
		{"sum", types.Double, "1e308|1e308", "22003: value out of range: overflow"},
		{"sum", types.Double, "Infinity|1", "double precision Infinity"},
		{"sum", types.Double, "Infinity|-Infinity", "double precision NaN"},
		{"sum", types.Interval, "1 mon 1 day|24 hours", "interval 1 mon 1 day 24:00:00"},
		{"sum", types.Interval, "2147483647 days|1 day", "22008: interval out of range"},
		{"sum", types.Text, "a", "42883: function sum(text) does not exist"},
		{"sum", types.Date, "2020-01-01", "42883: function sum(date) does not exist"},
		{"avg", types.Int, "1|2|2|", "numeric 1.6666666666666667"},
		{"avg", types.Int, "", "numeric NULL"},
		{"avg", types.SmallInt, "0|0", "numeric 0.00000000000000000000"},
		{"avg", types.BigInt, "9223372036854775807|9223372036854775806", "numeric 9223372036854775807"},
		{"avg", types.Numeric, "0.001|0.002|0.0025", "numeric 0.00183333333333333333"},
		{"avg", types.Numeric, "123456789.12|1", "numeric 61728395.060000000000"},
		{"avg", types.Real, "16777216|1|1", "double precision 5592406"},
		{"avg", types.Double, "-0", "double precision 0"},
		{"avg", types.Double, "1e308|1e308", "22003: value out of range: overflow"},
		{"avg", types.Interval, "1 mon 1 day|24 hours|1 sec", "interval 10 days 16:00:00.333333"},
		{"min", types.Double, "NaN|1|-Infinity", "double precision -Infinity"},
		{"max", types.Real, "Infinity|NaN|1", "real NaN"},
		{"min", types.Double, "NaN", "double precision NaN"},
		{"max", types.Double, "-0|-1", "double precision -0"},
		{"min", types.Numeric, "1.0|1.00|2", "numeric 1.00"},
		{"max", types.BigInt, "-9223372036854775808|", "bigint -9223372036854775808"},
		{"min", types.Varchar, "b|ab|B", "text B"},
		{"max", types.Text, "a|é|z", "text é"},
		{"max", types.Interval, "1 day|24 hours", "interval 24:00:00"},
		{"min", types.Date, "2020-01-01|1969-12-31", "date 1969-12-31"},
		{"max", types.Timestamp, "2020-01-01 10:00|2020-01-01 09:00", "timestamp without time zone 2020-01-01 10:00:00"},
		{"min", types.Bool, "t", "42883: function min(boolean) does not exist"},
		{"count", types.Text, "a||b", "bigint 2"},
		{"count", types.Int, "", "bigint 0"},
		{"bool_and", types.Bool, "t|", "boolean t"},
		{"every", types.Bool, "t|f", "boolean f"},
		{"bool_or", types.Bool, "f|t", "boolean t"},
		{"bool_or", types.Bool, "", "boolean NULL"},
		{"bool_or", types.Int, "1", "42883: function bool_or(integer) does not exist"},
	} {
		var values []types.Value
		for text := range strings.SplitSeq(c.inputs, "|") {
			value, err := types.Parse(c.arg.Type(), text)
			if text == "" {
				value = types.Null(c.arg.Type())
			} else if err != nil {
				t.Fatal(err)
			}
			values = append(values, value)
		}
		for _, batchRows := range []int{1, len(values)} {
			for _, grouped := range []bool{false, true} {
				got, err := aggregateValues(c.name, values, batchRows, grouped)
				if err != nil {
					got = fmt.Sprintf("%s: %v", sqlerr.From(err).Code, err)
				}
				if got != c.want {
					t.Errorf("%s(%s) in batches of %d, grouped %v: got %s, want %s", c.name, c.inputs, batchRows, grouped, got, c.want)
				}
			}
		}
	}
}

func TestAggregatesOfUnknownAndOfNothing(t *testing.T) {
	unknown := []types.Type{types.Unknown.Type()}
	for name, want := range map[string]types.ID{"min": types.Text, "count": types.BigInt, "every": types.Bool} {
		if aggregate, err := ResolveAggregate(name, unknown); err != nil || aggregate.Result.ID != want || !IsAggregate(name) {
			t.Errorf("%s(unknown): got %+v, %v", name, aggregate, err)
		}
	}
	if _, err := ResolveAggregate("sum", unknown); err == nil || sqlerr.From(err).Code != sqlerr.AmbiguousFunction {
		t.Errorf("sum(unknown): got %v", err)
	}
	if _, err := ResolveAggregate("sum", nil); err == nil || err.Error() != "function sum() does not exist" {
		t.Errorf("sum(): got %v", err)
	}
}

func TestSumOfIntegersStaysWithinBigint(t *testing.T) {
	// No integer is this large, but the merged sums of several nodes may be.
	huge := types.NewInt(types.Int, math.MaxInt64)
	if got, err := aggregateValues("sum", []types.Value{huge, huge}, 1, true); err == nil || err.Error() != "bigint out of range" {
		t.Errorf("got %s, %v", got, err)
	}
}

// A table of groups asks for the states of many batches at once.
func TestStatesOfManyEmptyGroups(t *testing.T) {
	const groups = 3*vector.MaxRows + 1
	ids := []types.ID{types.Bool, types.Int, types.BigInt, types.Numeric, types.Real, types.Double, types.Text, types.Interval, types.Int.Array()}
	for name := range aggregates {
		folds, resolved := map[Fold]bool{}, false
		for _, id := range ids {
			for _, args := range [][]types.Type{{id.Type()}, {id.Type(), id.Type()}, {types.Double.Type(), id.Type()}} {
				if aggregate, err := ResolveAggregate(name, args); err == nil {
					resolved = true
					for _, fold := range aggregate.Folds {
						folds[fold] = true
					}
				}
			}
		}
		if !resolved {
			t.Errorf("no overload of %s was tried", name)
		}
		for fold := range folds {
			a, region := vector.NewArena(), memory.NewBudget(1<<26).NewRegion()
			accumulator, lone := fold.NewAccumulator(region), fold.NewAccumulator(region)
			if err := errors.Join(accumulator.Grow(groups), lone.Grow(1)); err != nil {
				t.Fatal(err)
			}
			all, errAll := accumulator.State(a, 0, groups)
			one, errOne := lone.State(a, 0, 1)
			if err := errors.Join(errAll, errOne); err != nil || !all.IsFlat() || all.Len() != groups {
				t.Fatalf("%s, fold %v: got %v, %v", name, fold, all, err)
			}
			if got, want := all.Value(fold.result.Type(), groups-1), one.Value(fold.result.Type(), 0); got.Null != want.Null || !got.Null && got.String() != want.String() {
				t.Errorf("%s, fold %v: the last group has %v, and a lone one %v", name, fold, got, want)
			}
			region.Release()
		}
	}
}
