// Package function holds SQL's functions, operators, casts and aggregates, each signature beside its kernel.
//
// A kernel is usually two parts. Its definition is written for one row, with every check, and a wrapper such as
// perRow runs it on the rows that are not NULL. Where speed matters a shortcut comes first: a loop with no checks,
// which declines any batch whose bounds do not prove that none is needed.
//
// Kernels never change their arguments, but a result may be one of them or share its memory.
package function

import (
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Kernel computes rows results in the arena from arguments in any form. It is safe for concurrent use.
type Kernel func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error)

// Scalar is a function or an operator, chosen for the types of its arguments.
type Scalar struct {
	// Args are the types to cast to. An argument whose ID already matches must keep its modifiers.
	Args   []types.Type
	Result types.Type
	Kernel Kernel
}

// overload is one signature of a name.
type overload struct {
	parameters []types.ID
	// variadic lets the last parameter repeat.
	variadic bool
	// readsNulls says that a NULL argument need not give NULL.
	readsNulls bool
	// volatile says that the same arguments can give different results.
	volatile bool
	// safe, if set, reports that no row can raise an error. It is given the last argument if that is a constant.
	safe func(last *types.Value) bool
	// bind makes the Scalar for arguments that the parameters accept.
	bind func(args []types.Type) (*Scalar, error)
	// bindSet takes bind's place for a set-returning function.
	bindSet func(args []types.Type) *Generator
}

// registry lists the overloads of each function name and operator spelling.
type registry map[string][]overload

var scalars = func() registry {
	r := registry{}
	r.addIntegers()
	r.addFloats()
	r.addNumerics()
	r.addPowers()
	r.addDivisors()
	r.addTrigonometry()
	r.addDatetimes()
	r.addOverlaps()
	r.markInfallible("overlaps")
	r.addFields()
	r.addTexts()
	r.addCodePoints()
	r.addQuotes()
	r.addInterpolations()
	r.addInspections()
	r.addSplitArrays()
	r.addRegexps()
	r.addFuzzy()
	r.addCharKeys()
	r.addLike()
	r.addExtremes()
	r.addRowCounts()
	r.addRecords()
	r.addArrays()
	r.addArraySearches()
	r.addSortKeys()
	r.addTimes()
	r.addQuantifiers()
	return r
}()

// add registers a kernel that serves whatever modifiers its arguments have.
func (r registry) add(name string, result types.ID, kernel Kernel, parameters ...types.ID) {
	r.addTyped(name, result, func([]types.Type) Kernel { return kernel }, parameters...)
}

// addTyped registers a kernel that depends on the types of its arguments.
func (r registry) addTyped(name string, result types.ID, kernelFor func(args []types.Type) Kernel, parameters ...types.ID) {
	r[name] = append(r[name], overload{parameters: parameters, bind: returning(result, kernelFor)})
}

// addOptional registers a kernel whose parameters, after the first few, may be left out.
func (r registry) addOptional(name string, result types.ID, kernel Kernel, required int, parameters ...types.ID) {
	for count := required; count <= len(parameters); count++ {
		r.add(name, result, kernel, parameters[:count]...)
	}
}

// addVariadic is addTyped for a kernel whose last parameter repeats, and which sees NULLs.
func (r registry) addVariadic(name string, result types.ID, kernelFor func(args []types.Type) Kernel, parameters ...types.ID) {
	r[name] = append(r[name], overload{parameters: parameters, variadic: true, readsNulls: true, bind: returning(result, kernelFor)})
}

// refuse registers a signature that is not supported, so that its calls are not taken for another's.
func (r registry) refuse(name, feature string, parameters ...types.ID) {
	r[name] = append(r[name], overload{parameters: parameters, bind: func([]types.Type) (*Scalar, error) {
		return nil, sqlerr.Unsupported(feature)
	}})
}

func returning(result types.ID, kernelFor func(args []types.Type) Kernel) func([]types.Type) (*Scalar, error) {
	return func(args []types.Type) (*Scalar, error) { return &Scalar{args, result.Type(), kernelFor(args)}, nil }
}

// alias gives more names to the overloads that a name has so far.
func (r registry) alias(name string, others ...string) {
	for _, other := range others {
		r[other] = append(r[other], r[name]...)
	}
}
