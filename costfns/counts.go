package costfns

import "github.com/planwright/planwright/dsl/algebra"

// Counts are numbers of rows that someone else has given for parts of one query. They take the place of the model's
// estimates, in whichever order and by whichever methods a part's joins and selections are done. Its zero value is ready.
type Counts struct {
	rows map[rowsID]float64
}

// rowsID identifies which rows a tree has, whatever its columns. It is 0 for a tree that cannot be given a count.
type rowsID uint64

// Set gives a tree its rows.
func (c *Counts) Set(r *algebra.Rel, rows float64) {
	if c.rows == nil {
		c.rows = map[rowsID]float64{}
	}
	if p := identifyTree(r); p != 0 {
		c.rows[p] = rows
	}
}

// Lacks reports whether a tree has no count yet, and could have: it is made of stored fragments by selections,
// projections, joins, DISTINCT and grouping.
func (c *Counts) Lacks(r *algebra.Rel) bool {
	p := identifyTree(r)
	_, has := c.rows[p]
	return p != 0 && !has
}

// Trust has the estimator take its rows from some counts, which may be nil, where they have any.
func (e *Estimator) Trust(c *Counts) *Estimator {
	e.trusted = c
	return e
}

func (e *Estimator) correct(node *algebra.Rel, estimate *Estimate) {
	estimate.id = identify(node, func(input *algebra.Rel) rowsID { return e.Of(input).id })
	if rows, has := e.trusted.rows[estimate.id]; has {
		estimate.Rows = rows
	}
}

func identifyTree(r *algebra.Rel) rowsID { return identify(r, identifyTree) }

// identify adds up over the leaves and conjuncts of inner joins and selections, so that their order does not matter.
func identify(node *algebra.Rel, ofInput func(*algebra.Rel) rowsID) rowsID {
	var sum, sequence uint64
	for _, input := range node.Inputs {
		p := uint64(ofInput(input))
		if p == 0 {
			return 0
		}
		sum, sequence = sum+p, algebra.Mix(sequence, p)
	}
	switch op := node.Op.Logical(); op {
	case algebra.Scan:
		return rowsID(algebra.MixText(node.Columns().Hash(), node.Fragment.Name))
	case algebra.Project, algebra.Sort, algebra.Ship:
		return rowsID(sum)
	case algebra.Select, algebra.Join:
		return rowsID(sum + node.Subs[0].UnorderedHash())
	case algebra.Distinct:
		return rowsID(algebra.Mix(algebra.MixText(sequence, op.Name), node.Columns().UnorderedHash()))
	case algebra.Aggregate, algebra.LeftJoin, algebra.FullJoin, algebra.SemiJoin, algebra.AntiJoin:
		return rowsID(algebra.Mix(algebra.MixText(sequence, op.Name), node.Subs[0].UnorderedHash()))
	}
	return 0
}
