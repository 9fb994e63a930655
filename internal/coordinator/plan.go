package coordinator

import (
	"github.com/tenondb/tenon/internal/explain"
	"github.com/tenondb/tenon/internal/invariants"
	"github.com/tenondb/tenon/internal/optimize"
	"github.com/tenondb/tenon/internal/optimize/access"
	"github.com/tenondb/tenon/internal/optimize/distribute"
	"github.com/tenondb/tenon/internal/optimize/runtimefilter"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/types"
)

// plan turns a bound plan into one that can run, and says where its root does.
func (s *statement) plan(root plan.Node, forClient bool) (_ plan.Node, site plan.Site, err error) {
	config := s.engine.config
	// With every method turned off, joins hash.
	merges := !s.settings.hashJoin && s.settings.mergeJoin
	nestedLoops := !s.settings.hashJoin && !merges && s.settings.nestedLoop
	root, err = optimize.Plan(root, &s.columns, s.estimator, optimize.Options{
		Nodes:         config.Nodes,
		KeepJoinOrder: s.settings.joinReordering == reorderNone,
		NoHashJoin:    nestedLoops,
		EarlyWork:     config.Stress.EarlyWork,
		NoRewrites:    config.Stress.NoOptimizer,
	})
	if err != nil {
		return nil, 0, err
	}
	streams := distribute.Planner{Columns: &s.columns, Estimator: s.estimator, Options: distribute.Options{
		Nodes:             config.Nodes,
		Joins:             s.settings.joinDistribution,
		MaxBroadcastBytes: s.settings.maxBroadcastBytes,
		Shipping:          s.settings.fastQueryShipping,
	}}
	if forClient {
		root, site = streams.ForClient(root), plan.Coordinator
	} else {
		root, site = streams.Anywhere(root)
	}
	if !nestedLoops {
		root = access.Place(root, &s.columns, s.estimator, access.Options{Merge: merges, NoBounds: !s.settings.fastInequalityJoins})
	}
	if s.settings.dynamicFiltering {
		root = runtimefilter.Place(root, s.estimator)
	}
	if invariants.Enabled {
		err = plan.Validate(root)
	}
	return root, site, err
}

func (s *statement) explain(request *bind.Explain) error {
	var source plan.Node
	forClient := false
	switch explained := request.Statement.(type) {
	case *bind.Query:
		source, forClient = explained.Root, true
	case *bind.Insert:
		source = explained.Source
	case *bind.CreateTable:
		source = explained.Source
	}
	root, _, err := s.plan(source, forClient)
	if err != nil {
		return err
	}
	lines := explain.Text(root, s.estimator, explain.Options{Nodes: s.engine.config.Nodes, Costs: request.Costs})
	return s.sendTexts([]string{"QUERY PLAN"}, plan.Map(lines, func(line string) []string { return []string{line} }))
}

func textFields(names ...string) []types.Field {
	return plan.Map(names, func(name string) types.Field { return types.Field{Name: name, Type: types.Text.Type()} })
}
