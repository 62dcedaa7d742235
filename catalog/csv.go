package catalog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

const (
	maxRecordSize  = 16 << 20
	maxFields      = 1 << 16
	maxTitleLines  = 50
	csvDelimiters  = ",;\t|"
	csvLineEndings = "\r\n"
)

// field is one value of a record. Unlike encoding/csv it keeps whether there were quotes, which tell an empty
// string from NULL.
type field struct {
	text   string
	quoted bool
	offset int // in the record's first line
}

func (f field) isNull() bool { return f.text == "" && !f.quoted }

// csvReader splits a file into records.
type csvReader struct {
	path      string
	lines     *bufio.Scanner
	delimiter byte
	spaced    bool // a space follows each delimiter, as in the header
	linesRead int
	// The current record, and the number and text of its first line.
	fields []field
	line   int
	text   string
}

func newCSVReader(path string, from io.Reader) *csvReader {
	r := &csvReader{path: path, lines: bufio.NewScanner(fullReader{diag.Decode(from)})}
	r.lines.Buffer(make([]byte, 16<<10), maxRecordSize)
	r.lines.Split(scanLine)
	return r
}

// fullReader fills each buffer, since a scanner looks through all of a long line again after every read.
type fullReader struct{ io.Reader }

func (r fullReader) Read(buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Reader.Read(buffer[n:])
		n += more
	}
	return n, err
}

// scanLine gives lines with their endings: LF, CRLF or CR.
func scanLine(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexByte(data, '\n') + 1
	if end == 0 {
		end = len(data)
	}
	if cr := bytes.IndexByte(data[:end], '\r'); cr >= 0 && cr+1 < end && data[cr+1] != '\n' {
		end = cr + 1
	} else if end == 0 || data[end-1] != '\n' && !atEOF {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// errorf makes an error that points into the current record's first line.
func (r *csvReader) errorf(offset int, format string, args ...any) *diag.Error {
	text := strings.ToValidUTF8(strings.TrimRight(r.text, csvLineEndings), "?")
	return diag.Source{Name: r.path, Text: text, Line: max(r.line-1, 0)}.Errorf(offset, format, args...)
}

func (r *csvReader) nextLine() (string, error) {
	if !r.lines.Scan() {
		if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
			return "", &diag.Error{File: r.path, Line: r.linesRead + 1, Column: 1, Message: fmt.Sprintf("the line is longer than the limit of %d MiB", maxRecordSize>>20)}
		}
		if err := r.lines.Err(); err != nil {
			return "", err
		}
		return "", io.EOF
	}
	r.linesRead++
	line := r.lines.Text()
	if !utf8.ValidString(line) {
		r.line, r.text = r.linesRead, line
		return "", r.errorf(strings.IndexRune(line, utf8.RuneError), "the file is not UTF-8 text; save it as UTF-8")
	}
	return line, nil
}

// next reads a record, or gives io.EOF.
func (r *csvReader) next() error {
	line, err := r.nextLine()
	if err != nil {
		return err
	}
	r.line, r.text = r.linesRead, line
	return r.split(r.nextLine)
}

// split divides the current line into fields, and takes more lines while a quote is open.
func (r *csvReader) split(more func() (string, error)) error {
	r.fields = r.fields[:0]
	for rest := r.text; ; rest = rest[1:] {
		if r.spaced && len(r.fields) > 0 {
			rest = strings.TrimPrefix(rest, " ")
		}
		f := field{offset: max(len(r.text)-len(rest), 0)}
		if strings.HasPrefix(rest, `"`) {
			var err error
			if f.text, rest, err = r.unquote(rest[1:], f.offset, more); err != nil {
				return err
			}
			f.quoted = true
		} else if end := strings.IndexByte(rest, r.delimiter); end >= 0 {
			f.text, rest = rest[:end], rest[end:]
		} else {
			f.text, rest = strings.TrimRight(rest, csvLineEndings), ""
		}
		if r.fields = append(r.fields, f); len(r.fields) > maxFields {
			return r.errorf(f.offset, "the line has more than the limit of %d fields", maxFields)
		}
		if rest != "" && rest[0] == r.delimiter {
			continue
		}
		if strings.TrimSpace(rest) != "" {
			return r.errorf(f.offset, `text follows the closing quote; a quote inside quotes is written ""`)
		}
		return nil
	}
}

func (r *csvReader) unquote(rest string, opened int, more func() (string, error)) (text, after string, err error) {
	var b strings.Builder
	for b.Len() <= maxRecordSize {
		part, after, closed := strings.Cut(rest, `"`)
		switch {
		case !closed:
			b.WriteString(part)
			if rest, err = more(); errors.Is(err, io.EOF) {
				return "", "", r.errorf(opened, "the quote is never closed")
			} else if err != nil {
				return "", "", err
			}
		case strings.HasPrefix(after, `"`):
			b.WriteString(rest[:len(part)+1])
			rest = after[1:]
		default:
			return b.String() + part, after, nil
		}
	}
	return "", "", r.errorf(opened, "the quoted value is longer than the limit of %d MiB", maxRecordSize>>20)
}

// findHeader reads up to the first line that names all of a table's columns, which also settles the delimiter.
// It gives the field that holds each column.
func (r *csvReader) findHeader(t *algebra.Table) ([]int, error) {
	nearest := &diag.Error{File: r.path, Message: "the file is empty: expected a header with " + listColumns(t, allColumns(t))}
	mostFound := -1
	for range maxTitleLines {
		line, err := r.nextLine()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		r.line, r.text = r.linesRead, line
		for _, r.delimiter = range []byte(csvDelimiters) {
			if r.split(func() (string, error) { return "", io.EOF }) != nil {
				continue
			}
			places, found := slices.Repeat([]int{-1}, len(t.Columns)), 0
			var strangers []string
			var repeated error
			for i, f := range r.fields {
				switch position := columnHeaded(t, f.text); {
				case position < 0:
					strangers = append(strangers, f.text)
				case places[position] >= 0:
					repeated = r.errorf(f.offset, "the header names column %s twice", f.text)
				default:
					places[position], found = i, found+1
				}
			}
			if found == len(t.Columns) {
				r.spaced = !slices.ContainsFunc(r.fields[1:], func(f field) bool { return f.quoted || !strings.HasPrefix(f.text, " ") })
				return places, repeated
			}
			if found > mostFound {
				missing := t.Columns[slices.Index(places, -1)].Name
				nearest, mostFound = r.errorf(0, "the header lacks column %s of table %s", missing, t.Name), found
				if near := diag.Closest(missing, strangers); found == 0 {
					nearest.Hint = "a data file starts with the names of the columns: " + listColumns(t, allColumns(t))
				} else if near != "" {
					nearest.Hint = fmt.Sprintf("is %q meant to be it?", near)
				}
			}
		}
	}
	return nil, nearest
}

// columnHeaded is [columnNamed] for a heading, in which words may stand apart.
func columnHeaded(t *algebra.Table, heading string) int {
	position := columnNamed(t, heading)
	if words := strings.Fields(heading); position < 0 && len(words) > 1 {
		return columnNamed(t, strings.Join(words, "_"))
	}
	return position
}
