package format

import (
	"context"

	"github.com/tenondb/tenon/internal/format/csv"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// describeCSV finds the layout and the columns of each file, and returns the survey that will find their types.
func describeCSV(ctx context.Context, set *plan.FileSet, given []plan.FileOption) (*csv.Survey, error) {
	options, err := csv.ParseOptions(given)
	if err != nil {
		return nil, err
	}
	var firstHasHeader bool
	for i := range set.Files {
		file := &set.Files[i]
		head, err := csv.Inspect(ctx, *file, options)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			firstHasHeader = head.HasHeader
		}
		if head.HasHeader != firstHasHeader {
			return nil, sqlerr.New(sqlerr.BadCopyFileFormat, "only one of %q and %q seems to have a header", set.Files[0].Name, file.Name).
				WithHint("Give header => true or header => false.")
		}
		file.CSV = head.Layout
		addColumns(set, file, head.Names)
	}
	return csv.NewSurvey(set, options)
}

type csvCursor struct {
	files   []*csv.File
	decoder *csv.Decoder
}

func (c csvCursor) read(ctx context.Context, file, morsel int, columns []int, batchRows int, emit func(*vector.Batch) error) error {
	return c.decoder.Read(ctx, c.files[file], morsel, columns, batchRows, emit)
}

func (csvCursor) close() error { return nil }
