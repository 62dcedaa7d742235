package rules_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rules"
)

const tables = `
tables:
  t: {columns: {a: {type: integer}, b: {type: integer}}, key: [a]}
  u: {columns: {c: {type: integer}}}
`

// TestFiles takes a pack as the input of each command. "load [disable=GLOB]" prints the findings, or the pack's rules.
// "optimize" has a query as its first line, and prints the error or the plan's operators, with no standard rewrites.
func TestFiles(t *testing.T) {
	c, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: tables}, ".")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"testdata/findings", "testdata/firing"} {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "load" {
				return load(d)
			}
			query, pack, _ := strings.Cut(d.Input, "\n")
			o, err := rewriter.New(rewriter.Config{Catalog: c, Bare: true, RuleSources: []diag.Source{{Name: "my.rules", Text: pack}}})
			if err != nil {
				return err.Error()
			}
			found, err := o.Optimize(t.Context(), query)
			if err != nil {
				return err.Error()
			}
			var operators []string
			for node := range found.Root.All() {
				operators = append(operators, node.Rel.Op.Name)
			}
			return strings.Join(operators, " ")
		})
	}
}

func load(d *datadriven.TestData) string {
	options := rules.Options{Sources: []diag.Source{{Name: "my.rules", Text: d.Input}}}
	for _, arg := range d.CmdArgs {
		options.Disable = append(options.Disable, arg.Vals...)
	}
	set, err := rules.Load(options)
	if err != nil {
		return err.Error()
	}
	if len(set.Warnings) > 0 {
		return set.Warnings.Error()
	}
	var out strings.Builder
	for _, rule := range set.Rules {
		if !rule.Standard {
			fmt.Fprintf(&out, "%s.%s in %s, disabled: %v, laws: %d\n", rule.Pack, rule.Name, rule.Phase, rule.Disabled, len(rule.Laws))
		}
	}
	return out.String()
}

func TestStandardPacksHaveNoWarnings(t *testing.T) {
	if set, err := rules.Load(rules.Options{}); err != nil {
		t.Fatal(err)
	} else if len(set.Warnings) > 0 {
		t.Error(set.Warnings)
	}
}

func TestUseReadsEachFileOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"a.rules": "use \"b.rules\"\nrule a in normalize { distinct(r) if never(r) => r }",
		"b.rules": "\ufeffuse \"a.rules\"\r\nfn never(r) = false\r\nrule b in normalize { distinct(r) if never(r) => r }\r\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	set, err := rules.Load(rules.Options{Files: []string{"a.rules", "./b.rules"}})
	if err != nil {
		t.Fatal(err)
	}
	if r := set.Rules; r[0].Pack != "a" || r[1].Pack != "b" || !r[2].Standard {
		t.Errorf("the packs begin %s, %s, %s", r[0].Pack, r[1].Pack, r[2].Pack)
	}
}
