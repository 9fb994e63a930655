package regex

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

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

func TestReadingBackwardsFindsTheFirstStart(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(most int, choices ...string) (s string) {
		for range random.IntN(most + 1) {
			s += choices[random.IntN(len(choices))]
		}
		return s
	}
	for range 3000 {
		pattern := pick(1, "(?n)") + pick(5, "a", "b", "é", ".", "a+", "(ab|é)*", "(a b){1,2}", ".*?", "|", "^", "$", `\A`, `\Z`, `\m`, `\M`, `\y`, `\Y`)
		re, err := Compile(pattern, 0)
		if err != nil {
			t.Fatal(pattern, err)
		}
		text, want := []byte(pick(10, "a", "b", "é", " ", "\n")), -1
		for from := len(text); from >= 0; from-- {
			if from < len(text) && !utf8.RuneStart(text[from]) {
				continue
			}
			if to, _ := re.root.automaton().end(text, from, longest); to >= 0 {
				want = from
			}
			if got := re.firstStart(text, from); got != want {
				t.Fatalf("%s in %q from %d: starts at %d, want %d", pattern, text, from, got, want)
			}
		}
	}
}

// Trying each start would take hours.
func TestFindPassesALongNearMatch(t *testing.T) {
	const length = 2_000_000
	text := []byte(strings.Repeat("a", length) + " c@d")
	for _, pattern := range []string{`\w+@\w+`, `(aa)+x|c.d|@`} {
		re, err := Compile(pattern, 0)
		if err != nil {
			t.Fatal(err)
		}
		if from, to, _ := re.Find(text, 0); from != length+1 || to != len(text) {
			t.Errorf("%s: found %d to %d", pattern, from, to)
		}
	}
}

func TestChoiceAmongThousandsOfWords(t *testing.T) {
	random, words := rand.New(rand.NewPCG(5, 6)), make([]string, 6000)
	for i := range words {
		words[i] = fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
	}
	re, err := Compile(strings.Join(words, "|"), 0)
	if err != nil {
		t.Fatal(err)
	}
	if from, to, _ := re.Find([]byte(words[7][:31]+" "+words[5999]), 0); from != 32 || to != 64 {
		t.Errorf("found %d to %d", from, to)
	}
}
