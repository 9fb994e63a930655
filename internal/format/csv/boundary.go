package csv

import (
	"bytes"
	"context"
	"sync"

	"github.com/tenondb/tenon/internal/plan"
)

// Whether a line starts within quotes depends on all the text before it, but only through its runs of quotes:
//
//	run of quotes                        outside becomes   inside becomes
//	even                                 outside           inside            no effect
//	odd, after a delimiter or line end   inside            outside           toggles
//	odd, after anything else             outside           outside           resets
//
// So the answer is the parity of the toggles since the last reset, and a usual closing quote is a reset. Each
// morsel's effect is noted as it is loaded, and a morsel looks back through those before it. One that nobody on
// this node has loaded, it loads itself. In text with no quotes it can stop after maxRowBytes: a field open for
// longer is an error in the morsel where it starts.

// effect is what the lines that start in one morsel do to the state of quoting.
type effect struct {
	// If resets is set, toggles counts from the last reset.
	resets, toggles bool
	// quiet is the length of the lines if they have no odd run of quotes, and otherwise -1.
	quiet int
}

// File is one file of a set, cut into morsels. It is safe for concurrent use.
type File struct {
	set         *plan.FileSet
	file        *plan.File
	morselBytes int64
	// effects is nil for a file that is only sampled.
	effects []notedEffect
}

type notedEffect struct {
	mu     sync.Mutex
	known  bool
	effect effect
}

// NewFile cuts a file into morsels of a size on which all nodes must agree. A sequential file is one morsel.
func NewFile(set *plan.FileSet, file *plan.File, morselBytes int) *File {
	f := &File{set: set, file: file, morselBytes: int64(morselBytes)}
	f.effects = make([]notedEffect, f.Morsels())
	return f
}

// NewSampledFile cuts a file into small morsels, each of which is assumed to start outside quotes, and silently
// ends at a malformed row. Together they may miss rows, or hold some that the file does not have.
func NewSampledFile(set *plan.FileSet, file *plan.File) *File {
	return &File{set: set, file: file, morselBytes: 32 << 10}
}

// Morsels returns how many there are.
func (f *File) Morsels() int {
	if f.file.CSV.Sequential {
		return 1
	}
	return int(max(f.file.Size-f.file.CSV.Start+f.morselBytes-1, 0) / f.morselBytes)
}

// load opens w on a morsel, with its first line pending, and returns the position after its last line.
// The window must be closed unless there is an error.
func (f *File) load(ctx context.Context, w *window, morsel int) (stop int, err error) {
	// The byte before the morsel tells whether a line starts with its first.
	before := min(morsel, 1)
	if err := w.open(ctx, f.file, f.file.CSV.Start+int64(morsel)*f.morselBytes-int64(before)); err != nil {
		return 0, err
	}
	defer func() {
		if err != nil {
			w.close()
		}
	}()
	limit := before + int(f.morselBytes)
	if err := w.extend(limit + limit/256); err != nil {
		return 0, err
	}
	if morsel > 0 {
		if w.at, err = w.lineStart(before, limit); err != nil {
			return 0, err
		}
	}
	if w.at >= limit {
		w.at = w.end
		return w.end, nil
	}
	stop, err = w.lineStart(limit, limit+maxRowBytes)
	return min(stop, w.end), err
}

// seek opens the scanner on the first row that starts in a morsel, and returns the offset at which rows stop
// being the morsel's. The scanner must be closed unless there is an error.
func (f *File) seek(ctx context.Context, s *scanner, spare *window, morsel int) (int64, error) {
	if f.effects == nil {
		stop, err := f.load(ctx, &s.window, morsel)
		return s.base + int64(stop), err
	}
	noted := &f.effects[morsel]
	noted.mu.Lock()
	stop, err := f.load(ctx, &s.window, morsel)
	if err == nil && !noted.known {
		noted.effect, noted.known = effectOf(s.buffer[s.at:stop], f.file.CSV), true
	}
	noted.mu.Unlock()
	if err != nil {
		return 0, err
	}
	if s.at < stop {
		var inside bool
		if inside, err = f.startsInQuotes(ctx, spare, morsel); inside {
			err = s.skipRestOfRow()
		}
	}
	if err != nil {
		s.close()
	}
	return s.base + int64(stop), err
}

func (f *File) startsInQuotes(ctx context.Context, spare *window, morsel int) (bool, error) {
	inside := false
	for quiet := 0; morsel > 0 && quiet <= maxRowBytes && f.file.CSV.Quote != 0; morsel-- {
		earlier, err := f.effect(ctx, spare, morsel-1)
		if err != nil {
			return false, err
		}
		inside = inside != earlier.toggles
		if earlier.resets {
			break
		}
		if quiet += earlier.quiet; earlier.quiet < 0 {
			quiet = 0
		}
	}
	return inside, nil
}

func (f *File) effect(ctx context.Context, spare *window, morsel int) (effect, error) {
	noted := &f.effects[morsel]
	noted.mu.Lock()
	defer noted.mu.Unlock()
	if !noted.known {
		if err := ctx.Err(); err != nil {
			return effect{}, err
		}
		stop, err := f.load(ctx, spare, morsel)
		if err != nil {
			return effect{}, err
		}
		defer spare.close()
		noted.effect, noted.known = effectOf(spare.buffer[spare.at:stop], f.file.CSV), true
	}
	return noted.effect, nil
}

// effectOf reads whole lines backwards, as far as their last reset.
func effectOf(lines []byte, layout plan.CSVLayout) effect {
	e := effect{quiet: len(lines)}
	for layout.Quote != 0 && !e.resets {
		end := lastIndex(lines, layout.Quote) + 1
		if end == 0 {
			break
		}
		start := end - 1
		for start > 0 && lines[start-1] == layout.Quote {
			start--
		}
		lines = lines[:start]
		if (end-start)%2 == 0 {
			continue
		}
		e.quiet = -1
		if start == 0 || lines[start-1] == layout.Delimiter || lines[start-1] == '\n' || lines[start-1] == '\r' {
			e.toggles = !e.toggles
		} else {
			e.resets = true
		}
	}
	return e
}

// lastIndex is bytes.LastIndexByte at the speed of bytes.IndexByte, which alone is vectorized.
func lastIndex(text []byte, b byte) int {
	const stride = 256
	for end := len(text); end > 0; end -= stride {
		if bytes.IndexByte(text[max(end-stride, 0):end], b) >= 0 {
			return bytes.LastIndexByte(text[:end], b)
		}
	}
	return -1
}
