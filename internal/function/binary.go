package function

import (
	"bytes"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"unicode/utf8"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// addBinaries registers the functions of bytea and uuid, which count bytes where those of text count characters.
func (r registry) addBinaries() {
	const bytea, integer = types.Bytea, types.Int
	for name, perByte := range map[string]int64{"length": 1, "octet_length": 1, "bit_length": 8} {
		r.add(name, integer, perRow(func(r row) (int64, error) { return perByte * int64(len(r.text(0))), nil }), bytea)
	}
	r.add("||", bytea, writing(func(out []byte, r row) ([]byte, error) {
		return append(append(out, r.text(0)...), r.text(1)...), nil
	}), bytea, bytea)
	r.add("position", integer, perRow(func(r row) (int64, error) { return int64(bytes.Index(r.text(0), r.text(1)) + 1), nil }), bytea, bytea)
	for _, name := range []string{"substr", "substring"} {
		r.add(name, bytea, cutting(subbytes), bytea, integer)
		r.add(name, bytea, cutting(subbytes), bytea, integer, integer)
	}
	r.add("overlay", bytea, writing(overlayBytes), bytea, bytea, integer)
	r.add("overlay", bytea, writing(overlayBytes), bytea, bytea, integer, integer)
	r.add("btrim", bytea, trimmingBytes(true, true), bytea, bytea)
	r.add("ltrim", bytea, trimmingBytes(true, false), bytea, bytea)
	r.add("rtrim", bytea, trimmingBytes(false, true), bytea, bytea)
	r.add("get_byte", integer, gettingBits(8), bytea, integer)
	r.add("get_bit", integer, gettingBits(1), bytea, types.BigInt)
	r.add("set_byte", bytea, writing(setByte), bytea, integer, integer)

	// With each byte made a character, a pattern's _ matches one byte.
	widen := writing(func(out []byte, r row) ([]byte, error) {
		for _, b := range r.text(0) {
			out = utf8.AppendRune(out, rune(b))
		}
		return out, nil
	})
	r.add("~~", types.Bool, like(true).after(0, widen).after(1, widen), bytea, bytea)
	r.add("!~~", types.Bool, like(false).after(0, widen).after(1, widen), bytea, bytea)
	r.add("like_escape", bytea, writing(standardizeEscapes), bytea, bytea)

	r.addDigests()
	r.add("gen_random_uuid", types.UUID, randomUUIDs)
	r.markVolatile("gen_random_uuid")
}

func (r registry) addDigests() {
	r.add("md5", types.Text, writing(hexMD5), types.Bytea)
	for name, digest := range map[string]func(out, data []byte) []byte{
		"sha224": func(out, data []byte) []byte { sum := sha256.Sum224(data); return append(out, sum[:]...) },
		"sha256": func(out, data []byte) []byte { sum := sha256.Sum256(data); return append(out, sum[:]...) },
		"sha384": func(out, data []byte) []byte { sum := sha512.Sum384(data); return append(out, sum[:]...) },
		"sha512": func(out, data []byte) []byte { sum := sha512.Sum512(data); return append(out, sum[:]...) },
	} {
		r.add(name, types.Bytea, writing(func(out []byte, r row) ([]byte, error) { return digest(out, r.text(0)), nil }), types.Bytea)
	}
}

func hexMD5(out []byte, r row) ([]byte, error) {
	sum := md5.Sum(r.text(0))
	return hex.AppendEncode(out, sum[:]), nil
}

// byteOffset returns where a position that counts from 1 lies in data, or the nearer end.
func byteOffset(data []byte, position int64) int64 { return min(max(position-1, 0), int64(len(data))) }

var errNegativeLength = sqlerr.New(sqlerr.SubstringError, "negative substring length not allowed")

func subbytes(r row) ([]byte, error) {
	data, start := r.text(0), r.int(1)
	switch {
	case !r.has(2):
		return data[byteOffset(data, start):], nil
	case r.int(2) < 0:
		return nil, errNegativeLength
	}
	return data[byteOffset(data, start):byteOffset(data, start+r.int(2))], nil
}

func overlayBytes(out []byte, r row) ([]byte, error) {
	data, start, count := r.text(0), r.int(2), int64(len(r.text(1)))
	if r.has(3) {
		count = r.int(3)
	}
	if start < 1 {
		return out, errNegativeLength
	}
	return append(append(append(out, data[:byteOffset(data, start)]...), r.text(1)...), data[byteOffset(data, start+count):]...), nil
}

func trimmingBytes(left, right bool) Kernel {
	return cutting(func(r row) ([]byte, error) {
		data, unwanted := r.text(0), r.text(1)
		for left && len(data) > 0 && bytes.IndexByte(unwanted, data[0]) >= 0 {
			data = data[1:]
		}
		for right && len(data) > 0 && bytes.IndexByte(unwanted, data[len(data)-1]) >= 0 {
			data = data[:len(data)-1]
		}
		return data, nil
	})
}

func checkIndex(index int64, count int) error {
	if index < 0 || index >= int64(count) {
		return sqlerr.New(sqlerr.ArraySubscriptError, "index %d out of valid range, 0..%d", index, count-1)
	}
	return nil
}

// gettingBits reads one bit or one byte. Bits count from the low end of each byte.
func gettingBits(width int) Kernel {
	return perRow(func(r row) (int64, error) {
		if err := checkIndex(r.int(1), 8*len(r.text(0))/width); err != nil {
			return 0, err
		}
		bit := int(r.int(1)) * width
		return int64(r.text(0)[bit/8]) >> (bit % 8) & (1<<width - 1), nil
	})
}

func setByte(out []byte, r row) ([]byte, error) {
	if err := checkIndex(r.int(1), len(r.text(0))); err != nil {
		return out, err
	}
	at := len(out) + int(r.int(1))
	out = append(out, r.text(0)...)
	out[at] = byte(r.int(2))
	return out, nil
}

// randomUUIDs makes uuids of version 4.
func randomUUIDs(a *vector.Arena, rows int, _ []*vector.Vector) (*vector.Vector, error) {
	result := a.New(vector.Text, rows)
	result.Heap = vector.Scratch[byte](a, rows*types.UUIDBytes)
	_, err := rand.Read(result.Heap)
	for i := range rows {
		result.Spans()[i] = kernel.NewSpan(i*types.UUIDBytes, types.UUIDBytes)
		uuid := result.Text(i)
		uuid[6], uuid[8] = 0x40|uuid[6]&0x0f, 0x80|uuid[8]&0x3f
	}
	return result, err
}
