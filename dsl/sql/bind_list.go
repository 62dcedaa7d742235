package sql

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// BindCondition reads a boolean expression over some columns, which it names by their Qualifier and Name, and gives
// its conjuncts. Subqueries, aggregates and parameters are refused.
func BindCondition(src diag.Source, columns []*algebra.Column) (algebra.List, error) {
	return (*Declarations)(nil).BindCondition(src, columns)
}

// BindCondition is [BindCondition] for a condition that may name what is declared.
func (d *Declarations) BindCondition(src diag.Source, columns []*algebra.Column) (algebra.List, error) {
	q, err := parsePart(conditionPrefix, src)
	if err != nil {
		return nil, err
	}
	return bindConditionNode(binder{src: src, shift: int32(len(conditionPrefix)), declared: d}, q.WhereClause, columns)
}

const conditionPrefix = "SELECT WHERE "

func bindConditionNode(b binder, node *ast.Node, columns []*algebra.Column) (conjuncts algebra.List, err error) {
	b.noParams = true
	err = b.run(func(b *binder) {
		s := scopeOver(columns, nil)
		s.clause = clause{name: "this condition"}
		conjuncts = algebra.Conjuncts(b.condition(node, s))
	})
	return conjuncts, err
}

// ListKind says what [BindList] reads.
type ListKind uint8

// The kinds of list.
const (
	SelectItems ListKind = iota // expressions with optional AS names; aggregates, FILTER and OVER are allowed
	SortKeys                    // as after ORDER BY
	Conjuncts                   // one condition, which is taken apart at AND
)

// Environment is what the expressions of a list may read.
type Environment struct {
	// Columns are named by their Qualifier and Name. Outer is searched for a name that Columns lacks.
	Columns, Outer []*algebra.Column
	// Params has the types of $1, $2 and so on. [BindList] adds those that it infers.
	Params []algebra.Type
	// Declarations may be nil.
	Declarations *Declarations
}

// Item is one expression of a list.
type Item struct {
	Expr *algebra.Scalar
	// Name is the name that PostgreSQL would give a select item, and Aliased says that it was written out.
	Name    string
	Aliased bool
	// Offset is the byte of the source at which a select item or a sort key starts.
	Offset int
}

// BindList reads comma-separated expressions outside any query. Aggregates and window functions stay where they are
// written, as Agg, Filtered and Over nodes; subqueries are refused.
func BindList(src diag.Source, kind ListKind, env *Environment) ([]Item, error) {
	prefix := [...]string{"SELECT ", "SELECT ORDER BY ", conditionPrefix}[kind]
	q, err := parsePart(prefix, src)
	if err != nil {
		return nil, err
	}
	var items []Item
	params, err := bindInPasses(binder{src: src, shift: int32(len(prefix)), params: env.Params, declared: env.Declarations}, func(b *binder) {
		s := scopeOver(env.Columns, scopeOver(env.Outer, nil))
		s.clause = clause{name: "this list", aggregates: kind == SelectItems, windows: kind == SelectItems, setsInPlace: true}
		items = b.listItems(q, kind, s)
	})
	if err != nil {
		return nil, err
	}
	env.Params = params
	return items, nil
}

func (b *binder) listItems(q *ast.SelectStmt, kind ListKind, s *scope) (items []Item) {
	switch kind {
	case SelectItems:
		if q.TargetList == nil && firstLexeme(b.src.Text, 0).text != "" {
			b.fail(-1, "expected a list of expressions")
		}
		for _, t := range b.targets(q.TargetList, s) {
			items = append(items, Item{settle(b.targetValue(&t, s)), t.name, t.aliased, int(t.at - b.shift)})
		}
	case SortKeys:
		for _, node := range q.SortClause {
			items = append(items, Item{Expr: b.sortKey(node, s), Offset: int(locate(node) - b.shift)})
		}
	case Conjuncts:
		for _, conjunct := range algebra.Conjuncts(b.condition(q.WhereClause, s)) {
			items = append(items, Item{Expr: conjunct})
		}
	}
	return items
}

func scopeOver(columns []*algebra.Column, parent *scope) *scope {
	s, ranges := &scope{parent: parent}, map[string]*rangeEntry{}
	for _, c := range columns {
		f := field{c.Name, c.Ref()}
		s.fields = append(s.fields, f)
		if c.Qualifier == "" {
			continue
		}
		r := ranges[c.Qualifier]
		if r == nil {
			r = &rangeEntry{name: c.Qualifier}
			s.ranges, ranges[c.Qualifier] = append(s.ranges, r), r
		}
		r.fields = append(r.fields, f)
	}
	return s
}
