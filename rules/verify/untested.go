package verify

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
)

// restsOnData explains a difference that made-up rows are bound to show, or gives "". The replacement then reads a table
// that the schema does not tie to the original's, as a summary table is.
func (t *trial) restsOnData() string {
	before, _ := storage(t.trees[0])
	tied := before.withParents()
	for _, table := range t.schema.tables {
		if t.reads[table] && !tied[table] {
			return fmt.Sprintf("it holds only if the rows of %s are kept in step with those that the original reads, which the schema does not say; "+
				"to test it, declare %[1]s as a view", table.Name)
		}
	}
	return ""
}

// uninhabited gives a table that a trial reads and that has had no rows so far, or nil. Agreeing on those says nothing.
func (v *verifier) uninhabited(t *trial) *algebra.Table {
	for _, table := range v.schema.tables {
		if t.reads[table] && !v.inhabited[table] {
			return table
		}
	}
	return nil
}

// remedy says what would let the trees run.
func (v *verifier) remedy(dsn string) string {
	quoted := maps.Clone(v.templates)
	quoted.add(v.rule.Syntax.Replacement, v.schema.catalog)
	for _, text := range slices.Sorted(maps.Keys(quoted)) {
		for _, name := range quoted[text].Functions {
			if !(*sql.Declarations)(nil).HasFunction(name) {
				return fmt.Sprintf("; it holds only through the body of %s, which a catalog does not keep: name a database that has the function with --dsn", name)
			}
		}
	}
	if dsn == "" && !errors.Is(v.obstacle, errIndeterminate) && !errors.Is(v.obstacle, errTooLarge) {
		return "; what SQLite cannot run needs PostgreSQL, with --dsn"
	}
	return ""
}
