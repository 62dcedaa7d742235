package sql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// Template is an expression or a query with holes: $name stands for a value or, in FROM, a relation, and $name... for a
// list of values.
type Template struct {
	// Holes has each place where one stands, in order.
	Holes   []Hole
	IsQuery bool
	// HasSubquery says that an expression has one, and Functions has the names that are called.
	HasSubquery bool
	Functions   []string

	source diag.Source
	// parsed has one item for each list.
	parsed *parsedTemplate
}

// HoleKind says what a hole stands for.
type HoleKind uint8

// The kinds.
const (
	ValueHole HoleKind = iota
	ListHole
	RelationHole
)

// Hole is one place in a template. Offset is that of its $.
type Hole struct {
	Name   string
	Kind   HoleKind
	Offset int
	// Qualifies says that a column follows it, as in $r.id.
	Qualifies bool
}

const spread = "..."

// parsedTemplate is a template with a name in the place of each hole, and of each item of a list.
type parsedTemplate struct {
	src   diag.Source
	query *ast.SelectStmt
	shift int32
	// places has the hole, and the item of it, for the location of each such name.
	places map[int32]holeItem
}

type holeItem struct{ hole, item int }

// ParseTemplate checks the syntax.
func ParseTemplate(src diag.Source) (*Template, error) {
	t := &Template{source: src}
	for l := range lexemes(src.Text, 0) {
		name, isHole := strings.CutPrefix(l.text, "$")
		switch {
		case !isHole || strings.Contains(name, "$"):
		case name == "" || name[0] >= '0' && name[0] <= '9':
			return nil, src.Errorf(l.at, "a hole has a name, as in $x")
		case strings.HasPrefix(src.Text[l.end():], spread):
			t.Holes = append(t.Holes, Hole{Name: name, Kind: ListHole, Offset: l.at})
		default:
			t.Holes = append(t.Holes, Hole{Name: name, Offset: l.at, Qualifies: strings.HasPrefix(src.Text[l.end():], ".")})
		}
	}
	first, err := firstLexeme(src.Text, 0), error(nil)
	if first.text == "" {
		return nil, src.Errorf(0, "there is no SQL between these backquotes")
	}
	t.IsQuery = first.startsQuery() || first.startsWrite() || first.text == "(" && isSetOperation(src.Text)
	if t.parsed, err = t.parse(nil); err != nil {
		return nil, err
	}
	if targets := t.parsed.query.TargetList; !t.IsQuery && (len(targets) != 1 || targets[0].GetResTarget().Name != "") {
		return nil, src.Errorf(first.at, "expected one expression or a query")
	}
	t.survey()
	return t, nil
}

func isSetOperation(text string) (found bool) {
	outermost(text, func(_, l lexeme) { found = found || l.is("union", "intersect", "except") })
	return found
}

// survey finds the holes that stand for relations, the subqueries and the calls.
func (t *Template) survey() {
	var relations []string
	someNode(t.parsed.query, func(node proto.Message) bool {
		switch n := node.(type) {
		case *ast.RangeVar:
			if at, isHole := t.parsed.places[n.Location]; isHole {
				relations = append(relations, t.Holes[at.hole].Name)
			}
		case *ast.SubLink:
			t.HasSubquery = !t.IsQuery
		case *ast.FuncCall:
			t.Functions = append(t.Functions, builtinName(n.Funcname))
		}
		return false
	})
	for i, hole := range t.Holes {
		if hole.Kind == ValueHole && (hole.Qualifies || slices.Contains(relations, hole.Name)) {
			t.Holes[i].Kind = RelationHole
		}
	}
}

// parse writes out the lists. With none given each has one item, and every byte keeps its place.
func (t *Template) parse(lists map[string]algebra.List) (*parsedTemplate, error) {
	prefix := "SELECT "
	if t.IsQuery {
		prefix = ""
	}
	p := &parsedTemplate{src: t.source, shift: int32(len(prefix)), places: map[int32]holeItem{}}
	text, done := "", 0
	for i, hole := range t.Holes {
		text, done = text+t.source.Text[done:hole.Offset], hole.Offset+1+len(hole.Name)
		items, isGiven := lists[hole.Name]
		if hole.Kind == ListHole {
			done += len(spread)
		}
		if !isGiven || hole.Kind != ListHole {
			p.places[int32(len(text))+p.shift] = holeItem{i, 0}
			text += "_" + hole.Name + strings.Repeat(" ", done-hole.Offset-1-len(hole.Name))
			continue
		}
		for j, item := range items {
			if j > 0 {
				text += ", "
			}
			p.places[int32(len(text))+p.shift] = holeItem{i, j}
			text += "_" + hole.Name + "_" + strconv.Itoa(j) + direction(item)
		}
		if len(items) == 0 {
			text, done = withoutItem(text, t.source.Text, done)
		}
	}
	p.src.Text = text + t.source.Text[done:]
	var err error
	if t.IsQuery {
		p.query, err = parseQuery(prefix, p.src)
	} else {
		p.query, err = parsePart(prefix, p.src)
	}
	return p, err
}

func direction(item *algebra.Scalar) string {
	if item.Op != algebra.SortKey {
		return ""
	}
	text := " NULLS LAST"
	if item.Flags&algebra.NullsFirst != 0 {
		text = " NULLS FIRST"
	}
	if item.Flags&algebra.Descending != 0 {
		return " DESC" + text
	}
	return text
}

// withoutItem drops the comma beside an empty list, or else its GROUP BY, ORDER BY or PARTITION BY.
func withoutItem(before, source string, after int) (string, int) {
	if next := firstLexeme(source, after); next.text == "," {
		return before, next.end()
	}
	words := slices.Collect(lexemes(before, 0))
	switch n := len(words); {
	case n > 0 && words[n-1].text == ",":
		return before[:words[n-1].at], after
	case n > 1 && words[n-1].is("by"):
		return before[:words[n-2].at], after
	}
	return before, after
}
