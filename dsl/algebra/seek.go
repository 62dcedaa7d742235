package algebra

// Seeks reports whether a conjunct bounds a column by values known before a row of own is read, as an index needs;
// and whether it is an equality, after which the index's next column can be used too.
func (s *Scalar) Seeks(column *Column, own ColSet) (bounds, exactly bool) {
	if !s.reads.Has(column) || s.volatile {
		return false, false
	}
	is := func(x *Scalar) bool { return x.Op == Ref && x.Column == column }
	switch {
	case s.Op == In:
		return is(s.Args[0]) && !s.Args[1:].Reads().Intersects(own), true
	case s.Op.IsComparison() && s.Op != Ne:
		a, b := s.Args[0], s.Args[1]
		return is(a) && !b.reads.Intersects(own) || is(b) && !a.reads.Intersects(own), s.Op == Eq
	}
	return false, false
}

// Sought appends to into the conjuncts of l that an [IndexRef] over the columns own can look up.
func (l List) Sought(index *Scalar, own ColSet, into List) List {
	for _, key := range index.Args {
		goOn := false
		for _, conjunct := range l {
			if bounds, exactly := conjunct.Seeks(key.Args[0].Column, own); bounds {
				into = append(into, conjunct)
				if goOn = exactly; exactly {
					break
				}
			}
		}
		if !goOn {
			break
		}
	}
	return into
}
