package sort

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// shortlist is one worker's candidates for the top rows: at most twice as many as are wanted, and two batches.
type shortlist struct {
	sort *Sort
	rows *exec.Rows
	held int
	// cutoff is the last row that survived the latest pruning, or nil. A candidate must precede it.
	cutoff *vector.Batch
	region *memory.Region // holds cutoff
}

func newShortlist(s *Sort) *shortlist {
	return &shortlist{sort: s, rows: exec.NewRows(s.query, s.kinds), region: s.query.Memory.Child()}
}

func (l *shortlist) offer(w *exec.Worker, b *vector.Batch) error {
	if l.cutoff == nil {
		return l.add(w, b)
	}
	// The morsel's number is left out: a worker's morsels ascend, so a tie with the cutoff always loses.
	keys := l.sort.keys[:len(l.sort.keys)-1]
	return w.PushRows(b, l.preceding(w.Arena, b, keys), func(b *vector.Batch) error { return l.add(w, b) })
}

func (l *shortlist) add(w *exec.Worker, b *vector.Batch) error {
	morsel := w.Arena.New(vector.Int, 1)
	morsel.Ints()[0] = int64(w.Morsel)
	numbered := w.Arena.Batch(b.Rows, len(b.Columns)+1)
	numbered.Columns[copy(numbered.Columns, b.Columns)] = w.Arena.Repeat(morsel, b.Rows)
	if err := l.rows.Add(w, numbered); err != nil {
		return err
	}
	if l.held += b.Rows; l.held-l.sort.top < max(l.sort.top, w.BatchRows) {
		return nil
	}
	survivors := exec.NewRows(l.sort.query, l.sort.kinds)
	err := l.prune(w, survivors)
	l.rows, l.held = survivors, l.sort.top
	return err
}

// prune moves the top rows into another collection, and makes the last of them the cutoff.
func (l *shortlist) prune(w *exec.Worker, into *exec.Rows) error {
	best, err := l.sort.order(l.rows)
	defer best.region.Drop()
	count := len(best.positions)
	if err != nil || count == 0 {
		return err
	}
	l.region.Drop()
	l.region = w.Memory.Child()
	if l.cutoff, err = w.Arena.Keep(l.region, w.Arena.Select(best.rows, best.positions[count-1:])); err != nil {
		return err
	}
	return best.emit(w, 0, count, func(b *vector.Batch) error { return into.Add(w, b) })
}

// close hands over the top rows and frees the rest.
func (l *shortlist) close(w *exec.Worker, into *exec.Rows) error {
	err := l.prune(w, into)
	l.region.Drop()
	return err
}

// preceding returns the rows of b that come before the cutoff by the keys. Only ties reach the later keys.
func (l *shortlist) preceding(a *vector.Arena, b *vector.Batch, keys []key) []uint32 {
	if len(keys) == 0 {
		return nil
	}
	values, cutoff := b.Columns[keys[0].column], l.cutoff.Columns[keys[0].column]
	rows := keys[0].before(a, values, cutoff, len(keys) > 1)
	if len(keys) == 1 || len(rows) == 0 {
		return rows
	}
	lost := a.Compare(types.NotDistinct, a.View(values, rows), a.Repeat(cutoff, len(rows))).Bools()
	ties := kernel.Positions(vector.Scratch[uint32](a, len(rows)), lost, true)
	if len(ties) == 0 {
		return rows
	}
	for _, tie := range l.preceding(a, a.Select(b, pick(a, rows, ties)), keys[1:]) {
		lost[ties[tie]] = false
	}
	return pick(a, rows, kernel.Positions(vector.Scratch[uint32](a, len(rows)), lost, false))
}

func pick(a *vector.Arena, rows, which []uint32) []uint32 {
	picked := vector.Scratch[uint32](a, len(which))
	kernel.Gather(picked, rows, which)
	return picked
}

// before returns the rows of v that come before the one row of cutoff, or tie with it if orTied.
func (k key) before(a *vector.Arena, v, cutoff *vector.Vector, orTied bool) []uint32 {
	var mask, nulls []bool
	nullsPass := k.nullsFirst
	if cutoff.IsNull(0) {
		mask, nulls, nullsPass = vector.Scratch[bool](a, v.Len()), a.Nulls(v), orTied
		kernel.Fill(mask, !k.nullsFirst)
	} else {
		op := types.Less
		if orTied {
			op = types.LessEqual
		}
		if k.descending {
			op = op.Flipped()
		}
		compared := a.Compare(op, v, a.Repeat(cutoff, v.Len()))
		mask, nulls = compared.Bools(), compared.Nulls
	}
	switch {
	case nulls == nil:
	case nullsPass:
		kernel.Or(mask, mask, nulls)
	default:
		kernel.AndNot(mask, mask, nulls)
	}
	if kernel.Count(mask) == 0 {
		return nil
	}
	return kernel.Positions(vector.Scratch[uint32](a, len(mask)), mask, true)
}
