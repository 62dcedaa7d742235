package sql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// field is a name for a value. The value is a column, unless USING has merged two.
type field struct {
	name  string
	value *algebra.Scalar
}

// rangeEntry is a name that qualifies columns: that of a table, a subquery or a join.
type rangeEntry struct {
	schema, name string // schema is set for a table or a view that has no alias
	renames      string // the table's own name, which an alias hides
	fields       []field
	at           int32
	rel          *algebra.Rel
	// stored is set for a table, derived for a subquery or a view, and single for a function whose row is one value.
	stored          *ast.RangeVar
	derived, single bool
	// padded says that an outer join may leave it without a row.
	padded bool
	// hole is its name in a template, if it is one.
	hole string
}

// namespace is what some items of FROM make visible.
type namespace struct {
	ranges []*rangeEntry
	fields []field // those that need no qualifier, in the order of *
}

// scope is one link of the chain in which names are looked up, innermost first.
type scope struct {
	namespace
	parent *scope
	with   *withQuery
	// block is set for the scope of a SELECT once its FROM is bound, and clause says which part is being read.
	block  *block
	clause clause
	// hits counts the names found here, which tells the query that an aggregate belongs to.
	hits int
}

// clause says what an expression may contain.
type clause struct {
	name                string
	aggregates, windows bool
	// subqueries collects the dependent joins that must run first. It is nil where subqueries are refused.
	subqueries *[]subquery
	// sets collects the calls of set-returning functions. Where it is nil they are refused, unless they stay in place.
	sets        *setCalls
	setsInPlace bool
	// reached has the conditions under which the expression being bound is evaluated.
	reached algebra.List
}

func (n *namespace) rangeNamed(schema, name string) *rangeEntry {
	for _, r := range n.ranges {
		if r.name == name && (schema == "" || r.schema == schema) {
			return r
		}
	}
	return nil
}

// findField gives the first field of a name, and how many have it.
func findField(fields []field, name string) (value *algebra.Scalar, count int) {
	for _, f := range fields {
		if f.name == name {
			if count++; count == 1 {
				value = f.value
			}
		}
	}
	return value, count
}

func isStar(ref *ast.ColumnRef) bool {
	return ref != nil && ref.Fields[len(ref.Fields)-1].GetAStar() != nil
}

func (b *binder) columnRef(ref *ast.ColumnRef, s *scope) *algebra.Scalar {
	if isStar(ref) {
		if len(ref.Fields) == 1 {
			b.fail(ref.Location, "* cannot stand here")
		}
		return b.wholeRow(b.qualifier(ref, s), ref.Location)
	}
	name := ref.Fields[len(ref.Fields)-1].GetString_().GetSval()
	if len(ref.Fields) > 1 {
		r := b.qualifier(ref, s)
		value, count := findField(r.fields, name)
		if count == 0 && r.stored != nil && isSystemColumn(name) {
			return b.systemColumn(r, name, ref.Location)
		} else if x := b.openColumn(r, name); count == 0 && x != nil {
			return x
		} else if count == 0 {
			b.raise(b.errorAt(ref.Location, "column %s.%s does not exist", r.name, name).Suggest(name, fieldNames(r.fields)))
		}
		if count > 1 {
			b.fail(ref.Location, "column reference %s.%s is ambiguous", r.name, name)
		}
		return value
	}
	for level := s; level != nil; level = level.parent {
		switch value, count := findField(level.fields, name); count {
		case 0:
			if tables := slices.DeleteFunc(slices.Clone(level.ranges), func(r *rangeEntry) bool { return r.stored == nil }); isSystemColumn(name) && len(tables) > 1 {
				b.raise(b.ambiguousColumn(ref.Location, name, level))
			} else if isSystemColumn(name) && len(tables) == 1 {
				level.hits++
				return b.systemColumn(tables[0], name, ref.Location)
			}
		case 1:
			level.hits++
			return value
		default:
			b.raise(b.ambiguousColumn(ref.Location, name, level))
		}
	}
	for level := s; level != nil; level = level.parent {
		if r := level.rangeNamed("", name); r != nil && r.rel != nil {
			level.hits++
			return b.wholeRow(r, ref.Location)
		}
	}
	for level := s; level != nil && b.isOpen(); level = level.parent {
		for _, r := range slices.Backward(level.ranges) {
			if x := b.openColumn(r, name); x != nil {
				return x
			}
		}
	}
	b.raise(b.unknownColumn(ref.Location, name, s))
	return nil
}

// qualifier finds what the leading parts of a qualified name stand for.
func (b *binder) qualifier(ref *ast.ColumnRef, s *scope) *rangeEntry {
	parts := ref.Fields[:len(ref.Fields)-1]
	if len(parts) > 2 {
		b.refuse(ref.Location, "a name qualified by a database")
	}
	schema, name := "", parts[len(parts)-1].GetString_().GetSval()
	if len(parts) == 2 {
		schema = parts[0].GetString_().GetSval()
	}
	for level := s; level != nil; level = level.parent {
		if r := level.rangeNamed(schema, name); r != nil {
			if other := level.twin(r); schema == "" && other != nil {
				b.fail(ref.Location, "table reference %q is ambiguous", name)
			}
			level.hits++
			return r
		}
	}
	if r := b.rangeAround(ref, schema, name); r != nil {
		return r
	}
	err := b.errorAt(ref.Location, "there is no table %q in reach here", strings.Join(identifiers(parts), "."))
	var names []string
	for level := s; level != nil; level = level.parent {
		for _, r := range level.ranges {
			if r.renames == name {
				err.Hint = fmt.Sprintf("did you mean its alias %q?", r.name)
				b.raise(err)
			}
			names = append(names, r.name)
		}
	}
	b.raise(err.Suggest(name, names))
	return nil
}

// twin gives a table of another schema that has r's name.
func (n *namespace) twin(r *rangeEntry) *rangeEntry {
	if r.schema == "" {
		return nil
	}
	for _, other := range n.ranges {
		if other != r && other.name == r.name {
			return other
		}
	}
	return nil
}

func (b *binder) ambiguousColumn(at int32, name string, s *scope) *diag.Error {
	const mostChoices = 4
	var choices []string
	for _, r := range s.ranges {
		if _, count := findField(r.fields, name); count == 1 && len(choices) < mostChoices {
			choices = append(choices, r.name+"."+name)
		}
	}
	err := b.errorAt(at, "column reference %q is ambiguous", name)
	if len(choices) > 1 {
		err.Hint = "write " + strings.Join(choices, " or ")
	}
	return err
}

func (b *binder) unknownColumn(at int32, name string, s *scope) *diag.Error {
	var names []string
	for level := s; level != nil; level = level.parent {
		names = append(names, fieldNames(level.fields)...)
	}
	err := b.errorAt(at, "column %q does not exist", name).Suggest(name, names)
	if b.filled != nil && names == nil {
		err.Hint = fmt.Sprintf("write $%s for a hole, or its table's name before a column", name)
	}
	quoted := strings.HasPrefix(b.src.Text[at-b.shift:], `"`)
	if quoted && !strings.EqualFold(diag.Closest(name, names), name) {
		err.Hint = strings.TrimSpace(fmt.Sprintf("%s\ndouble quotes make a name; for a string write '%s'",
			err.Hint, strings.ReplaceAll(name, "'", "''")))
	}
	return err
}

func fieldNames(fields []field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return names
}
