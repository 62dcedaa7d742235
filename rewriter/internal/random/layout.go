package random

import (
	"fmt"
	"slices"
	"strings"
)

type fragment struct {
	name, at string
	// rows and columns are the keys of the catalog that say which it holds, if not all.
	rows, columns string
}

func (w *World) catalog() string {
	w.Sites = []string{"s1", "s2", "s3", "s4"}[:2+w.IntN(3)]
	var b strings.Builder
	fmt.Fprintf(&b, "schema: schema.sql\nresult: %s\nsites:\n", w.word("any", "s1", "s1", "s2"))
	for i, site := range w.Sites {
		limits := w.word("", "", "", "optimize")
		if i >= 2 && w.chance(30) { // the first two can do all the work that is left
			limits = w.word("receive", "join", "aggregate", "receive, join, aggregate")
		}
		fmt.Fprintf(&b, "  %s: {speed: %s, cannot: [%s]}\n", site, w.word("1", "1", "0.1", "10"), limits)
	}
	fmt.Fprintf(&b, "network: {latency: %s, bandwidth: %s%s}\ntables:\n",
		w.word("0.0001", "0.01", "0.5"), w.word("100", "10000", "10000", "100000000"), w.word("", "", ", via: s1"))
	for _, t := range w.tables {
		fmt.Fprintf(&b, "  %s:\n    data: %[1]s.csv\n%s", t.name, w.statistics(t))
		fragments := w.fragments(t)
		if len(fragments) == 0 {
			fmt.Fprintf(&b, "    at: %s\n", w.replicas())
			continue
		}
		b.WriteString("    fragments:\n")
		for _, f := range fragments {
			fmt.Fprintf(&b, "      %s: {%s%sat: %s}\n", f.name, f.rows, f.columns, f.at)
		}
	}
	return b.String()
}

// statistics mostly makes a table seem large, with wide columns that are dear to ship.
func (w *World) statistics(t *table) string {
	if w.chance(10) {
		return ""
	}
	rows := pick(w.dice, []int{20, 1000, 100_000, 10_000_000})
	var figures []string
	for _, c := range t.columns[1:] {
		distinct := min(rows, pick(w.dice, []int{3, 20, rows / 10, rows}))
		figures = append(figures, fmt.Sprintf("%s: {distinct: %d, width: %s}", c.name, distinct, w.word("4", "4", "8", "300")))
	}
	return fmt.Sprintf("    rows: %d\n    columns: {%s}\n", rows, strings.Join(figures, ", "))
}

func (w *World) replicas() string {
	return "[" + strings.Join(some(w.dice, w.Sites, pick(w.dice, []int{1, 1, 1, 2, 4})), ", ") + "]"
}

// fragments cuts a table by rows, by columns or both ways, or not at all.
func (w *World) fragments(t *table) []fragment {
	var parts []fragment
	switch roll := w.IntN(10); {
	case roll < 2:
		return nil
	case roll < 7 || len(t.key) == 0:
		parts = w.horizontal(t, t.columns)
		t.parts = parts
	case roll < 9:
		for _, slice := range w.slices(t) {
			cuts := []fragment{{at: w.replicas()}}
			if w.chance(40) {
				cuts = w.horizontal(t, slice)
			}
			for _, f := range cuts {
				parts = append(parts, f.storing(slice))
			}
		}
	default: // rows first, and then the columns of one part
		parts = w.horizontal(t, t.columns[:1])
		first := parts[0]
		parts = parts[1:]
		for _, slice := range w.slices(t) {
			first.at = w.replicas()
			parts = append(parts, first.storing(slice))
		}
	}
	for i := range parts {
		parts[i].name = fmt.Sprintf("%s%d", t.name, i+1)
	}
	return parts
}

func (f fragment) storing(columns []column) fragment {
	f.columns = "columns: [" + strings.Join(names(columns), ", ") + "], "
	return f
}

// slices deals the columns out to two or three lists that each have the key.
func (w *World) slices(t *table) [][]column {
	lists := make([][]column, 2+w.IntN(2))
	for i := range lists {
		lists[i] = slices.Clone(t.columns[:len(t.key)])
	}
	for i, c := range some(w.dice, t.columns[len(t.key):], len(t.columns)) {
		lists[i%len(lists)] = append(lists[i%len(lists)], c)
	}
	return lists
}

func (w *World) horizontal(t *table, by []column) (parts []fragment) {
	if t.parent != nil && len(t.parent.parts) > 0 && slices.Contains(by, column{"ref", integer, false}) && w.chance(60) {
		for _, owner := range t.parent.parts {
			if w.chance(20) {
				owner.at = w.replicas()
			}
			parts = append(parts, fragment{at: owner.at, rows: fmt.Sprintf(`follows: %s, join: "%s.ref = %s.id", `, owner.name, t.name, t.parent.name)})
		}
		return parts
	}
	conditions := w.cut(pick(w.dice, by[:min(len(by), pick(w.dice, []int{2, len(by)}))]))
	if len(conditions) == 2 && len(by) > 2 && w.chance(25) {
		first, second := conditions[0], conditions[1]
		conditions = []string{first}
		for _, finer := range w.cut(pick(w.dice, by)) {
			conditions = append(conditions, "("+second+") AND ("+finer+")")
		}
	}
	places := []string{w.replicas(), w.replicas(), w.replicas(), w.replicas()}
	if len(conditions) > len(places) {
		places = places[:2] // many fragments at few sites
	}
	for i, condition := range conditions {
		parts = append(parts, fragment{at: places[i%len(places)], rows: `where: "` + condition + `", `})
	}
	return parts
}

// cut gives conditions on a column of which each row meets exactly one.
func (w *World) cut(c column) []string {
	domain := values[c.kind]
	i := 1 + w.IntN(len(domain)-2)
	low, high, list := domain[i], w.word(domain[i+1:]...), strings.Join(some(w.dice, domain, 1+w.IntN(3)), ", ")
	fine := []string{"@ < " + domain[1]}
	for i := 2; i < len(domain); i++ {
		fine = append(fine, "@ >= "+domain[i-1]+" AND @ < "+domain[i])
	}
	conditions := pick(w.dice, [][]string{
		append(fine, "@ >= "+domain[len(domain)-1]),
		{"@ < " + low, "@ >= " + low},
		{"@ <= " + low, "@ > " + low + " AND @ <= " + high, "@ > " + high},
		{"@ BETWEEN " + low + " AND " + high, "@ < " + low + " OR @ > " + high},
		{"@ IN (" + list + ")", "@ NOT IN (" + list + ")"},
		{"@ = " + low, "@ <> " + low},
	})
	if c.nullable && w.chance(30) {
		conditions = append(conditions, "@ IS NULL")
	} else if c.nullable {
		conditions[w.IntN(len(conditions))] += " OR @ IS NULL"
	}
	for i := range conditions {
		conditions[i] = strings.ReplaceAll(conditions[i], "@", c.name)
	}
	return conditions
}
