package algebra

import "slices"

// Source is one use of a table in a query. All fragments read for that use share its columns.
type Source struct {
	Table *Table
	Alias string
	// Schema is the one that the query wrote before the table's name, or "".
	Schema string
	// Columns has the query's column for each column of the table.
	Columns []*Column
	// System has the system columns, such as ctid, that the query reads or that stand for the rows it locks or writes.
	System []*Column
	// Only says that the tables which inherit from it are left out.
	Only bool
}

// NewSource gives a table fresh columns.
func NewSource(columns *Columns, table *Table, alias string) *Source {
	s := &Source{Table: table, Alias: alias, Columns: make([]*Column, len(table.Columns))}
	for i, c := range table.Columns {
		s.Columns[i] = columns.New(alias, c.Name, c.Type)
		s.Columns[i].Source = s
	}
	return s
}

// Bind rewrites conditions over the table's columns to read the query's.
func (s *Source) Bind(conditions List) List {
	return conditions.Substitute(func(c *Column) *Scalar { return s.Columns[c.ID].Ref() })
}

// Position gives a column's position in the table, or -1 if it is not this source's.
func (s *Source) Position(c *Column) int { return slices.Index(s.Columns, c) }

// Refs gives references to the columns at some positions.
func (s *Source) Refs(positions []int) List {
	refs := make(List, len(positions))
	for i, position := range positions {
		refs[i] = s.Columns[position].Ref()
	}
	return refs
}

// IndexRef gives the subscript that names an index. Its arguments are the sort keys that the index is ordered by.
func (s *Source) IndexRef(index *Index) *Scalar {
	keys := s.Refs(index.Columns)
	for i, key := range keys {
		var flags Flags
		if index.Descending != nil && index.Descending[i] {
			flags = Descending | NullsFirst
		}
		keys[i] = NewSortKey(key, flags)
	}
	return Make(Scalar{Op: IndexRef, Name: index.Name, Args: keys})
}

// Index finds one of the fragment's indexes by name, or gives nil.
func (f *Fragment) Index(name string) *Index {
	for _, index := range f.Indexes {
		if index.Name == name {
			return index
		}
	}
	return nil
}
