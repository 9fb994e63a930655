package exec

import "github.com/tenondb/tenon/internal/vector"

// Limit skips some rows, passes some and then ends its pipeline. It must follow InOrder, which gives it
// one worker at a time.
type Limit struct {
	// Skip and Remaining count down.
	Skip, Remaining int64
}

// Open implements Operator.
func (l *Limit) Open(w *Worker, next Consumer) (Consumer, error) {
	return func(b *vector.Batch) error {
		from := min(l.Skip, int64(b.Rows))
		rows := min(l.Remaining, int64(b.Rows)-from)
		l.Skip, l.Remaining = l.Skip-from, l.Remaining-rows
		if rows > 0 {
			if err := next(w.Arena.SliceBatch(b, int(from), int(from+rows))); err != nil {
				return err
			}
		}
		if l.Remaining == 0 {
			return ErrEnough
		}
		return nil
	}, nil
}
