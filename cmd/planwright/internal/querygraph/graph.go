package querygraph

// Graph is the tables of a query and the conditions that tie them.
type Graph struct {
	Vertices []Vertex
	Edges    []Edge
}

// Vertex is one use of a table.
type Vertex struct {
	Alias, Table string
	// Filters are the conditions that read no other table.
	Filters []string
	// Outputs names the columns of the result that come from it.
	Outputs []string
}

// Kind says which rows a join keeps.
type Kind string

// The kinds of join. A subquery counts as a join with its tables.
const (
	Inner Kind = "inner"
	Left  Kind = "left"
	Full  Kind = "full"
	Semi  Kind = "semi" // EXISTS or IN, as a condition by itself
	Anti  Kind = "anti" // the same after NOT
	// Mark is either of those within a larger expression, and Scalar a subquery that gives a value.
	Mark   Kind = "mark"
	Scalar Kind = "scalar"
)

// Edge is the conditions of inner joins that read the same two or more tables, or those of one join of another kind.
type Edge struct {
	Kind Kind
	// Ends are positions in [Graph.Vertices], in rising order.
	Ends       []int
	Conditions []string
	// right is the first vertex of the join's right input.
	right int
}

// PointsAt reports whether an end is on a side that may have no match for the other's rows.
func (e Edge) PointsAt(end int) bool { return e.Kind == Full || e.Kind != Inner && end >= e.right }
