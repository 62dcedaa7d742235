package discover

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

func sqlName(schema, name string) string {
	return sqlgen.PostgreSQL.TableName(nameParts(schema, name)...)
}

// schemaFile spells the tables and views anew, so that nothing else of a dump, such as a password, can come along.
func (im *importer) schemaFile() string {
	var b strings.Builder
	for _, d := range im.declarations {
		b.WriteString(d.SQL + ";\n")
	}
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	globalOf := map[*algebra.Table]*global{}
	for _, g := range im.tables {
		g.writeTable(&b)
		for _, m := range g.members {
			globalOf[m.Table] = g
		}
	}
	for _, g := range im.tables {
		for _, key := range g.foreignKeys(globalOf) {
			target := globalOf[key.Target]
			fmt.Fprintf(&b, "ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s (%s);\n", sqlName(g.schema, g.name),
				columnList(g.table(), key.Columns, nil), sqlName(target.schema, target.name), columnList(key.Target, key.TargetColumns, nil))
		}
	}
	for _, view := range im.views {
		writeView(&b, view)
	}
	return strings.TrimRight(b.String(), "\n") + "\n"
}

func columnType(c *algebra.Column) string {
	if collation := c.Type.Collation().Name; collation != "" {
		return c.Type.String() + " COLLATE " + collation
	}
	return c.Type.String()
}

func (g *global) writeTable(b *strings.Builder) {
	t, name := g.table(), sqlName(g.schema, g.name)
	var lines []string
	for i, c := range t.Columns {
		line := sqlgen.QuoteName(c.Name) + " " + columnType(c)
		if !slices.ContainsFunc(g.members, func(m found) bool { return !m.Table.NotNull.Has(m.Table.Columns[i]) }) {
			line += " NOT NULL"
		}
		lines = append(lines, line)
	}
	primary := slices.IndexFunc(g.indexes, func(index *algebra.Index) bool {
		return len(g.keys) > 0 && index.Unique && index.Descending == nil && slices.Equal(index.Columns, g.keys[0])
	})
	if primary >= 0 {
		lines = append(lines, fmt.Sprintf("CONSTRAINT %s PRIMARY KEY (%s)", sqlgen.QuoteName(g.indexes[primary].Name), columnList(t, g.keys[0], nil)))
	}
	for _, fact := range g.facts {
		// A CHECK passes NULL by itself.
		if fact.Op == algebra.Not && fact.Args[0].Op == algebra.IsTrue && fact.Args[0].Args[0].Op == algebra.Not {
			fact = fact.Args[0].Args[0].Args[0]
		}
		lines = append(lines, "CHECK ("+condition(algebra.List{fact})+")")
	}
	fmt.Fprintf(b, "CREATE TABLE %s (\n    %s\n);\n", name, strings.Join(lines, ",\n    "))
	if slices.ContainsFunc(g.members, func(m found) bool { return m.RowSecurity }) {
		fmt.Fprintf(b, "ALTER TABLE %s ENABLE ROW LEVEL SECURITY;\n", name)
	}
	for i, index := range g.indexes {
		kind := "INDEX"
		if index.Unique {
			kind = "UNIQUE INDEX"
		}
		if i != primary {
			fmt.Fprintf(b, "CREATE %s %s ON %s (%s);\n", kind, sqlgen.QuoteName(index.Name), name, columnList(t, index.Columns, index.Descending))
		}
		if index.Kind == algebra.Clustered {
			fmt.Fprintf(b, "CLUSTER %s USING %s;\n", name, sqlgen.QuoteName(index.Name))
		}
	}
	for _, index := range g.specialIndexes() {
		keys := make([]string, len(index.Keys))
		for i, key := range index.Keys {
			if keys[i] = expression(key); key.Op != algebra.Ref {
				keys[i] = "(" + keys[i] + ")"
			}
		}
		fmt.Fprintf(b, "CREATE INDEX ON %s USING %s (%s)", name, sqlgen.QuoteName(index.Method), strings.Join(keys, ", "))
		if len(index.Where) > 0 {
			b.WriteString(" WHERE " + condition(index.Where))
		}
		b.WriteString(";\n")
	}
	b.WriteString("\n")
}

func writeView(b *strings.Builder, view *sql.View) {
	name := sqlName(view.Schema, view.Name)
	if len(view.Columns) > 0 {
		columns := make([]string, len(view.Columns))
		for i, column := range view.Columns {
			columns[i] = sqlgen.QuoteName(column)
		}
		name += " (" + strings.Join(columns, ", ") + ")"
	}
	if view.Guarded { // which has it read by its name, with no word of who may read it
		name += " WITH (security_barrier)"
	}
	fmt.Fprintf(b, "\nCREATE VIEW %s AS\n%s;\n", name, strings.TrimSpace(view.Source.Text))
}

func columnList(t *algebra.Table, positions []int, descending []bool) string {
	names := make([]string, len(positions))
	for i, position := range positions {
		if names[i] = sqlgen.QuoteName(t.Columns[position].Name); descending != nil && descending[i] {
			names[i] += " DESC"
		}
	}
	return strings.Join(names, ", ")
}

func condition(conjuncts algebra.List) string {
	return expression(algebra.NewScalar(algebra.And, conjuncts...))
}

func expression(x *algebra.Scalar) string {
	return sqlgen.Expression(x, func(c *algebra.Column) string { return sqlgen.QuoteName(c.Name) })
}
