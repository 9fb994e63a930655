package compare

import (
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/sqltest"
)

// outcome reads a header and rows that semicolons separate.
func outcome(text string) *sqltest.Outcome {
	lines := strings.Split(strings.ReplaceAll(text, "∅", sqltest.Null), ";")
	o := &sqltest.Outcome{Columns: strings.Split(lines[0], ",")}
	for _, line := range lines[1:] {
		o.Rows = append(o.Rows, strings.Split(line, ","))
	}
	return o
}

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		rules     Rules
		got, want string
		verdict   Verdict
	}{
		{Rules{}, "a:int4;1;2", "a:int4;2;1", Agrees},
		{Rules{Ordered: true}, "a:int4;1;2", "a:int4;2;1", Wrong},
		{Rules{}, "a:int4;1;1;2", "a:int4;1;2;2", Wrong},
		{Rules{}, "a:int4;1", "a:int4;1;1", Wrong},
		{Rules{}, "a:int4;1", "a:int8;1", Wrong},
		{Rules{}, "a:int4,b:int4;1,2;3,4", "a:int4,b:int4;1,4;3,2", Wrong},
		{Rules{}, "a:text;∅", "a:text;", Wrong},
		{Rules{}, "a:float8;0.30000000000000004;10;-0", "a:float8;9.999999999999998;0;0.3", Agrees},
		{Rules{}, "a:float8;1.0001", "a:float8;1", Wrong},
		{Rules{}, "a:float8;∅", "a:float8;0", Wrong},
		{Rules{}, "a:float8;NaN;Infinity", "a:float8;Infinity;NaN", Agrees},
		{Rules{}, "a:float8;Infinity", "a:float8;-Infinity", Wrong},
		{Rules{}, "a:float8;NaN", "a:float8;1", Wrong},
		{Rules{}, "a:numeric;1.0", "a:numeric;1", Wrong},
		{Rules{AnySpelling: true}, "a:numeric,b:bpchar;1.0,x ", "a:numeric,b:bpchar;1,x", Agrees},
		{Rules{AnySpelling: true}, "a:numeric;10", "a:numeric;1.0", Wrong},
		{Rules{AnySpelling: true}, "a:text;x ", "a:text;x", Wrong},
	} {
		if got := c.rules.Judge(outcome(c.got), outcome(c.want)); got.Verdict != c.verdict {
			t.Errorf("%+v judges %q against %q as %v, want %v", c.rules, c.got, c.want, got, c.verdict)
		}
	}
}

func TestErrors(t *testing.T) {
	for code, want := range map[sqlerr.Code]Verdict{
		sqlerr.FeatureNotSupported: Refused, sqlerr.QueryCanceled: TimedOut, sqlerr.InternalError: Crashed, sqlerr.SyntaxError: Failed,
	} {
		if got := (Rules{}).Judge(&sqltest.Outcome{Err: sqlerr.New(code, "no")}, outcome("a:int4")); got.Verdict != want {
			t.Errorf("%s is %v, want %v", code, got.Verdict, want)
		}
	}
}
