package function

import (
	"bytes"
	"math"

	"github.com/tenondb/tenon/internal/function/fuzzy"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// The thresholds of % and <% are pg_trgm's defaults.
const (
	similarityThreshold     = 0.3
	wordSimilarityThreshold = 0.6
)

func (r registry) addFuzzy() {
	const text, integer = types.Text, types.Int
	distance := comparing(func(e *editor, r row) (int64, error) { return e.distance(r, unitCosts, -1) })
	r.add("levenshtein", integer, distance.symmetric(), text, text)
	r.add("levenshtein", integer, comparing(func(e *editor, r row) (int64, error) {
		return e.distance(r, r.costs(), -1)
	}), text, text, integer, integer, integer)
	bounded := comparing(func(e *editor, r row) (int64, error) { return e.distance(r, unitCosts, r.int(2)) })
	r.add("levenshtein_less_equal", integer, bounded.symmetric(), text, text, integer)
	r.add("levenshtein_less_equal", integer, comparing(func(e *editor, r row) (int64, error) {
		return e.distance(r, r.costs(), r.int(5))
	}), text, text, integer, integer, integer, integer)

	r.add("soundex", text, writing(func(out []byte, r row) ([]byte, error) {
		code := fuzzy.Soundex(r.text(0))
		return append(out, bytes.TrimRight(code[:], "\x00")...), nil
	}), text)
	r.add("difference", integer, perRow(func(r row) (alike int64, _ error) {
		left, right := fuzzy.Soundex(r.text(0)), fuzzy.Soundex(r.text(1))
		for i := range left {
			alike += int64(kernel.Bit(left[i] == right[i]))
		}
		return alike, nil
	}), text, text)

	score, remoteness, similar := scoring((*fuzzy.Trigrams).Similarity, similarityThreshold)
	r.add("similarity", types.Real, score.symmetric(), text, text)
	r.add("<->", types.Real, remoteness.symmetric(), text, text)
	r.add("%", types.Bool, similar.symmetric(), text, text)
	score, remoteness, similar = scoring((*fuzzy.Trigrams).WordSimilarity, wordSimilarityThreshold)
	r.add("word_similarity", types.Real, score, text, text)
	r.add("<<->", types.Real, remoteness, text, text)
	r.add("<->>", types.Real, remoteness.swapped(), text, text)
	r.add("<%", types.Bool, similar, text, text)
	r.add("%>", types.Bool, similar.swapped(), text, text)
	r.markInfallible("soundex", "difference", "similarity", "<->", "word_similarity", "<<->", "<->>", "<%", "%>")
}

// comparing is perRow for a definition that keeps what it has worked out about its first argument.
func comparing[State any, T vector.Element](define func(*State, row) (T, error)) Kernel {
	return pooled(func() Kernel {
		state := new(State)
		return perRow(func(r row) (T, error) { return define(state, r) })
	})
}

// symmetric returns the kernel that gives k, as the first of two texts, the one that changes less from row to row.
func (k Kernel) symmetric() Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		args, _ = flatten(a, args)
		if changes(args[1].Spans()) < changes(args[0].Spans()) {
			args[0], args[1] = args[1], args[0]
		}
		return k(a, rows, args)
	}
}

func changes(spans []kernel.Span) (count int) {
	for i := 1; i < len(spans); i++ {
		count += kernel.Bit(spans[i] != spans[i-1])
	}
	return count
}

// latestText is a copy of the text for which something was prepared.
type latestText []byte

// becomes makes a text the latest, and reports whether that is a change.
func (l *latestText) becomes(text []byte) bool {
	if bytes.Equal(*l, text) {
		return false
	}
	*l = append((*l)[:0], text...)
	return true
}

var unitCosts = fuzzy.Costs{Insert: 1, Delete: 1, Substitute: 1}

func (r row) costs() fuzzy.Costs {
	return fuzzy.Costs{Insert: r.int(2), Delete: r.int(3), Substitute: r.int(4)}
}

type editor struct {
	fuzzy.Editor
	source latestText
}

// distance gives one more than the limit for any distance beyond it, unless the limit is negative.
func (e *editor) distance(r row, costs fuzzy.Costs, limit int64) (int64, error) {
	source, target := r.text(0), r.text(1)
	if limit < 0 {
		limit = math.MaxInt64 - 1
	}
	// The lengths alone give a least price, and where one is zero the only one.
	if len(source) == 0 || len(target) == 0 || limit < math.MaxInt32 || max(len(source), len(target)) > fuzzy.MaxLength {
		from, to := types.CharacterCount(source), types.CharacterCount(target)
		switch least := max(to-from, 0)*costs.Insert + max(from-to, 0)*costs.Delete; {
		case from == 0 || to == 0:
			return types.Int.Narrow(types.NewInt128(least))
		case max(from, to) > fuzzy.MaxLength:
			return 0, sqlerr.New(sqlerr.InvalidParameterValue, "levenshtein argument exceeds maximum length of %d characters", fuzzy.MaxLength)
		case least > limit:
			return limit + 1, nil
		}
	}
	if e.source.becomes(source) {
		e.Prepare(source)
	}
	return types.Int.Narrow(types.NewInt128(min(e.Cost(target, costs), limit+1)))
}

type scorer struct {
	fuzzy.Trigrams
	text latestText
}

// scoring returns the kernels of a measure of similarity: itself, one less it, and whether it reaches a threshold.
func scoring(measure func(*fuzzy.Trigrams, []byte) float32, threshold float64) (score, remoteness, similar Kernel) {
	of := func(s *scorer, r row) float64 {
		if s.text.becomes(r.text(0)) {
			s.Prepare(r.text(0))
		}
		return float64(measure(&s.Trigrams, r.text(1)))
	}
	return comparing(func(s *scorer, r row) (float64, error) { return of(s, r), nil }),
		comparing(func(s *scorer, r row) (float64, error) { return float64(float32(1 - of(s, r))), nil }),
		comparing(func(s *scorer, r row) (bool, error) { return of(s, r) >= threshold, nil })
}
