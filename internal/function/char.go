package function

import (
	"bytes"

	"github.com/tenondb/tenon/internal/types"
)

// The names of two functions that let min and max order chars with no length, and keep the winner's padding.
// A key has a zero byte for each trailing blank. No text holds one, so keys order as the chars do without them.
const (
	CharToKey = "bpchar_to_key"
	KeyToChar = "key_to_bpchar"
)

func (r registry) addCharKeys() {
	r.addTyped(CharToKey, types.Text, func(args []types.Type) Kernel {
		return replacingTrailing(' ', 0).after(0, output(args[0]))
	}, types.Char)
	r.add(KeyToChar, types.Char, replacingTrailing(0, ' '), types.Text)
}

func replacingTrailing(from, to byte) Kernel {
	return writing(func(out []byte, r row) ([]byte, error) {
		start := len(out)
		out = append(out, r.text(0)...)
		for i := len(out) - 1; i >= start && out[i] == from; i-- {
			out[i] = to
		}
		return out, nil
	})
}

func withoutPadding(text []byte) []byte { return bytes.TrimRight(text, " ") }
