package function

import (
	"bytes"
	"cmp"

	"github.com/tenondb/tenon/internal/function/regex"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func (r registry) addRegexps() {
	const text, integer = types.Text, types.Int
	for name, options := range map[string]regex.Options{"~": 0, "!~": 0, "~*": regex.IgnoreCase, "!~*": regex.IgnoreCase} {
		wanted := name[0] != '!'
		r.addPatternOperator(name, searching(search{options: options}, perRow, func(s *search, r row) (bool, error) {
			if err := s.compile(r.text(1), nil); err != nil {
				return false, err
			}
			return s.Matches(r.text(0)) == wanted, nil
		}))
		r.markInfallibleWith(func(pattern types.Value) bool {
			_, err := regex.Compile(pattern.Text, options)
			return pattern.Type.ID == text && err == nil
		}, name)
	}
	r.addOptional("regexp_like", types.Bool, searching(search{name: "regexp_like"}, perRow, regexpLike), 2, text, text, text)
	r.addOptional("regexp_count", integer, searching(search{name: "regexp_count"}, perRow, regexpCount), 2, text, text, integer, text)
	r.addOptional("regexp_instr", integer, searching(search{name: "regexp_instr"}, perRow, regexpInstr),
		2, text, text, integer, integer, integer, text, integer)
	r.addOptional("regexp_substr", text, searching(search{name: "regexp_substr"}, cutting, regexpSubstr),
		2, text, text, integer, integer, text, integer)

	replace := pooled(func() Kernel { return writing(new(search).replace) })
	r.addOptional("regexp_replace", text, replace, 3, text, text, text, integer, integer, text)
	r.add("regexp_replace", text, replace, text, text, text, text)

	firstGroup := searching(search{}, cutting, func(s *search, r row) ([]byte, error) {
		if err := s.compile(r.text(1), nil); err != nil {
			return nil, err
		}
		return s.cut(r.text(0), 0, 1, 1)
	})
	r.add("substring", text, firstGroup, text, text)
	r.add("substring", text, firstGroup.afterRest(1, writing(similarToRegexp)), text, text, text)
	r.addOptional("similar_to_escape", text, writing(similarToRegexp), 1, text, text)

	match := pooled(func() Kernel { return writing((&search{name: "regexp_match"}).match) })
	r.addOptional("regexp_match", text.Array(), match, 2, text, text, text)
	split := splitting(3, func() splitter { return newRegexpSplitter("regexp_split_to_array") })
	r.addOptional("regexp_split_to_array", text.Array(), split, 2, text, text, text)
}

func (r registry) addRegexpSets() {
	const text = types.Text
	split := func() resultSet { return pieceSet{newRegexpSplitter("regexp_split_to_table")} }
	r.addSet("regexp_split_to_table", text, split, text, text)
	r.addSet("regexp_split_to_table", text, split, text, text, text)
	matches := func() resultSet { return new(matchSet) }
	r.addSet("regexp_matches", text.Array(), matches, text, text)
	r.addSet("regexp_matches", text.Array(), matches, text, text, text)
}

// positive reads an optional argument that counts from 1.
func (r row) positive(i int, name string) (int64, error) {
	n := r.intOr(i, 1)
	return n, checkParameter(n > 0, name, n)
}

// group reads an optional argument that is the number of a group.
func (r row) group(i int) (int64, error) {
	n := r.intOr(i, 0)
	return n, checkParameter(n >= 0, "subexpr", n)
}

func checkParameter(valid bool, name string, value int64) error {
	if valid {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "%s": %d`, name, value)
}

// start reads the optional argument that says at which character to start, and returns its offset in the first.
func (r row) start(i int) (int, error) {
	start, err := r.positive(i, "start")
	if start > 1 && start-1 > types.CharacterCount(r.text(0)) {
		return len(r.text(0)) + 1, err
	}
	return types.CharacterOffset(r.text(0), start-1), err
}

func regexpLike(s *search, r row) (bool, error) {
	if err := s.compile(r.text(1), r.textOr(2, nil)); err != nil {
		return false, err
	}
	return s.Matches(r.text(0)), nil
}

func regexpCount(s *search, r row) (count int64, err error) {
	start, err := r.start(2)
	if err = cmp.Or(err, s.compile(r.text(1), r.textOr(3, nil))); err != nil {
		return 0, err
	}
	for s.at = start; s.advance(r.text(0)); {
		count++
	}
	return count, nil
}

func regexpInstr(s *search, r row) (int64, error) {
	start, badStart := r.start(2)
	n, badN := r.positive(3, "n")
	group, badGroup := r.group(6)
	end := r.intOr(4, 0)
	badEnd := checkParameter(end == 0 || end == 1, "endoption", end)
	if err := cmp.Or(badStart, badN, badEnd, badGroup, s.compile(r.text(1), r.textOr(5, nil))); err != nil {
		return 0, err
	}
	from, to := s.locate(r.text(0), start, n, group)
	if from < 0 {
		return 0, nil
	}
	return types.CharacterCount(r.text(0)[:[...]int{from, to}[end]]) + 1, nil
}

func regexpSubstr(s *search, r row) ([]byte, error) {
	start, badStart := r.start(2)
	n, badN := r.positive(3, "n")
	group, badGroup := r.group(5)
	if err := cmp.Or(badStart, badN, badGroup, s.compile(r.text(1), r.textOr(4, nil))); err != nil {
		return nil, err
	}
	return s.cut(r.text(0), start, n, group)
}

func (s *search) match(out []byte, r row) ([]byte, error) {
	s.at = 0
	if err := s.compile(r.text(1), r.textOr(2, nil)); err != nil || !s.advance(r.text(0)) {
		return out, cmp.Or(err, errNullResult)
	}
	return s.appendGroups(out, r.text(0))
}

// appendGroups appends the elements of the latest match.
func (s *search) appendGroups(out, text []byte) (_ []byte, err error) {
	for group := 1; group <= max(s.Groups(), 1) && err == nil; group++ {
		from, to := s.element(int64(group))
		out, err = appendPiece(out, text, from, to)
	}
	return out, err
}

// replace takes flags as its fourth argument, or else a start, which match to replace, and flags.
func (s *search) replace(out []byte, r row) (_ []byte, err error) {
	text, flags, start, n := r.text(0), r.textOr(5, nil), 0, r.intOr(4, 1)
	if r.has(3) && r.args[3].Kind == r.args[0].Kind {
		flags = r.text(3)
	} else {
		start, err = r.start(3)
	}
	if err = cmp.Or(err, checkParameter(n >= 0, "n", n), s.compile(r.text(1), flags)); err != nil {
		return out, err
	}
	if s.global && !r.has(4) {
		n = 0
	}
	copied := 0
	s.at = start
	for count := int64(1); (n == 0 || count <= n) && len(out) <= maxWrittenBytes && s.advance(text); count++ {
		if count >= n {
			from, to := s.Group(0)
			out, copied = appendReplacement(append(out, text[copied:from]...), r.text(2), text, s.Regexp), to
		}
	}
	return append(out, text[copied:]...), nil
}

// appendReplacement writes a template, in which \1 to \9 are groups of the latest match and \& is all of it.
func appendReplacement(out, template, text []byte, re *regex.Regexp) []byte {
	for len(out) <= maxWrittenBytes {
		at := bytes.IndexByte(template, '\\')
		if at < 0 || at == len(template)-1 {
			break
		}
		from, to := -1, -1
		switch c := template[at+1]; {
		case c == '&':
			from, to = re.Group(0)
			out = append(out, template[:at]...)
		case '1' <= c && c <= '9':
			from, to = re.Group(int(c - '0'))
			out = append(out, template[:at]...)
		case c == '\\':
			out = append(out, template[:at+1]...)
		default:
			out = append(out, template[:at+2]...)
		}
		if template = template[at+2:]; from >= 0 {
			out = append(out, text[from:to]...)
		}
	}
	return append(out, template...)
}

// regexpSplitter cuts at each match, except an empty one at either end or right after another.
type regexpSplitter struct {
	search
	// from is the start of the next piece, or -1 after the last.
	from int
}

func newRegexpSplitter(name string) *regexpSplitter {
	return &regexpSplitter{search: search{name: name}}
}

func (s *regexpSplitter) start(r row) error {
	if s.at, s.from = 0, 0; r.anyNull() {
		s.from = -1
		return nil
	}
	return s.compile(r.text(1), r.textOr(2, nil))
}

func (s *regexpSplitter) next(r row) (from, to int, found bool) {
	from, text := s.from, r.text(0)
	for from >= 0 && s.advance(text) {
		if start, end := s.Group(0); start < len(text) && end > from {
			s.from = end
			return from, start, true
		}
	}
	s.from = -1
	return from, len(text), from >= 0
}

// matchSet gives the groups of the first match, or with the flag g of each.
type matchSet struct {
	search
	// heap holds the arrays of the vector being filled.
	heap []byte
}

func (s *matchSet) start(r row) error {
	s.at = 0
	return s.compile(r.text(1), r.textOr(2, nil))
}

func (s *matchSet) fill(r row, out *vector.Vector, at int) (_ int, err error) {
	s.heap = s.heap[:len(out.Heap)]
	for ; err == nil && at < out.Len() && (s.at == 0 || s.global) && s.advance(r.text(0)); at++ {
		start := len(s.heap)
		s.heap, err = s.appendGroups(s.heap, r.text(0))
		out.Heap, out.Spans()[at] = s.heap, kernel.NewSpan(start, len(s.heap)-start)
	}
	return at, err
}
