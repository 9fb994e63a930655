package coordinator

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// guess is a scan whose column types come from the start of its files. Until it has been read to its end,
// nothing that the statement computes is known to be right: v / 2 is 0 for a bigint 1, and 0.5 if a later v is 1.5.
type guess struct {
	scan *plan.FileScan
	// unread counts the nodes that have not read their whole share.
	unread atomic.Int32
}

// noteGuesses finds the guesses that a bound plan rests on. Its fragments may read less: a column that the optimizer
// found no use for can still have decided the type of a union or a CASE.
func (s *statement) noteGuesses(bound plan.Node, fragments []*plan.Fragment) {
	used := analyze.UsedColumns(bound)
	plan.Walk(bound, func(n plan.Node) {
		scan, ok := n.(*plan.FileScan)
		if !ok || !scan.Files.MayRestart() || !used.Overlaps(plan.Produces(scan)) {
			return
		}
		g := &guess{scan: scan.Only(used)}
		g.unread.Store(1)
		for _, fragment := range fragments {
			plan.Walk(fragment.Root, func(n plan.Node) {
				if g.isTestedBy(n) {
					g.unread.Store(int32(len(fragment.Site.Sites(s.engine.config.Nodes))))
				}
			})
		}
		s.guesses = append(s.guesses, g)
	})
}

func (g *guess) isTestedBy(n plan.Node) bool {
	_, isScan := n.(*plan.FileScan)
	return isScan && plan.Produces(g.scan).Within(plan.Produces(n))
}

// shareRead notes that a node has read all of its share of a scan.
func (s *statement) shareRead(scan *plan.FileScan) {
	for _, g := range s.guesses {
		if g.isTestedBy(scan) {
			g.unread.Add(-1)
		}
	}
}

// confirmGuesses reads each unfinished scan again, to its end. It fails as that scan would if a guess is wrong.
func (s *statement) confirmGuesses(ctx context.Context) error {
	for _, g := range s.guesses {
		if g.unread.Load() <= 0 {
			continue
		}
		discard := &plan.Filter{Input: g.scan, Conditions: []plan.Expr{&plan.Const{Value: types.NewBool(false)}}}
		if _, err := s.execute(ctx, plan.Cut(discard, plan.Coordinator), func(*vector.Batch) error { return nil }); err != nil {
			return err
		}
		g.unread.Store(0)
	}
	return nil
}

// settle returns the outcome of a run once no wrong guess can have caused it.
func (s *statement) settle(ctx context.Context, outcome error) error {
	if outcome != nil && !dependsOnValues(sqlerr.From(outcome).Code) {
		return outcome
	}
	if err := s.confirmGuesses(ctx); err != nil {
		return err
	}
	return outcome
}

// dependsOnValues reports whether an error is one that computing with a file's values raises, and not reading them.
func dependsOnValues(code sqlerr.Code) bool {
	switch code {
	case sqlerr.ColumnOutgrown, sqlerr.BadCopyFileFormat, sqlerr.CharacterNotInRepertoire:
		return false
	}
	return code == sqlerr.CardinalityViolation || code == sqlerr.NotNullViolation || strings.HasPrefix(string(code), "22")
}

// isPreview reports whether a plan only shows the first rows of some files as they are.
// That is worth having at once, and no later row can change the values.
func isPreview(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.FileScan:
		return true
	case *plan.Limit, *plan.Stream:
		return isPreview(n.Inputs()[0])
	case *plan.Project:
		for _, value := range n.Values {
			if _, isColumn := value.(plan.Column); !isColumn {
				return false
			}
		}
		return isPreview(n.Input)
	}
	return false
}
