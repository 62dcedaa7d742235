package report

import (
	"fmt"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
)

const longestNodeLabel = 80

// dotEscapes keep a user's text from ending a string, or being read as one of Graphviz's escapes or entities.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// dotString quotes lines of text as one label.
func dotString(lines ...string) string {
	for i, line := range lines {
		lines[i] = dotEscapes.Replace(printable(line))
	}
	return `"` + strings.Join(lines, `\n`) + `"`
}

type graph struct {
	strings.Builder
	labels *notation.Labels
	unit   string
	sites  palette
	nodes  int
}

// planGraph draws a plan for Graphviz: a colour for each site, and heavy arrows where rows cross the network.
func planGraph(id string, p *plan.Plan, sites palette) string {
	g := &graph{labels: notation.NewLabels(p.Query.Root), unit: p.Unit, sites: sites}
	fmt.Fprintf(g, "digraph %s {\n  label=%s;\n  ordering=out;\n", dotString(id), dotString(summary(p)))
	g.WriteString("  node [shape=box, style=\"rounded,filled\", fontname=Helvetica];\n  edge [dir=back, fontname=Helvetica];\n")
	g.add(p.Root)
	return g.String() + "}\n"
}

// add writes n and what is below it, and gives n's number.
func (g *graph) add(n *plan.Node) int {
	id := g.nodes
	g.nodes++
	title, cost := clip(g.labels.Operator(n.Rel), longestNodeLabel), "cost "+Cost(n.Own, g.unit)
	if n.Shared {
		title, cost = title+" (shared)", "paid for once"
	}
	facts := fmt.Sprintf("%s: %s, %s, %s", upright(n.Site), counted(n.Rows, "row"), size(n.Bytes), cost)
	fmt.Fprintf(g, "  n%d [label=%s, fillcolor=\"%.3f 0.2 0.97\"];\n", id, dotString(title, facts), float64(g.sites.hue(n.Site))/360)
	for _, input := range n.Operands() {
		look := ""
		switch {
		case n.Shared && n.Rel.Is(algebra.Ship):
			look = " [style=dashed]"
		case input.Site != n.Site:
			look = fmt.Sprintf(" [penwidth=3, color=\"#d95f02\", label=%s]", dotString(" "+size(n.Sent.Bytes)))
		}
		below := g.add(input)
		fmt.Fprintf(g, "  n%d -> n%d%s;\n", id, below, look)
	}
	return id
}
