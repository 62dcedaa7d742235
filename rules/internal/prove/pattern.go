package prove

import (
	"fmt"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rules/internal/words"
)

// mostParts bounds the inputs of a union that a pattern leaves open.
const mostParts = 3

// match gives the most general tree that a pattern matches, and binds its names.
func (c *ruleCase) match(tree *dsl.Tree, isScalar bool, s scope) (v value) {
	switch {
	case tree.SQL != nil && tree.Label == nil && isScalar:
		return c.fromSQL(tree.SQL, s, true)
	case tree.SQL != nil:
		panic(gap("a query in SQL, or a label on SQL; the notation has its operators"))
	case words.Literal(tree) != nil:
		return c.matchLiteral(words.Literal(tree), "is_whole")
	case words.IsVariable(tree) && isScalar:
		return c.matchName(tree.Word(), formula.Scalar, s)
	case words.IsVariable(tree):
		return c.matchName(tree.Word(), formula.Relation, s)
	}
	op := algebra.Lookup(tree.Heads[c.choose(len(tree.Heads))].Text)
	if len(tree.Heads) > 1 {
		c.labels = append(c.labels, op.Name)
	}
	if isScalar {
		v = c.matchScalar(op, tree, s)
	} else {
		v = relationValue(c.matchRelation(op, tree, s))
	}
	if v.op = op; tree.Label != nil {
		s.names[tree.Label.Text] = v
	}
	return v
}

// matchName gives anything of a sort; or, for a name that is used again, the same, which must then be deterministic.
func (c *ruleCase) matchName(name string, sort formula.Sort, s scope) (v value) {
	if earlier, repeated := s.names[name]; repeated && name != "_" {
		c.assume(c.isSteady(earlier))
		return earlier
	}
	switch v.sort = sort; sort {
	case formula.Relation:
		v.relation = c.anyRelation(name)
	case formula.Scalar:
		v.term = c.constant(name, "Scalar")
		c.holes, v.sources = append(c.holes, v.term), []term{call("single", v.term)}
		c.assume(call("conforms", v.term))
	default:
		v.term = c.constant(name, "Scalars")
		v.sources = []term{v.term}
	}
	s.names[name] = v
	return v
}

func (c *ruleCase) matchRelation(op *algebra.Op, tree *dsl.Tree, s scope) *relation {
	subscripts := make([]term, len(op.Subscripts))
	for i, subscript := range op.Subscripts {
		name := "_"
		if i < len(tree.Subscripts) {
			name = tree.Subscripts[i].Text
		}
		if words.SQL(dsl.Expr{Text: name}) != nil {
			panic(gap("SQL in the brackets of a pattern"))
		}
		subscripts[i] = c.matchName(name, formula.List, s).term
		c.assume(c.matchedRole(op, subscript.Role, subscripts[i]))
	}
	var inputs []*relation
	open := !tree.Applied
	for _, input := range tree.Inputs {
		if open = input.Spread; !open {
			inputs = append(inputs, c.match(input.Tree, false, s).relation)
		}
	}
	fixed, count := len(inputs), max(op.Arity, len(inputs))
	if open && op.Arity == algebra.Variadic {
		least := max(2, fixed)
		count = least + c.choose(max(mostParts, fixed+1)-least+1)
		c.limits[fmt.Sprintf("unions of up to %d parts", max(mostParts, fixed+1))] = true
	}
	for len(inputs) < count {
		inputs = append(inputs, c.anyRelation("input"))
	}
	if open && tree.Applied {
		rest := tree.Inputs[fixed].Tree.Word()
		if _, repeated := s.names[rest]; repeated && rest != "_" {
			panic(gap("a list of relations that a pattern names twice"))
		}
		s.names[rest] = relationsValue(inputs[fixed:])
	}
	r := c.node(op, subscripts, inputs, true)
	c.assume(r.fitsInputs())
	return r
}

// matchedRole says what is known of a subscript of a valid tree.
func (c *ruleCase) matchedRole(op *algebra.Op, role algebra.Role, list term) term {
	switch {
	case role == algebra.Defines && op.IsDependent():
		mark := call("reference", c.constant("mark", "Column"))
		return and(equal(list, call("single", mark)), equal(call("type", mark), "boolean"))
	case role == algebra.Defines || role == algebra.Reads:
		return equal(list, call("references", c.constant("columns", "Columns")))
	case op == algebra.ApplyScalar:
		return and(equal(list, call("single", c.constant("item", "Scalar"))), fitsRole(role, list))
	}
	return and(fitsRole(role, list), implies(truth(role == algebra.Items), call("each_once", list)))
}

func (c *ruleCase) matchScalar(op *algebra.Op, tree *dsl.Tree, s scope) value {
	if !tree.Applied {
		return c.matchName("_", formula.Scalar, s)
	}
	var args []value
	for _, input := range tree.Inputs {
		if input.Spread {
			args = append(args, c.matchList(input.Tree.Word(), s))
		} else {
			args = append(args, c.match(input.Tree, true, s))
		}
	}
	if op == algebra.Cast { // to any type
		return c.opaque(args, s)
	}
	return c.matchOperator(op, args, s)
}

// matchList gives any list of arguments.
func (c *ruleCase) matchList(name string, s scope) value {
	list, item := c.matchName(name, formula.List, s), c.variable("item", "Scalar")
	member := call("in", item.name, list.term)
	c.assume(forall([]variable{item}, implies(member, call("conforms", item.name)), member))
	return list
}

// matchOperator gives an operator over some arguments, of which the last may be a list.
func (c *ruleCase) matchOperator(op *algebra.Op, args []value, s scope) value {
	last := len(args) - 1
	if last > 0 && args[last].sort == formula.List && (op == algebra.Coalesce || op == algebra.Case && last%2 == 0) {
		// The arms that are left act as one, of the whole's type.
		args[last] = c.opaque(args[last:], s)
		return c.arms(op, args, call("type", args[last].term))
	}
	if v := lazily(func() value { return c.construct(op, args) }); v.gap == nil {
		return v
	}
	c.silent[op.Name] = true
	return c.opaque(args, s)
}

// opaque gives an expression of which nothing is known.
func (c *ruleCase) opaque(parts []value, s scope) value {
	v := c.matchName("_", formula.Scalar, s)
	return derived(formula.Scalar, v.term, append(parts, v)...)
}

// matchLiteral gives a constant that has some value, and any type that a test allows.
func (c *ruleCase) matchLiteral(x *algebra.Scalar, allows term) value {
	t, v := c.constant("type", "Type"), term("null")
	switch {
	case x.Value.Null:
	case !x.Type.IsNumber():
		return c.literal(x)
	default:
		v = c.constant("literal", "Value")
		c.assume(and(call(allows, t), call("of_type", v, t), not(equal(v, "null")), not(call("smaller", v, literalValue(x))), not(call("smaller", literalValue(x), v))))
	}
	return value{sort: formula.Scalar, term: call("Literal", t, v)}
}
