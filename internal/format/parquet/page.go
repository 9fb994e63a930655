package parquet

import (
	"errors"
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/sqlerr"
)

const (
	// padding is the spare capacity behind every buffer of encoded bytes, so that wide loads may overshoot.
	padding = 128
	// readAhead lets one system call serve many small pages.
	readAhead = 64 << 10
	// A header is usually tiny, but its statistics may hold two whole values.
	usualHeaderSize = 256
	maxHeaderSize   = 16 << 20
)

// page is a decompressed page. Its bytes are valid until the next is read.
type page struct {
	header pageHeader
	// levels are a version 2 data page's definition levels. Version 1 keeps them in its body.
	levels []byte
	body   []byte
}

// pageReader reads the pages of one column chunk after another, reusing its buffers.
type pageReader struct {
	region *memory.Region
	window []byte // bytes of the file
	plain  []byte // the decompressed body

	file       *File
	chunk      *chunkMetadata
	decompress decompressor
	unread     []byte // the end of window, which starts at offset
	offset     int64
	chunkEnd   int64
}

func (r *pageReader) start(f *File, chunk *columnChunk) (err error) {
	metadata := &chunk.Metadata
	offset := metadata.DataOffset
	// Some writers give zero as the offset of a dictionary that is absent.
	if metadata.DictionaryOffset > 0 && metadata.DictionaryOffset < offset {
		offset = metadata.DictionaryOffset
	}
	switch {
	case chunk.Encryption.Valid:
		return sqlerr.Unsupported("encryption")
	case chunk.OtherFile != "":
		return sqlerr.Unsupported("a column kept in another file")
	case offset < int64(len(magic)) || offset > f.dataEnd || metadata.StoredSize < 0 || metadata.StoredSize > f.dataEnd-offset:
		return damaged("its pages lie outside the file")
	}
	r.file, r.chunk, r.unread, r.offset, r.chunkEnd = f, metadata, nil, offset, offset+metadata.StoredSize
	r.decompress, err = decompressorFor(metadata.Codec)
	return err
}

func (r *pageReader) next() (page, error) {
	header, err := r.readHeader()
	if err != nil {
		return page{}, err
	}
	stored, err := r.readStored(&header)
	if err != nil {
		return page{}, err
	}
	p := page{header: header, body: stored}
	size, compressed := int(header.Size), r.decompress != nil
	if v2 := header.DataV2; header.Type == format.DataPageV2 {
		levelsEnd := int(v2.RepetitionSize) + int(v2.DefinitionSize)
		if v2.RepetitionSize < 0 || v2.DefinitionSize < 0 || levelsEnd > min(len(stored), size) {
			return page{}, errTruncated
		}
		p.levels, p.body, size = stored[v2.RepetitionSize:levelsEnd], stored[levelsEnd:], size-levelsEnd
		compressed = compressed && (v2.Compressed.V || !v2.Compressed.Valid)
	}
	if !compressed {
		return p, nil
	}
	if r.plain, err = padded(r.region, r.plain[:0], size); err != nil {
		return page{}, err
	}
	if size > 0 {
		if err := r.decompress(r.plain, p.body); err != nil {
			return page{}, damaged("a page cannot be decompressed").WithDetail("%v.", err)
		}
	}
	p.body = r.plain
	return p, nil
}

func (r *pageReader) readHeader() (pageHeader, error) {
	if r.offset >= r.chunkEnd {
		return pageHeader{}, damaged("it has fewer values than its row group has rows")
	}
	limit := int(min(r.file.dataEnd-r.offset, maxHeaderSize))
	for want := usualHeaderSize; ; want = 4 * len(r.unread) {
		if err := r.fill(min(want, limit)); err != nil {
			return pageHeader{}, err
		}
		var header pageHeader
		size, err := unmarshal(r.unread, &header)
		if err == nil {
			r.take(size)
			return header, nil
		}
		if cutShort := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF); !cutShort || len(r.unread) >= limit {
			return header, damaged("a page's header cannot be decoded").WithDetail("%v.", err)
		}
	}
}

// readStored returns a page as the file has it. It may end a little past the chunk,
// since old writers left the dictionary's header out of the chunk's size.
func (r *pageReader) readStored(header *pageHeader) ([]byte, error) {
	size, stored := int64(header.Size), int64(header.StoredSize)
	if size < 0 || size > r.chunk.Size || stored < 0 || stored > min(r.chunk.StoredSize, r.file.dataEnd-r.offset) {
		return nil, damaged("a page is larger than the column that holds it")
	}
	if err := r.fill(int(stored)); err != nil {
		return nil, err
	}
	data := r.take(int(stored))
	if header.Checksum.Valid && uint32(header.Checksum.V) != crc32.ChecksumIEEE(data) {
		return nil, damaged("a page does not match its checksum")
	}
	return data, nil
}

// fill makes unread hold at least size bytes, which the file must have.
func (r *pageReader) fill(size int) (err error) {
	if size <= len(r.unread) {
		return nil
	}
	size = max(size, int(min(int64(size+readAhead), r.chunkEnd-r.offset)))
	kept := copy(r.window, r.unread)
	if r.window, err = padded(r.region, r.window[:kept], size); err != nil {
		return err
	}
	r.unread = r.window
	_, err = r.file.handle.ReadAt(r.window[kept:], r.offset+int64(kept))
	return err
}

func (r *pageReader) take(size int) []byte {
	taken := r.unread[:size]
	r.unread, r.offset = r.unread[size:], r.offset+int64(size)
	return taken
}

// padded resizes a buffer, keeping its contents and leaving padding behind it.
func padded(region *memory.Region, buffer []byte, size int) ([]byte, error) {
	buffer, err := memory.Resize(region, buffer, size+padding)
	if err != nil {
		return buffer, err
	}
	return buffer[:size], nil
}
