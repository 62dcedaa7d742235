package catalog

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/planwright/planwright/dsl/diag"
)

// The limits on a catalog file.
const (
	maxYAMLSize = 8 << 20
	maxSigns    = 500_000 // the parser takes some kilobytes for each
	maxNesting  = 64
	maxValues   = 2_000_000 // with aliases written out
)

// yamlReader turns YAML's syntax tree into nodes.
type yamlReader struct {
	*findings
	source  *diag.Source
	lines   []int // where each starts
	anchors map[string]anchor
	values  int
	// The last place found, from which the next on a long line is counted.
	line, column, offset int
}

type anchor struct {
	value  *node
	values int
}

// readYAML gives the one document of a file, or nil after noting why there is none.
func (f *findings) readYAML(src diag.Source) (root *node) {
	src.Text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(src.Text, "\ufeff"))
	r := &yamlReader{findings: f, source: &src, lines: []int{0}, anchors: map[string]anchor{}}
	start := &node{source: &src}
	signs := 0
	for i, c := range src.Text {
		switch c {
		case '\n':
			r.lines = append(r.lines, i+1)
		case ':', ',', '-', '[', '{':
			signs++
		case utf8.RuneError, 0:
			f.fail(&node{source: &src, offset: i}, "the file is not UTF-8 text")
			return nil
		}
	}
	if len(src.Text) > maxYAMLSize || signs > maxSigns {
		f.fail(start, "the catalog is larger than the limit of %d MiB, or of %d signs such as : and ,", maxYAMLSize>>20, maxSigns).Hint =
			"tables can go in a schema file, and statistics in a statistics file"
		return nil
	}
	defer func() {
		if recover() != nil { // the parser has no promise not to panic on malformed text
			f.fail(start, "the file is not well-formed YAML")
			root = nil
		}
	}()
	before := len(f.list)
	root = r.document(start)
	if len(f.list) > before {
		return nil
	}
	return root
}

func (r *yamlReader) document(start *node) *node {
	tokens := lexer.Tokenize(r.source.Text)
	if deep := tooDeep(tokens); deep != nil {
		r.fail(r.place(deep), "values are nested deeper than the limit of %d", maxNesting)
		return nil
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		var syntax yaml.Error
		if errors.As(err, &syntax) {
			r.malformed(r.place(syntax.GetToken()), syntax.GetMessage())
		} else {
			r.fail(start, "the file is not well-formed YAML")
		}
		return nil
	}
	var root *node
	for _, doc := range file.Docs {
		switch {
		case doc.Body == nil || doc.Body.Type() == ast.DirectiveType:
		case root != nil:
			r.fail(r.place(doc.Body.GetToken()), "a catalog is one YAML document, and this is a second")
		default:
			root = r.convert(doc.Body)
		}
	}
	if root == nil {
		r.fail(start, "the catalog is empty")
	}
	return root
}

// malformed reports a syntax error, or the unseen character on its line that is the likely cause.
func (r *yamlReader) malformed(at *node, message string) {
	text := r.source.Text
	start := strings.LastIndexByte(text[:min(at.offset, len(text))], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	if strings.HasPrefix(strings.TrimLeft(line, " "), "\t") {
		message = "this line is indented with a tab, and YAML allows only spaces"
	} else if i := strings.IndexFunc(line, diag.IsOddSpace); i >= 0 {
		at, message = &node{source: r.source, offset: start + i}, r.source.OddSpace(start+i).Message
	}
	e := r.fail(at, "%s", message)
	if strings.Contains(line, "where:") || strings.Contains(line, "join:") {
		e.Hint = `a condition with a comma or a colon, or that starts with a quote, goes in quotes as a whole: "a IN (1, 2)"`
	}
}

// tooDeep finds the token at which nesting passes the limit, before the parser can recurse that far.
func tooDeep(tokens token.Tokens) *token.Token {
	flow, block, line := 0, 0, 0
	for _, t := range tokens {
		if t.Position.Line != line {
			block, line = 0, t.Position.Line
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flow++
		case token.SequenceEndType, token.MappingEndType:
			flow = max(flow-1, 0)
		case token.SequenceEntryType, token.MappingKeyType:
			block++
		}
		if flow+block > maxNesting {
			return t
		}
	}
	return nil
}

func (r *yamlReader) place(t *token.Token) *node {
	if t == nil {
		return &node{source: r.source}
	}
	if line := min(max(t.Position.Line, 1), len(r.lines)); line != r.line || t.Position.Column < r.column {
		r.line, r.column, r.offset = line, 1, r.lines[line-1]
	}
	for text := r.source.Text; r.column < t.Position.Column && r.offset < len(text) && text[r.offset] != '\n'; r.column++ {
		_, size := utf8.DecodeRuneInString(text[r.offset:])
		r.offset += size
	}
	return &node{source: r.source, offset: r.offset}
}

func (r *yamlReader) convert(from ast.Node) *node {
	r.values++
	n := r.place(from.GetToken())
	switch from := from.(type) {
	case *ast.NullNode:
		if from.Token.Type == token.NullType {
			n.text = from.Token.Value
		}
	case *ast.MappingNode:
		r.convertMap(n, from.Values)
		if !from.IsFlowStyle && len(n.keys) > 0 {
			n.offset = n.keys[0].offset
		}
	case *ast.MappingValueNode:
		r.convertMap(n, []*ast.MappingValueNode{from})
	case *ast.SequenceNode:
		n.kind = listNode
		for _, item := range from.Values {
			n.items = append(n.items, r.convert(item))
		}
	case *ast.AnchorNode:
		before := r.values
		n = r.convert(from.Value)
		r.anchors[from.Name.GetToken().Value] = anchor{n, r.values - before}
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		target, ok := r.anchors[name]
		switch {
		case !ok:
			r.fail(n, "no anchor &%s comes before this alias", name)
		case r.values+target.values > maxValues:
			if len(r.list) == 0 {
				r.fail(n, "aliases expand to more than the limit of %d values", maxValues)
			}
		default:
			r.values += target.values
			return target.value
		}
	case *ast.LiteralNode:
		n.kind, n.text = scalarNode, from.Value.Value
	case *ast.StringNode:
		n.kind, n.text = scalarNode, from.Value
	case *ast.TagNode, *ast.MappingKeyNode:
		r.fail(n, "YAML tags and complex keys have no meaning in a catalog").Hint = "put text that starts with ! or ? in quotes"
	default:
		n.kind, n.text = scalarNode, from.GetToken().Value
	}
	return n
}

func (r *yamlReader) convertMap(n *node, pairs []*ast.MappingValueNode) {
	n.kind = mapNode
	seen := make(map[string]bool, len(pairs))
	add := func(key, value *node) {
		seen[key.text] = true
		n.keys, n.items = append(n.keys, key), append(n.items, value)
	}
	var merged []*node
	for _, pair := range pairs {
		key, value := r.convert(pair.Key), r.convert(pair.Value)
		switch {
		case pair.Key.IsMergeKey():
			merged = append(merged, each(value)...)
		case key.text == "":
			r.fail(key, "expected a name before the colon")
		case seen[key.text]:
			r.fail(key, "%q is given twice", key.text)
		default:
			add(key, value)
		}
	}
	for _, other := range merged {
		keys, values := r.entries(other)
		for i, key := range keys {
			if !seen[key.text] {
				add(key, values[i])
			}
		}
	}
}
