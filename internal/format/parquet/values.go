package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/parquet-go/format"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// values are physical values with their encoding undone. Those of a fixed width lie end to end in data, a boolean
// taking a byte; a fixed-length byte array has padding behind it. Byte arrays are spans of data.
type values struct {
	count int
	data  []byte
	spans []kernel.Span
}

// valueReader decodes the values of one page.
type valueReader interface {
	// read returns the next n values, where n is positive. They last until the next read or the arena's release.
	read(a *vector.Arena, n int) (values, error)
}

var (
	errTruncated = damaged("a page ends before its values do")
	errLongValue = sqlerr.New(sqlerr.ProgramLimitExceeded, "a value is longer than %d bytes", kernel.MaxTextLength)
)

// newValueReader reads body, which is padded, in any encoding but the dictionary's.
func (c *columnReader) newValueReader(encoding format.Encoding, body []byte) (valueReader, error) {
	physical, width := c.layout.physical, c.layout.width
	switch {
	case encoding == format.Plain && physical == format.Boolean:
		return &boolReader{packedBits(body)}, nil
	case encoding == format.RLE && physical == format.Boolean:
		runs, _, err := cutPrefixed(body)
		return &boolReader{hybridReader{data: runs, width: 1}}, err
	case encoding == format.Plain && physical == format.ByteArray:
		return &plainArrayReader{body}, nil
	case encoding == format.Plain && width > 0:
		return &plainReader{body, width}, nil
	case encoding == format.ByteStreamSplit && physical != format.Boolean && width > 0:
		if len(body)%width != 0 {
			return nil, errTruncated
		}
		return &splitReader{data: body, width: width}, nil
	case encoding == format.DeltaBinaryPacked && (physical == format.Int32 || physical == format.Int64):
		return newDeltaReader(body, width)
	case encoding == format.DeltaLengthByteArray && physical == format.ByteArray:
		return newLengthReader(body)
	case encoding == format.DeltaByteArray && (physical == format.ByteArray || physical == format.FixedLenByteArray):
		return newPrefixReader(body, width, c.pages.region, &c.assembled)
	}
	return nil, sqlerr.Unsupported(fmt.Sprintf("encoding %d (%v) of type %v", encoding, encoding, physical))
}

// plainReader hands out values of a fixed width where they lie.
type plainReader struct {
	data  []byte
	width int
}

func (r *plainReader) read(_ *vector.Arena, n int) (values, error) {
	size := n * r.width
	if size > len(r.data) {
		return values{}, errTruncated
	}
	data := r.data[:size]
	r.data = r.data[size:]
	return values{count: n, data: data}, nil
}

// plainArrayReader finds byte arrays that each follow their length.
type plainArrayReader struct{ data []byte }

func (r *plainArrayReader) read(a *vector.Arena, n int) (values, error) {
	spans := vector.Scratch[kernel.Span](a, n)
	data, end, lengths := r.data, 0, 0
	for i := range spans {
		start := end + 4
		if start > len(data) {
			return values{}, errTruncated
		}
		length := int(binary.LittleEndian.Uint32(data[end:start]))
		spans[i], end, lengths = kernel.NewSpan(start, length), start+length, lengths|length
	}
	return takeArrays(&r.data, spans, end, lengths)
}

// takeArrays cuts spans that reach up to end off the front of data. lengths is the bitwise OR of their lengths.
func takeArrays(data *[]byte, spans []kernel.Span, end, lengths int) (values, error) {
	switch {
	case end > len(*data):
		return values{}, errTruncated
	case lengths > kernel.MaxTextLength:
		return values{}, errLongValue
	}
	taken := values{len(spans), (*data)[:end], spans}
	*data = (*data)[end:]
	return taken, nil
}

type boolReader struct{ bits hybridReader }

func (r *boolReader) read(a *vector.Arena, n int) (values, error) {
	bits, data := vector.Scratch[uint32](a, n), vector.Scratch[byte](a, n)
	err := r.bits.read(bits)
	kernel.Convert(data, bits)
	return values{count: n, data: data}, err
}

// splitReader reads BYTE_STREAM_SPLIT: the first byte of every value, then the second of every value, and so on.
type splitReader struct {
	data        []byte
	width, done int
}

func (r *splitReader) read(a *vector.Arena, n int) (values, error) {
	total := len(r.data) / r.width
	if n > total-r.done {
		return values{}, errTruncated
	}
	data := vector.Scratch[byte](a, n*r.width+padding)[:n*r.width]
	for stream := range r.width {
		for i, b := range r.data[stream*total+r.done:][:n] {
			data[i*r.width+stream] = b
		}
	}
	r.done += n
	return values{count: n, data: data}, nil
}
