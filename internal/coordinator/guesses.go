package coordinator

import (
	"context"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// guessingScans returns the scans whose column types were guessed from the start of their files.
func guessingScans(root plan.Node) (scans []*plan.FileScan) {
	plan.Walk(root, func(n plan.Node) {
		if scan, ok := n.(*plan.FileScan); ok && scan.Files.MayRestart() {
			scans = append(scans, scan)
		}
	})
	return scans
}

// confirm reads the scans to their ends. It fails as they would if a guess is wrong.
func (s *statement) confirm(ctx context.Context, scans []*plan.FileScan) error {
	for _, scan := range scans {
		discard := &plan.Filter{Input: scan, Conditions: []plan.Expr{&plan.Const{Value: types.NewBool(false)}}}
		if _, err := s.execute(ctx, plan.Cut(discard, plan.Coordinator), func(*vector.Batch) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}
