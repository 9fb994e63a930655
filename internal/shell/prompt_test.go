package shell

import (
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/coordinator"
)

func TestPrompt(t *testing.T) {
	for _, c := range []struct {
		name, typed, stdout string
		errors              int
	}{
		{"over several lines", "select\n1\nas a;\n", "a\n1\n", 0},
		{"several on a line", "select 1 as a; select 2 as b; select\n3 as c; -- done\n", "a\n1\nb\n2\nc\n3\n", 0},
		{"semicolons that end nothing", "select ';\n' /* ;\n; */ as \"a;\" -- ;\n, $$;\n$$ as b;\n", "a;,b\n\";\n\",\";\n\"\n", 0},
		{"errors", "selec 1; select 1 / 0;\nselect \"\";\nselect 1 as a;\n", "a\n1\n", 3},
		{"tables last", "create table t as select 5 as n;\nselect x;\nselect * from t;\n", "n\n5\n", 1},
		{"unknown command", "\\x\nselect 1 as a;\n", "a\n1\n", 1},
		{"end of input", "select 1 as a", "a\n1\n", 0},
		{"quit", "select 1 as\nquit\n;\n\\q\nselect 2;\n", "quit\n1\n", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			engine, err := coordinator.Open(coordinator.Config{})
			must(t, err)
			defer engine.Close()
			var stdout, stderr strings.Builder
			s := Shell{Session: engine.NewSession(), Format: CSV, Stdout: &stdout, Stderr: &stderr}
			defer s.Session.Close()
			must(t, s.Prompt(t.Context(), strings.NewReader(c.typed)))
			if stdout.String() != c.stdout || strings.Count(stderr.String(), "ERROR:") != c.errors {
				t.Errorf("stdout %q, want %q; stderr %q", stdout.String(), c.stdout, stderr.String())
			}
		})
	}
}
