package catalog

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/planwright/planwright/dsl/diag"
)

const maxJSONValues = 5_000_000

var errTooManyValues = fmt.Errorf("the file has more than the limit of %d values", maxJSONValues)

// readJSON gives the value in a file, or nil after noting why there is none.
func (f *findings) readJSON(src diag.Source) *node {
	r := jsonReader{decoder: jsontext.NewDecoder(strings.NewReader(src.Text)), source: &src}
	root, err := r.value()
	at := &node{source: &src, offset: r.next()}
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, errTooManyValues):
		f.fail(at, "%v", err)
		return nil
	case errors.As(err, &syntax):
		at.offset, err = int(syntax.ByteOffset), syntax.Err
	case errors.Is(err, io.EOF):
		err = errors.New("the file is empty")
	case err == nil && at.offset < len(src.Text):
		err = errors.New("text follows the closing brace")
	}
	if err != nil {
		f.fail(at, "malformed JSON: %v", err).Hint = jsonHint(src.Text[min(at.offset, len(src.Text)):])
		return nil
	}
	return root
}

// jsonHint knows the two habits of other languages that JSON forbids, by the text from the mistake on.
func jsonHint(rest string) string {
	switch {
	case strings.HasPrefix(rest, ","):
		return "JSON allows a comma only between two items"
	case strings.IndexAny(rest, "/#") == 0:
		return "JSON has no comments"
	}
	return ""
}

type jsonReader struct {
	decoder *jsontext.Decoder
	source  *diag.Source
	spare   []node // allocated in bulk, since histograms have many values
	values  int
	// start is where in the source the decoder began.
	start int
}

func (r *jsonReader) at() int { return r.start + int(r.decoder.InputOffset()) }

// next gives the offset of the next token.
func (r *jsonReader) next() int {
	offset, text := r.at(), r.source.Text
	for offset < len(text) && (text[offset] <= ' ' || text[offset] == ',' || text[offset] == ':') {
		offset++
	}
	return offset
}

func (r *jsonReader) value() (*node, error) {
	if r.values++; r.values > maxJSONValues {
		return nil, errTooManyValues
	}
	if len(r.spare) == 0 {
		r.spare = make([]node, 256)
	}
	n := &r.spare[0]
	r.spare = r.spare[1:]
	n.source, n.offset = r.source, r.next()
	token, err := r.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case 'n':
	case '"':
		if n.kind, n.text = scalarNode, r.source.Text[n.offset+1:r.at()-1]; strings.Contains(n.text, `\`) {
			n.text = token.String()
		}
	case '[':
		n.kind = listNode
		return n, r.members(n, ']')
	case '{':
		n.kind = mapNode
		return n, r.members(n, '}')
	default:
		n.kind, n.text = scalarNode, r.source.Text[n.offset:r.at()]
	}
	return n, nil
}

func (r *jsonReader) members(n *node, closer jsontext.Kind) error {
	for r.decoder.PeekKind() != closer {
		read := r.value
		if last := len(n.keys) - 1; last == len(n.items) && r.decoder.PeekKind() == '[' && (n.keys[last].text == "rows" || n.keys[last].text == "fan_outs") {
			read = r.unread
		}
		member, err := read()
		if err != nil {
			return err
		}
		if n.kind == mapNode && len(n.keys) == len(n.items) {
			n.keys = append(n.keys, member)
		} else if n.kind == mapNode && member.kind == nullNode {
			n.keys = n.keys[:len(n.items)] // as tools write a figure that they do not have
		} else {
			n.items = append(n.items, member)
		}
	}
	_, err := r.decoder.ReadToken()
	return err
}

// unread passes over a list that belongs to a sample, and keeps its text. Samples are most of a file, and a query needs few.
func (r *jsonReader) unread() (*node, error) {
	n := &node{kind: listNode, source: r.source, offset: r.next()}
	_, err := r.decoder.ReadValue() // quicker than SkipValue, which goes token by token
	n.text = r.source.Text[n.offset:max(r.at(), n.offset)]
	return n, err
}

// eachUnread gives the items of such a list. Each is good only until the next.
func eachUnread(list *node) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		if list == nil || list.kind != listNode {
			slices.Values(each(list))(yield)
			return
		}
		r := jsonReader{decoder: jsontext.NewDecoder(strings.NewReader(list.text)), source: list.source, start: list.offset}
		room := make([]node, 256)
		for _, err := r.decoder.ReadToken(); err == nil && r.decoder.PeekKind() != ']'; { // the syntax has been checked
			var item *node
			r.spare, r.values = room, 0
			if item, err = r.value(); err != nil || !yield(item) {
				return
			}
			items := item.items[:0]
			clear(room[:min(r.values, len(room))])
			room[0].items = items
		}
	}
}
