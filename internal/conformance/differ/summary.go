package differ

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tenondb/tenon/internal/conformance/compare"
)

// Summary counts the queries of a run.
type Summary struct {
	// Verdicts counts those that the reference answers, and WithRows those of them that return rows.
	Verdicts [compare.Verdicts]int
	WithRows int
	// Rejected counts the rest, which Tenon never sees.
	Rejected int

	mu       sync.Mutex
	output   io.Writer
	symptoms map[string]int
	// room is how many more failures of each verdict may be shown.
	room [compare.Verdicts]int
}

func newSummary(options Options) *Summary {
	s := &Summary{output: options.Output, symptoms: map[string]int{}}
	for v := range s.room {
		s.room[v] = options.Shown
	}
	return s
}

// count reports whether a trial is a failure to show. One error message is shown once.
func (s *Summary) count(t *trial) (show bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := t.want.Err; err != nil {
		s.Rejected++
		s.symptoms["rejected by the reference: "+particulars.ReplaceAllString(err.Message, "_")]++
		return false
	}
	verdict := t.finding.Verdict
	if s.Verdicts[verdict]++; len(t.want.Rows) > 0 {
		s.WithRows++
	}
	if !t.failed() {
		return false
	}
	s.symptoms[t.symptom()]++
	if show = s.room[verdict] > 0 && (verdict == compare.Wrong || s.symptoms[t.symptom()] == 1); show {
		s.room[verdict]--
	}
	return show
}

func (s *Summary) print(text string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := io.WriteString(s.output, text)
	return err
}

// Answered counts the queries that were compared.
func (s *Summary) Answered() (n int) {
	for _, count := range s.Verdicts {
		n += count
	}
	return n
}

// Failures counts the queries that do not agree, refused ones too.
func (s *Summary) Failures() int { return s.Answered() - s.Verdicts[compare.Agrees] }

// String lists the symptoms, the commonest first, and then the totals.
func (s *Summary) String() string {
	var lines, totals []string
	for _, symptom := range slices.SortedFunc(maps.Keys(s.symptoms), func(a, b string) int {
		return cmp.Or(s.symptoms[b]-s.symptoms[a], cmp.Compare(a, b))
	}) {
		lines = append(lines, fmt.Sprintf("%7d  %s\n", s.symptoms[symptom], symptom))
	}
	for v := range compare.Crashed + 1 {
		totals = append(totals, fmt.Sprint(v, " ", s.Verdicts[v]))
	}
	return fmt.Sprintf("%s%d queries compared, %.1f%% of them with rows: %s; %d more rejected by the reference", strings.Join(lines, ""),
		s.Answered(), 100*float64(s.WithRows)/float64(max(s.Answered(), 1)), strings.Join(totals, ", "), s.Rejected)
}
