package notation

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Labels spells the operators of one tree, giving each column the shortest name that is its alone.
type Labels struct {
	aliases map[*algebra.Source]string
	columns map[*algebra.Column]spelling
	// stored counts the columns of each name that the tree's leaves expose.
	stored  map[string]int
	defined nameSet
}

type spelling struct{ qualifier, name string }

// nameSet holds, for each name in use, the last number that was put after it.
type nameSet map[string]int

// claim gives name, or name with a number if it is in use.
func (s nameSet) claim(name string) string {
	// PostgreSQL cuts names at 63 bytes, which must not take the number off.
	const longestStem = 56
	free, stem := name, strings.ToValidUTF8(name[:min(len(name), longestStem)], "")
	for s[free] > 0 {
		s[name]++
		free = stem + "_" + strconv.Itoa(s[name])
	}
	s[free] = 1
	return free
}

// NewLabels names the tables and columns of a tree.
func NewLabels(root *algebra.Rel) *Labels {
	const usualColumns = 56
	l := &Labels{
		aliases: map[*algebra.Source]string{}, columns: make(map[*algebra.Column]spelling, usualColumns),
		stored: make(map[string]int, usualColumns), defined: make(nameSet, usualColumns),
	}
	aliases := nameSet{}
	for r := range root.All() {
		if r.Source == nil {
			continue
		}
		if _, named := l.aliases[r.Source]; !named {
			l.aliases[r.Source] = l.aliasFor(r.Source, aliases)
		}
		for _, ref := range r.Columns() {
			if _, named := l.columns[ref.Column]; !named {
				name := ref.Column.Name
				if position := r.Source.Position(ref.Column); position >= 0 {
					name = r.Source.Table.Columns[position].Name
				}
				l.columns[ref.Column] = spelling{l.aliases[r.Source], name}
				l.stored[name]++
				l.defined[name] = 1
			}
		}
	}
	// A function that is told its columns finds them by name, so they are told apart by a qualifier.
	for r := range root.All() {
		if r.Op != algebra.FunctionScan || !r.Subs[1][0].NeedsColumnList() || l.columns[r.Subs[0][0].Column].name != "" {
			continue
		}
		alias := aliases.claim(cmp.Or(r.Subs[0][0].Column.Qualifier, "f"))
		for _, ref := range r.Subs[0] {
			l.columns[ref.Column] = spelling{alias, ref.Column.Name}
			l.stored[ref.Column.Name]++
			l.defined[ref.Column.Name] = 1
		}
	}
	// Parents come first, so the columns of the result keep their own names.
	for r := range root.All() {
		for i, sub := range r.Op.Subscripts {
			if sub.Role == algebra.Items || sub.Role == algebra.Defines {
				for _, item := range r.Subs[i] {
					l.spell(item.Column)
				}
			}
		}
	}
	return l
}

// aliasFor gives a new alias, unless another use of the table has the very same columns.
func (l *Labels) aliasFor(source *algebra.Source, aliases nameSet) string {
	alias := cmp.Or(source.Alias, source.Table.Name)
	if aliases[alias] > 0 && len(source.Columns) > 0 {
		for other, known := range l.aliases {
			if slices.Equal(other.Columns, source.Columns) {
				return known
			}
		}
	}
	return aliases.claim(alias)
}

func (l *Labels) spell(c *algebra.Column) spelling {
	s, named := l.columns[c]
	if !named {
		if s.name = c.Name; s.name == "" || s.name == anonymous {
			s.name = "expr"
		}
		s.name = l.defined.claim(s.name)
		l.columns[c] = s
	}
	return s
}

// column spells a column where it is read.
func (l *Labels) column(c *algebra.Column) string {
	if s := l.spell(c); l.stored[s.name] < 2 {
		return sqlgen.QuoteName(s.name)
	}
	return l.definition(c)
}

// definition spells a column where it is defined. There a table's column needs its qualifier, or it would be a new one.
func (l *Labels) definition(c *algebra.Column) string {
	s := l.spell(c)
	if s.qualifier == "" {
		return sqlgen.QuoteName(s.name)
	}
	return sqlgen.QuoteName(s.qualifier) + "." + sqlgen.QuoteName(s.name)
}

// Operator gives one node of the tree without its inputs, as in select[dur > 12].
func (l *Labels) Operator(r *algebra.Rel) string {
	switch r = r.Folded(); {
	case r.Op == algebra.Global:
		return l.leaf(r)
	case r.Source != nil:
		return r.Op.Name + "[" + l.leaf(r) + "]"
	case r.Is(algebra.Ship):
		return r.Op.Name + "[" + quoteSite(r.Site) + "]"
	}
	var subscripts []string
	for i, sub := range r.Op.Subscripts {
		subscripts = append(subscripts, l.subscript(r, sub.Role, r.Subs[i]))
	}
	for len(subscripts) > 0 && subscripts[len(subscripts)-1] == "" {
		subscripts = subscripts[:len(subscripts)-1]
	}
	if len(subscripts) == 0 && len(r.Inputs) > 0 {
		return r.Op.Name
	}
	return r.Op.Name + "[" + strings.Join(subscripts, "; ") + "]"
}

func (l *Labels) leaf(r *algebra.Rel) string {
	table := r.Source.Table
	text := sqlgen.QuoteName(table.Name)
	if r.Fragment != nil {
		text = sqlgen.QuoteName(r.Fragment.Name)
	} else if table.Schema != "" && table.Schema != "public" {
		text = sqlgen.QuoteName(table.Schema) + "." + text
	}
	if alias := l.aliases[r.Source]; alias != table.Name {
		text += " as " + sqlgen.QuoteName(alias)
	}
	if r.Site != "" {
		text += " at " + quoteSite(r.Site)
	}
	separator := "; "
	for _, ref := range r.Columns() {
		if r.Fragment != nil && l.columns[ref.Column].qualifier != l.aliases[r.Source] {
			text, separator = text+separator+l.definition(ref.Column), ", "
		}
	}
	return text
}

// quoteSite leaves a site's name bare if it is one word: sites are not SQL, and keep their letter case.
func quoteSite(site string) string {
	l := lexer{text: site}
	if t := l.next(); t.kind == word && t.text == site {
		return site
	}
	return `"` + strings.ReplaceAll(site, `"`, `""`) + `"`
}

func (l *Labels) subscript(r *algebra.Rel, role algebra.Role, list algebra.List) string {
	if len(list) > 1 && (role == algebra.Predicate || role == algebra.Test) {
		list = algebra.List{algebra.NewScalar(algebra.And, list...)}
	}
	texts := make([]string, len(list))
	for i, x := range list {
		switch {
		case role != algebra.Defines:
			texts[i] = l.item(x)
		case r.Op.IsDependent() || x.Column.Names != nil:
			texts[i] = l.definition(x.Column)
		default:
			texts[i] = l.definition(x.Column) + " " + x.Type.String()
			if name := x.Type.Collation().Name; name != "" {
				texts[i] += " COLLATE " + name
			}
		}
	}
	return strings.Join(texts, ", ")
}

func (l *Labels) item(x *algebra.Scalar) string {
	switch x.Op {
	case algebra.Ref:
		return l.column(x.Column)
	case algebra.As:
		body := x.Body()
		if body.Type.Resizes(x.Column.Type) {
			body = algebra.NewCast(body, x.Column.Type) // the reader gives a column the type of its definition
		}
		return l.item(body) + " AS " + l.definition(x.Column)
	case algebra.IndexRef:
		return sqlgen.QuoteName(x.Name)
	case algebra.Tuple:
		fields := make([]string, len(x.Args))
		for i, arg := range x.Args {
			fields[i] = l.item(arg)
		}
		return "(" + strings.Join(fields, ", ") + ")"
	case algebra.SortKey:
		return l.item(x.Args[0]) + directions[x.Flags&(algebra.Descending|algebra.NullsFirst)]
	}
	return sqlgen.Expression(x, l.column)
}

var directions = [...]string{
	algebra.Descending | algebra.NullsFirst: " DESC",
	algebra.Descending:                      " DESC NULLS LAST",
	algebra.NullsFirst:                      " NULLS FIRST",
}
