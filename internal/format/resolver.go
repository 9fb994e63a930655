package format

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/format/csv"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// Resolver finds the files, columns and types of the file sets in one statement. It is kept across the statement's
// restarts, and must then be closed. The zero value is ready, and it is not safe for concurrent use.
type Resolver struct {
	sets   map[string]*resolved
	spools spools
}

type resolved struct {
	set *plan.FileSet
	// survey is nil for Parquet.
	survey *csv.Survey
}

// Resolve returns the files that match a path or glob, as a table. The result is immutable.
func (r *Resolver) Resolve(ctx context.Context, format plan.FileFormat, pattern string, options []plan.FileOption) (*plan.FileSet, error) {
	key := fmt.Sprintf("%d %q %q", format, pattern, options)
	found := r.sets[key]
	if found == nil {
		var err error
		if found, err = r.describe(ctx, format, pattern, options); err != nil {
			return nil, err
		}
		if r.sets == nil {
			r.sets = map[string]*resolved{}
		}
		r.sets[key] = found
	}
	if found.survey == nil {
		return found.set, nil
	}
	return found.survey.Run(ctx)
}

func (r *Resolver) describe(ctx context.Context, format plan.FileFormat, pattern string, options []plan.FileOption) (*resolved, error) {
	set := &plan.FileSet{Format: format, Pattern: pattern}
	options, err := takeFilename(set, options)
	if err != nil {
		return nil, err
	}
	if set.Files, err = r.find(ctx, pattern); err != nil {
		return nil, err
	}
	found := &resolved{set: set}
	if format == plan.Parquet {
		err = describeParquet(ctx, set, options)
	} else {
		found.survey, err = describeCSV(ctx, set, options)
	}
	if err != nil || !set.Filename {
		return found, err
	}
	if slices.ContainsFunc(set.Fields, func(f types.Field) bool { return f.Name == "filename" }) {
		return nil, sqlerr.New(sqlerr.DuplicateColumn, `%q already has a column "filename"`, pattern)
	}
	set.Fields = append(set.Fields, types.Field{Name: "filename", Type: types.Text.Type()})
	return found, nil
}

// takeFilename applies the one option that all formats share, and returns the others.
func takeFilename(set *plan.FileSet, options []plan.FileOption) (others []plan.FileOption, err error) {
	for i, option := range options {
		switch {
		case slices.ContainsFunc(options[:i], func(o plan.FileOption) bool { return o.Name == option.Name }):
			return nil, sqlerr.New(sqlerr.SyntaxError, "argument name %q used more than once", option.Name)
		case option.Name != "filename":
			others = append(others, option)
		default:
			if set.Filename, err = csv.BoolOption(option); err != nil {
				return nil, err
			}
		}
	}
	return others, nil
}

// Learn is told why binding or running failed, and reports whether to bind and run again. That is so when a value
// outgrew its column, and once when the statement did not suit types that were guessed from a sample.
func (r *Resolver) Learn(err error) bool {
	failure, ok := errors.AsType[*sqlerr.Error](err)
	if !ok {
		return false
	}
	again := false
	for _, found := range r.sets {
		switch {
		case found.survey == nil:
		case failure.Code == sqlerr.ColumnOutgrown:
			again = found.survey.Revisit(failure) || again
		case isTypeMismatch(failure):
			again = found.survey.Exhaust() || again
		}
	}
	return again
}

// isTypeMismatch reports whether the binder might have accepted the statement had a column been of another type.
func isTypeMismatch(failure *sqlerr.Error) bool {
	switch failure.Code {
	case sqlerr.UndefinedFunction, sqlerr.DatatypeMismatch, sqlerr.CannotCoerce:
		return true
	case sqlerr.InvalidTextRepresentation, sqlerr.InvalidDatetimeFormat, sqlerr.NumericValueOutOfRange:
		return failure.Position > 0 // a literal, not a row
	}
	return false
}

// Close discards what was read from pipes. Sets that hold a pipe cannot be read afterwards.
func (r *Resolver) Close() error { return r.spools.close() }

// addColumns matches a file's columns to the set's fields by name, exactly or else whatever the case, and adds
// a field of unknown type for each that is new.
func addColumns(set *plan.FileSet, file *plan.File, names []string) {
	names = distinctNames(names)
	exact := make(map[string]int, len(set.Fields))
	for i, field := range set.Fields {
		exact[field.Name] = i
	}
	file.Fields = make([]int, len(names))
	folded := map[string]int{}
	for i, name := range names {
		field, ok := exact[name]
		if !ok {
			field = -1
		}
		file.Fields[i] = field
		delete(exact, name)
	}
	for name, field := range exact {
		if other, ok := folded[strings.ToLower(name)]; !ok || field < other {
			folded[strings.ToLower(name)] = field
		}
	}
	for i, name := range names {
		if file.Fields[i] >= 0 {
			continue
		}
		field, ok := folded[strings.ToLower(name)]
		if !ok {
			field = len(set.Fields)
			set.Fields = append(set.Fields, types.Field{Name: name})
		}
		file.Fields[i] = field
		delete(folded, strings.ToLower(name))
	}
}

// distinctNames names a nameless column after its position, and numbers the repeats of a name: a, a_1, a_2.
func distinctNames(names []string) []string {
	taken := make(map[string]bool, len(names))
	for _, name := range names {
		taken[name] = true
	}
	distinct := make([]string, len(names))
	repeats := map[string]int{}
	for i, name := range names {
		stem := name
		if name == "" {
			stem = fmt.Sprintf("column%d", i+1)
		}
		distinct[i] = stem
		if name == "" || repeats[name] > 0 {
			for n := max(repeats[name], 1); taken[distinct[i]]; n++ {
				distinct[i] = fmt.Sprintf("%s_%d", stem, n)
			}
		}
		taken[distinct[i]] = true
		repeats[name]++
	}
	return distinct
}
