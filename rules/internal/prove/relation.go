package prove

import (
	"fmt"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// relation is an operator over its subscripts and inputs; or, with no operator, any relation at all.
type relation struct {
	op         *algebra.Op
	subscripts []term
	inputs     []*relation
	// isMatched says that the pattern has it, so that it is sure to be that operator.
	isMatched bool

	// name stands for it in the theory, which knows its rows only once hasRows is set.
	name, columns, outer term
	hasRows              bool
	// choice is a function, of which nothing is known, for what the operator leaves open.
	choice term
}

// isLeaf reports whether nothing is known of how a relation's rows come about.
func (r *relation) isLeaf() bool { return r.op == nil || !isCovered(r.op) }

func isCovered(op *algebra.Op) bool {
	return op.IsJoin() || op.IsDependent() || op.IsSetOperator() || slices.Contains([]*algebra.Op{
		algebra.Empty, algebra.Select, algebra.Project, algebra.Distinct, algebra.Aggregate, algebra.Window, algebra.Sort, algebra.Limit,
	}, op)
}

func (c *ruleCase) anyRelation(hint string) *relation {
	name := c.constant(hint, "Rel")
	r := &relation{name: name, columns: call("columns", name), outer: call("outer", name), hasRows: true}
	c.assume(and(call("apart", r.outer, r.columns), equal(call("evaluated_once", name), call("within", r.outer, "correlation"))))
	return r
}

// node gives an operator's relation, which is the same one for the same operands.
func (c *ruleCase) node(op *algebra.Op, subscripts []term, inputs []*relation, isMatched bool) *relation {
	key := fmt.Sprint(op.Name, subscripts)
	for _, input := range inputs {
		key += " " + string(input.name)
	}
	if known := c.relations[key]; known != nil && !isMatched {
		return known
	} else if !isCovered(op) && !isMatched {
		panic(gap("building %s", op.Name))
	}
	var r *relation
	if !isCovered(op) {
		r = c.anyRelation(op.Name)
		r.op, r.subscripts, r.inputs = op, subscripts, inputs
		c.needsLeftRows(r)
	} else {
		r = &relation{op: op, subscripts: subscripts, inputs: inputs, name: c.constant(op.Name, "Rel")}
		r.columns, r.outer = r.deriveColumns(), r.deriveOuter()
		c.assume(and(equal(call("columns", r.name), r.columns), equal(call("outer", r.name), r.outer)))
		c.assume(equal(call("deterministic", r.name), c.deriveDeterminism(r)))
	}
	r.isMatched, c.relations[key] = isMatched, r
	return r
}

// needsLeftRows says all that is known of a division.
func (c *ruleCase) needsLeftRows(r *relation) {
	if r.op == algebra.Divide {
		env, id := c.variable("env", "Row"), c.variable("id", "Id")
		has := call("has", call("rows_of", r.name, env.name), id.name)
		c.assume(forall([]variable{env, id}, implies(has, some(c.derivations(r.inputs[0], env.name), always)), has))
	}
}

// extendsRows reports whether an operator's rows have the columns of both inputs.
func extendsRows(op *algebra.Op) bool {
	return slices.Contains([]*algebra.Op{algebra.Join, algebra.LeftJoin, algebra.FullJoin, algebra.Apply, algebra.ApplyLeft}, op)
}

// addsColumns reports whether an operator adds those of its first subscript to its first input's.
func addsColumns(op *algebra.Op) bool {
	return op == algebra.Window || op == algebra.ApplyScalar || op == algebra.ApplyExists || op == algebra.ApplyAny
}

func (r *relation) deriveColumns() term {
	switch {
	case r.op == algebra.Empty || r.op == algebra.Project:
		return call("defined", r.subscripts[0])
	case r.op == algebra.Aggregate:
		return call("either", call("defined", r.subscripts[0]), call("defined", r.subscripts[1]))
	case extendsRows(r.op):
		return call("either", r.inputs[0].columns, r.inputs[1].columns)
	case addsColumns(r.op):
		return call("either", r.inputs[0].columns, call("defined", r.subscripts[0]))
	}
	return r.inputs[0].columns
}

// evaluated gives the subscripts that have expressions to evaluate.
func (r *relation) evaluated() (lists []term) {
	for i, subscript := range r.op.Subscripts {
		if subscript.Role != algebra.Defines {
			lists = append(lists, r.subscripts[i])
		}
	}
	return lists
}

func (r *relation) deriveOuter() term {
	var parts []term
	for _, list := range r.evaluated() {
		read := call("all_read", list)
		for _, input := range r.inputs {
			read = call("less", read, input.columns)
		}
		parts = append(parts, read)
	}
	for i, input := range r.inputs {
		if i > 0 && r.op.IsDependent() {
			parts = append(parts, call("less", input.outer, r.inputs[0].columns))
		} else {
			parts = append(parts, input.outer)
		}
	}
	outer := term("nothing")
	for i, part := range parts {
		if i == 0 {
			outer = part
		} else {
			outer = call("either", outer, part)
		}
	}
	return outer
}

func (c *ruleCase) deriveDeterminism(r *relation) term {
	var all []term
	if r.choosesFreely() {
		all = append(all, c.constant("total_order", "Bool"))
	}
	for _, list := range r.evaluated() {
		all = append(all, not(call("some_volatile", list)))
	}
	for _, input := range r.inputs {
		all = append(all, call("deterministic", input.name))
	}
	return and(all...)
}

func (r *relation) choosesFreely() bool { return r.op == algebra.Limit || r.op == algebra.Window }

// fitsInputs says what the algebra demands of an operator's columns.
func (r *relation) fitsInputs() term {
	var all []term
	switch {
	case r.isLeaf():
	case r.op.IsSetOperator():
		for _, input := range r.inputs[1:] {
			all = append(all, call("within", input.columns, r.columns), call("within", r.columns, input.columns))
		}
	case r.op == algebra.Aggregate:
		keys := call("defined", r.subscripts[0])
		all = append(all, call("within", keys, r.inputs[0].columns), call("apart", keys, call("defined", r.subscripts[1])))
	case len(r.inputs) == 2:
		all = append(all, call("apart", r.inputs[0].columns, r.inputs[1].columns))
	}
	if !r.isLeaf() && addsColumns(r.op) {
		all = append(all, call("apart", r.inputs[0].columns, call("defined", r.subscripts[0])))
	}
	return and(all...)
}

// makesNone says that no leaf of a tree has any of some columns, and that no operator defines one. A projection may pass one on.
func (c *ruleCase) makesNone(r *relation, columns term) term {
	if r.isLeaf() || r.op == algebra.Empty {
		return call("apart", columns, r.columns)
	}
	var all []term
	for i, subscript := range r.op.Subscripts {
		item := c.variable("item", "Scalar")
		member, own := call("in", item.name, r.subscripts[i]), call("column", item.name)
		if r.op == algebra.Project {
			all = append(all, forall([]variable{item}, implies(and(member, call("among", own, columns)), equal(item.name, call("reference", own))), member))
		} else if subscript.Role == algebra.Items || subscript.Role == algebra.Defines {
			all = append(all, call("apart", columns, call("defined", r.subscripts[i])))
		}
	}
	for _, input := range r.inputs {
		all = append(all, c.makesNone(input, columns))
	}
	return and(all...)
}

// order gives what a relation has its order from: a sort's keys or a leaf's name, or "" for none. It has that order if exposed holds.
func (r *relation) order() (source, exposed, keys term) {
	switch {
	case r.op == algebra.Sort:
		return r.subscripts[0], yes, call("all_read", r.subscripts[0])
	case r.op == algebra.Select || r.op == algebra.Limit:
		return r.inputs[0].order()
	case r.op == algebra.Project:
		if source, exposed, keys = r.inputs[0].order(); source != "" {
			return source, and(exposed, call("within", keys, r.columns)), keys
		}
	case r.isLeaf() && (r.op == nil || r.op.Arity != 0):
		keys = call("order", r.name)
		return r.name, call("within", keys, r.columns), keys
	}
	return "", no, ""
}
