package sqlmatch

import (
	"errors"
	"fmt"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
)

// Pattern is a template that is bound with its holes open. It is safe to share between goroutines.
type Pattern struct {
	*sql.Instance
	// Holes has each name once.
	Holes []sql.Hole

	// standIns has what each column stands for that is no table's, and relations the tree in each relation's hole.
	standIns  map[*algebra.Column]standIn
	relations map[*algebra.Rel]int
	// outputs has the select list, and then the sort keys.
	outputs algebra.List
}

// standIn is a hole, or the column of some name in a relation's hole. The name * is all its columns.
type standIn struct {
	hole   int
	column string
}

const allColumns = "*"

// Open binds a template whose holes have no values yet.
func Open(t *sql.Template, schema sql.Schema) (*Pattern, error) {
	p := &Pattern{standIns: map[*algebra.Column]standIn{}, relations: map[*algebra.Rel]int{}}
	columns := &algebra.Columns{}
	filling := sql.Filling{Lists: map[string]algebra.List{}, Relations: map[string]*algebra.Rel{}}
	known := map[standIn]*algebra.Column{}
	column := func(in standIn, name string) *algebra.Column {
		if known[in] == nil {
			known[in] = columns.New("", name, algebra.Type{})
			p.standIns[known[in]] = in
		}
		return known[in]
	}
	filling.Open = func(relation, name string) *algebra.Column { return column(standIn{p.index(relation), name}, name) }
	for _, hole := range t.Holes {
		if p.index(hole.Name) >= 0 {
			continue
		}
		if p.Holes = append(p.Holes, hole); hole.Kind != sql.RelationHole {
			filling.Lists[hole.Name] = algebra.List{column(standIn{hole: p.index(hole.Name)}, "$"+hole.Name).Ref()}
			continue
		}
		r := algebra.New(algebra.Empty, algebra.Subs{{filling.Open(hole.Name, allColumns).Ref()}})
		filling.Relations[hole.Name], p.relations[r] = r, p.index(hole.Name)
	}
	var err error
	if p.Instance, err = t.Bind(schema, columns, filling); err != nil {
		return nil, err
	}
	p.outputs = Outputs(p.Instance)
	for r := range p.Root.All() { // properties are derived on demand, which goroutines may not race to do
		r.Columns()
		r.ColumnSet()
	}
	return p, nil
}

// Outputs gives a query's select list, and then its sort keys.
func Outputs(query *sql.Instance) (outputs algebra.List) {
	for _, out := range query.Output {
		outputs = append(outputs, out.Column.Ref())
	}
	for _, key := range query.Root.Order() {
		outputs = append(outputs, key.Args[0])
	}
	return outputs
}

func (p *Pattern) index(name string) int {
	return slices.IndexFunc(p.Holes, func(h sql.Hole) bool { return h.Name == name })
}

// StandIn is a hole for a value or a list, or with a Column, that column of a relation's hole.
type StandIn struct {
	Hole, Column string
	IsList       bool
}

// StandInFor says what an expression of the pattern stands for, if it is one of those.
func (p *Pattern) StandInFor(x *algebra.Scalar) (StandIn, bool) {
	in, found := p.standIns[x.Column]
	if !found || x.Op != algebra.Ref || in.column == allColumns {
		return StandIn{}, false
	}
	return StandIn{p.Holes[in.hole].Name, in.column, p.isList(x)}, true
}

// RelationAt gives the name of the hole that a leaf of the pattern is, if it is one.
func (p *Pattern) RelationAt(r *algebra.Rel) (name string, isHole bool) {
	if hole, found := p.relations[r]; found {
		return p.Holes[hole].Name, true
	}
	return "", false
}

// isList reports whether x is a hole for a list, or * over a relation's hole.
func (p *Pattern) isList(x *algebra.Scalar) bool {
	if x.Op == algebra.SortKey {
		x = x.Args[0]
	}
	in, found := p.standIns[x.Column]
	return found && x.Op == algebra.Ref && (p.Holes[in.hole].Kind == sql.ListHole || in.column == allColumns)
}

// isHole reports whether x is a hole for a value or a list.
func (p *Pattern) isHole(x *algebra.Scalar) bool {
	in, found := p.standIns[x.Column]
	return found && x.Op == algebra.Ref && in.column == ""
}

// Width is how many columns a query shows, or -1 if that depends on what it matches.
func (p *Pattern) Width() int {
	side := side{isPattern: true}
	side.flattenAll(p.Root)
	for _, out := range p.Output {
		if p.isList(side.expand(out.Column.Ref())) {
			return -1
		}
	}
	return len(p.Output)
}

// Table gives the table of a pattern that is all of one, as TABLE emp is, or nil.
func (p *Pattern) Table() *algebra.Table {
	r := p.Root
	if p.Value != nil || r.Op != algebra.Project || r.Inputs[0].Op != algebra.Global || !r.Subs[0].Equal(r.Inputs[0].Columns()) {
		return nil
	}
	return r.Inputs[0].Source.Table
}

// Check finds what keeps a template from being matched.
func (p *Pattern) Check() error {
	if p.Value != nil && p.isHole(p.Value) {
		return errors.New("a pattern is more than a hole")
	}
	seen := map[*algebra.Rel]bool{}
	groupings := 0
	var check func(r *algebra.Rel, inFrom bool) error
	check = func(r *algebra.Rel, inFrom bool) error {
		hole, isHole := p.relations[r]
		switch op := r.Op; {
		case isHole && seen[r]:
			return fmt.Errorf("$%s stands for a relation, and may do so once in a pattern", p.Holes[hole].Name)
		case op == algebra.Aggregate && inFrom:
			if groupings++; groupings > 1 {
				return errors.New("a pattern in SQL may group once outside its subqueries; write this one in the notation")
			}
		case op.IsSetOperator() && slices.ContainsFunc(r.Inputs[0].Subs[0], func(item *algebra.Scalar) bool { return p.isList(item.Body()) }):
			return errors.New("the select list of a set operation cannot be a list in a pattern; write this one in the notation")
		case op == algebra.Values && len(r.Columns()) == 0, isHole, isSubquery(op), op.IsSetOperator():
		case !slices.Contains(matchable, op):
			return fmt.Errorf("a pattern in SQL cannot have what becomes %s; write this one in the notation", op)
		}
		seen[r] = true
		for i, input := range r.Inputs {
			if err := check(input, inFrom && (i == 0 || !isSubquery(r.Op))); err != nil {
				return err
			}
		}
		return nil
	}
	return check(p.Root, true)
}

var matchable = []*algebra.Op{
	algebra.Global, algebra.Select, algebra.Project, algebra.Join, algebra.LeftJoin, algebra.FullJoin, algebra.Aggregate,
	algebra.Distinct, algebra.Sort, algebra.Limit,
}

// Roots gives the operators at which a match can begin.
func (p *Pattern) Roots() []*algebra.Op {
	x := p.Value
	switch {
	case p.Table() != nil:
		return []*algebra.Op{algebra.Global}
	case x == nil:
		roots := []*algebra.Op{algebra.Project, algebra.Aggregate, algebra.Select}
		if leaves := (&side{isPattern: true}).flatten(p.Root, false).leaves; len(leaves) == 1 && leaves[0].Op.Arity != 0 && leaves[0].Op != algebra.Aggregate {
			roots = append(roots, leaves[0].Op)
		}
		return roots
	case x.Op.IsComparison() && x.Op.Mirrored() != x.Op:
		return []*algebra.Op{x.Op, x.Op.Mirrored()}
	case x.Op == algebra.Call:
		roots := []*algebra.Op{algebra.Call, algebra.Cast}
		return append(roots, slices.DeleteFunc(algebra.Operators(), func(op *algebra.Op) bool { return !isOperator(op) || op.Symbol() != x.Name })...)
	case isOperator(x.Op) || x.Op.IsComparison():
		return []*algebra.Op{x.Op, algebra.Call}
	}
	return []*algebra.Op{x.Op}
}

// IsLocal reports whether an expression lies within one item of a subscript. Conjuncts are items of their own, and
// subqueries and aggregates are operators below.
func (p *Pattern) IsLocal() bool {
	x := p.Value
	return len(p.Root.Inputs) == 0 && x.Op != algebra.And && x.Op != algebra.Ref && (IsAggregate(x) || !HasAggregate(x))
}

// IsAggregate reports whether x is the call of one.
func IsAggregate(x *algebra.Scalar) bool { return x.Op == algebra.Agg || x.Op == algebra.Filtered }

// HasAggregate reports whether x has one that is no window function.
func HasAggregate(x *algebra.Scalar) bool {
	return IsAggregate(x) || x.Op != algebra.Over && slices.ContainsFunc(x.Args, HasAggregate)
}
