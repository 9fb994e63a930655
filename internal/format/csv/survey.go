package csv

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// sampleBytes is shared among the files of a set, but each gives at least leastSampleBytes.
	sampleBytes      = 1 << 20
	leastSampleBytes = 16 << 10
	// patience is how many times as far a sample goes while a column has shown only NULLs.
	patience = 8
	// maxRevisits is how many restarts it takes to give up on samples and survey everything.
	maxRevisits = 2
	// typicalCompression only serves to estimate rows.
	typicalCompression = 4
)

// Survey infers the types of a set's columns: first from the head of each file, then from wherever a value
// turns out not to fit. Types only widen:
//
//	        ┌─► boolean ─────────────────────────────┐
//	unknown ┼─► bigint ─► numeric ─► double precision ┼─► text
//	        └─► date ─► timestamp ───────────────────┘
type Survey struct {
	set     *plan.FileSet
	guesses []guess
	pending []visit
	// whole says which files have been surveyed from start to end.
	whole    []bool
	rows     []int64
	revisits int
	result   *plan.FileSet
}

// visit is a stretch of a file that starts at a row.
type visit struct {
	file         int
	offset, size int64
}

// NewSurvey takes a set whose files have been inspected, and whose fields have names.
func NewSurvey(set *plan.FileSet, options Options) (*Survey, error) {
	set.CSV = plan.CSVValues{Nulls: options.nulls, DateLayout: string(options.dateLayout)}
	s := &Survey{set: set, guesses: make([]guess, len(set.Fields)), whole: make([]bool, len(set.Files)), rows: make([]int64, len(set.Files))}
	if err := options.declareTypes(set.Fields); err != nil {
		return nil, err
	}
	for i, field := range set.Fields {
		s.guesses[i].origin.Declared = field.Type.ID != types.Unknown
	}
	s.visitHeads(max(sampleBytes/int64(len(set.Files)), leastSampleBytes))
	return s, nil
}

func (s *Survey) visitHeads(size int64) {
	s.pending = nil
	for i, file := range s.set.Files {
		if !s.whole[i] {
			s.pending = append(s.pending, visit{i, file.CSV.Start, size})
		}
	}
}

// outgrownDetail carries a misfit's place to Revisit. An error's plain fields are all that crosses between nodes.
const outgrownDetail = "Its row starts at byte %d of %q."

func outgrown(file *plan.File, offset int64, field types.Field, value []byte) error {
	return sqlerr.New(sqlerr.ColumnOutgrown, "value %.100q does not fit column %q, which was taken to be %s", value, field.Name, field.Type).
		WithDetail(outgrownDetail, offset, file.Name).WithHint("Give the option types.")
}

// Revisit takes an error with the code ColumnOutgrown, and reports whether the next Run will act on it.
// That samples all columns from the value on, since they tend to change together.
func (s *Survey) Revisit(failure *sqlerr.Error) bool {
	var offset int64
	var name string
	if _, err := fmt.Sscanf(failure.Detail, outgrownDetail, &offset, &name); err != nil || !s.isSampled() {
		return false
	}
	file := slices.IndexFunc(s.set.Files, func(file plan.File) bool { return file.Name == name })
	if file < 0 {
		return false
	}
	if s.revisits++; s.revisits > maxRevisits {
		return s.Exhaust()
	}
	s.pending = append(s.pending, visit{file, offset, sampleBytes})
	return true
}

// Exhaust makes the next Run survey all the data, and reports whether that could change a type.
func (s *Survey) Exhaust() bool {
	if !s.isSampled() {
		return false
	}
	s.visitHeads(math.MaxInt64 / (2 * patience))
	return true
}

func (s *Survey) isSampled() bool { return s.result != nil && s.result.MayRestart() }

// Run returns the set with the types that are known by now.
func (s *Survey) Run(ctx context.Context) (*plan.FileSet, error) {
	if len(s.pending) == 0 {
		return s.result, nil
	}
	scanner, arena := newScratchScanner(), vector.NewArena()
	defer scanner.discard()
	defer arena.Close()
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		if err := s.visit(ctx, scanner, arena, s.pending[0]); err != nil {
			return nil, err
		}
	}
	result := *s.set
	result.Fields = slices.Clone(result.Fields)
	for i, g := range s.guesses {
		result.CSV.Origins = append(result.CSV.Origins, g.origin)
		if !g.origin.Declared {
			result.Fields[i].Type = g.result().Type()
		}
	}
	for i, file := range result.Files {
		result.Rows += s.rows[i]
		if !s.whole[i] && slices.ContainsFunc(file.Fields, func(field int) bool { return s.guesses[field].isOpen() }) {
			result.CSV.Sampled = true
		}
	}
	s.result = &result
	return s.result, nil
}

func (s *Survey) visit(ctx context.Context, scanner *scanner, a *vector.Arena, v visit) error {
	file := &s.set.Files[v.file]
	if err := scanner.open(ctx, file, v.offset); err != nil {
		return err
	}
	defer scanner.close()
	isUnknown := func(field int) bool { return s.guesses[field].isOpen() && s.guesses[field].id == types.Unknown }
	rows, stop := 0, v.offset+v.size
	for {
		more, err := scanner.next(ctx, len(file.Fields), vector.MaxRows, stop)
		if err != nil {
			return err
		}
		if !more {
			if scanner.offset() < stop || stop >= v.offset+patience*v.size || !slices.ContainsFunc(file.Fields, isUnknown) {
				break
			}
			stop += v.size
			continue
		}
		rows += len(scanner.rows)
		for column, field := range file.Fields {
			if g := &s.guesses[field]; g.isOpen() {
				mark := a.Mark()
				c := &cells{a, scanner, &s.set.CSV, scanner.column(a, column)}
				g.admit(c)
				g.notePoints(c)
				a.Release(mark)
			}
		}
	}
	if v.offset == file.CSV.Start {
		s.whole[v.file] = scanner.final && scanner.at == scanner.end
		s.rows[v.file] = int64(rows)
		if size := file.Size; !s.whole[v.file] {
			if file.CSV.Sequential {
				size *= typicalCompression
			}
			s.rows[v.file] = int64(float64(rows) * max(float64(size-v.offset)/float64(scanner.offset()-v.offset), 1))
		}
	}
	return nil
}
