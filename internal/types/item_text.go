package types

import (
	"bytes"
	"strings"

	"github.com/tenondb/tenon/internal/sqlerr"
)

const whiteSpace = " \t\n\r\v\f"

// AppendText writes the text output of an array, {1,"a b",NULL}, or of a record, (1,"a b",).
func (s Items) AppendText(out []byte, id ID) []byte {
	isArray, brackets, special := id.IsArray(), "()", `(),"\`+whiteSpace
	if isArray {
		brackets, special = "{}", `{},"\`+whiteSpace
	}
	out = append(out, brackets[0])
	for item := range s.All {
		start := len(out)
		if !item.IsNull() {
			out = item.AppendText(out)
			if text := out[start:]; len(text) == 0 || bytes.ContainsAny(text, special) || isArray && isAnyOf(text, "null") {
				out = quoteItem(out, start, isArray)
			}
		} else if isArray {
			out = append(out, "NULL"...)
		}
		out = append(out, ',')
	}
	return append(out[:len(out)-min(len(s), 1)], brackets[1])
}

// AppendText writes the text output of an item that is not NULL.
func (x Item) AppendText(out []byte) []byte {
	if x.ID().IsBytes() {
		return AppendBytesText(out, x.Bytes(), x.ID().Type())
	}
	return x.Value().AppendText(out)
}

// quoteItem quotes out[start:] in place. An array escapes with a backslash, and a record by doubling.
func quoteItem(out []byte, start int, inArray bool) []byte {
	end := len(out)
	out = append(out, '"')
	for _, c := range out[start:end] {
		switch special := c == '"' || c == '\\'; {
		case special && inArray:
			out = append(out, '\\')
		case special:
			out = append(out, c)
		}
		out = append(out, c)
	}
	out = append(out, '"')
	return append(out[:start], out[end:]...)
}

// ErrDimensions refuses an array of arrays. It is a function since errors are given their place in the statement.
func ErrDimensions() *sqlerr.Error { return sqlerr.Unsupported("an array of more than one dimension") }

// ParseArray appends the elements that text such as {1,"a b",NULL} lists. Now is as for ParseAt.
func ParseArray(out []byte, element Type, text string, now int64) ([]byte, error) {
	p := arrayParser{rest: text}
	if p.take('[') {
		return out, sqlerr.Unsupported("an array literal with bounds")
	}
	valid := p.take('{')
	var badElement error // a fault in the syntax comes first, wherever it is
	for more := valid && !p.take('}'); more; {
		if p.take('{') {
			return out, ErrDimensions()
		}
		var null bool
		if null, valid = p.element(); valid && badElement == nil {
			value := Null(element)
			if !null {
				value, badElement = ParseAt(element, string(p.text), now)
			}
			if badElement == nil {
				out, badElement = value.AppendItem(out)
			}
		}
		more = valid && p.take(',')
		valid = more || valid && p.take('}')
	}
	if !valid || strings.Trim(p.rest, whiteSpace) != "" {
		return out, sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed array literal: "%s"`, text)
	}
	return out, badElement
}

type arrayParser struct {
	rest string
	// text is the latest element.
	text []byte
}

// take skips white space, and then the given character if it is next.
func (p *arrayParser) take(c byte) (taken bool) {
	p.rest, taken = strings.CutPrefix(strings.TrimLeft(p.rest, whiteSpace), string(c))
	return taken
}

func (p *arrayParser) element() (null, valid bool) {
	quoted, ends := p.take('"'), `{},"`
	if quoted {
		ends = `"`
	}
	kept, escaped := 0, false
	for p.text = p.text[:0]; p.rest != "" && strings.IndexByte(ends, p.rest[0]) < 0; p.rest = p.rest[1:] {
		significant := quoted || strings.IndexByte(whiteSpace, p.rest[0]) < 0
		if p.rest[0] == '\\' && len(p.rest) > 1 {
			p.rest, escaped = p.rest[1:], true
		}
		if p.text = append(p.text, p.rest[0]); significant {
			kept = len(p.text)
		}
	}
	p.text = p.text[:kept]
	return !quoted && !escaped && isAnyOf(p.text, "null"), quoted && p.take('"') || !quoted && kept > 0
}
