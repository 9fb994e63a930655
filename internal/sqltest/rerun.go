package sqltest

import "github.com/tenondb/tenon/internal/coordinator"

// rerun is a way to run a script that must not change its answers.
type rerun struct {
	name     string
	nodes    int
	stress   coordinator.Stress
	settings string
	// quadratic says that a join or a grouping takes the product of its inputs' sizes.
	quadratic bool
	// pinsStreams says that this is where @streams holds.
	pinsStreams bool
	// noAssembly changes a global, so the rerun runs alone.
	noAssembly bool
	// short says that it runs under -short too, as for the race detector. Together these reach every operator.
	short bool
}

var reruns = []rerun{
	{name: "one node", nodes: 1, short: true},
	{name: "three nodes", nodes: 3, stress: coordinator.Stress{Serialize: true}, pinsStreams: true, short: true},
	{name: "tiny batches", nodes: 3, stress: coordinator.Stress{BatchRows: 3}, short: true},
	{name: "constant hash", nodes: 3, stress: coordinator.Stress{ConstantHash: true}, quadratic: true},
	{name: "partitioned", nodes: 3, stress: coordinator.Stress{EarlyWork: true}, settings: "set join_distribution_type = partitioned"},
	{name: "broadcast", nodes: 3, settings: "set join_distribution_type = broadcast"},
	{name: "merge join", nodes: 3, settings: "set enable_hashjoin = off", short: true},
	{name: "nested loop", nodes: 3, settings: "set enable_hashjoin = off; set enable_mergejoin = off", quadratic: true},
	{name: "no bounds", nodes: 3, settings: "set fast_inequality_joins = off", quadratic: true},
	{name: "no shortcuts", nodes: 3, settings: "set enable_dynamic_filtering = off; set enable_fast_query_shipping = off"},
	{name: "no optimizer", nodes: 3, stress: coordinator.Stress{NoOptimizer: true}, quadratic: true},
	{name: "no assembly", nodes: 3, noAssembly: true},
}
