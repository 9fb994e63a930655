package corpus

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"
)

// statement is one statement of a script, and the line on which it starts.
type statement struct {
	path string
	line int
	sql  string
}

// read returns a script's statements. Its format follows from its name.
func read(path string) ([]statement, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	script := strings.ReplaceAll(string(text), "\r\n", "\n")
	if filepath.Ext(path) == ".test" {
		return splitLogicTest(path, script), nil
	}
	return splitPsql(path, script)
}

// splitLogicTest reads sqllogictest's records, without their expected results.
func splitLogicTest(path, script string) (statements []statement) {
	lines, skip := strings.Split(script, "\n"), false
	for i := 0; i < len(lines); i++ {
		switch words := append(strings.Fields(lines[i]), "", ""); words[0] {
		case "":
			skip = false
		case "skipif":
			skip = skip || words[1] == "postgresql"
		case "onlyif":
			skip = skip || words[1] != "postgresql"
		case "halt":
			if !skip {
				return statements
			}
		case "statement", "query":
			start := i + 1
			for i+1 < len(lines) && strings.TrimSpace(lines[i+1]) != "" {
				i++
			}
			if sql, _, _ := strings.Cut(strings.Join(lines[start:i+1], "\n"), "\n----"); !skip {
				statements = append(statements, statement{path, start + 1, sql})
			}
		}
	}
	return statements
}

var (
	copyBlock   = regexp.MustCompile(`(?ims)^copy ([^;\n]+) from stdin(?: null '([^']*)')?;\n(.*?)^\\\.$`)
	psqlCommand = regexp.MustCompile(`(?m)^\\.*$`)
)

// copyAsInsert rewrites a COPY and its tab-separated rows, on as many lines.
func copyAsInsert(block string) string {
	parts := copyBlock.FindStringSubmatch(block)
	var rows []string
	for line := range strings.Lines(parts[3]) {
		values := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i, value := range values {
			if values[i] = "e'" + strings.ReplaceAll(value, "'", "''") + "'"; value == cmp.Or(parts[2], `\N`) {
				values[i] = "null"
			}
		}
		rows = append(rows, "("+strings.Join(values, ", ")+")")
	}
	return fmt.Sprintf("insert into %s values\n%s;\n", parts[1], strings.Join(rows, ",\n"))
}

// splitPsql cuts a script where psql does: at each semicolon outside parentheses and BEGIN ATOMIC.
func splitPsql(path, script string) (statements []statement, err error) {
	script = psqlCommand.ReplaceAllString(copyBlock.ReplaceAllStringFunc(script, copyAsInsert), "") + "\n;"
	scanned, err := oliphant.Scan(script)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	tokens := slices.DeleteFunc(scanned.Tokens, func(t *ast.ScanToken) bool {
		return t.Token == ast.Token_SQL_COMMENT || t.Token == ast.Token_C_COMMENT
	})
	first, parentheses, blocks := 0, 0, 0
	for i, t := range tokens {
		switch word := strings.ToLower(script[t.Start:t.End]); {
		case word == "(":
			parentheses++
		case word == ")" && parentheses > 0:
			parentheses--
		case word == "atomic" && i > 0 && tokens[i-1].Token == ast.Token_BEGIN_P, word == "case" && blocks > 0:
			blocks++
		case word == "end" && blocks > 0:
			blocks--
		case word == ";" && parentheses+blocks == 0:
			if start := tokens[first].Start; first < i {
				statements = append(statements, statement{path, 1 + strings.Count(script[:start], "\n"), script[start:tokens[i-1].End]})
			}
			first = i + 1
		}
	}
	if first < len(tokens) {
		return nil, fmt.Errorf("%s: the last statement does not end", path)
	}
	return statements, nil
}
