package sql

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// Bound is a statement with the places of its parts, so that a part can be replaced and the rest left as it is written.
type Bound struct {
	Query  *algebra.Query
	Source diag.Source
	// Blocks has the statement's own blocks, each after those within it.
	Blocks []*Block

	expressions []*Expression
	tables      []tablePlace
	lexemes     []lexeme
}

// Block is a SELECT, a set operation, a VALUES or a write, without its WITH clause.
type Block struct {
	part
	Root   *algebra.Rel
	Output []algebra.Output
	// IsArm says that it is an operand of a set operation.
	IsArm bool
}

// Expression is one place where a scalar is written.
type Expression struct {
	part
	Value *algebra.Scalar
}

// part is a node of the statement. Its extent is worked out when it is first asked for.
type part struct {
	bound      *Bound
	node       *ast.Node
	scope      *scope
	start, end int
}

func (b *binder) noteBlock(node *ast.Node, r relation, outer *scope, place placement) {
	if b.text != nil && len(b.views) == 0 {
		root := exposingOrder(r.rel)
		if root == nil {
			root = r.rel
		}
		b.text.Blocks = append(b.text.Blocks, &Block{part{bound: b.text, node: node, scope: outer}, root, r.results(), place.arm})
	}
}

func (b *binder) noteExpression(node *ast.Node, x *algebra.Scalar, s *scope) {
	if b.text != nil && len(b.views) == 0 && b.keep == KeepAll {
		b.text.expressions = append(b.text.expressions, &Expression{part{bound: b.text, node: node, scope: s}, x})
	}
}

// Expressions lists the places where a scalar of the tree is written, under [KeepAll]. If there is none, as for one half
// of a BETWEEN, they are those of the scalars that have it as an argument.
func (b *Bound) Expressions(x *algebra.Scalar) (found []*Expression) {
	for _, holds := range []func(*algebra.Scalar) bool{x.Equal, func(y *algebra.Scalar) bool { return y.Args.Has(x) }} {
		for _, e := range b.expressions {
			if e.node.GetBoolExpr() != nil && !e.Value.Equal(x) {
				continue
			}
			if holds(e.Value) && !slices.ContainsFunc(found, func(other *Expression) bool { return other.node == e.node }) {
				found = append(found, e)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// Extent gives the bytes of the source that it takes. It is false if no run of them says just that.
func (p *part) Extent() (start, end int, ok bool) {
	if p.end == 0 {
		p.start, p.end = p.bound.extent(p.node)
	}
	return p.start, p.end, p.end > 0
}

// NameOf gives the qualifier, which may be "", and the name by which a column is read there. The name is "" if there is none.
func (p *part) NameOf(c *algebra.Column) (qualifier, name string) {
	var hidden []string
	is := func(f field) bool { return f.value == c.Ref() }
	for level := p.scope; level != nil; level = level.parent {
		for _, r := range level.ranges {
			if i := slices.IndexFunc(r.fields, is); i >= 0 && !slices.Contains(hidden, r.name) {
				if _, count := findField(r.fields, r.fields[i].name); count == 1 {
					return r.name, r.fields[i].name
				}
			} else if r.stored != nil && slices.Contains(r.rel.Source.System, c) && !slices.Contains(hidden, r.name) {
				return r.name, c.Name
			}
			hidden = append(hidden, r.name)
		}
	}
	return "", ""
}

// Written gives the text of a scalar within it, or "", and whether that needs no parentheses as an operand.
func (p *part) Written(x *algebra.Scalar) (text string, atomic bool) {
	from, to, _ := p.Extent()
	for _, e := range p.bound.expressions {
		if e.Value != x {
			continue
		}
		if start, end, ok := e.Extent(); ok && start >= from && end <= to {
			n := e.node
			infix := n.GetAExpr() != nil || n.GetBoolExpr() != nil || n.GetNullTest() != nil || n.GetBooleanTest() != nil ||
				n.GetSubLink().GetTestexpr() != nil || n.GetCollateClause() != nil || n.GetFuncCall() != nil && x.Name == "timezone"
			return p.bound.Source.Text[start:end], !infix && !strings.HasPrefix(p.bound.Source.Text[start:], "-")
		}
	}
	return "", false
}

// Habits reports whether a block joins with commas alone, and whether it writes * for columns.
func (k *Block) Habits() (commas, stars bool) {
	joins := false
	someNode(k.node, func(node proto.Message) bool {
		switch n := node.(type) {
		case *ast.SelectStmt:
			commas = commas || len(n.FromClause) > 1
		case *ast.JoinExpr:
			joins = true
		case *ast.A_Star:
			stars = true
		}
		return false
	})
	return commas && !joins, stars
}
