package verify

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Counterexample shows a rule going wrong. Its SQL is PostgreSQL's, and its values are spelled as in SQL.
type Counterexample struct {
	// Problem says what is wrong, as in "the rows differ".
	Problem string `json:"problem"`
	// Setup has the statements that make and fill the tables.
	Setup   []string `json:"setup"`
	Columns []string `json:"columns"`
	Before  Side     `json:"before"`
	// After is nil if the rule gave no replacement that can stand in the tree's place.
	After *Side `json:"after,omitempty"`
}

// Side is a query before or after a rule has fired on it.
type Side struct {
	// Tree is in the algebra notation.
	Tree string `json:"tree"`
	SQL  string `json:"sql"`
	// Rows is nil if the query failed or was not run.
	Rows [][]string `json:"rows"`
}

// faultExample shows the tree on which a rule failed.
func faultExample(f *firing) *Counterexample {
	tree := f.enclosed(f.before)
	t := &trial{columns: tree.Columns()}
	return &Counterexample{Problem: f.fault.Error(), Setup: setup(nil, tree), Columns: t.names(), Before: t.side(tree)}
}

func (r refutation) example() *Counterexample {
	before, after := r.side(r.trees[0]), r.side(r.trees[1])
	if before.Rows = r.spell(r.outcome.rows[0]); r.failure == nil {
		after.Rows = r.spell(r.outcome.rows[1])
	}
	return &Counterexample{Problem: r.difference, Setup: setup(r.rows, r.trees[:]...), Columns: r.names(), Before: before, After: &after}
}

func (t *trial) side(tree *algebra.Rel) Side {
	sql, err := t.print(tree, sqlgen.Options{})
	if err != nil {
		sql = "-- " + err.Error()
	}
	return Side{Tree: notation.Tree(tree), SQL: sql}
}

func (t *trial) names() []string {
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = strings.TrimPrefix(c.Column.Qualifier+"."+c.Column.Name, ".")
	}
	return names
}

func (t *trial) spell(rows []row) [][]string {
	spelled := make([][]string, len(rows))
	for i, r := range rows {
		spelled[i] = cells(t.columns, r)
	}
	if len(t.order) == 0 {
		slices.SortFunc(spelled, slices.Compare)
	}
	return spelled
}

// setup gives the statements that make what some trees read.
func setup(rows filling, trees ...*algebra.Rel) []string {
	needed, views := map[*algebra.Table]bool{}, map[*algebra.Fragment]bool{}
	for _, tree := range trees {
		for node := range tree.All() {
			if node.Source != nil {
				needed[node.Source.Table] = true
			}
			for f := node.Fragment; f != nil; f = f.Follows.Parent {
				if needed[f.Table], views[f] = true, f.Name != f.Table.Name; f.Follows == nil {
					break
				}
			}
		}
	}
	statements := []string{}
	for _, t := range tables() {
		if !needed[t] {
			continue
		}
		if statements = append(statements, spaced(tableDefinition(t, sqlgen.PostgreSQL))); len(rows[t]) > 0 {
			statements = append(statements, insertion(t, rows[t]))
		}
		for _, f := range t.Fragments {
			if views[f] {
				statements = append(statements, viewDefinition(f))
			}
		}
	}
	return statements
}

// spaced is for people to read: a definition that goes to a site has no byte to spare.
func spaced(definition string) string {
	return strings.ReplaceAll(strings.Replace(definition, "(", " (", 1), ",", ", ")
}

// String gives a script to paste into a database. All that is not SQL stands in comments.
func (c *Counterexample) String() string {
	var script strings.Builder
	for _, statement := range c.Setup {
		script.WriteString(statement + ";\n")
	}
	c.Before.write(&script, "Before", c.Columns)
	if c.After != nil {
		c.After.write(&script, "After", c.Columns)
	}
	return script.String()
}

func (s Side) write(script *strings.Builder, title string, columns []string) {
	comment := func(text string) {
		for line := range strings.Lines(text) {
			script.WriteString("-- " + strings.TrimRight(line, " \n") + "\n")
		}
	}
	script.WriteString("\n")
	comment(title + ": " + s.Tree)
	script.WriteString(s.SQL + ";\n")
	if s.Rows == nil {
		return
	} else if len(s.Rows) == 0 {
		comment("  (no rows)")
		return
	}
	var grid strings.Builder
	w := tabwriter.NewWriter(&grid, 0, 0, 2, ' ', 0)
	for _, r := range append([][]string{columns}, s.Rows...) {
		fmt.Fprintln(w, "  "+strings.Join(r, "\t"))
	}
	_ = w.Flush() // a strings.Builder cannot fail
	comment(grid.String())
}
