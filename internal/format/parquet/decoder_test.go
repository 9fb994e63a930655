package parquet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// sample makes the cells of one physical type from random bits, with the text that each should read as.
type sample struct {
	node      pq.Node
	encodings []encoding.Encoding
	cell      func(n int64) (pq.Value, string)
}

var samples = []sample{
	{pq.Leaf(pq.BooleanType), []encoding.Encoding{&pq.Plain, &pq.RLE}, func(n int64) (pq.Value, string) {
		return pq.BooleanValue(n&1 == 1), "ft"[n&1:][:1]
	}},
	{pq.Int(32), []encoding.Encoding{&pq.Plain, &pq.RLEDictionary, &pq.DeltaBinaryPacked, &pq.ByteStreamSplit}, func(n int64) (pq.Value, string) {
		return pq.Int32Value(int32(n)), fmt.Sprint(int32(n))
	}},
	{pq.Int(64), []encoding.Encoding{&pq.Plain, &pq.RLEDictionary, &pq.DeltaBinaryPacked, &pq.ByteStreamSplit}, func(n int64) (pq.Value, string) {
		return pq.Int64Value(n), fmt.Sprint(n)
	}},
	{pq.Leaf(pq.DoubleType), []encoding.Encoding{&pq.Plain, &pq.RLEDictionary, &pq.ByteStreamSplit}, func(n int64) (pq.Value, string) {
		return pq.DoubleValue(float64(int16(n))), fmt.Sprint(int16(n))
	}},
	{pq.String(), []encoding.Encoding{&pq.Plain, &pq.RLEDictionary, &pq.DeltaLengthByteArray, &pq.DeltaByteArray}, func(n int64) (pq.Value, string) {
		text := strings.Repeat("é", int(n&3*n&127)) + strings.Trim(strconv.FormatInt(n, 36), "0")
		return pq.ByteArrayValue([]byte(text)), text
	}},
	{pq.Decimal(0, 6, pq.FixedLenByteArrayType(3)), []encoding.Encoding{&pq.Plain, &pq.DeltaByteArray, &pq.ByteStreamSplit}, func(n int64) (pq.Value, string) {
		return pq.FixedLenByteArrayValue([]byte{0, byte(n >> 8), byte(n)}), fmt.Sprint(uint16(n))
	}},
}

// column returns stretches of values of every bit width in turn. Some stretches are partly or wholly NULL.
func (s sample) column(rows, stretch int, optional bool) (cells []pq.Value, want []string) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		cell, text := s.cell(int64(random.Uint64() >> (i / stretch % 65)))
		if kind := i / stretch % 7; optional && (kind == 6 || kind > 3 && random.IntN(3) == 0) {
			cell, text = pq.NullValue(), "NULL"
		}
		cells, want = append(cells, cell), append(want, text)
	}
	return cells, want
}

// eachLayout runs test on every pairing of a type with an encoding, required and optional.
func eachLayout(t *testing.T, test func(t *testing.T, s sample, node pq.Node)) {
	for _, s := range samples {
		for _, e := range s.encodings {
			for _, node := range []pq.Node{pq.Encoded(s.node, e), pq.Optional(pq.Encoded(s.node, e))} {
				t.Run(fmt.Sprint(node.Type(), "/", e, "/optional=", node.Optional()), func(t *testing.T) { test(t, s, node) })
			}
		}
	}
}

func TestEncodings(t *testing.T) {
	d := newTestDecoder(t)
	eachLayout(t, func(t *testing.T, s sample, node pq.Node) {
		cells, want := s.column(65*70, 70, node.Optional())
		f := open(t, encode(t, node, cells, pq.DataPageVersion(1)))
		expectColumn(t, d, f, 13, want)
		expectColumn(t, d, f, vector.MaxRows, want)
		expectColumn(t, d, open(t, encode(t, node, cells, pq.DataPageVersion(2), pq.PageBufferSize(700), pq.MaxRowsPerRowGroup(1500))), 100, want)
	})
}

var codecs = []compress.Codec{&pq.Uncompressed, &pq.Snappy, &pq.Gzip, &pq.Brotli, &pq.Zstd, &pq.Lz4Raw}

func TestCodecs(t *testing.T) {
	d := newTestDecoder(t)
	cells, want := samples[4].column(3000, 50, true)
	for _, codec := range codecs {
		for _, version := range []int{1, 2} {
			file := encode(t, pq.Optional(pq.String()), cells, pq.Compression(codec), pq.DataPageVersion(version), pq.PageBufferSize(20_000))
			expectColumn(t, d, open(t, file), 1000, want)
		}
	}
}

func TestLegacyLZ4(t *testing.T) {
	block := []byte("\x30abc") // three literals
	framed := append([]byte{0, 0, 0, 3, 0, 0, 0, 4}, block...)
	for want, stored := range map[string][]byte{"abc": block, "abcabc": slices.Concat(framed, framed)} {
		got := make([]byte, len(want))
		must(t, decompressLegacyLZ4(got, stored))
		if string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDictionaryThatFallsBackToPlain(t *testing.T) {
	cells, want := samples[4].column(3000, 500, true)
	f := open(t, encode(t, pq.Optional(pq.Encoded(pq.String(), &pq.RLEDictionary)), cells, pq.DictionaryMaxBytes(4000), pq.PageBufferSize(1000)))
	d := newTestDecoder(t)
	expectColumn(t, d, f, 100, want)
	forms := map[bool]bool{}
	must(t, d.Read(t.Context(), f, 0, []int{0}, 100, func(b *vector.Batch) error {
		forms[b.Columns[0].IsFlat()] = true
		return nil
	}))
	if len(forms) != 2 {
		t.Error("want both coded and flat vectors")
	}
}

func TestDictionaryIdentity(t *testing.T) {
	cells := slices.Concat(int32s(1, 2, 2, 1, 1), []pq.Value{{}}, int32s(7, 8))
	f := open(t, encode(t, pq.Optional(pq.Encoded(pq.Int(32), &pq.RLEDictionary)), cells, pq.MaxRowsPerRowGroup(6)))
	d := newTestDecoder(t)
	var bases []vector.Vector
	for group := range f.RowGroups() {
		must(t, d.Read(t.Context(), f, group, []int{0}, 2, func(b *vector.Batch) error {
			bases = append(bases, *b.Columns[0].Root())
			return nil
		}))
	}
	for i, want := range []struct {
		sameAsBefore, hasNull bool
		bounds                vector.Bounds
	}{
		{false, false, vector.Bounds{Min: 1, Max: 2}},
		{true, false, vector.Bounds{Min: 1, Max: 2}},
		{false, true, vector.Bounds{Min: 1, Max: 2}},
		{false, false, vector.Bounds{Min: 7, Max: 8}},
	} {
		base := &bases[i]
		same := i > 0 && base.Identity() == bases[i-1].Identity()
		if base.Identity() == 0 || same != want.sameAsBefore || base.MayHaveNulls() != want.hasNull || base.Bounds != want.bounds {
			t.Errorf("batch %d: identity %d, NULL %v, bounds %v; want %+v", i, base.Identity(), base.MayHaveNulls(), base.Bounds, want)
		}
	}
}

type record struct {
	List   []int32
	ID     int64
	Nested struct{ A, B int32 }
	Blob   []byte
	Name   string
}

func records(t *testing.T, rows int) *File {
	var file bytes.Buffer
	writer := pq.NewGenericWriter[record](&file, pq.MaxRowsPerRowGroup(250), pq.PageBufferSize(512))
	for i := range rows {
		_, err := writer.Write([]record{{List: []int32{1, 2}, ID: int64(i), Name: fmt.Sprint("name ", i)}})
		must(t, err)
	}
	must(t, writer.Close())
	return open(t, file.Bytes())
}

func TestUnsupportedColumnsFailOnlyWhenRead(t *testing.T) {
	f, d := records(t, 2), newTestDecoder(t)
	for column, want := range []string{"", "0|1", "", `\x|\x`, "name 0|name 1"} {
		got, err := readAll(t, d, f, column, 10)
		if want == "" {
			expectCode(t, err, sqlerr.FeatureNotSupported)
			expectCode(t, f.Columns()[column].Unsupported, sqlerr.FeatureNotSupported)
		} else if err != nil || strings.Join(got, "|") != want {
			t.Errorf("column %d is %q (%v), want %q", column, got, err, want)
		}
	}
}

func TestConcurrentRowGroupsKeepColumnsInStep(t *testing.T) {
	f := records(t, 1000)
	var workers sync.WaitGroup
	for group := range f.RowGroups() {
		d, next := newTestDecoder(t), int64(250*group)
		workers.Go(func() {
			err := d.Read(t.Context(), f, group, []int{4, 1}, 100, func(b *vector.Batch) error {
				for row := range b.Rows {
					if name, id := string(b.Columns[0].Text(row)), b.Columns[1].Ints()[row]; id != next || name != fmt.Sprint("name ", next) {
						return fmt.Errorf("row %d is %d, %q", next, id, name)
					}
					next++
				}
				return nil
			})
			if err != nil || next != int64(250*(group+1)) {
				t.Errorf("row group %d stopped at row %d: %v", group, next, err)
			}
		})
	}
	workers.Wait()
}

func TestNoColumns(t *testing.T) {
	var sizes []int
	must(t, newTestDecoder(t).Read(t.Context(), records(t, 250), 0, nil, 100, func(b *vector.Batch) error {
		sizes = append(sizes, b.Rows)
		return nil
	}))
	if !slices.Equal(sizes, []int{100, 100, 50}) {
		t.Errorf("got batches of %v rows", sizes)
	}
}

func TestNoRows(t *testing.T) {
	expectColumn(t, newTestDecoder(t), open(t, encode(t, pq.Int(32), nil)), 10, nil)
}

func TestStopping(t *testing.T) {
	f, d := records(t, 100), newTestDecoder(t)
	enough := errors.New("enough")
	if err := d.Read(t.Context(), f, 0, []int{1}, 10, func(*vector.Batch) error { return enough }); !errors.Is(err, enough) {
		t.Errorf("got %v, want emit's error", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	expectCode(t, d.Read(ctx, f, 0, []int{1}, 10, func(*vector.Batch) error { cancel(); return nil }), sqlerr.QueryCanceled)
}
