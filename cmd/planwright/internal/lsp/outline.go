package lsp

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/diag"
)

// word is a name with its dots, a number, a quoted text, a comment, or a mark.
type word struct {
	text       string
	start      int
	beginsLine bool
}

func (w word) end() int { return w.start + len(w.text) }

func (w word) isName() bool {
	first, _ := utf8.DecodeRuneInString(w.text)
	return first == '_' || unicode.IsLetter(first)
}

func (w word) isComment() bool { return strings.HasPrefix(w.text, "//") }
func (w word) isQuoted() bool  { return strings.IndexAny(w.text, "\"'`") == 0 }

func (w word) isUnclosed() bool { return len(w.text) == 1 || !strings.HasSuffix(w.text, w.text[:1]) }

// wordLength gives the bytes of the word that a text begins with. A quote that is never closed ends with its line.
func wordLength(text string) int {
	lineEnd := func() int {
		line, _, _ := strings.Cut(text, "\n")
		return len(strings.TrimSuffix(line, "\r"))
	}
	isPart := func(r rune) bool { return r == '_' || r == '.' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	switch first, size := utf8.DecodeRuneInString(text); {
	case strings.HasPrefix(text, "//"):
		return lineEnd()
	case strings.HasPrefix(text, "=>"):
		return len("=>")
	case first == '"' || first == '\'' || first == '`':
		if inside, _, closed := strings.Cut(text[1:], text[:1]); closed && (first == '`' || !strings.Contains(inside, "\n")) {
			return len(inside) + 2
		}
		return lineEnd()
	case first != '.' && isPart(first):
		name, _, _ := strings.Cut(text[:len(text)-len(strings.TrimLeftFunc(text, isPart))], "..")
		return len(name)
	default:
		return size
	}
}

// declaration is the words from a keyword such as `rule` up to the next. Those before the first make one too.
type declaration struct {
	in       *document
	words    []word
	comments []word
}

func (d *document) outline() {
	current := &declaration{in: d}
	d.declarations = []*declaration{current}
	for at, beginsLine := len(d.text)-len(d.source().Text), true; at < len(d.text); {
		if r, size := utf8.DecodeRuneInString(d.text[at:]); unicode.IsSpace(r) {
			at, beginsLine = at+size, beginsLine || r == '\n'
			continue
		}
		w := word{d.text[at : at+wordLength(d.text[at:])], at, beginsLine}
		if beginsLine && declarationKeywords[w.text] != "" {
			current = &declaration{in: d}
			d.declarations = append(d.declarations, current)
		}
		if at, beginsLine = w.end(), false; w.isComment() {
			current.comments = append(current.comments, w)
		} else {
			current.words = append(current.words, w)
		}
	}
}

// declarationAt gives the last declaration that begins no later than an offset.
func (d *document) declarationAt(offset int) *declaration {
	if d.isSQL() {
		return &declaration{in: d}
	}
	for _, decl := range slices.Backward(d.declarations[1:]) {
		if decl.words[0].start <= offset {
			return decl
		}
	}
	return d.declarations[0]
}

// at gives the ith word, or an empty one.
func (decl *declaration) at(i int) word {
	if i < 0 || i >= len(decl.words) {
		return word{}
	}
	return decl.words[i]
}

func (decl *declaration) kind() string { return decl.at(0).text }
func (decl *declaration) name() word   { return decl.at(1) }

// isRule reports whether it has a pattern and clauses, as a policy and a lint do too.
func (decl *declaration) isRule() bool {
	return slices.Contains([]string{"rule", "policy", "lint"}, decl.kind())
}

// linked gives the word that names what a `use` loads or a model extends, or an empty one.
func (decl *declaration) linked() word {
	switch {
	case decl.kind() == "use":
		return decl.at(1)
	case decl.kind() == "model" && decl.at(2).text == "extends":
		return decl.at(3)
	}
	return word{}
}

// lineOf gives the line that a word is on, trimmed.
func (d *document) lineOf(w word) string {
	_, text := d.line(int(d.position(w.start).Line))
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), "{"))
}

func (d *document) commentAbove(w word) string {
	return (&dsl.File{Source: diag.Source{Text: d.text}}).Doc(w.start)
}
