package shell

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// scriptError is an error with the text that its position points into.
type scriptError struct {
	cause  *sqlerr.Error
	script string
}

func (e *scriptError) Error() string { return e.cause.Error() }
func (e *scriptError) Unwrap() error { return e.cause }

// Report prints an error as psql does, adding its SQLSTATE.
func Report(w io.Writer, err error) {
	script := ""
	if placed, ok := errors.AsType[*scriptError](err); ok {
		script = placed.script
	}
	cause := sqlerr.From(err)
	tell(w, fmt.Sprintf("ERROR:  %s (SQLSTATE %s)\n%s", visible(cause.Message), cause.Code, particulars(cause, script)))
}

func describeNotice(notice *sqlerr.Error, script string) string {
	severity := "NOTICE"
	if strings.HasPrefix(string(notice.Code), string(sqlerr.Warning[:2])) {
		severity = "WARNING"
	}
	return fmt.Sprintf("%s:  %s\n%s", severity, visible(notice.Message), particulars(notice, script))
}

// particulars returns the lines that follow a message.
func particulars(e *sqlerr.Error, script string) string {
	lines := ""
	if e.Position > 0 && script != "" {
		lines = pointAt(script, e.Position-1)
	}
	if e.Detail != "" {
		lines += "DETAIL:  " + visible(e.Detail) + "\n"
	}
	if e.Hint != "" {
		lines += "HINT:  " + visible(e.Hint) + "\n"
	}
	return lines
}

// A long line is clipped to excerptWidth columns, of which minAfterCaret or more start at the caret, as in psql.
const (
	excerptWidth  = 60
	minAfterCaret = 10
)

// pointAt returns the line of the script that holds a byte offset, and a line with a caret under it.
func pointAt(script string, offset int) string {
	offset = min(offset, len(strings.TrimRight(script, " \t\r\n"))) // "at end of input" belongs after the last word
	start := strings.LastIndexByte(script[:offset], '\n') + 1
	rest, _, _ := strings.Cut(script[offset:], "\n")
	before, after := characters(script[start:offset]), characters(strings.TrimSuffix(rest, "\r"))

	tail, tailWidth := fit(after, max(excerptWidth-uniseg.StringWidth(strings.Join(before, "")), minAfterCaret))
	slices.Reverse(before)
	head, _ := fit(before, excerptWidth-tailWidth)
	slices.Reverse(head)

	lead := fmt.Sprintf("LINE %d: %s", strings.Count(script[:start], "\n")+1, strings.Join(head, ""))
	return lead + strings.Join(tail, "") + "\n" + strings.Repeat(" ", uniseg.StringWidth(lead)) + "^\n"
}

// characters splits part of a line into what a reader sees as characters. A tab becomes one space.
func characters(text string) []string {
	var split []string
	for clusters := uniseg.NewGraphemes(strings.ReplaceAll(text, "\t", " ")); clusters.Next(); {
		split = append(split, visible(clusters.Str()))
	}
	return split
}

// fit returns the first characters that fit a width, with an ellipsis if there are more, and the columns they take.
func fit(characters []string, width int) (kept []string, used int) {
	for i, character := range characters {
		next := used + uniseg.StringWidth(character)
		if next > width {
			return append(characters[:i:i], "..."), used
		}
		used = next
	}
	return characters, used
}
