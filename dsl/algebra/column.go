package algebra

// Column is a value that each row of some relation has. Columns are compared by pointer.
type Column struct {
	ID int // dense within a query; in a [Table], the column's position
	// Name and Qualifier are for people: neither is unique.
	Name      string
	Qualifier string
	Type      Type
	// Names is set if it is no column but the name of a WITH query, which a [WithScan] reads as from an outer query.
	Names *Named
	// Source is the use of a table that it was made for, or nil.
	Source    *Source
	hash      uint64
	ref       Scalar
	ascending *Scalar
}

// Ref gives the expression that reads the column.
func (c *Column) Ref() *Scalar { return &c.ref }

// Ascending gives the sort key that orders a query's column upwards, NULL last.
func (c *Column) Ascending() *Scalar {
	if c.ascending == nil {
		c.ascending = NewSortKey(c.Ref(), 0)
	}
	return c.ascending
}

// Columns hands out the columns of one query. Its zero value is ready.
type Columns struct {
	all     []*Column
	derived map[uint64]*Column
}

// New makes a column.
func (cs *Columns) New(qualifier, name string, t Type) *Column {
	return cs.add(qualifier, name, t, Mix(1, uint64(len(cs.all))))
}

// Derived gives the column for a purpose, which the key identifies: the same one each time. A rule that fires twice
// on the same thing thus builds the same tree, and the search sees that it has it already.
func (cs *Columns) Derived(key uint64, qualifier, name string, t Type) *Column {
	if c := cs.derived[key]; c != nil {
		return c
	}
	if cs.derived == nil {
		cs.derived = map[uint64]*Column{}
	}
	c := cs.add(qualifier, name, t, Mix(2, key))
	cs.derived[key] = c
	return c
}

// Len is how many there are.
func (cs *Columns) Len() int { return len(cs.all) }

// Get gives the column that has an ID.
func (cs *Columns) Get(id int) *Column { return cs.all[id] }

func (cs *Columns) add(qualifier, name string, t Type, hash uint64) *Column {
	c := &Column{ID: len(cs.all), Name: name, Qualifier: qualifier, Type: t, hash: hash}
	c.ref = Scalar{Op: Ref, Type: t, Column: c, hash: hash, size: 1}
	c.ref.reads.Add(c.ID)
	cs.all = append(cs.all, c)
	return c
}
