package shell

import (
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// appendVisible appends text in a form that cannot move a terminal's cursor, recolour it or reverse a line,
// and returns the number of columns that it takes there.
func appendVisible(out, text []byte) ([]byte, int) {
	plain := 0
	for plain < len(text) && text[plain] >= ' ' && text[plain] <= '~' {
		plain++
	}
	start := len(out)
	out, text = append(out, text[:plain]...), text[plain:]
	if len(text) == 0 {
		return out, plain
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\r':
			out = append(out, `\r`...)
		case r == '\t':
			out = append(out, `\t`...)
		case size == 1 && (r == utf8.RuneError || unicode.IsControl(r)):
			out = fmt.Appendf(out, `\x%02X`, text[0])
		case size > 1 && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			out = fmt.Appendf(out, `\u%04X`, r)
		default:
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	columns := 0
	for rest, state := out[start:], -1; len(rest) > 0; {
		var width int
		_, rest, width, state = uniseg.FirstGraphemeCluster(rest, state)
		columns += width
	}
	return out, columns
}

// visible is appendVisible for a message.
func visible(text string) string {
	out, _ := appendVisible(nil, []byte(text))
	return string(out)
}
