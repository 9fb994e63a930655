package function

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// There is no array type, so the binder passes the elements of an array as arguments.
const (
	// Unnest returns its arguments, which are of one type.
	Unnest = "unnest"
	// UnnestEmpty returns no rows. Its one argument is a NULL that gives their type.
	UnnestEmpty = "unnest{}"
)

func (r registry) addUnnest() {
	bind := func(args []types.Type) *Generator {
		return &Generator{Args: args, Result: args[0], open: func() resultSet { return new(argumentSet) }}
	}
	r[Unnest] = []overload{{parameters: []types.ID{anyType}, variadic: true, readsNulls: true, bindSet: bind}}
	r[UnnestEmpty] = []overload{{parameters: []types.ID{anyType}, bindSet: bind}}
}

// argumentSet is the arguments of a row.
type argumentSet struct {
	next int
	// heap holds the texts of the vector being filled, since each argument has a heap of its own.
	heap []byte
}

func (s *argumentSet) start(row) error {
	s.next = 0
	return nil
}

func (s *argumentSet) fill(r row, out *vector.Vector, at int) (int, error) {
	if at == 0 {
		s.heap = s.heap[:0]
	}
	for ; at < out.Len() && r.has(s.next); at, s.next = at+1, s.next+1 {
		switch i := s.next; {
		case r.isNull(i):
			out.Nulls[at] = true
		case out.Kind == vector.Bool:
			out.Bools()[at] = r.bool(i)
		case out.Kind == vector.Int:
			out.Ints()[at] = r.int(i)
		case out.Kind == vector.Float:
			out.Floats()[at] = r.float(i)
		case out.Kind == vector.Interval:
			out.Intervals()[at] = r.interval(i)
		case out.Kind == vector.Decimal:
			out.Decimals()[at] = r.decimal(i)
		case len(s.heap)+len(r.text(i)) > maxWrittenBytes:
			return at, errTextTooLong
		default:
			out.Spans()[at] = kernel.NewSpan(len(s.heap), len(r.text(i)))
			s.heap = append(s.heap, r.text(i)...)
			out.Heap = s.heap
		}
	}
	return at, nil
}
