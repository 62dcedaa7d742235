package algebra

import "slices"

// maxKeys bounds how many keys are tracked for a node: a join of n tables can have 2ⁿ.
const maxKeys = 6

// Keys gives sets of columns on which no two rows of r agree, NULL agreeing with NULL. The empty set says that r has
// at most one row.
func (r *Rel) Keys() []ColSet {
	p := r.properties()
	if p.need(hasKeys) {
		if keys := r.usefulKeys(r.deriveKeys()); len(keys) > 0 {
			p.keys = new(keys)
		}
	}
	if p.keys == nil {
		return nil
	}
	return *p.keys
}

// usefulKeys leaves out those that r does not expose or that follow from earlier ones. If there are none such, it copies nothing.
func (r *Rel) usefulKeys(keys []ColSet) (useful []ColSet) {
	for i, key := range keys {
		switch {
		case len(useful) == maxKeys || !key.SubsetOf(r.ColumnSet()) || containsKey(useful, key):
		case len(useful) == i:
			useful = keys[: i+1 : i+1]
		default:
			useful = append(useful, key)
		}
	}
	return useful
}

// HasKey reports whether no two rows of r agree on the columns.
func (r *Rel) HasKey(columns ColSet) bool {
	keys := r.Keys()
	if len(keys) == 0 || containsKey(keys, columns) {
		return len(keys) > 0
	}
	for _, fact := range r.Facts() {
		if a, b := fact.EquatedColumns(); a != nil && comparesExactly(a.Type, b.Type) && fact.reads.Intersects(columns) {
			columns = columns.Union(fact.reads)
		}
	}
	return containsKey(keys, columns)
}

func containsKey(keys []ColSet, columns ColSet) bool {
	return slices.ContainsFunc(keys, func(key ColSet) bool { return key.SubsetOf(columns) })
}

// comparesExactly reports whether values that differ in type a cannot both equal one value of type b.
func comparesExactly(a, b Type) bool {
	if a.collation != b.collation && (a.Collation().Nondeterministic || b.Collation().Nondeterministic) ||
		a.Kind == KindOther && a.Entry() != b.Entry() {
		return false
	}
	return a.Kind == b.Kind && a.Kind != KindUnknown || a.IsNumber() && b.IsNumber() && max(a.Kind, b.Kind) < KindFloat
}

// Pinned gives the columns of a set that the conjuncts equate with expressions over other columns only.
func (l List) Pinned(columns ColSet) ColSet {
	var pinned ColSet
	for _, conjunct := range l {
		if conjunct.Op != Eq && conjunct.Op != NotDistinct || conjunct.volatile {
			continue
		}
		for i, side := range conjunct.Args {
			other := conjunct.Args[1-i]
			if side.Op == Ref && columns.Has(side.Column) && !other.reads.Intersects(columns) &&
				comparesExactly(side.Type, other.Type) {
				pinned.Add(side.Column.ID)
			}
		}
	}
	return pinned
}

func (r *Rel) deriveKeys() []ColSet {
	switch r.Op.Logical() {
	case Global, Scan:
		return r.Source.keys()
	case Group:
		return r.Representative().keysThrough(r.Subs[0])
	case Empty:
		return []ColSet{{}}
	case Values:
		if len(r.Subs[1]) <= 1 {
			return []ColSet{{}}
		}
		return nil
	case Select:
		return shrink(r.Inputs[0].Keys(), r.Subs[0].Pinned(r.ColumnSet()))
	case Project:
		return r.Inputs[0].keysThrough(r.Subs[0])
	case Join, LeftJoin, Apply, ApplyLeft:
		return r.joinKeys()
	case Aggregate:
		return append(slices.Clone(r.keysOfGroups()), r.Subs[0].Reads())
	case Distinct, Intersect, Except:
		return append(slices.Clone(r.Inputs[0].Keys()), r.ColumnSet())
	case Divide:
		return []ColSet{r.ColumnSet()}
	case Limit:
		if count := r.Subs[0]; len(count) == 1 && count[0].Op == Const && !count[0].Value.Null && count[0].Value.Number <= 1 {
			return []ColSet{{}}
		}
	case UnionAll:
		return r.keysOfFragments()
	case WithScan:
		return r.namedKeys()
	case FunctionScan:
		if len(r.Subs[2]) > 0 {
			return []ColSet{r.Subs[2].Defined()}
		}
		return nil
	case RecursiveUnion:
		return []ColSet{r.ColumnSet()}
	case FullJoin, GroupingSets, ProjectSet, RecursiveUnionAll, Insert, Update, Delete, Merge:
		return nil
	}
	return r.Inputs[0].Keys()
}

func (r *Rel) keysOfGroups() []ColSet {
	if len(r.Subs[0]) == 0 {
		return nil
	}
	return r.Inputs[0].keysThrough(r.Subs[0])
}

func (s *Source) keys() []ColSet {
	keys := make([]ColSet, len(s.Table.Keys))
	for i, key := range s.Table.Keys {
		keys[i] = s.Refs(key).Defined()
	}
	return keys
}

func shrink(keys []ColSet, pinned ColSet) []ColSet {
	shrunk := make([]ColSet, len(keys))
	for i, key := range keys {
		shrunk[i] = key.Minus(pinned)
	}
	return shrunk
}

// keysThrough gives r's keys in terms of the columns that some items put out.
func (r *Rel) keysThrough(items List) []ColSet {
	var keys []ColSet
	kept := items.Defined()
	var heirs map[int]*Column
	for _, key := range r.Keys() {
		renamed, whole := key.Intersection(kept), true
		for id := range key.Minus(kept).IDs() {
			if heirs == nil {
				heirs = r.heirs(items, kept)
			}
			heir := heirs[id]
			if whole = heir != nil; !whole {
				break
			}
			renamed = renamed.Union(heir.ref.reads)
		}
		if whole {
			keys = append(keys, renamed)
		}
	}
	return keys
}

func (r *Rel) joinKeys() []ColSet {
	left, right := r.Inputs[0], r.Inputs[1]
	var keys []ColSet
	if len(left.Keys()) == 0 || len(right.Keys()) == 0 {
		return nil
	}
	if containsKey(right.Keys(), r.Subs[0].Pinned(right.ColumnSet())) {
		keys = append(keys, left.Keys()...)
	}
	if r.Is(Join) && containsKey(left.Keys(), r.Subs[0].Pinned(left.ColumnSet())) {
		keys = append(keys, right.Keys()...)
	}
	for _, l := range left.Keys() {
		for _, k := range right.Keys() {
			keys = append(keys, l.Union(k))
		}
	}
	return keys
}

// keysOfFragments gives a table's keys to a union of different fragments of one of its slices.
func (r *Rel) keysOfFragments() []ColSet {
	first := r.Inputs[0].Stored()
	if first == nil {
		return nil
	}
	seen := make(map[*Fragment]bool, len(r.Inputs))
	for _, part := range r.Inputs {
		scan := part.Stored()
		if scan == nil || scan.Source != first.Source || seen[scan.Fragment] {
			return nil
		}
		seen[scan.Fragment] = true
	}
	for _, slice := range first.Source.Table.Slices {
		found := 0
		for _, fragment := range slice.Fragments {
			if seen[fragment] {
				found++
			}
		}
		if found == len(seen) {
			return first.Source.keys()
		}
	}
	return nil
}
