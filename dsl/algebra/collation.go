package algebra

// OrdersCollated gives a column of t that has a collation and that some condition compares by <, <=, > or >=, or
// nil if there is none. The database and this package may disagree on such a condition.
func (t *Table) OrdersCollated(conditions List) *Column {
	if len(t.Collations) == 0 {
		return nil
	}
	for _, x := range conditions {
		if x.Op.IsComparison() && x.Op != Eq && x.Op != Ne && x.Args[0].Type.IsText() {
			for id := range x.reads.IDs() {
				if t.Collations[id] != "" {
					return t.Columns[id]
				}
			}
		}
		if c := t.OrdersCollated(x.Args); c != nil {
			return c
		}
	}
	return nil
}
