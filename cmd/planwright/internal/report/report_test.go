package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

func TestCost(t *testing.T) {
	for _, c := range []struct {
		cost       float64
		unit, want string
	}{
		{0, "s", "0 s"}, {0.00002, "s", "20 µs"}, {0.99999, "s", "1 s"}, {1001, "s", "16.7 min"}, {200000, "s", "2.31 days"},
		{0, "bytes", "0 B"}, {999, "bytes", "999 B"}, {21200, "bytes", "21.2 kB"},
		{23000, "", "23,000"}, {1.5, "tuples", "1.5 tuples"}, {3e40, "", "3e+40"},
	} {
		if got := Cost(c.cost, c.unit); got != c.want {
			t.Errorf("Cost(%v, %q) = %q, want %q", c.cost, c.unit, got, c.want)
		}
	}
}

func TestParameterValue(t *testing.T) {
	for value, want := range map[float64]string{
		0: "0", 0.0011565421: "0.001156542", 2e-9: "2e-09", 999.99999: "1,000", 1234.56789: "1,234.568",
		90800: "90,800", -90800: "-90,800", 4e11: "400,000,000,000", 3e40: "3e+40",
	} {
		if got := parameterValue(value); got != want {
			t.Errorf("parameterValue(%v) = %q, want %q", value, got, want)
		}
	}
}

// shippedTwice is a union of one shipment with itself.
func shippedTwice(site string) *plan.Plan {
	rows := algebra.New(algebra.Empty, algebra.Subs{{new(algebra.Columns).New("", "a", algebra.Integer).Ref()}})
	ship := algebra.NewShip("hq", rows)
	union := algebra.New(algebra.UnionAll, algebra.Subs{}, ship, ship)
	sent := plan.Traffic{Rows: 1500, Bytes: 6000, Messages: 1}
	leaf := []*plan.Node{{Rel: rows, Site: site, Rows: 1500, Bytes: 6000}}
	return &plan.Plan{
		Query: &algebra.Query{Root: union}, Cost: 0.25, Unit: "s", Model: "standard", Shipped: sent,
		Search: plan.Search{Strategy: "greedy"},
		Root: &plan.Node{Rel: union, Site: "hq", Rows: 3000, Bytes: 12000, Cost: 0.25, Inputs: []*plan.Node{
			{Rel: ship, Site: "hq", Rows: 1500, Bytes: 6000, Cost: 0.25, Own: 0.25, Sent: sent, Inputs: leaf},
			{Rel: ship, Site: "hq", Rows: 1500, Bytes: 6000, Own: 0.25, Shared: true, Inputs: leaf},
		}},
	}
}

func TestTree(t *testing.T) {
	const want = `site   rows  bytes    cost   total  operator
hq    3,000  12 kB     0 s  250 ms  union_all
hq    1,500   6 kB  250 ms  250 ms  ├─ SHIP 東京 ══▶ hq
東京  1,500   6 kB     0 s     0 s  │  └─ empty[a integer]
hq    1,500   6 kB     0 s     0 s  └─ SHIP 東京 ══▶ hq (shared: sent once)
cost 250 ms under standard: 3,000 rows at hq, ships 6 kB (1,500 rows, 1 message); the greedy search was not complete
`
	if got := planTree(Style{}, shippedTwice("東京")); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := planTree(Style{Colour: true}, shippedTwice("east")); !strings.Contains(got, "\x1b[1;33mSHIP east") {
		t.Errorf("the shipment does not stand out: %q", got)
	}
}

func TestASiteKeepsItsColourAndItsPlace(t *testing.T) {
	style := Style{Colour: true, Sites: []string{"east", "west", "hq"}}
	if got := planTree(style, shippedTwice("west")); !strings.Contains(got, style.paint(siteInks[1], "west")) || !strings.Contains(got, style.paint(siteInks[2], "hq")) {
		t.Errorf("the colours are not the catalog's: %q", got)
	}
	if got := planGraph("q", shippedTwice("west"), style.Sites); !strings.Contains(got, `fillcolor="0.936 `) || strings.Contains(got, `fillcolor="0.556 `) {
		t.Errorf("want the second site's hue, and not the first's: %s", got)
	}
	if got := planTree(Style{}, shippedTwice("חיפה")); !strings.Contains(got, "SHIP חיפה\u200e ══▶ hq") {
		t.Errorf("a right-to-left name is not ended: %q", got)
	}
}

func TestAWideUnionIsFolded(t *testing.T) {
	const want = `site    rows  bytes    cost   total  operator
hq     3,000  12 kB     0 s  250 ms  union_all
hq     1,500   6 kB  250 ms  250 ms  ├─ SHIP east ══▶ hq
east   1,500   6 kB     0 s     0 s  │  └─ empty[a integer]
hq     1,500   6 kB  250 ms  250 ms  ├─ SHIP east ══▶ hq
east   1,500   6 kB     0 s     0 s  │  └─ empty[a integer]
east   1,500   6 kB     0 s     0 s  ├─ empty[a integer]
hq    12,000  48 kB     2 s     2 s  └─ … 8 more alike: SHIP ══▶ hq
`
	p := shippedTwice("east")
	ship := p.Root.Inputs[0]
	p.Root.Inputs = append(slices.Repeat([]*plan.Node{ship}, 10), ship.Inputs[0])
	if got := planTree(Style{}, p); !strings.HasPrefix(got, want) {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestNamesStayText(t *testing.T) {
	p := shippedTwice("a\"\\\x1b&")
	if got := planTree(Style{}, p); strings.Contains(got, "\x1b") {
		t.Errorf("an escape reaches the terminal: %q", got)
	}
	if got := planGraph("q", p, nil); !strings.Contains(got, `\na\"\\ &amp;: `) {
		t.Errorf("the site is not escaped:\n%s", got)
	}
}
