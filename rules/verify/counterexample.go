package verify

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Counterexample shows a rule going wrong. Its SQL is PostgreSQL's, and its values are spelled as in SQL.
type Counterexample struct {
	// Problem says what is wrong, as in "the rows differ".
	Problem string `json:"problem"`
	// Hint points to the guard that may be missing, where the cause is easily overlooked.
	Hint string `json:"hint,omitempty"`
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
	t := &trial{firing: f, columns: tree.Columns()}
	problem := f.fault.Error()
	if placed := (*diag.Error)(nil); errors.As(f.fault, &placed) && placed.Line > 0 {
		if problem = fmt.Sprintf("it fails at line %d: %s", placed.Line, placed.Message); placed.Hint != "" {
			problem += " (" + placed.Hint + ")"
		}
	}
	return &Counterexample{Problem: problem, Hint: hint(f), Setup: f.schema.setup(nil, tree), Columns: t.names(), Before: t.side(tree)}
}

// typeExample shows a replacement that is not well typed.
func typeExample(f *firing) *Counterexample {
	t := &trial{firing: f, columns: f.before.Columns()}
	after := t.side(f.after)
	return &Counterexample{
		Problem: "the replacement is not well typed: " + f.typeFault().Message,
		Setup:   f.schema.setup(nil, f.before), Columns: t.names(), Before: t.side(f.before), After: &after,
	}
}

func (r refutation) example() *Counterexample {
	before, after := r.side(r.trees[0]), r.side(r.trees[1])
	if before.Rows = r.spell(r.outcome.rows[0]); r.failure == nil {
		after.Rows = r.spell(r.outcome.rows[1])
	}
	return &Counterexample{Problem: r.difference, Hint: hint(r.firing), Setup: r.schema.setup(r.rows, r.trees[:]...), Columns: r.names(), Before: before, After: &after}
}

// hint names what is unusual in a tree. It has survived shrinking, so it is likely to be the cause.
func hint(f *firing) string {
	for node := range f.before.All() {
		switch {
		case slices.ContainsFunc(slices.Concat(node.Subs[:]...), func(x *algebra.Scalar) bool { return showsSpelling(x, x.Reads()) }):
			return "1.0 and 1.00 are equal, and their texts are not: see respects_equality and has_one_spelling."
		case sharesColumns(node):
			return "One use of a table stands on both sides of a join, as it does once a subquery is unnested or an input is\n" +
				"reduced by a semijoin. A guard such as !reads(columns(l), r) rules that out."
		}
	}
	if !f.given(f.before).Equal(f.before) {
		return "The rule sees a parameter where the SQL has its value."
	}
	if len(f.templates.tables()) > 0 && f.fault == nil {
		return "These rows meet all that the schema declares. If yours keep to more, a CHECK or a key can say so."
	}
	return ""
}

func (t *trial) side(tree *algebra.Rel) Side {
	sql, err := t.print(tree, sqlgen.Options{})
	if err != nil {
		sql = "-- " + err.Error()
	}
	return Side{Tree: notation.Tree(tree.Unrestricted()), SQL: sql}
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
		spelled[i] = cells(t.columns, r, sqlgen.PostgreSQL)
	}
	if len(t.order) == 0 {
		slices.SortFunc(spelled, slices.Compare)
	}
	return spelled
}

// storage gives the tables that some trees read, and the fragments that they read them through.
func storage(trees ...*algebra.Rel) (needed tableSet, views map[*algebra.Fragment]bool) {
	needed, views = tableSet{}, map[*algebra.Fragment]bool{}
	for _, tree := range trees {
		for node := range tree.All() {
			if node.Source != nil {
				needed[node.Source.Table] = true
			}
			for f := node.Fragment; f != nil; f = f.Follows.Parent {
				if needed[f.Table], views[f] = true, !isWhole(f); f.Follows == nil {
					break
				}
			}
		}
	}
	return needed, views
}

// setup gives the statements that make what some trees read.
func (s *schema) setup(rows filling, trees ...*algebra.Rel) []string {
	needed, views := storage(trees...)
	statements := []string{}
	for _, t := range s.tables {
		if !needed[t] {
			continue
		}
		if statements = append(statements, s.tableDefinition(t, sqlgen.PostgreSQL)); len(rows[t]) > maxShown {
			statements = append(statements, s.series(t, rows[t]))
		} else if len(rows[t]) > 0 {
			statements = append(statements, s.insertion(t, rows[t], sqlgen.PostgreSQL))
		}
		for _, f := range t.Fragments {
			if views[f] {
				statements = append(statements, s.viewDefinition(f, sqlgen.PostgreSQL))
			}
		}
	}
	return statements
}

// series gives the statement that fills a table as [tallFilling] does.
func (s *schema) series(t *algebra.Table, rows []row) string {
	values := cells(algebra.Refs(t.Columns), rows[0], sqlgen.PostgreSQL)
	for i, c := range t.Columns {
		if c.Type.Kind == algebra.KindInt {
			values[i] = "i"
		}
	}
	return fmt.Sprintf("INSERT INTO %s SELECT %s FROM generate_series(1, %d) AS i", s.nameOf(t, sqlgen.PostgreSQL), strings.Join(values, ", "), len(rows))
}

// maxShown bounds the rows of a result that a script shows.
const maxShown = 12

// String gives a script to paste into a database. All that is not SQL stands in comments.
func (c *Counterexample) String() string {
	var script strings.Builder
	comment(&script, c.Hint)
	script.WriteString("BEGIN;\n")
	for _, statement := range c.Setup {
		script.WriteString(statement + ";\n")
	}
	c.Before.write(&script, "Before", c.Columns)
	if c.After != nil {
		c.After.write(&script, "After", c.Columns)
	}
	return script.String() + "\nROLLBACK;\n"
}

func comment(script *strings.Builder, text string) {
	for line := range strings.Lines(text) {
		script.WriteString("-- " + strings.TrimRight(line, " \n") + "\n")
	}
}

func (s Side) write(script *strings.Builder, title string, columns []string) {
	script.WriteString("\n")
	comment(script, title+": "+s.Tree)
	script.WriteString(s.SQL + ";\n")
	if s.Rows == nil {
		return
	} else if len(s.Rows) == 0 {
		comment(script, "  (no rows)")
		return
	}
	var grid strings.Builder
	w := tabwriter.NewWriter(&grid, 0, 0, 2, ' ', 0)
	for _, r := range append([][]string{columns}, s.Rows[:min(len(s.Rows), maxShown)]...) {
		fmt.Fprintln(w, "  "+strings.Join(r, "\t"))
	}
	_ = w.Flush() // a strings.Builder cannot fail
	if comment(script, grid.String()); len(s.Rows) > maxShown {
		comment(script, fmt.Sprintf("  (%d rows in all)", len(s.Rows)))
	}
}
