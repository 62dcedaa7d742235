package rules

import "testing"

func TestEachStandardRuleCompiles(t *testing.T) {
	set, err := Load(Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range set.All() {
		if b := rule.body(); b.warnings != nil || b.slots > standardSlots {
			t.Errorf("%s has %d slots, and the warnings %v", rule.Name, b.slots, b.warnings)
		}
	}
}
