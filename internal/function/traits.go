package function

import (
	"slices"

	"github.com/tenondb/tenon/internal/types"
)

// markVolatile says of the overloads that the names have so far that the same arguments can give different results.
func (r registry) markVolatile(names ...string) {
	r.mark(names, func(o *overload) { o.volatile = true })
}

// markReadsNulls says of the overloads that the names have so far that a NULL argument need not give NULL.
func (r registry) markReadsNulls(names ...string) {
	r.mark(names, func(o *overload) { o.readsNulls = true })
}

// markInfallible says of the overloads that the names have so far that no arguments make them fail.
func (r registry) markInfallible(names ...string) {
	r.mark(names, func(o *overload) { o.safe = func(*types.Value) bool { return true } })
}

// markInfallibleWith is markInfallible for the calls whose last argument is a constant that passes a test.
func (r registry) markInfallibleWith(isSafe func(last types.Value) bool, names ...string) {
	r.mark(names, func(o *overload) { o.safe = func(last *types.Value) bool { return last != nil && isSafe(*last) } })
}

func (r registry) mark(names []string, change func(*overload)) {
	for _, name := range names {
		for i := range r[name] {
			change(&r[name][i])
		}
	}
}

// IsVolatile reports whether the named function can give different results for the same arguments.
func IsVolatile(name string) bool {
	return slices.ContainsFunc(scalars[name], func(o overload) bool { return o.volatile })
}

// IsStrict reports whether the named function gives NULL whenever an argument is NULL.
func IsStrict(name string) bool {
	return len(scalars[name]) > 0 && !slices.ContainsFunc(scalars[name], func(o overload) bool { return o.readsNulls })
}

// MayFail reports whether a call could raise an error on some row. Its arguments have been cast as Resolve asked,
// and last is the last of them if that is a constant.
func MayFail(name string, args []types.Type, last *types.Value) bool {
	return !slices.ContainsFunc(scalars[name], func(o overload) bool { return o.safe != nil && o.takes(args) && o.safe(last) })
}

// takes reports whether the arguments need no cast.
func (o overload) takes(args []types.Type) bool {
	if !o.hasRoomFor(len(args)) {
		return false
	}
	for i, arg := range args {
		parameter := o.parameter(i)
		if parameter != arg.ID && parameter != anyType && parameter != anyElement && (parameter != anyArray || !arg.ID.IsArray()) {
			return false
		}
	}
	return true
}
