package notation

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// node is an operator whose inputs are bound, and whose subscripts are being read.
type node struct {
	*binder
	op     *algebra.Op
	term   *term
	inputs []relation
	outer  scope
	// entered is the binder's clock before the inputs were bound.
	entered int
	// own has the columns of the inputs, and subs the subscripts that have been read.
	own  []*algebra.Column
	subs algebra.Subs
}

func (n *node) errorf(format string, args ...any) error {
	return n.src.Errorf(n.term.head.start, format, args...)
}

func (n *node) build() (*algebra.Rel, error) {
	inputs := make([]*algebra.Rel, len(n.inputs))
	for i, input := range n.inputs {
		inputs[i] = input.Rel
	}
	switch {
	case n.op.Meaning() != nil:
		return n.meaning(inputs)
	case n.op.Logical() == algebra.Ship:
		return n.ship()
	case n.op.IsSetOperator():
		if err := n.unify(inputs); err != nil {
			return nil, err
		}
		n.own = relation{Rel: inputs[0]}.visible()
	default:
		if err := n.gatherColumns(); err != nil {
			return nil, err
		}
	}
	for i, declared := range n.op.Subscripts {
		written := subscript{start: n.term.head.start}
		if i < len(n.term.subscripts) {
			written = n.term.subscripts[i]
		}
		list, err := n.subscript(declared.Role, written)
		if err != nil {
			return nil, err
		}
		n.subs[i] = list
	}
	r := algebra.New(n.op, n.subs, inputs...)
	return r, n.check(r)
}

// meaning reads each subscript as the operator that has it in the meaning would, the innermost first.
func (n *node) meaning(inputs []*algebra.Rel) (*algebra.Rel, error) {
	declared, m := n.op, n.op.Meaning()
	for _, input := range n.inputs {
		n.own = append(n.own, slices.DeleteFunc(input.visible(), func(c *algebra.Column) bool { return slices.Contains(n.own, c) })...)
	}
	order := []int{0, 1, 2}[:min(len(m.Subscripts), len(n.term.subscripts))]
	slices.SortStableFunc(order, func(a, b int) int { return len(m.Subscripts[b].Path) - len(m.Subscripts[a].Path) })
	for _, i := range order {
		var err error
		n.op = m.Subscripts[i].Op
		if n.subs[i], err = n.subscript(declared.Subscripts[i].Role, n.term.subscripts[i]); err != nil {
			return nil, err
		}
		for _, item := range n.subs[i] {
			if item.Column != nil && !slices.Contains(n.own, item.Column) {
				n.own = append(n.own, item.Column)
			}
		}
	}
	r, err := buildMeaning(m, n.query.Columns, n.subs, inputs)
	if r == nil && err == nil {
		err = n.errorf("with these subscripts, a part of what %s means does nothing", declared.Name)
	}
	return r, err
}

func buildMeaning(m *algebra.Meaning, columns *algebra.Columns, subs algebra.Subs, inputs []*algebra.Rel) (r *algebra.Rel, err error) {
	defer formula.Recover(&err)
	return m.Build(columns, subs, inputs), nil
}

func (n *node) ship() (*algebra.Rel, error) {
	if len(n.term.subscripts) == 0 || len(n.term.subscripts[0].items) != 1 {
		return nil, n.errorf("a shipment needs one site: %s", usage(n.op))
	}
	if !n.inputs[0].Outer().IsEmpty() {
		return nil, n.errorf("a subtree that reads columns of an enclosing dependent join cannot be shipped")
	}
	ship := algebra.NewShip(n.verbatim(n.term.subscripts[0].items[0]), n.inputs[0].Rel)
	if ship.Op = n.op; ship.Site == "" {
		return nil, n.errorf("the site's name is empty")
	}
	return ship, nil
}

// gatherColumns lists the columns of the inputs, which must have none in common.
func (n *node) gatherColumns() error {
	if len(n.inputs) == 2 {
		for id := range n.inputs[0].ColumnSet().Intersection(n.inputs[1].ColumnSet()).IDs() {
			c := n.query.Columns.Get(id)
			err := n.src.Errorf(n.term.head.start, "both inputs of %s have the column %q", n.op.Name, fullName(c))
			if err.Hint = "give one of them another name with AS"; c.Qualifier != "" {
				err.Hint = "give one of the tables an alias, as in scan[fragment as other]"
			}
			return err
		}
	}
	for _, input := range n.inputs {
		n.own = append(n.own, input.visible()...)
	}
	return nil
}

// check refuses what the roles of the subscripts allow and the operator does not.
func (n *node) check(r *algebra.Rel) error {
	switch n.op.Logical() {
	case algebra.ApplyScalar:
		if len(n.subs[0]) != 1 || n.subs[0][0].Op != algebra.As {
			return n.errorf("%s takes one definition, as in %[1]s[x AS name](l, r)", n.op.Name)
		}
	case algebra.ApplyExists, algebra.ApplyAny:
		if len(n.subs[0]) != 1 || n.subs[0][0].Type != algebra.Boolean {
			return n.errorf("the mark is one new boolean column: %s", usage(n.op))
		}
	case algebra.WithScan:
		if err := n.checkWithScan(r); err != nil {
			return err
		}
	case algebra.FunctionScan:
		if len(n.subs[0]) == 0 || len(n.subs[1]) == 0 || len(n.subs[2]) > 1 || len(n.subs[2]) == 1 && n.subs[2][0].Type != algebra.Bigint {
			return n.errorf("there must be columns and calls, and at most one ordinal, a bigint: %s", usage(n.op))
		}
	case algebra.ProjectSet:
		if len(n.subs[0]) == 0 || slices.ContainsFunc(n.subs[0], func(item *algebra.Scalar) bool { return !item.Body().ReturnsSet() }) {
			return n.errorf("each item is a call of a set-returning function: %s", usage(n.op))
		}
	case algebra.Sort:
		if len(n.subs[0]) == 0 {
			return n.errorf("a sort needs keys: %s", usage(n.op))
		}
	case algebra.GroupingSets:
		if len(n.subs[2]) == 0 || !n.subs[2].Reads().SubsetOf(n.subs[0].Reads()) {
			return n.errorf("there must be one or more sets, made of the keys: %s", usage(n.op))
		}
	}
	if len(r.Columns()) == r.ColumnSet().Len() {
		return nil
	}
	var seen algebra.ColSet
	for _, ref := range r.Columns() {
		if seen.Has(ref.Column) {
			return n.errorf("%s puts out the column %q twice: name one with AS", n.op.Name, fullName(ref.Column))
		}
		seen.Add(ref.Column.ID)
	}
	return nil
}

// unify makes the inputs of a set operator expose the same columns. They are paired by name, or else by position.
func (n *node) unify(inputs []*algebra.Rel) error {
	first := inputs[0].Columns()
	if !slices.ContainsFunc(inputs, func(r *algebra.Rel) bool { return !r.ColumnSet().Equal(inputs[0].ColumnSet()) }) {
		return nil
	}
	types := make([]algebra.Type, len(first))
	arms := make([]algebra.List, len(inputs))
	for i, input := range inputs {
		at := n.term.inputs[i].head.start
		if len(input.Columns()) != len(first) {
			return n.src.Errorf(at, "the inputs of %s differ in their number of columns: %d in the first, %d here",
				n.op.Name, len(first), len(input.Columns()))
		}
		arms[i] = pairedWith(first, input.Columns())
		for j, ref := range arms[i] {
			common, ok := algebra.CommonType(types[j], ref.Type)
			if !ok {
				return n.src.Errorf(at, "%s cannot pair %q (%s) with %q (%s)",
					n.op.Name, fullName(first[j].Column), types[j], fullName(ref.Column), ref.Type)
			}
			types[j] = common
		}
	}
	columns := make([]*algebra.Column, len(first))
	for j, ref := range first {
		columns[j] = n.query.Columns.New(ref.Column.Qualifier, ref.Column.Name, types[j])
		if key := (definitionKey{"", ref.Column.Name, types[j].Kind}); ref.Column.Qualifier == "" && ref.Type != types[j] && n.widest[key] != types[j] {
			n.widest[key], n.widened = types[j], true
		}
	}
	for i, arm := range arms {
		items := make(algebra.List, len(arm))
		for j, x := range arm {
			if x.Type.Kind != types[j].Kind {
				x = algebra.NewCast(x, types[j])
			}
			items[j] = algebra.Define(columns[j], x)
		}
		inputs[i] = algebra.New(algebra.Project, algebra.Subs{items}, inputs[i])
	}
	return nil
}

// pairedWith puts refs in the order of first if the two have the same names, each once.
func pairedWith(first, refs algebra.List) algebra.List {
	named := make(map[string]*algebra.Scalar, len(refs))
	for _, ref := range refs {
		named[ref.Column.Name] = ref
	}
	paired := make(algebra.List, len(first))
	for i, ref := range first {
		if paired[i] = named[ref.Column.Name]; paired[i] == nil {
			return refs
		}
		delete(named, ref.Column.Name)
	}
	return paired
}

func fullName(c *algebra.Column) string {
	if c.Qualifier == "" {
		return c.Name
	}
	return c.Qualifier + "." + c.Name
}
