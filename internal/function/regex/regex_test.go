package regex

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// The pattern needs a state for each of the 2^17 ways in which a text can end, which is more than an automaton keeps.
func TestMatchesSurviveForgettingStates(t *testing.T) {
	const pattern = `[ab]*a[ab]{16}c`
	re, err := Compile(pattern, 0)
	if err != nil {
		t.Fatal(err)
	}
	reference, random := regexp.MustCompilePOSIX(pattern), rand.New(rand.NewPCG(1, 2))
	for range 200 {
		text := make([]byte, 300)
		for i := range text {
			text[i] = "ab"[random.IntN(2)]
		}
		text[random.IntN(len(text))] = 'c'
		var got []int
		if from, to, found := re.Find(text, 0); found {
			got = []int{from, to}
		}
		if want := reference.FindIndex(text); !slices.Equal(got, want) {
			t.Fatalf("%s: found %v, want %v", text, got, want)
		}
		if re.anywhere.bytes > 2*maxBytes {
			t.Fatalf("the automaton has grown to %d bytes", re.anywhere.bytes)
		}
	}
}

func TestMatchingAllocatesNothing(t *testing.T) {
	re, err := Compile(`(\w+)@(\w+\.)*(com|org)`, IgnoreCase)
	if err != nil {
		t.Fatal(err)
	}
	text := []byte("écris à ann@mail.example.org")
	allocations := testing.AllocsPerRun(10, func() {
		re.Find(text, 0)
		if from, to := re.Group(2); string(text[from:to]) != "example." {
			t.Errorf("the second group is %q", text[from:to])
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestRefusedPatterns(t *testing.T) {
	for pattern, want := range map[string]sqlerr.Code{
		`(a)\1`:       sqlerr.FeatureNotSupported,
		`a(?=b)`:      sqlerr.FeatureNotSupported,
		`(?<!a)b`:     sqlerr.FeatureNotSupported,
		`(?b)a`:       sqlerr.FeatureNotSupported,
		`[[.space.]]`: sqlerr.FeatureNotSupported,

		strings.Repeat("(", 1<<20):  sqlerr.InvalidRegularExpression,
		strings.Repeat("a|", 1<<20): sqlerr.InvalidRegularExpression,
	} {
		if _, err := Compile(pattern, 0); err == nil || sqlerr.From(err).Code != want {
			t.Errorf("%.20s gives %v, want %s", pattern, err, want)
		}
	}
}
