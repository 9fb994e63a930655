package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// decompressor fills exactly out, and never allocates more because its input asks.
type decompressor func(out, in []byte) error

var errWrongSize = errors.New("its size is not the one in its header")

// decompressorFor returns nil for pages that are stored as they are.
func decompressorFor(codec format.CompressionCodec) (decompressor, error) {
	switch codec {
	case format.Uncompressed:
		return nil, nil
	case format.Snappy:
		return decompressSnappy, nil
	case format.Zstd:
		return decompressZstd, nil
	case format.Gzip:
		return decompressGzip, nil
	case format.Brotli:
		return decompressBrotli, nil
	case format.Lz4Raw:
		return decompressLZ4, nil
	case format.Lz4:
		return decompressLegacyLZ4, nil
	}
	return nil, sqlerr.Unsupported(fmt.Sprintf("compression codec %d (%v)", codec, codec))
}

func decompressSnappy(out, in []byte) error {
	if size, err := s2.DecodedLen(in); err != nil || size != len(out) {
		return errWrongSize
	}
	_, err := s2.Decode(out, in)
	return err
}

// zstdDecoder serves all workers at once.
var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func decompressZstd(out, in []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	decoded, err := decoder.DecodeAll(in, out[:0:len(out)+padding])
	if err == nil && len(decoded) != len(out) {
		return errWrongSize
	}
	return err
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func decompressGzip(out, in []byte) error {
	reader := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	if err := reader.Reset(bytes.NewReader(in)); err != nil {
		return err
	}
	return drain(out, reader)
}

func decompressBrotli(out, in []byte) error { return drain(out, brotli.NewReader(bytes.NewReader(in))) }

// drain reads a stream to its end, where its checksum is.
func drain(out []byte, stream io.Reader) error {
	if _, err := io.ReadFull(stream, out); err != nil {
		return err
	}
	switch _, err := io.ReadFull(stream, make([]byte, 1)); {
	case err == nil:
		return errWrongSize
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}

func decompressLZ4(out, in []byte) error {
	size, err := lz4.UncompressBlock(in, out)
	if err == nil && size != len(out) {
		return errWrongSize
	}
	return err
}

// decompressLegacyLZ4 reads the codec that was given two meanings: blocks that each follow their two sizes,
// as Hadoop writes them, or one bare block. Only the sizes adding up tells them apart.
func decompressLegacyLZ4(out, in []byte) error {
	const sizes = 8
	unfilled, unread := out, in
	for len(unread) >= sizes {
		size, stored := int(binary.BigEndian.Uint32(unread)), int(binary.BigEndian.Uint32(unread[4:]))
		if size > len(unfilled) || stored > len(unread)-sizes || decompressLZ4(unfilled[:size], unread[sizes:][:stored]) != nil {
			break
		}
		unfilled, unread = unfilled[size:], unread[sizes+stored:]
	}
	if len(unfilled) == 0 && len(unread) == 0 {
		return nil
	}
	return decompressLZ4(out, in)
}
