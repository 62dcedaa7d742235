package sql

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/diag"
)

// Placeholders is how a program writes a statement's parameters. Every style also has $1, and sqlc's sqlc.arg(id),
// sqlc.narg(id), sqlc.slice(ids) and sqlc.embed(table).
type Placeholders uint8

// The styles.
const (
	DollarPlaceholders   Placeholders = iota // $1
	ColonPlaceholders                        // :id
	QuestionPlaceholders                     // ?
	PercentPlaceholders                      // %s and %(id)s
	AtPlaceholders                           // @id
)

var placeholderStyles = [...]string{"dollar", "colon", "question", "percent", "at"}

// ParsePlaceholders gives the style of a name: dollar, colon, question, percent or at.
func ParsePlaceholders(name string) (Placeholders, error) {
	if i := slices.Index(placeholderStyles[:], name); i >= 0 {
		return Placeholders(i), nil
	}
	return 0, fmt.Errorf("the styles of placeholder are %s", strings.Join(placeholderStyles[:], ", "))
}

// String gives the style's name.
func (p Placeholders) String() string {
	if int(p) >= len(placeholderStyles) {
		return "Placeholders(" + strconv.Itoa(int(p)) + ")"
	}
	return placeholderStyles[p]
}

// Numbered is a statement whose placeholders have been given numbers.
type Numbered struct {
	// Source is in PostgreSQL's own syntax. It has the author's lines.
	Source diag.Source

	author diag.Source
	style  Placeholders
	// edits make Source of the author's text.
	edits      []edit
	parameters map[int]*parameter // by first number
	positional []int
	// marks has, for each "?" and "t.*" of Source in order, what the author wrote.
	marks map[string][]string
	// doubles says that a percent sign is written twice.
	doubles bool
	// casts says that the author has "::" right after a placeholder, which some drivers cannot read.
	casts bool
}

// parameter is all the placeholders of one name, or one without a name.
type parameter struct {
	number int
	name   string // with its sign
	shape  shape
	// spellings are told apart in Source by leading zeros: $1 is the first, and $01 the second.
	spellings []string
}

// shape says what a placeholder stands for. A list has two numbers, so that no rule takes it for one value.
type shape uint8

const (
	oneValue  shape = iota
	listItems       // IN (:ids)
	wholeList       // IN :ids
)

// edit puts a text in the place of some bytes.
type edit struct {
	from, to int
	text     string
}

// edited applies edits that are in order and do not overlap.
func edited(text string, edits []edit) string {
	var b strings.Builder
	done := 0
	for _, e := range edits {
		b.WriteString(text[done:e.from])
		b.WriteString(e.text)
		done = e.to
	}
	b.WriteString(text[done:])
	return b.String()
}

// Number gives a statement with $1, $2 and so on for its placeholders, after any such numbers that it has already.
// Those of one name get one number.
func (p Placeholders) Number(src diag.Source) (*Numbered, error) {
	n := &Numbered{Source: src, author: src, style: p}
	if !p.mayBeIn(src.Text) {
		return n, nil
	}
	s := scanPlaceholders(p, src.Text)
	if s.stray >= 0 && len(s.found) > 0 {
		err := src.Errorf(s.stray, "this %% is neither a placeholder nor doubled")
		err.Hint = "write %% for a percent sign, in strings too; a placeholder cannot stand inside quotes"
		return nil, err
	}
	n.edits, n.marks, n.casts, n.parameters = s.escapes, s.marks, s.casts, map[int]*parameter{}
	if n.doubles = p == PercentPlaceholders && s.stray < 0 && len(s.found)+len(s.percents) > 0; n.doubles {
		n.edits = append(n.edits, s.percents...)
	}
	type key struct {
		name  string
		shape shape
	}
	named, last := map[key]*parameter{}, s.highest
	owners := make([]*parameter, len(s.found))
	for i, f := range s.found {
		owner := named[key{f.name, f.shape}]
		if owner == nil || f.name == "" {
			owner = &parameter{number: last + 1, name: f.name, shape: f.shape}
			if last++; f.shape != oneValue {
				last++
			}
			named[key{f.name, f.shape}], n.parameters[owner.number] = owner, owner
		}
		if last > maxParameter {
			return nil, src.Errorf(f.from, "the statement has more than the limit of %d parameters", maxParameter)
		}
		if f.name == "" {
			n.positional = append(n.positional, owner.number)
		}
		switch spelling := src.Text[f.from:f.to]; {
		case slices.Contains(owner.spellings, spelling):
		case f.nullable: // what is printed anew has the first spelling, and must not lose this
			owner.spellings = slices.Insert(owner.spellings, 0, spelling)
		default:
			owner.spellings = append(owner.spellings, spelling)
		}
		owners[i] = owner
	}
	for i, f := range s.found {
		n.edits = append(n.edits, edit{f.from, f.to, owners[i].numbered(src.Text[f.from:f.to])})
	}
	slices.SortFunc(n.edits, func(a, b edit) int { return a.from - b.from })
	n.Source.Text = edited(src.Text, n.edits)
	return n, nil
}

func (p Placeholders) mayBeIn(text string) bool {
	const signs = "$:?%@"
	return p != DollarPlaceholders && int(p) < len(signs) && strings.IndexByte(text, signs[p]) >= 0 ||
		strings.Contains(text, "sqlc.") || strings.Contains(text, "SQLC.")
}

func (p *parameter) numbered(spelling string) string {
	text := "$" + strings.Repeat("0", slices.Index(p.spellings, spelling)) + strconv.Itoa(p.number)
	if p.shape != oneValue {
		text += ", $" + strconv.Itoa(p.number+1)
	}
	if p.shape == wholeList {
		return "(" + text + ")"
	}
	return text
}

// Argument says which of a program's arguments a number of Source stands for: the one of a name, or if that is "", the
// one at a place, which counts from 1. Both numbers of a list stand for the same.
func (n *Numbered) Argument(number int) (name string, place int) {
	p := n.parameters[number]
	if list := n.parameters[number-1]; list != nil && list.shape != oneValue {
		p = list
	}
	if p == nil {
		return "", number
	} else if p.name == "" {
		return "", slices.Index(n.positional, p.number) + 1
	}
	name = strings.Trim(p.name[1:], "('")
	if place, err := strconv.Atoi(name); err == nil {
		return "", place
	}
	return name, 0
}

// Offset gives the place in the author's text of a byte offset in Source.
func (n *Numbered) Offset(at int) int {
	grown := 0
	for _, e := range n.edits {
		if at < e.from+grown {
			break
		} else if at < e.from+grown+len(e.text) {
			return e.from
		}
		grown += len(e.text) - (e.to - e.from)
	}
	return at - grown
}

// Locate moves the [diag.Error] in err, if it is about Source, to the author's text. It gives err.
func (n *Numbered) Locate(err error) error {
	var e *diag.Error
	if len(n.edits) == 0 || !errors.As(err, &e) || e.File != n.Source.Name || e.Line == 0 {
		return err
	}
	at := sort.Search(len(n.Source.Text), func(at int) bool {
		line, column := n.Source.Position(at)
		return line > e.Line || line == e.Line && column >= e.Column
	})
	if here := n.Source.Errorf(at, ""); here.Line != e.Line || here.Excerpt != e.Excerpt {
		return err
	}
	moved := n.author.Errorf(n.Offset(at), "")
	e.Line, e.Column, e.Excerpt = moved.Line, moved.Column, moved.Excerpt
	l := firstLexeme(n.Source.Text, at)
	if p, spelling := n.parameterAt(l); p != nil {
		e.Message = strings.ReplaceAll(e.Message, l.text, spelling)
	}
	return err
}
