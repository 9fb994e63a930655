package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

func withFooter(data, footer []byte) []byte {
	return slices.Concat(data, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}

// rewrite lets edit change each page of a one-column file, which then has no checksums to hide the change behind.
func rewrite(t *testing.T, file []byte, edit func(*format.PageHeader, []byte) []byte) []byte {
	t.Helper()
	protocol := new(thrift.CompactProtocol)
	parsed, err := pq.OpenFile(bytes.NewReader(file), int64(len(file)))
	must(t, err)
	metadata := parsed.Metadata()
	chunk := &metadata.RowGroups[0].Columns[0].MetaData
	out := []byte(magic)
	for pages := file[len(magic):][:chunk.TotalCompressedSize]; len(pages) > 0; {
		var header format.PageHeader
		reader := protocol.NewReaderFromBytes(pages)
		must(t, thrift.NewDecoder(reader).Decode(&header))
		body := pages[reader.BytesRead():][:header.CompressedPageSize]
		pages = pages[reader.BytesRead()+len(body):]
		header.CRC = 0
		body = edit(&header, slices.Clone(body))
		header.CompressedPageSize = int32(len(body))
		encoded, err := thrift.Marshal(protocol, &header)
		must(t, err)
		out = slices.Concat(out, encoded, body)
	}
	chunk.TotalCompressedSize = int64(len(out) - len(magic))
	encoded, err := thrift.Marshal(protocol, metadata)
	must(t, err)
	return withFooter(out, encoded)
}

// damageEachByte changes one byte at a time. The file may still be readable; if not, the error must be a proper one.
func damageEachByte(t *testing.T, file []byte, end int) {
	path, d := save(t, file), newTestDecoder(t)
	handle, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	defer func() { must(t, handle.Close()) }()
	for at, original := range file[:end] {
		for _, b := range []byte{0, 0xff, original + 2, original} {
			_, err := handle.WriteAt([]byte{b}, int64(at))
			must(t, err)
			if b == original {
				continue
			}
			f, err := Open(path)
			if err == nil {
				if len(f.Columns()) > 0 {
					_, err = readAll(t, d, f, 0, 11)
				}
				must(t, f.Close())
			}
			if err == nil {
				continue
			}
			if code := sqlerr.From(err).Code; code == sqlerr.InternalError || code == sqlerr.OutOfMemory || !strings.Contains(err.Error(), path) {
				t.Fatalf("byte %d set to %#x: %s: %v", at, b, code, err)
			}
		}
	}
}

func unchanged(_ *format.PageHeader, body []byte) []byte { return body }

func TestDamagedPages(t *testing.T) {
	eachLayout(t, func(t *testing.T, s sample, node pq.Node) {
		cells, _ := s.column(21, 3, node.Optional())
		file := rewrite(t, encode(t, node, cells, pq.DataPageStatistics(false)), unchanged)
		damageEachByte(t, file, min(120, len(file)))
	})
}

func TestDamagedCompression(t *testing.T) {
	cells, _ := samples[1].column(14, 2, true)
	for _, codec := range codecs {
		file := encode(t, pq.Optional(pq.Int(32)), cells, pq.Compression(codec), pq.DataPageVersion(1), pq.DataPageStatistics(false))
		damageEachByte(t, rewrite(t, file, unchanged), 100)
	}
}

func TestDamagedFooter(t *testing.T) {
	file := encode(t, pq.Optional(pq.Encoded(pq.Decimal(1, 6, pq.FixedLenByteArrayType(3)), &pq.RLEDictionary)), fixed("000001", "000002"))
	damageEachByte(t, file, len(file))
}

func TestFilesThatCannotBeOpened(t *testing.T) {
	good := encode(t, pq.Int(32), int32s(1))
	for name, data := range map[string][]byte{
		"empty":       nil,
		"text":        []byte("a,b,c\n1,2,3\n4,5,6\n"),
		"cut short":   good[:len(good)-1],
		"long footer": []byte("PAR1\xff\xff\xff\x7fPAR1"),
		"long list":   withFooter([]byte(magic), []byte("\x29\xfc\xff\xff\xff\xff\x07")),
		"deep":        withFooter([]byte(magic), bytes.Repeat([]byte{0x1c}, 8<<20)),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Open(save(t, data))
			expectCode(t, err, sqlerr.DataCorrupted)
		})
	}
	_, err := Open(filepath.Join(t.TempDir(), "missing.parquet"))
	expectCode(t, err, sqlerr.UndefinedFile)
	_, err = Open(save(t, []byte("PARE\x00\x00\x00\x00PARE")))
	expectCode(t, err, sqlerr.FeatureNotSupported)
}

func TestPagesThatLie(t *testing.T) {
	file := encode(t, pq.Encoded(pq.Int(32), &pq.RLEDictionary), int32s(1, 2, 3, 1, 2, 3, 1, 2, 3), pq.Compression(&pq.Snappy))
	for name, lie := range map[string]func(*format.PageHeader){
		"size":             func(h *format.PageHeader) { h.UncompressedPageSize = math.MaxInt32 },
		"checksum":         func(h *format.PageHeader) { h.CRC = 1 },
		"more rows":        func(h *format.PageHeader) { h.DataPageHeaderV2.V.NumValues++ },
		"fewer rows":       func(h *format.PageHeader) { h.DataPageHeaderV2.V.NumValues-- },
		"large dictionary": func(h *format.PageHeader) { h.DictionaryPageHeader.V.NumValues = math.MaxInt32 },
		"small dictionary": func(h *format.PageHeader) { h.DictionaryPageHeader.V.NumValues = 2 },
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, rewrite(t, file, func(h *format.PageHeader, body []byte) []byte { lie(h); return body }))
			_, err := readAll(t, newTestDecoder(t), f, 0, 100)
			expectCode(t, err, sqlerr.DataCorrupted)
		})
	}
}

func TestAllBelow(t *testing.T) {
	for at := range 19 {
		for code, want := range map[uint32]bool{4: true, 5: false, 1 << 31: false, math.MaxUint32: false} {
			codes := make([]uint32, 19)
			if codes[at] = code; allBelow(codes, 5) != want {
				t.Errorf("code %d at %d: got %v", code, at, !want)
			}
		}
	}
}

func TestPagesAreReservedFromTheBudget(t *testing.T) {
	region := memory.NewBudget(64 << 10).NewRegion()
	defer region.Release()
	f := open(t, encode(t, pq.String(), []pq.Value{pq.ByteArrayValue(make([]byte, 1<<20))}, pq.Compression(&pq.Zstd), pq.DataPageStatistics(false)))
	_, err := readAll(t, NewDecoder(vector.NewArena(), region), f, 0, 1)
	expectCode(t, err, sqlerr.OutOfMemory)
}

func TestHeaderLongerThanTheReadAhead(t *testing.T) {
	f := open(t, rewrite(t, encode(t, pq.Int(32), int32s(7)), func(h *format.PageHeader, body []byte) []byte {
		h.DataPageHeaderV2.V.Statistics.MaxValue = make([]byte, 3*readAhead)
		return body
	}))
	expectColumn(t, newTestDecoder(t), f, 10, []string{"7"})
}

func TestBitPackedLevels(t *testing.T) {
	file := encode(t, pq.Optional(pq.Int(32)), append(int32s(7, 8), pq.NullValue()), pq.DataPageVersion(1))
	f := open(t, rewrite(t, file, func(h *format.PageHeader, body []byte) []byte {
		h.DataPageHeader.V.DefinitionLevelEncoding = format.BitPacked
		return append([]byte{0b1010_0000}, body[len(body)-8:]...)
	}))
	expectColumn(t, newTestDecoder(t), f, 10, []string{"7", "NULL", "8"})
}
