package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/rewriter/plan"
)

// costliestShown is how many of a workload's shipments the index lists.
const costliestShown = 10

// pageIndex ranks a workload's queries and its shipments by cost.
type pageIndex struct {
	Title, Unit string
	Entries     []indexEntry
	Shipments   []shipmentEntry
	Failures    []failure
	Total       float64
	// Partial says that the run was stopped.
	Partial bool
}

type indexEntry struct {
	// Number is its place in the input, by which links name it.
	Number   int
	ID       string
	Cost     float64
	Shipped  plan.Traffic
	Warnings int
	// Shipments are the costliest few, in that order.
	Shipments []shipmentEntry
}

type shipmentEntry struct {
	Query, Operator int
	ID, What        string
	From, To        siteView
	Cost            float64
	Sent            plan.Traffic
}

// failure is a query that has no result.
type failure struct{ ID, Message string }

func newFailure(item input.Item, err error) failure {
	return failure{item.ID, strings.TrimSpace(err.Error())}
}

func newIndexEntry(id string, v *planView) indexEntry {
	e := indexEntry{ID: id, Cost: v.Cost, Shipped: v.Shipped, Warnings: len(v.Warnings)}
	var senders []*operatorView
	for _, o := range v.Operators {
		if !o.Shared && o.Sent != (plan.Traffic{}) {
			senders = append(senders, o)
		}
	}
	slices.SortStableFunc(senders, func(a, b *operatorView) int {
		return cmp.Or(cmp.Compare(b.Own, a.Own), cmp.Compare(b.Sent.Bytes, a.Sent.Bytes))
	})
	for _, o := range senders[:min(len(senders), costliestShown)] {
		// The last move of the subplan is the operator's own. Rows that come back to where they were make none.
		what, from := "rows", o.Inputs[len(o.Inputs)-1].Site
		if moves := (&plan.Plan{Root: o.Node}).Moves(); moves != nil {
			last := moves[len(moves)-1]
			if what = last.What; last.Fetched {
				what, from = "the matches in "+last.What, last.From
			}
		}
		e.Shipments = append(e.Shipments, shipmentEntry{Operator: o.Index, ID: id, What: what, From: v.site(from), To: o.At, Cost: o.Own, Sent: o.Sent})
	}
	return e
}

// add takes the next query, and gives its number.
func (x *pageIndex) add(e indexEntry) int {
	e.Number = len(x.Entries) + 1
	for i := range e.Shipments {
		e.Shipments[i].Query = e.Number
	}
	x.Entries, x.Shipments, x.Total = append(x.Entries, e), append(x.Shipments, e.Shipments...), x.Total+e.Cost
	return e.Number
}

func (x *pageIndex) ranked() *pageIndex {
	slices.SortStableFunc(x.Entries, func(a, b indexEntry) int { return cmp.Compare(b.Cost, a.Cost) })
	slices.SortStableFunc(x.Shipments, func(a, b shipmentEntry) int {
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Sent.Bytes, a.Sent.Bytes))
	})
	x.Shipments = x.Shipments[:min(len(x.Shipments), costliestShown)]
	return x
}
