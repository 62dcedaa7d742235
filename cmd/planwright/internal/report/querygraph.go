package report

import (
	"fmt"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/querygraph"
)

// arrows has an edge's attribute by whether it points at its first end, and at its second.
var arrows = map[[2]bool]string{{true, false}: ", dir=back", {false, true}: ", dir=forward", {true, true}: ", dir=both"}

// QueryGraph draws a query's graph for Graphviz. Its solid edges alone are the join graph; dashed ones go to the result.
func QueryGraph(id string, g *querygraph.Graph) string {
	label := func(lines ...string) string {
		clipped := make([]string, len(lines))
		for i, line := range lines {
			clipped[i] = clip(line, longestNodeLabel)
		}
		return dotString(clipped...)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "graph %s {\n  node [shape=box, style=rounded, fontname=Helvetica];\n  edge [fontname=Helvetica];\n", dotString(id))
	b.WriteString("  result [shape=ellipse];\n")
	for i, v := range g.Vertices {
		fmt.Fprintf(&b, "  t%d [label=%s];\n", i, label(append([]string{vertexName(v)}, v.Filters...)...))
		if v.Outputs != nil {
			fmt.Fprintf(&b, "  t%d -- result [style=dashed, label=%s];\n", i, label(strings.Join(v.Outputs, ", ")))
		}
	}
	for i, e := range g.Edges {
		lines := e.Conditions
		if e.Kind != querygraph.Inner {
			lines = append([]string{string(e.Kind) + " join"}, lines...)
		}
		if len(e.Ends) == 2 {
			fmt.Fprintf(&b, "  t%d -- t%d [label=%s%s];\n", e.Ends[0], e.Ends[1], label(lines...), arrows[[2]bool{e.PointsAt(e.Ends[0]), e.PointsAt(e.Ends[1])}])
			continue
		}
		fmt.Fprintf(&b, "  c%d [shape=plain, label=%s];\n", i, label(lines...))
		for _, end := range e.Ends {
			look := ""
			if e.PointsAt(end) {
				look = " [dir=back]"
			}
			fmt.Fprintf(&b, "  t%d -- c%d%s;\n", end, i, look)
		}
	}
	return b.String() + "}\n"
}

func vertexName(v querygraph.Vertex) string {
	if v.Alias == v.Table {
		return v.Table
	}
	return v.Table + " " + v.Alias
}
