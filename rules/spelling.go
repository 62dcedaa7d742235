package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
)

// checkSpelling notes a text that a function can never take or give, with which a guard would quietly be false for ever.
func (l *loader) checkSpelling(function, text string, at formula.Blame) {
	var found *diag.Error
	switch function {
	case "is", "includes", "correlated_through":
		var names []string
		for _, op := range l.operators {
			if function == "is" || !op.Scalar {
				names = append(names, op.Name)
			}
		}
		if !slices.Contains(names, text) {
			found = at("%s knows no operator %q", function, text).Suggest(text, names)
		}
	case "index_kind":
		if text != "" && !slices.Contains(indexKinds, text) {
			found = at("index_kind never gives %q", text).Suggest(text, indexKinds)
		}
	case "type":
		found = l.checkTypeName(text, at)
	}
	if found != nil && !slices.ContainsFunc(l.misspelt, func(e *diag.Error) bool { return *e == *found }) {
		l.misspelt = append(l.misspelt, found)
	}
}

// checkTypeName lets pass a name that the schema may declare, if there is no schema to ask.
func (l *loader) checkTypeName(name string, at formula.Blame) *diag.Error {
	var declared *sql.Declarations
	if l.schema != nil {
		declared = sql.DeclarationsOf(l.schema)
	}
	t, err := declared.ParseType(name)
	if name == (algebra.Type{}).BaseName() || err == nil && t.BaseName() == name && (l.schema == nil || t.IsDeclared()) {
		return nil
	}
	found := at("type never gives %q", name)
	if err == nil && t.BaseName() != name {
		found.Hint = `it calls that type "` + t.BaseName() + `"`
	}
	return found
}

// reportMisspellings gives warnings unless mistakes are being looked for, since files that have them have always loaded.
func (l *loader) reportMisspellings(asFaults bool) {
	for _, found := range l.misspelt {
		if asFaults {
			l.fault(found)
		} else {
			l.warn(found)
		}
	}
}
