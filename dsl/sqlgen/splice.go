package sqlgen

import (
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// Splice says how to print what is to stand within an author's own statement. Tables then have the schemas that the
// author gave them.
type Splice struct {
	// NameOf gives the qualifier and the name by which a column from around is read, or "" for the name if there is none.
	NameOf func(*algebra.Column) (qualifier, name string)
	// Written, if set, gives the author's text of a scalar or "", and whether that needs no parentheses as an operand.
	Written func(*algebra.Scalar) (text string, atomic bool)
	// Commas joins tables with commas and not JOIN. Stars writes t.* for all the columns of t.
	Commas, Stars bool
}

// Scalar prints an expression for the place that [Options.Splice] describes.
func (o Options) Scalar(x *algebra.Scalar) (string, error) {
	p := o.printer()
	p.aliases = map[string]int{}
	return layout(p.scalar(x).text, true), p.err
}

// reserveAround keeps new aliases from hiding those by which a tree reads the statement around it.
func (p *printer) reserveAround(root *algebra.Rel) {
	outer := root.Outer()
	var visit func(x *algebra.Scalar)
	visit = func(x *algebra.Scalar) {
		if x.Op == algebra.Ref && outer.Has(x.Column) {
			qualifier, _ := p.Splice.NameOf(x.Column)
			p.aliases[strings.ToLower(qualifier)] = 1
		}
		for _, arg := range x.Args.Filter(func(arg *algebra.Scalar) bool { return arg.Reads().Intersects(outer) }) {
			visit(arg)
		}
	}
	for r := range root.All() {
		for _, sub := range r.Subs {
			for _, x := range sub {
				visit(x)
			}
		}
	}
}

func (p *printer) columnAround(c *algebra.Column) (expr, bool) {
	if p.Splice == nil {
		return expr{}, false
	}
	qualifier, name := p.Splice.NameOf(c)
	p.seen |= readsOuter
	return expr{text: p.Dialect.QuoteName(qualifier) + "." + p.Dialect.QuoteName(name), prec: precAtom, name: name}, name != ""
}

// asWritten prints x as its author did, if that is known.
func (p *printer) asWritten(x *algebra.Scalar) (expr, bool) {
	if p.Splice == nil || p.Splice.Written == nil || p.respelling {
		return expr{}, false
	}
	text, atomic := p.Splice.Written(x)
	if text == "" {
		return expr{}, false
	}
	// It is printed too, for its precedence and its traits.
	err := p.err
	p.respelling = true
	e := p.scalar(x)
	p.respelling, p.err = false, err
	if e.text, e.not, e.inverse = withoutMarks(text), "", ""; atomic {
		e.prec = precAtom
	} else if e.prec >= precCollate {
		e.prec = precCompare
	}
	return e, true
}

// starred writes t.* for each run of select items that is all of a table.
func starred(items []string, es []expr, outputs []algebra.Output, tables int) (short []string) {
	for i := 0; i < len(items); i++ {
		short = append(short, items[i])
		from := es[i].from
		if from == nil || len(from.columns) < 2 || i+len(from.columns) > len(items) {
			continue
		}
		names := make([]string, len(from.columns))
		for j := range names {
			if names[j] = outputs[i+j].Name; names[j] == "" {
				names[j] = es[i+j].name
			}
		}
		if wholeOf(es[i:i+len(names)], names) == nil {
			continue
		}
		if short[len(short)-1], i = from.alias+".*", i+len(names)-1; tables == 1 && es[i].plain {
			short[len(short)-1] = "*"
		}
	}
	return short
}
