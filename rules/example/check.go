package example

import (
	"errors"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rules"
)

// Check runs the examples of one of a set's rules, and gives a finding for each that does not hold. They are read as
// by [Before]. The model makes the estimates that the rule asks for.
func Check(set *rules.Set, rule *rules.Rule, cat *catalog.Catalog, model *costfns.Model) (found diag.List) {
	for _, e := range rule.Syntax.Examples {
		err := check(set, rule, e, cat, model)
		if err == nil {
			continue
		}
		var placed *diag.Error
		if !errors.As(err, &placed) {
			placed = rule.Source.Errorf(e.Before.Pos, "%v", err)
		}
		found = append(found, placed)
	}
	return found
}

func check(set *rules.Set, rule *rules.Rule, e *dsl.Example, cat *catalog.Catalog, model *costfns.Model) (err error) {
	defer formula.Recover(&err)
	before, r, err := readBefore(rule, e, cat)
	if err != nil {
		return err
	}
	results := applier{set.NewMachine(before.Columns, model.NewEstimator()), rule}.everywhere(before.Root)
	if len(results) == 0 {
		return rule.Source.Errorf(e.Before.Pos, "%s does not fire on its example", rule.Name)
	}
	isAfter := func(result *algebra.Rel) bool { return result.Op == algebra.Empty }
	if r.tables != nil || !strings.EqualFold(strings.TrimSpace(e.After.Text), algebra.Empty.Name) {
		after, err := r.read(e.After, set.Operators)
		if err != nil {
			return err
		}
		shapes := newShapes(before.Root)
		isAfter = func(result *algebra.Rel) bool {
			if r.readQuery {
				return shapes.ofQuery(result.Unrestricted(), before.Output) == shapes.ofQuery(after.Root, after.Output)
			}
			return shapes.ofResult(result.Unrestricted()) == shapes.ofResult(after.Root)
		}
	}
	if slices.ContainsFunc(results, isAfter) {
		return nil
	}
	differs := rule.Source.Errorf(e.After.Pos, "%s gives something else than its example says", rule.Name)
	differs.Hint = "it gives `" + r.print(before.WithRoot(results[0].Unrestricted())) + "`"
	return differs
}

// print writes a result as the example's sides are written.
func (r *reader) print(q *algebra.Query) string {
	result := q.Root
	if text, err := (sqlgen.Options{}).Print(result, q.Output); r.readQuery && err == nil {
		return strings.NewReplacer("( ", "(", " )", ")").Replace(strings.Join(strings.Fields(text), " "))
	} else if r.tables == nil || r.readQuery {
		return notation.Tree(result)
	}
	return sqlgen.Expression(result.Subs[0][0].Body(), func(c *algebra.Column) string {
		if len(r.tables) > 1 {
			return sqlgen.QuoteName(c.Qualifier) + "." + sqlgen.QuoteName(c.Name)
		}
		return sqlgen.QuoteName(c.Name)
	})
}

// applier finds all that one firing of a rule can make of a tree.
type applier struct {
	machine *rules.Machine
	rule    *rules.Rule
}

func (a applier) everywhere(r *algebra.Rel) (results []*algebra.Rel) {
	if a.rule.IsScalar() {
		results = a.inSubscripts(r)
	} else if slices.Contains(a.rule.Roots, r.Op) {
		results = a.machine.FireAll(a.rule, r, nil)
		for _, result := range results {
			a.machine.Validate(a.rule, r, result)
		}
	}
	for i, input := range r.Inputs {
		for _, next := range a.everywhere(input) {
			results = append(results, r.With(r.Subs, replaced(r.Inputs, i, next)...))
		}
	}
	return results
}

func (a applier) inSubscripts(r *algebra.Rel) (results []*algebra.Rel) {
	for i, list := range r.Subs {
		for _, next := range a.inList(r, list) {
			subs := r.Subs
			subs[i] = next
			results = append(results, r.With(subs, r.Inputs...))
		}
	}
	return results
}

func (a applier) inList(in *algebra.Rel, list algebra.List) (results []algebra.List) {
	for i, x := range list {
		if slices.Contains(a.rule.Roots, x.Op) {
			if next := a.machine.FireScalar(a.rule, in, x); next != nil {
				results = append(results, replaced(list, i, next))
			}
		}
		for _, args := range a.inList(in, x.Args) {
			results = append(results, replaced(list, i, x.WithArgs(args)))
		}
	}
	return results
}

func replaced[S ~[]E, E any](items S, i int, item E) S {
	items = slices.Clone(items)
	items[i] = item
	return items
}
