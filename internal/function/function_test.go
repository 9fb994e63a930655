package function

import (
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func TestLimitsAreErrors(t *testing.T) {
	for expression, want := range map[string]sqlerr.Code{
		"'NaN'::float8::numeric":                     sqlerr.FeatureNotSupported,
		"extract('year', 'infinity'::date)":          sqlerr.FeatureNotSupported,
		"substring('abc', 'a(?=b)')":                 sqlerr.FeatureNotSupported,
		"factorial(34)":                              sqlerr.NumericValueOutOfRange,
		"'1e37'::numeric * 10":                       sqlerr.NumericValueOutOfRange,
		"'1e38'::float8::numeric":                    sqlerr.NumericValueOutOfRange,
		"exp(100.0)":                                 sqlerr.NumericValueOutOfRange,
		"repeat('abc', 2000000000)":                  sqlerr.ProgramLimitExceeded,
		"lpad('abc', 2000000000)":                    sqlerr.ProgramLimitExceeded,
		"'294246-12-31'::timestamp + '1d'::interval": sqlerr.DatetimeFieldOverflow,
	} {
		if v, err := evaluate(t, expression); err == nil || sqlerr.From(err).Code != want {
			t.Errorf("%s gives %s, want %s", expression, outcome(v, err), want)
		}
	}
}

// TestEveryOverloadTakesNulls also runs each on no rows.
func TestEveryOverloadTakesNulls(t *testing.T) {
	a := vector.NewArena()
	for name, overloads := range scalars {
		for _, o := range overloads {
			var argTypes []types.Type
			for _, id := range o.parameters {
				switch id {
				case anyType, anyElement:
					id = types.Date
				case anyArray:
					id = types.Date.Array()
				}
				argTypes = append(argTypes, id.Type())
			}
			if operator, _, quantified := strings.Cut(name, " "); quantified {
				if operator != "=" {
					continue // one kernel serves them all
				}
				argTypes[1] = argTypes[1].Array()
			}
			scalar, err := Resolve(name, argTypes)
			if err != nil {
				if sqlerr.From(err).Code != sqlerr.FeatureNotSupported {
					t.Error(err)
				}
				continue
			}
			for _, rows := range []int{0, shapeRows} {
				var args []*vector.Vector
				for _, argType := range argTypes {
					args = append(args, a.Slice(amongGarbage(a, types.Null(argType)), 0, rows))
				}
				result, err := scalar.Kernel(a, rows, args)
				if err != nil || result.Len() != rows {
					t.Fatalf("%s%v on %d rows: %v", name, argTypes, rows, err)
				}
				for i := range rows {
					if IsStrict(name) && len(args) > 0 && !a.Flat(result).IsNull(i) {
						t.Errorf("%s%v is not NULL for NULLs", name, argTypes)
					}
				}
			}
		}
	}
}

func TestCastsThatChangeNothingReturnTheirArgument(t *testing.T) {
	for _, pair := range []string{"int2 int8", "int8 numeric", "numeric(9,2) numeric", "float4 float8", "char(3) text", "char(3) char(5)", "varchar(3) varchar(4)"} {
		from, to, _ := strings.Cut(pair, " ")
		cast, err := Cast(typeNamed(from), typeNamed(to), false)
		if err != nil {
			t.Fatal(err)
		}
		arg := vector.FromValues(typeNamed(from), types.Value{})
		if result, err := cast(vector.NewArena(), 1, []*vector.Vector{arg}); result != arg || err != nil {
			t.Errorf("the cast %s copies: %v", pair, err)
		}
	}
}

func TestAssignmentRefusesLongText(t *testing.T) {
	cast, err := Cast(types.Text.Type(), typeNamed("varchar(2)"), false)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{"ab  ": "character varying [ab]", "abc": "22001 value too long for type character varying(2)"} {
		e := evaluator{t: t, source: text}
		v := e.run(cast, typeNamed("varchar(2)"), types.NewText(text))
		if got := outcome(v, e.err); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestCastContexts(t *testing.T) {
	for pair, least := range map[string]CastContext{
		"int4 numeric": Implicit, "numeric float4": Implicit, "date timestamp": Implicit, "text char": Implicit,
		"int8 int4": Assignment, "float8 numeric": Assignment, "timestamp date": Assignment, "bool text": Assignment,
		"text int4": Explicit, "int4 bool": Explicit, "int8 bool": Explicit + 1, "date int4": Explicit + 1,
	} {
		from, to, _ := strings.Cut(pair, " ")
		for context := Implicit; context <= Explicit; context++ {
			if got := CanCast(typeNamed(from).ID, typeNamed(to).ID, context); got != (context >= least) {
				t.Errorf("CanCast(%s) in context %d is %v", pair, context, got)
			}
		}
	}
}

func TestNumericsStayScaledIntegersUntilTheyOverflow(t *testing.T) {
	a, numeric := vector.NewArena(), types.Numeric.Type()
	multiply, err := Resolve("*", []types.Type{numeric, numeric})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		left, right []int64
		want        vector.Kind
	}{
		{[]int64{150, -275}, []int64{3, 4}, vector.Int},
		{[]int64{1 << 62, 1}, []int64{1, 1 << 62}, vector.Int},
		{[]int64{1 << 62, 1}, []int64{2, 1}, vector.Decimal},
	} {
		product, err := multiply.Kernel(a, 2, []*vector.Vector{withScale(vector.Wrap(vector.Int, c.left), 2), vector.Wrap(vector.Int, c.right)})
		if err != nil || product.Kind != c.want {
			t.Fatalf("%v × %v: %v, %v", c.left, c.right, product, err)
		}
		for i := range c.left {
			if got := product.Value(numeric, i).Decimal; got != (types.Decimal{Coefficient: types.Product(c.left[i], c.right[i]), Scale: 2}) {
				t.Errorf("%d × %d at scale 2 is %s", c.left[i], c.right[i], got)
			}
		}
	}
}

func TestRandomDiffersByRow(t *testing.T) {
	random, err := Resolve("random", nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := random.Kernel(vector.NewArena(), 100, nil)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[float64]bool{}
	for _, f := range result.Floats() {
		if f < 0 || f >= 1 || seen[f] {
			t.Errorf("random gave %v", f)
		}
		seen[f] = true
	}
}
