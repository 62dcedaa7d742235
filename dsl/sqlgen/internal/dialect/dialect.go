package dialect

import (
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// Dialect is what a file, and those that it extends, state. It does not change once it is loaded.
type Dialect struct {
	Name  string
	Title string // the database's name in messages
	Quote string // the character around a name
	// Withdraws is set if some line is `= none`.
	Withdraws bool

	features   uint64
	limits     [len(limitNames)]int
	words      []string
	reserved   func() map[string]bool
	groups     map[string]*Pattern
	constants  map[string]string
	statements map[string]string
	lines      map[Key][]*Line // a child's before its parent's
}

// Kind says what a line is about.
type Kind uint8

// The kinds of line. Those from [Type] on are about the values of one type, and start with their keyword.
const (
	Function Kind = iota // or an operator
	Cast
	Type
	Literal
	Null
	Parameter
	Equal
	Order
	Output
	Read
	Range
	Reset
	Pack
	Unpack
)

var keywords = []string{
	Type: "type", Literal: "literal", Null: "null", Parameter: "parameter", Equal: "equal", Order: "order", Output: "output",
	Read: "read", Range: "range", Reset: "reset", Pack: "pack", Unpack: "unpack",
}

// Key selects the lines among which patterns decide.
type Key struct {
	Kind Kind
	Name string // of a function or an operator
}

// Modes are the words before a line, which confine it to some calls.
type Modes uint8

// The modes.
const (
	Declared Modes = 1 << iota // the function is a schema's or an extension's
	Distinct
	Ordered  // the aggregate has an ORDER BY
	Windowed // it has an OVER
	Sliding  // rows leave its frame
	Nested   // it stands in a subquery
	Indexed  // of a read line: the stored value equals a constant wherever the value read does
	// Unresolved is a call's alone. Nobody declared its function, so that any line may be meant for it.
	Unresolved
)

var modeNames = []string{"declared", "distinct", "ordered", "windowed", "sliding", "nested", "indexed"}

// Line says how the database writes whatever matches some patterns.
type Line struct {
	Key
	Modes    Modes
	Params   []*Pattern
	Variadic bool     // the last pattern stands for any number of arguments
	Result   *Pattern // of a cast
	// Withdrawn is set for `= none`, and Rewritten for a right side in backticks, which is PostgreSQL's SQL.
	Withdrawn, Rewritten bool
	Body                 string

	dialect  *Dialect
	src      *diag.Source
	offset   int // of the body
	once     sync.Once
	template *Template
	err      error
	// Bound is for the printer, which keeps there what a rewritten line comes to for each list of types.
	Bound sync.Map
}

// Call is what lines are matched against.
type Call struct {
	Key
	Modes  Modes
	Args   algebra.List
	Result algebra.Type
	// Absent, if it is set, tells the types that the site lacks although its kind of database has them.
	Absent func(algebra.Type) bool
}

// Find gives the first line that matches a call, or nil.
func (d *Dialect) Find(c Call) *Line {
	for _, line := range d.lines[c.Key] {
		if line.matches(c) {
			return line
		}
	}
	return nil
}

// States reports whether some line has a key.
func (d *Dialect) States(key Key) bool { return d.lines[key] != nil }

func (l *Line) matches(c Call) bool {
	if c.Modes&Unresolved != 0 {
		c.Modes |= l.Modes & Declared
	}
	if l.Modes&^Indexed&^c.Modes != 0 || l.Modes&Declared != c.Modes&Declared {
		return false
	}
	if n := len(l.Params); len(c.Args) != n && (!l.Variadic || len(c.Args) < n-1) {
		return false
	}
	for i, arg := range c.Args {
		if !l.Params[min(i, len(l.Params)-1)].matches(arg, c.Absent) {
			return false
		}
	}
	if l.Result != nil {
		// A line that says nothing of a length would not cut the value to it.
		_, _, sized := Modifiers(c.Result)
		if !l.Result.matches(&algebra.Scalar{Op: algebra.Ref, Type: c.Result}, c.Absent) || sized && !l.Result.mentions(sizedPattern) {
			return false
		}
	}
	if l.Withdrawn || l.Rewritten {
		return true
	}
	t, err := l.Template()
	return err != nil || t.accepts(c.Args)
}

// Template gives the right side of a line that is neither withdrawn nor rewritten.
func (l *Line) Template() (*Template, error) {
	l.once.Do(func() { l.template, l.err = compile(l) })
	return l.template, l.err
}

// Source gives the right side with its place in the file, and with constants and $name written out.
func (l *Line) Source() diag.Source {
	line, column := l.src.Position(l.offset + 1)
	return diag.Source{Name: l.src.Name, Text: l.dialect.expand(l.Body, l.Name), Line: line - 1, Column: column - 1}
}

// Errorf reports a mistake in the line's right side.
func (l *Line) Errorf(format string, args ...any) *diag.Error {
	return l.src.Errorf(l.offset, format, args...)
}

// Lines lists every line, in the order of the files' names and text.
func (d *Dialect) Lines() (all []*Line) {
	for _, lines := range d.lines {
		all = append(all, lines...)
	}
	slices.SortFunc(all, func(a, b *Line) int {
		if a.src != b.src {
			return strings.Compare(a.src.Name, b.src.Name)
		} else if a.offset != b.offset {
			return a.offset - b.offset
		}
		return strings.Compare(a.Name, b.Name)
	})
	return all
}

// IsReserved reports whether a word in lower case has to be quoted to be a name.
func (d *Dialect) IsReserved(word string) bool { return d.reserved()[word] }

// Statement gives the text of an `sql` line, with arguments in the place of $1 to $9.
func (d *Dialect) Statement(name string, args ...string) (string, bool) {
	text, stated := d.statements[name]
	return substitute(d.expand(text, name), func(word string) (string, bool) {
		if len(word) == 1 && word[0] >= '1' && int(word[0]-'1') < len(args) {
			return args[word[0]-'1'], true
		}
		return "$", word == "$"
	}), stated
}

// expand writes out $name and the text constants. A child's constant replaces its parent's in the parent's lines too.
func (d *Dialect) expand(text, name string) string {
	return substitute(text, func(word string) (string, bool) {
		if word == "name" {
			return name, true
		}
		value, ok := d.constants[word]
		return value, ok
	})
}

// substitute replaces each $word that value knows. The word of $$ is "$".
func substitute(text string, value func(word string) (string, bool)) string {
	if !strings.Contains(text, "$") {
		return text
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		if out.WriteString(before); !found {
			return out.String()
		}
		word := leadingWord(after)
		if replacement, ok := value(word); ok {
			out.WriteString(replacement)
		} else {
			out.WriteString("$" + word)
		}
		text = after[len(word):]
	}
}

// leadingWord gives the name of the hole that follows a $: a word, one digit, or another $.
func leadingWord(text string) string {
	if text != "" && (text[0] == '$' || isDigit(text[0])) {
		return text[:1]
	}
	n := 0
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	return text[:n]
}

// File gives the name of the line's file, without ".dialect".
func (l *Line) File() string { return strings.TrimSuffix(l.src.Name, ".dialect") }
