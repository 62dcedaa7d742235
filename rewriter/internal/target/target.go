package target

import (
	"math"
	"slices"
	"strconv"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules"
)

// Planner stands for the database's, on one query.
type Planner struct {
	Model     *costfns.Model
	Estimator *costfns.Estimator
	Machine   *rules.Machine
	// Methods are the rules that choose physical operators.
	Methods rules.Index
	// Normalize applies the rewrites that the database does by itself.
	Normalize func(*algebra.Rel) *algebra.Rel
	// PageRows is taken for a LIMIT that is not a literal.
	PageRows float64
	// Hopeful takes each special index to serve wherever it may. Otherwise none does.
	Hopeful bool

	scans map[*algebra.Source]*algebra.Rel
	known map[question]float64
	// lookups has each subquery as it is for one outer row.
	lookups map[uint64]*algebra.Rel
}

// demand is the share of a relation's rows that is read. A sort reads all, but what it does not sort by waits for the
// rows that are wanted of it.
type demand struct{ rows, subqueries float64 }

var all = demand{1, 1}

type question struct {
	r *algebra.Rel
	demand
}

// mostArms bounds the arms of an OR that are estimated one by one.
const mostArms = 8

var anySite = &catalog.Site{Speed: 1}

// Work prices a statement.
func (p *Planner) Work(root *algebra.Rel) float64 {
	p.scans, p.known, p.lookups = map[*algebra.Source]*algebra.Rel{}, map[question]float64{}, map[uint64]*algebra.Rel{}
	return p.cost(p.Normalize(p.stored(root)), all)
}

// stored makes each table one fragment, with the indexes that its first has.
func (p *Planner) stored(r *algebra.Rel) *algebra.Rel {
	if r.Op == algebra.Global {
		if t := r.Source.Table; p.scans[r.Source] == nil {
			whole := &algebra.Fragment{Name: t.Name, Table: t, Statistics: t.Statistics}
			for i := range t.Columns {
				whole.Columns = append(whole.Columns, i)
			}
			if len(t.Fragments) > 0 {
				whole.Indexes = t.Fragments[0].Indexes
			}
			scan := algebra.NewScan(r.Source, whole)
			items := slices.Clone(scan.Columns())
			for _, c := range r.Source.System { // a fragment has none, and their values do not matter here
				items = append(items, algebra.Define(c, algebra.Null(c.Type)))
			}
			if p.scans[r.Source] = scan; r.Source.System != nil {
				p.scans[r.Source] = algebra.New(algebra.Project, algebra.Subs{items}, scan)
			}
		}
		return p.scans[r.Source]
	}
	inputs := make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = p.stored(input)
	}
	return r.With(r.Subs, inputs...)
}

// rows takes a lateral subquery's from one look-up, so that it has as many as the join that it stands for.
func (p *Planner) rows(r *algebra.Rel) float64 {
	switch r.Op {
	case algebra.Project, algebra.Sort, algebra.Window, algebra.ApplyScalar, algebra.ApplyExists, algebra.ApplyAny:
		return p.rows(r.Inputs[0])
	case algebra.Apply:
		return p.rows(r.Inputs[0]) * p.rows(p.lookup(r.Inputs[0], r.Inputs[1], r.Subs[0]))
	case algebra.ApplyLeft:
		return p.rows(r.Inputs[0]) * max(p.rows(p.lookup(r.Inputs[0], r.Inputs[1], r.Subs[0])), 1)
	}
	return p.Estimator.Rows(r)
}

func (p *Planner) own(node, logical *algebra.Rel) float64 {
	return p.Estimator.Cost(p.Model.CostOf(node.Op), node, p.Estimator.Of(logical), anySite)
}

func (p *Planner) cost(r *algebra.Rel, d demand) float64 {
	cost, known := p.known[question{r, d}]
	if !known {
		cost = p.derive(r, d)
		p.known[question{r, d}] = cost
	}
	return cost
}

func (p *Planner) derive(r *algebra.Rel, d demand) float64 {
	switch op := r.Op; {
	case op == algebra.Join:
		return p.joins(r, d)
	case op.IsJoin() || op.IsDependent():
		return p.binary(r, d)
	case op == algebra.Select && r.Stored() != nil:
		scan, conjuncts := r.Stored(), conditions(r)
		return min(p.cheapest(algebra.New(op, algebra.Subs{conjuncts}, scan), p.cost(scan, d), d), p.throughSpecial(scan, conjuncts)*d.rows)
	case op == algebra.Limit:
		share := 1.0
		if len(r.Subs[0]) > 0 {
			share = min((p.count(r.Subs[0])+p.count(r.Subs[1]))/max(p.rowsByArms(r.Inputs[0]), 1), 1)
		}
		return p.cost(r.Inputs[0], demand{min(d.rows, share), min(d.subqueries, share)})
	case op == algebra.Sort:
		return p.sort(r, d)
	case op == algebra.With:
		return p.cost(r.Inputs[0], d) + p.cost(r.Inputs[1], all)
	case r.Write != nil:
		rows := r.Inputs[0]
		each := p.cost(p.lookup(rows, r.Inputs[1], nil), all) + p.cost(p.lookup(rows, r.Inputs[2], nil), all)
		return p.cost(rows, all) + p.rows(rows)*each + p.own(r, r)
	case op == algebra.Select || op == algebra.Lock:
		d.subqueries = d.rows
	case op != algebra.Project && op != algebra.UnionAll && op != algebra.ProjectSet && op != algebra.Scan:
		d = all
	}
	cost := p.own(r, r) * d.rows
	for _, input := range r.Inputs {
		cost += p.cost(input, d)
	}
	return cost
}

// conditions gives the conjuncts of all selections in a tree.
func conditions(r *algebra.Rel) (conjuncts algebra.List) {
	for node := range r.All() {
		if node.Op == algebra.Select {
			conjuncts = append(conjuncts, node.Subs[0]...)
		}
	}
	return conjuncts
}

// rowsByArms gives a relation no fewer rows than one arm of an OR over a join passes. Only an arm by itself goes down to
// its table, where the model sees how few rows it leaves, and may doubt their fan-out.
func (p *Planner) rowsByArms(r *algebra.Rel) float64 {
	rows := p.rows(r)
	for _, narrowed := range withOneArm(r) {
		rows = max(rows, p.rows(p.Normalize(narrowed)))
	}
	return rows
}

// withOneArm gives a tree for each arm of each OR over a join whose rows stream to the root.
func withOneArm(r *algebra.Rel) (trees []*algebra.Rel) {
	filters := r.Op == algebra.Join || r.Op == algebra.Select && r.Stored() == nil
	if !filters && !r.Op.IsJoin() && !r.Op.IsDependent() && r.Op != algebra.Project && r.Op != algebra.Sort {
		return nil
	}
	for i := 0; filters && i < len(r.Subs[0]); i++ {
		for j := 0; r.Subs[0][i].Op == algebra.Or && j < min(len(r.Subs[0][i].Args), mostArms); j++ {
			conjuncts := slices.Replace(slices.Clone(r.Subs[0]), i, i+1, algebra.Conjuncts(r.Subs[0][i].Args[j])...)
			trees = append(trees, r.With(algebra.Subs{conjuncts}, r.Inputs...))
		}
	}
	for i, input := range r.Inputs {
		for _, tree := range withOneArm(input) {
			trees = append(trees, r.With(r.Subs, slices.Replace(slices.Clone(r.Inputs), i, i+1, tree)...))
		}
	}
	return trees
}

func (p *Planner) count(count algebra.List) float64 {
	switch {
	case len(count) == 0:
		return 0
	case count[0].Op == algebra.Const:
		return count[0].Value.Number
	}
	return p.PageRows
}

// sort takes an index that begins with the first key to spare it.
func (p *Planner) sort(r *algebra.Rel, d demand) float64 {
	input, first := r.Inputs[0], r.Subs[0][0].Reads()
	keysAreStored := false
	for node := range input.All() {
		if slices.ContainsFunc(node.Indexes(), func(index *algebra.Scalar) bool { return index.Args[0].Reads().Equal(first) }) || p.ordersSpecially(node, first) {
			return p.cost(input, d)
		}
		keysAreStored = keysAreStored || node.Source != nil && r.Subs[0].Reads().SubsetOf(node.ColumnSet())
	}
	if d.rows = 1; !keysAreStored {
		d = all
	}
	return p.cost(input, d) + p.own(r, r)
}

// cheapest prices the methods of a selection or a join, whose first input has a cost already. A method that probes an
// input does not read it.
func (p *Planner) cheapest(r *algebra.Rel, first float64, d demand) float64 {
	best := math.Inf(1)
	if r.Op == algebra.Join {
		best = first + p.probesSpecially(r)*d.rows
	}
	for _, rule := range p.Methods.For(r.Op) {
		for _, node := range p.Machine.FireAll(rule, r, nil) {
			method := node.Op.Method
			if method != nil && method.Fetches >= 0 || slices.ContainsFunc(node.Inputs, func(in *algebra.Rel) bool { return !slices.Contains(r.Inputs, in) && in.Op == algebra.Sort }) {
				continue
			}
			cost := p.own(node, r) * d.rows
			if method == nil || method.Probes != 0 {
				cost += first
			}
			if len(r.Inputs) > 1 && (method == nil || method.Probes != 1) {
				cost += p.cost(r.Inputs[1], all)
			}
			best = min(best, cost)
		}
	}
	return best
}

// lookup gives a subquery under its conditions, with an unknown constant for each column of the outer row.
func (p *Planner) lookup(outer, r *algebra.Rel, on algebra.List) *algebra.Rel {
	r = algebra.New(algebra.Select, algebra.Subs{on}, r)
	key := algebra.Mix(r.Hash(), outer.Columns().Within(r.Outer()).Hash())
	if p.lookups[key] == nil {
		p.lookups[key] = p.Normalize(withConstants(r, outer.ColumnSet().Intersection(r.Outer())))
	}
	return p.lookups[key]
}

func withConstants(r *algebra.Rel, columns algebra.ColSet) *algebra.Rel {
	if !r.Outer().Intersects(columns) {
		return r
	}
	subs, inputs := r.Subs, make([]*algebra.Rel, len(r.Inputs))
	for i, sub := range r.Op.Subscripts {
		subs[i], _ = subs[i].Map(func(x *algebra.Scalar) *algebra.Scalar {
			y := x.Substitute(func(c *algebra.Column) *algebra.Scalar {
				if !columns.Has(c) {
					return nil
				}
				return algebra.Make(algebra.Scalar{Op: algebra.Param, Name: "0" + strconv.Itoa(c.ID), Type: c.Type})
			})
			if sub.Role == algebra.Items && y.Column == nil {
				return algebra.Define(x.Column, y)
			}
			return y
		})
	}
	for i, input := range r.Inputs {
		inputs[i] = withConstants(input, columns)
	}
	return r.With(subs, inputs...)
}
