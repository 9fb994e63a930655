package bind

import (
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

const (
	arraySpace = " \t\n\r\v\f"
	// maxDimensions is PostgreSQL's limit.
	maxDimensions = 6
)

// parseArray reads text such as {1,"a b",NULL}, and returns its elements as literals of unknown type, and its shape.
func parseArray(text string) ([]types.Value, []int, error) {
	p := arrayParser{rest: text}
	if p.take('[') {
		return nil, nil, sqlerr.Unsupported("an array literal with bounds")
	}
	if p.take('{') {
		if shape, ok := p.list(1); ok && strings.Trim(p.rest, arraySpace) == "" {
			return p.elements, shape, nil
		}
	}
	return nil, nil, sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed array literal: "%s"`, text)
}

type arrayParser struct {
	rest     string
	elements []types.Value
}

// take skips white space, and then the given character if it is next.
func (p *arrayParser) take(c byte) (taken bool) {
	p.rest, taken = strings.CutPrefix(strings.TrimLeft(p.rest, arraySpace), string(c))
	return taken
}

// list reads what follows an opening brace, and returns its shape.
func (p *arrayParser) list(depth int) (shape []int, ok bool) {
	if p.take('}') {
		return []int{0}, depth == 1
	}
	for count := 1; depth <= maxDimensions; count++ {
		var inner []int
		if p.take('{') {
			inner, ok = p.list(depth + 1)
		} else {
			ok = p.element()
		}
		if !ok || count > 1 && !slices.Equal(inner, shape) {
			break
		}
		if shape = inner; !p.take(',') {
			return append([]int{count}, shape...), p.take('}')
		}
	}
	return nil, false
}

func (p *arrayParser) element() bool {
	quoted, ends := p.take('"'), `{},"`
	if quoted {
		ends = `"`
	}
	var text []byte
	kept, escaped := 0, false
	for ; p.rest != "" && strings.IndexByte(ends, p.rest[0]) < 0; p.rest = p.rest[1:] {
		significant := quoted || strings.IndexByte(arraySpace, p.rest[0]) < 0
		if p.rest[0] == '\\' && len(p.rest) > 1 {
			p.rest, escaped = p.rest[1:], true
		}
		if text = append(text, p.rest[0]); significant {
			kept = len(text)
		}
	}
	value := types.Value{Type: types.Unknown.Type(), Text: string(text[:kept])}
	value.Null = !quoted && !escaped && strings.EqualFold(value.Text, "null")
	p.elements = append(p.elements, value)
	return quoted && p.take('"') || !quoted && kept > 0
}
