package shell

import (
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/sqlerr"
)

func TestPointAt(t *testing.T) {
	long := strings.Repeat("0123456789", 10)
	for _, c := range []struct{ script, line, caret string }{ // § marks the fault
		{"§x", "LINE 1: x", "        ^"},
		{"select 1;\r\n\tselect\t§x\r\nfrom t", "LINE 2:  select x", "                ^"},
		{"select '日本', §x", "LINE 1: select '日本', x", "                       ^"},
		{"select '\x1b', §x", `LINE 1: select '\x1B', x`, "                       ^"},
		{"select 1 +\n\n§", "LINE 1: select 1 +", "                  ^"},
		{"ab§" + long, "LINE 1: ab" + long[:58] + "...", "          ^"},
		{long + "§x", "LINE 1: ..." + long[41:] + "x", strings.Repeat(" ", 70) + "^"},
		{long + "§" + long, "LINE 1: ..." + long[:60] + "...", strings.Repeat(" ", 61) + "^"},
	} {
		got := pointAt(strings.Replace(c.script, "§", "", 1), strings.Index(c.script, "§"))
		if want := c.line + "\n" + c.caret + "\n"; got != want {
			t.Errorf("got:\n%swant:\n%s", got, want)
		}
	}
}

func TestReport(t *testing.T) {
	var out strings.Builder
	cause := sqlerr.New(sqlerr.UndefinedColumn, "no \x1b[31m\xff").At(7).WithDetail("One\nline.").WithHint("Look again.")
	Report(&out, &scriptError{cause, "select x"})
	if want := `ERROR:  no \x1B[31m\xFF (SQLSTATE 42703)
LINE 1: select x
               ^
DETAIL:  One\nline.
HINT:  Look again.
`; out.String() != want {
		t.Errorf("got:\n%swant:\n%s", out.String(), want)
	}
	if got := describeNotice(sqlerr.New(sqlerr.Warning, "unused hint"), ""); got != "WARNING:  unused hint\n" {
		t.Errorf("got %q", got)
	}
}
