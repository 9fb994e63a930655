package function

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// addEncodings registers the conversions between bytea and text.
func (r registry) addEncodings() {
	const bytea, text = types.Bytea, types.Text
	r.add("encode", text, writing(func(out []byte, r row) ([]byte, error) {
		e, err := encodingNamed(r.text(1))
		if err != nil {
			return out, err
		}
		return e.encode(out, r.text(0)), nil
	}), bytea, text)
	r.add("decode", bytea, writing(func(out []byte, r row) ([]byte, error) {
		e, err := encodingNamed(r.text(1))
		if err != nil {
			return out, err
		}
		return e.decode(out, r.text(0))
	}), text, text)
	r.add("convert_to", bytea, cutting(checkUTF8), text, text)
	r.add("convert_from", text, cutting(checkUTF8), bytea, text)
}

// encoding is a way to spell bytes as text.
type encoding struct {
	name   string
	encode func(out, data []byte) []byte
	decode func(out, text []byte) ([]byte, error)
}

var encodings = []encoding{
	{"hex", hex.AppendEncode, types.DecodeHex},
	{"base64", encodeBase64, decodeBase64},
	{"escape", encodeEscapes, types.DecodeEscapes},
}

func encodingNamed(name []byte) (*encoding, error) {
	for i := range encodings {
		if strings.EqualFold(encodings[i].name, string(name)) {
			return &encodings[i], nil
		}
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized encoding: "%s"`, name)
}

// encodeBase64 ends each full line of 76 characters.
func encodeBase64(out, data []byte) []byte {
	const bytesPerLine = 57
	for ; len(data) >= bytesPerLine; data = data[bytesPerLine:] {
		out = append(base64.StdEncoding.AppendEncode(out, data[:bytesPerLine]), '\n')
	}
	return base64.StdEncoding.AppendEncode(out, data)
}

// decodeBase64 decodes four characters at a time, since white space may lie anywhere.
func decodeBase64(out, text []byte) (_ []byte, err error) {
	group := make([]byte, 0, 4)
	for _, c := range text {
		if c == ' ' || c == '\t' || c == '\n' || c == '\r' {
			continue
		}
		if group = append(group, c); len(group) == cap(group) {
			if out, err = base64.StdEncoding.AppendDecode(out, group); err != nil {
				return out, sqlerr.New(sqlerr.InvalidParameterValue, "invalid symbol found while decoding base64 sequence")
			}
			group = group[:0]
		}
	}
	if len(group) > 0 {
		return out, sqlerr.New(sqlerr.InvalidParameterValue, "invalid base64 end sequence").
			WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
	}
	return out, nil
}

func encodeEscapes(out, data []byte) []byte {
	for _, b := range data {
		switch {
		case b == 0 || b >= utf8.RuneSelf:
			out = append(out, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		case b == '\\':
			out = append(out, b, b)
		default:
			out = append(out, b)
		}
	}
	return out
}

// checkUTF8 is the conversion to or from the encoding that text is held in.
func checkUTF8(r row) ([]byte, error) {
	data, name := r.text(0), r.text(1)
	switch {
	case !bytes.EqualFold(name, []byte("utf8")) && !bytes.EqualFold(name, []byte("utf-8")) && !bytes.EqualFold(name, []byte("unicode")):
		return nil, sqlerr.Unsupported(`conversion to or from the encoding "` + string(name) + `"`)
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return nil, sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8"`)
	}
	return data, nil
}
