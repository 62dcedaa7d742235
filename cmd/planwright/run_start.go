package main

import (
	"iter"
	"runtime"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter/run"
)

// headStart has the first query's servers answer while the statistics and the rules load, and reads that query's samples.
type headStart struct {
	statements iter.Seq[input.Item]
	pool       *run.Pool
	// read gets the outcome of reading the statistics.
	read chan error
}

func (h *headStart) begin(c *catalog.Catalog) {
	h.pool = run.NewPool(c)
	h.statements = input.Peek(h.statements, func(item input.Item) {
		defer func() { _ = recover() }() // like a mistake in the query, it comes again in its turn
		if query, err := sql.Bind(item.Source, c); err == nil {
			if h.pool.Expect(query); <-h.read == nil {
				_ = c.Prepare(query)
			}
		}
	})
	runtime.Gosched() // where cores are few, connecting goes before the statistics
}
