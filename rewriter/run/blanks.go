package run

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

// We hold a char(n) without its trailing blanks, and a site that receives it pads it again. A char of no stated length has
// nothing to go by, yet LIKE and concat see its blanks. So it keeps them on its way from one PostgreSQL site to another.

func hasOwnBlanks(t algebra.Type) bool { return t.Kind == algebra.KindChar && t.Size <= 0 }

// typesWithBlanks gives the types by which to read a step's rows as they are sent.
func (s *Step) typesWithBlanks() []algebra.Type {
	types := s.types()
	for i, t := range types {
		if hasOwnBlanks(t) {
			types[i] = algebra.Text
		}
	}
	return types
}

// withoutBlanks gives a step's rows as any reader but PostgreSQL takes them.
func (s *Step) withoutBlanks(rows site.Rows) site.Rows {
	types := s.types()
	if !slices.ContainsFunc(types, hasOwnBlanks) {
		return rows
	}
	return func(emit site.Emit) error {
		return rows(func(row []algebra.Datum) error {
			for i, t := range types {
				if hasOwnBlanks(t) {
					row[i].Text = strings.TrimRight(row[i].Text, " ")
				}
			}
			return emit(row)
		})
	}
}
