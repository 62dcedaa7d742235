package sqlgen

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// Check reports whether r's own operator and subscripts can be printed, whatever its inputs are; they may be groups of
// a search. A sort is judged by its keys. The error names what the dialect or the site lacks.
func (o Options) Check(r *algebra.Rel) error {
	if o.Dialect.IsSource() && o.Lacks == nil {
		return nil
	}
	p := o.printer()
	p.checked, p.aliases = r, map[string]int{}
	switch op := r.Op.Logical(); {
	case op == algebra.Ship || op == algebra.Group || op == algebra.Global || op == algebra.Scan && o.Form == nil:
	case op == algebra.With:
		p.needs(dialect.With, "WITH")
		p.materialization(r)
	case op.IsRecursive():
		p.mustRecur(r)
		for _, c := range r.Subs[1] {
			if op == algebra.RecursiveUnion {
				p.equated(atom("x"), c.Type)
			}
		}
	case op == algebra.Sort:
		p.scalars(r.Subs[0])
	case p.needsNoBlock(r):
		for _, x := range r.Subs[0] {
			if x.Op == algebra.As {
				p.value(&block{}, x.Body(), x.Column)
			} else if a, b := x.EquatedColumns(); x.Op != algebra.Ref && (a == nil || !p.equatesPlainly(a.Type, b.Type)) {
				p.scalar(x)
			}
		}
	default:
		p.Compact, p.Stored = true, nil
		if !r.Outer().IsEmpty() {
			p.outer = []scope{nil}
		}
		p.render(p.build(r, r.ColumnSet()), p.nameColumns(columnsOf(r.Columns())))
	}
	return p.err
}

// needsNoBlock reports whether an operator can be printed if its expressions can.
func (p *printer) needsNoBlock(r *algebra.Rel) bool {
	return slices.Contains([]*algebra.Op{algebra.Select, algebra.Project, algebra.Join, algebra.LeftJoin}, r.Op.Logical()) &&
		(p.has(dialect.CorrelatedTables) || r.Outer().IsEmpty())
}

func (p *printer) equatesPlainly(a, b algebra.Type) bool {
	return a == b && a.Kind == algebra.KindInt && !p.file.Withdraws && p.typeLine(dialect.Equal, a) != nil
}

// standIn gives a table in the place of an input of the operator being checked, or nil. Where a derived table cannot read
// an outer query, it takes all of a correlated input to tell whether one would.
func (p *printer) standIn(r *algebra.Rel) *Table {
	if p.checked == nil || !slices.Contains(p.checked.Inputs, r) || !p.has(dialect.CorrelatedTables) && !r.Outer().IsEmpty() {
		return nil
	}
	return &Table{Name: "t", Columns: p.nameColumns(columnsOf(r.Columns()))}
}
