package plan

// MapExprs returns n with f applied to each expression that it evaluates. A field that can only be a column,
// such as a sort key, always names one of the input's, and stays as it is. A join must have no paths yet.
func MapExprs(n Node, f func(Expr) Expr) Node {
	all := func(exprs []Expr) []Expr { return Map(exprs, f) }
	switch n := n.(type) {
	case *Filter:
		return &Filter{n.Input, all(n.Conditions)}
	case *Project:
		return &Project{n.Input, n.Columns, all(n.Values)}
	case *Values:
		return &Values{n.Columns, Map(n.Rows, all)}
	case *Aggregate:
		return &Aggregate{n.Input, n.GroupBy, Map(n.Calls, func(c AggregateCall) AggregateCall { return c.MapExprs(f) }), n.Phase}
	case *Window:
		return n.WithCalls(Map(n.Calls, func(c WindowCall) WindowCall { return c.MapExprs(f) }))
	case *Generate:
		return &Generate{n.Input, Map(n.Calls, func(c GenerateCall) GenerateCall { c.Args = all(c.Args); return c }), n.Ordinality}
	case *Join:
		both := func(key JoinKey) JoinKey { return JoinKey{f(key.Left), f(key.Right), key.NullSafe} }
		join := *n
		join.Keys, join.In, join.On, join.Then = Map(n.Keys, both), Map(n.In, both), all(n.On), all(n.Then)
		return &join
	}
	return n
}

func mapOptional(e Expr, f func(Expr) Expr) Expr {
	if e == nil {
		return nil
	}
	return f(e)
}
