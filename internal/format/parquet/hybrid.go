package parquet

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/bitpack"

	"github.com/tenondb/tenon/internal/kernel"
)

// groupSize is the number of packed values that end on a byte boundary, whatever their width.
const groupSize = 8

// packedRun hands out any number of bit-packed values, though they can be unpacked only from the start of a group.
type packedRun[T uint32 | int64] struct {
	packed  int // values not yet unpacked
	group   [groupSize]T
	grouped int // values at the end of group that are yet to be taken
}

func (p *packedRun[T]) isEmpty() bool { return p.packed+p.grouped == 0 }

// take fills the start of out, and returns how much of it. unpack decodes the next values of the run.
func (p *packedRun[T]) take(out []T, unpack func([]T)) int {
	if p.grouped == 0 {
		if n := min(p.packed, len(out)) &^ (groupSize - 1); n > 0 {
			p.packed -= n
			unpack(out[:n])
			return n
		}
		p.grouped = min(p.packed, groupSize)
		p.packed -= p.grouped
		unpack(p.group[groupSize-p.grouped:])
	}
	n := copy(out, p.group[groupSize-p.grouped:])
	p.grouped -= n
	return n
}

// hybridReader decodes the encoding of levels, dictionary codes and booleans: a series of runs,
// each either one value repeated or groups of bit-packed values.
type hybridReader struct {
	data  []byte // padded
	width int    // bits per value, at most 32

	repeats int // values left in a repeated run
	value   uint32
	run     packedRun[uint32]
}

// packedBits reads bits that have no run header.
func packedBits(data []byte) hybridReader {
	return hybridReader{data: data, width: 1, run: packedRun[uint32]{packed: 8 * len(data)}}
}

// read fills out with values of at most width bits.
func (r *hybridReader) read(out []uint32) error {
	for len(out) > 0 {
		switch {
		case !r.run.isEmpty():
			out = out[r.run.take(out, r.unpack):]
		case r.repeats > 0:
			n := min(r.repeats, len(out))
			kernel.Fill(out[:n], r.value)
			out, r.repeats = out[n:], r.repeats-n
		default:
			if err := r.startRun(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *hybridReader) unpack(out []uint32) {
	bitpack.Unpack(out, r.data, uint(r.width))
	r.data = r.data[(len(out)*r.width+7)/8:]
}

// skipRepeats skips the next n values if one run says that they all equal value.
func (r *hybridReader) skipRepeats(value uint32, n int) (bool, error) {
	if r.repeats == 0 && r.run.isEmpty() {
		if err := r.startRun(); err != nil {
			return false, err
		}
	}
	if r.repeats < n || r.value != value {
		return false, nil
	}
	r.repeats -= n
	return true, nil
}

func (r *hybridReader) startRun() error {
	header, size := binary.Uvarint(r.data)
	if size <= 0 || header > math.MaxUint32 {
		return errTruncated
	}
	r.data = r.data[size:]
	count, isPacked := int(header>>1), header&1 == 1
	switch {
	case isPacked && r.width == 0:
		r.repeats, r.value = count*groupSize, 0
	case isPacked:
		// Some writers leave out the unused end of the last run.
		if r.run.packed = count * groupSize; count*r.width > len(r.data) {
			r.run.packed = 8 * len(r.data) / r.width
		}
	default:
		size = (r.width + 7) / 8
		if size > len(r.data) {
			return errTruncated
		}
		value := uint64(binary.LittleEndian.Uint32(r.data[:4])) & (1<<(8*size) - 1)
		if value>>r.width != 0 {
			return damaged("a repeated value is wider than its page allows")
		}
		r.data, r.repeats, r.value = r.data[size:], count, uint32(value)
	}
	return nil
}

// cutPrefixed splits data after the bytes that its first four count.
func cutPrefixed(data []byte) (counted, rest []byte, err error) {
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, nil, errTruncated
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}
