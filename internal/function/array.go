package function

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// Array makes an array of its arguments, which are of one type.
	Array = "make_array"
	// ArrayElement is a[i], and ArraySlice is a[from:to].
	ArrayElement = "array_element"
	ArraySlice   = "array_slice"
)

func (r registry) addArrays() {
	const integer, text = types.Int, types.Text
	r[Array] = []overload{{parameters: []types.ID{anyType}, variadic: true, bind: func(args []types.Type) (*Scalar, error) {
		return &Scalar{args, args[0].Plain().Array(), packing(args)}, nil
	}}}
	r.addGeneric(ArrayElement, func(args []types.Type) (types.Type, Kernel, error) {
		element := args[0].Element().Plain()
		return element, picking(element, types.Items.SkipElements), nil
	}, anyArray, integer)
	r.addReshaping(ArraySlice, cutting(slice), anyArray, integer, integer)

	r.addReshaping("array_cat", writingNulls(func(out []byte, r row) ([]byte, error) {
		if r.isNull(0) && r.isNull(1) {
			return out, errNullResult
		}
		return append(append(out, r.items(0)...), r.items(1)...), nil
	}), anyArray, anyArray)
	r.addReshaping(CompactArray, pooled(compacting), anyArray)
	r.addGeneric("array_append", func(args []types.Type) (types.Type, Kernel, error) {
		return args[0].Plain(), writingNulls(func(out []byte, r row) ([]byte, error) {
			return r.appendItem(append(out, r.items(0)...), 1, args[1])
		}), nil
	}, anyArray, anyElement)
	r.addGeneric("array_prepend", func(args []types.Type) (types.Type, Kernel, error) {
		return args[1].Plain(), writingNulls(func(out []byte, r row) ([]byte, error) {
			out, err := r.appendItem(out, 0, args[0])
			return append(out, r.items(1)...), err
		}), nil
	}, anyElement, anyArray)

	r.add("cardinality", integer, perRow(func(r row) (int64, error) { return r.items(0).Cardinality(), nil }), anyArray)
	length, one := measuring(types.Items.Cardinality), measuring(func(types.Items) int64 { return 1 })
	r.add("array_length", integer, length, anyArray, integer)
	r.alias("array_length", "array_upper")
	r.add("array_lower", integer, one, anyArray, integer)
	r.add("array_ndims", integer, one, anyArray)
	r.add("array_dims", text, writing(func(out []byte, r row) ([]byte, error) {
		return append(types.AppendInt(append(out, "[1:"...), r.int(0)), ']'), nil
	}).after(0, length), anyArray)
	r.addOptional("array_to_string", text, writingNulls(joinElements), 2, anyArray, text, text)

	r.markReadsNulls(Array, "array_cat", "array_append", "array_prepend", "array_to_string")
	r.markInfallible(Array, ArrayElement, ArraySlice, "array_cat", "array_append", "array_prepend",
		"cardinality", "array_length", "array_upper", "array_lower", "array_ndims")
}

// addReshaping registers a kernel that gives an array like its first argument.
func (r registry) addReshaping(name string, k Kernel, parameters ...types.ID) {
	r.addGeneric(name, func(args []types.Type) (types.Type, Kernel, error) { return args[0].Plain(), k, nil }, parameters...)
}

func slice(r row) ([]byte, error) {
	skipped := max(r.int(1)-1, 0)
	from := r.items(0).SkipElements(skipped)
	return from[:len(from)-len(from.SkipElements(r.int(2)-skipped))], nil
}

// measuring is the kernel that measures the dimension that an optional argument names. An empty array has none.
func measuring(measure func(types.Items) int64) Kernel {
	return perRow(func(r row) (int64, error) {
		if len(r.items(0)) == 0 || r.intOr(1, 1) != 1 {
			return 0, errNullResult
		}
		return measure(r.items(0)), nil
	})
}

// joinElements leaves out NULL elements, unless a third argument spells them.
func joinElements(out []byte, r row) ([]byte, error) {
	if r.isNull(0) || r.isNull(1) {
		return out, errNullResult
	}
	var delimiter []byte
	for item := range r.items(0).All {
		switch {
		case len(out) > maxWrittenBytes:
			return out, errTextTooLong
		case !item.IsNull():
			out, delimiter = item.AppendText(append(out, delimiter...)), r.text(1)
		case r.has(2) && !r.isNull(2):
			out, delimiter = append(append(out, delimiter...), r.text(2)...), r.text(1)
		}
	}
	return out, nil
}

// castToArray reads a text, or casts each element of an array.
func castToArray(from, to types.Type, explicit bool) (Kernel, error) {
	if !from.ID.IsArray() {
		fit, err := Cast(to.Plain(), to, false)
		return fit.after(0, writing(func(out []byte, r row) ([]byte, error) {
			return types.ParseArray(out, to.Element().Plain(), string(r.text(0)), types.NoClock)
		})), err
	}
	if from.ID == to.ID && to == to.Plain() {
		return unchanged, nil
	}
	source, target := from.Element().Plain(), to.Element()
	convert, err := Cast(source, target, explicit)
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		arrays, result, lengths := a.Flat(args[0]), a.New(vector.Text, rows), vector.Zeroed[int](a, rows)
		heap := vector.Scratch[byte](a, min(2*kernel.TotalLength(arrays.Spans()), maxWrittenBytes))[:0]
		err := eachElement(a, arrays, source, func(elements *vector.Vector, owners []uint32) error {
			converted, err := convert(a, len(owners), append(a.Vectors(1)[:0], elements))
			if err != nil {
				return err
			}
			flat := append(a.Vectors(1)[:0], a.Flat(converted))
			for i := 0; i < len(owners) && err == nil; i++ {
				start := len(heap)
				if heap, err = (row{flat, i}).appendItem(heap, 0, target); len(heap) > maxWrittenBytes {
					err = errTextTooLong
				}
				lengths[owners[i]] += len(heap) - start
			}
			return err
		})
		offset := 0
		for i, length := range lengths {
			result.Spans()[i], offset = kernel.NewSpan(offset, length), offset+length
		}
		result.Heap, result.Nulls = heap, arrays.Nulls
		return result, err
	}, err
}
