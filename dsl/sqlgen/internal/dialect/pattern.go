package dialect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

type patternKind uint8

// The first kinds are written as the words of [patternWords].
const (
	anyPattern patternKind = iota
	enumPattern
	arrayPattern
	absentPattern
	sizedPattern
	constantPattern
	positivePattern
	nonnegativePattern
	nonzeroPattern
	finitePattern
	prefixPattern
	dailyPattern
	typePattern
	wordPattern
	notPattern
	allPattern
	eitherPattern
)

var patternWords = []string{"any", "enum", "array", "absent", "sized", "constant", "positive", "nonnegative", "nonzero", "finite", "prefix", "daily"}

// commonTypes are those that a misspelt name is held against. A name that is like none of them is a schema's own type.
var commonTypes = strings.Fields(`unknown boolean smallint integer bigint numeric real text varchar char date timestamp
	timestamptz time timetz interval uuid json jsonb bytea citext money inet cidr bit name oid xml point line record`)

var typeAliases = map[string]string{
	"bool": "boolean", "int2": "smallint", "int": "integer", "int4": "integer", "int8": "bigint", "decimal": "numeric",
	"float4": "real", "float8": "double precision", "float": "double precision", "double": "double precision", "bpchar": "char",
}

// Pattern tests an argument's type, and perhaps its value.
type Pattern struct {
	kind    patternKind
	text    string
	parts   []*Pattern
	size    int // with its groups written out
	dialect *Dialect
}

// A pattern is bounded, since groups of groups could double its size with each line.
const (
	maxPatternDepth = 50
	maxPatternSize  = 5000
)

func (p *parser) combine(kind patternKind, parts ...*Pattern) *Pattern {
	if len(parts) == 1 && kind != notPattern {
		return parts[0]
	}
	combined := &Pattern{kind: kind, parts: parts}
	for _, part := range parts {
		combined.size += part.size + 1
	}
	if combined.size > maxPatternSize {
		panic(p.src.Errorf(p.start, "the pattern before this has more than %d parts", maxPatternSize))
	}
	return combined
}

func (p *parser) alternatives() *Pattern {
	parts := []*Pattern{p.term()}
	for p.accept("|") {
		parts = append(parts, p.term())
	}
	return p.combine(eitherPattern, parts...)
}

// term reads patterns that stand side by side on a line, and must all match.
func (p *parser) term() *Pattern {
	parts := []*Pattern{p.primary()}
	for !p.first && p.startsPattern() {
		parts = append(parts, p.primary())
	}
	return p.combine(allPattern, parts...)
}

func (p *parser) startsPattern() bool {
	return p.kind == literalToken || p.is("(") || p.kind == wordToken && wordOperators[p.text] == "" && p.text != "none"
}

func (p *parser) primary() *Pattern {
	if p.depth++; p.depth > maxPatternDepth {
		panic(p.src.Errorf(p.start, "this pattern is more than %d deep", maxPatternDepth))
	}
	defer func() { p.depth-- }()
	switch {
	case p.kind == literalToken:
		return &Pattern{kind: wordPattern, text: p.next().text}
	case p.accept("not"):
		return p.combine(notPattern, p.primary())
	case p.accept("("):
		inner := p.alternatives()
		p.expect(")")
		return inner
	}
	word := p.take(wordToken, "a type, a group of types, or a literal in single quotes")
	if group := p.d.groups[word.text]; group != nil {
		return group
	}
	if i := slices.Index(patternWords, word.text); i >= 0 {
		return &Pattern{kind: patternKind(i), dialect: p.d}
	}
	if word.text == "double" {
		p.accept("precision")
	}
	if name := typeAliases[word.text]; name != "" {
		return &Pattern{kind: typePattern, text: name}
	}
	if !slices.Contains(commonTypes, word.text) {
		known := slices.Concat(commonTypes, patternWords)
		for name := range p.d.groups {
			known = append(known, name)
		}
		if slices.Sort(known); !word.first && !strings.Contains(word.text, ".") && diag.Closest(word.text, known) != "" {
			panic(p.src.Errorf(word.start, "there is no type %q; write a type of your own with its schema", word.text).Suggest(word.text, known))
		}
	}
	return &Pattern{kind: typePattern, text: word.text[strings.LastIndex(word.text, ".")+1:]}
}

func (p *Pattern) matches(x *algebra.Scalar, absent func(algebra.Type) bool) bool {
	switch p.kind {
	case allPattern, eitherPattern:
		for _, part := range p.parts {
			if part.matches(x, absent) == (p.kind == eitherPattern) {
				return p.kind == eitherPattern
			}
		}
		return p.kind == allPattern
	case notPattern:
		return !p.parts[0].matches(x, absent)
	case absentPattern:
		return absent != nil && absent(x.Type)
	case enumPattern:
		return x.Type.Labels() != nil
	case anyPattern:
		return absent == nil || !absent(x.Type)
	case arrayPattern:
		return strings.HasSuffix(x.Type.Name, "[]")
	case sizedPattern:
		size, scale, sized := Modifiers(x.Type)
		return sized && (x.Type.Kind != algebra.KindNumeric || p.dialect.holds(size, scale))
	case typePattern:
		return p.text == TypeName(x.Type) || p.text == "text" && x.Type.Kind == algebra.KindText
	}
	return x.Op == algebra.Const && !x.Value.Null && p.matchesValue(x.Type, x.Value)
}

func (p *Pattern) matchesValue(t algebra.Type, value algebra.Datum) bool {
	switch text := value.Text; p.kind {
	case wordPattern:
		return strings.EqualFold(p.text, text)
	case positivePattern:
		return t.IsNumber() && value.Number > 0
	case nonnegativePattern:
		return t.IsNumber() && value.Number >= 0
	case nonzeroPattern:
		return t.IsNumber() && (value.Number < 0 || value.Number > 0)
	case finitePattern:
		if t.IsNumber() {
			whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
			return IsNumeral(text) && (t.Kind != algebra.KindNumeric || p.dialect.holds(len(whole)+len(fraction), len(fraction)))
		}
		return strings.IndexByte(text, '-') == len("2000") && isDigit(text[0]) && !strings.HasSuffix(text, "BC")
	case dailyPattern:
		return t.Kind == algebra.KindInterval && (!strings.Contains(text, ":") || text == "00:00:00")
	case prefixPattern:
		return strings.HasSuffix(text, "%") && !strings.ContainsAny(text, `_ \`)
	}
	return true
}

// holds reports whether the database has exact numbers of a precision and a scale.
func (d *Dialect) holds(size, scale int) bool {
	return d.limits[Digits] == 0 || size <= d.Limit(Digits) && scale >= 0 && scale <= min(size, d.Limit(Decimals))
}

func (p *Pattern) mentions(kind patternKind) bool {
	return p.kind == kind || slices.ContainsFunc(p.parts, func(part *Pattern) bool { return part.mentions(kind) })
}

// NamesType reports whether the pattern names a type, as against taking it for one of any.
func (p *Pattern) NamesType(t algebra.Type) bool {
	return p.kind == typePattern && p.text == TypeName(t) ||
		slices.ContainsFunc(p.parts, func(part *Pattern) bool { return part.NamesType(t) })
}

// Matches reports whether an argument fits the pattern.
func (p *Pattern) Matches(x *algebra.Scalar) bool { return p.matches(x, nil) }

// Words lists the literals that the pattern names.
func (p *Pattern) Words() (words []string) {
	if p.kind == wordPattern {
		return []string{p.text}
	}
	for _, part := range p.parts {
		words = append(words, part.Words()...)
	}
	return words
}

// IsNumeral reports whether a number's text is one in SQL too, unlike NaN and Infinity.
func IsNumeral(text string) bool {
	return text != "" && strings.Trim(text, "0123456789.eE+-") == "" && !strings.Contains(text, "--")
}

// TypeName gives the name by which patterns know a type: without its schema, length or precision.
func TypeName(t algebra.Type) string {
	switch {
	case t.Kind == algebra.KindChar:
		return "char"
	case t.Kind == algebra.KindText && t.Size != 0:
		return "varchar"
	case t.Kind == algebra.KindNumeric:
		return "numeric"
	case t.Kind != algebra.KindOther || strings.HasSuffix(t.Name, "[]"):
		return t.String()
	}
	name, _, _ := strings.Cut(t.Name, "(")
	return name[strings.LastIndex(name, ".")+1:]
}

// Modifiers gives the length or precision of a type and its scale, if it has them.
func Modifiers(t algebra.Type) (size, scale int, sized bool) {
	if t.Kind != algebra.KindOther {
		return int(t.Size), int(t.Scale), t.Size > 0 && (t.IsText() || t.Kind == algebra.KindNumeric)
	}
	_, rest, _ := strings.Cut(t.Name, "(")
	if digits, closed := strings.CutSuffix(rest, ")"); closed {
		size, err := strconv.Atoi(digits)
		return size, 0, err == nil
	}
	return 0, 0, false
}

// Examples lists the common types that the pattern names.
func (p *Pattern) Examples() (names []string) {
	if p.kind == typePattern && (slices.Contains(commonTypes, p.text) || p.text == "double precision") {
		return []string{p.text}
	}
	for _, part := range p.parts {
		if p.kind != notPattern {
			names = append(names, part.Examples()...)
		}
	}
	return names
}
