package report

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
)

const (
	// An operator's text is cut to fit the screen, within these bounds. The algebra format has it whole.
	shortestLabel, longestLabel = 40, 200
	// deepestBranch keeps the drawing of a deep plan linear in its size.
	deepestBranch = 80
)

// figures are the cells before an operator: site, rows, bytes, and its cost without and with its inputs.
type figures [5]string

type treeRow struct {
	figures
	branch, label string
	ink           ink
}

type treeDrawing struct {
	labels *notation.Labels
	unit   string
	rows   []treeRow
}

// planTree draws a plan with an operator on each line. The figures come first, so that they line up however long the
// operators are.
func planTree(style Style, p *plan.Plan) string {
	d := treeDrawing{labels: notation.NewLabels(p.Query.Root), unit: p.Unit}
	d.rows = []treeRow{{figures: figures{"site", "rows", "bytes", "cost", "total"}, label: "operator", ink: faint}}
	d.add(p.Root, "", "", 0)

	var widths [len(figures{})]int
	for _, row := range d.rows {
		for i, cell := range row.figures {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	var b strings.Builder
	sites := palette(style.Sites)
	for n, row := range d.rows {
		used := uniseg.StringWidth(row.branch)
		for i, cell := range row.figures {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
			used += widths[i] + 2
			if i > 0 {
				b.WriteString(padding + style.paint(row.ink, cell) + "  ")
				continue
			}
			siteInk := row.ink
			if n > 0 {
				siteInk = siteInks[sites.number(cell)%len(siteInks)]
			}
			b.WriteString(style.paint(siteInk, upright(cell)) + padding + "  ")
		}
		room := longestLabel
		if style.Width > 0 {
			room = max(style.Width-used, shortestLabel)
		}
		b.WriteString(style.paint(faint, row.branch) + style.paint(row.ink, clip(row.label, room)) + "\n")
	}
	if p.Bounded != nil {
		b.WriteString(style.paint(faint, "bounds that cut the search: "+strings.Join(p.Bounded, ", ")) + "\n")
	}
	return b.String() + style.paint(bold, summary(p)) + "\n"
}

// add draws n after branch, and its inputs after indent.
func (d *treeDrawing) add(n *plan.Node, branch, indent string, depth int) {
	row := treeRow{figures: d.figures(n), branch: branch, label: d.labels.Operator(n.Rel)}
	switch {
	case n.Shared && n.Rel.Is(algebra.Ship):
		row.label, row.ink = route(n)+" (shared: sent once)", faint
	case n.Shared:
		row.label, row.ink = row.label+" (shared: computed once)", faint
	case n.Rel.Is(algebra.Ship):
		row.label, row.ink = route(n), shipping
	case n.Sent != plan.Traffic{}:
		row.label, row.ink = row.label+" SENDS "+traffic(n.Sent), shipping
	}
	row.label = printable(row.label)
	d.rows = append(d.rows, row)
	if n.Shared {
		return
	}
	drawn, folded := fold(n.Operands())
	for i := range len(drawn) + len(folded) {
		fork, stem := "├─ ", "│  "
		if i == len(drawn)+len(folded)-1 {
			fork, stem = "└─ ", "   "
		}
		if depth >= deepestBranch {
			fork, stem = fmt.Sprintf("(depth %d) ", depth+1), ""
		}
		if i < len(drawn) {
			d.add(drawn[i], indent+fork, indent+stem, depth+1)
		} else {
			d.addFolded(folded[i-len(drawn)], indent+fork)
		}
	}
}

// addFolded draws inputs that are alike as one line, with their figures added up.
func (d *treeDrawing) addFolded(alike []*plan.Node, branch string) {
	sum := plan.Node{Site: alike[0].Site}
	for _, n := range alike {
		sum.Rows, sum.Bytes, sum.Own, sum.Cost = sum.Rows+n.Rows, sum.Bytes+n.Bytes, sum.Own+n.Own, sum.Cost+n.Cost
	}
	row := treeRow{d.figures(&sum), branch, fmt.Sprintf("… %s more alike: %s", number(float64(len(alike))), alike[0].Rel.Op.Name), faint}
	if alike[0].Rel.Is(algebra.Ship) {
		row.label, row.ink = strings.TrimSuffix(row.label, "ship")+"SHIP ══▶ "+printable(sum.Site), shipping
	}
	d.rows = append(d.rows, row)
}

func (d *treeDrawing) figures(n *plan.Node) figures {
	return figures{printable(n.Site), number(n.Rows), size(n.Bytes), OwnCost(n, d.unit), Cost(n.Cost, d.unit)}
}

// OwnCost gives what an operator adds to its plan, which is nothing if an earlier one has paid for its rows.
func OwnCost(n *plan.Node, unit string) string {
	if n.Shared {
		return Cost(0, unit)
	}
	return Cost(n.Own, unit)
}

func route(ship *plan.Node) string {
	return "SHIP " + upright(ship.Inputs[0].Site) + " ══▶ " + upright(ship.Site)
}

func traffic(t plan.Traffic) string {
	return fmt.Sprintf("%s (%s, %s)", size(t.Bytes), counted(t.Rows, "row"), counted(t.Messages, "message"))
}

// summary is a plan in one line.
func summary(p *plan.Plan) string {
	shipped := "nothing"
	if p.Shipped != (plan.Traffic{}) {
		shipped = traffic(p.Shipped)
	}
	text := fmt.Sprintf("cost %s under %s: %s at %s, ships %s",
		Cost(p.Cost, p.Unit), p.Model, counted(p.Root.Rows, "row"), p.Root.Site, shipped)
	if p.Search.Strategy != "" && !p.Search.Complete {
		text += "; the " + p.Search.Strategy + " search was not complete"
	}
	return printable(text)
}
