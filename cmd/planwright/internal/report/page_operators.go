package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/trace"
)

// planView is a plan as a tree, beside a list of its operators.
type planView struct {
	*plan.Plan
	Summary, Words string
	// Sites are those that it uses, in the catalog's order.
	Sites     []siteView
	Operators []*operatorView
	// Dearest is the operator that stands open at first.
	Dearest int
	Tree    treePicture

	palette     palette
	labels      *notation.Labels
	shapes      *algebra.Shapes
	derivations map[*plan.Node]trace.Derivation
	lets        map[string]costfns.Let
}

type siteView struct {
	Name string
	Hue  int
}

// LongestSite gives the width of the sites' names, in characters.
func (v *planView) LongestSite() (width int) {
	for _, site := range v.Sites {
		width = max(width, uniseg.StringWidth(site.Name))
	}
	return width
}

// operatorView is an operator as a line that opens, and as a box of the tree.
type operatorView struct {
	*plan.Node
	Index, Depth int
	At           siteView
	Label, Chain string
	IsShip       bool
	// Share is its part of the plan's cost, in percent.
	Share float64
	Terms []termView
	// First is the operator that does the work of a shared one, if that is drawn.
	First  *operatorView
	inputs []*operatorView
}

// termView is a part of a cost, with the `let`s that it reads apart from its other inputs.
type termView struct {
	plan.Part
	Lets  []letView
	Given []plan.Input
}

type letView struct{ Name, Formula, Value string }

func newPlanView(p *plan.Plan, derivations map[*plan.Node]trace.Derivation, sites palette, lets map[string]costfns.Let) *planView {
	v := &planView{
		Plan: p, Summary: summary(p), Words: inWords(p), palette: sites,
		labels: notation.NewLabels(p.Query.Root), shapes: algebra.NewShapes(), derivations: derivations, lets: lets,
	}
	v.Tree = newTreePicture(v.add(p.Root, 0))
	v.Dearest = slices.MaxFunc(v.Operators, func(a, b *operatorView) int { return cmp.Compare(a.Share, b.Share) }).Index
	for _, name := range v.palette {
		if slices.ContainsFunc(v.Operators, func(o *operatorView) bool { return o.Site == name }) {
			v.Sites = append(v.Sites, v.site(name))
		}
	}
	return v
}

func (v *planView) site(name string) siteView { return siteView{name, v.palette.hue(name)} }

func (v *planView) add(n *plan.Node, depth int) *operatorView {
	o := &operatorView{
		Node: n, Index: len(v.Operators), Depth: depth, Label: v.labels.Operator(n.Rel), At: v.site(n.Site),
		Chain: newDerivationRecord(v.derivations[n]).chain(), IsShip: n.Rel.Is(algebra.Ship),
	}
	if o.IsShip {
		o.Label = "ship " + n.Inputs[0].Site + " → " + n.Site
	}
	if v.Operators = append(v.Operators, o); n.Shared {
		o.First = v.first(o)
		return o
	}
	if v.Cost > 0 {
		o.Share = min(100*max(n.Own, 0)/v.Cost, 100)
	}
	for _, part := range n.Parts {
		o.Terms = append(o.Terms, v.term(part))
	}
	for _, input := range n.Operands() {
		o.inputs = append(o.inputs, v.add(input, depth+1))
	}
	return o
}

// first finds the earlier operator that has a shared one's rows at its site.
func (v *planView) first(shared *operatorView) *operatorView {
	shape := func(n *plan.Node) uint64 {
		for n.Rel.Is(algebra.Ship) {
			n = n.Inputs[0]
		}
		return v.shapes.Of(n.Rel)
	}
	for _, o := range v.Operators {
		if !o.Shared && o.Site == shared.Site && o.IsShip == shared.IsShip && shape(o.Node) == shape(shared.Node) {
			return o
		}
	}
	return nil
}

func (v *planView) term(part plan.Part) termView {
	t := termView{Part: part}
	for _, in := range part.Inputs {
		let, isLet := v.lets[in.Name]
		if !isLet {
			t.Given = append(t.Given, in)
			continue
		}
		value := number(in.Value)
		if let.IsCondition {
			value = strconv.FormatBool(in.Value != 0)
		}
		t.Lets = append(t.Lets, letView{in.Name, strings.TrimSpace(let.Formula), value})
	}
	return t
}
