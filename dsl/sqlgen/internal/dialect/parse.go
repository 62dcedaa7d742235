package dialect

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/diag"
)

// Opener gives the dialect that a file extends: a shipped one by its name, or a file by its path.
type Opener func(from diag.Source, name string, isPath bool) (diag.Source, error)

// maxAncestors stops files that extend each other.
const maxAncestors = 16

// Load reads a dialect. Its templates are not looked at: see [Dialect.Compile].
func Load(src diag.Source, open Opener) (d *Dialect, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *diag.Error:
			d, err = nil, failure
		default:
			panic(failure)
		}
	}()
	d = &Dialect{
		Quote: `"`, groups: map[string]*Pattern{}, constants: map[string]string{}, statements: map[string]string{},
		lines: map[Key][]*Line{},
	}
	d.reserved = sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(strings.ToLower(strings.Join(d.words, " "))) {
			set[word] = true
		}
		return set
	})
	d.read(src, open, 0)
	return d, nil
}

// Compile reports the mistakes in the right sides.
func (d *Dialect) Compile() (mistakes diag.List) {
	var last *Line
	for _, line := range d.Lines() {
		if line.Withdrawn || line.Rewritten || last != nil && last.src == line.src && last.offset == line.offset {
			continue
		}
		_, err := line.Template()
		if mistake, ok := errors.AsType[*diag.Error](err); ok {
			mistakes, last = append(mistakes, mistake), line
		}
	}
	return mistakes
}

type parser struct {
	scanner
	d     *Dialect
	own   map[Key]int // how many of the dialect's lines are this file's
	depth int         // of the pattern in hand
}

func (d *Dialect) read(src diag.Source, open Opener, ancestors int) {
	p := &parser{scanner: scanner{src: src}, d: d, own: map[Key]int{}}
	p.next()
	p.expect("dialect")
	name := p.take(wordToken, "the dialect's name").text
	if p.accept("extends") {
		if p.kind != wordToken && p.kind != stringToken {
			panic(p.expected("a dialect's name, or a file's in double quotes"))
		}
		if ancestors == maxAncestors {
			panic(src.Errorf(p.start, "this dialect extends itself, or more than %d others", maxAncestors))
		}
		parent, err := open(src, p.text, p.kind == stringToken)
		if err != nil {
			failure := src.Errorf(p.start, "%v", err)
			if cause, ok := errors.AsType[*diag.Error](err); ok {
				failure.Message, failure.Hint = cause.Message, cause.Hint
			}
			panic(failure)
		}
		d.read(parent, open, ancestors+1)
		p.next()
	}
	d.Name, d.Title = name, name
	p.expect("{")
	for !p.accept("}") {
		if p.kind == endToken {
			panic(p.expected(`"}"`))
		}
		if p.startsCall() || !p.setting() {
			p.line()
		}
	}
	if p.kind != endToken {
		panic(src.Errorf(p.start, "a file holds one dialect"))
	}
}

var settings = []string{"title", "quote", "reserved", "has", "lacks", "limit", "let", "sql"}

// setting reads a line that has no patterns, if one is next.
func (p *parser) setting() bool {
	if p.kind != wordToken || !slices.Contains(settings, p.text) {
		return false
	}
	switch keyword := p.next().text; keyword {
	case "title":
		p.d.Title = p.take(stringToken, "a name in double quotes").text
	case "quote":
		quote := p.take(stringToken, "a character in double quotes")
		if p.d.Quote = quote.text; len(quote.text) != 1 {
			panic(p.src.Errorf(quote.start, "the quote is one character, which is doubled inside a name"))
		}
	case "reserved":
		p.d.words = append(p.d.words, p.take(stringToken, "words in double quotes").text)
	case "has", "lacks":
		for more := true; more; more = p.accept(",") {
			bit := uint64(1) << p.oneOf("feature", FeatureNames)
			if p.d.features |= bit; keyword == "lacks" {
				p.d.features &^= bit
			}
		}
	case "limit":
		p.limit()
	case "let":
		p.definition()
	case "sql":
		name := p.take(wordToken, "the statement's name").text
		p.expect("=")
		if delete(p.d.statements, name); !p.accept("none") {
			p.d.statements[name] = p.take(stringToken, "SQL in double quotes, or none").text
		}
	}
	return true
}

func (p *parser) oneOf(what string, names []string) int {
	name := p.take(wordToken, "the name of a "+what)
	i := slices.Index(names, name.text)
	if i < 0 {
		panic(p.src.Errorf(name.start, "there is no %s %q", what, name.text).Suggest(name.text, names))
	}
	return i
}

func (p *parser) limit() {
	which := p.oneOf("limit", limitNames[:])
	p.expect("=")
	n, err := strconv.Atoi(p.text)
	if !p.is("none") && (err != nil || n < leastLimit) {
		panic(p.expected("a number from " + strconv.Itoa(leastLimit) + " up, or none"))
	}
	p.d.limits[which] = n
	p.next()
}

func (p *parser) definition() {
	name := p.take(wordToken, "a name")
	p.expect("=")
	if p.kind != stringToken {
		p.d.groups[name.text] = p.alternatives()
		return
	}
	if slices.Contains(holeNames, name.text) || name.text == "name" || isDigit(name.text[0]) {
		panic(p.src.Errorf(name.start, "$%s has a meaning already", name.text))
	}
	p.d.constants[name.text] = p.d.expand(p.next().text, "$name")
}

// line reads a line that has patterns, and adds it once for each of its names.
func (p *parser) line() {
	var modes Modes
	for p.kind == wordToken && !p.startsCall() && slices.Contains(modeNames, p.text) {
		modes |= 1 << slices.Index(modeNames, p.next().text)
	}
	var head Line
	names := p.leftSide(&head)
	p.expect("=")
	body, withdrawn := p.token, p.is("none")
	if !withdrawn && body.kind != stringToken && body.kind != backtickToken {
		panic(p.expected("the database's SQL in double quotes, PostgreSQL's in backticks, or none"))
	}
	if body.kind == backtickToken && head.Kind > Cast && head.Kind != Output {
		panic(p.src.Errorf(body.start, "%s takes the database's own SQL, in double quotes", keywords[head.Kind]))
	}
	p.next()
	p.d.Withdraws = p.d.Withdraws || withdrawn
	for _, name := range names {
		key := Key{head.Kind, name}
		p.d.lines[key] = slices.Insert(p.d.lines[key], p.own[key], &Line{
			Key: key, Modes: modes, Params: head.Params, Variadic: head.Variadic, Result: head.Result,
			Withdrawn: withdrawn, Rewritten: body.kind == backtickToken, Body: body.text,
			dialect: p.d, src: &p.src, offset: body.start,
		})
		p.own[key]++
	}
}

func (p *parser) leftSide(line *Line) (names []string) {
	start := p.token
	switch {
	case p.startsCall():
		for more := true; more; more = p.accept(",") {
			if p.kind != wordToken && p.kind != stringToken {
				panic(p.expected("the name of a function"))
			}
			names = append(names, p.next().text)
		}
		p.parameters(line)
		return names
	case p.kind == wordToken && slices.Contains(keywords, p.text):
		line.Kind = Kind(slices.Index(keywords, p.next().text))
		line.Params = []*Pattern{p.alternatives()}
		return []string{""}
	case p.kind != operatorToken:
		line.Params = []*Pattern{p.term()}
	}
	if p.accept("::") {
		line.Kind, line.Result = Cast, p.term()
		return []string{""}
	}
	names = p.operators()
	if names == nil || !p.startsPattern() {
		failure, starters := p.expected("a line such as `f(integer) = …`, `text || text = …` or `date::text = …`"), slices.Concat(settings, keywords[Type:], modeNames)
		if isType := slices.Contains(commonTypes, start.text) || p.d.groups[start.text] != nil; !isType && diag.Closest(start.text, starters) != "" {
			failure = p.src.Errorf(start.start, "no line starts with %q", start.text).Suggest(start.text, starters)
		}
		panic(failure)
	}
	line.Params = append(line.Params, p.term())
	return names
}

func (p *parser) parameters(line *Line) {
	p.expect("(")
	for more := !p.is(")"); more; more = !line.Variadic && p.accept(",") {
		line.Params = append(line.Params, p.alternatives())
		line.Variadic = p.accept("...")
	}
	p.expect(")")
}

// wordOperators has the operators that may be written as words, under PostgreSQL's names for them.
var wordOperators = map[string]string{"like": "~~", "ilike": "~~*", "!=": "<>"}

func (p *parser) operators() (names []string) {
	for more := true; more; more = p.accept(",") {
		name, isWord := wordOperators[p.text]
		if !isWord {
			if name = p.text; p.kind != operatorToken {
				return nil
			}
		}
		names = append(names, name)
		p.next()
	}
	return names
}
