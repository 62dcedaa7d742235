package example_test

import (
	"testing"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/example"
)

func load(t *testing.T, options rules.Options) (*rules.Set, *costfns.Model) {
	t.Helper()
	set, err := rules.Load(options)
	if err != nil {
		t.Fatal(err)
	}
	model, err := costfns.Load(costfns.Options{Operators: set.Operators})
	if err != nil {
		t.Fatal(err)
	}
	return set, model
}

func TestBuiltInCatalogHasNoFindings(t *testing.T) {
	if found := example.Catalog().Check(); len(found) > 0 {
		t.Error(found)
	}
}

func TestEveryStandardRuleHasACommentAndAnExampleThatHolds(t *testing.T) {
	set, model := load(t, rules.Options{})
	for _, rule := range set.Rules {
		if rule.Doc == "" {
			t.Errorf("%s has no comment", rule.Name)
		}
		if len(rule.Syntax.Examples) == 0 {
			t.Errorf("%s has no example: add one, and this test tells what the rule makes of its first side", rule.Name)
		}
		if found := example.Check(set, rule, nil, model); len(found) > 0 {
			t.Error(found)
		}
	}
}
