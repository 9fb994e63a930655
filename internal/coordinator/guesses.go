package coordinator

import (
	"context"
	"slices"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// guessingScans returns the scans whose column types were guessed from the start of their files.
func guessingScans(root plan.Node) (scans []*plan.FileScan) {
	plan.Walk(root, func(n plan.Node) {
		if scan, ok := n.(*plan.FileScan); ok && scan.Files.MayRestart() {
			scans = append(scans, scan)
		}
	})
	return scans
}

// confirm reads the scans to their ends. It fails as they would if a guess is wrong.
func (s *statement) confirm(ctx context.Context, scans []*plan.FileScan) error {
	for _, scan := range scans {
		discard := &plan.Filter{Input: scan, Conditions: []plan.Expr{&plan.Const{Value: types.NewBool(false)}}}
		if _, err := s.execute(ctx, plan.Cut(discard, plan.Coordinator), func(*vector.Batch) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// typeErrors are those that a column's type can cause: code = 'A1' fails if the first codes are all digits.
var typeErrors = []sqlerr.Code{
	sqlerr.InvalidTextRepresentation, sqlerr.InvalidDatetimeFormat, sqlerr.NumericValueOutOfRange,
	sqlerr.UndefinedFunction, sqlerr.DatatypeMismatch, sqlerr.CannotCoerce, sqlerr.DivisionByZero,
}

// blameGuesses returns err, unless it may be due to a guessed type that the rest of a file shows to be wrong.
func (s *statement) blameGuesses(ctx context.Context, err error) error {
	if s.answered || !slices.Contains(typeErrors, sqlerr.From(err).Code) || s.files.Learn(err) {
		return err
	}
	for _, set := range s.fileSets {
		scan := &plan.FileScan{Files: set}
		for i, field := range set.Fields {
			scan.Columns, scan.Fields = append(scan.Columns, s.columns.New(field.Name, field.Type)), append(scan.Fields, i)
		}
		if wrong := s.confirm(ctx, guessingScans(scan)); wrong != nil && s.files.Learn(wrong) {
			return wrong
		}
	}
	return err
}
