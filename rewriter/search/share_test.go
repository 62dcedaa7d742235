package search_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
)

const salesByWayOfHQ = `
result: hq
sites: {hq: {}, east: {}, west: {}, crm: {}, depot: {}}
network: {via: hq}
tables:
  buyer: {at: crm, rows: 2000, key: [id], columns: {id: int, town: {type: int, distinct: 50}, vip: {type: int, distinct: 10}}}
  seller: {at: depot, rows: 20, key: [id], columns: {id: int, town: {type: int, distinct: 50}}}
  sale:
    rows: 20000
    columns: {zone: int, buyer: {type: int, distinct: 2000}, seller: {type: int, distinct: 20}, price: int}
    fragments: {e: {where: zone = 1, at: east}, w: {where: zone = 2, at: west}}`

// The first shipments that are worth sharing lead to a plan of 3,040 bytes, and the best plan shares others.
func TestSharingIsNotHeldToItsFirstGains(t *testing.T) {
	const query = `SELECT b.town, sum(price)
		FROM sale JOIN buyer b ON buyer = b.id JOIN seller s ON seller = s.id WHERE vip = 1 AND b.town = s.town GROUP BY 1`
	_, p := optimize(t, rewriter.Config{Model: "bytes"}, salesByWayOfHQ, query)
	model := diag.Source{Name: "own.cost", Text: "model own extends bytes { estimate sharing_trials = 10000 }"}
	_, unbounded := optimize(t, rewriter.Config{ModelSource: model}, salesByWayOfHQ, query)
	if p.Cost > 2640.5 || !alike(p.Cost, unbounded.Cost) || unbounded.Bounded != nil {
		t.Errorf("the plan ships %g bytes, and %g with the bounds %q", p.Cost, unbounded.Cost, unbounded.Bounded)
	}
}

func TestTooManyThingsToShareAreReported(t *testing.T) {
	var arms []string
	for i := range 30 {
		arms = append(arms, fmt.Sprintf("SELECT price FROM sale JOIN buyer b ON buyer = b.id WHERE town = %d", i))
	}
	_, p := optimize(t, rewriter.Config{Model: "bytes"}, salesByWayOfHQ, strings.Join(arms, " UNION ALL "))
	if !slices.Contains(p.Bounded, "sharing within 128 trials") {
		t.Errorf("the bounds are %q", p.Bounded)
	}
}

// Under this model the rows cost nothing until they are shipped.
func TestWhatTwoArmsReadIsShippedOnce(t *testing.T) {
	const yaml = `
result: hq
sites: {hq: {}, far: {}}
tables:
  e:
    rows: 2000
    columns: {id: int, x: int}
    fragments: {e1: {where: id <= 1000, at: far}, e2: {where: id > 1000, at: far}}`
	if _, p := optimize(t, rewriter.Config{Model: "tuples"}, yaml, "SELECT id, x FROM e WHERE id > 2 UNION ALL SELECT id, x FROM e"); !alike(p.Cost, 2000) {
		t.Errorf("the plan ships %g rows", p.Cost)
	}
}

func TestRowsThatComeBackAreStillPaidFor(t *testing.T) {
	o, there := optimize(t, rewriter.Config{Model: "work"}, salesByWayOfHQ, "SELECT id, town FROM buyer")
	andBack := priced(t, o, "ship[hq](project[id, town](ship[crm](ship[hq](project[id, town](scan[buyer])))))")
	if andBack.Cost != there.Cost || andBack.Shipped.Messages != 3 {
		t.Errorf("the plan is %+v, and should cost %g", andBack, there.Cost)
	}
	if round := priced(t, o, "ship[hq](ship[crm](ship[hq](project[id, town](scan[buyer]))))"); round.Cost != there.Cost {
		t.Errorf("the plan is %+v, and should cost %g", round, there.Cost)
	}
}

const stockAndSales = `
result: hq
sites: {hq: {}, east: {}, west: {}, depot: {}}
network: {via: hq}
tables:
  item: {at: depot, rows: 4000, key: [id], columns: {id: int, colour: {type: int, distinct: 100}}}
  seller: {at: depot, rows: 100, key: [id], columns: {id: int, town: {type: int, distinct: 25}}}
  stock:
    at: depot
    rows: 8000
    key: [item, seller]
    indexes: [[seller]]
    columns: {item: {type: int, distinct: 2000}, seller: {type: int, distinct: 100}, held: int}
  sale:
    rows: 60000
    indexes: [[item, seller]]
    columns: {zone: int, item: {type: int, distinct: 2000}, seller: {type: int, distinct: 100}, amount: int}
    fragments: {e: {where: zone = 1, at: east}, w: {where: zone = 2, at: west}}`

func TestASubqueryLeadsThroughAnIndex(t *testing.T) {
	for _, query := range []string{
		"SELECT held FROM stock WHERE seller IN (SELECT id FROM seller WHERE town = 1)",
		"SELECT held FROM stock WHERE item IN (SELECT town FROM seller WHERE id < 0)",
	} {
		if _, p := optimize(t, rewriter.Config{Model: "work"}, stockAndSales, query); p.Cost >= 8000 {
			t.Errorf("%s handles %g rows, as if it read all the stock", query, p.Cost)
		}
	}
}

// To narrow the stock by both conditions pays only if three uses share it. Without that, the best plan handles 12,457 rows.
func TestWhatPaysOnlyWhenSharedIsFound(t *testing.T) {
	_, p := optimize(t, rewriter.Config{Model: "work"}, stockAndSales, `SELECT id FROM seller WHERE town = 1 AND id IN (
		SELECT seller FROM stock s WHERE item IN (SELECT id FROM item WHERE colour = 1)
		AND held > (SELECT sum(amount) FROM sale WHERE item = s.item AND seller = s.seller))`)
	if p.Cost > 5200 {
		t.Errorf("the plan handles %g rows", p.Cost)
	}
}

func TestOnlyTheGroupsThatAreJoinedAreComputed(t *testing.T) {
	_, p := optimize(t, rewriter.Config{Model: "work"}, stockAndSales,
		"SELECT town, (SELECT sum(held) FROM stock WHERE seller = s.id) FROM seller s WHERE town = 1")
	if p.Cost >= 8000 {
		t.Errorf("the plan handles %g rows, as if it grouped all the stock", p.Cost)
	}
}

// The visits are more than half as many as the groups, but name three of them.
func TestManyRowsWithFewKeysSpareMostGroups(t *testing.T) {
	const yaml = `
sites: {only: {}}
tables:
  visit: {at: only, rows: 6000, columns: {shop: {type: int, distinct: 3}, day: int}}
  sale: {at: only, rows: 1000000, indexes: [[shop]], columns: {shop: {type: int, distinct: 10000}, amount: int}}`
	_, p := optimize(t, rewriter.Config{Model: "work"}, yaml, "SELECT day, (SELECT sum(amount) FROM sale WHERE shop = v.shop) FROM visit v")
	if p.Cost > 30_000 {
		t.Errorf("the plan handles %g rows, as if it grouped all the sales", p.Cost)
	}
}

// Each use by itself is cheaper with only its own groups, but all the groups once are cheaper still.
func TestOneSiteKeepsWhatItWouldComputeTwice(t *testing.T) {
	const yaml = `
sites: {only: {}}
tables:
  sale: {at: only, rows: 100000, columns: {week: {type: int, distinct: 100}, amount: int}}
  season: {at: only, rows: 80, key: [week], columns: {week: int, kind: {type: int, distinct: 2}}}`
	const totals = "(SELECT week, sum(amount) FROM sale GROUP BY week)"
	_, p := optimize(t, rewriter.Config{}, yaml, "SELECT a.sum, b.sum FROM "+totals+" a JOIN season x USING (week), "+
		totals+" b JOIN season y USING (week) WHERE x.kind = 1 AND y.kind = 2 AND a.sum = b.sum")
	if p.Saved < p.Cost/2 {
		t.Errorf("the plan costs %g, and sharing saves %g", p.Cost, p.Saved)
	}
}

func TestTrialsGoBeyondOneShipmentOfTheBestPlan(t *testing.T) {
	const aboveAverage = "price > (SELECT avg(price) FROM sale WHERE buyer = s.buyer)"
	for query, most := range map[string]float64{
		// Both fragments must be taken as paid for at once.
		"SELECT price FROM sale s WHERE " + aboveAverage: 0.029,
		// What is to be shared is in no plan that the first trials give.
		"SELECT price FROM sale s JOIN buyer b ON buyer = b.id WHERE vip = 1 AND " + strings.Replace(aboveAverage, "s.buyer", "b.id", 1): 0.016,
	} {
		if _, p := optimize(t, rewriter.Config{}, salesByWayOfHQ, query); p.Cost > most {
			t.Errorf("%s costs %g", query, p.Cost)
		}
	}
}

// The keys cost a second top-N unless it is shared, so the first plan ships all the authors and shares nothing.
func TestAPageIsComputedOnceForItsKeysAndItsRows(t *testing.T) {
	const yaml = `
result: hq
sites: {hq: {}, east: {}, west: {}}
tables:
  author:
    rows: 100000
    key: id
    columns: {id: int, zone: int, name: text}
    fragments: {a1: {where: zone = 1, at: east}, a2: {where: zone = 2, at: west}}
  post:
    rows: 600000
    key: id
    columns: {id: int, zone: int, author: {type: int, not_null: true, references: author}, score: {type: int, distinct: 600000}}
    fragments: {p1: {where: zone = 1, at: east}, p2: {where: zone = 2, at: west}}`
	_, p := optimize(t, rewriter.Config{}, yaml, "SELECT p.id, name FROM post p JOIN author a ON author = a.id ORDER BY score LIMIT 50")
	if p.Shipped.Rows > 1000 {
		t.Errorf("the plan ships %g rows", p.Shipped.Rows)
	}
}

func TestTheModelSetsTheNumberOfTrials(t *testing.T) {
	const query = "SELECT price FROM sale s WHERE price > (SELECT avg(price) FROM sale WHERE buyer = s.buyer)"
	under := func(trials int) *plan.Plan {
		model := diag.Source{Name: "own.cost", Text: fmt.Sprintf("model own extends standard { estimate sharing_trials = %d }", trials)}
		_, p := optimize(t, rewriter.Config{ModelSource: model}, salesByWayOfHQ, query)
		return p
	}
	none, many := under(0), under(10_000)
	if !slices.Equal(none.Bounded, []string{"sharing within 0 trials"}) || many.Bounded != nil || many.Cost >= none.Cost {
		t.Errorf("no trial gives %g and the bounds %q, and many give %g and %q", none.Cost, none.Bounded, many.Cost, many.Bounded)
	}
}

// Only a trial's plan that loses, and shares nothing, leads to the shipment worth sharing.
func TestAPlanThatSharesNothingSuggestsTrials(t *testing.T) {
	const yaml = `
result: hq
sites: {hq: {}, east: {}, west: {}}
network: {via: hq}
tables:
  wish: {at: east, rows: 8, columns: {who: int, item: {type: int, distinct: 7}, most: int}}
  offer:
    rows: 100000
    columns: {zone: int, item: {type: int, distinct: 100000}, price: int}
    fragments: {o1: {where: zone = 1, at: west}, o2: {where: zone = 2, at: [hq, east]}}`
	for setting, want := range map[string]float64{"": 152, "estimate sharing_slack = 1": 176, "estimate sharing_promise = 0": 176, "estimate least_saving = 1": 176} {
		model := diag.Source{Name: "own.cost", Text: "model own extends bytes { " + setting + " }"}
		_, p := optimize(t, rewriter.Config{ModelSource: model}, yaml, "SELECT who, price FROM offer o JOIN wish w ON o.item = w.item AND price <> most")
		if math.Abs(p.Cost-want) > 0.5 {
			t.Errorf("with %q the plan ships %g bytes, want %g", setting, p.Cost, want)
		}
	}
}
