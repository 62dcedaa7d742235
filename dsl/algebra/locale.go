package algebra

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/internal/signature"
)

// Locale is the settings of a database that bear on a query's answer. An empty field is that of an embedded site:
// text orders by bytes, letters are ASCII's, and the time zone is UTC.
type Locale struct {
	// Collation orders text and CType says what the case of letters is, as LC_COLLATE and LC_CTYPE do.
	Collation, CType string
	TimeZone         string
}

// UnknownSetting stands in a [Locale] for what nobody has said.
const UnknownSetting = "unknown"

// Dependence is a set of the settings that an expression's value depends on.
type Dependence uint8

// The settings.
const (
	OnCollation Dependence = 1 << iota
	OnCType
	OnTimeZone
	// OnOwnCollation is that of a column, which does not compare by bytes.
	OnOwnCollation
)

// Differs gives the settings in which two locales differ.
func (l Locale) Differs(m Locale) (d Dependence) {
	return when(l.Collation != m.Collation, OnCollation) | when(l.CType != m.CType, OnCType) | when(l.TimeZone != m.TimeZone, OnTimeZone)
}

func when(condition bool, d Dependence) Dependence {
	if condition {
		return d
	}
	return 0
}

// DependsOn gives the settings that the expression depends on.
func (s *Scalar) DependsOn() Dependence { return s.depends }

// DependsOn gives the settings that some of the expressions depends on.
func (l List) DependsOn() (d Dependence) {
	for _, x := range l {
		d |= x.depends
	}
	return d
}

// OwnDependence gives the settings that the node depends on, whatever its arguments do.
func (s *Scalar) OwnDependence() Dependence {
	facts := s.Type.facts()
	for _, arg := range s.Args {
		facts |= arg.Type.facts()
	}
	if facts == 0 && s.Op != Call && s.Op != Agg && s.Op != Over {
		return 0
	}
	text := s.textDependence()
	if collation := s.Args.collation(); collation.Name != "" {
		text = when(text != 0 && !collation.IsBytewise() || collation.Nondeterministic && s.Op != IsNull, OnOwnCollation)
	}
	return text | when(s.dependsOnZone(facts.Has(signature.ZonedType)), OnTimeZone)
}

func (l List) hasType(some signature.Facts) bool {
	return slices.ContainsFunc(l, func(x *Scalar) bool { return x.Type.facts().Has(some) })
}

// collation gives the first that some of the expressions has of its own, a COLLATE's before a column's.
func (l List) collation() (found Collation) {
	for _, x := range l {
		if x.Type.isCollated() && x.Op == Cast && x.Type.collation != x.Args[0].Type.collation {
			return x.Type.Collation()
		} else if x.Type.isCollated() && found.Name == "" {
			found = x.Type.Collation()
		}
	}
	return found
}

func (s *Scalar) textDependence() Dependence {
	collated, equality := s.Args.hasType(signature.CollatedType), when(s.Args.hasType(signature.CaselessType), OnCType)
	switch s.Op {
	case Eq, Ne, NotDistinct, In:
		return equality
	case Lt, Le, Gt, Ge, SortKey:
		return equality | when(collated, OnCollation)
	case ILike:
		return OnCType
	case Syntax:
		return when(collated, OnCollation|OnCType)
	case Over:
		return when(s.Args[1].Args.hasType(signature.CaselessType), OnCType)
	case Call, Agg:
		facts := s.facts()
		sorts := s.Flags&DistinctArgs != 0 && !facts.Has(signature.IgnoresOrder)
		return equality | when(collated && (sorts || !facts.Has(signature.IgnoresCollation)), OnCollation) |
			when(collated && !facts.Has(signature.IgnoresCase), OnCType)
	}
	return 0
}

func (s *Scalar) dependsOnZone(zoned bool) bool {
	switch {
	case s.Op == Const:
		return zoned && !s.Value.Null && !strings.HasSuffix(s.Value.Text, "+00") && !strings.HasSuffix(s.Value.Text, "infinity")
	case s.Op == Over:
		return s.Args[2].Args.hasType(signature.ZonedType) && strings.Contains(s.Name, "INTERVAL")
	case s.Op == Syntax:
		return zoned
	case s.Op == Cast:
		return zoned && s.Type.Entry() != s.Args[0].Type.Entry()
	case s.Op == In:
		return zoned && slices.ContainsFunc(s.Args, func(x *Scalar) bool { return !x.Type.facts().Has(signature.ZonedType) })
	case s.Op != Call && s.Op != Agg && (!zoned || s.Op.Symbol() == ""):
		return false
	}
	c := s.resolution()
	if c == nil {
		return s.Op == Call || s.Op == Agg || s.Args[0].Type.Entry() != s.Args[len(s.Args)-1].Type.Entry()
	}
	for i, entry := range c.Args {
		if entry.Facts.Has(signature.ZonedType) && entry != s.Args[i].Type.Entry() {
			return true
		}
	}
	return c.Declared && c.Volatile || c.Stable && (c.Declared || c.Facts.Has(signature.ReadsTimeZone) || zoned && len(s.Args) > 0)
}

// DependsOn gives the settings that r's own operator depends on, whatever its inputs do.
func (r *Rel) DependsOn() (d Dependence) {
	for i, sub := range r.Op.Subscripts {
		d |= when(sub.Role != IndexNames, r.Subs[i].DependsOn())
	}
	switch op := r.Op.Logical(); {
	case op == Aggregate || op == GroupingSets:
		d |= when(r.Subs[0].hasType(signature.CaselessType), OnCType)
	case op == Distinct || op == Divide || op == RecursiveUnion || op.IsSetOperator() && op != UnionAll:
		d |= when(r.Columns().hasType(signature.CaselessType), OnCType)
	}
	return d
}

// NewLocale reads settings as a server spells them, with "icu:" or "builtin:" before the locale of such a provider.
// One that is "" is unknown.
func NewLocale(collation, ctype, timeZone string) Locale {
	read := func(setting string, embedded ...string) string {
		if language, encoding, found := strings.Cut(setting, "."); found && strings.EqualFold(strings.ReplaceAll(encoding, "-", ""), "utf8") {
			setting = language + ".UTF-8"
		}
		if slices.ContainsFunc(embedded, func(name string) bool { return strings.EqualFold(name, setting) }) {
			return ""
		}
		return cmp.Or(setting, UnknownSetting)
	}
	return Locale{
		Collation: read(collation, "C", "POSIX", "C.UTF-8", "builtin:C", "builtin:C.UTF-8", "builtin:PG_UNICODE_FAST"),
		CType:     read(ctype, "C", "POSIX", "builtin:C"),
		TimeZone:  read(timeZone, "UTC", "Etc/UTC", "GMT", "Etc/GMT"),
	}
}

// Spelt gives the locale with the embedded sites' settings under their names.
func (l Locale) Spelt() Locale {
	return Locale{cmp.Or(l.Collation, "C"), cmp.Or(l.CType, "C"), cmp.Or(l.TimeZone, "UTC")}
}

// Unknown gives the settings that are [UnknownSetting].
func (l Locale) Unknown() Dependence {
	return (OnCollation | OnCType | OnTimeZone) &^ l.Differs(NewLocale("", "", ""))
}

// Or gives l with m's settings for those that are unknown.
func (l Locale) Or(m Locale) Locale {
	or := func(mine, other string) string {
		if mine == UnknownSetting {
			return other
		}
		return mine
	}
	return Locale{or(l.Collation, m.Collation), or(l.CType, m.CType), or(l.TimeZone, m.TimeZone)}
}
