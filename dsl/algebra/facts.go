package algebra

import "slices"

// maxFacts bounds what a join takes over from its inputs, so that a tree of n joins does not hold n² facts.
const maxFacts = 200

// Facts gives conditions that are true of every row of r. They read r's columns and those of enclosing queries.
func (r *Rel) Facts() List {
	p := r.constraints()
	if r.derived.need(hasFacts) {
		p.facts = r.deriveFacts()
	}
	return p.facts
}

func (r *Rel) deriveFacts() List {
	switch r.Op.Logical() {
	case Global:
		return r.Source.Bind(r.Source.Table.Facts).Within(r.ColumnSet())
	case Scan:
		return r.Source.Bind(slices.Concat(r.Source.Table.Facts, r.Fragment.Facts)).Within(r.ColumnSet())
	case Group:
		return r.Representative().factsThrough(r.Subs[0])
	case Values, Empty, FullJoin, GroupingSets, FunctionScan, WithScan, RecursiveUnion, RecursiveUnionAll, Insert, Update, Delete, Merge:
		return nil
	case Select:
		return slices.Concat(r.Inputs[0].Facts(), stable(r.Subs[0]))
	case Join, Apply:
		left, right := r.Inputs[0].Facts(), r.Inputs[1].Facts()
		if len(left)+len(right) > maxFacts {
			left, right = nil, nil
		}
		return slices.Concat(left, right, stable(r.Subs[0]))
	case Project:
		return r.Inputs[0].factsThrough(r.Subs[0])
	case Aggregate:
		if len(r.Subs[0]) == 0 {
			return nil // its one row is there even if the input has none
		}
		return r.Inputs[0].factsThrough(r.Subs[0])
	case Divide:
		return r.Inputs[0].factsThrough(r.Columns())
	case UnionAll:
		common := r.Inputs[0].Facts()
		for _, part := range r.Inputs[1:] {
			common = common.Filter(part.Facts().Has)
		}
		return common
	}
	return r.Inputs[0].Facts()
}

func stable(conjuncts List) List {
	return conjuncts.Filter(func(c *Scalar) bool { return !c.volatile })
}

// factsThrough gives r's facts in terms of the columns that some items put out.
func (r *Rel) factsThrough(items List) List {
	kept := items.Defined()
	dropped := r.ColumnSet().Minus(kept)
	var facts List
	var heirs map[int]*Column
	for _, fact := range r.Facts() {
		if fact.reads.Intersects(dropped) {
			if heirs == nil {
				heirs = r.heirs(items, kept)
			}
			if fact = inherit(fact, dropped, heirs); fact == nil || facts.Has(fact) {
				continue
			}
		}
		facts = append(facts, fact)
	}
	for _, item := range items {
		if body := item.Body(); body.Op == Const && !body.Value.Null && body.Type.Kind == item.Type.Kind && body.Type.Kind != KindOther && !item.Type.isCollated() {
			facts = append(facts, NewScalar(Eq, item.Column.Ref(), body))
		}
	}
	return facts
}

// inherit restates a fact over the heirs of the dropped columns, or gives nil if that leaves nothing to say.
func inherit(fact *Scalar, dropped ColSet, heirs map[int]*Column) *Scalar {
	for id := range fact.reads.Intersection(dropped).IDs() {
		if heirs[id] == nil {
			return nil
		}
	}
	fact = fact.Substitute(func(c *Column) *Scalar {
		if dropped.Has(c) {
			return heirs[c.ID].Ref()
		}
		return nil
	})
	if a, b := fact.EquatedColumns(); a != nil && a == b {
		return nil
	}
	return fact
}

// heirs maps columns of r to output columns of the items that always have the same value.
func (r *Rel) heirs(items List, kept ColSet) map[int]*Column {
	heirs := map[int]*Column{}
	for _, item := range items {
		if body := item.Body(); item.Op == As && body.Op == Ref && body.Type.Interchangeable(item.Type) {
			heirs[body.Column.ID] = item.Column
		}
	}
	for _, fact := range r.Facts() {
		a, b := fact.EquatedColumns()
		if a == nil || !a.Type.Interchangeable(b.Type) {
			continue
		}
		if kept.Has(a) && heirs[b.ID] == nil {
			heirs[b.ID] = a
		} else if kept.Has(b) && heirs[a.ID] == nil {
			heirs[a.ID] = b
		}
	}
	return heirs
}
