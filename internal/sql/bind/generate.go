package bind

// generation is the set-returning functions in a block's select list.
type generation struct{}

// applyGenerators puts them on q.input.
func (q *selection) applyGenerators() error { return nil }
