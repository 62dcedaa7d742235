package rules

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

var update = flag.Bool("update", false, "rewrite "+referencePath)

const referencePath = "../docs/reference.md"

func TestReferenceIsCurrent(t *testing.T) {
	set, err := Load(Options{})
	if err != nil {
		t.Fatal(err)
	}
	var page referencePage
	page.section("# Reference", "The operators, functions and standard rules of the [rule language](language.md). This page is "+
		"generated from the code\nby `go test ./rules -run Reference -update`.\n\n"+
		"[Operators](#operators) · [Functions](#functions) · [Standard rules](#standard-rules) · [Standard lints](#standard-lints)")
	page.operators(set)
	page.functions(t)
	proved, err := os.ReadFile("internal/prove/testdata/proved.txt")
	if err != nil {
		t.Fatal(err)
	}
	page.rules(set, strings.Fields(string(proved)))
	page.lints(set)
	if *update {
		if err := os.WriteFile(referencePath, []byte(page.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	saved, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(saved), "\r\n", "\n") != page.String() {
		t.Error("docs/reference.md is out of date: run go test ./rules -run Reference -update")
	}
}

// referencePage builds the Markdown.
type referencePage struct{ strings.Builder }

func (p *referencePage) section(heading, text string, columns ...string) {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
	if p.WriteString(heading + "\n"); text != "" {
		p.WriteString("\n" + text + "\n")
	}
	if len(columns) > 0 {
		p.WriteString("\n")
		p.row(columns...)
		p.WriteString(strings.Repeat("|---", len(columns)) + "|\n")
	}
}

func (p *referencePage) row(cells ...string) {
	for _, cell := range cells {
		p.WriteString("| " + strings.ReplaceAll(strings.Join(strings.Fields(cell), " "), "|", `\|`) + " ")
	}
	p.WriteString("|\n")
}

func code(text string) string {
	return "`" + strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "( ", "(") + "`"
}

// prose keeps the stars and angle brackets of a comment from being taken for markup.
func prose(doc string) string {
	parts := strings.Split(doc, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer("*", `\*`, "<", `\<`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

func (p *referencePage) operators(set *Set) {
	p.section("## Operators", "")
	p.section("### Over relations", "The [notation](notation.md) shows how their subscripts are written in a tree.", "Operator", "Gives")
	for _, op := range algebra.Operators() {
		if !op.Scalar && op != algebra.Group {
			p.row(code(Signature(op)), prose(op.Doc))
		}
	}
	p.section("### Over scalars", "A pattern matches these, and `is(x, \"name\")` tests for one.", "Operator", "Is")
	for _, op := range algebra.Operators() {
		if op.Scalar {
			p.row(code(Signature(op)), prose(op.Doc))
		}
	}
	p.section("### Physical", "", "Operator", "Implements", "How")
	doc := ""
	for _, op := range set.Operators {
		if op.Doc != "" { // one comment serves a run of declarations
			doc = op.Doc
		}
		p.row(code(Signature(op)), code(op.Logical().Name), prose(doc))
	}
}

func (p *referencePage) functions(t *testing.T) {
	var builtins []string
	for _, name := range formula.Builtins() {
		builtins = append(builtins, code(name))
	}
	p.section("## Functions", "Beside these, [expressions](language.md#expressions) have "+strings.Join(builtins, ", ")+
		".\nA scalar passes for a list of one.")
	unlisted := len(Functions()) + len(formula.Mathematics())
	for _, group := range []struct {
		heading   string
		functions []formula.Function
	}{
		{"Columns and trees", columnFunctions()},
		{"Scalars and lists", scalarFunctions()},
		{"Types and literals", literalFunctions()},
		{"Names and sort keys", nameFunctions()},
		{"Joins as they are written", fromFunctions()},
		{"What is known of rows", logicFunctions()},
		{"Equal columns and keys", equalityFunctions()},
		{"Storage and estimates", storageFunctions()},
		{"Numbers", formula.Mathematics()},
		{"Aggregates in two stages", splits{}.functions()},
	} {
		p.section("### "+group.heading, "", "Function", "Sorts", "Gives")
		for _, f := range group.functions {
			sorts := make([]string, len(f.Params))
			for i, sort := range f.Params {
				sorts[i] = string(sort)
			}
			p.row(code(f.Signature), strings.Join(sorts, ", ")+" → "+string(f.Result), prose(f.Doc))
			unlisted--
		}
	}
	if unlisted != 0 {
		t.Errorf("%d functions are under no heading of the reference", unlisted)
	}
	p.section("### Helpers of the standard packs", "Any pack may call these, or declare its own under the same name.", "Helper", "Pack", "Is")
	for _, file := range standardFiles() {
		for _, decl := range file.Decls {
			if decl.Fn != nil {
				p.row(code(helperSignature(decl.Fn)), packName(file), code(decl.Fn.Body.Text))
			}
		}
	}
}

func helperSignature(fn *dsl.Fn) string {
	params := make([]string, len(fn.Params))
	for i, param := range fn.Params {
		params[i] = param.Text
	}
	return fmt.Sprintf("%s(%s)", fn.Name.Text, strings.Join(params, ", "))
}

func (p *referencePage) rules(set *Set, proved []string) {
	p.section("## Standard rules", "They are listed in the order in which they are tried. `planwright rules NAME` shows one in full. The "+
		"examples read the\n[example catalog](checking.md#examples). A rule with ✓ is [proved](proofs.md).")
	pack := ""
	for _, rule := range set.Rules {
		if rule.Pack != pack {
			pack = rule.Pack
			heading := fmt.Sprintf("### [%s](../rules/packs/%[1]s.rules)", pack)
			p.section(heading, prose(openingComment(rule.Source)), "Rule", "Phase", "Why it holds", "Example")
		}
		shown := ""
		if examples := rule.Syntax.Examples; len(examples) > 0 {
			shown = code(examples[0].Before.Text) + "<br>⇒ " + code(examples[0].After.Text)
		}
		name := code(rule.Name)
		if slices.Contains(proved, rule.Name) {
			name += " ✓"
		}
		p.row(name, rule.Phase, prose(rule.Doc), shown)
	}
}

func (p *referencePage) lints(set *Set) {
	p.section("## Standard lints", "They are in [lints.rules](../rules/packs/lints.rules). [Lints](lints.md) says how to run them.", "Lint", "Why", "Message")
	for _, lint := range set.Lints {
		p.row(code(lint.Name), prose(lint.Doc), code(lint.Syntax.Message.Text))
	}
}

func openingComment(file *dsl.File) string {
	var lines []string
	for line := range strings.Lines(file.Source.Text) {
		text, isComment := strings.CutPrefix(line, "//")
		if !isComment {
			break
		}
		lines = append(lines, strings.TrimSpace(text))
	}
	return strings.Join(lines, "\n")
}
