package notation

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// declareLeaves binds every table and scan before anything else, since a subscript may define a column of a table
// that is read further to the right.
func (b *binder) declareLeaves(t *term) (err error) {
	switch {
	case t.leaf != nil:
		b.leaves[t], err = b.leaf(t.leaf, nil)
	case t.head.is(algebra.Scan.Name), t.head.is(algebra.Global.Name):
		b.leaves[t], err = b.bracketedLeaf(t, b.operators[t.head.name()])
	case b.operators[t.head.text] != nil && b.operators[t.head.text].Logical() == algebra.Scan:
		b.leaves[t], err = b.bracketedLeaf(t, b.operators[t.head.text])
	}
	for i := 0; i < len(t.inputs) && err == nil; i++ {
		err = b.declareLeaves(t.inputs[i])
	}
	return err
}

func (b *binder) bracketedLeaf(t *term, op *algebra.Op) (*algebra.Rel, error) {
	if len(t.inputs) > 0 || len(t.subscripts) == 0 || len(t.subscripts) > 2 || len(t.subscripts[0].items) != 1 {
		return nil, b.src.Errorf(t.head.start, "%s is written %[1]s[name], with no input", op.Name)
	}
	leaf, err := b.leaf(t.subscripts[0].items[0], op)
	for _, shared := range t.subscripts[1:] {
		for i := 0; i < len(shared.items) && err == nil; i++ {
			err = b.shareColumn(leaf.Source, shared.items[i])
		}
	}
	return leaf, err
}

// shareColumn lets a use of a table give its values as a column of an earlier use. The slices of one table do that.
func (b *binder) shareColumn(source *algebra.Source, ph phrase) error {
	if written, rest := ph.cutName(); written != nil && len(rest) == 0 {
		alias, name := written.qualified()
		position := slices.IndexFunc(source.Columns, func(c *algebra.Column) bool { return c.Name == name })
		if earlier := b.sources[alias]; earlier != nil && earlier.Table == source.Table && position >= 0 {
			source.Columns[position] = earlier.Columns[position]
			return nil
		}
	}
	return b.src.Errorf(ph.start(), "expected a column of %s under an alias that stands further to the left", source.Table.Name)
}

// leaf reads "name [as alias] [at site]". With no operator, the name is a table's or else a fragment's.
func (b *binder) leaf(ph phrase, op *algebra.Op) (*algebra.Rel, error) {
	name, rest := ph.cutName()
	if name == nil {
		return nil, b.src.Errorf(ph.start(), "expected the name of a table or a fragment")
	}
	table, fragment, err := b.stored(name, op)
	if err != nil {
		return nil, err
	}
	alias := table.Name
	if len(rest) >= 2 && rest[0].is("as") && rest[1].isName() {
		alias, rest = rest[1].name(), rest[2:]
	}
	source := b.sources[alias]
	if source == nil {
		source = algebra.NewSource(b.query.Columns, table, alias)
		b.sources[alias] = source
	} else if source.Table != table {
		return nil, b.src.Errorf(ph.start(), "the alias %q stands for the table %q already", alias, source.Table.Name)
	}
	if fragment == nil {
		if len(rest) > 0 {
			return nil, b.src.Errorf(rest.start(), `only "as alias" may follow a table`)
		}
		return algebra.NewGlobal(source), nil
	}
	scan := algebra.NewScan(source, fragment)
	if op != nil {
		scan.Op = op
	}
	if len(rest) == 0 {
		return scan, nil
	}
	if len(rest) < 2 || !rest[0].is("at") {
		return nil, b.src.Errorf(rest.start(), `only "as alias" and then "at site" may follow a fragment`)
	}
	if scan.Site = b.verbatim(rest[1:]); !slices.Contains(fragment.Sites, scan.Site) {
		return nil, b.src.Errorf(rest[1].start, "%s has no copy at %q: it is at %s",
			fragment.Name, scan.Site, strings.Join(fragment.Sites, ", "))
	}
	return scan, nil
}

// stored finds what a name stands for. The fragment is nil for a table of the global schema.
func (b *binder) stored(name phrase, op *algebra.Op) (*algebra.Table, *algebra.Fragment, error) {
	qualifier, last := name.qualified()
	written := b.verbatim(name)
	table := b.schema.Table(qualifier, last)
	if table != nil && (op == nil || op == algebra.Global) {
		return table, nil, nil
	}
	fragment := b.schema.Fragment(written)
	if fragment == nil && qualifier == "" {
		fragment = b.schema.Fragment(last)
	}
	if fragment == nil && table != nil && len(table.Fragments) == 1 {
		fragment = table.Fragments[0]
	}
	switch {
	case fragment != nil && op != algebra.Global:
		return fragment.Table, fragment, nil
	case table != nil:
		return nil, nil, b.src.Errorf(name.start(), "%s reads one fragment, and the table %q is cut into %s",
			op.Name, written, strings.Join(fragmentNames(table), ", "))
	case b.schema.View(qualifier, last) != nil:
		return nil, nil, b.src.Errorf(name.start(), "%q is a view, and only SQL can read views", written)
	}
	names := slices.Clone(b.schema.Names())
	for _, other := range names {
		if table := b.schema.Table("", other); table != nil {
			names = append(names, fragmentNames(table)...)
		}
	}
	return nil, nil, b.src.Errorf(name.start(), "unknown table or fragment %q", written).Suggest(written, names)
}

func fragmentNames(table *algebra.Table) []string {
	names := make([]string, len(table.Fragments))
	for i, fragment := range table.Fragments {
		names[i] = fragment.Name
	}
	return names
}

// verbatim gives a name that is not SQL's, such as us-east, as it is written.
func (b *binder) verbatim(ph phrase) string {
	if len(ph) == 1 {
		return ph[0].written()
	}
	return b.text(ph)
}

// text gives a phrase as it stands in the source.
func (b *binder) text(ph phrase) string { return b.src.Text[ph.start():ph[len(ph)-1].end] }
