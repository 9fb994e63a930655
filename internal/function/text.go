package function

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

func (r registry) addTexts() {
	const text, integer = types.Text, types.Int
	r.add("length", integer, perRow(func(r row) (int64, error) { return types.CharacterCount(r.text(0)), nil }), text)
	r.alias("length", "char_length", "character_length")
	r.addTyped("octet_length", integer, octetLength, text)
	r.addTyped("octet_length", integer, octetLength, types.Char)
	r.add("bit_length", integer, perRow(func(r row) (int64, error) { return 8 * int64(len(r.text(0))), nil }), text)
	r.add("strpos", integer, perRow(position), text, text)
	r.alias("strpos", "position")
	r.add("starts_with", types.Bool, perRow(func(r row) (bool, error) { return bytes.HasPrefix(r.text(0), r.text(1)), nil }), text, text)
	r.alias("starts_with", "^@")

	r.add("substr", text, cutting(substring), text, integer)
	r.add("substr", text, cutting(substring), text, integer, integer)
	r.alias("substr", "substring")
	r.add("left", text, cutting(func(r row) ([]byte, error) {
		return r.text(0)[:offsetFromEither(r.text(0), r.int(1), r.int(1) < 0)], nil
	}), text, integer)
	r.add("right", text, cutting(func(r row) ([]byte, error) {
		return r.text(0)[offsetFromEither(r.text(0), -r.int(1), r.int(1) >= 0):], nil
	}), text, integer)
	r.add("split_part", text, cutting(splitPart), text, text, integer)
	for name, trim := range map[string]Kernel{"btrim": trimming(true, true), "ltrim": trimming(true, false), "rtrim": trimming(false, true)} {
		r.addOptional(name, text, trim, 1, text, text)
	}

	r.add("lower", text, changingCase('A'), text)
	r.add("upper", text, changingCase('a'), text)
	r.add("replace", text, writing(replace), text, text, text)
	r.add("repeat", text, writing(repeat), text, integer)
	r.add("md5", text, writing(hexMD5), text)
	for name, pad := range map[string]Kernel{"lpad": padding(true), "rpad": padding(false)} {
		r.addOptional(name, text, pad, 2, text, integer, text)
	}

	r.addTyped("||", text, join, text, text)
	r.addTyped("||", text, join, text, anyType)
	r.addTyped("||", text, join, anyType, text)
	r.markInfallible("||", "length", "char_length", "character_length", "octet_length", "lower", "upper", "bit_length",
		"strpos", "position", "starts_with", "left", "right", "btrim", "ltrim", "rtrim", "md5", "^@")
}

// textOr reads an optional argument.
func (r row) textOr(i int, otherwise []byte) []byte {
	if r.has(i) {
		return r.text(i)
	}
	return otherwise
}

var blank = []byte(" ")

// firstCharacter returns the bytes of a text's first character, or none if it is empty.
func firstCharacter(text []byte) []byte {
	_, size := utf8.DecodeRune(text)
	return text[:size]
}

func position(r row) (int64, error) {
	at := bytes.Index(r.text(0), r.text(1))
	if at < 0 {
		return 0, nil
	}
	return types.CharacterCount(r.text(0)[:at]) + 1, nil
}

func substring(r row) ([]byte, error) {
	start := r.int(1)
	rest := r.text(0)[types.CharacterOffset(r.text(0), start-1):]
	switch {
	case !r.has(2):
		return rest, nil
	case r.int(2) < 0:
		return nil, errNegativeLength
	}
	return rest[:types.CharacterOffset(rest, r.int(2)+min(start-1, 0))], nil
}

// offsetFromEither returns the byte offset that lies n characters after the start of text, or after its end.
func offsetFromEither(text []byte, n int64, fromEnd bool) int {
	if fromEnd {
		n += types.CharacterCount(text)
	}
	return types.CharacterOffset(text, n)
}

func splitPart(r row) ([]byte, error) {
	rest, delimiter, n := r.text(0), r.text(1), r.int(2)
	switch {
	case n == 0:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "field position must not be zero")
	case len(delimiter) == 0 && (n == 1 || n == -1):
		return rest, nil
	case len(delimiter) == 0:
		return nil, nil
	case n < 0:
		n += int64(bytes.Count(rest, delimiter)) + 2
	}
	for ; n > 0 && rest != nil; n-- {
		var part []byte
		if part, rest, _ = bytes.Cut(rest, delimiter); n == 1 {
			return part, nil
		}
	}
	return nil, nil
}

func trimming(left, right bool) Kernel {
	return cutting(func(r row) ([]byte, error) {
		text, unwanted := r.text(0), r.textOr(1, blank)
		for left && len(text) > 0 {
			_, size := utf8.DecodeRune(text)
			if !bytes.Contains(unwanted, text[:size]) {
				break
			}
			text = text[size:]
		}
		for right && len(text) > 0 {
			_, size := utf8.DecodeLastRune(text)
			if !bytes.Contains(unwanted, text[len(text)-size:]) {
				break
			}
			text = text[:len(text)-size]
		}
		return text, nil
	})
}

// changingCase flips the case of the 26 letters from first on. The C collation knows no others.
func changingCase(first byte) Kernel {
	return writing(func(out []byte, r row) ([]byte, error) {
		start := len(out)
		out = append(out, r.text(0)...)
		added := out[start:]
		for i, c := range added {
			added[i] = c ^ byte(kernel.Bit(c-first < 26))<<5
		}
		return out, nil
	})
}

func replace(out []byte, r row) ([]byte, error) {
	rest, from, to := r.text(0), r.text(1), r.text(2)
	for len(from) > 0 && len(out) <= maxWrittenBytes {
		before, after, found := bytes.Cut(rest, from)
		if !found {
			break
		}
		out, rest = append(append(out, before...), to...), after
	}
	return append(out, rest...), nil
}

func repeat(out []byte, r row) ([]byte, error) { return appendCopies(out, r.text(0), r.int(1)) }

func appendCopies(out, text []byte, count int64) ([]byte, error) {
	size := int64(len(text)) * max(count, 0)
	if size > int64(maxWrittenBytes-len(out)) {
		return out, errTextTooLong
	}
	out = slices.Grow(out, int(size))
	for end := len(out) + int(size); len(out) < end; {
		out = append(out, text...)
	}
	return out, nil
}

func padding(left bool) Kernel {
	return writing(func(out []byte, r row) (_ []byte, err error) {
		text, fill := r.text(0)[:types.CharacterOffset(r.text(0), r.int(1))], r.textOr(2, blank)
		if !left {
			out = append(out, text...)
		}
		if missing, period := r.int(1)-types.CharacterCount(text), types.CharacterCount(fill); missing > 0 && period > 0 {
			out, err = appendCopies(out, fill, missing/period)
			out = append(out, fill[:types.CharacterOffset(fill, missing%period)]...)
		}
		if left {
			out = append(out, text...)
		}
		return out, err
	})
}

// join is ||, which casts an operand of another type to text.
func join(args []types.Type) Kernel {
	return writing(func(out []byte, r row) ([]byte, error) {
		return append(append(out, r.text(0)...), r.text(1)...), nil
	}).after(0, spelling(args[0])).after(1, spelling(args[1]))
}

// octetLength counts the blanks that pad a char(n), though they are not stored.
func octetLength(args []types.Type) Kernel {
	return perRow(func(r row) (int64, error) { return int64(len(r.text(0))), nil }).after(0, output(args[0]))
}
