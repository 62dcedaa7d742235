package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/querygraph"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/trace"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"number": number, "size": size, "cost": Cost, "json": Line[stepsView]}
	return template.Must(template.New("page").Funcs(functions).Parse(pageHTML))
})

func renderPage[Data any](name string, data Data) (string, error) {
	var b strings.Builder
	err := pageTemplate().ExecuteTemplate(&b, name, data)
	return b.String(), err
}

// PageStart begins the page that holds a [PageSection] for each query. Its policy lets nothing load, and only its own
// script run.
func PageStart() (string, error) {
	hash := sha256.Sum256([]byte(pageJS))
	return renderPage("start", struct {
		Hash   string
		Style  template.CSS
		Script template.JS
	}{base64.StdEncoding.EncodeToString(hash[:]), template.CSS(pageCSS), template.JS(pageJS)}) //nolint:gosec // both are embedded files
}

// PageEnd ends the page.
const PageEnd = "</body>\n</html>\n"

type section struct {
	ID, Query, Summary, Unit string
	Warnings                 []string
	Sites                    []siteColour
	Operators                []*operatorView
	// Dearest is the operator that stands open at first.
	Dearest int
	Tree    treePicture
	Steps   stepsView
	Graph   graphPicture
}

type siteColour struct{ Name, Colour string }

// operatorView is an operator as a line that opens, and as a box of the tree.
type operatorView struct {
	*plan.Node
	Index, Depth         int
	Label, Colour, Chain string
	IsShip               bool
	// Share is its part of the plan's cost, in percent.
	Share  float64
	inputs []*operatorView
}

// PageSection draws one query: its plan, its rewrites if there is a trace, and its graph.
func PageSection(item input.Item, q *algebra.Query, p *plan.Plan, t *trace.Trace) (string, error) {
	s := &section{
		ID: item.ID, Query: strings.TrimSpace(item.Source.Text), Summary: summary(p), Unit: p.Unit, Warnings: p.Warnings,
		Graph: newGraphPicture(querygraph.Of(q)),
	}
	if t == nil {
		t = trace.New()
	}
	s.Tree = newTreePicture(s.add(p, t, notation.NewLabels(p.Query.Root), p.Root, 0))
	s.Dearest = slices.MaxFunc(s.Operators, func(a, b *operatorView) int { return cmp.Compare(a.Share, b.Share) }).Index
	s.Steps = newStepsView(t)
	return renderPage("section", s)
}

func (s *section) add(p *plan.Plan, t *trace.Trace, labels *notation.Labels, n *plan.Node, depth int) *operatorView {
	v := &operatorView{
		Node: n, Index: len(s.Operators), Depth: depth, Label: labels.Operator(n.Rel), Colour: s.colour(n.Site),
		Chain: newDerivationRecord(t.Derivations[n]).chain(), IsShip: n.Rel.Is(algebra.Ship),
	}
	if v.IsShip {
		v.Label = "ship " + n.Inputs[0].Site + " → " + n.Site
	}
	if p.Cost > 0 && !n.Shared {
		v.Share = min(100*max(n.Own, 0)/p.Cost, 100)
	}
	s.Operators = append(s.Operators, v)
	for _, input := range n.Operands() {
		if !n.Shared {
			v.inputs = append(v.inputs, s.add(p, t, labels, input, depth+1))
		}
	}
	return v
}

func (s *section) colour(site string) string {
	for _, known := range s.Sites {
		if known.Name == site {
			return known.Colour
		}
	}
	s.Sites = append(s.Sites, siteColour{site, siteFills[len(s.Sites)%len(siteFills)]})
	return s.Sites[len(s.Sites)-1].Colour
}
