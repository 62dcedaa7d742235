package notation

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// with binds with_query[name; columns](body, query).
func (n *node) with(ordered bool) (relation, error) {
	query, err := n.bind(n.term.inputs[1], n.outer, false)
	if err != nil {
		return relation{}, err
	}
	body, err := n.naming(query, n.term.inputs[0], ordered)
	if err != nil {
		return relation{}, err
	}
	return relation{algebra.New(n.op, n.subs, body.Rel, query.Rel), body.hidden}, nil
}

// recursion binds recursive_union[name; columns](first, step).
func (n *node) recursion() (relation, error) {
	first, err := n.bind(n.term.inputs[0], n.outer, false)
	if err != nil {
		return relation{}, err
	}
	step, err := n.naming(first, n.term.inputs[1], false)
	if err != nil {
		return relation{}, err
	}
	if !n.subs[1].Reads().SubsetOf(step.ColumnSet()) {
		columns := n.subs[1]
		if len(step.Columns()) != len(columns) {
			return relation{}, n.errorf("%s has %d columns, and its right input %d", n.op.Name, len(columns), len(step.Columns()))
		}
		items := slices.Clone(pairedWith(columns, step.Columns()))
		for i, x := range items {
			if !fits(columns[i].Type, x.Type) {
				return relation{}, n.errorf("%s cannot pair %q (%s) with %q (%s)", n.op.Name, fullName(columns[i].Column), columns[i].Type, fullName(x.Column), x.Type)
			}
			if !holds(columns[i].Type, x.Type) {
				x = algebra.NewCast(x, columns[i].Type)
			}
			items[i] = algebra.Define(columns[i].Column, x)
		}
		step.Rel = algebra.New(algebra.Project, algebra.Subs{items}, step.Rel)
	}
	return relation{Rel: algebra.New(n.op, n.subs, first.Rel, step.Rel)}, nil
}

// naming reads the subscripts that give a name to some columns of a query, and binds a term that may read it.
func (n *node) naming(query relation, reader *term, ordered bool) (relation, error) {
	written := n.term.subscripts
	if len(written) == 0 || len(written[0].items) != 1 || len(written[0].items[0]) != 1 || !written[0].items[0][0].isName() {
		return relation{}, n.errorf("the query needs one name: %s", usage(n.op))
	}
	n.own = query.visible()
	if len(written) > 1 {
		var err error
		if n.subs[1], err = n.subscript(algebra.Reads, written[1]); err != nil {
			return relation{}, err
		}
	}
	if len(n.subs[1]) != n.subs[1].Reads().Len() {
		return relation{}, n.errorf("%s lists a column twice", n.op.Name)
	}
	named := &algebra.Query{Root: query.Rel, Columns: n.query.Columns}
	for _, ref := range n.subs[1] {
		named.Output = append(named.Output, algebra.Output{Name: ref.Column.Name, Column: ref.Column})
	}
	name := n.query.Columns.New("", written[0].items[0][0].name(), algebra.Type{})
	name.Names, n.subs[0] = &algebra.Named{Query: named, Recurs: n.op.IsRecursive()}, algebra.List{name.Ref()}
	n.names = append(n.names, name)
	defer func() { n.names = n.names[:len(n.names)-1] }()
	return n.bind(reader, n.outer, ordered)
}

// queryName reads the name that a with_scan reads.
func (n *node) queryName(ph phrase) (*algebra.Scalar, error) {
	var known []string
	for _, name := range slices.Backward(n.names) {
		if len(ph) == 1 && ph[0].isName() && ph[0].name() == name.Name {
			return name.Ref(), nil
		}
		known = append(known, name.Name)
	}
	return nil, n.src.Errorf(ph.start(), "no with_query or recursive union above names %q", n.text(ph)).Suggest(n.text(ph), known)
}

func (n *node) checkWithScan(r *algebra.Rel) error {
	if len(n.subs[1]) != 1 {
		return n.errorf("one query must be named: %s", usage(n.op))
	}
	outputs := r.Named().Query.Output
	if len(outputs) != len(n.subs[0]) {
		return n.errorf("%s has %d columns, not %d", r.Name().Name, len(outputs), len(n.subs[0]))
	}
	for i, ref := range n.subs[0] {
		if t := outputs[i].Column.Type; !fits(ref.Type, t) {
			return n.errorf("column %d of %s is of type %s, not %s", i+1, r.Name().Name, t, ref.Type)
		}
	}
	return nil
}

// fits reports whether a column of type t takes values of type u, but for a length or a scale, which a literal loses in print.
func fits(t, u algebra.Type) bool {
	return t == u || u.Kind == algebra.KindUnknown || t.Kind == u.Kind && holds(t.Unbounded(), u)
}
