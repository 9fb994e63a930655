package function

import (
	"bytes"
	"slices"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func (r registry) addArraySearches() {
	r.addFinding("array_position", types.Int, func(f *finder) Kernel { return perRowWithNulls(f.position) })
	r.addFinding("array_position", types.Int, func(f *finder) Kernel { return perRowWithNulls(f.position) }, types.Int)
	r.addFinding("array_positions", types.Int.Array(), func(f *finder) Kernel { return writingNulls(f.positions) })
	r.addFinding("array_remove", anyArray, func(f *finder) Kernel { return writingNulls(f.replace) })
	r.addFinding("array_replace", anyArray, func(f *finder) Kernel { return writingNulls(f.replace) }, anyElement)

	for name, k := range map[string]Kernel{"@>": matching(true), "<@": matching(true).swapped(), "&&": matching(false)} {
		r.addGeneric(name, func(args []types.Type) (types.Type, Kernel, error) {
			return types.Bool.Type(), k, CheckComparable(args[0])
		}, anyArray, anyArray)
	}
}

// addFinding registers a function that looks for its second argument in its first. A result of anyArray is of that type.
func (r registry) addFinding(name string, result types.ID, kernelFor func(*finder) Kernel, more ...types.ID) {
	r.addGeneric(name, func(args []types.Type) (types.Type, Kernel, error) {
		t := result.Type()
		if result == anyArray {
			t = args[0].Plain()
		}
		return t, pooled(func() Kernel { return kernelFor(&finder{args: args}) }), CheckComparable(args[0])
	}, append([]types.ID{anyArray, anyElement}, more...)...)
	r.markReadsNulls(name)
}

// finder is one worker's search for an element, which may be NULL.
type finder struct {
	args         []types.Type
	key, scratch []byte
}

func (f *finder) start(r row) (err error) {
	if r.isNull(0) {
		return errNullResult
	}
	if f.scratch, err = r.appendItem(f.scratch[:0], 1, f.args[1]); err == nil {
		f.key = types.Item(f.scratch).AppendKey(f.key[:0])
	}
	return err
}

func (f *finder) matches(item types.Item) bool {
	f.scratch = item.AppendKey(f.scratch[:0])
	return bytes.Equal(f.scratch, f.key)
}

func (f *finder) position(r row) (position int64, err error) {
	if err := f.start(r); err != nil {
		return 0, err
	}
	for item := range r.items(0).All {
		if r.has(2) && r.isNull(2) {
			return 0, sqlerr.New(sqlerr.NullValueNotAllowed, "initial position must not be null")
		}
		if position++; position >= r.intOr(2, 1) && f.matches(item) {
			return position, nil
		}
	}
	return 0, errNullResult
}

func (f *finder) positions(out []byte, r row) ([]byte, error) {
	err, position := f.start(r), int64(0)
	for item := range r.items(0).All {
		if position++; f.matches(item) {
			out = types.AppendIntItem(out, types.Int, position)
		}
	}
	return out, err
}

// replace puts the third argument in place of each match, or nothing if there is none.
func (f *finder) replace(out []byte, r row) ([]byte, error) {
	err := f.start(r)
	for item := range r.items(0).All {
		switch {
		case err != nil || len(out) > maxWrittenBytes:
			return out, err
		case !f.matches(item):
			out = append(out, item...)
		case r.has(2):
			out, err = r.appendItem(out, 2, f.args[2])
		}
	}
	return out, err
}

// matching is the kernel that tells whether all the elements of its second argument are in its first, or whether any is.
func matching(all bool) Kernel {
	return pooled(func() Kernel {
		var set elementSet
		return perRow(func(r row) (bool, error) {
			set.fill(r.items(0))
			for item := range r.items(1).All {
				if set.has(item) != all {
					return !all, nil
				}
			}
			return all, nil
		})
	})
}

// elementSet is the sorted keys of an array's elements. It is kept while the next array is the same.
type elementSet struct {
	array, heap, probe []byte
	keys               []kernel.Span
}

func (s *elementSet) fill(array types.Items) {
	if bytes.Equal(array, s.array) {
		return
	}
	s.array, s.heap, s.keys = append(s.array[:0], array...), s.heap[:0], s.keys[:0]
	for item := range array.All {
		start := len(s.heap)
		s.heap = item.AppendKey(s.heap)
		s.keys = append(s.keys, kernel.NewSpan(start, len(s.heap)-start))
	}
	slices.SortFunc(s.keys, func(x, y kernel.Span) int { return s.compare(x, y.In(s.heap)) })
}

func (s *elementSet) compare(key kernel.Span, other []byte) int {
	return bytes.Compare(key.In(s.heap), other)
}

// has is false for NULL.
func (s *elementSet) has(item types.Item) bool {
	s.probe = item.AppendKey(s.probe[:0])
	_, found := slices.BinarySearchFunc(s.keys, s.probe, s.compare)
	return found && !item.IsNull()
}

// Quantified names the function that applies an operator to a value and each element of an array, for ANY or ALL.
// The value and the elements must have the types that the operator takes.
func Quantified(operator string, all bool) string {
	if all {
		return operator + " ALL"
	}
	return operator + " ANY"
}

// addQuantifiers serves the comparisons, and the operators that are registered so far.
func (r registry) addQuantifiers() {
	tests := map[string]func(operands []types.Type) (Kernel, error){}
	for op := types.Equal; !op.IsNullSafe(); op++ {
		tests[op.String()] = func(operands []types.Type) (Kernel, error) { return comparingKeys(op, operands) }
	}
	for name := range r {
		if (call{name: name}).isOperator() {
			tests[name] = func(operands []types.Type) (Kernel, error) {
				scalar, err := r.scalar(name, operands)
				if err != nil {
					return nil, err
				}
				return scalar.Kernel, nil
			}
		}
	}
	for operator, testFor := range tests {
		for _, all := range []bool{false, true} {
			name := Quantified(operator, all)
			r.addGeneric(name, func(args []types.Type) (types.Type, Kernel, error) {
				element := args[1].Element().Plain()
				test, err := testFor([]types.Type{args[0], element})
				return types.Bool.Type(), quantifying(test, element, all), err
			}, anyType, anyType)
			r.markReadsNulls(name)
		}
	}
}

func comparingKeys(op types.Comparison, operands []types.Type) (Kernel, error) {
	var k Kernel = func(a *vector.Arena, _ int, args []*vector.Vector) (*vector.Vector, error) {
		return a.Compare(op, args[0], args[1]), nil
	}
	for i, t := range operands {
		key, err := comparisonKey(t)
		if err != nil {
			return nil, err
		}
		k = k.after(i, key)
	}
	return k, nil
}

func quantifying(test Kernel, element types.Type, all bool) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		arrays, result := a.Flat(args[1]), blankVector(a, types.Bool.Type(), rows)
		answers := result.Bools()
		kernel.Fill(answers, all)
		copy(result.Nulls, arrays.Nulls)
		err := eachElement(a, arrays, element, func(elements *vector.Vector, owners []uint32) error {
			outcomes, err := test(a, len(owners), append(a.Vectors(2)[:0], a.View(args[0], owners), elements))
			if err != nil {
				return err
			}
			outcomes = a.Flat(outcomes)
			for i, outcome := range outcomes.Bools() {
				switch owner := owners[i]; {
				case outcomes.IsNull(i):
					result.Nulls[owner] = answers[owner] == all
				case outcome != all:
					answers[owner], result.Nulls[owner] = outcome, false
				}
			}
			return nil
		})
		return filledVector(a, result, rows), err
	}
}
