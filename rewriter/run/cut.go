package run

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/plan"
)

// Cut gives the steps of a plan, in an order in which they can run.
func Cut(c *catalog.Catalog, p *plan.Plan) ([]*Step, error) {
	k := newCutter(c.Network.Via, freePrefix(p.Query.Root))
	err := k.cut(p)
	return k.steps, err
}

type cutter struct {
	via    string
	plan   *plan.Plan
	prefix string // of the temporary tables' names
	tables int    // how many have been named
	steps  []*Step
	stored map[*algebra.Rel]shipment
	alike  map[string]*Step
	shapes *algebra.Shapes
	sent   map[*plan.Node]delivery
	// apart has the nodes that are yet to become steps although they are not shipped.
	apart map[*plan.Node]bool
	err   error

	// measuring says that the plan may yet be changed, and held which of its fragments are the rows of earlier steps.
	measuring bool
	held      heldRows
}

func newCutter(via, prefix string) *cutter {
	return &cutter{
		via: via, prefix: prefix, stored: map[*algebra.Rel]shipment{}, alike: map[string]*Step{},
		shapes: algebra.NewShapes(), sent: map[*plan.Node]delivery{},
	}
}

func (k *cutter) cut(p *plan.Plan) error {
	k.plan = p
	source, hops := origin(p.Root)
	if k.apart = map[*plan.Node]bool{}; !k.measuring {
		maps.Copy(k.apart, partsThatMaySuffice(source))
		markReducedSubqueries(source, k.apart)
	}
	last := k.newStep(source, k.local(source), p.Query.Output)
	last.Hops = hops
	k.add(last)
	return k.err
}

// freePrefix gives a beginning that no table of the plan has, since a temporary table would hide it.
func freePrefix(root *algebra.Rel) string {
	prefix := "_"
	for r := range root.All() {
		for r.Fragment != nil && isNumbered(site.TableOf(r.Fragment).Name, prefix) {
			prefix += "_"
		}
	}
	return prefix
}

// isNumbered reports whether a table's name is a number after at least as many underscores as the prefix has.
func isNumbered(name []string, prefix string) bool {
	last := name[len(name)-1]
	_, err := strconv.Atoi(strings.TrimLeft(last, "_"))
	return err == nil && strings.HasPrefix(last, prefix)
}

// origin follows a chain of shipments back to the operator whose rows they carry. The sites on the way store nothing.
func origin(n *plan.Node) (source *plan.Node, hops []Hop) {
	for ; n.Rel.Op == algebra.Ship; n = n.Inputs[0] {
		hops = append(hops, Hop{n.Inputs[0].Site, n.Site})
	}
	slices.Reverse(hops)
	return n, hops
}

// route gives the hops between two sites.
func (k *cutter) route(from, to string) []Hop {
	if k.via == "" || k.via == from || k.via == to {
		return []Hop{{from, to}}
	}
	return []Hop{{from, k.via}, {k.via, to}}
}

// local gives a node's tree, having made steps of all that its site does not compute itself.
func (k *cutter) local(n *plan.Node) *algebra.Rel {
	switch {
	case n.Rel.Op == algebra.Ship:
		return k.ship(origin(n))
	case k.apart[n]:
		delete(k.apart, n)
		return k.receive(k.whole(n, k.local(n)), nil)
	case k.held[n.Rel.Fragment] != nil:
		r := algebra.NewShip(n.Site, n.Rel)
		k.stored[r] = shipment{k.held[n.Rel.Fragment], n.Rel.Source.Columns}
		return r
	case len(n.Inputs) == 0:
		return n.Rel
	}
	inputs := make([]*algebra.Rel, len(n.Inputs))
	for i, input := range n.Inputs {
		inputs[i] = k.local(input)
	}
	for i, input := range n.Inputs {
		if input.Site != n.Site {
			k.fetch(n, inputs, i)
		}
	}
	return n.Rel.With(n.Rel.Subs, inputs...)
}

// whole makes a step that returns all of a tree's columns, in no order.
func (k *cutter) whole(n *plan.Node, r *algebra.Rel) *Step {
	return k.newStep(n, algebra.NewShip(n.Site, r), named(sortedColumns(r)))
}

// named gives columns names that differ, in any letter case.
func named(columns []*algebra.Column) []algebra.Output {
	const longest = 50
	outputs, taken := make([]algebra.Output, len(columns)), map[string]bool{}
	for i, c := range columns {
		base := c.Name
		if base == "" || base == "?column?" || len(base) > longest {
			base = "value"
		}
		name := base
		for n := 2; taken[strings.ToLower(name)]; n++ {
			name = base + "_" + strconv.Itoa(n)
		}
		outputs[i], taken[strings.ToLower(name)] = algebra.Output{Name: name, Column: c}, true
	}
	return outputs
}

func (k *cutter) newStep(n *plan.Node, root *algebra.Rel, outputs []algebra.Output) *Step {
	s := &Step{Site: n.Site, Rows: n.Rows, Bytes: n.Bytes, Cost: localCost(n), root: root, outputs: outputs, stored: k.stored}
	for _, output := range outputs {
		s.Table.Columns = append(s.Table.Columns, site.Column{Name: output.Name, Type: output.Column.Type.Unbounded()})
	}
	var find func(r *algebra.Rel)
	find = func(r *algebra.Rel) {
		if from, shipped := k.stored[r]; !shipped {
			for _, input := range r.Inputs {
				find(input)
			}
		} else if !slices.Contains(s.Inputs, from.step) {
			s.Inputs = append(s.Inputs, from.step)
		}
	}
	find(root)
	return s
}

func localCost(n *plan.Node) float64 {
	if n.Rel.Op == algebra.Ship {
		return 0
	}
	cost := n.Own
	for _, input := range n.Inputs {
		if input.Site == n.Site {
			cost += localCost(input)
		}
	}
	return cost
}

func (k *cutter) add(s *Step) {
	k.steps, s.routes = append(k.steps, s), s.findRoutes()
	s.Number, k.tables = len(k.steps), k.tables+1
	s.Table.Name, s.Table.Temporary = []string{k.prefix + strconv.Itoa(k.tables)}, true
}

// share adds a step unless there is one like it, and sends the rows of whichever stays over some hops.
func (k *cutter) share(s *Step, hops []Hop) *Step {
	text, err := s.SQL(sqlgen.Options{Compact: true})
	k.err = cmp.Or(k.err, err)
	key := fmt.Sprintf("%q %v %p %s", s.Site, s.types(), s.Keys, text)
	// Two calls of a volatile function are two values, unless they define the same column.
	if twin := k.alike[key]; twin != nil && (!s.isVolatile() || slices.Equal(twin.outputs, s.outputs)) {
		s = twin
	} else {
		k.alike[key] = s
		k.add(s)
		if len(s.outputs) == 0 {
			s.Table.Columns = []site.Column{{Name: "one", Type: algebra.Integer}}
		}
	}
	s.Hops = addHops(s.Hops, hops)
	return s
}

func addHops(hops, more []Hop) []Hop {
	for _, hop := range more {
		if !slices.Contains(hops, hop) {
			hops = append(hops, hop)
		}
	}
	return hops
}

// receive gives the tree that stands for a step's rows where they arrive.
func (k *cutter) receive(s *Step, hops []Hop) *algebra.Rel {
	r, columns := algebra.NewShip(s.Site, s.root), make([]*algebra.Column, len(s.outputs))
	for i, output := range s.outputs {
		columns[i] = output.Column
	}
	k.stored[r] = shipment{k.share(s, hops), columns}
	return r
}
