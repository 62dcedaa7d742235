package report

import (
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
)

// The values of --format.
const (
	Text    = "text"
	JSON    = "json"
	Algebra = "algebra"
	DOT     = "dot"
	SQL     = "sql"
	HTML    = "html"
	Graph   = "graph"
)

// PlanFormats are the formats of a plan, the default first.
var PlanFormats = []string{Text, JSON, Algebra, SQL, DOT, HTML, Graph}

// Plan renders an item's plan in one of [PlanFormats] other than those of [Script], [PlanPage] and [QueryGraph].
func Plan(format string, style Style, item input.Item, p *plan.Plan) (string, error) {
	switch format {
	case JSON:
		return Line(newPlanRecord(item, p))
	case Algebra:
		return titled(item, Style{}, notation.Print(p.Query)+"\n"), nil
	case DOT:
		return planGraph(item.ID, p, style.Sites), nil
	}
	return titled(item, style, planTree(style, p)+alternativesTable(p)), nil
}

// titled sets a result apart from its neighbours, under its ID as a comment.
func titled(item input.Item, style Style, text string) string {
	if item.Alone {
		return text
	}
	return style.paint(bold, "-- "+printable(item.ID)) + "\n" + text + "\n"
}
