package csv

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// source is the text of an open file, as UTF-8.
type source struct {
	io.Reader
	// sequential says that the text is not the file's own bytes.
	sequential bool
	handle     *os.File
	zstd       *zstd.Decoder
}

// openAt returns a file's text from an offset on.
func openAt(ctx context.Context, file *plan.File, offset int64) (*source, error) {
	if !file.CSV.Sequential {
		return openBytes(file, offset)
	}
	s, err := openDecoded(file)
	if err != nil {
		return nil, err
	}
	for ; offset > 0 && err == nil; offset -= MorselBytes {
		if _, err = io.CopyN(io.Discard, s, min(offset, MorselBytes)); err != nil {
			err = sqlerr.File(file.Name, err)
		} else {
			err = ctx.Err()
		}
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// openBytes stops at the size that the file had when it was found, so that all nodes agree on one that grows.
func openBytes(file *plan.File, offset int64) (*source, error) {
	handle, err := os.Open(file.Path)
	if err != nil {
		return nil, sqlerr.File(file.Name, err)
	}
	return &source{Reader: io.NewSectionReader(handle, offset, file.Size-offset), handle: handle}, nil
}

// openDecoded undoes the compression and the encoding that a file's first bytes or its layout declare.
func openDecoded(file *plan.File) (*source, error) {
	s, err := openBytes(file, 0)
	if err != nil {
		return nil, err
	}
	switch {
	case s.startsWith("\x1f\x8b"):
		s.sequential = true
		s.Reader, err = gzip.NewReader(s.Reader)
	case s.startsWith("\x28\xb5\x2f\xfd"):
		s.zstd, err = zstd.NewReader(s.Reader, zstd.WithDecoderConcurrency(2))
		s.Reader, s.sequential = s.zstd, true
	}
	if err != nil {
		s.close()
		return nil, sqlerr.File(file.Name, err)
	}
	if file.CSV.Encoding != "" || s.startsWith("\xff\xfe") || s.startsWith("\xfe\xff") {
		decoder := transform.Transformer(transform.Nop)
		if named, err := htmlindex.Get(file.CSV.Encoding); err == nil {
			decoder = named.NewDecoder()
		}
		s.Reader, s.sequential = transform.NewReader(s.Reader, unicode.BOMOverride(decoder)), true
	}
	return s, nil
}

func (s *source) startsWith(magic string) bool {
	buffered := bufio.NewReaderSize(s.Reader, 64<<10)
	s.Reader = buffered
	head, err := buffered.Peek(len(magic))
	if err != nil && err != io.EOF {
		s.Reader = failedReader{err}
	}
	return string(head) == magic
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

func (s *source) close() {
	if s.zstd != nil {
		s.zstd.Close()
	}
	_ = s.handle.Close() // nothing was written, so nothing can be lost
}

// Line returns the number of the line that holds an offset, from 1, by reading the file up to there.
func Line(ctx context.Context, file *plan.File, offset int64) (int64, error) {
	s, err := openAt(ctx, file, 0)
	if err != nil {
		return 0, err
	}
	defer s.close()
	line, buffer := int64(1), make([]byte, 64<<10)
	for previous := byte(0); offset > 0; offset -= int64(len(buffer)) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		text := buffer[:min(offset, int64(len(buffer)))]
		if _, err := io.ReadFull(s, text); err != nil {
			return 0, sqlerr.File(file.Name, err)
		}
		line += int64(bytes.Count(text, []byte("\n")))
		if returns := bytes.Count(text, []byte("\r")); returns > 0 {
			line += int64(returns - bytes.Count(text, []byte("\r\n")))
		}
		if previous == '\r' && text[0] == '\n' {
			line--
		}
		previous = text[len(text)-1]
	}
	return line, nil
}

// placed returns a fault with its file and line in front.
func placed(ctx context.Context, file *plan.File, offset int64, fault *sqlerr.Error) error {
	line, err := Line(ctx, file, offset)
	if err != nil {
		return err
	}
	located := sqlerr.New(fault.Code, "file %q, line %d: %s", file.Name, line, fault.Message)
	located.Detail, located.Hint = fault.Detail, fault.Hint
	return located
}
