package csv

import (
	"bytes"
	"context"
	"io"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

const (
	// MorselBytes leaves room in one huge page for the end of the morsel's last row.
	MorselBytes = 2<<20 - 64<<10
	// maxRowBytes bounds the memory that a row takes, and how far back a morsel looks for an opening quote.
	maxRowBytes = 16 << 20
	// padding lets loops load a whole word or block at any byte of the text.
	padding = 64
)

// window is the part of a file's text that is in memory.
//
//	buffer: │ consumed │ pending │ padding │
//	        0          at        end
type window struct {
	region *memory.Region
	file   *plan.File
	source *source

	buffer  []byte
	at, end int
	// base is the offset of buffer[0] in the file.
	base int64
	// final says that the text is all there. Its last line then has a line end, even if the file's has none.
	final bool
	// supplied is 1 if that line end is not the file's.
	supplied int
}

// open places an empty window at an offset. It must be closed unless there is an error.
func (w *window) open(ctx context.Context, file *plan.File, offset int64) error {
	s, err := openAt(ctx, file, offset)
	*w = window{region: w.region, file: file, source: s, buffer: w.buffer, base: offset}
	return err
}

func (w *window) close() { w.source.close() }

// offset returns where the pending text is in the file.
func (w *window) offset() int64 { return w.base + int64(w.at) }

// extend reads up to size more bytes. Positions in the buffer keep their meaning.
func (w *window) extend(size int) error {
	if !w.file.CSV.Sequential {
		size = int(min(int64(size), w.file.Size-w.base-int64(w.end)+1))
	}
	var err error
	if w.buffer, err = memory.Resize(w.region, w.buffer, w.end+size+1+padding); err != nil {
		return err
	}
	// Not io.ReadFull, which reports a short file and a truncated archive alike.
	for limit := w.end + size; w.end < limit && err == nil; {
		var n int
		n, err = w.source.Read(w.buffer[w.end:limit])
		w.end += n
	}
	if w.final = err == io.EOF; w.final {
		if !w.file.CSV.Sequential && w.base+int64(w.end) < w.file.Size {
			return sqlerr.New(sqlerr.IOError, "file %q changed while it was being read", w.file.Name)
		}
		if w.end > w.at && w.buffer[w.end-1] != '\n' {
			w.buffer[w.end] = '\n'
			w.end, w.supplied = w.end+1, 1
		}
	} else if err != nil {
		return sqlerr.File(w.file.Name, err)
	}
	kernel.Fill(w.buffer[w.end:w.end+padding], '0') // never a delimiter or a quote
	return nil
}

// slide drops the consumed text.
func (w *window) slide() {
	w.end = copy(w.buffer, w.buffer[w.at:w.end])
	w.base, w.at = w.offset(), 0
}

// afterLineEnd returns the position after the LF, CRLF or CR that starts at a position.
func (w *window) afterLineEnd(at int) int {
	return at + 1 + kernel.Bit(w.buffer[at] == '\r')&kernel.Bit(w.buffer[at+1] == '\n')
}

// lineStart returns the first position from at on that follows a line end, quoted or not, reading as far as it must.
// If there is none before limit, it returns limit or more.
func (w *window) lineStart(at, limit int) (int, error) {
	for at--; ; {
		at = min(at, w.end)
		found := bytes.IndexAny(w.buffer[at:w.end], "\r\n")
		if found >= 0 && (w.final || at+found+1 < w.end) {
			return w.afterLineEnd(at + found), nil
		}
		if found < 0 && (w.final || w.end >= limit) {
			return w.end + kernel.Bit(!w.final), nil
		}
		at = max(at, w.end-1)
		if err := w.extend(max(w.end/4, 1)); err != nil {
			return 0, err
		}
	}
}
