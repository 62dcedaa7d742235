package rules

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// declareOperator checks an `operator` declaration and gives the physical operator. A declaration may be
// repeated, as it is in a copy of a standard pack.
func (l *loader) declareOperator(file *dsl.File, decl *dsl.Decl) (op *algebra.Op, err error) {
	if decl.Operator.Meaning != nil {
		return l.defineOperator(file, decl)
	}
	defer formula.Recover(&err)
	c, syntax, shape := &compiler{file: file, operators: l.operators}, decl.Operator, decl.Operator.Shape
	logical := c.mustOperator(syntax.Implements)
	switch {
	case len(shape.Heads) != 1 || shape.Label != nil:
		return nil, c.fail(shape.Pos, "an operator is declared as name[subscripts](inputs)")
	case logical.Scalar || logical.Method != nil || logical.Arity == 0 || logical == algebra.Ship:
		return nil, c.fail(syntax.Implements.Pos, "%s cannot be implemented: it is not a logical operator over relations", logical)
	}
	op = &algebra.Op{
		Name: shape.Heads[0].Text, Doc: file.Doc(decl.Pos.Offset), Arity: logical.Arity,
		Subscripts: slices.Clone(logical.Subscripts),
		Method:     &algebra.Method{Implements: logical, Keeps: -1, Probes: -1, Fetches: -1},
	}
	for _, trait := range syntax.Traits {
		input := slices.IndexFunc(shape.Inputs, func(input *dsl.Input) bool { return input.Tree.Word() == trait.Input.Text })
		switch {
		case input < 0:
			return nil, c.fail(trait.Input.Pos, "%s is not an input of %s", trait.Input.Text, op)
		case trait.Kind == "keeps":
			op.Method.Keeps = input
		case trait.Kind == "probes":
			op.Method.Probes = input
		case input != 1 || !logical.IsJoin() || logical == algebra.FullJoin:
			return nil, c.fail(trait.Input.Pos, "only the right input of an inner, left, semi or anti join can be fetched")
		default:
			op.Method.Fetches = input
		}
	}
	earlier := c.operator(op.Name)
	if earlier != nil && (earlier.Method == nil || *earlier.Method != *op.Method) {
		return nil, c.fail(shape.Pos, "there is another operator %s already", op)
	}
	if op.Method.Probes >= 0 && len(op.Subscripts) < algebra.MaxSubscripts {
		op.Subscripts = append(op.Subscripts, algebra.Subscript{Name: "indexes", Role: algebra.IndexNames})
	}
	c.checkShape(shape, op)
	for i, sub := range shape.Subscripts {
		op.Subscripts[i].Name = sub.Text
	}
	return cmp.Or(earlier, op), nil
}
