package function

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// addCodePoints registers the functions that read or write a text character by character.
func (r registry) addCodePoints() {
	const text, integer = types.Text, types.Int
	r.add("ascii", integer, perRow(firstCodePoint), text)
	r.add("chr", text, writing(appendCodePoint), integer)
	r.add("initcap", text, writing(capitalize), text)
	r.add("reverse", text, writing(reverse), text)
	r.add("translate", text, writing(translate), text, text, text)
	r.addOptional("overlay", text, writing(overlay), 3, text, text, integer, integer)
	r.add("unistr", text, writing(unescapeUnicode), text)
	r.addOptional("normalize", text, writing(func(out []byte, r row) ([]byte, error) {
		form, err := r.normalForm()
		return append(out, form.Bytes(r.text(0))...), err
	}), 1, text, text)
	r.addOptional("is_normalized", types.Bool, perRow(func(r row) (bool, error) {
		form, err := r.normalForm()
		return form.IsNormal(r.text(0)), err
	}), 1, text, text)
	r.add("to_hex", text, writing(func(out []byte, r row) ([]byte, error) {
		return strconv.AppendUint(out, uint64(uint32(r.int(0))), 16), nil
	}), types.Int)
	r.add("to_hex", text, writing(func(out []byte, r row) ([]byte, error) {
		return strconv.AppendUint(out, uint64(r.int(0)), 16), nil
	}), types.BigInt)
	r.markInfallible("ascii", "initcap", "reverse", "to_hex", "translate")
}

func firstCodePoint(r row) (int64, error) {
	if len(r.text(0)) == 0 {
		return 0, nil
	}
	first, _ := utf8.DecodeRune(r.text(0))
	return int64(first), nil
}

func appendCodePoint(out []byte, r row) ([]byte, error) {
	switch code := r.int(0); {
	case code < 0:
		return out, sqlerr.New(sqlerr.InvalidParameterValue, "character number must be positive")
	case code == 0:
		return out, sqlerr.New(sqlerr.ProgramLimitExceeded, "null character not permitted")
	case code > utf8.MaxRune:
		return out, sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character too large for encoding: %d", code)
	case !utf8.ValidRune(rune(code)):
		return out, sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", code)
	}
	return utf8.AppendRune(out, rune(r.int(0))), nil
}

// capitalize takes only ASCII letters and digits as parts of words, as the C collation does.
func capitalize(out []byte, r row) ([]byte, error) {
	inWord := false
	for _, c := range r.text(0) {
		isLetter := c|0x20-'a' < 26
		if isLetter && inWord {
			c |= 0x20
		} else if isLetter {
			c &^= 0x20
		}
		out, inWord = append(out, c), isLetter || c-'0' < 10
	}
	return out, nil
}

func reverse(out []byte, r row) ([]byte, error) {
	for text := r.text(0); len(text) > 0; {
		_, size := utf8.DecodeLastRune(text)
		out, text = append(out, text[len(text)-size:]...), text[:len(text)-size]
	}
	return out, nil
}

func translate(out []byte, r row) ([]byte, error) {
	from, to := r.text(1), r.text(2)
	for text := r.text(0); len(text) > 0; {
		character := firstCharacter(text)
		text = text[len(character):]
		if at := bytes.Index(from, character); at >= 0 {
			character = firstCharacter(to[types.CharacterOffset(to, types.CharacterCount(from[:at])):])
		}
		out = append(out, character...)
	}
	return out, nil
}

func overlay(out []byte, r row) ([]byte, error) {
	text, start := r.text(0), r.int(2)
	rest := start + r.intOr(3, types.CharacterCount(r.text(1)))
	switch {
	case start < 1:
		return out, errNegativeLength
	case !types.Int.Holds(rest):
		return out, types.Int.OutOfRange()
	}
	out = append(append(out, text[:types.CharacterOffset(text, start-1)]...), r.text(1)...)
	return append(out, text[types.CharacterOffset(text, rest-1):]...), nil
}

// normalForms is in the order of norm's constants.
var normalForms = [][]byte{norm.NFC: []byte("NFC"), norm.NFD: []byte("NFD"), norm.NFKC: []byte("NFKC"), norm.NFKD: []byte("NFKD")}

// normalForm reads the optional second argument.
func (r row) normalForm() (norm.Form, error) {
	name := r.textOr(1, normalForms[norm.NFC])
	form := slices.IndexFunc(normalForms, func(known []byte) bool { return bytes.EqualFold(known, name) })
	if form < 0 {
		return norm.NFC, sqlerr.New(sqlerr.InvalidParameterValue, "invalid normalization form: %s", name)
	}
	return norm.Form(form), nil
}

// unicodeEscapes gives the number of digits after each mark that may follow a backslash.
var unicodeEscapes = map[byte]int{'u': 4, '+': 6, 'U': 8}

func unescapeUnicode(out []byte, r row) ([]byte, error) {
	for text := r.text(0); len(text) > 0; {
		if text[0] != '\\' || len(text) > 1 && text[1] == '\\' {
			out, text = append(out, text[0]), text[1+bytes.Count(text[:1], backslash):]
			continue
		}
		code, rest, err := unicodeEscape(text[1:])
		if err == nil && utf16.IsSurrogate(code) {
			var second rune
			if len(rest) > 0 && rest[0] == '\\' {
				second, rest, _ = unicodeEscape(rest[1:]) // what is not a code is no second half either
			}
			if code = utf16.DecodeRune(code, second); code == utf8.RuneError {
				err = sqlerr.New(sqlerr.SyntaxError, "invalid Unicode surrogate pair")
			}
		}
		if err != nil {
			return out, err
		}
		out, text = utf8.AppendRune(out, code), rest
	}
	return out, nil
}

// unicodeEscape reads what follows a backslash.
func unicodeEscape(text []byte) (rune, []byte, error) {
	digits := 4
	if len(text) > 0 && unicodeEscapes[text[0]] > 0 {
		digits, text = unicodeEscapes[text[0]], text[1:]
	}
	code, err := strconv.ParseUint(string(text[:min(digits, len(text))]), 16, 32)
	switch {
	case err != nil || len(text) < digits:
		return 0, nil, sqlerr.New(sqlerr.SyntaxError, "invalid Unicode escape").
			WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)
	case code == 0 || code > utf8.MaxRune:
		return 0, nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid Unicode code point: %04X", code)
	}
	return rune(code), text[digits:], nil
}
