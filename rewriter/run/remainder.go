package run

import (
	"slices"
	"strconv"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
)

// heldRows has the finished step that each made-up fragment stands for.
type heldRows map[*algebra.Fragment]*Step

// remainder is what is left of a plan, as a query that reads the rows of finished steps as fragments.
type remainder struct {
	x     *Execution
	query *algebra.Query
	held  heldRows
	// crossed has, for each finished step, the hops that its rows have made so far.
	crossed [][]Hop
	// scans has the places where each step is read. Those with the same columns stay equal trees.
	scans map[*Step][]*algebra.Rel
	err   error
}

func (x *Execution) remainder() (*remainder, error) {
	m := &remainder{x: x, held: heldRows{}, scans: map[*Step][]*algebra.Rel{}}
	for _, s := range x.finished() {
		var hops []Hop
		for _, to := range append(m.readers(s), x.cutter.via) {
			hops = addHops(hops, wayTo(to, s.Hops))
		}
		m.crossed = append(m.crossed, hops)
	}
	m.query = x.cutter.plan.Query.WithRoot(m.tree(x.Steps[len(x.Steps)-1].root))
	return m, m.err
}

// tree puts a scan in the place of each finished step. Of a step with keys, those are only the rows that the join
// above it can match, which gives that join the same result.
func (m *remainder) tree(r *algebra.Rel) *algebra.Rel {
	if from, shipped := m.x.cutter.stored[r]; shipped && m.x.hasRun(from.step) {
		return m.scan(from)
	}
	if len(r.Inputs) == 0 {
		return r
	}
	inputs := make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = m.tree(input)
	}
	return r.With(r.Subs, inputs...)
}

func (m *remainder) scan(from shipment) *algebra.Rel {
	s, done := from.step, m.x.outcomes[from.step.Number-1]
	if done.Rows == 0 {
		return algebra.New(algebra.Empty, algebra.Subs{algebra.Refs(from.columns)})
	}
	for _, scan := range m.scans[s] {
		if slices.Equal(scan.Source.Columns, from.columns) {
			return scan
		}
	}
	if done.fragment == nil {
		done.fragment = fragmentFor(s)
		if err := measure(done.fragment, done.rows); err != nil {
			m.err = err
		}
	}
	f := done.fragment
	f.Sites, m.held[f] = m.holders(s), s
	scan := algebra.NewScan(&algebra.Source{Table: f.Table, Alias: f.Name, Columns: from.columns}, f)
	m.scans[s] = append(m.scans[s], scan)
	return scan
}

// readers names the sites at which a step's rows have been read.
func (m *remainder) readers(s *Step) (sites []string) {
	for _, reader := range m.x.finished() {
		if slices.Contains(reader.needs(), s) {
			sites = append(sites, reader.Site)
		}
	}
	return sites
}

// holders names the sites that can read a finished step's rows with no more shipping: where this process stands, or
// else the step's own, and those that have them already. If none of them can store rows, they go on as was planned.
func (m *remainder) holders(s *Step) []string {
	sites := []string{m.x.cutter.via}
	if sites[0] == "" {
		sites[0] = s.Site
	}
	for _, reader := range m.x.finished() {
		if slices.Contains(reader.Inputs, s) {
			sites = append(sites, reader.Site)
		}
	}
	sites = slices.DeleteFunc(sites, func(name string) bool { return m.x.runner.catalog.Site(name).Cannot.Has(catalog.Receive) })
	if len(sites) == 0 {
		for _, reader := range m.x.Steps {
			if slices.Contains(reader.Inputs, s) {
				sites = append(sites, reader.Site)
				m.crossed[s.Number-1] = addHops(m.crossed[s.Number-1], wayTo(reader.Site, s.Hops))
			}
		}
	}
	slices.Sort(sites)
	return slices.Compact(sites)
}

// wayTo picks the hops that lead to a site. Each hop comes after those that lead to its start.
func wayTo(site string, hops []Hop) []Hop {
	i := slices.IndexFunc(hops, func(hop Hop) bool { return hop.To == site })
	if i < 0 {
		return nil
	}
	return append(wayTo(hops[i].From, hops[:i]), hops[i])
}

// fragmentFor makes a table of one fragment for a step's rows, with the keys and facts that its tree is known to have.
func fragmentFor(s *Step) *algebra.Fragment {
	t := &algebra.Table{Name: "step " + strconv.Itoa(s.Number), Statistics: algebra.NoStatistics(len(s.outputs))}
	f := &algebra.Fragment{Name: t.Name, Table: t, Statistics: t.Statistics}
	var columns algebra.Columns
	own := map[int]*algebra.Column{}
	for i, output := range s.outputs {
		c := columns.New("", output.Name, output.Column.Type)
		t.Columns, f.Columns, own[output.Column.ID] = append(t.Columns, c), append(f.Columns, i), c
		if s.root.NotNull().Has(output.Column) {
			t.NotNull.Add(i)
		}
	}
	for _, key := range s.root.Keys() {
		if key.IsEmpty() || !key.SubsetOf(s.root.NotNull()) {
			continue
		}
		var positions []int
		for id := range key.IDs() {
			positions = append(positions, own[id].ID)
		}
		t.Keys = append(t.Keys, positions)
	}
	f.Facts = s.root.Facts().Within(s.root.ColumnSet()).Substitute(func(c *algebra.Column) *algebra.Scalar { return own[c.ID].Ref() })
	t.Fragments = []*algebra.Fragment{f}
	t.Slices = []algebra.Slice{{Columns: f.Columns, Fragments: t.Fragments}}
	return f
}

// measure gathers a made-up fragment's statistics from its rows.
func measure(f *algebra.Fragment, rows *spool) error {
	return catalog.MeasureFragment(f, func(visit func(catalog.Row) error) error {
		return rows.read(func(row []algebra.Datum) error { return visit(catalog.Row{Values: row[:len(f.Columns)]}) })
	})
}
