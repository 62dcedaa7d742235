package algebra

import "slices"

// Table is a table of the global schema. Column numbers are positions in Columns.
type Table struct {
	Schema, Name string
	// Columns come from a [Columns] of the table's own, so that their IDs are their positions. Conditions in the
	// schema read these, and [Source.Bind] moves a condition into a query.
	Columns []*Column
	NotNull ColSet
	// Collations names, by position, the collation of each column whose text is declared not to order by bytes.
	Collations map[int]string
	// Keys are unique and never NULL. The primary key, if there is one, comes first.
	Keys        [][]int
	ForeignKeys []ForeignKey
	// Facts are true of every row. A CHECK that may be NULL stands here as "IS NOT FALSE".
	Facts List
	// Slices has one slice, unless the table is cut by columns.
	Slices []Slice
	// Fragments lists each fragment once. A table that is not cut has one, under the table's name.
	Fragments  []*Fragment
	Statistics *Statistics
	// IsView says that the database computes its rows by a query.
	IsView bool
	// SpecialIndexes are those that the database may use, and no plan does.
	SpecialIndexes []SpecialIndex
}

// ForeignKey says that each row whose Columns are not NULL has one partner in Target.
type ForeignKey struct {
	Columns       []int
	Target        *Table
	TargetColumns []int
}

// Slice is some columns of all rows of a table: each row lies in exactly one of the fragments, and each fragment
// has at least those columns. Where a table has several slices, all have its first key.
type Slice struct {
	Columns   []int
	Fragments []*Fragment
}

// Fragment is a part of a table that is stored.
type Fragment struct {
	Name    string
	Table   *Table
	Columns []int // in the table's order
	// Where says which rows belong here, unless Follows does.
	Where   List
	Follows *Derivation
	// Facts are true of every row, beside the table's: Where, and what [Owner] gives for the keys that derived
	// fragments are placed by. They may read columns that the fragment does not store.
	Facts List
	Sites []string // each has a copy
	// StoredAs is the table's name at its sites: a name, or a schema and a name.
	StoredAs []string
	// Partitions names those that the stored table had when it was imported, if Where rests on them.
	Partitions [][]string
	Indexes    []*Index
	Statistics *Statistics
}

// Derivation places a row with its partner: the row of Parent whose ParentColumns equal its Columns.
type Derivation struct {
	Parent        *Fragment
	Columns       []int
	ParentColumns []int
}

// IndexKind says how an index reaches rows.
type IndexKind uint8

// The kinds of index.
const (
	Secondary   IndexKind = iota // a tree of pointers to rows
	Clustered                    // a tree over rows stored in its order
	OrderedFile                  // rows stored in order, with no tree: binary search
	Link                         // a stored chain from each parent row to its children, on a foreign key
)

// Index is a way to reach a fragment's rows by the values of some columns.
type Index struct {
	Name       string
	Kind       IndexKind
	Columns    []int
	Descending []bool // for each column; nil if none is
	Unique     bool
}

// SpecialIndex is partial, or on an expression, or anything else but a plain B-tree. It reads the table's Columns.
type SpecialIndex struct {
	Method      string // as after USING
	Keys, Where List
}

// Equal reports whether two indexes of a table hold the same.
func (i SpecialIndex) Equal(other SpecialIndex) bool {
	return i.Method == other.Method && slices.EqualFunc(i.Keys, other.Keys, (*Scalar).Equal) && slices.EqualFunc(i.Where, other.Where, (*Scalar).Equal)
}

// Statistics describe the rows of a table or a fragment. The cost model fills in what is [Unstated].
type Statistics struct {
	Rows float64
	// Columns has an entry for each column of the table.
	Columns []ColumnStatistics
	// Groups describe columns that depend on each other.
	Groups []ColumnGroup
	// Sample is nil if there is none. Only that of a whole table is used.
	Sample *Sample
}

// Unstated stands for a figure that nobody has given.
const Unstated = -1

// ColumnStatistics describe the values of a column.
type ColumnStatistics struct {
	Distinct float64 // not counting NULL
	Nulls    float64 // a fraction of the rows
	Width    float64 // bytes
	Domain   float64 // how many values the column could have
	Min, Max *Datum
	Common   []CommonValue
	// Histogram has equi-depth bounds, in rising order, over the values that are not NULL.
	Histogram []Datum
	// Correlation runs from -1 to 1, and compares the order of the values with that of the stored rows. It is 0 if unknown.
	Correlation float64
	// Custom holds a user's own figures, which a model reads by name.
	Custom map[string]float64
}

// CommonValue is a value and the fraction of all rows that have it.
type CommonValue struct {
	Value    Datum
	Fraction float64
}

// NoStatistics gives statistics for some columns with every figure [Unstated].
func NoStatistics(columns int) *Statistics {
	s := &Statistics{Rows: Unstated, Columns: make([]ColumnStatistics, columns)}
	for i := range s.Columns {
		s.Columns[i] = ColumnStatistics{Distinct: Unstated, Nulls: Unstated, Width: Unstated, Domain: Unstated}
	}
	return s
}
