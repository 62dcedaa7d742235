package logic

import (
	"flag"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/planwright/planwright/dsl/algebra"
)

// world is a few columns that compare with each other, and the values that they and constants take.
type world struct {
	columns   algebra.List
	values    []string
	constants algebra.List
	compound  func(expr) expr
	patterns  algebra.List
}

func worlds() []world {
	numbers := algebra.List{whole(0), whole(1), whole(2), num("1.5"), num("1.005"), nullInt}
	return []world{
		{columns: algebra.List{a, b, c}, values: []string{"-1", "0", "1", "2", "3"}, constants: numbers,
			compound: func(x expr) expr { return mod(x, whole(2)) }},
		{columns: algebra.List{a, m, n}, values: []string{"0", "1", "1.005", "1.5", "2", "NaN"}, constants: numbers,
			compound: func(x expr) expr { return algebra.NewScalar(algebra.Coalesce, x, whole(1)) }},
		{columns: algebra.List{a, f}, values: []string{"0", "1", "1.5", "2", "NaN", "inf"}, constants: numbers},
		{columns: algebra.List{s, u}, values: []string{"", "a", "a ", "ab", "b", "c"}, constants: algebra.List{str(""), str("a"), str("ab"), str("b")},
			compound: func(x expr) expr { return algebra.NewScalar(algebra.Concat, x, str("b")) },
			patterns: algebra.List{str("a%"), str("a"), str("%"), str("a_"), str("%b"), str(`a\b`)}},
		{columns: algebra.List{d, ts}, values: []string{"-infinity", "1969-12-30", "1969-12-31", "1969-12-31 12:00", "1970-01-01"},
			constants: algebra.List{day("1969-12-31"), day("infinity"), lit(algebra.Timestamp, "1969-12-31 12:00"), lit(algebra.Timestamp, "1969-12-30")}},
	}
}

func (w world) rows() []map[*algebra.Column]algebra.Datum {
	rows := []map[*algebra.Column]algebra.Datum{{p.Column: null}, {p.Column: boolean(true)}, {p.Column: boolean(false)}}
	for _, ref := range w.columns {
		values := []algebra.Datum{null}
		for _, text := range w.values {
			if value, ok := parse(ref.Type, text); ok {
				values = append(values, value)
			}
		}
		var wider []map[*algebra.Column]algebra.Datum
		for _, row := range rows {
			for _, value := range values {
				wide := maps.Clone(row)
				wide[ref.Column] = value
				wider = append(wider, wide)
			}
		}
		rows = wider
	}
	return rows
}

func pick[T any](t *rapid.T, from ...T) T {
	return from[rapid.IntRange(0, len(from)-1).Draw(t, "pick")]
}

func (w world) condition(t *rapid.T, depth int) expr {
	if depth > 0 && rapid.Bool().Draw(t, "nest") {
		x, y := w.condition(t, depth-1), w.condition(t, depth-1)
		return pick(t, or(x, y), and(x, y), not(x), isTrueTest(x), isNull(x), eq(x, y))
	}
	term := func() expr {
		x := pick(t, w.columns...)
		if w.compound != nil && pick(t, false, false, true) {
			return w.compound(x)
		}
		return x
	}
	x, y, k, compare := term(), term(), pick(t, w.constants...), pick(t, eq, ne, lt, le, gt, ge, same)
	atoms := algebra.List{compare(x, k), compare(x, y), compare(k, x), in(x, k, pick(t, w.constants...)), in(x, k, y), isNull(x), p}
	if w.patterns != nil {
		atoms = append(atoms, like(x, pick(t, w.patterns...)))
	}
	return pick(t, atoms...)
}

func (w world) conjuncts(t *rapid.T, most int) algebra.List {
	return times(rapid.IntRange(1, most).Draw(t, "conjuncts"), func(int) expr { return w.condition(t, 2) })
}

func TestSoundAgainstBruteForce(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
	for _, w := range worlds() {
		rows := w.rows()
		rapid.Check(t, func(t *rapid.T) {
			premises, conclusion := w.conjuncts(t, 4), w.condition(t, 2)
			left := []algebra.List{w.conjuncts(t, 2), w.conjuncts(t, 2), w.conjuncts(t, 2)}
			right := []algebra.List{w.conjuncts(t, 2), w.conjuncts(t, 2)}
			all := and(premises...)
			t.Log(show(all), "=>", show(conclusion))
			satisfiable, implied := Satisfiable(premises), Implies(premises, conclusion)
			partners, disjoint := Overlaps(left, right, premises[:1]), Disjoint(right)
			cnf, _ := CNF(all, 200)
			dnf, _ := DNF(all, 200)
			for _, row := range rows {
				// What cannot be evaluated passes nothing and refutes nothing.
				eval := func(x expr) (algebra.Datum, bool) {
					return Eval(x, func(column *algebra.Column) algebra.Datum { return row[column] })
				}
				passes := func(list algebra.List) bool {
					return !slices.ContainsFunc(list, func(x expr) bool { value, ok := eval(x); return !ok || !isTrue(value) })
				}
				if value, ok := eval(conclusion); passes(premises) && (!satisfiable || implied && ok && !isTrue(value)) {
					t.Fatalf("satisfiable %t, implied %t, but see %v", satisfiable, implied, row)
				}
				want, known := eval(all)
				for _, form := range []expr{cnf, dnf} {
					if got, ok := eval(form); known && ok && got != want {
						t.Fatalf("%s differs on %v", show(form), row)
					}
				}
				if disjoint && passes(right[0]) && passes(right[1]) {
					t.Fatalf("disjoint lists share %v", row)
				}
				for i := range left {
					for j := range right {
						if !slices.Contains(partners[i], j) && passes(left[i]) && passes(right[j]) && passes(premises[:1]) {
							t.Fatalf("lists %d and %d share %v", i, j, row)
						}
					}
				}
			}
			if row, ok := Witness(premises); ok {
				if value, _ := Eval(all, func(column *algebra.Column) algebra.Datum { return row[column] }); !isTrue(value) {
					t.Fatalf("%v is no witness", row)
				}
			}
		})
	}
}
