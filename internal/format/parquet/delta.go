package parquet

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/bitpack"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

var errBadDelta = damaged("a delta-encoded page is malformed")

// deltaReader decodes DELTA_BINARY_PACKED: a first value, then blocks of differences. A block gives its least
// difference and a bit width for each of its miniblocks, which hold what each difference adds to the least.
// Sums wrap round, so four-byte values are the low halves of eight-byte ones.
type deltaReader struct {
	data                      []byte // padded
	width                     int    // bytes per value
	miniblocks, miniblockSize int
	left                      int // differences still in data

	last      int64            // the value most recently decoded
	least     int64            // of the current block
	bitWidths []byte           // of its remaining miniblocks
	bitWidth  int              // of the current miniblock
	run       packedRun[int64] // the rest of it
}

func newDeltaReader(data []byte, width int) (*deltaReader, error) {
	var header [3]int
	for i := range header {
		field, size := binary.Uvarint(data)
		if size <= 0 || field > math.MaxInt32 {
			return nil, errBadDelta
		}
		header[i], data = int(field), data[size:]
	}
	blockSize, miniblocks, count := header[0], header[1], header[2]
	first, size := binary.Varint(data)
	if size <= 0 || blockSize == 0 || miniblocks == 0 || blockSize%(miniblocks*groupSize) != 0 {
		return nil, errBadDelta
	}
	r := &deltaReader{data: data[size:], width: width, miniblocks: miniblocks, miniblockSize: blockSize / miniblocks}
	if count > 0 {
		r.left, r.last, r.run.group[groupSize-1], r.run.grouped = count-1, first, first, 1
	}
	return r, nil
}

func (r *deltaReader) read(a *vector.Arena, n int) (values, error) {
	wide := vector.Scratch[int64](a, n)
	err := r.decode(wide)
	if r.width == 8 {
		return values{count: n, data: kernel.Cast[byte](wide)}, err
	}
	narrow := vector.Scratch[int32](a, n)
	kernel.Convert(narrow, wide)
	return values{count: n, data: kernel.Cast[byte](narrow)}, err
}

func (r *deltaReader) decode(out []int64) error {
	for len(out) > 0 {
		if r.run.isEmpty() {
			if err := r.startMiniblock(); err != nil {
				return err
			}
		}
		out = out[r.run.take(out, r.accumulate):]
	}
	return nil
}

func (r *deltaReader) accumulate(out []int64) {
	if r.bitWidth == 0 {
		clear(out)
	} else {
		bitpack.Unpack(out, r.data, uint(r.bitWidth))
	}
	r.data = r.data[len(out)*r.bitWidth/8:]
	last, least := r.last, r.least
	for i, extra := range out {
		last += least + extra
		out[i] = last
	}
	r.last = last
}

func (r *deltaReader) startMiniblock() error {
	if r.left == 0 {
		return errTruncated
	}
	if len(r.bitWidths) == 0 {
		least, size := binary.Varint(r.data)
		if size <= 0 || r.miniblocks > len(r.data)-size {
			return errTruncated
		}
		r.least, r.bitWidths, r.data = least, r.data[size:][:r.miniblocks], r.data[size+r.miniblocks:]
	}
	r.bitWidth, r.bitWidths = int(r.bitWidths[0]), r.bitWidths[1:]
	r.run.packed = min(r.miniblockSize, r.left)
	r.left -= r.run.packed
	if r.bitWidth > 64 || r.run.packed*r.bitWidth > 8*len(r.data) {
		return errBadDelta
	}
	return nil
}

// cutDeltas returns a reader of the four-byte values at the start of data, and what follows them.
func cutDeltas(data []byte) (*deltaReader, []byte, error) {
	r, err := newDeltaReader(data, 4)
	if err != nil {
		return nil, nil, err
	}
	scout := *r
	for scout.left > 0 {
		if err := scout.startMiniblock(); err != nil {
			return nil, nil, err
		}
		scout.data = scout.data[min(scout.miniblockSize*scout.bitWidth/8, len(scout.data)):]
	}
	return r, scout.data, nil
}

// lengthReader decodes DELTA_LENGTH_BYTE_ARRAY: all the lengths as deltas, then all the bytes.
type lengthReader struct {
	lengths *deltaReader
	data    []byte
}

func newLengthReader(data []byte) (*lengthReader, error) {
	lengths, rest, err := cutDeltas(data)
	return &lengthReader{lengths, rest}, err
}

func (r *lengthReader) read(a *vector.Arena, n int) (values, error) {
	spans := vector.Scratch[kernel.Span](a, n)
	if err := r.lengths.decode(kernel.Cast[int64](spans)); err != nil {
		return values{}, err
	}
	end, lengths := 0, 0
	for i, decoded := range spans {
		length := int(uint32(decoded))
		spans[i], end, lengths = kernel.NewSpan(end, length), end+length, lengths|length
	}
	return takeArrays(&r.data, spans, end, lengths)
}

// prefixReader decodes DELTA_BYTE_ARRAY: how many bytes each value shares with the one before, then the rest of each.
type prefixReader struct {
	prefixes *deltaReader
	suffixes *lengthReader
	width    int // that every value must have, unless zero
	region   *memory.Region
	buffer   *[]byte     // holds the values of one read, after the last value of the read before
	previous kernel.Span // in buffer
}

func newPrefixReader(data []byte, width int, region *memory.Region, buffer *[]byte) (*prefixReader, error) {
	prefixes, rest, err := cutDeltas(data)
	if err != nil {
		return nil, err
	}
	suffixes, err := newLengthReader(rest)
	return &prefixReader{prefixes: prefixes, suffixes: suffixes, width: width, region: region, buffer: buffer}, err
}

func (r *prefixReader) read(a *vector.Arena, n int) (values, error) {
	prefixes := vector.Scratch[int64](a, n)
	if err := r.prefixes.decode(prefixes); err != nil {
		return values{}, err
	}
	suffixes, err := r.suffixes.read(a, n)
	if err != nil {
		return values{}, err
	}
	spans, size, err := r.place(a, prefixes, suffixes.spans)
	if err != nil {
		return values{}, err
	}
	carried := copy(*r.buffer, r.previous.In(*r.buffer))
	if *r.buffer, err = padded(r.region, (*r.buffer)[:carried], carried+size); err != nil {
		return values{}, err
	}
	previous, data := (*r.buffer)[:carried], (*r.buffer)[carried:]
	for i, span := range spans {
		value := span.In(data)
		shared := copy(value, previous[:uint32(prefixes[i])])
		copy(value[shared:], suffixes.spans[i].In(suffixes.data))
		previous = value
	}
	r.previous = kernel.NewSpan(len(*r.buffer)-len(previous), len(previous))
	return values{n, data, spans}, nil
}

// place lays the values out end to end, and returns their total size.
func (r *prefixReader) place(a *vector.Arena, prefixes []int64, suffixes []kernel.Span) ([]kernel.Span, int, error) {
	spans := vector.Scratch[kernel.Span](a, len(suffixes))
	size, length := 0, r.previous.Len()
	for i, suffix := range suffixes {
		shared := int(uint32(prefixes[i]))
		if shared > length || r.width != 0 && shared+suffix.Len() != r.width {
			return nil, 0, errBadDelta
		}
		if length = shared + suffix.Len(); length > kernel.MaxTextLength || size > kernel.MaxHeapSize {
			return nil, 0, errLongValue
		}
		spans[i], size = kernel.NewSpan(size, length), size+length
	}
	return spans, size, nil
}
