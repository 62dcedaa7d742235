package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
)

type alternativeRecord struct {
	Cost    float64       `json:"cost"`
	Shipped trafficRecord `json:"shipped"`
	Words   string        `json:"words"`
	Plan    nodeRecord    `json:"plan"`
}

func alternativeRecords(p *plan.Plan) (records []alternativeRecord) {
	for _, other := range p.Alternatives {
		tree := newNodeRecord(notation.NewLabels(other.Query.Root), other.Root)
		records = append(records, alternativeRecord{other.Cost, trafficRecord(other.Shipped), inWords(other), tree})
	}
	return records
}

// inWords says what a plan ships where.
func inWords(p *plan.Plan) string { return movesInWords(p.Moves(), p.Root.Site) }

func movesInWords(all []plan.Move, site string) string {
	var moves []string
	for _, m := range all {
		moves = append(moves, m.String())
	}
	if moves == nil {
		return "do everything at " + site
	}
	return strings.Join(moves, "; ")
}

// alternativesTable lists a plan's alternatives, or is empty if none were asked for.
func alternativesTable(p *plan.Plan) string {
	if p.Alternatives == nil {
		return ""
	}
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\n#\tcost\tshipped\tmessages\tstrategy")
	for i, other := range p.Alternatives {
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n",
			i+1, Cost(other.Cost, other.Unit), size(other.Shipped.Bytes), number(other.Shipped.Messages), printable(inWords(other)))
	}
	table.Flush()
	return b.String()
}
