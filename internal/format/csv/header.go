package csv

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenondb/tenon/internal/kernel"
)

// look is what a field's text alone says of it.
type look uint8

const (
	blank  look = iota // empty, or a spelling of NULL that could also be a name
	word               // could be a name
	number             // or any other value that is seldom a name: a date, a boolean, \N
)

func (o Options) lookOf(field string) look {
	text := trim([]byte(field))
	if len(text) == 0 || string(text) == "NA" || slices.Contains(o.nulls, field) {
		return blank
	}
	_, isBool := parseBool(text)
	_, isDouble := parseDouble(text)
	_, isTime := o.dateLayout.parseTimestamp(text)
	// Also the numbers and dates that are read as text: 00123, 1,5 and 03/04/2025.
	isFigures := strings.ContainsAny(field, "0123456789") && strings.Trim(field, "0123456789+-.,:/ ") == ""
	if isBool || isDouble || isTime || isFigures || field == `\N` {
		return number
	}
	return word
}

// columnBelow returns the fields beneath the first row's that are not NULL.
func (o Options) columnBelow(rows [][]string, column int) []string {
	var fields []string
	for _, row := range rows[1:] {
		if len(row) == len(rows[0]) && o.lookOf(row[column]) != blank && row[column] != `\N` {
			fields = append(fields, row[column])
		}
	}
	return fields
}

// startsWithHeader weighs the first row against those beneath it. A word above numbers speaks for a header,
// and a number against one. With neither, there is a header.
func startsWithHeader(rows [][]string, o Options) bool {
	names, values := 0, 0
	for column, field := range rows[0] {
		below := o.columnBelow(rows, column)
		numbersBelow := len(below) > 0 && !slices.ContainsFunc(below, func(f string) bool { return o.lookOf(f) == word })
		switch look := o.lookOf(field); {
		case look == word && numbersBelow, isPeriodName(rows[0], column, below):
			names++
		case look == number:
			values++
		}
	}
	if names == 0 && values == 0 {
		return !startsWithCodes(rows, o)
	}
	return names >= values
}

// isPeriodName recognizes the header of a table with a column for each year or day: country,2019,2020.
func isPeriodName(first []string, column int, below []string) bool {
	for _, isPeriod := range []func(string) bool{isYear, isDay} {
		neighbours := first[max(column-1, 0):min(column+2, len(first))]
		hasNeighbour := slices.ContainsFunc(neighbours, func(f string) bool { return isPeriod(f) && f != first[column] })
		if isPeriod(first[column]) && hasNeighbour && len(below) > 0 && !slices.ContainsFunc(below, isPeriod) {
			return true
		}
	}
	return false
}

func isYear(field string) bool {
	year, err := strconv.Atoi(field)
	return err == nil && year >= 1900 && year < 2100
}

func isDay(field string) bool {
	_, ok := parseDate([]byte(field))
	return ok
}

// startsWithCodes recognizes data in a list such as "Isle of Man,IM,IMN": a phrase beside nothing but codes,
// one of them as long as all those beneath it.
func startsWithCodes(rows [][]string, o Options) bool {
	const leastRows = 20
	phrases, matches := 0, 0
	for column, field := range rows[0] {
		below := o.columnBelow(rows, column)
		switch {
		case len(strings.Fields(field)) >= 3:
			phrases++
		case !isCode(field):
			return false
		default:
			differs := func(f string) bool { return !isCode(f) || len(f) != len(field) }
			matches += kernel.Bit(len(below) >= leastRows && !slices.ContainsFunc(below, differs))
		}
	}
	return phrases > 0 && matches > 0 && len(rows[0])-phrases >= 2
}

func isCode(field string) bool {
	return len(field) <= 4 && strings.Trim(field, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == ""
}

// startsWithTitle recognizes a title or a row of group names, which a spreadsheet padded to the table's width.
func startsWithTitle(rows [][]string, o Options) bool {
	count := func(row []string, wanted look) (n int) {
		for _, field := range row {
			n += kernel.Bit(o.lookOf(field) == wanted)
		}
		return n
	}
	first := rows[0]
	switch words := count(first, word); {
	case len(first) == 1 || count(first, number) > 0:
		return false
	case words == 0 || words == 1 && (len(first) > 2 || o.lookOf(first[0]) == word):
		return slices.ContainsFunc(rows, func(row []string) bool { return 2*count(row, blank) < len(row) })
	}
	return count(first, blank) >= 2 && len(rows) > 2 && count(rows[1], word) == len(first) && count(rows[2], number) > 0
}
