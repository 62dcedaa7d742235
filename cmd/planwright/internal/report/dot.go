package report

import (
	"fmt"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
)

const longestNodeLabel = 80

var siteFills = [...]string{"#cfe8f3", "#d9f0d3", "#fde0c5", "#e7d4e8", "#fff3b0", "#f9d5d8", "#d5ede8", "#e3e3e3"}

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
	fills  map[string]string
	nodes  int
}

// planGraph draws a plan for Graphviz: a colour for each site, and heavy arrows where rows cross the network.
func planGraph(id string, p *plan.Plan) string {
	g := &graph{labels: notation.NewLabels(p.Query.Root), unit: p.Unit, fills: map[string]string{}}
	fmt.Fprintf(g, "digraph %s {\n  label=%s;\n  ordering=out;\n", dotString(id), dotString(summary(p)))
	g.WriteString("  node [shape=box, style=\"rounded,filled\", fontname=Helvetica];\n  edge [dir=back, fontname=Helvetica];\n")
	g.add(p.Root)
	return g.String() + "}\n"
}

// add writes n and what is below it, and gives n's number.
func (g *graph) add(n *plan.Node) int {
	id := g.nodes
	g.nodes++
	if g.fills[n.Site] == "" {
		g.fills[n.Site] = siteFills[len(g.fills)%len(siteFills)]
	}
	title := clip(g.labels.Operator(n.Rel), longestNodeLabel)
	if n.Shared {
		title += " (shared)"
	}
	facts := fmt.Sprintf("%s: %s, %s, cost %s", n.Site, counted(n.Rows, "row"), size(n.Bytes), Cost(n.Own, g.unit))
	fmt.Fprintf(g, "  n%d [label=%s, fillcolor=%q];\n", id, dotString(title, facts), g.fills[n.Site])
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
