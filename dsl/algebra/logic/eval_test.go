package logic

import (
	"testing"

	"github.com/planwright/planwright/dsl/algebra"
)

func TestFold(t *testing.T) {
	const unchanged = "unchanged"
	for _, test := range []struct {
		x    expr
		want string
	}{
		{add(num(".06"), num("0.01")), `"0.07"`},
		{mul(num("1.50"), num("2.0")), `"3.000"`},
		{div(num("1.0"), whole(3)), `"0.33333333333333333333"`},
		{div(num("10"), whole(4)), `"2.5000000000000000"`},
		{div(whole(-7), whole(2)), `"-3"`},
		{mod(whole(-7), whole(2)), `"-1"`},
		{div(whole(1), whole(0)), unchanged},
		{add(whole(2147483647), whole(1)), unchanged},
		{add(a, whole(1)), unchanged},
		{add(a, nullInt), "null"},
		{in(whole(1), whole(2), nullInt), "null"},
		{in(whole(1), whole(1), nullInt), `"true"`},
		{and(algebra.Null(algebra.Boolean), algebra.Bool(false)), `"false"`},
		{gt(lit(algebra.Double, "nan"), lit(algebra.Double, "inf")), `"true"`},
		{eq(lit(realType, "0.1"), num("0.1")), `"false"`},
		{add(day("2024-01-31"), span("1 month")), `"2024-02-29 00:00:00"`},
		{sub(day("2024-03-01"), day("2024-02-01")), `"29"`},
		{eq(span("1 month"), span("30 days")), `"true"`},
		{like(str("a%é"), str(`_\%_`)), `"true"`},
		{like(lit(paddedType, "a"), str("a")), unchanged},
		{algebra.NewCast(num("2.5"), algebra.Integer), `"3"`},
		{algebra.NewCast(str("abcd"), paddedType), `"abc"`},
		{algebra.NewCast(str("13/02/2024"), algebra.Date), unchanged},
		{algebra.NewCall("round", num("2.345"), whole(2)), `"2.35"`},
		{algebra.NewCall("substring", str("héllo"), whole(0), whole(3)), `"hé"`},
		{algebra.NewCall("upper", str("é")), unchanged},
		{algebra.NewCall("extract", str("year"), day("1995-03-15")), `"1995"`},
		{algebra.NewCall("date_trunc", str("week"), lit(algebra.Timestamp, "2024-03-03 10:30")), `"2024-02-26 00:00:00"`},
		{algebra.NewCall("date_trunc", str("hour"), lit(algebra.Timestamp, "1960-03-03 10:30")), `"1960-03-03 10:00:00"`},
		{algebra.NewCall("to_char", lit(algebra.Timestamp, "0924-03-03 10:30"), str("YYYY-MM HH24:MI")), `"0924-03 10:30"`},
		{algebra.NewCall("to_char", lit(algebra.Timestamp, "2024-03-03"), str("Mon")), unchanged},
		{algebra.NewCall("split_part", str("a@b"), str("@"), whole(2)), `"b"`},
		{algebra.NewCall("split_part", str("a@b"), str("@"), whole(7)), `""`},
		{algebra.NewCall("nullif", whole(1), nullInt), `"1"`},
		{algebra.NewCall("unheard_of", nullInt), unchanged},
	} {
		folded, got := Fold(test.x), unchanged
		if folded != test.x {
			got = show(folded)
		}
		if got != test.want || folded.Type != test.x.Type {
			t.Errorf("%s: got %s of type %s, want %s", show(test.x), got, folded.Type, test.want)
		}
	}
}
