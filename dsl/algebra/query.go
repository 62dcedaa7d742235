package algebra

// Query is a tree, and how its rows are presented. The rows come in the root's [Rel.Order], so the root exposes its
// sort keys even where Output does not show them.
type Query struct {
	Root *Rel
	// Output lists the result's columns. A column may stand in it twice, and two may have one name.
	Output []Output
	// Params has the type of $1, $2 and so on.
	Params  []Type
	Columns *Columns
}

// Output is a column of a result.
type Output struct {
	Name   string
	Column *Column
}

// WithRoot gives the same query computed by another tree.
func (q *Query) WithRoot(root *Rel) *Query {
	changed := *q
	changed.Root = root
	return &changed
}
