package sqlgen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// withClause names each self-contained subtree that a statement has twice, so that it is written and computed once.
func (p *printer) withClause(root *algebra.Rel) string {
	if !p.has(dialect.With) {
		return ""
	}
	repeats := p.repeats(root)
	if len(repeats.uses) == 0 || p.file.HasLimit(dialect.WithTables) && p.mostTables(root) >= p.file.Limit(dialect.WithTables) {
		return ""
	}
	p.kept = map[*algebra.Rel]*Table{}
	taken := map[string]int{}
	p.takeTableNames(root, taken)
	var queries []string
	for _, uses := range repeats.uses {
		columns := columnsOf(uses[0].Columns())
		outputs, name := p.nameColumns(columns), "w"
		if !p.Compact {
			name = cmp.Or(qualifier(columnsOf(uses[0].Columns().Filter(computedBy(uses[0])))), "shared")
		}
		name = claim(taken, name)
		queries = append(queries, p.Dialect.QuoteName(name)+" AS "+nested(p.statement(uses[0], outputs)))
		names, first := map[*algebra.Column]string{}, repeats.shapes.Columns(uses[0])
		for _, output := range outputs {
			names[output.Column] = output.Name
		}
		for _, use := range uses {
			p.kept[use] = &Table{Name: name}
			for i, ref := range repeats.shapes.Columns(use) {
				p.kept[use].Columns = append(p.kept[use].Columns, algebra.Output{Name: names[first[i].Column], Column: ref.Column})
			}
		}
	}
	return "WITH " + strings.Join(queries, ", ") + newline
}

// mostTables bounds the tables of a statement, derived ones too, by its operators.
func (p *printer) mostTables(r *algebra.Rel) int {
	n := 1
	for i := 0; i < len(r.Inputs) && p.stored(r) == nil; i++ {
		n += p.mostTables(r.Inputs[i])
	}
	return n
}

// computedBy tells the columns that have the alias which the user gave r, and not that of a table within it.
func computedBy(r *algebra.Rel) func(*algebra.Scalar) bool {
	return func(c *algebra.Scalar) bool { return r.Op.IsSetOperator() || !r.Inputs[0].ColumnSet().Has(c.Column) }
}

// repetitions has the uses of each shape that has several. A shape comes after those within it.
type repetitions struct {
	shapes *algebra.Shapes
	uses   [][]*algebra.Rel
}

func (p *printer) repeats(root *algebra.Rel) (found repetitions) {
	candidates := 0
	p.walkOnce(root, func(*algebra.Rel) bool { candidates++; return true }, func(*algebra.Rel) {})
	if candidates < 2 {
		return found
	}
	found.shapes = algebra.NewShapes()
	uses := map[uint64][]*algebra.Rel{}
	var order []uint64
	p.walkOnce(root, func(r *algebra.Rel) bool {
		shape := found.shapes.Of(r)
		uses[shape] = append(uses[shape], r)
		return len(uses[shape]) == 1
	}, func(r *algebra.Rel) { order = append(order, found.shapes.Of(r)) })
	for _, shape := range order {
		if len(uses[shape]) > 1 {
			found.uses = append(found.uses, uses[shape])
		}
	}
	return found
}

// walkOnce visits the self-contained subtrees, looks into those that enter accepts, and then leaves them. It passes over
// correlated subqueries, whose conditions the database may move into a subtree but not into a WITH query.
func (p *printer) walkOnce(r *algebra.Rel, enter func(*algebra.Rel) bool, leave func(*algebra.Rel)) {
	if p.stored(r) != nil || !r.Outer().IsEmpty() || r.Op == algebra.With {
		return
	}
	if r.IsSelfContained() {
		if !enter(r) {
			return
		}
		defer leave(r)
	}
	for _, input := range r.Inputs {
		p.walkOnce(input, enter, leave)
	}
}

// takeTableNames notes the names that a WITH query would hide.
func (p *printer) takeTableNames(r *algebra.Rel, taken map[string]int) {
	var names []string
	if table := p.stored(r); table != nil {
		taken[strings.ToLower(table.Name)] = 1
		return
	} else if r.Fragment != nil {
		names = append(slices.Clone(r.Fragment.StoredAs), r.Fragment.Name)
	} else if r.Source != nil {
		names = []string{r.Source.Table.Name}
	} else if r.Op == algebra.WithScan && p.named[r.Name()] != nil {
		names = []string{p.named[r.Name()].Name}
	}
	for _, name := range names {
		taken[strings.ToLower(name)] = 1
	}
	for _, input := range r.Inputs {
		p.takeTableNames(input, taken)
	}
}
