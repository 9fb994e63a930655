package sqltest

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/kernel"
)

func TestScripts(t *testing.T) {
	files := loadScripts(t)
	for _, r := range reruns {
		if testing.Short() && !r.short {
			continue
		}
		t.Run(r.name, func(t *testing.T) {
			// Reruns take turns, and a cleanup waits for the parallel scripts.
			if used := kernel.UseAVX2; r.noAssembly {
				kernel.UseAVX2 = false
				t.Cleanup(func() { kernel.UseAVX2 = used })
			}
			for _, file := range files {
				if file.large && (r.quadratic || testing.Short() && !r.pinsStreams) {
					continue
				}
				t.Run(file.name, func(t *testing.T) {
					t.Parallel()
					checkLayouts(t, r, file)
				})
			}
		})
	}
}

// checkLayouts stops at the first layout that fails, since the others would mostly repeat it.
func checkLayouts(t *testing.T, r rerun, file scriptFile) {
	layouts := file.layouts()
	if testing.Short() {
		layouts = layouts[:1]
	}
	for _, l := range layouts {
		faults, err := r.check(t.Context(), l.statements)
		for _, fault := range faults {
			t.Errorf("%s:%s", file.path, fault)
		}
		if err != nil {
			t.Error(err)
		}
		if t.Failed() && l.choices != nil {
			t.Fatalf("the layout was %s", strings.Join(l.choices, ", "))
		}
	}
}

func TestRunnerFindsFaults(t *testing.T) {
	s, err := parseScript(`select 1 as a;
> a:int4
> 2
select 1 as a;
> b:int4
> 1
select 1 as a;
> a:int8
> 1
select * from generate_series(1, 2) g order by g desc;
> g:int4
> 1
> 2
select 1 / 0;
! 22003
select 1;
-- @streams redistribute=1 broadcast=0
select 1 as a;
> a:int4
> 1
select * from generate_series(2, 1, -1) g;
> g:int4
> 1
> 2
`)
	if err != nil {
		t.Fatal(err)
	}
	faults, err := rerun{nodes: 3, pinsStreams: true}.check(t.Context(), s.statements)
	var lines []string
	for _, fault := range faults {
		line, _, _ := strings.Cut(fault, ":")
		lines = append(lines, line)
	}
	if want := []string{"1", "4", "7", "10", "14", "16", "18"}; err != nil || !slices.Equal(lines, want) {
		t.Errorf("faults at lines %v, want %v; error: %v", lines, want, err)
	}
}
