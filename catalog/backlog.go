package catalog

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// backlog has the tables whose statistics are not complete yet.
type backlog struct {
	mutex   sync.Mutex
	order   []*algebra.Table // parents first
	waiting map[*algebra.Table]bool
	// faults has the mistake in each data file that could not be read to the end.
	faults map[*algebra.Table]*diag.Error
}

// Prepare completes the statistics that planning a query needs, in a catalog from [LoadOnDemand]. It gives the
// mistakes in the data files that it reads. An optimizer calls it for each query.
func (c *Catalog) Prepare(q *algebra.Query) error {
	if c.backlog == nil && c.samples == nil {
		return nil
	}
	var tables []*algebra.Table
	uses := map[*algebra.Source]bool{} // the fragments of one use share theirs
	for r := range q.Root.All() {
		if r.Source != nil && !uses[r.Source] {
			uses[r.Source], tables = true, append(tables, r.Source.Table)
		}
	}
	if mistakes := c.readSamples(tables); mistakes != nil || c.backlog == nil {
		return mistakes.Err()
	}
	return c.complete(tables).Err()
}

// prepareStatistics completes every table, unless that may wait and would read a data file.
func (l *loader) prepareStatistics(parentsFirst []*algebra.Table) {
	if !l.onDemand {
		l.list, l.samples = append(l.list, l.readSamples(l.Tables)...), nil
	}
	l.backlog = &backlog{order: parentsFirst, waiting: map[*algebra.Table]bool{}, faults: map[*algebra.Table]*diag.Error{}}
	for _, t := range l.Tables {
		l.backlog.waiting[t] = true
	}
	if !l.onDemand || !slices.ContainsFunc(l.Tables, l.needsGathering) {
		l.list, l.backlog = append(l.list, l.complete(l.Tables)...), nil
		return
	}
	for _, t := range l.Tables {
		if _, err := os.Stat(l.DataFile(t)); err != nil && l.needsGathering(t) {
			l.cannotRead(l.storage[t].dataKey, err)
		}
	}
}

// needsGathering reports whether a table has a data file, and nobody has stated its rows.
func (c *Catalog) needsGathering(t *algebra.Table) bool {
	return c.DataFile(t) != "" && t.Statistics.Rows == algebra.Unstated && !slices.ContainsFunc(t.Slices, func(s algebra.Slice) bool {
		_, all := statedRows(s.Fragments)
		return all
	})
}

// complete finishes some tables, and those that they follow or refer to, since estimates draw on those too.
func (c *Catalog) complete(tables []*algebra.Table) (mistakes diag.List) {
	b := c.backlog
	b.mutex.Lock()
	defer b.mutex.Unlock()
	tables = b.withKin(tables)
	if mistakes = c.gatherAll(tables); len(mistakes) > 0 {
		return inFileOrder(mistakes)
	}
	for _, t := range tables {
		completeStatistics(t)
	}
	for _, t := range tables {
		countReferences(t)
		delete(b.waiting, t)
	}
	return nil
}

// withKin gives the waiting tables that are among some or that they lead to, parents first.
func (b *backlog) withKin(tables []*algebra.Table) []*algebra.Table {
	found := map[*algebra.Table]bool{}
	var visit func(*algebra.Table)
	visit = func(t *algebra.Table) {
		if !b.waiting[t] || found[t] {
			return
		}
		found[t] = true
		for _, key := range t.ForeignKeys {
			visit(key.Target)
		}
		for _, f := range t.Fragments {
			if f.Follows != nil {
				visit(f.Follows.Parent.Table)
			}
		}
	}
	for _, t := range tables {
		visit(t)
	}
	if len(found) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(b.order), func(t *algebra.Table) bool { return !found[t] })
}

// gatherAll reads side by side the data files that are needed and were not read before.
func (c *Catalog) gatherAll(tables []*algebra.Table) (mistakes diag.List) {
	outcomes := make([]*diag.Error, len(tables))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	// The tables that refer to the others come last. They are the largest, and should start first.
	for i, t := range slices.Backward(tables) {
		if outcomes[i] = c.backlog.faults[t]; outcomes[i] == nil && c.needsGathering(t) {
			group.Go(func() error {
				if err := c.Gather(t); err != nil && !errors.As(err, &outcomes[i]) {
					outcomes[i] = c.storage[t].dataKey.errorf("cannot read %s: %v", c.DataFile(t), withoutPath(err))
				}
				return nil
			})
		}
	}
	_ = group.Wait() // the outcomes have the errors
	for i, mistake := range outcomes {
		if mistake != nil {
			c.backlog.faults[tables[i]], mistakes = mistake, append(mistakes, mistake)
		}
	}
	return mistakes
}
