package signature

import (
	_ "embed" // for the tables
	"iter"
	"slices"
	"sort"
	"strings"
	"sync"
)

var (
	//go:embed postgresql.tsv
	generatedRows string
	//go:embed forms.tsv
	formRows string
)

// row is a line of a table, as the package's comment lays it out.
type row struct {
	name, third, fourth string
	properties          []string
	extension           string
}

func (r row) is(property string) bool { return slices.Contains(r.properties, property) }

// rowsWith yields the rows that begin with a prefix.
func rowsWith(prefix string) iter.Seq[row] {
	return func(yield func(row) bool) {
		for _, file := range []string{generatedRows, formRows} {
			startOfLine := func(at int) int { return strings.LastIndexByte(file[:at], '\n') + 1 }
			first := sort.Search(len(file), func(at int) bool { return file[startOfLine(at):] >= prefix })
			for line := range strings.Lines(file[first:]) {
				if !strings.HasPrefix(line, prefix) {
					break
				}
				f := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
				if !yield(row{f[1], f[2], f[3], strings.Fields(f[4]), f[5]}) {
					return
				}
			}
		}
	}
}

// memo keeps what has been read for each name that has rows. Of two goroutines that read one at once, the first wins.
type memo[T any] struct{ known sync.Map }

func (m *memo[T]) get(name string, read func() (T, bool)) T {
	value, found := m.known.Load(name)
	if !found {
		fresh, exists := read()
		if !exists {
			return fresh
		}
		value, _ = m.known.LoadOrStore(name, fresh)
	}
	return value.(T)
}

var (
	builtinTypes    memo[*Type]
	builtinCasts    memo[map[*Type]Context]
	builtinRoutines memo[[]*Routine]
)

// Builtin finds a type of PostgreSQL or of a common extension by its name in pg_type, with [] for an array. It gives
// nil if there is none.
func Builtin(name string) *Type {
	if element, isArray := strings.CutSuffix(name, "[]"); isArray {
		return Builtin(element).Array()
	}
	return builtinTypes.get(name, func() (*Type, bool) {
		for r := range rowsWith("type\t" + name + "\t") {
			t := Type{
				Name: r.name, Category: r.third[0], Preferred: r.is("preferred"), Extension: r.extension,
				Facts: statedFacts()[name] & (ZonedType | CollatedType | CaselessType),
			}
			if r.is("collatable") {
				t.Facts |= CollatedType
			}
			if r.fourth != "" {
				t.Form, t.Element = Range, Builtin(r.fourth)
			}
			if r.is("multirange") {
				t.Form = Multirange
			}
			return NewType(t), true
		}
		return nil, false
	})
}

func castsFrom(t *Type) map[*Type]Context {
	return builtinCasts.get(t.Name, func() (map[*Type]Context, bool) {
		casts := map[*Type]Context{}
		for r := range rowsWith("cast\t" + t.Name + "\t") {
			casts[Builtin(r.third)] = Explicit + Context(slices.Index([]string{"explicit", "assignment", "implicit"}, r.fourth))
		}
		return casts, len(casts) > 0
	})
}

func builtinOverloads(name string) []*Routine {
	return builtinRoutines.get(name, func() (routines []*Routine, found bool) {
		for _, kind := range []string{"function\t", "operator\t"} {
			for r := range rowsWith(kind + name + "\t") {
				routines = append(routines, r.routine())
			}
		}
		return routines, routines != nil
	})
}

func (r row) routine() *Routine {
	result, outputs, _ := strings.Cut(r.third, ";")
	f := &Routine{
		Name: r.name, Params: parameters(r.fourth), Outputs: parameters(outputs),
		Result: Builtin(result), Extension: r.extension, Variadic: r.is("variadic"), Strict: r.is("strict"),
		Stable: r.is("stable"), Volatile: r.is("volatile"), BTree: r.is("btree"),
	}
	for class, word := range []string{Aggregate: "aggregate", Window: "window", Set: "set", WithinGroup: "within_group"} {
		if r.is(word) {
			f.Class = Class(class)
		}
	}
	f.Facts = factsOf(f)
	return f
}

func parameters(field string) (params []Param) {
	for text := range strings.FieldsFuncSeq(field, func(c rune) bool { return c == ';' }) {
		var p Param
		text, p.Default, _ = strings.Cut(text, "=")
		text, p.Name, _ = strings.Cut(text, " ")
		p.Type = Builtin(text)
		params = append(params, p)
	}
	return params
}

// FunctionNames lists PostgreSQL's own functions, in order.
func FunctionNames() (names []string) {
	for r := range rowsWith("function\t") {
		if r.extension == "" {
			names = append(names, r.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// HasExtension reports whether the table has what an extension defines.
func HasExtension(name string) bool { return strings.Contains(generatedRows, "\t"+name+"\n") }

func multirangeOf(of *Type) *Type {
	if of.multirange != nil {
		return of.multirange
	}
	for r := range rowsWith("type\t") {
		if r.is("multirange") && r.fourth == of.Name {
			return Builtin(r.name)
		}
	}
	return nil
}
