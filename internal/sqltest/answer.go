package sqltest

import (
	"bytes"
	"fmt"
	"hash/crc64"
	"slices"
	"strconv"
	"strings"
)

// The first characters of an answer's lines.
const (
	rowMark    = ">"
	digestMark = "="
	errorMark  = "!"
)

// maxListedRows is the longest result that a script spells out.
const maxListedRows = 40

// result turns what either database returns into the lines of an answer.
type result struct {
	ordered bool
	header  string // empty if the statement returns no result
	listed  []string
	count   int
	hash    uint64
	row     []byte
}

func newResult(st statement) *result { return &result{ordered: IsOrdered(st.sql)} }

// setColumns takes each column as name:type.
func (r *result) setColumns(columns []string) {
	r.header = strings.TrimSpace(rowMark + " " + strings.Join(columns, " | "))
}

func (r *result) addNull() { r.row = append(r.row, " | NULL"...) }

// addValue quotes text that could be misread or lose its blanks.
func (r *result) addValue(text []byte) {
	r.row = append(r.row, " | "...)
	plain := len(text) > 0 && text[0] != ' ' && text[len(text)-1] != ' ' && string(text) != "NULL"
	for _, c := range text {
		plain = plain && c >= ' ' && c != '|' && c != '"'
	}
	if plain {
		r.row = append(r.row, text...)
	} else {
		r.row = strconv.AppendQuote(r.row, string(text))
	}
}

var crcTable = crc64.MakeTable(crc64.ECMA)

// endRow adds the rows' hashes up, so that an unordered result needs no sorting. A CRC alone is linear in the bytes,
// which could let two rows swap values unseen: hence the product.
func (r *result) endRow() {
	row := bytes.TrimPrefix(r.row, []byte(" |"))
	if r.count++; r.count <= maxListedRows {
		r.listed = append(r.listed, rowMark+string(row))
	}
	if r.ordered {
		r.hash *= 0x9e3779b97f4a7c15
	}
	crc := crc64.Checksum(row, crcTable)
	r.hash += crc * (crc>>32 | 1)
	r.row = r.row[:0]
}

func (r *result) answer() []string {
	switch {
	case r.header == "":
		return nil
	case r.count > maxListedRows:
		return []string{r.header, fmt.Sprintf("%s %d rows, hash %016x", digestMark, r.count, r.hash)}
	case !r.ordered:
		slices.Sort(r.listed)
	}
	return append([]string{r.header}, r.listed...)
}

func errorAnswer(sqlstate string) []string { return []string{errorMark + " " + sqlstate} }
