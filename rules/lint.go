package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// Finding is a match of a lint: an operator, or if Scalar is set, that expression of the operator.
type Finding struct {
	Lint    *Rule
	Rel     *algebra.Rel
	Scalar  *algebra.Scalar
	Message string
}

// Lint gives every match of some lints within a tree.
func (m *Machine) Lint(lints Index, root *algebra.Rel) (findings []Finding) {
	var lint *Rule
	m.env.Report = func(r rel, x scalar, message string) { findings = append(findings, Finding{lint, r, x, message}) }
	var visit func(r rel, xs list)
	visit = func(r rel, xs list) {
		for _, x := range xs {
			for _, lint = range lints.For(x.Op) {
				m.FireScalar(lint, r, x)
			}
			visit(r, x.Args)
		}
	}
	for r := range root.All() {
		for _, lint = range lints.For(r.Op) {
			m.Fire(lint, r)
		}
		if r.Op == algebra.Insert { // the targets of other writes are among their inputs
			for _, lint = range lints.For(algebra.Global) {
				m.Fire(lint, algebra.NewGlobal(r.Write.Target))
			}
		}
		for _, sub := range r.Subs {
			visit(r, sub)
		}
	}
	return findings
}

// report compiles a lint's last step. It never succeeds, so that every match is tried.
func (c *compiler) report(syntax *dsl.Rule, subject formula.Expr) formula.Of[bool] {
	message := c.message(*syntax.Message)
	if syntax.At != nil {
		subject = c.expr(*syntax.At)
	}
	switch subject := subject.(type) {
	case formula.Of[rel]:
		return func(env *formula.Env) bool { env.Report(subject(env), nil, message(env)); return false }
	case formula.Of[scalar]:
		return func(env *formula.Env) bool {
			env.Report(holderOf(env.Root, subject(env)), subject(env), message(env))
			return false
		}
	}
	panic(c.fail(syntax.At.Pos, "this is a %s, where a scalar or a relation is needed", subject.Sort()))
}

// holderOf gives the first operator within a tree that has x as an item, or else the root.
func holderOf(root rel, x scalar) rel {
	for r := range root.All() {
		if slices.ContainsFunc(r.Subs[:], func(sub list) bool { return x.Op != algebra.Ref && slices.Contains(sub, x) }) {
			return r
		}
	}
	return root
}

// message puts in the place of each $name what the name stands for. Any other $ is itself.
func (c *compiler) message(text dsl.String) formula.Of[string] {
	hole, values := regexp.MustCompile(`\$[\pL_][\pL\pN_]*`), map[string]formula.Expr{}
	for _, name := range hole.FindAllString(text.Text, -1) {
		v := c.scope.Lookup(name[1:])
		if v == nil {
			panic(c.fail(text.Pos, "unknown name %q", name[1:]).Suggest(name[1:], c.scope.Visible()))
		}
		v.Uses++
		values[name] = v.Value
	}
	return func(env *formula.Env) string {
		return hole.ReplaceAllStringFunc(text.Text, func(name string) string {
			switch value := values[name].(type) {
			case formula.Of[string]:
				return value(env)
			case formula.Of[scalar]:
				return scalarText(value(env).Body())
			case formula.Of[list]:
				items := listText(value(env), scalarText)
				return items[1 : len(items)-1]
			case formula.Of[rel]:
				return relationName(value(env))
			}
			return valueText(values[name], env)
		})
	}
}

// relationName lists the tables and the WITH queries that r reads.
func relationName(r rel) string {
	var names []string
	for node := range r.All() {
		name := ""
		if node.Source != nil {
			name = node.Source.Table.Name
		} else if node.Op == algebra.WithScan {
			name = node.Subs[1][0].Column.Name
		}
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return cmp.Or(strings.Join(names, ", "), "a subquery")
}
