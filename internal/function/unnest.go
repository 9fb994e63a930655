package function

import (
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// Unnest returns the elements of an array.
	Unnest = "unnest"
	// OnlyField returns the one field of a record, which is how a scalar runs beside sets.
	OnlyField = "only_field"
)

func (r registry) addUnnest() {
	unpack := func(parameter types.ID, itemOf func(types.Type) types.Type) []overload {
		return []overload{{parameters: []types.ID{parameter}, bindSet: func(args []types.Type) *Generator {
			return &Generator{Args: args, Result: itemOf(args[0]).Plain(), open: func() resultSet { return new(itemSet) }}
		}}}
	}
	r[Unnest] = unpack(anyArray, types.Type.Element)
	r[OnlyField] = unpack(types.Record, func(t types.Type) types.Type { return t.Members.Fields()[0].Type })
	subscripts := func() resultSet { return new(subscriptSet) }
	r.addSet("generate_subscripts", types.Int, subscripts, anyArray, types.Int)
	r.addSet("generate_subscripts", types.Int, subscripts, anyArray, types.Int, types.Bool)
}

// itemSet is the items of a row's argument that are yet to be given.
type itemSet struct{ rest types.Items }

func (s *itemSet) start(r row) error {
	s.rest = r.items(0)
	return nil
}

func (s *itemSet) fill(r row, out *vector.Vector, at int) (int, error) {
	for ; at < out.Len() && len(s.rest) > 0; at++ {
		var item types.Item
		item, s.rest = s.rest.Next()
		r.putItem(out, at, 0, item)
	}
	return at, nil
}

// subscriptSet counts up to an array's length, or down from it.
type subscriptSet struct{ next, step, left int64 }

func (s *subscriptSet) start(r row) error {
	if s.next, s.step, s.left = 1, 1, 0; r.int(1) == 1 {
		s.left = r.items(0).Cardinality()
	}
	if r.has(2) && r.bool(2) {
		s.next, s.step = s.left, -1
	}
	return nil
}

func (s *subscriptSet) fill(_ row, out *vector.Vector, at int) (int, error) {
	for ; at < out.Len() && s.left > 0; at++ {
		out.Ints()[at], s.next, s.left = s.next, s.next+s.step, s.left-1
	}
	return at, nil
}
