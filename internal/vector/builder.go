package vector

import (
	"math"
	"unsafe"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
)

// Builder is a flat vector that grows in a region.
type Builder struct {
	region *memory.Region
	form   form
	vector Vector
	data   []byte
	nulls  []bool
}

// NewBuilder returns an empty builder.
func NewBuilder(region *memory.Region, kind Kind) *Builder {
	return &Builder{region: region, vector: Vector{Kind: kind, width: uint8(kind.Width())}}
}

// Vector returns the rows so far. It is valid until the next Append or Reset.
func (b *Builder) Vector() *Vector { return &b.vector }

// Reset empties the builder and keeps its memory.
func (b *Builder) Reset() {
	b.form, b.data = form{}, b.data[:0]
	b.vector.rows, b.vector.Nulls, b.vector.Heap = 0, nil, b.vector.Heap[:0]
}

// Append copies v's rows to the end.
func (b *Builder) Append(a *Arena, v *Vector) error {
	defer a.Release(a.Mark())
	if v.base != nil {
		v = a.flatten(v)
	}
	b.form.admit(v, v.Nulls)
	if err := b.reshape(a); err != nil {
		return err
	}
	target := &b.vector
	at := place{target.rows, len(target.Heap)}
	end := place{at.row + v.rows, at.byte + a.TextBytes(v)}
	if end.row >= math.MaxUint32 || end.byte > kernel.MaxHeapSize {
		return errTooLarge
	}
	var err error
	if b.data, err = memory.Resize(b.region, b.data, end.row*int(target.width)); err != nil {
		return err
	}
	if target.Heap, err = memory.Resize(b.region, target.Heap, end.byte); err != nil {
		return err
	}
	if v.Nulls != nil || target.Nulls != nil {
		if b.nulls, err = memory.Resize(b.region, b.nulls, end.row); err != nil {
			return err
		}
		clear(b.nulls[len(target.Nulls):at.row])
		target.Nulls = b.nulls
	}
	target.rows, target.data = end.row, unsafe.Pointer(unsafe.SliceData(b.data))
	a.put(target, at, end.byte, v)
	return nil
}

// reshape rewrites the rows so far if numerics have changed form.
func (b *Builder) reshape(a *Arena) error {
	old := b.vector
	b.form.apply(&b.vector)
	if b.vector.Kind == old.Kind || old.rows == 0 {
		return nil
	}
	data, err := memory.Make[byte](b.region, old.rows*int(b.vector.width))
	if err != nil {
		return err
	}
	b.vector.data = unsafe.Pointer(unsafe.SliceData(data))
	for from := 0; from < old.rows; from += MaxRows {
		mark := a.Mark()
		a.put(&b.vector, place{row: from}, 0, a.Slice(&old, from, min(from+MaxRows, old.rows)))
		a.Release(mark)
	}
	memory.Free(b.region, b.data)
	b.data = data
	return nil
}

// BatchBuilder is a Builder for each column of a batch.
type BatchBuilder struct {
	columns []*Builder
	batch   Batch
}

// NewBatchBuilder returns an empty builder.
func NewBatchBuilder(region *memory.Region, kinds []Kind) *BatchBuilder {
	b := &BatchBuilder{}
	for _, kind := range kinds {
		column := NewBuilder(region, kind)
		b.columns, b.batch.Columns = append(b.columns, column), append(b.batch.Columns, column.Vector())
	}
	return b
}

// Batch returns the rows so far. It is valid until the next Append or Reset.
func (b *BatchBuilder) Batch() *Batch { return &b.batch }

// TextBytes returns the size of the texts so far.
func (b *BatchBuilder) TextBytes() (size int) {
	for _, column := range b.batch.Columns {
		size += len(column.Heap)
	}
	return size
}

// Reserve makes room in an empty builder, so that it need not grow until it has so many rows.
func (b *BatchBuilder) Reserve(rows int) (err error) {
	for _, column := range b.columns {
		if column.data, err = memory.Resize(column.region, column.data, rows*int(column.vector.width)); err != nil {
			return err
		}
	}
	return nil
}

// Append copies rows to the end.
func (b *BatchBuilder) Append(a *Arena, rows *Batch) error {
	for i, column := range b.columns {
		if err := column.Append(a, rows.Columns[i]); err != nil {
			return err
		}
	}
	b.batch.Rows += rows.Rows
	return nil
}

// Reset empties the builder and keeps its memory.
func (b *BatchBuilder) Reset() {
	b.batch.Rows = 0
	for _, column := range b.columns {
		column.Reset()
	}
}
