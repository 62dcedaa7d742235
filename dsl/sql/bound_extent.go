package sql

import (
	"slices"
	"sort"

	"github.com/sqlc-dev/oliphant/ast"
	"github.com/sqlc-dev/oliphant/parser"
	"google.golang.org/protobuf/proto"
)

// The parser keeps one place for a node, and no end. So the extent of a node is found by trial: the text from the first
// to the last place in it is widened until it parses to the same node.

// mostTrials bounds the words that may follow a node's last place, as in IS NOT NULL or FOR NO KEY UPDATE SKIP LOCKED.
const mostTrials = 48

// extent gives an end of -1 if it finds none.
func (b *Bound) extent(node *ast.Node) (start, end int) {
	if b.lexemes == nil {
		b.lexemes = slices.Collect(lexemes(b.Source.Text, 0))
	}
	prefix := "SELECT "
	if clause := withClauseOf(node); clause != nil {
		if prefix = ""; *clause != nil {
			node = proto.CloneOf(node)
			*withClauseOf(node) = nil
		}
	}
	first, last := b.places(node)
	if first < 0 {
		return 0, -1
	}
	for prefix == "" && first > 0 && !b.opensBlock(first, last) {
		first--
	}
	for range mostTrials {
		if first, last = b.balanced(first, last); last >= len(b.lexemes) {
			break
		}
		if start, end = b.lexemes[first].at, b.lexemes[last].end(); parsesAs(prefix, b.Source.Text[start:end], node) {
			return b.withEmptyTail(prefix, first, last, node)
		}
		last++
	}
	return 0, -1
}

// withEmptyTail takes in words that leave no mark in the tree, such as ROWS after OFFSET 5, or WITHOUT TIME ZONE.
func (b *Bound) withEmptyTail(prefix string, first, last int, node *ast.Node) (start, end int) {
	start, end = b.lexemes[first].at, b.lexemes[last].end()
	for next := last + 1; next < len(b.lexemes) && b.lexemes[next].is("row", "rows", "without", "time", "zone"); next++ {
		if parsesAs(prefix, b.Source.Text[start:b.lexemes[next].end()], node) {
			end = b.lexemes[next].end()
		}
	}
	return start, end
}

// places gives the first and the last lexeme that the parser has noted in a node.
func (b *Bound) places(node *ast.Node) (first, last int) {
	least, most := int32(-1), int32(-1)
	someNode(node, func(m proto.Message) bool {
		if placed, isPlaced := m.(interface{ GetLocation() int32 }); isPlaced && placed.GetLocation() > 0 {
			if most = max(most, placed.GetLocation()); least < 0 || placed.GetLocation() < least {
				least = placed.GetLocation()
			}
		}
		return false
	})
	index := func(at int32) int {
		return sort.Search(len(b.lexemes), func(i int) bool { return b.lexemes[i].at > int(at) }) - 1
	}
	return index(least), index(most)
}

// opensBlock reports whether a lexeme is the keyword that a block begins with.
func (b *Bound) opensBlock(i, last int) bool {
	return i < last && (b.lexemes[i].is("select", "values", "table") || b.lexemes[i].startsWrite())
}

// balanced widens a run of lexemes until each bracket in it has its partner.
func (b *Bound) balanced(first, last int) (int, int) {
	depth, lowest := 0, 0
	for i := first; i < len(b.lexemes) && (i <= last || depth > lowest); i++ {
		depth += b.lexemes[i].opens()
		lowest, last = min(lowest, depth), max(last, i)
	}
	for ; lowest < 0 && first > 0; first-- {
		lowest += b.lexemes[first-1].opens()
	}
	return first, last
}

func parsesAs(prefix, text string, want *ast.Node) bool {
	tree, err := parser.ParseToTree(prefix + text)
	if err != nil || len(tree.Stmts) != 1 {
		return false
	}
	got := tree.Stmts[0].Stmt
	if prefix != "" {
		items := got.GetSelectStmt().GetTargetList()
		if len(items) != 1 || items[0].GetResTarget().Name != "" {
			return false
		}
		got = items[0].GetResTarget().Val
	}
	return sameSyntax(got, want)
}
