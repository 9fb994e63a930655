package sqltest

import (
	"strings"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// rowWriter takes a result from either database, as text.
type rowWriter interface {
	// setColumns takes each column as name:type.
	setColumns(columns []string)
	addNull()
	addValue(text []byte)
	endRow()
}

// Null stands for NULL in a Row. No value's text has a zero byte.
const Null = "\x00"

// Row is the text of each value.
type Row []string

// maxKeptRows bounds the memory that a runaway query takes.
const maxKeptRows = 2_000_000

// Outcome is what a statement did in either database.
type Outcome struct {
	Err *sqlerr.Error
	// Columns has each as name:type, and is nil if the statement returns no result.
	Columns []string
	Rows    []Row
	// Cut says that there were too many rows to keep.
	Cut bool

	row Row
}

func (o *Outcome) setColumns(columns []string) { o.Columns = columns }
func (o *Outcome) addNull()                    { o.row = append(o.row, Null) }
func (o *Outcome) addValue(text []byte)        { o.row = append(o.row, string(text)) }

func (o *Outcome) endRow() {
	if o.Cut = len(o.Rows) == maxKeptRows; !o.Cut {
		o.Rows = append(o.Rows, o.row)
	}
	o.row = make(Row, 0, len(o.Columns))
}

// Answer returns the lines that a script has beneath the statement.
func (o *Outcome) Answer(sql string) string {
	if o.Err != nil {
		return errorAnswer(string(o.Err.Code))[0]
	}
	r := newResult(statement{sql: sql})
	if o.Columns != nil {
		r.setColumns(o.Columns)
	}
	for _, row := range o.Rows {
		for _, value := range row {
			if value == Null {
				r.addNull()
			} else {
				r.addValue([]byte(value))
			}
		}
		r.endRow()
	}
	return strings.Join(r.answer(), "\n")
}
