package function

import (
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// Resolve chooses among the overloads of a function, or of an operator's spelling, by PostgreSQL's rules.
func Resolve(name string, args []types.Type) (*Scalar, error) { return scalars.scalar(name, args) }

func (r registry) scalar(name string, args []types.Type) (*Scalar, error) {
	chosen, cast, err := r.resolve(name, args)
	if err != nil {
		return nil, err
	}
	return chosen.bind(cast)
}

// Exists reports whether the name is that of an operator, or of a function that is not an aggregate.
func Exists(name string) bool { return len(scalars[name]) > 0 || IsGenerator(name) }

// internalNames are the functions that only the binder may call, since they trust their arguments.
var internalNames = []string{
	Array, ArrayElement, ArraySlice, CompactArray, Row, RowField, RowIsNull, RowIsNotNull, OnlyField,
	SortKey, WithSortKey, WithoutSortKey, CharToKey, KeyToChar,
}

// IsInternal reports whether SQL must take a function for one that does not exist.
func IsInternal(name string) bool {
	return slices.Contains(internalNames, name) || strings.HasSuffix(name, Quantified("", true)) || strings.HasSuffix(name, Quantified("", false))
}

// resolve returns the overload to call, and the types to cast its arguments to.
func (r registry) resolve(name string, args []types.Type) (overload, []types.Type, error) {
	c := call{name: name}
	for _, arg := range args {
		c.args = append(c.args, arg.ID)
	}
	candidates := c.choose(r[name])
	if len(candidates) != 1 {
		return overload{}, nil, c.failure(len(candidates) > 1)
	}
	chosen, cast := candidates[0], slices.Clone(args)
	for i, arg := range args {
		switch parameter := chosen.parameter(i); {
		case parameter == anyArray || parameter == anyElement:
			t, err := chosen.elementType(c, args)
			if err != nil {
				return chosen, nil, err
			}
			if parameter == anyArray {
				t = t.Array()
			}
			if !t.IsAlike(arg) {
				cast[i] = t
			}
		case parameter != anyType && parameter != arg.ID:
			cast[i] = parameter.Type()
		case arg.ID == types.Unknown && !chosen.variadic:
			cast[i] = types.Text.Type()
		}
	}
	return chosen, cast, nil
}

func (o overload) parameter(i int) types.ID { return o.parameters[min(i, len(o.parameters)-1)] }

func (o overload) hasRoomFor(args int) bool {
	return args == len(o.parameters) || args > len(o.parameters) && o.variadic
}

// call is a name and the types that it is applied to.
type call struct {
	name string
	args []types.ID
}

func (c call) isOperator() bool {
	return c.name != "" && strings.Trim(c.name, "+-*/<>=~!@#%^&|`?") == ""
}

// choose narrows the candidates step by step, until one is left or nothing more tells them apart.
func (c call) choose(all []overload) []overload {
	candidates := where(all, c.fits)
	assumed := c.withUnknownsAssumed()
	for _, o := range candidates {
		if slices.Equal(o.parameters, c.args) || c.isOperator() && slices.Equal(o.parameters, assumed.args) {
			return []overload{o}
		}
	}
	candidates = c.mostMatching(candidates, func(arg, parameter types.ID) bool { return arg == parameter })
	candidates = c.mostMatching(candidates, func(arg, parameter types.ID) bool {
		return arg == parameter || categoryOf(arg) == categoryOf(parameter) && isPreferred(parameter)
	})
	candidates = c.settleUnknowns(candidates)
	if fitting := where(candidates, assumed.fits); len(fitting) == 1 {
		return fitting
	}
	return candidates
}

func (c call) fits(o overload) bool {
	if !o.hasRoomFor(len(c.args)) {
		return false
	}
	for i, arg := range c.args {
		if !accepts(o.parameter(i), arg) {
			return false
		}
	}
	return true
}

// withUnknownsAssumed gives unknown arguments the type of the others, if those agree.
func (c call) withUnknownsAssumed() call {
	known := slices.Compact(where(c.args, func(arg types.ID) bool { return arg != types.Unknown }))
	if len(known) != 1 {
		return c
	}
	return call{c.name, slices.Repeat(known, len(c.args))}
}

// mostMatching keeps the candidates that match the most arguments of known type.
func (c call) mostMatching(candidates []overload, matches func(arg, parameter types.ID) bool) (best []overload) {
	most := 0
	for _, o := range candidates {
		count := 0
		for i, arg := range c.args {
			if arg != types.Unknown && matches(arg, o.parameter(i)) {
				count++
			}
		}
		if count > most {
			most, best = count, nil
		}
		if count == most {
			best = append(best, o)
		}
	}
	return best
}

// settleUnknowns reads each unknown argument as a string if any candidate does, or else as the one category that
// all of them take there; and within that category as its preferred type.
func (c call) settleUnknowns(candidates []overload) []overload {
	settled := candidates
	for i, arg := range c.args {
		if arg != types.Unknown || len(candidates) < 2 {
			continue
		}
		wanted := stringCategory
		inCategory := func(o overload) bool { return categoryOf(o.parameter(i)) == wanted }
		if !slices.ContainsFunc(candidates, inCategory) {
			if wanted = categoryOf(candidates[0].parameter(i)); len(where(candidates, inCategory)) < len(candidates) {
				return candidates
			}
		}
		preferred := func(o overload) bool { return inCategory(o) && isPreferred(o.parameter(i)) }
		if settled = where(settled, inCategory); slices.ContainsFunc(candidates, preferred) {
			settled = where(settled, preferred)
		}
	}
	if len(settled) == 0 {
		return candidates
	}
	return settled
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(element T) bool { return !keep(element) })
}

// failure returns the error for a call that matches no overload, or several.
func (c call) failure(ambiguous bool) error {
	const advice = "You might need to add explicit type casts."
	var words []string
	for _, arg := range c.args {
		words = append(words, arg.String())
	}
	if !c.isOperator() {
		signature := c.name + "(" + strings.Join(words, ", ") + ")"
		if ambiguous {
			return sqlerr.New(sqlerr.AmbiguousFunction, "function %s is not unique", signature).
				WithHint("Could not choose a best candidate function. " + advice)
		}
		return sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", signature).
			WithHint("No function matches the given name and argument types. " + advice)
	}
	signature := strings.Join(slices.Insert(words, max(len(words)-1, 0), c.name), " ")
	if ambiguous {
		return sqlerr.New(sqlerr.AmbiguousFunction, "operator is not unique: %s", signature).
			WithHint("Could not choose a best candidate operator. " + advice)
	}
	err := sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: %s", signature)
	if len(words) == 1 {
		return err.WithHint("No operator matches the given name and argument type. You might need to add an explicit type cast.")
	}
	return err.WithHint("No operator matches the given name and argument types. " + advice)
}
