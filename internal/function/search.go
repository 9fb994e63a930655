package function

import (
	"bytes"

	"github.com/tenondb/tenon/internal/function/regex"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// search is one worker's use of regular expressions in one expression. It compiles each pattern once.
type search struct {
	// name is that of a function which refuses the flag g, and is otherwise empty.
	name    string
	options regex.Options

	// Regexp was compiled from pattern and flags.
	*regex.Regexp
	pattern, flags []byte
	global         bool
	compiled       map[regex.Options]map[string]*regex.Regexp

	// at is where the next match may start.
	at int
}

// maxPatterns is how many compiled patterns a search keeps, which a join with a table of them goes through again and again.
const maxPatterns = 1024

// searching makes a kernel, with a wrapper such as perRow, of a definition that needs a search.
func searching[T any](initial search, wrap func(func(row) (T, error)) Kernel, define func(*search, row) (T, error)) Kernel {
	return pooled(func() Kernel {
		s := initial
		return wrap(func(r row) (T, error) { return define(&s, r) })
	})
}

// compile makes a pattern the current one.
func (s *search) compile(pattern, flags []byte) (err error) {
	if s.Regexp != nil && bytes.Equal(pattern, s.pattern) && bytes.Equal(flags, s.flags) {
		return nil
	}
	s.Regexp, s.pattern, s.flags = nil, append(s.pattern[:0], pattern...), append(s.flags[:0], flags...)
	options, err := s.readFlags()
	if err != nil {
		return err
	}
	if s.compiled == nil {
		s.compiled = map[regex.Options]map[string]*regex.Regexp{}
	}
	if s.compiled[options] == nil {
		s.compiled[options] = map[string]*regex.Regexp{}
	}
	known := s.compiled[options]
	if s.Regexp = known[string(pattern)]; s.Regexp != nil {
		return nil
	}
	if s.Regexp, err = regex.Compile(string(pattern), options); err != nil {
		return err
	}
	for victim := range known {
		if len(known) < maxPatterns {
			break
		}
		delete(known, victim)
	}
	known[string(pattern)] = s.Regexp
	return nil
}

func (s *search) readFlags() (regex.Options, error) {
	options, known := s.options, false
	s.global = false
	for _, letter := range string(s.flags) {
		if letter == 'g' {
			s.global = true
		} else if options, known = options.With(letter); !known {
			return 0, sqlerr.New(sqlerr.InvalidParameterValue, `invalid regular expression option: "%c"`, letter)
		}
	}
	if s.global && s.name != "" {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, `%s() does not support the "global" option`, s.name)
	}
	return options, nil
}

// advance finds the next match.
func (s *search) advance(text []byte) bool {
	from, to, found := s.Find(text, s.at)
	if found {
		s.at = regex.After(text, from, to)
	}
	return found
}

// element is Group, except that a pattern with no groups counts as the first.
func (s *search) element(group int64) (from, to int) {
	if group == 1 && s.Groups() == 0 {
		group = 0
	}
	return s.Group(int(group))
}

// locate returns an element of the nth match from an offset on, or -1 twice.
func (s *search) locate(text []byte, start int, n, group int64) (from, to int) {
	for s.at = start; n > 0; n-- {
		if !s.advance(text) {
			return -1, -1
		}
	}
	return s.element(group)
}

// cut is locate for a definition that gives text or NULL.
func (s *search) cut(text []byte, start int, n, group int64) ([]byte, error) {
	from, to := s.locate(text, start, n, group)
	if from < 0 {
		return nil, errNullResult
	}
	return text[from:to], nil
}
