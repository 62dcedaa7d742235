package costfns

import (
	"fmt"

	"github.com/planwright/planwright/costfns/internal/identity"
	"github.com/planwright/planwright/dsl/algebra"
)

// Key identifies which rows a tree has, whatever its columns, its methods and the order of its joins. It is the same in
// every run, and in a saved plan. It is 0 for a tree that cannot be given a count.
type Key uint64

// String gives the key as a file has it. The letter keeps tools from taking it for a number.
func (k Key) String() string { return fmt.Sprintf("k%016x", uint64(k)) }

// KeyOf gives a tree's key.
func KeyOf(r *algebra.Rel) Key {
	if id := identity.OfTree(r); id != nil {
		return Key(id.Key)
	}
	return 0
}

// rowsID is nil for a tree that cannot be given a count.
type rowsID = *identity.Identity

// Counts are numbers of rows that someone else has given for parts of a query. They take the place of the model's
// estimates, in whichever order and by whichever methods a part's joins and selections are done. Its zero value is ready.
type Counts struct {
	// Observe, if set, is told of each node that an estimator meets and that could have a count. Its inputs may be groups.
	Observe func(Key, *algebra.Rel)

	rows map[Key]float64
}

// Set gives a tree its rows.
func (c *Counts) Set(r *algebra.Rel, rows float64) { c.SetKey(KeyOf(r), rows) }

// SetKey gives their rows to the trees that have a key.
func (c *Counts) SetKey(key Key, rows float64) {
	if c.rows == nil {
		c.rows = map[Key]float64{}
	}
	if key != 0 {
		c.rows[key] = rows
	}
}

// Rows gives the count for a key, if there is one.
func (c *Counts) Rows(key Key) (float64, bool) {
	rows, has := c.rows[key]
	return rows, has
}

// Lacks reports whether a tree has no count yet, and could have: it is made of stored fragments by selections,
// projections, joins, UNION ALL, DISTINCT and grouping.
func (c *Counts) Lacks(r *algebra.Rel) bool {
	key := KeyOf(r)
	_, has := c.rows[key]
	return key != 0 && !has
}

// Trust has the estimator take its rows from some counts, which may be nil, where they have any.
func (e *Estimator) Trust(c *Counts) *Estimator {
	e.trusted = c
	return e
}

func (e *Estimator) correct(node *algebra.Rel, estimate *Estimate) {
	if estimate.id = identity.Of(node, func(input *algebra.Rel) rowsID { return e.Of(input).id }); estimate.id == nil {
		return
	}
	key := Key(estimate.id.Key)
	if rows, has := e.trusted.rows[key]; has {
		estimate.Rows, estimate.Counted = rows, true
	}
	if e.trusted.Observe != nil {
		e.trusted.Observe(key, node)
	}
}
