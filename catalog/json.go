package catalog

import (
	"errors"
	"fmt"
	"io"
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
}

// next gives the offset of the next token.
func (r *jsonReader) next() int {
	offset, text := int(r.decoder.InputOffset()), r.source.Text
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
		n.kind, n.text = scalarNode, token.String()
	case '[':
		n.kind = listNode
		return n, r.members(n, ']')
	case '{':
		n.kind = mapNode
		return n, r.members(n, '}')
	default:
		n.kind, n.text = scalarNode, r.source.Text[n.offset:r.decoder.InputOffset()]
	}
	return n, nil
}

func (r *jsonReader) members(n *node, closer jsontext.Kind) error {
	for r.decoder.PeekKind() != closer {
		member, err := r.value()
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
