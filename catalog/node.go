package catalog

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/planwright/planwright/dsl/diag"
)

type nodeKind uint8

const (
	nullNode nodeKind = iota
	scalarNode
	listNode
	mapNode
)

// node is a value of a YAML or JSON file, with its place. Scalars stay text until their type is known, so that
// 007, 1.10 and no are never misread. A nil node is a key that is absent.
type node struct {
	kind   nodeKind
	text   string
	keys   []*node // of a map
	items  []*node // of a list, or a map's values
	source *diag.Source
	offset int
}

// get gives the value of a map's key, or nil.
func (n *node) get(key string) *node {
	if n != nil {
		for i, k := range n.keys {
			if k.text == key {
				return n.items[i]
			}
		}
	}
	return nil
}

func (n *node) errorf(format string, args ...any) *diag.Error {
	e := n.source.Errorf(n.offset, format, args...)
	e.Message, e.Excerpt = diag.HidePasswords(e.Message), diag.HidePasswords(e.Excerpt)
	return e
}

// inside gives the place of a line and column of a scalar's text. Quoting and folding only add characters or change
// white space, so the text's other characters are found in the file one after another.
func (n *node) inside(line, column int) *node {
	at, next := n.offset, n.offset
	if strings.IndexAny(n.source.Text[at:], `"'`) == 0 {
		next++
	}
	l, c := 1, 1
	for _, r := range n.text {
		if !unicode.IsSpace(r) {
			skip := strings.IndexRune(n.source.Text[next:], r)
			if skip < 0 {
				return n
			}
			at = next + skip
			_, size := utf8.DecodeRuneInString(n.source.Text[at:])
			next = at + size
			if l > line || l == line && c >= column {
				return &node{source: n.source, offset: at}
			}
		}
		if c++; r == '\n' {
			l, c = l+1, 1
		}
	}
	return &node{source: n.source, offset: next}
}

// maxFindings bounds a report, and the time spent on a file that is wrong throughout.
const maxFindings = 100

// findings reads nodes as the values that they should be, and notes each that is not.
type findings struct{ list diag.List }

// noted is a mistake that is on the list already. It is no error to pass on, but can still take a hint.
type noted diag.Error

func (n *noted) suggest(name string, candidates []string) {
	n.Hint = (*diag.Error)(n).Suggest(name, candidates).Hint
}

func (f *findings) fail(at *node, format string, args ...any) *noted {
	if len(f.list) >= maxFindings {
		return &noted{}
	}
	e := at.errorf(format, args...)
	f.list = append(f.list, e)
	return (*noted)(e)
}

// unknown notes a name that is none of the candidates.
func (f *findings) unknown(at *node, what string, candidates func() []string) {
	const fewEnoughToList = 12
	if len(f.list) >= maxFindings {
		return
	}
	names := candidates()
	e := f.fail(at, "unknown %s %q", what, at.text)
	e.suggest(at.text, names)
	if first, _, isList := strings.Cut(at.text, ","); isList && slices.Contains(names, strings.TrimSpace(first)) {
		e.Hint = "a list goes in brackets: [" + at.text + "]"
	}
	if e.Hint == "" && len(names) > 0 && len(names) <= fewEnoughToList {
		e.Hint = "expected one of: " + strings.Join(names, ", ")
	}
}

// failInside notes a mistake that was found in a scalar's text, at its place in the file.
func (f *findings) failInside(n *node, err error) {
	var inner *diag.Error
	if !errors.As(err, &inner) || inner.File != "" {
		f.fail(n, "%v", err)
		return
	}
	f.fail(n.inside(inner.Line, inner.Column), "%s", inner.Message).Hint = inner.Hint
}

// entries gives a map's keys and values.
func (f *findings) entries(n *node) (keys, values []*node) {
	if n == nil || n.kind == nullNode {
		return nil, nil
	}
	if n.kind != mapNode {
		f.fail(n, "expected a map, such as {name: value}")
		return nil, nil
	}
	return n.keys, n.items
}

// allow checks that n is a map with no other keys than these.
func (f *findings) allow(n *node, known ...string) {
	keys, _ := f.entries(n)
	for _, key := range keys {
		if !slices.Contains(known, key.text) {
			f.unknown(key, "key", func() []string { return known })
		}
	}
}

// each gives a list's items. One value stands for a list of it.
func each(n *node) []*node {
	switch {
	case n == nil:
		return nil
	case n.kind == listNode:
		return n.items
	}
	return []*node{n}
}

// isText reports whether n is present and a scalar that is not empty.
func (f *findings) isText(n *node) bool {
	switch {
	case n == nil:
		return false
	case n.kind == listNode || n.kind == mapNode:
		f.fail(n, "expected a single value")
		return false
	case n.kind == nullNode || strings.TrimSpace(n.text) == "":
		f.fail(n, "a value is missing")
		return false
	}
	return true
}

// bounds are the values that a figure may take.
type bounds struct {
	low, high float64
	words     string
}

var (
	anyNumber      = bounds{-math.MaxFloat64, math.MaxFloat64, "a number"}
	notNegative    = bounds{0, math.MaxFloat64, "a number, 0 or more"}
	positive       = bounds{math.SmallestNonzeroFloat64, math.MaxFloat64, "a number above 0"}
	seconds        = bounds{0, math.MaxFloat64, "seconds, such as 0.01"}
	byteRate       = bounds{math.SmallestNonzeroFloat64, math.MaxFloat64, "bytes a second, such as 12.5e6"}
	fraction       = bounds{0, 1, "a fraction from 0 to 1"}
	signedFraction = bounds{-1, 1, "a number from -1 to 1"}
)

// number sets a figure, if n is present.
func (f *findings) number(n *node, within bounds, into *float64) {
	if !f.isText(n) {
		return
	}
	x, err := strconv.ParseFloat(n.text, 64)
	if err != nil || math.IsNaN(x) || x < within.low || x > within.high {
		f.fail(n, "expected %s, not %q", within.words, n.text)
		return
	}
	*into = x
}

func (f *findings) flag(n *node) bool {
	if !f.isText(n) {
		return false
	}
	switch strings.ToLower(n.text) {
	case "true", "yes":
		return true
	case "false", "no":
	default:
		f.fail(n, "expected true or false, not %q", n.text)
	}
	return false
}

// custom adds a user's own figures to a map.
func (f *findings) custom(n *node, into *map[string]float64) {
	keys, values := f.entries(n)
	for i, key := range keys {
		if *into == nil {
			*into = map[string]float64{}
		}
		var x float64
		f.number(values[i], anyNumber, &x)
		(*into)[key.text] = x
	}
}

// withText gives a scalar in n's place, for a part of n's text.
func (n *node) withText(text string) *node {
	return &node{kind: scalarNode, text: text, source: n.source, offset: n.offset}
}
