package logic

import (
	"fmt"
	"slices"
	"testing"

	"github.com/planwright/planwright/dsl/algebra"
)

func TestContradictions(t *testing.T) {
	param := algebra.Make(algebra.Scalar{Op: algebra.Param, Name: "1", Type: algebra.Integer})
	p1, p2 := like(s, str("%x%")), gt(f, a)
	unrelated := times(30, func(int) expr { return or(column("x", algebra.Boolean), column("y", algebra.Boolean)) })
	for _, x := range []expr{
		and(gt(a, whole(1)), lt(a, whole(2))),
		eq(a, num("1.5")),
		and(gt(m, num("9.99")), lt(m, whole(10))),
		and(gt(d, day("2024-01-01")), lt(d, lit(algebra.Timestamp, "2024-01-02"))),
		and(eq(ch, str("a")), gt(ch, lit(paddedType, "a  "))),
		not(in(a, whole(1), nullInt)),
		and(isNull(a), gt(add(a, b), whole(0))),
		and(like(s, str("ab%")), ge(s, str("ac"))),
		and(like(s, str("ab_c")), lt(s, str("ab"))),
		and(not(p1), or(p1, p2), not(p2)),
		and(eq(owner(a), str("f1")), eq(owner(b), str("f2")), eq(a, b)),
		and(eq(owner(a), str("f1")), eq(owner(b), str("f2")), eq(a, whole(1)), eq(b, whole(1))),
		and(eq(owner(id1), str("f1")), eq(owner(id2), str("f2")), eq(id1, id2)),
		and(in(a, whole(4), whole(6)), eq(mod(a, whole(4)), whole(1))),
		and(eq(mod(a, whole(4)), whole(0)), eq(mod(b, whole(4)), whole(1)), eq(a, b)),
		and(eq(id1, lit(uuidType, "A0EEBC999C0B4EF8BB6D6BB9BD380A11")), lt(id1, lit(uuidType, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"))),
		and(ge(z, instant("2024-01-01 00:00-02")), lt(z, instant("2024-01-01T02:00Z"))),
		and(ge(z, instant("2024-01-02")), lt(z, instant("2024-01-01 00:00+00"))),
		and(not(le(day("2024-01-01"), z)), gt(z, instant("2024-01-02 00:00+00"))),
		and(lt(a, b), le(b, c), le(c, a)),
		and(lt(a, b), lt(b, c), gt(a, whole(0)), lt(c, whole(3))),
		and(eq(a, param), lt(a, param)),
		and(same(a, b), isNull(a), eq(b, whole(1))),
		and(and(unrelated...), or(p, q), or(not(p), q), or(p, not(q)), or(not(p), not(q))),
		and(in(append(algebra.List{a}, times(100000, func(i int) expr { return whole(2 * i) })...)...), eq(a, whole(777))),
		and(and(times(5000, func(i int) expr { return ne(a, whole(2*i)) })...), eq(a, whole(778))),
		and(or(times(5000, func(i int) expr { return and(eq(a, whole(i)), eq(b, whole(i))) })...), lt(b, whole(0))),
	} {
		if Satisfiable(algebra.Conjuncts(x)) {
			t.Errorf("%.300s is taken to be satisfiable", show(x))
		}
	}
}

func TestDoubtKeepsAPredicate(t *testing.T) {
	asText := func(x expr) expr { return algebra.NewCast(x, algebra.Text) }
	for _, x := range []expr{
		and(coin, not(coin)),
		and(eq(n, m), eq(asText(n), str("1")), eq(asText(m), str("1.00"))),
		and(eq(id1, lit(uuidType, "A")), eq(id1, lit(uuidType, "a"))),
		and(eq(ch, str("a")), like(ch, str("a %"))),
		gt(f, lit(algebra.Double, "inf")),
		and(ge(z, instant("2024-01-01")), lt(z, instant("2023-12-31 11:00+00"))),
		and(lt(z, day("2024-01-01")), gt(z, instant("2024-01-01 11:00+00"))),
		and(ne(z, instant("2024-01-01")), gt(z, instant("2025-01-01 00:00+00"))),
		and(ge(z, instant("2024-01-01 00:00 EST")), lt(z, instant("2023-01-01 00:00+00"))),
	} {
		if !Satisfiable(algebra.Conjuncts(x)) {
			t.Errorf("%s is taken for a contradiction", show(x))
		}
	}
}

func TestImplies(t *testing.T) {
	for _, test := range []struct {
		premise, conclusion expr
		want                bool
	}{
		{gt(a, whole(5)), ge(a, whole(6)), true},
		{gt(n, whole(5)), ge(n, whole(6)), false},
		{and(), or(lt(a, whole(5)), ge(a, whole(5))), false},
		{not(isNull(a)), or(lt(a, whole(5)), ge(a, whole(5))), true},
		{and(), eq(a, a), false},
		{and(eq(a, b), eq(b, c)), eq(c, a), true},
		{and(lt(a, b), lt(b, c)), ne(a, c), true},
		{and(eq(a, b), gt(add(a, whole(1)), c)), gt(add(b, whole(1)), c), true},
		{like(s, str("abc%")), like(s, str("a%")), true},
		{or(and(p, q), and(p, gt(a, b))), p, true},
		{coin, coin, false},
	} {
		if got := Implies(algebra.Conjuncts(test.premise), test.conclusion); got != test.want {
			t.Errorf("%s implies %s: got %t", show(test.premise), show(test.conclusion), got)
		}
	}
}

func TestWitness(t *testing.T) {
	for _, test := range []struct {
		column, x expr
		want      string
	}{
		{a, and(not(lt(a, whole(7))), not(gt(a, whole(7)))), "7"},
		{a, and(not(isTrueTest(lt(a, whole(7)))), not(isTrueTest(ge(a, whole(7))))), ""},
		{a, and(gt(a, whole(4)), eq(mod(a, whole(4)), whole(3))), "7"},
		{b, and(eq(a, whole(3)), lt(a, b), lt(b, whole(5))), "4"},
		{n, and(gt(n, whole(1)), lt(n, whole(2))), "1.5"},
		{m, gt(m, whole(1)), "1.01"},
		{s, and(gt(s, str("E3")), lt(s, str("E4"))), "E3a"},
		{d, lt(d, day("2024-03-01")), "2024-02-29"},
		{ts, gt(ts, day("2024-03-01")), "2024-03-02 00:00:00"},
	} {
		row, ok := Witness(algebra.Conjuncts(test.x))
		if got := row[test.column.Column]; !ok || got.Text != test.want || got.Null != (test.want == "") {
			t.Errorf("%s: got %v, %t; want %q", show(test.x), got, ok, test.want)
		}
	}
}

func TestNormalFormsAreBounded(t *testing.T) {
	if got, _ := CNF(or(and(p, q), not(isNull(a))), 100); show(got) != "and(or(p, not(is_null(a))), or(q, not(is_null(a))))" {
		t.Errorf("got %s", show(got))
	}
	for _, x := range []expr{or(and(p, q), coin), or(times(100, func(i int) expr { return and(p, eq(a, whole(i))) })...)} {
		if got, ok := CNF(x, 1000); ok || got != x {
			t.Errorf("%.100s was distributed", show(x))
		}
	}
}

// layouts are ways to cut a table into disjoint fragments by a key.
var layouts = map[string]func(key expr, i int) algebra.List{
	"range": func(key expr, i int) algebra.List { return algebra.List{ge(key, whole(10*i)), lt(key, whole(10*i+10))} },
	"list":  func(key expr, i int) algebra.List { return algebra.List{in(key, whole(i), whole(i+5000))} },
	"owner": func(key expr, i int) algebra.List { return algebra.List{eq(owner(key), str(fmt.Sprint("f", i)))} },
}

func fragments(layout string, key expr) []algebra.List {
	parts := make([]algebra.List, 1000)
	for i := range parts {
		parts[i] = layouts[layout](key, i)
	}
	return parts
}

func TestFragmentsPairWithTheirLikes(t *testing.T) {
	for layout := range layouts {
		left := fragments(layout, a)
		for i, partners := range Overlaps(left, fragments(layout, b), algebra.List{eq(a, b)}) {
			if !slices.Equal(partners, []int{i}) {
				t.Fatalf("%s: fragment %d pairs with %d others", layout, i, len(partners))
			}
		}
		if !Disjoint(left) || Disjoint(append(left, left[500])) {
			t.Errorf("%s: Disjoint is wrong", layout)
		}
	}
}

func BenchmarkFragments(bench *testing.B) {
	for layout := range layouts {
		left, right := fragments(layout, a), fragments(layout, b)
		bench.Run("overlaps/"+layout, func(bench *testing.B) {
			for bench.Loop() {
				Overlaps(left, right, algebra.List{eq(a, b)})
			}
		})
		bench.Run("disjoint/"+layout, func(bench *testing.B) {
			for bench.Loop() {
				Disjoint(left)
			}
		})
	}
}

func BenchmarkSatisfiable(bench *testing.B) {
	unrelated := func(i int) expr {
		x, y, text := column("x", algebra.Integer), column("y", algebra.Integer), column("t", algebra.Text)
		return algebra.List{eq(x, y), gt(x, whole(i)), in(text, str("a"), str("b")), like(text, str("%a%")), eq(text, str("a"))}[i%5]
	}
	for name, list := range map[string]algebra.List{
		"5 conjuncts":  times(5, unrelated),
		"60 conjuncts": times(60, unrelated),
		"5000 arms":    {or(times(5000, func(i int) expr { return and(eq(a, whole(i)), eq(b, whole(i))) })...), lt(b, whole(0))},
	} {
		bench.Run(name, func(bench *testing.B) {
			bench.ReportAllocs()
			for bench.Loop() {
				Satisfiable(list)
			}
		})
	}
}
