package algebra

import "slices"

// Named describes a WITH query, as it was first read.
type Named struct {
	// Query has its rows. It serves to learn keys and estimates; a [With] has the tree that is run.
	Query *Query
	// Recurs says that this is the name by which a recursive query reads its own latest rows. Query then has its first.
	Recurs bool
	// Hint is MATERIALIZED, NOT MATERIALIZED or "".
	Hint string
}

// Named gives the query that a [WithScan] reads, or that a [With] names.
func (r *Rel) Named() *Named { return r.Name().Names }

// Name gives the column that stands for the query of a [WithScan], a [With] or a recursive union.
func (r *Rel) Name() *Column {
	if r.Op != WithScan {
		return r.Subs[0][0].Column
	}
	return r.Subs[1][0].Column
}

// fromNamed gives the columns of a [WithScan] that hold some of its query's. Nothing is known of a recursive one's.
func (r *Rel) fromNamed(columns ColSet) (own ColSet) {
	for i, out := range r.Named().Query.Output {
		if columns.Has(out.Column) && !r.Named().Recurs {
			own.Add(r.Subs[0][i].Column.ID)
		}
	}
	return own
}

func (r *Rel) namedKeys() (keys []ColSet) {
	named := r.Named()
	for _, key := range named.Query.Root.Keys() {
		if own := r.fromNamed(key); own.Len() == key.Len() && !named.Recurs {
			keys = append(keys, own)
		}
	}
	return slices.Clip(keys)
}
