package policy

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// filter is a policy's query, seen as some rows of its own table with some columns masked. Its source is nil if the query
// is more than that.
type filter struct {
	source *algebra.Source
	// rows is selections and subqueries over the table.
	rows *algebra.Rel
	// masked has the positions of the columns that are not the table's own.
	masked algebra.ColSet
}

func asFilter(body *algebra.Rel, t *algebra.Table) (f filter) {
	values := body.Columns()
	for ; body.Op == algebra.Project; body = body.Inputs[0] {
		values = values.Substitute(func(c *algebra.Column) *algebra.Scalar {
			if i := slices.IndexFunc(body.Subs[0], func(item *algebra.Scalar) bool { return item.Column == c }); i >= 0 {
				return body.Subs[0][i].Body()
			}
			return nil
		})
	}
	f.rows = body
	for body.Op == algebra.Select || isSubquery(body.Op) {
		body = body.Inputs[0]
	}
	if body.Source == nil || body.Source.Table != t {
		return filter{}
	}
	f.source = body.Source
	for i, value := range values {
		if value != f.source.Columns[i].Ref() {
			f.masked.Add(i)
		}
	}
	return f
}

func isSubquery(op *algebra.Op) bool {
	return op == algebra.ApplyScalar || op == algebra.ApplyExists || op == algebra.ApplyAny
}

// keeps gives those of a table's keys and of its columns with no NULL that are still so.
func (f filter) keeps(keys [][]int, notNull algebra.ColSet) ([][]int, algebra.ColSet) {
	if f.source == nil {
		return nil, algebra.ColSet{}
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key []int) bool {
		return slices.ContainsFunc(key, func(i int) bool { return f.masked.Has(f.source.Table.Columns[i]) })
	}), notNull.Minus(f.masked)
}

// over gives the filter's rows of another tree, which has the columns of another use of the table; and its conditions.
func (f filter) over(r *algebra.Rel, use *algebra.Source) (rows *algebra.Rel, conditions algebra.List) {
	var rename func(node *algebra.Rel) *algebra.Rel
	rename = func(node *algebra.Rel) *algebra.Rel {
		if node.Source == f.source {
			return r
		} else if len(node.Inputs) == 0 && node.Source != nil {
			return node
		}
		subs, inputs := node.Subs, make([]*algebra.Rel, len(node.Inputs))
		for i, sub := range node.Op.Subscripts {
			subs[i], _ = subs[i].Map(func(x *algebra.Scalar) *algebra.Scalar {
				y := x.Substitute(func(c *algebra.Column) *algebra.Scalar {
					if c.Source != f.source {
						return nil
					}
					return use.Columns[f.source.Position(c)].Ref()
				})
				if sub.Role == algebra.Items && y != x {
					return algebra.Define(x.Column, y.Body())
				}
				return y
			})
		}
		for i, input := range node.Inputs {
			inputs[i] = rename(input)
		}
		return node.With(subs, inputs...)
	}
	rows = rename(f.rows)
	for node := rows; node != r; node = node.Inputs[0] {
		if node.Op == algebra.Select {
			conditions = append(conditions, node.Subs[0]...)
		}
	}
	return rows, conditions
}
