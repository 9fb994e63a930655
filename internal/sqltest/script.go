package sqltest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// script is a parsed file.
type script struct {
	statements []statement
	large      bool
}

type statement struct {
	line     int      // where the SQL starts
	comments []string // the lines above it, kept for rewriting
	sql      string
	answer   []string

	streams  *streams
	postgres string
}

// streams counts the streams in a plan, by type.
type streams struct{ redistribute, broadcast int }

func parseScript(text string) (*script, error) {
	var s script
	var next statement
	for i, line := range strings.Split(strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n") {
		switch {
		case next.sql != "":
			next.sql += "\n" + line
		case line == "" || strings.HasPrefix(line, "--"):
			next.comments = append(next.comments, line)
			if err := s.readDirective(line, &next); err != nil {
				return nil, fmt.Errorf("line %d: %w", i+1, err)
			}
		case strings.ContainsAny(line[:1], rowMark+digestMark+errorMark):
			if len(s.statements) == 0 || len(next.comments) > 0 {
				return nil, fmt.Errorf("line %d: an answer must directly follow its statement", i+1)
			}
			last := &s.statements[len(s.statements)-1]
			last.answer = append(last.answer, line)
		default:
			next.line, next.sql = i+1, line
		}
		if strings.HasSuffix(next.sql, ";") {
			s.statements, next = append(s.statements, next), statement{}
		}
	}
	if next.sql != "" || len(next.comments) > 0 {
		return nil, fmt.Errorf("the script must end with a statement and its answer")
	}
	return &s, nil
}

func (s *script) readDirective(comment string, next *statement) error {
	directive, ok := strings.CutPrefix(comment, "-- @")
	if !ok {
		return nil
	}
	switch name, argument, _ := strings.Cut(directive, " "); name {
	case "large":
		s.large = true
	case "postgres":
		next.postgres += argument + "\n"
	case "streams":
		next.streams = new(streams)
		_, err := fmt.Sscanf(argument, "redistribute=%d broadcast=%d", &next.streams.redistribute, &next.streams.broadcast)
		return err
	default:
		return fmt.Errorf("unknown directive @%s", name)
	}
	return nil
}

// String returns the text of the file.
func (s *script) String() string {
	var lines []string
	for _, st := range s.statements {
		lines = append(append(append(lines, st.comments...), st.sql), st.answer...)
	}
	return strings.Join(lines, "\n") + "\n"
}

var layoutChoice = regexp.MustCompile(`distribute by \{([^}]*)\}`)

// layout is a script with one distribution chosen wherever it offers several.
type layout struct {
	choices    []string
	statements []statement
}

func (s *script) layouts() []layout {
	layouts := []layout{{statements: s.statements}}
	for i, st := range s.statements {
		offer := layoutChoice.FindStringSubmatch(st.sql)
		if offer == nil {
			continue
		}
		var product []layout
		for _, l := range layouts {
			for choice := range strings.SplitSeq(offer[1], " | ") {
				chosen := layout{append(slices.Clip(l.choices), choice), slices.Clone(l.statements)}
				chosen.statements[i].sql = strings.Replace(st.sql, offer[0], "distribute by "+choice, 1)
				product = append(product, chosen)
			}
		}
		layouts = product
	}
	return layouts
}

var (
	quoted        = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	parenthesized = regexp.MustCompile(`\([^()]*\)`)
	orderBy       = regexp.MustCompile(`(?i)\border\s+by\b`)
)

// IsOrdered reports whether a statement has an ORDER BY outside all parentheses.
func IsOrdered(sql string) bool {
	if !strings.Contains(strings.ToLower(sql), "order") {
		return false
	}
	sql = quoted.ReplaceAllString(sql, " ")
	for parenthesized.MatchString(sql) {
		sql = parenthesized.ReplaceAllString(sql, " ")
	}
	return orderBy.MatchString(sql)
}
