package shell

import (
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Format is a way to print rows.
type Format uint8

// The formats.
const (
	Aligned Format = iota
	CSV
	JSON
)

// encoder appends the text of one result to a buffer. It may hold rows back until end.
type encoder interface {
	begin(out []byte) []byte
	row(out []byte, columns []*vector.Vector, row int) []byte
	end(out []byte) []byte
}

func (f Format) encoder(fields []types.Field) encoder {
	switch f {
	case CSV:
		return csvEncoder(fields)
	case JSON:
		return newJSONEncoder(fields)
	}
	return newAlignedEncoder(fields)
}

// flushSize is the capacity of a Linux pipe.
const flushSize = 64 << 10

// printer is the coordinator.Output of one script. It writes whole rows only.
type printer struct {
	format         Format
	stdout, stderr io.Writer
	script         string

	result   encoder // nil unless the current statement returns rows
	buffer   []byte
	pieces   [][]byte // by thread
	writeErr error
}

func (p *printer) Columns(fields []types.Field) error {
	p.result = p.format.encoder(fields)
	p.buffer = p.result.begin(p.buffer[:0])
	return nil
}

func (p *printer) Rows(batch *vector.Batch) error {
	if fields, isCSV := p.result.(csvEncoder); isCSV && batch.Rows >= 2*rowsPerThread {
		return p.rowsInParallel(fields, batch)
	}
	for row := range batch.Rows {
		if p.buffer = p.result.row(p.buffer, batch.Columns, row); len(p.buffer) >= flushSize {
			if err := p.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// rowsPerThread is the fewest rows that repay handing them to another thread.
const rowsPerThread = 256

// rowsInParallel is for an encoder that keeps nothing between rows. Writing values as text costs more than most joins.
func (p *printer) rowsInParallel(e encoder, batch *vector.Batch) error {
	threads := min(runtime.GOMAXPROCS(0), batch.Rows/rowsPerThread)
	p.pieces = append(p.pieces, make([][]byte, max(0, threads-len(p.pieces)))...)
	failures := make([]error, threads)
	encode := func(i int) {
		defer sqlerr.Recover(&failures[i])
		piece := p.pieces[i][:0]
		for row := batch.Rows * i / threads; row < batch.Rows*(i+1)/threads; row++ {
			piece = e.row(piece, batch.Columns, row)
		}
		p.pieces[i] = piece
	}
	var others sync.WaitGroup
	for i := 1; i < threads; i++ {
		others.Go(func() { encode(i) })
	}
	encode(0)
	others.Wait()
	if err := errors.Join(failures...); err != nil {
		return err
	}
	for _, piece := range p.pieces[:threads] {
		p.buffer = append(p.buffer, piece...)
	}
	return p.flush()
}

func (p *printer) Notice(notice *sqlerr.Error) { tell(p.stderr, describeNotice(notice, p.script)) }

func (p *printer) Done(tag string) error {
	if p.result == nil {
		tell(p.stderr, tag+"\n")
		return nil
	}
	p.buffer, p.result = p.result.end(p.buffer), nil
	return p.flush()
}

func (p *printer) flush() error {
	_, p.writeErr = p.stdout.Write(p.buffer)
	p.buffer = p.buffer[:0]
	return p.writeErr
}

// tell writes a message for a person, whose loss is no reason to stop.
func tell(w io.Writer, message string) { _, _ = io.WriteString(w, message) }
