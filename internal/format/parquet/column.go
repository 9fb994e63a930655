package parquet

import (
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// plainDictionary is what older files call the encoding of both a dictionary and its codes.
const plainDictionary format.Encoding = 2

// columnReader turns the pages of one column chunk after another into vectors, reusing its buffers.
type columnReader struct {
	pages      pageReader
	dictionary dictionary
	assembled  []byte // for an encoding whose values are not whole in the page

	layout    *layout
	kind      vector.Kind
	chunkRows int64 // in the pages after the current one

	// The current page.
	rows     int // not yet read
	encoding format.Encoding
	body     []byte
	levels   hybridReader // 1 for a value and 0 for NULL, if the column is optional
	// Whichever of codes and values the page needs is set up by its first value: a page of NULLs may have no body.
	codes  *hybridReader
	values valueReader
}

func (c *columnReader) start(f *File, group *rowGroup, column int) error {
	c.layout, c.kind = &f.layouts[column], vector.KindOf(f.columns[column].Type)
	c.chunkRows, c.rows = group.Rows, 0
	c.dictionary.reset(c.pages.region, c.kind)
	chunk := &group.Chunks[c.layout.leaf]
	if err := c.pages.start(f, chunk); err != nil {
		return err
	}
	if chunk.Metadata.Type != c.layout.physical {
		return damaged("its type is %v in the schema, but %v in a row group", c.layout.physical, chunk.Metadata.Type)
	}
	return nil
}

// advance reads pages until the current one has rows left.
func (c *columnReader) advance(a *vector.Arena) (err error) {
	defer sqlerr.Recover(&err)
	for c.rows == 0 && err == nil {
		var p page
		if p, err = c.pages.next(); err != nil {
			return err
		}
		switch p.header.Type {
		case format.DictionaryPage:
			err = c.loadDictionary(a, &p)
		case format.DataPage:
			err = c.startPageV1(&p)
		case format.DataPageV2:
			c.levels = hybridReader{data: p.levels, width: 1}
			err = c.startPage(p.header.DataV2.Rows, p.header.DataV2.Encoding, p.body)
		}
	}
	return err
}

func (c *columnReader) loadDictionary(a *vector.Arena, p *page) error {
	header := p.header.Dictionary
	if header.Encoding == plainDictionary {
		header.Encoding = format.Plain
	}
	if header.Encoding != format.Plain {
		return damaged("a dictionary has encoding %v", header.Encoding)
	}
	reader, err := c.newValueReader(header.Encoding, p.body)
	if err != nil {
		return err
	}
	return c.dictionary.load(a, reader, c.layout.convert, int(header.Entries))
}

func (c *columnReader) startPageV1(p *page) (err error) {
	header, body := p.header.Data, p.body
	switch {
	case !c.layout.optional:
	case header.LevelEncoding == format.RLE:
		c.levels = hybridReader{width: 1}
		if c.levels.data, body, err = cutPrefixed(body); err != nil {
			return err
		}
	case header.LevelEncoding == format.BitPacked:
		size := (int(header.Rows) + 7) / 8
		if size < 0 || size > len(body) {
			return errTruncated
		}
		// This older encoding fills each byte from the top.
		for i, b := range body[:size] {
			body[i] = bits.Reverse8(b)
		}
		c.levels, body = packedBits(body[:size]), body[size:]
	default:
		return damaged("a page's levels have encoding %v", header.LevelEncoding)
	}
	return c.startPage(header.Rows, header.Encoding, body)
}

func (c *columnReader) startPage(rows int32, encoding format.Encoding, body []byte) error {
	if rows < 0 || int64(rows) > c.chunkRows {
		return damaged("it has more values than its row group has rows")
	}
	c.chunkRows -= int64(rows)
	c.rows, c.encoding, c.body, c.codes, c.values = int(rows), encoding, body, nil, nil
	return nil
}

// read returns the next n rows, which the current page must have.
func (c *columnReader) read(a *vector.Arena, n int) (_ *vector.Vector, err error) {
	defer sqlerr.Recover(&err)
	c.rows -= n
	rows, err := c.readLevels(a, n)
	switch {
	case err != nil:
		return nil, err
	case rows.values == 0:
		return a.AllNull(c.kind, n), nil
	case c.encoding == format.RLEDictionary || c.encoding == plainDictionary:
		return c.readCoded(a, rows)
	}
	return c.readPlain(a, rows)
}

func (c *columnReader) readCoded(a *vector.Arena, rows presence) (*vector.Vector, error) {
	if c.codes == nil {
		if len(c.body) == 0 || c.body[0] > 32 {
			return nil, damaged("a page's dictionary codes have no valid width")
		}
		c.codes = &hybridReader{data: c.body[1:], width: int(c.body[0])}
	}
	return c.dictionary.read(a, c.codes, rows)
}

func (c *columnReader) readPlain(a *vector.Arena, rows presence) (_ *vector.Vector, err error) {
	if c.values == nil {
		if c.values, err = c.newValueReader(c.encoding, c.body); err != nil {
			return nil, err
		}
	}
	v, err := readVector(a, c.values, c.layout.convert, rows.values)
	if err != nil || rows.nulls == nil {
		return v, err
	}
	v = a.Flat(vector.Coded(a, v, rows.positions(a, 0)))
	v.Nulls = rows.nulls
	return v, nil
}

func readVector(a *vector.Arena, reader valueReader, convert converter, n int) (*vector.Vector, error) {
	physical, err := reader.read(a, n)
	if err != nil {
		return nil, err
	}
	return convert(a, physical)
}

// presence says which rows of a batch have a value. A page stores nothing for the others.
type presence struct {
	values int
	nulls  []bool // nil if no row is NULL
}

func (c *columnReader) readLevels(a *vector.Arena, n int) (presence, error) {
	if !c.layout.optional {
		return presence{values: n}, nil
	}
	if skipped, err := c.levels.skipRepeats(1, n); skipped || err != nil {
		return presence{values: n}, err
	}
	levels, nulls := vector.Scratch[uint32](a, n), vector.Scratch[bool](a, n)
	if err := c.levels.read(levels); err != nil {
		return presence{}, err
	}
	for i, level := range levels {
		nulls[i] = level == 0
	}
	if missing := kernel.Count(nulls); missing > 0 {
		return presence{n - missing, nulls}, nil
	}
	return presence{values: n}, nil
}

// positions returns where each row is among the values, with forNull for a row that has none.
func (p presence) positions(a *vector.Arena, forNull uint32) []uint32 {
	positions := vector.Scratch[uint32](a, len(p.nulls))
	next := uint32(0)
	for i, null := range p.nulls {
		isNull := uint32(kernel.Bit(null))
		positions[i] = next ^ (next^forNull)&-isNull
		next += 1 - isNull
	}
	return positions
}
