package generate

import (
	"github.com/tenondb/tenon/internal/conformance/syntax"
	"github.com/tenondb/tenon/internal/coordinator"
)

// Engine is a way to run Tenon.
type Engine struct {
	Config coordinator.Config
	// Settings are SET statements, one to a line.
	Settings *syntax.Node
}

var settings = []struct {
	percent int
	choices []string
}{
	{40, []string{"join_distribution_type = partitioned", "join_distribution_type = broadcast", "join_max_broadcast_table_size = '1B'"}},
	{20, []string{"join_reordering_strategy = none"}},
	{20, []string{"enable_fast_query_shipping = off"}},
	{15, []string{"enable_dynamic_filtering = off"}},
	{15, []string{"fast_inequality_joins = off"}},
	{25, []string{"enable_hashjoin = off"}},
	{25, []string{"enable_mergejoin = off"}},
	{10, []string{"enable_nestloop = off"}},
	{10, []string{"skew_option = off"}},
}

// Engine returns the stress and the settings under which the schema runs on so many nodes.
func (s *Schema) Engine(nodes int) Engine {
	d := newDice(s.seed, ^uint64(nodes)) // queries take their streams from the other end
	var statements []node
	for _, setting := range settings {
		if d.chance(setting.percent) {
			statements = append(statements, syntax.Optional("set "+pick(d, setting.choices)+";\n"))
		}
	}
	stress := coordinator.Stress{
		BatchRows: pick(d, []int{0, 0, 0, 2, 3, 7}), ConstantHash: d.chance(10), NoOptimizer: d.chance(10), Serialize: d.chance(10),
		EarlyWork: d.chance(30),
	}
	return Engine{coordinator.Config{Nodes: nodes, Threads: d.between(1, 4), Stress: stress}, syntax.List("", statements...)}
}
