package sqlgen

import "github.com/planwright/planwright/dsl/algebra"

func (p *printer) shieldCollation(e expr, _ algebra.Type) expr   { return e }
func (p *printer) sqliteArithmetic(x *algebra.Scalar) expr       { return p.refuse(x.Op.Name) }
func (p *printer) evaluated(x *algebra.Scalar) expr              { return p.refuse(x.Op.Name) }
func (p *printer) sqliteCall(x *algebra.Scalar) expr             { return p.refuse(x.Name) }
func (p *printer) sqliteCast(*algebra.Scalar, algebra.Type) expr { return p.refuse("a cast") }
func (p *printer) sqliteLike(x *algebra.Scalar, _ string) expr   { return p.refuse(x.Op.Name) }
func (p *printer) textOf(x *algebra.Scalar) expr                 { return p.scalar(x) }
func (p *printer) sqliteAggregate(x *algebra.Scalar, values algebra.List) (string, []expr) {
	return x.Name, p.scalars(values)
}
