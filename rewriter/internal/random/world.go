package random

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// CatalogFile is the name of the catalog among a world's files.
const CatalogFile = "catalog.yaml"

// World is some tables with their rows, and a way to spread them over sites.
type World struct {
	// Joined, if set, is how many tables a query reads, all in its first FROM.
	Joined int
	// Script makes the tables in one database, PostgreSQL or SQLite.
	Script string
	// Files are the catalog and what it names.
	Files map[string]string
	Sites []string

	dice
	tables []*table
}

type kind uint8

const (
	integer kind = iota
	text
	date
	money // quarters, which are exact in floating point too
	ratio // an average: never computed with, since databases round it differently
)

// values has the few values of each kind, in order, as literals.
var values = [...][]string{
	integer: {"-1", "0", "1", "2", "3", "4", "5", "7"},
	text:    {"''", "'a'", "'ab'", "'b'", "'it''s'"},
	date:    {"'2019-12-31'", "'2020-01-01'", "'2020-02-29'", "'2021-06-15'"},
	money:   {"-0.25", "0.00", "1.00", "1.50", "2.00", "10.75"},
	ratio:   {"0", "1.5", "2", "3"},
}

const null = "NULL"

type column struct {
	name     string
	kind     kind
	nullable bool
}

type table struct {
	name string
	// columns begin with id and ref.
	columns []column
	// key is empty in a table that may hold a row twice.
	key []string
	// parent is the table whose id each ref is.
	parent *table
	rows   [][]string
	// parts are the fragments that another table's may follow.
	parts []fragment
}

// NewWorld gives the same world, and the same queries after it, for the same seed.
func NewWorld(seed uint64) *World {
	w := &World{dice: dice{rand.New(rand.NewPCG(seed, 0))}, Files: map[string]string{}}
	a := w.newTable("a", nil, "id")
	b := w.newTable("b", a, "id")
	w.newTable("c", pick(w.dice, []*table{a, b}), pick(w.dice, [][]string{{"id"}, {"ref", "id"}})...)
	w.newTable("d", pick(w.dice, []*table{nil, a, b}))
	var schema, inserts strings.Builder
	for _, t := range w.tables {
		schema.WriteString(w.definition(t))
		csv := strings.Join(names(t.columns), ",") + "\n"
		var tuples []string
		for _, row := range t.rows {
			tuples = append(tuples, "("+strings.Join(row, ", ")+")")
			csv += strings.NewReplacer(null, "", "t''s", "t's", "'", `"`).Replace(strings.Join(row, ",")) + "\n"
		}
		if w.Files[t.name+".csv"] = csv; len(tuples) > 0 {
			fmt.Fprintf(&inserts, "INSERT INTO %s VALUES %s;\n", t.name, strings.Join(tuples, ", "))
		}
	}
	w.Script = schema.String() + inserts.String()
	w.Files["schema.sql"], w.Files[CatalogFile] = schema.String(), w.catalog()
	return w
}

func (w *World) newTable(name string, parent *table, key ...string) *table {
	t := &table{name: name, key: key, parent: parent, columns: []column{
		{"id", integer, len(key) == 0},
		{"ref", integer, !slices.Contains(key, "ref") && (parent == nil || w.chance(30))},
		{"k", integer, true}, {"n", integer, false}, {"s", text, w.chance(70)}, {"born", date, w.chance(50)}, {"price", money, w.chance(70)},
	}}
	size := pick(w.dice, []int{0, 1, 5, 6, 7, 7, 8, 8, 9, 9, 10, 10, 11, 11, 12, 12, 12, 12, 12, 12})
	if parent != nil && len(parent.rows) == 0 {
		size = 0
	}
	seen := map[string]bool{}
	for i := range size {
		row := make([]string, len(t.columns))
		for j, c := range t.columns {
			row[j] = w.word(values[c.kind]...)
		}
		if parent != nil {
			row[1] = pick(w.dice, parent.rows)[0]
		}
		for j, c := range t.columns {
			if c.nullable && w.chance(20) {
				row[j] = null
			}
		}
		switch {
		case len(key) == 1:
			row[0] = strconv.Itoa(i)
		case len(key) == 2 && seen[row[0]+","+row[1]]:
			continue
		case len(key) == 0 && i > 0 && w.chance(25):
			row = pick(w.dice, t.rows)
		}
		seen[row[0]+","+row[1]], t.rows = true, append(t.rows, row)
	}
	w.tables = append(w.tables, t)
	return t
}

func (w *World) definition(t *table) string {
	var lines []string
	for _, c := range t.columns {
		line := c.name + " " + [...]string{integer: "integer", text: "text", date: "date", money: "numeric(6,2)"}[c.kind]
		if !c.nullable {
			line += " NOT NULL"
		}
		if c.name == "ref" && t.parent != nil {
			line += " REFERENCES " + t.parent.name
		}
		if c.name == "k" && w.chance(30) {
			line += " CHECK (k BETWEEN -1 AND 7)"
		}
		lines = append(lines, line)
	}
	if len(t.key) > 0 {
		lines = append(lines, "PRIMARY KEY ("+strings.Join(t.key, ", ")+")")
	}
	ddl := fmt.Sprintf("CREATE TABLE %s (%s);\n", t.name, strings.Join(lines, ", "))
	for i, columns := range some(w.dice, []string{"ref", "k", "s", "n, k", "price DESC"}, w.IntN(3)) {
		ddl += fmt.Sprintf("CREATE INDEX %s_index%d ON %[1]s (%[3]s);\n", t.name, i, columns)
	}
	return ddl
}

func names(columns []column) []string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = c.name
	}
	return list
}
