package function

import (
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// The parameters that are not of one type. Within a call, those that are anyArray and anyElement are cast to agree.
const (
	// anyType takes an argument as it is.
	anyType = ^types.ID(iota)
	anyArray
	anyElement
)

// accepts reports whether a parameter can be given an argument with no cast written.
func accepts(parameter, arg types.ID) bool {
	if parameter == anyArray {
		return arg.IsArray() || arg == types.Unknown
	}
	return parameter == anyType || parameter == anyElement || CanCast(arg, parameter, Implicit)
}

// addGeneric registers a function whose result's type depends on those of its arguments, which it may yet refuse.
func (r registry) addGeneric(name string, bind func(args []types.Type) (types.Type, Kernel, error), parameters ...types.ID) {
	r[name] = append(r[name], overload{parameters: parameters, bind: func(args []types.Type) (*Scalar, error) {
		result, kernel, err := bind(args)
		return &Scalar{args, result, kernel}, err
	}})
}

// elementType returns the type that a call's anyElement arguments, and the elements of its anyArray ones, have in common.
func (o overload) elementType(c call, args []types.Type) (element types.Type, err error) {
	hasElement := false
	for i, arg := range args {
		switch o.parameter(i) {
		case anyArray:
			arg = arg.Element()
		case anyElement:
			hasElement = true
		default:
			continue
		}
		common, ok := CommonType(element, arg)
		if !ok || common.ID.IsArray() {
			return element, c.failure(false)
		}
		element = common.Plain()
	}
	switch {
	case element.ID != types.Unknown:
		return element, nil
	case hasElement:
		return types.Text.Type(), nil
	case c.name == Unnest || c.isOperator():
		return element, c.failure(true)
	}
	return element, sqlerr.New(sqlerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
}
