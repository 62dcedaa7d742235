package sql

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// specialDraft is the definition of an index that no plan uses.
type specialDraft struct {
	method string
	keys   []*ast.IndexElem
	where  *ast.Node
	// written has the names that the constraint's reads had then. Those follow a column that is renamed.
	written []string
}

// defineSpecial notes what an index holds, and the columns that it cannot do without.
func (c *constraintDraft) defineSpecial(method string, keys []*ast.IndexElem, where *ast.Node) {
	for _, key := range keys {
		c.reads = append(c.reads, columnsRead(keyExpression(key))...)
	}
	c.reads = append(c.reads, columnsRead(where)...)
	c.special = &specialDraft{cmp.Or(method, "btree"), keys, where, slices.Clone(c.reads)}
}

func keyExpression(key *ast.IndexElem) *ast.Node {
	if key.Expr != nil {
		return key.Expr
	}
	return &ast.Node{Node: &ast.Node_ColumnRef{ColumnRef: &ast.ColumnRef{Fields: []*ast.Node{stringNode(key.Name)}}}}
}

// specialIndexes gives those of a table and of the tables that a scan of it reads.
func (r *ddlReader) specialIndexes(d *relationDraft) (indexes []algebra.SpecialIndex) {
	for _, member := range d.family(true) {
		for _, c := range member.constraints {
			if c.special == nil {
				continue
			}
			if index := r.bindSpecial(d.table, member.name, c); len(index.Keys) > 0 && !slices.ContainsFunc(indexes, index.Equal) {
				indexes = append(indexes, index)
			}
		}
	}
	return indexes
}

// bindSpecial errs towards an index that serves more: a key that cannot be read stands as its columns, and such a
// condition is left out.
func (r *ddlReader) bindSpecial(t *algebra.Table, qualifier string, c *constraintDraft) algebra.SpecialIndex {
	var maker algebra.Columns
	var written []*algebra.Column
	now := map[string]*algebra.Scalar{}
	for i, position := range positionsIn(t, c.reads) {
		if name := c.special.written[i]; position >= 0 && now[name] == nil {
			written, now[name] = append(written, maker.New(qualifier, name, t.Columns[position].Type)), t.Columns[position].Ref()
		}
	}
	bind := func(node *ast.Node) (x *algebra.Scalar, err error) {
		b := binder{src: c.src, declared: r.declared, noParams: true}
		err = b.run(func(b *binder) {
			s := scopeOver(written, nil)
			s.clause = clause{name: "an index"}
			x = b.expr(node, s).Substitute(func(column *algebra.Column) *algebra.Scalar { return now[column.Name] })
		})
		return x, err
	}
	index := algebra.SpecialIndex{Method: c.special.method}
	for _, key := range c.special.keys {
		if x, err := bind(keyExpression(key)); err == nil {
			index.Keys = append(index.Keys, x)
			continue
		}
		for _, name := range columnsRead(keyExpression(key)) {
			if now[name] != nil {
				index.Keys = append(index.Keys, now[name])
			}
		}
	}
	if c.special.where != nil {
		if x, err := bind(c.special.where); err == nil {
			index.Where = algebra.Conjuncts(x)
		}
	}
	return index
}
