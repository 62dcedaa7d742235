package prove

import (
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rules/internal/sqlmatch"
)

// constructors has the theory's name for each operator that takes a fixed number of scalars.
var constructors = map[*algebra.Op]term{
	algebra.Not: "Not", algebra.IsTrue: "IsTrue", algebra.IsNull: "IsNull", algebra.NotDistinct: "NotDistinct",
	algebra.Eq: "Eq", algebra.Ne: "Ne", algebra.Lt: "Lt", algebra.Le: "Le", algebra.Gt: "Gt", algebra.Ge: "Ge",
	algebra.Add: "Add", algebra.Sub: "Sub", algebra.Mul: "Mul", algebra.Div: "Div", algebra.Mod: "Mod", algebra.Neg: "Neg",
}

// noRowValues bounds a proof that has IS NULL, which of a row means that all its fields are.
const noRowValues = "values that are not rows"

var knownTypes = map[algebra.Type]term{
	algebra.Boolean: "boolean", {Kind: algebra.KindInt, Size: 2}: "smallint", algebra.Integer: "integer", algebra.Bigint: "bigint", algebra.Numeric: "numeric",
}

func isArithmetic(op *algebra.Op) bool {
	return op.ID() >= algebra.Add.ID() && op.ID() <= algebra.Neg.ID()
}

// construct applies an operator to scalars, and to the items of lists.
func (c *ruleCase) construct(op *algebra.Op, args []value) value {
	hasList := slices.ContainsFunc(args, func(arg value) bool { return arg.sort != formula.Scalar })
	switch {
	case op == algebra.And:
		return derived(formula.Scalar, call("And", concatenated(args).term), args...)
	case op == algebra.Or:
		return derived(formula.Scalar, call("Or", concatenated(args).term), args...)
	case op == algebra.In && len(args) > 1 && args[0].sort == formula.Scalar:
		return derived(formula.Scalar, call("InList", args[0].term, concatenated(args[1:]).term), args...)
	case !hasList && (op == algebra.Coalesce && len(args) > 0 || op == algebra.Case && len(args) > 1 && len(args)%2 == 1):
		return c.arms(op, args, "")
	case constructors[op] == "" || hasList || len(args) != op.Arity:
		panic(gap("building %s", op.Name))
	case isArithmetic(op) && !c.rule.OfExpression():
		panic(gap("arithmetic that a rule over relations adds, which could overflow"))
	case op == algebra.IsNull:
		c.limits[noRowValues] = true
	case isArithmetic(op):
		c.limits["numbers other than NaN and infinity"] = true
	}
	terms := make([]term, len(args))
	for i, arg := range args {
		terms[i] = arg.term
	}
	return c.folded(derived(formula.Scalar, call(constructors[op], terms...), args...))
}

// folded requires that a new constant expression does not fail. A database computes it while planning, even in an arm of a
// CASE that is never taken.
func (c *ruleCase) folded(v value) value {
	if c.hasMatched && len(v.sources) == 0 && c.rule.OfExpression() {
		c.require(not(call("fails", v.term)), "the constants that the rule writes can be computed")
	}
	return v
}

// arms gives a CASE or a COALESCE of a type, or with none, of the type that its results have in common.
func (c *ruleCase) arms(op *algebra.Op, args []value, t term) value {
	last, stride := len(args)-1, 1
	if op == algebra.Case {
		stride = 2
	}
	if t == "" {
		t = call("type", args[last].term)
		for i := stride - 1; i < last; i += stride {
			t = call("common", t, call("type", args[i].term))
		}
	}
	whole := call("Cast", args[last].term, t)
	for i := last - 1; i >= 0; i -= stride {
		if result := call("Cast", args[i].term, t); op == algebra.Case {
			whole = call("When", args[i-1].term, result, whole)
		} else {
			whole = call("When", call("Not", call("IsNull", args[i].term)), result, whole)
		}
	}
	return derived(formula.Scalar, whole, args...)
}

func (c *ruleCase) literal(x *algebra.Scalar) value {
	t := knownTypes[x.Type.Unbounded()]
	if x.Value.Null && x.Type.Kind == algebra.KindUnknown {
		t = "unknown"
	} else if t == "" {
		panic(gap("the literal '%s', which is no integer, decimal or boolean", x.Value.Text))
	}
	return value{sort: formula.Scalar, term: call("Literal", t, literalValue(x))}
}

func literalValue(x *algebra.Scalar) term {
	text := x.Value.Text
	switch whole, fraction, _ := strings.Cut(text, "."); {
	case x.Value.Null:
		return "null"
	case x.Type.Kind == algebra.KindBool:
		return call("truth", truth(x.Equal(algebra.Bool(true))))
	case strings.Trim(text, "-.0123456789") != "":
	case x.Type.Kind == algebra.KindInt:
		return call("whole", numeral(text))
	case x.Type.Kind == algebra.KindNumeric:
		return call("decimal", numeral(whole+"."+fraction+"0"), term(strconv.Itoa(len(fraction))))
	}
	panic(gap("the literal %s, which is no integer, decimal or boolean", text))
}

// quotation is an expression in SQL. In a pattern, its holes are new names.
type quotation struct {
	*ruleCase
	*sqlmatch.Pattern
	scope     scope
	isPattern bool
}

func (c *ruleCase) fromSQL(quoted *dsl.Quoted, s scope, isPattern bool) value {
	template, err := sql.ParseTemplate(diag.Source{Text: quoted.Text})
	if err != nil || template.IsQuery || template.HasSubquery {
		panic(gap("a query or a subquery in SQL; the notation has their operators"))
	}
	open, err := sqlmatch.Open(template, nil)
	if err != nil {
		panic(gap("SQL that names a table or a function of the schema"))
	}
	return quotation{c, open, s, isPattern}.scalar(open.Value, false)
}

// scalar translates a part. A pattern's number matches only its own type as an operand of arithmetic, and else any.
func (q quotation) scalar(x *algebra.Scalar, isOperand bool) value {
	if hole, isHole := q.StandInFor(x); isHole {
		return q.hole(hole)
	} else if x.Op == algebra.Const && q.isPattern && (!isOperand || x.Value.Null) {
		if x.Type.IsNumber() {
			q.limits["integer and decimal literals"] = true
		}
		return q.matchLiteral(x, "is_exact")
	} else if x.Op == algebra.Const {
		return q.literal(x)
	}
	op, args := operatorOf(x), make([]value, len(x.Args))
	for i, arg := range x.Args {
		args[i] = q.scalar(arg, isArithmetic(op) && op != algebra.Neg)
	}
	switch t := knownTypes[x.Type]; {
	case op == algebra.Cast && t != "":
		return q.folded(derived(formula.Scalar, call("Cast", args[0].term, t), args...))
	case op == algebra.Cast:
		panic(gap("a cast to %s", x.Type.String()))
	case op == algebra.Call || op == algebra.Agg:
		panic(gap("the function %s", x.Name))
	case q.isPattern:
		return q.matchOperator(op, args, q.scope)
	}
	return q.construct(op, args)
}

// operatorOf sees through the call that an operator is while its operands have no types.
func operatorOf(x *algebra.Scalar) *algebra.Op {
	for op := range constructors {
		if x.Op == algebra.Call && op != algebra.NotDistinct && op.Symbol() == x.Name && op.Arity == len(x.Args) {
			return op
		}
	}
	return x.Op
}

func (q quotation) hole(hole sqlmatch.StandIn) value {
	switch {
	case hole.Column != "":
		panic(gap("a relation's column in SQL"))
	case q.isPattern && hole.IsList:
		return q.matchList(hole.Hole, q.scope)
	case q.isPattern:
		return q.matchName(hole.Hole, formula.Scalar, q.scope)
	}
	v := q.scope.lookup(hole.Hole)
	if v.sort != formula.Scalar && (v.sort != formula.List || !hole.IsList) {
		panic(gap("a %s in a hole of SQL", string(v.sort)))
	}
	return v
}

// compareScalars proves that an expression may stand for another, to whose type it is converted.
func (c *ruleCase) compareScalars(before, after value) {
	converted := call("Cast", after.term, call("type", before.term))
	for _, fails := range []term{"fails", "must_fail"} {
		c.require(implies(call(fails, after.term), call(fails, before.term)), "the replacement cannot fail where the original does not")
	}
	same := and(equal(call("value", converted, "here"), call("value", before.term, "here")), not(call("must_fail", converted)))
	c.require(or(call("must_fail", before.term), same), "the replacement has the same value")
	c.require(call("typed", converted), "the replacement's types fit")
	for _, source := range after.repeatedSources() {
		c.require(not(call("some_volatile", source)), evaluatedOnce)
	}
}
