package costfns

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// variables is what one kind of formula may read, in several tables.
type variables []map[string]formula.Expr

// number is a variable's value, taken from what the estimator is at.
type number = formula.Of[float64]

func estimator(env *formula.Env) *Estimator { return env.Host.(*Estimator) }

func (v variables) find(name string) formula.Expr {
	owner, key, isCustom := strings.Cut(name, ".custom.")
	for _, table := range v {
		if e := table[name]; e != nil {
			return e
		}
		if isCustom && (table[owner+".speed"] != nil || table[owner+".kept"] != nil || table[owner+".latency"] != nil) {
			return custom(owner, key)
		}
	}
	return nil
}

func (v variables) names() (all []string) {
	for _, table := range v {
		all = slices.AppendSeq(all, maps.Keys(table))
	}
	return all
}

// custom reads a user's own figure of a site, a link or a column.
func custom(owner, key string) number {
	return func(env *formula.Env) float64 {
		var figures map[string]float64
		switch e := estimator(env); owner {
		case "site":
			figures = e.at.site.Custom
		case "sender":
			figures = e.at.shipment.From.Custom
		case "link":
			figures = e.at.shipment.Custom
		case "col":
			figures = e.condition.col.stats.Custom
		case "key":
			figures = e.key(e.at.node).stats.Custom
		default:
			figures = e.condition.other.stats.Custom
		}
		if value, stated := figures[key]; stated {
			return value
		}
		return algebra.Unstated
	}
}

// position is the operator that is being estimated or priced.
type position struct {
	node             *algebra.Rel
	out, left, right *Estimate
	input            extent // all inputs together
	site             *catalog.Site
	shipment         *Shipment
	messages         float64
	spent            *Spent
	asked
}

type extent struct{ Rows, Width float64 }

// asked has what a formula asks for again and again. Each is nil or 0 until it first does.
type asked struct {
	probed                                  *Estimate
	reached                                 [2]float64
	selectivity, equiSelectivity, rightKeys float64
}

// once derives a figure of the operator at hand, unless it has been asked for.
func once(figure func(*asked) *float64, derive func(*Estimator, *algebra.Rel) float64) number {
	return func(env *formula.Env) float64 {
		e := estimator(env)
		if *figure(&e.at.asked) == 0 {
			value := derive(e, e.at.node)
			*figure(&e.at.asked) = value
		}
		return *figure(&e.at.asked)
	}
}

func operatorVariables(kind string, op *algebra.Op) variables {
	tables := operatorTables()
	v := variables{tables["any"], map[string]formula.Expr{}}
	for i, sub := range op.Subscripts {
		if sub.Role == algebra.IndexNames {
			v = append(v, tables["index"])
		} else if sub.Role == algebra.Count && op.Meaning() != nil {
			v[1][sub.Name] = number(func(env *formula.Env) float64 { return constantCount(estimator(env).at.node.Subs[i]) })
		} else if sub.Role != algebra.Count {
			v[1][sub.Name] = formula.Of[algebra.List](func(env *formula.Env) algebra.List { return estimator(env).at.node.Subs[i] })
		}
	}
	priced := kind == "cost" || kind == "startup"
	for _, table := range []struct {
		name  string
		gives bool
	}{
		{"output", priced || kind == "messages" || kind == "share"}, {"cost", priced}, {"startup", kind == "startup"},
		{"ship", op == algebra.Ship && kind != "width"}, {"sent", op == algebra.Ship && kind == "width"}, {"sender", priced && op == algebra.Ship},
		{"spent", priced && op.Arity != 0 && op != algebra.Ship}, {"pair spent", priced && op.Arity != 0 && op.Arity != 1},
		{"input", op.Arity != 0}, {"pair", op.Arity >= 2}, {"named", op == algebra.WithScan}, {"stored", op == algebra.Scan || op == algebra.Global},
		{"limit", op.Logical() == algebra.Limit}, {"project", op.Logical() == algebra.Project},
		{"sample", kind == "rows" && op.Arity != 0},
	} {
		if table.gives {
			v = append(v, tables[table.name])
		}
	}
	return v
}

var operatorTables = sync.OnceValue(func() map[string]map[string]formula.Expr {
	of := func(f func(*Estimator) float64) number {
		return func(env *formula.Env) float64 { return f(estimator(env)) }
	}
	tables := map[string]map[string]formula.Expr{
		"any": {
			"selectivity": once(func(a *asked) *float64 { return &a.selectivity }, (*Estimator).Selectivity),
			"groups":      of(func(e *Estimator) float64 { return e.groups(e.at.node) }),
		},
		"project": {
			"definitions": of(func(e *Estimator) (n float64) {
				for _, item := range e.at.node.Subs[0] {
					if item.Body().Op != algebra.Ref || item.Body().Type.Resizes(item.Column.Type) {
						n++
					}
				}
				return n
			}),
		},
		"output": {
			"rows":  number(func(env *formula.Env) float64 { return estimator(env).at.out.Rows }),
			"width": number(func(env *formula.Env) float64 { return estimator(env).at.out.Width }),
			"bytes": number(func(env *formula.Env) float64 { return estimator(env).at.out.Bytes() }),
		},
		"cost": {
			"messages":   number(func(env *formula.Env) float64 { return estimator(env).at.messages }),
			"site.speed": number(func(env *formula.Env) float64 { return estimator(env).at.site.Speed }),
			"site.name":  formula.Of[string](func(env *formula.Env) string { return estimator(env).at.site.Name }),
		},
		"startup": {"cost": of(func(e *Estimator) float64 { return e.at.spent.own })},
		"spent": {
			"input.cost":    of(func(e *Estimator) float64 { return e.at.spent.Input.Cost }),
			"input.startup": of(func(e *Estimator) float64 { return e.at.spent.Input.Startup }),
		},
		"pair spent": {
			"left.cost":     of(func(e *Estimator) float64 { return e.at.spent.Left.Cost }),
			"left.startup":  of(func(e *Estimator) float64 { return e.at.spent.Left.Startup }),
			"right.cost":    of(func(e *Estimator) float64 { return e.at.spent.Right.Cost }),
			"right.startup": of(func(e *Estimator) float64 { return e.at.spent.Right.Startup }),
		},
		"sender": {
			"sender.speed": of(func(e *Estimator) float64 { return e.at.shipment.From.Speed }),
			"sender.name":  formula.Of[string](func(env *formula.Env) string { return estimator(env).at.shipment.From.Name }),
		},
		"ship": {
			"link.latency":   number(func(env *formula.Env) float64 { return estimator(env).at.shipment.Link.Latency }),
			"link.bandwidth": number(func(env *formula.Env) float64 { return estimator(env).at.shipment.Link.Bandwidth }),
		},
		"sent": {"input.repeated_width": of(func(e *Estimator) float64 { return e.repeatedWidth(e.at.node.Inputs[0]) })},
		"input": {
			"key.kept":    of(func(e *Estimator) float64 { return cmp.Or(e.key(e.at.node).kept, 1) }),
			"input.rows":  of(func(e *Estimator) float64 { return e.at.input.Rows }),
			"input.width": of(func(e *Estimator) float64 { return e.at.input.Width }),
			"input.bytes": of(func(e *Estimator) float64 { return e.at.input.Rows * e.at.input.Width }),
			"bloom.bits":  of(func(e *Estimator) float64 { return bitsNamed(e.at.node) }),
			"input.count": of(func(e *Estimator) float64 { return float64(len(e.at.node.Inputs)) }),
		},
		"pair": {
			"left.rows":        number(func(env *formula.Env) float64 { return estimator(env).at.left.Rows }),
			"right.rows":       number(func(env *formula.Env) float64 { return estimator(env).at.right.Rows }),
			"left.width":       of(func(e *Estimator) float64 { return e.at.left.Width }),
			"right.width":      of(func(e *Estimator) float64 { return e.at.right.Width }),
			"left.bytes":       of(func(e *Estimator) float64 { return e.at.left.Bytes() }),
			"right.bytes":      of(func(e *Estimator) float64 { return e.at.right.Bytes() }),
			"right.rescanned":  of(func(e *Estimator) float64 { return e.rescanned(e.at.node.Inputs[1], map[*algebra.Rel]float64{}) }),
			"left.commonest":   of(func(e *Estimator) float64 { return e.commonest(e.at.node, 0) }),
			"right.commonest":  of(func(e *Estimator) float64 { return e.commonest(e.at.node, 1) }),
			"right.keys":       once(func(a *asked) *float64 { return &a.rightKeys }, (*Estimator).rightKeys),
			"right.nulls":      of(func(e *Estimator) float64 { return e.rightNulls(e.at.node) }),
			"right.distinct":   of(func(e *Estimator) float64 { return e.rightDistinct(e.at.node) }),
			"equi_selectivity": once(func(a *asked) *float64 { return &a.equiSelectivity }, (*Estimator).equiSelectivity),
		},
		"stored": {
			"stored.rows":  of(func(e *Estimator) float64 { return e.storedRows(e.at.node) }),
			"stored.width": of(func(e *Estimator) float64 { return e.width(e.at.node, e.at.node.Columns()) }),
		},
		"named": {"named.rows": of(func(e *Estimator) float64 { return e.Rows(e.queryOf(e.at.node).Root) })},
		"limit": {
			"count":  of(func(e *Estimator) float64 { return constantCount(e.at.node.Subs[0]) }),
			"offset": of(func(e *Estimator) float64 { return max(constantCount(e.at.node.Subs[1]), 0) }),
		},
		"index":  {},
		"sample": sampleVariables(),
	}
	for i, name := range []string{"index", "second_index"} {
		maps.Copy(tables["index"], map[string]formula.Expr{
			name + ".rows":        of(func(e *Estimator) float64 { return e.probed().Rows }),
			name + ".width":       of(func(e *Estimator) float64 { return e.probed().Width }),
			name + ".selectivity": of(func(e *Estimator) float64 { return e.reached(i) }),
			name + ".clustered":   formula.Of[bool](func(env *formula.Env) bool { return isClustered(usedIndex(estimator(env).at.node, i)) }),
			name + ".correlation": of(func(e *Estimator) float64 { return correlation(e.at.node, i) }),
		})
	}
	return tables
})

func constantCount(count algebra.List) float64 {
	if len(count) == 1 && count[0].Op == algebra.Const && !count[0].Value.Null {
		return count[0].Value.Number
	}
	return algebra.Unstated
}

// predicateKinds are the subjects of `selectivity`.
var predicateKinds = []string{"eq", "ne", "lt", "le", "gt", "ge", "range", "match", "in_list", "like", "is_null", "and", "or", "not", "joint", "extreme", "bits", "other"}

var predicateVariables = sync.OnceValue(func() variables {
	of := func(f func(*Estimator, *condition) float64) number {
		return func(env *formula.Env) float64 { e := estimator(env); return f(e, &e.condition) }
	}
	table := map[string]formula.Expr{
		"a":          of(func(_ *Estimator, c *condition) float64 { return c.a }),
		"b":          of(func(_ *Estimator, c *condition) float64 { return c.b }),
		"known":      formula.Of[bool](func(env *formula.Env) bool { return estimator(env).known(&estimator(env).condition) }),
		"frequency":  of((*Estimator).frequency),
		"sampled":    of((*Estimator).boundsPassing),
		"below":      of(func(_ *Estimator, c *condition) float64 { return c.below() }),
		"at_most":    of(func(_ *Estimator, c *condition) float64 { return c.atMost() }),
		"rank":       of(func(_ *Estimator, c *condition) float64 { return c.rank }),
		"both.pairs": of(func(e *Estimator, c *condition) float64 { return e.commonPairs(c.col, c.other).pairs }),
		"both.count": of(func(e *Estimator, c *condition) float64 { return e.commonPairs(c.col, c.other).count }),
		"both.col":   of(func(e *Estimator, c *condition) float64 { return e.commonPairs(c.col, c.other).a }),
		"both.other": of(func(e *Estimator, c *condition) float64 { return e.commonPairs(c.col, c.other).b }),
		"items":      of(func(_ *Estimator, c *condition) float64 { return c.items() }),

		"col.domain":   of(func(_ *Estimator, c *condition) float64 { return c.col.domainBeside(c.other) }),
		"other.domain": of(func(_ *Estimator, c *condition) float64 { return c.other.domainBeside(c.col) }),
	}
	for name, side := range map[string]func(*condition) *profile{
		"col": func(c *condition) *profile { return c.col }, "other": func(c *condition) *profile { return c.other },
	} {
		for field, value := range map[string]func(*profile) float64{
			"distinct":     func(p *profile) float64 { return p.distinct },
			"kept":         func(p *profile) float64 { return cmp.Or(p.kept, 1) },
			"passed":       func(p *profile) float64 { return cmp.Or(p.passed, 1) },
			"nulls":        func(p *profile) float64 { return p.nulls },
			"min":          func(p *profile) float64 { return place(p.stats.Min) },
			"max":          func(p *profile) float64 { return place(p.stats.Max) },
			"common":       (*profile).commonShare,
			"common_count": func(p *profile) float64 { return float64(len(p.stats.Common)) },
		} {
			table[name+"."+field] = of(func(_ *Estimator, c *condition) float64 { return value(side(c)) })
		}
	}
	return variables{table}
})

func place(d *algebra.Datum) float64 {
	if d == nil {
		return 0
	}
	return d.Number
}

// estimateVariables gives the subjects of `estimate`, and what each may read.
var estimateVariables = sync.OnceValue(func() map[string]variables {
	given := func(names ...string) variables {
		table := map[string]formula.Expr{}
		for i, name := range names {
			table[name] = number(func(env *formula.Env) float64 { return estimator(env).given[i] })
		}
		return variables{table}
	}
	width := given("size")
	width[0]["type"] = formula.Of[string](func(env *formula.Env) string { return estimator(env).givenType })
	return map[string]variables{
		"rows": given(), "distinct": given("rows"), "nulls": given(), "width": width,
		"surviving": given("values", "before", "after"), "looked_up": given("index.rows", "index.found"), "latency": given(), "bandwidth": given(),
		"exploration": given(), "attempt_success": given(), "least_saving": given(),
		"sharing_trials": given(), "sharing_slack": given(), "sharing_promise": given("saved", "avoidable"),
	}
})
