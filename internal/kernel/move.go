package kernel

// Gather sets out[i] to values[positions[i]].
func Gather[T any](out, values []T, positions []uint32) {
	out = out[:len(positions)]
	for i, position := range positions {
		out[i] = *At(values, position)
	}
}

// GatherConverted is Gather into another width.
func GatherConverted[To, From Integer](out []To, values []From, positions []uint32) {
	out = out[:len(positions)]
	for i, position := range positions {
		out[i] = To(*At(values, position))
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
	for i := range out {
		out[i] = first + T(i)
	}
}
