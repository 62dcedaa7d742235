package algebra

// Sample is some rows of a table. With those of the tables that it refers to, it is a sample of their join.
type Sample struct {
	// Columns has the positions in the table of the values in each row.
	Columns []int
	// The first Drawn rows were drawn at random, and are in random order. The rest are those that other samples refer to.
	Rows  [][]Datum
	Drawn int
	// References are the table's columns that hold another table's keys, whether or not a constraint says so.
	References []*Reference
}

// Reference ties a column to the key of a table that has a sample too. Both are positions in their tables.
type Reference struct {
	Column int
	Target *Table
	Key    int
	// Partners has for each row of the sample the row of the target's sample that has its value, or -1. A catalog that
	// is read on demand fills it, and FanOuts, only for a query that can join along the reference.
	Partners []int32
	// FanOuts says for each row of the target's sample how many rows of the whole table refer to it.
	FanOuts []float64
}

// ColumnGroup describes the values that some columns have together.
type ColumnGroup struct {
	// Columns are positions in the table.
	Columns  []int
	Distinct float64
	Common   []CommonCombination
}

// CommonCombination is a value for each column of a group, and the fraction of all rows that have them.
type CommonCombination struct {
	Values   []Datum
	Fraction float64
}
