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
		if extension(path) == ".jsonl" || firstByte(r) == '{' {
			records(r, name, path)(yield)
			return
		}
		text, err := io.ReadAll(io.LimitReader(r, diag.MaxFileSize+1))
		if len(text) > diag.MaxFileSize {
			err = fmt.Errorf("it is larger than the limit of %d MiB; a .jsonl file may be of any size", diag.MaxFileSize>>20)
		}
		if err != nil {
			yield(Item{ID: name, Path: path, Err: err})
			return
		}
		split(diag.Source{Name: name, Text: string(text)}, path)(yield)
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

// split gives the statements of a text, or the text itself if it is in the notation.
func split(src diag.Source, path string) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		if extension(path) == ".plan" || notation.Is(src.Text) {
			yield(Item{ID: src.Name, Path: path, Source: src, Alone: true})
			return
		}
		statements := sql.Split(src)
		total := 0
		for _, statement := range statements {
			if statement.Start < statement.End {
				total++
			}
		}
		n := 0
		for _, statement := range statements {
			item := Item{ID: src.Name, Path: path, Source: statement.Source, Blank: statement.Start == statement.End, Alone: total == 1}
			if !item.Blank && total > 1 {
				n++
				item.ID = fmt.Sprintf("%s:%d", src.Name, n)
			}
			if !yield(item) {
				return
			}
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
	item := Item{ID: fmt.Sprintf("%s:%d", name, number)}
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
