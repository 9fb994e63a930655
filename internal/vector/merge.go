package vector

// Merge interleaves pieces of one type into a vector of the given length: row j of pieces[i] becomes row
// positions[i][j]. Every row must come from exactly one piece.
func (a *Arena) Merge(kind Kind, rows int, pieces []*Vector, positions [][]uint32) *Vector {
	var form form
	heapSize, hasNulls := 0, false
	for _, piece := range pieces {
		nulls := a.Nulls(piece)
		form.admit(piece, nulls)
		heapSize, hasNulls = heapSize+a.TextBytes(piece), hasNulls || nulls != nil
	}
	if form.known {
		kind = form.kind
	}
	joined := a.New(kind, rows)
	form.apply(joined)
	joined.Heap = Scratch[byte](a, heapSize)
	if hasNulls {
		joined.Nulls = Scratch[bool](a, rows)
	}
	sources := Scratch[uint32](a, rows)
	var at place
	for i, piece := range pieces {
		end := place{at.row + piece.rows, at.byte + a.TextBytes(piece)}
		a.put(joined, at, end.byte, piece)
		for j, position := range positions[i] {
			sources[position] = uint32(at.row + j)
		}
		at = end
	}
	return Coded(a, joined, sources)
}
