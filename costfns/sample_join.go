package costfns

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// A sample holds the rows that its rows refer to, so it is also a sample of its table's join with all tables that it leads
// to (a join synopsis: Acharya and others, 1999). A table that refers to one of those is not in it, but each row there has
// its fan-out. So for
//
//	posts JOIN users ON posts.owner = users.id JOIN badges ON badges.owner = users.id
//
// each drawn post that passes, and whose user passes, counts for as many rows as that user has badges. The conditions on
// badges then keep the share that they keep of the drawn badges whose users pass, each counting for that user's posts.

// tally is what samples say of a join.
type tally struct {
	// answered is false if the join is not along references, or has a cycle.
	answered bool
	// hits is how many drawn rows the figure rests on, in the sample that has the fewest.
	rows, hits float64
	// step is the rows that one of those stands for, and share the least part of a table that was drawn.
	step, share float64
}

// trials remembers what conditions and joins have given on the statistics.
type trials struct {
	passing map[uint64][]bool
	tallies map[uint64]tally
	listed  map[listTrial]float64
	known   map[listTrial]bool
	results map[resultsKey]float64
}

func newTrials() trials {
	return trials{map[uint64][]bool{}, map[uint64]tally{}, map[listTrial]float64{}, map[listTrial]bool{}, map[resultsKey]float64{}}
}

// passing says of each row of a table's sample whether a condition holds. It is nil if that is not known.
func (e *Estimator) passing(source *algebra.Source, x *algebra.Scalar) []bool {
	sample, own := source.Table.Statistics.Sample, algebra.ColSet{}
	for _, position := range sample.Columns {
		own.Add(source.Columns[position].ID)
	}
	if x.Reads().IsEmpty() || !x.Reads().SubsetOf(own) {
		return nil
	}
	passes, tried := e.trials.passing[x.Hash()]
	if tried {
		return passes
	}
	var row []algebra.Datum
	var column *algebra.Column
	var at int
	test := compileTest(x, func(c *algebra.Column) algebra.Datum {
		if c != column {
			column, at = c, slices.Index(sample.Columns, source.Position(c))
		}
		return row[at]
	})
	passes = make([]bool, len(sample.Rows))
	for i := range passes {
		row = sample.Rows[i]
		holds, known := test()
		if passes[i] = holds; !known {
			passes = nil
			break
		}
	}
	e.trials.passing[x.Hash()] = passes
	return passes
}

// joinNode is one table of a join.
type joinNode struct {
	table  *algebra.Table
	alias  string
	passes [][]bool
	links  []*joinLink
}

// joinLink says that the rows of one node refer to those of another.
type joinLink struct {
	from, to *joinNode
	*algebra.Reference
}

func (e *Estimator) tally(s *sampledRows) tally {
	t, known := e.trials.tallies[s.hash()]
	if !known {
		if nodes := e.joinTree(s); nodes != nil {
			t = tallyTree(nodes)
		}
		e.trials.tallies[s.hash()] = t
	}
	return t
}

// joinTree links the tables by their references, or gives nil if they form no tree. Where columns that refer to one key are
// equal, the key's table joins them, although the query leaves it out.
func (e *Estimator) joinTree(s *sampledRows) (nodes []*joinNode) {
	for _, t := range s.tables {
		n := &joinNode{table: t.source.Table, alias: t.source.Alias}
		for _, x := range t.conjuncts {
			n.passes = append(n.passes, e.passing(t.source, x))
		}
		nodes = append(nodes, n)
	}
	links := 0
	for _, equal := range s.equalities.EqualColumns() {
		hub := e.hubOf(s, nodes, equal)
		if hub == nil {
			return nil
		} else if links += len(equal) - 1; !slices.Contains(nodes, hub) {
			nodes, links = append(nodes, hub), links+1
		}
	}
	reached := map[*joinNode]bool{}
	if nodes[0].reach(reached); links != len(nodes)-1 || len(reached) != len(nodes) {
		return nil
	}
	return nodes
}

// hubOf links some equal columns to the node of the key that they all refer to or are. It gives nil if there is none.
func (e *Estimator) hubOf(s *sampledRows, nodes []*joinNode, equal []*algebra.Column) *joinNode {
	reference := func(c *algebra.Column) *algebra.Reference {
		all := c.Source.Table.Statistics.Sample.References
		if i := slices.IndexFunc(all, func(r *algebra.Reference) bool { return r.Column == c.Source.Position(c) }); i >= 0 {
			return all[i]
		}
		return nil
	}
	for _, candidate := range equal {
		to := reference(candidate)
		if to == nil {
			continue
		}
		hub, referring := &joinNode{table: to.Target}, []*algebra.Column(nil)
		for _, c := range equal {
			if r := reference(c); r != nil && r.Target == to.Target && r.Key == to.Key {
				referring = append(referring, c)
			} else if c.Source.Table == to.Target && c.Source.Position(c) == to.Key {
				hub = nodes[s.tableOf(c)]
			}
		}
		if others := len(equal) - len(referring); others == 0 || others == 1 && slices.Contains(nodes, hub) {
			for _, c := range referring {
				if reference(c).Partners == nil {
					return nil
				}
				link := &joinLink{nodes[s.tableOf(c)], hub, reference(c)}
				link.from.links, hub.links = append(link.from.links, link), append(hub.links, link)
			}
			return hub
		}
	}
	return nil
}

func (n *joinNode) reach(reached map[*joinNode]bool) {
	if !reached[n] {
		reached[n] = true
		for _, link := range n.links {
			link.from.reach(reached)
			link.to.reach(reached)
		}
	}
}

// leadsTo counts the nodes whose rows come with a row of n.
func (n *joinNode) leadsTo() (count int) {
	for _, link := range n.links {
		if link.from == n {
			count += 1 + link.to.leadsTo()
		}
	}
	return count
}

// weight gives the rows of the join that one of n's sample counts for, leaving out what lies beyond one link.
func (n *joinNode) weight(row int32, but *joinLink) float64 {
	if row < 0 {
		return 0
	}
	for _, passes := range n.passes {
		if !passes[row] {
			return 0
		}
	}
	weight := 1.0
	for _, link := range n.links {
		switch {
		case link == but || weight == 0:
		case link.from == n:
			weight *= link.to.weight(link.Partners[row], link)
		default:
			weight *= link.FanOuts[row]
		}
	}
	return weight
}

func (n *joinNode) drawn() int32 { return int32(n.table.Statistics.Sample.Drawn) }

func (n *joinNode) share() float64 { return min(float64(n.drawn())/n.table.Statistics.Rows, 1) }

func tallyTree(nodes []*joinNode) tally {
	root := slices.MaxFunc(nodes, func(a, b *joinNode) int {
		return cmp.Or(a.leadsTo()-b.leadsTo(), cmp.Compare(a.share(), b.share()), cmp.Compare(b.alias, a.alias))
	})
	t := tally{answered: true, share: root.share()}
	sum := func() (rows, hits float64) {
		for row := range root.drawn() {
			if weight := root.weight(row, nil); weight > 0 {
				rows, hits = rows+weight, hits+1
			}
		}
		return rows * root.table.Statistics.Rows / float64(root.drawn()), hits
	}
	if t.rows, t.hits = sum(); t.hits > 0 {
		t.correctBeyond(root, nil)
	}
	if t.hits > 0 {
		t.step = t.rows / t.hits
		return t
	} else if t.step > 0 {
		return t
	}
	// A row that passed would have had the fan-outs of those that come nearest.
	t.step = root.table.Statistics.Rows / float64(root.drawn())
	for _, n := range slices.Concat([]*joinNode{root}, nodes) {
		n.passes = nil
		if rows, hits := sum(); hits > 0 {
			t.step = rows / hits
			break
		}
	}
	return t
}

// correctBeyond allows for the conditions and further joins of each table that so far counts only by its fan-out.
func (t *tally) correctBeyond(n *joinNode, but *joinLink) {
	for _, link := range n.links {
		switch child := link.from; {
		case link == but || t.hits == 0:
		case child == n:
			t.correctBeyond(link.to, link)
		case len(child.passes) > 0 || len(child.links) > 1:
			var all, kept, tried, hits float64
			for row := range child.drawn() {
				if weight := n.weight(link.Partners[row], link); weight > 0 {
					own := child.weight(row, link)
					all, kept, tried, hits = all+weight, kept+weight*own, tried+1, hits+min(own, 1)
				}
			}
			t.step, t.share = t.rows/max(tried, 1), min(t.share, child.share())
			t.rows, t.hits = t.rows*kept/max(all, 1), min(t.hits, hits)
			t.correctBeyond(child, link)
		}
	}
}
