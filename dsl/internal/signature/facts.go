package signature

import (
	_ "embed" // for facts.txt
	"strings"
	"sync"
)

//go:embed facts.txt
var factsFile string

// Facts is a set of the properties that facts.txt states and explains.
type Facts uint32

// The properties.
const (
	Total Facts = 1 << iota
	ChecksFirst
	ChecksLast
	Divides
	TakesLength
	Overflows
	IgnoresCollation
	IgnoresCase
	ReadsClock
	ReadsTimeZone
	RunsQueries
	PicksArgument
	IgnoresOrder
	NeverNull
	NullIfEmpty
	Ranks
	CountsRows
	ZonedType
	CollatedType
	CaselessType
	firstUnnamed
)

// Has reports whether f has any of some properties.
func (f Facts) Has(some Facts) bool { return f&some != 0 }

// properties has them by their names in facts.txt. Those that are asked for only by name need no constant.
var properties = map[string]Facts{
	"total": Total, "checks_first": ChecksFirst, "checks_last": ChecksLast, "divides": Divides, "takes_length": TakesLength,
	"overflows": Overflows, "ignores_locale": IgnoresCollation | IgnoresCase, "ignores_collation": IgnoresCollation,
	"ignores_case_of_letters": IgnoresCase, "reads_clock": ReadsClock, "reads_time_zone": ReadsTimeZone,
	"picks_argument": PicksArgument, "ignores_order": IgnoresOrder, "never_null": NeverNull, "null_if_empty": NullIfEmpty,
	"runs_queries": RunsQueries, "ranks": Ranks, "counts_rows": CountsRows, "zoned_type": ZonedType, "collated_type": CollatedType, "caseless_type": CaselessType,
	"gives_least": firstUnnamed, "gives_greatest": firstUnnamed << 1, "numbers_rows": firstUnnamed << 2, "keeps_width": firstUnnamed << 3,
	"cuts_to_length": firstUnnamed << 4, "unites_bits": firstUnnamed << 5, "shifts_left": firstUnnamed << 6, "zero_if_empty": firstUnnamed << 7,
	"moves_clock": firstUnnamed << 8,
}

// Property gives the one of a name. It panics if there is none.
func Property(name string) Facts {
	property, known := properties[name]
	if !known {
		panic("facts.txt: unknown property " + name)
	}
	return property
}

var statedFacts = sync.OnceValue(func() map[string]Facts {
	stated := make(map[string]Facts, 256)
	var property Facts
	for line := range strings.Lines(factsFile) {
		switch line[0] {
		case '/', '\n', '\r':
		case ' ':
			for name := range strings.FieldsSeq(line) {
				stated[name] |= property
			}
		default:
			property = Property(strings.TrimSpace(line))
		}
	}
	return stated
})

// factsOf gathers what is stated of a name, and of its overloads that begin with the routine's first parameters.
func factsOf(r *Routine) Facts {
	name := strings.ReplaceAll(r.Name, " ", "_")
	facts, separator := statedFacts()[name], "("
	for _, p := range r.Params {
		name, separator = name+separator+p.Type.Name, ","
		facts |= statedFacts()[name+")"]
	}
	return facts
}
