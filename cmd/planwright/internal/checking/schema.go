package checking

import (
	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rules"
)

// Options are those for loading packs that are to be checked. The catalog may be nil.
func Options(cat *catalog.Catalog) rules.Options {
	if cat == nil {
		return rules.Options{Partial: true}
	}
	return rules.Options{Partial: true, Schema: cat}
}

// Unchecked warns of each declaration that needs a catalog, and had none.
func Unchecked(set *rules.Set, catalogIsBroken bool) (found diag.List) {
	for _, rule := range set.Unbound {
		reason, hint := "there is no catalog", "name one with -c FILE"
		if catalogIsBroken {
			reason, hint = "the catalog has mistakes", ""
		}
		warning := rule.Source.Errorf(rule.Syntax.Name.Pos, "%s was not checked, since it names a table and %s", rule.Name, reason)
		warning.Warning, warning.Hint = true, hint
		found = append(found, warning)
	}
	return found
}

// Policies tries each on every table, since only then is it known whether its query fits. One that is for none guards nothing.
func Policies(set *rules.Set, cat *catalog.Catalog) (found diag.List) {
	if cat == nil || len(set.Policies) == 0 {
		return nil
	}
	model, err := costfns.Load(costfns.Options{Operators: set.Operators})
	if err != nil {
		return Findings(set.Policies[0].File, err)
	}
	for _, policy := range set.Policies {
		covered, err := tablesCovered(set, policy, cat, model)
		if found = append(found, Findings(policy.File, err)...); err == nil && covered == 0 {
			warning := policy.Source.Errorf(policy.Syntax.Name.Pos, "%s is for no table of the catalog", policy.Name)
			warning.Warning, found = true, append(found, warning)
		}
	}
	return found
}

func tablesCovered(set *rules.Set, policy *rules.Rule, cat *catalog.Catalog, model *costfns.Model) (n int, err error) {
	defer formula.Recover(&err)
	for _, t := range cat.Tables {
		columns := &algebra.Columns{}
		if set.NewMachine(columns, model.NewEstimator()).Fire(policy, algebra.NewGlobal(algebra.NewSource(columns, t, t.Name))) != nil {
			n++
		}
	}
	return n, nil
}
