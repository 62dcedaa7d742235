package costfns

import "github.com/planwright/planwright/dsl/algebra"

// Learn fixes the width of every column of a tree, so that it does not depend on where a search first meets it.
func (e *Estimator) Learn(r *algebra.Rel) {
	for _, input := range r.Inputs {
		e.Learn(input)
	}
	if len(r.Inputs) < 2 {
		e.width(r, r.Columns())
	}
}

func (e *Estimator) width(r *algebra.Rel, columns algebra.List) (sum float64) {
	for _, ref := range columns {
		sum += e.columnWidth(r, ref.Column)
	}
	return sum
}

func (e *Estimator) columnWidth(r *algebra.Rel, c *algebra.Column) float64 {
	if c.ID < len(e.widths) && e.widths[c.ID] > 0 {
		return e.widths[c.ID] - 1
	}
	width := e.statedWidth(r.Representative(), c)
	if width == algebra.Unstated {
		kind := algebra.Type{Kind: c.Type.Kind}
		if e.givenType = kind.String(); c.Type.Kind == algebra.KindOther {
			e.givenType = "other"
		}
		width = e.estimate("width", float64(c.Type.Size))
	}
	if missing := c.ID + 1 - len(e.widths); missing > 0 {
		e.widths = append(e.widths, make([]float64, missing)...)
	}
	e.widths[c.ID] = width + 1
	return width
}

func (e *Estimator) statedWidth(node *algebra.Rel, c *algebra.Column) float64 {
	if node.Source != nil {
		position := node.Source.Position(c)
		if width := node.Source.Table.Statistics.Columns[position].Width; width != algebra.Unstated {
			return width
		}
		return statistics(node).Columns[position].Width
	}
	if body := e.definition(node, c); body != nil {
		if body.Op == algebra.Agg && (body.Name == "min" || body.Name == "max") {
			body = body.Args[0]
		}
		if body.Op == algebra.Const && body.Type.IsText() {
			return float64(len(body.Value.Text))
		}
		if c = body.Column; body.Op != algebra.Ref {
			return algebra.Unstated
		}
	}
	if input := holder(node.Inputs, c); input != nil {
		return e.columnWidth(input, c)
	}
	return algebra.Unstated
}

// definition gives the expression that a node computes a column as, or nil if it does not define it.
func (e *Estimator) definition(node *algebra.Rel, c *algebra.Column) *algebra.Scalar {
	const longList = 256
	for i, sub := range node.Op.Subscripts {
		if sub.Role != algebra.Items {
			continue
		}
		if len(node.Subs[i]) > longList {
			if body := e.definitionsIn(node.Subs[i])[c]; body != nil {
				return body
			}
			continue
		}
		for _, item := range node.Subs[i] {
			if item.Column == c && item.Op == algebra.As {
				return item.Body()
			}
		}
	}
	return nil
}

// definitionsIn indexes a long list of items.
func (e *Estimator) definitionsIn(items algebra.List) map[*algebra.Column]*algebra.Scalar {
	key := listKey{&items[0], len(items)}
	if e.definitions[key] == nil {
		bodies := map[*algebra.Column]*algebra.Scalar{}
		for _, item := range items {
			if item.Op == algebra.As {
				bodies[item.Column] = item.Body()
			}
		}
		if e.definitions == nil {
			e.definitions = map[listKey]map[*algebra.Column]*algebra.Scalar{}
		}
		e.definitions[key] = bodies
	}
	return e.definitions[key]
}

// listKey tells a list by its memory.
type listKey struct {
	first  **algebra.Scalar
	length int
}

// holder gives the first of some relations that has a column, or nil.
func holder(inputs []*algebra.Rel, c *algebra.Column) *algebra.Rel {
	for _, input := range inputs {
		if input.ColumnSet().Has(c) {
			return input
		}
	}
	return nil
}
