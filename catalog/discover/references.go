package discover

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// Many schemas declare no foreign keys, so references are also found by looking. A wrong guess only takes up room: a
// reference serves just the queries that join on it.

const (
	// probes is how many of a column's values are looked for in each key, and leastFound the share that must be there.
	probes     = 100
	leastFound = 0.9
)

func isKeyType(t algebra.Type) bool {
	return t.Kind == algebra.KindInt || t.Kind == algebra.KindText || t.Kind == algebra.KindChar || t.BaseName() == "uuid"
}

// findReferences takes for each column the key that is declared, or else the likeliest that has its values.
func (s *sampler) findReferences() {
	wanted, candidates := map[*sampled]map[int][]string{}, map[*sampled][][]*reference{}
	for _, t := range s.tables {
		for _, column := range t.columns {
			if r := s.declared(t, column); r != nil {
				t.references = append(t.references, r)
			} else if guesses := s.guesses(t, column); guesses != nil {
				candidates[t] = append(candidates[t], guesses)
				for _, r := range guesses {
					if wanted[r.target] == nil {
						wanted[r.target] = map[int][]string{}
					}
					wanted[r.target][r.key] = append(wanted[r.target][r.key], t.probes(column)...)
				}
			}
		}
	}
	s.each("looking for references to", func(t *sampled) error { return s.fetch(t, wanted[t]) })
	for _, t := range s.tables {
		for _, guesses := range candidates[t] {
			best := slices.MaxFunc(guesses, func(a, b *reference) int {
				return cmp.Or(cmp.Compare(min(t.found(a), leastFound), min(t.found(b), leastFound)), t.likeness(a)-t.likeness(b),
					cmp.Compare(t.found(a), t.found(b)), cmp.Compare(rowsOf(b.target.Table), rowsOf(a.target.Table)))
			})
			if t.found(best) >= leastFound && !best.target.failed {
				t.references = append(t.references, best)
			}
		}
	}
}

func (s *sampler) declared(t *sampled, column int) *reference {
	for _, key := range t.ForeignKeys {
		i := slices.IndexFunc(s.tables, func(other *sampled) bool { return other.Table == key.Target })
		if slices.Equal(key.Columns, []int{column}) && i >= 0 && s.tables[i].byKey[key.TargetColumns[0]] != nil {
			return &reference{column: column, target: s.tables[i], key: key.TargetColumns[0]}
		}
	}
	return nil
}

// guesses gives the keys that a column may refer to: any of its type if it leads an index or is named as keys are, and
// else those whose names it has.
func (s *sampler) guesses(t *sampled, column int) (guesses []*reference) {
	c := t.Columns[column]
	name := strings.ToLower(c.Name)
	likely := strings.HasSuffix(name, "id") || strings.HasSuffix(name, "key") || slices.ContainsFunc(t.Fragments, func(f *algebra.Fragment) bool {
		return slices.ContainsFunc(f.Indexes, func(index *algebra.Index) bool { return index.Columns[0] == column })
	})
	for _, target := range s.tables {
		for _, key := range slices.Sorted(maps.Keys(target.byKey)) {
			r := &reference{column: column, target: target, key: key}
			// One table's own numbers are often among another's, so a key must name the table that it extends.
			plausible := t.byKey[column] == nil && (likely || t.likeness(r) > 0) || target != t && t.likeness(r) > 1
			if plausible && isKeyType(c.Type) && c.Type.Kind == target.Columns[key].Type.Kind {
				guesses = append(guesses, r)
			}
		}
	}
	return guesses
}

// likeness is 2 if a column's name has that of the target, as user_id has of users, and 1 if it ends as the key's own does.
func (t *sampled) likeness(r *reference) int {
	name, key := strings.ToLower(t.Columns[r.column].Name), strings.ToLower(r.target.Columns[r.key].Name)
	switch stem := key[strings.Index(key, "_")+1:]; {
	case strings.Contains(name, strings.TrimSuffix(strings.ToLower(r.target.Name), "s")):
		return 2
	case len(stem) > len("id") && strings.HasSuffix(name, stem):
		return 1
	}
	return 0
}

func (t *sampled) probes(column int) []string {
	values := t.valuesOf(t.drawn, column)
	return values[:min(len(values), probes)]
}

// found gives the share of a column's probes that a key has.
func (t *sampled) found(r *reference) (share float64) {
	values := t.probes(r.column)
	hits := len(slices.DeleteFunc(slices.Clone(values), func(value string) bool { return r.target.byKey[r.key][value] == nil }))
	return float64(hits) / float64(max(len(values), 1))
}
