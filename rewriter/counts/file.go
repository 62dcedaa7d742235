package counts

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/diag"
)

// File is some records. It is safe to share between goroutines as long as nothing changes it.
type File struct {
	// Name is for messages.
	Name    string
	Records []Record
}

// MaxRows is the most that a count may be, so that products of counts stay finite.
const MaxRows = 1e30

// Load reads a file. A mistake in it comes as a *[diag.Error].
func Load(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	return Read(path, file)
}

// Read is [Load] for a stream.
func Read(name string, stream io.Reader) (*File, error) {
	f, earlier := &File{Name: name}, map[string]Record{}
	lines := bufio.NewScanner(diag.Decode(stream))
	lines.Buffer(nil, diag.MaxFileSize)
	n := 1
	for ; lines.Scan(); n++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		r, err := parse(line)
		if r.Line = n; err != nil {
			return nil, f.Errorf(r, "%v", err)
		}
		subplan := fmt.Sprintf("%q %d %q", r.Query, r.Key, slices.Sorted(slices.Values(r.Tables)))
		if other, seen := earlier[subplan]; seen && other.Rows != r.Rows {
			return nil, f.Errorf(r, "line %d gives the same subplan other rows", other.Line)
		}
		earlier[subplan], f.Records = r, append(f.Records, r)
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, f.Errorf(Record{Line: n}, "the line is longer than the limit of %d MiB", diag.MaxFileSize>>20)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

// Errorf gives a message about a record, with its place.
func (f *File) Errorf(r Record, format string, args ...any) *diag.Error {
	return &diag.Error{File: f.Name, Line: r.Line, Column: 1, Message: fmt.Sprintf(format, args...)}
}

// Of gives the records of the query that has an id.
func (f *File) Of(id string) (records []Record) {
	name := QueryName(id)
	for _, r := range f.Records {
		if r.Query == name {
			records = append(records, r)
		}
	}
	return records
}

const expected = `expected {"query": "q1", "tables": ["a", "b"], "rows": 120} on one line`

func parse(line []byte) (r Record, err error) {
	var fields struct{ Query, Tables, Rows, Key json.RawMessage }
	switch err := json.Unmarshal(line, &fields); {
	case line[0] == '[':
		return r, errors.New("this is a JSON array, and not one object a line; jq -c '.[]' converts it")
	case line[0] != '{':
		return r, errors.New(expected)
	case err != nil:
		return r, fmt.Errorf("%s: %w", expected, err)
	case !utf8.Valid(line):
		return r, errors.New("the line is not in UTF-8")
	}
	if r.Query = QueryName(text(fields.Query)); r.Query == "" {
		return r, errors.New(`"query" is missing; ` + expected)
	}
	if fields.Tables != nil && json.Unmarshal(fields.Tables, &r.Tables) != nil {
		return r, errors.New(`"tables" takes a list of aliases, such as ["a", "b"]`)
	}
	if r.Key, err = parseKey(text(fields.Key)); err != nil {
		return r, err
	} else if r.Key == 0 && len(r.Tables) == 0 {
		return r, errors.New(`neither "tables" nor "key" names the subplan`)
	}
	r.Rows, err = parseRows(text(fields.Rows))
	return r, err
}

// text gives a string's value or a number's digits, and nothing for null.
func text(value json.RawMessage) (s string) {
	if json.Unmarshal(value, &s) != nil {
		return string(value)
	}
	return strings.TrimSpace(s)
}

func parseKey(text string) (costfns.Key, error) {
	if text == "" {
		return 0, nil
	}
	digits, found := strings.CutPrefix(strings.ToLower(text), "k")
	key, err := strconv.ParseUint(digits, 16, 64)
	if !found || len(digits) != 16 || err != nil {
		return 0, fmt.Errorf("%.40q is no key; those come from \"planwright count\"", text)
	}
	return costfns.Key(key), nil
}

func parseRows(text string) (float64, error) {
	switch rows, err := strconv.ParseFloat(text, 64); {
	case text == "":
		return 0, errors.New(`"rows" is missing: fill it in, or take the line out`)
	case err == nil && rows >= 0 && rows <= MaxRows:
		return rows, nil
	}
	return 0, fmt.Errorf(`"rows" takes a number from 0 to %g, and not %.40q`, MaxRows, text)
}
