package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

//go:embed suites/*.sql
var builtIn embed.FS

type suite struct {
	name    string
	data    dataset
	queries []query
	// wholeProcess means that each run starts a program, which reads the files itself.
	wholeProcess bool
	// cutOff, if not zero, limits DuckDB's runs, and says that its slow ones are not to be repeated.
	cutOff time.Duration
	// tenonTables are not loaded into DuckDB.
	tenonTables []string
}

type query struct {
	name, sql string
	// duckDB is DuckDB's better spelling, if it has one.
	duckDB string
	// reference, which may be nil, gives the expected result if DuckDB is cut off.
	reference *overlapReference
	tenonOnly bool
	// tenthOfRows names the same query over a tenth of the rows, if the suite has it.
	tenthOfRows string
}

func (q query) forDuckDB() string { return cmp.Or(q.duckDB, q.sql) }

var createTemp = regexp.MustCompile(`(?i)^create\s+temp(?:orary)?\s+table\s+(\w+|"[^"]+")`)

// madeTable returns the name of the temporary table that q creates, or "".
func (q query) madeTable() string {
	if match := createTemp.FindStringSubmatch(q.sql); match != nil {
		return match[1]
	}
	return ""
}

func (s suite) only(names *regexp.Regexp) suite {
	s.queries = slices.DeleteFunc(slices.Clone(s.queries), func(q query) bool { return !names.MatchString(q.name) })
	return s
}

func findSuite(ctx context.Context, name string, scale float64) (suite, error) {
	switch name {
	case "tpch", "tpcds":
		return tpcSuite(ctx, name, scale)
	case "sweep":
		return sweepSuite(scale), nil
	case "csv", "parquet":
		return fileSuite(name, scale), nil
	}
	text, err := builtIn.ReadFile("suites/" + name + ".sql")
	if strings.HasSuffix(name, ".sql") {
		text, err = os.ReadFile(name)
	} else if err != nil {
		err = fmt.Errorf("there is no suite %q: -help lists them", name)
	}
	if err != nil {
		return suite{}, err
	}
	s, err := parseSuite(strings.TrimSuffix(filepath.Base(name), ".sql"), string(text))
	if err != nil {
		return suite{}, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

// section is the SQL that follows a line such as "-- query: NAME".
type section struct {
	line            int
	kind, name, sql string
}

var (
	sectionStart = regexp.MustCompile(`^--\s*(table|query|duckdb):(.*)$`)
	tableName    = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
)

// splitSections drops the lines that hold only a comment.
func splitSections(text string) ([]section, error) {
	var sections []section
	for i, line := range strings.Split(text, "\n") {
		trimmed := strings.TrimSpace(line)
		switch match := sectionStart.FindStringSubmatch(trimmed); {
		case match != nil:
			sections = append(sections, section{line: i + 1, kind: match[1], name: strings.TrimSpace(match[2])})
		case trimmed == "" || strings.HasPrefix(trimmed, "--"):
		case len(sections) == 0:
			return nil, fmt.Errorf("line %d: SQL before the first table or query", i+1)
		default:
			sections[len(sections)-1].sql += line + "\n"
		}
	}
	return sections, nil
}

func parseSuite(name, text string) (suite, error) {
	sections, err := splitSections(text)
	if err != nil {
		return suite{}, err
	}
	s := suite{name: name, data: dataset{name: name, format: "parquet"}}
	seen := map[string]bool{}
	for i, part := range sections {
		sql, label := trimStatement(part.sql), part.kind+" "+part.name
		switch {
		case sql == "":
			err = errors.New("no SQL follows")
		case part.kind == "duckdb" && (i == 0 || sections[i-1].kind != "query"):
			err = errors.New("DuckDB's spelling must follow a query")
		case part.kind == "duckdb":
			s.queries[len(s.queries)-1].duckDB = sql
		case part.name == "" || part.kind == "table" && !tableName.MatchString(part.name):
			err = fmt.Errorf("%q cannot name a %s", part.name, part.kind)
		case seen[label]:
			err = fmt.Errorf("%s is defined twice", label)
		case part.kind == "table":
			s.data.statements = append(s.data.statements, "create table "+quoteName(part.name)+" as "+sql)
		default:
			s.queries = append(s.queries, query{name: part.name, sql: sql})
		}
		if err != nil {
			return suite{}, fmt.Errorf("line %d: %w", part.line, err)
		}
		seen[label] = true
	}
	if len(s.queries) == 0 {
		return suite{}, errors.New("it has no queries")
	}
	return s, nil
}

func trimStatement(sql string) string { return strings.Trim(sql, "; \t\r\n") }

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
