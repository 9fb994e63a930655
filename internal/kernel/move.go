package kernel

import "unsafe"

// Gather sets out[i] to values[positions[i]].
func Gather[T any](out, values []T, positions []uint32) {
	out = out[:len(positions)]
	i := 0
	for ; i+4 <= len(positions); i += 4 {
		to, at := (*[4]T)(unsafe.Pointer(At(out, i))), (*[4]uint32)(unsafe.Pointer(At(positions, i)))
		to[0], to[1], to[2], to[3] = *At(values, at[0]), *At(values, at[1]), *At(values, at[2]), *At(values, at[3])
	}
	for ; i < len(positions); i++ {
		out[i] = *At(values, positions[i])
	}
}

// GatherConverted is Gather into another width.
func GatherConverted[To, From Integer](out []To, values []From, positions []uint32) {
	out = out[:len(positions)]
	i := 0
	for ; i+4 <= len(positions); i += 4 {
		to, at := (*[4]To)(unsafe.Pointer(At(out, i))), (*[4]uint32)(unsafe.Pointer(At(positions, i)))
		to[0], to[1], to[2], to[3] = To(*At(values, at[0])), To(*At(values, at[1])), To(*At(values, at[2])), To(*At(values, at[3]))
	}
	for ; i < len(positions); i++ {
		out[i] = To(*At(values, positions[i]))
	}
}

// Scatter sets out[positions[i]] to values[i].
func Scatter[T any](out, values []T, positions []uint32) {
	values = values[:len(positions)]
	for i, position := range positions {
		*At(out, position) = values[i]
	}
}

// Convert copies values into another width.
func Convert[To, From Integer](out []To, values []From) {
	out = out[:len(values)]
	for i := uint(convertPrefix(out, values)); i < uint(len(values)); i++ {
		out[i] = To(values[i])
	}
}

// Fill sets every element to value.
func Fill[T any](out []T, value T) {
	const seed = 16
	for i := range min(seed, len(out)) {
		out[i] = value
	}
	for done := seed; done < len(out); done *= 2 {
		copy(out[done:], out[:done])
	}
}

// Sequence sets out to first, first+1, and so on.
func Sequence[T Integer](out []T, first T) {
	const seed = 64
	for i := range min(seed, len(out)) {
		out[i] = first + T(i)
	}
	for done := seed; done < len(out); done *= 2 {
		from, to := out[:min(done, len(out)-done)], out[done:]
		if unsafe.Sizeof(first) == 4 {
			Shift(Cast[uint32](to), Cast[uint32](from), uint32(done))
			continue
		}
		for i, value := range from {
			to[i] = value + T(done)
		}
	}
}

// Shift sets out[i] to positions[i] + offset.
func Shift(out, positions []uint32, offset uint32) {
	out = out[:len(positions)]
	for i := uint(shiftPrefix(out, positions, offset)); i < uint(len(positions)); i++ {
		out[i] = positions[i] + offset
	}
}

// Short is how many positions CopyShort and FillShort write at once, which spares a short list a call and a branch.
// Their slices must be that much longer than n.
const Short = 8

// CopyShort copies the first n positions, and perhaps a few more.
func CopyShort(out, positions []uint32, n int) {
	for done := 0; done < n; done += Short {
		to, from := (*[2][Short / 2]uint32)(unsafe.Pointer(At(out, done))), (*[2][Short / 2]uint32)(unsafe.Pointer(At(positions, done)))
		to[0], to[1] = from[0], from[1]
	}
}

// FillShort sets the first n positions, and perhaps a few more.
func FillShort(out []uint32, position uint32, n int) {
	twice := uint64(position)<<32 | uint64(position)
	for done := 0; done < n; done += Short {
		*(*[Short / 2]uint64)(unsafe.Pointer(At(out, done))) = [Short / 2]uint64{twice, twice, twice, twice}
	}
}
