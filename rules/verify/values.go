package verify

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// usual is how many values of a type most rows and constants are made of. With so few, rows often agree, and lie on a
// condition's bounds.
const usual = 4

var char2 = algebra.Type{Kind: algebra.KindChar, Size: 2}

// spellings has the usual values of each kind, and then the odd ones.
var spellings = map[algebra.Kind][]string{
	algebra.KindBool:      {"true", "false", "true", "false"},
	algebra.KindInt:       {"0", "1", "2", "3", "-1", "-2", "-3", "-1", "4", "5", "10"},
	algebra.KindNumeric:   {"1.0", "1.00", "1.5", "2", "0", "0.0", "2.0", "-1.5", "-1", "0.45", "2.5"},
	algebra.KindFloat:     {"0.1", "0.2", "1", "0.3", "0", "-0.1", "0.7", "2.5", "3", "-1"},
	algebra.KindText:      {"a", "b", "ab", "", "A", "Ab", "a ", " a", "aa", "ba", "10", "9", "%"},
	algebra.KindChar:      {"a", "b", "ab", "", "A", " a"},
	algebra.KindDate:      {"2024-01-31", "2024-02-29", "2024-03-31", "2024-03-01", "2023-12-31", "2024-01-01", "2023-02-28", "2024-01-30"},
	algebra.KindTimestamp: {"2024-01-31 00:00", "2024-01-31 12:00", "2024-02-29 00:00", "2024-01-30 23:59:59.5", "2023-12-31 12:00", "2024-01-01 00:00"},
	algebra.KindInterval:  {"1 day", "1 month", "12 hours", "1 year", "-1 day", "30 days"},
}

// carriedSpellings has values for some of the types that are known by name alone, as PostgreSQL prints them.
var carriedSpellings = map[string][]string{
	"timestamptz": {"2024-01-31 00:00:00+00", "2024-01-31 12:00:00+00", "2024-02-29 00:00:00+00", "2023-12-31 23:59:59.5+00"},
	"time":        {"00:00:00", "12:00:00", "12:30:00", "23:59:59.5"},
	"uuid": {
		"00000000-0000-0000-0000-000000000000", "00000000-0000-0000-0000-000000000001",
		"a0000000-0000-0000-0000-00000000000b", "ffffffff-ffff-ffff-ffff-ffffffffffff",
	},
	"jsonb":    {`{}`, `{"a": 1}`, `{"a": null, "b": "a"}`, `[1, "a"]`, `null`, `"a"`},
	"json":     {`{}`, `{"a": 1}`, `{"a": null, "b": "a"}`, `[1, "a"]`},
	"bytea":    {`\x`, `\x00`, `\x61`, `\x6162`},
	"inet":     {"192.0.2.1", "192.0.2.2", "192.0.2.0/24", "2001:db8::1"},
	"cidr":     {"192.0.2.0/24", "192.0.2.0/25", "192.0.2.1/32", "2001:db8::/32"},
	"citext":   {"a", "b", "ab", ""},
	"tsvector": {"", "'a'", "'b'", "'a' 'b'"},
}

func spellingsOf(t algebra.Type) []string {
	switch element, isArray := strings.CutSuffix(t.BaseName(), "[]"); {
	case t.Kind != algebra.KindOther:
		return spellings[t.Kind]
	case t.Labels() != nil:
		return t.Labels()
	case !isArray:
		return carriedSpellings[element]
	case element == "text" || element == "varchar":
		return []string{"{}", "{a}", "{a,b}", "{NULL,b}"}
	case element == "integer" || element == "bigint" || element == "smallint":
		return []string{"{}", "{1}", "{1,2}", "{NULL,2}"}
	}
	return []string{"{}", "{NULL}"}
}

// domain is the values of one type. The first [usual] of common are the usual ones.
type domain struct{ common, hinted algebra.List }

// domains gives the values that the trees and rows for one rule are made of.
type domains struct {
	*hints
	known map[algebra.Type]*domain
}

func (ds domains) of(t algebra.Type) *domain {
	if d := ds.known[t]; d != nil {
		return d
	}
	var hinted []string
	for _, n := range ds.numbers {
		if t.IsNumber() {
			hinted = append(hinted, strconv.FormatFloat(n, 'f', -1, 64))
		}
	}
	for _, text := range ds.texts {
		if hinted = append(hinted, text); t.IsText() {
			// A text may be a pattern, or a part of one.
			hinted = append(hinted, text, strings.NewReplacer("%", "", "_", "a").Replace(text), strings.ToUpper(text), strings.ToLower(text), text+"a", "a"+text)
		}
	}
	common := constants(t, spellingsOf(t))
	if len(common) == 0 {
		common = algebra.List{algebra.Null(t)}
	}
	for len(common) < usual {
		common = slices.Concat(common, common)
	}
	ds.known[t] = &domain{common, constants(t, hinted)}
	return ds.known[t]
}

// constants gives those of some texts that are finite values of a type.
func constants(t algebra.Type, texts []string) (list algebra.List) {
	for _, text := range texts {
		if t == algebra.Timestamptz || t == algebra.TimeOfDay || t == algebra.UUID {
			text, _ = algebra.Respell(t, text)
		}
		if t.Kind == algebra.KindOther && !algebra.IsSettled(t, text) && !slices.Contains(spellingsOf(t), text) {
			continue // nothing says whether it is a value
		}
		if value, err := algebra.ParseDatum(t, text); err == nil && value.Number-value.Number == 0 {
			list = append(list, algebra.NewConst(t, value))
		}
	}
	return list
}

// constant picks a value of a type.
func (b *builder) constant(g *gene, t algebra.Type) *algebra.Scalar {
	d := b.of(literalType(t))
	switch shape := g.pick(8); {
	case shape == 4 && b.rule.OfExpression() && t.Kind == algebra.KindInt && g.oneIn(6):
		n, _ := strconv.ParseInt(among(g, extremes(t)...).Value.Text, 10, 64)
		return algebra.Int(n)
	case shape >= 5 && len(d.hinted) > 0:
		return among(g, d.hinted...)
	case shape == 4 || shape == 3 && t.IsText(): // the usual texts have no capital, blank or wildcard
		return among(g, d.common...)
	}
	return among(g, d.common[:usual]...)
}

// literalType gives the type that a literal has when it is written beside a value of type t.
func literalType(t algebra.Type) algebra.Type {
	if t.Kind == algebra.KindInt {
		return algebra.Integer
	}
	return t.Unbounded()
}

// palette picks [usual] values of a type for the rows of one filling.
func (d *domain) palette(random *rand.Rand, odd bool) algebra.List {
	values := slices.Clone(d.common[:usual])
	for i := range values {
		switch {
		case !odd:
		case len(d.hinted) > 0 && random.IntN(3) > 0:
			values[i] = d.hinted[random.IntN(len(d.hinted))]
		default:
			values[i] = d.common[random.IntN(len(d.common))]
		}
		if values[i].Type == algebra.Interval && values[i].Value.Text == "30 days" { // it equals a month, and DISTINCT may give either
			values[i] = d.common[0]
		}
	}
	return values
}
