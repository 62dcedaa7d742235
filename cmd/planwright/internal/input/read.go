package input

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sql"
)

func readFile(path string) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(Item{ID: path, Path: path, Err: err})
			return
		}
		defer file.Close()
		read(file, path, path)(yield)
	}
}

func readStream(r io.Reader) iter.Seq[Item] { return read(r, "stdin", "") }

// read gives the items of a stream. It is JSON Lines if its path says so or it begins with a brace, as no query does.
func read(stream io.Reader, name, path string) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		r := bufio.NewReader(diag.Decode(stream))
		switch first := firstByte(r); {
		case first == '[' && extension(path) != ".sql":
			yield(Item{ID: name, Path: path, Err: errors.New("this is a JSON array, and not one object a line; jq -c '.[]' converts it")})
		case first == '{' || extension(path) == ".jsonl":
			records(r, name, path)(yield)
		default:
			split(r, name, path)(yield)
		}
	}
}

// firstByte looks ahead to the first byte that is not space. It gives 0 if there is none nearby.
func firstByte(r *bufio.Reader) byte {
	for n := 1; ; n++ {
		ahead, err := r.Peek(n)
		if err != nil {
			return 0
		}
		if rest := bytes.TrimSpace(ahead[n-1:]); len(rest) > 0 {
			return rest[0]
		}
	}
}

// split gives the statements of a text, or the text itself if it is in the notation. An empty text is one blank item.
func split(r io.Reader, name, path string) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		// The first item waits until it is known whether others follow.
		first := Item{ID: name, Path: path, Source: diag.Source{Name: name}, Blank: true, Alone: true}
		var tree strings.Builder
		n, isTree := 0, false
		for statement, err := range sql.Scan(name, r) {
			if n == 0 && err == nil {
				isTree = extension(path) == ".plan" || notation.Is(statement.Source.Text)
			}
			if isTree && tree.Len() > diag.MaxFileSize {
				err = fmt.Errorf("it is larger than the limit of %d MiB", diag.MaxFileSize>>20)
			}
			if n++; n == 2 && !isTree {
				if first.ID, first.Alone = name+":1", false; !yield(first) {
					return
				}
			}
			switch {
			case err != nil:
				yield(Item{ID: name, Path: path, Err: err})
				return
			case isTree:
				tree.WriteString(statement.Source.Text)
				first.Source.Text, first.Blank, first.Tree = tree.String(), false, true
			case n == 1:
				first.Source, first.Blank = statement.Source, statement.Start == statement.End
			case !yield(Item{ID: fmt.Sprintf("%s:%d", name, n), Path: path, Source: statement.Source}):
				return
			}
		}
		if n < 2 || isTree {
			yield(first)
		}
	}
}

// records gives an item for each line of JSON.
func records(r io.Reader, name, path string) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, diag.MaxFileSize)
		n := 1
		for ; lines.Scan(); n++ {
			if len(bytes.TrimSpace(lines.Bytes())) == 0 {
				continue
			}
			item := record(lines.Bytes(), name, n)
			if item.Path = path; !yield(item) {
				return
			}
		}
		err := lines.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			err = fmt.Errorf("the line is longer than the limit of %d MiB; the lines after it were not read", diag.MaxFileSize>>20)
		}
		if err != nil {
			yield(Item{ID: fmt.Sprintf("%s:%d", name, n), Path: path, Err: err})
		}
	}
}

func record(line []byte, name string, number int) Item {
	item := Item{ID: fmt.Sprintf("%s:%d", name, number), Record: string(line)}
	var fields struct {
		ID  json.RawMessage
		SQL *string
	}
	err := json.Unmarshal(line, &fields)
	if len(fields.ID) > 0 && json.Unmarshal(fields.ID, &item.ID) != nil {
		item.ID, item.NumericID = string(fields.ID), json.Unmarshal(fields.ID, new(json.Number)) == nil
	}
	const expected = `expected {"id": …, "sql": "…"} on one line`
	place := func() diag.Source { return diag.Source{Name: name, Text: string(line), Line: number - 1} }
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		item.Err = place().Errorf(int(syntax.Offset)-1, "%s: %v", expected, err)
	case err != nil || fields.SQL == nil:
		item.Err = place().Errorf(0, expected)
	case !utf8.Valid(line):
		item.Err = place().Errorf(0, "the line is not in UTF-8")
	default:
		item.Source = diag.Source{Name: name + "[" + item.ID + "]", Text: *fields.SQL}
	}
	return item
}
