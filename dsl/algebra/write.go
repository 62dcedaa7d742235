package algebra

// Write is what an [Insert], an [Update], a [Delete] or a [Merge] does to its table.
//
// The operator's first input has the rows that it acts on: those that an INSERT's query gives, those of an UPDATE's
// target joined to its FROM, or a MERGE's source. The first subscript lists the columns that are inserted, or has a system
// column of the target. The second has a tuple for each action: its condition, then its values. The other two inputs have
// one row each, and read the first input and the target as outer queries. So nothing that is known of a row before
// the write is believed of it afterwards.
type Write struct {
	Target *Source
	// Excluded has the row that an INSERT could not add.
	Excluded *Source
	Actions  []Action
}

// Action is one clause of a write.
type Action struct {
	// Head is the SQL that comes before the condition, as "WHEN MATCHED" or "ON CONFLICT (id)", and Verb what is done, as
	// "UPDATE". An action with no Verb is a MERGE's ON, or a further row of VALUES.
	Head, Verb string
	// Targets has, in SQL, the column that each value goes to.
	Targets []string
	// Types has the type of each target, which a literal or a parameter takes without a cast.
	Types []Type
	// Overriding is an INSERT's OVERRIDING clause, or "".
	Overriding string
}

func (w *Write) ownColumns() ColSet {
	own := Refs(w.Target.Columns).Defined().Union(Refs(w.Target.System).Defined())
	if w.Excluded != nil {
		own = own.Union(Refs(w.Excluded.Columns).Defined())
	}
	return own
}

// HasEffects reports whether the tree locks or writes.
func (r *Rel) HasEffects() bool {
	for node := range r.All() {
		if node.Op == Lock || node.Write != nil {
			return true
		}
	}
	return false
}
