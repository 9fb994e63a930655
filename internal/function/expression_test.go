package function

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Each line of testdata/*.txt is an SQL expression, then " => ", then PostgreSQL 15's type and text for it, or its error.
func TestExpressionsAgreeWithPostgreSQL(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no test data", err)
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(content)) {
			expression, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
			if got := outcome(evaluate(t, expression)); got != want {
				t.Errorf("%s\n got: %s\nwant: %s", expression, got, want)
			}
		}
	}
}

func outcome(v types.Value, err error) string {
	switch {
	case err != nil:
		return fmt.Sprintf("%s %s", sqlerr.From(err).Code, err)
	case v.Null:
		return v.Type.ID.String() + " NULL"
	}
	return fmt.Sprintf("%s [%s]", v.Type.ID, v)
}

var tokenPattern = regexp.MustCompile(`'[^']*'|::\w+(\([-\d,]+\))?|[\w."]+|[(),]|[^\w\s'(),]+`)

// evaluator reads literals, casts written with ::, calls, and operators with no precedence. It keeps the first error.
type evaluator struct {
	t      *testing.T
	source string
	tokens []string
	err    error
}

func evaluate(t *testing.T, source string) (types.Value, error) {
	e := evaluator{t: t, source: source, tokens: append(tokenPattern.FindAllString(source, -1), ")")}
	v := e.expression()
	return v, e.err
}

func (e *evaluator) next() string {
	token := e.tokens[0]
	e.tokens = e.tokens[1:]
	return token
}

func (e *evaluator) expression() types.Value {
	v := e.operand()
	for e.tokens[0] != ")" && e.tokens[0] != "," {
		v = e.call(e.next(), v, e.operand())
	}
	return v
}

func (e *evaluator) operand() (v types.Value) {
	switch token := e.next(); {
	case token == "(":
		v = e.expression()
		e.next()
	case token == "null":
		v.Null = true
	case token[0] == '\'':
		v.Text = strings.Trim(token, "'")
	case token[0] >= '0' && token[0] <= '9':
		for _, id := range []types.ID{types.Numeric, types.BigInt, types.Int} {
			if number, err := types.Parse(id.Type(), token); err == nil {
				v = number
			}
		}
	case call{name: token}.isOperator():
		return e.call(token, e.operand())
	default:
		var args []types.Value
		for e.next() != ")" {
			if e.tokens[0] != ")" {
				args = append(args, e.expression())
			}
		}
		v = e.call(strings.Trim(token, `"`), args...)
	}
	for strings.HasPrefix(e.tokens[0], "::") {
		v = e.cast(v, typeNamed(e.next()[2:]))
	}
	return v
}

func typeNamed(spelling string) types.Type {
	words := append(strings.FieldsFunc(spelling, func(r rune) bool { return strings.ContainsRune("(,)", r) }), "0", "0")
	size, _ := strconv.Atoi(words[1])
	scale, _ := strconv.Atoi(words[2])
	names := strings.Fields("unknown bool int2 int4 int8 numeric float4 float8 text varchar char date timestamp timestamptz time interval uuid bytea")
	return types.Type{ID: types.ID(slices.Index(names, words[0])), Size: int32(size), Scale: int32(scale)}
}

func (e *evaluator) cast(v types.Value, to types.Type) types.Value {
	if e.err != nil {
		return v
	}
	var cast Kernel
	if cast, e.err = Cast(v.Type, to, true); e.err != nil {
		return v
	}
	return e.run(cast, to, v)
}

func typesOf(values []types.Value) (all []types.Type) {
	for _, v := range values {
		all = append(all, v.Type)
	}
	return all
}

func (e *evaluator) call(name string, args ...types.Value) types.Value {
	switch {
	case e.err != nil:
		return types.Value{}
	case name == "=":
		return e.equal(args[0], args[1])
	}
	first, err := Resolve(name, typesOf(args))
	if e.err = err; err != nil {
		return types.Value{}
	}
	for i, arg := range args {
		if arg.Type.ID != first.Args[i].ID {
			args[i] = e.cast(arg, first.Args[i])
		}
	}
	if e.err != nil {
		return types.Value{}
	}
	again, err := Resolve(name, typesOf(args))
	if err != nil || again.Result.ID != first.Result.ID {
		e.t.Fatalf("%s resolves differently once its arguments are cast: %v", e.source, err)
	}
	return e.run(again.Kernel, first.Result, args...)
}

func (e *evaluator) equal(left, right types.Value) types.Value {
	leftType, rightType, ok := ComparisonTypes(left.Type, right.Type)
	if !ok {
		e.err = call{"=", []types.ID{left.Type.ID, right.Type.ID}}.failure(false)
	}
	compared := func(v types.Value, t types.Type) types.Value {
		if v = e.cast(v, t); t.HoldsPadding() {
			return e.cast(v, types.Text.Type())
		}
		return v
	}
	if left, right = compared(left, leftType), compared(right, rightType); e.err != nil {
		return left
	}
	return e.run(func(a *vector.Arena, _ int, args []*vector.Vector) (*vector.Vector, error) {
		return a.Compare(types.Equal, args[0], args[1]), nil
	}, types.Bool.Type(), left, right)
}

// run applies a kernel to its arguments in every combination of shapes, all of which must give one outcome.
func (e *evaluator) run(k Kernel, result types.Type, args ...types.Value) (v types.Value) {
	a := vector.NewArena()
	defer a.Close()
	for combination := range len(shapes) * len(shapes) {
		vectors := make([]*vector.Vector, len(args))
		for i, arg := range args {
			vectors[i] = shapes[[]int{combination % len(shapes), combination / len(shapes)}[i%2]](a, arg)
		}
		var got types.Value
		out, err := k(a, shapeRows, vectors)
		if err == nil {
			got = e.middleRow(a, out, result)
		}
		if combination == 0 {
			v, e.err = got, err
		} else if outcome(got, err) != outcome(v, e.err) {
			e.t.Errorf("%s gives %s for constants but %s for shapes %d", e.source, outcome(v, e.err), outcome(got, err), combination)
		}
	}
	return v
}

func (e *evaluator) middleRow(a *vector.Arena, out *vector.Vector, t types.Type) types.Value {
	flat := a.Flat(out)
	if flat.Len() != shapeRows {
		e.t.Fatalf("%s gives %d rows", e.source, flat.Len())
	}
	if flat.Kind == vector.Int {
		if actual, hasValues := a.Measure(flat); hasValues && !encloses(out.Bounds, actual) {
			e.t.Errorf("%s gives %v outside its bounds %v", e.source, actual, out.Bounds)
		}
	}
	return flat.Value(t, 1)
}

const shapeRows = 3

// shapes are the forms of a vector whose middle row is a value.
var shapes = []func(*vector.Arena, types.Value) *vector.Vector{
	func(a *vector.Arena, v types.Value) *vector.Vector {
		return a.Repeat(vector.FromValues(v.Type, v), shapeRows)
	},
	amongGarbage,
	func(a *vector.Arena, v types.Value) *vector.Vector {
		column := amongGarbage(a, v)
		if v.Type.ID == types.Numeric {
			column = a.AsDecimals(column)
		} else if column.Kind == vector.Int {
			column = measured(a, column)
		}
		return vector.Coded(a, column, []uint8{2, 1, 0})
	},
}

// amongGarbage puts a value between two NULLs whose slots would make most kernels fail.
func amongGarbage(_ *vector.Arena, v types.Value) *vector.Vector {
	low := types.Value{Type: v.Type, Null: true, Text: `\`}
	high := types.Value{
		Type: v.Type, Null: true, Int: math.MinInt64, Float: -math.MaxFloat64, Text: "\xff garbage",
		Decimal:  types.Decimal{Coefficient: types.Int128{Lo: 1 << 63, Hi: math.MinInt64}, Scale: -7},
		Interval: types.Duration{Months: math.MinInt32, Days: math.MaxInt32, Micros: math.MinInt64},
	}
	column := vector.FromValues(v.Type, low, v, high)
	column.Bounds = vector.Unbounded
	return column
}
