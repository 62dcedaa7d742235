package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
)

// Row is a record of a table's data file.
type Row struct {
	Line int
	// Values has one for each column of the table.
	Values []algebra.Datum
	// Fragments lists those that hold the row, each once.
	Fragments []*algebra.Fragment
}

// Key spells the values of some columns of a row of t so that equal ones are spelt alike. It is false if one is NULL.
func (r Row) Key(t *algebra.Table, columns []int) (string, bool) {
	return joinKey(t, columns, r.Values)
}

// ReadRows streams a table's data file, and stops at the first error, its own or visit's. A row's slices are used
// again for the next. It refuses, by file and line, a value of the wrong type, a row that breaks NOT NULL or a
// CHECK, and one that fits no fragment of a slice or two. For derived fragments it holds the parent's keys in memory.
func (c *Catalog) ReadRows(t *algebra.Table, visit func(Row) error) error {
	r, err := c.newRouter(t)
	if err != nil {
		return err
	}
	return c.readRows(t, r, visit)
}

// ReadValues is [Catalog.ReadRows] for a reader who does not ask which fragments hold a row.
func (c *Catalog) ReadValues(t *algebra.Table, visit func([]algebra.Datum) error) error {
	return c.readRows(t, nil, func(row Row) error { return visit(row.Values) })
}

// readRows leaves out the fragments if there is no router.
func (c *Catalog) readRows(t *algebra.Table, router *router, visit func(Row) error) error {
	path := c.DataFile(t)
	if path == "" {
		if c.storage[t] == nil {
			return fmt.Errorf("view %s is in a database, and its site has no `dsn`", t.Name)
		}
		return c.storage[t].declared.errorf("table %s has no `data` file", t.Name)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	r := &rowReader{csvReader: newCSVReader(path, file), table: t, style: &c.storage[t].style, parsed: make([]map[string]algebra.Datum, len(t.Columns))}
	if r.places, err = r.findHeader(t); err != nil {
		return err
	}
	r.width, r.header = len(r.fields), strings.TrimSpace(r.text)
	row := Row{Values: make([]algebra.Datum, len(t.Columns))}
	for {
		if err := r.next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if r.isBlank() {
			continue
		}
		row.Line = r.line
		if err := r.parse(row.Values); err != nil {
			return err
		}
		if router != nil {
			if row.Fragments, err = router.route(row.Values, row.Fragments[:0]); errors.Is(err, errCannotRoute) {
				return fmt.Errorf("%s:%d: %w", path, r.line, err)
			} else if err != nil {
				return r.errorf(0, "%v", err)
			}
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}

// rowReader gives records their types.
type rowReader struct {
	*csvReader
	table  *algebra.Table
	places []int // the field of each column
	width  int   // the fields of the header
	header string
	style  *csvStyle
	// quotedNull and quotedText are the first columns to have "": one that cannot hold an empty string, and one that
	// can hold both that and NULL.
	quotedNull, quotedText *algebra.Column
	// parsed keeps some values of each column, since dates and decimals are slow to parse and often repeat.
	parsed []map[string]algebra.Datum
}

// isBlank reports whether the record is no row. One that has every field, all empty, is a row of NULLs where the
// table allows that, as in PostgreSQL. In a file of one column, so is an empty line.
func (r *rowReader) isBlank() bool {
	if slices.ContainsFunc(r.fields, func(f field) bool { return f.quoted || strings.TrimSpace(f.text) != "" }) {
		return false
	}
	hasSpaces := slices.ContainsFunc(r.fields, func(f field) bool { return f.text != "" })
	return len(r.fields) != r.width || !r.table.NotNull.IsEmpty() && !hasSpaces
}

func (r *rowReader) parse(values []algebra.Datum) error {
	if len(r.fields) < r.width || slices.ContainsFunc(r.fields[r.width:], func(f field) bool { return !f.isNull() }) {
		e := r.errorf(0, "the header has %d fields, and the row %d", r.width, len(r.fields))
		if len(r.fields) > r.width {
			e.Hint = fmt.Sprintf("a value that holds %q needs double quotes", r.delimiter)
		}
		return e
	}
	if r.width > 1 && strings.TrimSpace(r.text) == r.header {
		return r.errorf(0, "the header stands here again, as where two files were joined")
	}
	for i, c := range r.table.Columns {
		f := r.fields[r.places[i]]
		isNull, err := r.isNull(c, f)
		switch {
		case err != nil:
			return err
		case isNull && r.table.NotNull.Has(c):
			return r.errorf(f.offset, "column %s is NOT NULL, and the field is %s", c.Name, cmp.Or(f.text, "empty"))
		case isNull:
			values[i] = algebra.Datum{Null: true}
			continue
		}
		if values[i], err = r.value(c, f.text); err != nil {
			e := r.errorf(f.offset, "column %s: %v", c.Name, err)
			e.Hint = r.style.hint(c.Type, f.text)
			return e
		}
	}
	for _, fact := range r.table.Facts {
		if result, ok := logic.Eval(fact, func(c *algebra.Column) algebra.Datum { return values[c.ID] }); ok && !isTrue(result) {
			return r.errorf(0, "%s breaks a CHECK of table %s", describeValues(r.table, fact.Reads(), values), r.table.Name)
		}
	}
	return nil
}

// isNull takes "" for NULL where there is no empty string. A file that writes NULL so cannot tell the two apart.
func (r *rowReader) isNull(c *algebra.Column, f field) (bool, error) {
	if f.isNull() || slices.Contains(r.style.nulls, f.text) {
		return true, nil
	}
	if f.text != "" {
		return false, nil
	}
	isNull := hasOrder(c.Type) && !c.Type.IsText()
	if isNull {
		r.quotedNull = cmp.Or(r.quotedNull, c)
	} else if !r.table.NotNull.Has(c) {
		r.quotedText = cmp.Or(r.quotedText, c)
	}
	if r.quotedNull != nil && r.quotedText != nil {
		e := r.errorf(f.offset, `"" stands for NULL in column %s, so in column %s it could be NULL or the empty string`, r.quotedNull.Name, r.quotedText.Name)
		e.Hint = `if it is always NULL, say so in the catalog with csv: {null: ""}; else write NULL without quotes`
		return false, e
	}
	return isNull, nil
}

func (r *rowReader) value(c *algebra.Column, text string) (algebra.Datum, error) {
	const maxParsed = 4096
	if c.Type == algebra.Timestamptz { // data that names no zone is in UTC, as the sites are
		respelled, _ := algebra.Respell(c.Type, text)
		text = cmp.Or(respelled, text)
	}
	if c.Type.IsText() || c.Type.Kind == algebra.KindInt || !hasOrder(c.Type) {
		return r.style.parse(c.Type, text)
	}
	if value, ok := r.parsed[c.ID][text]; ok {
		return value, nil
	}
	text = strings.Clone(text) // so as not to keep the whole line
	value, err := r.style.parse(c.Type, text)
	if r.parsed[c.ID] == nil {
		r.parsed[c.ID] = map[string]algebra.Datum{}
	}
	if err == nil && len(r.parsed[c.ID]) < maxParsed {
		r.parsed[c.ID][text] = value
	}
	return value, err
}

func describeValues(t *algebra.Table, columns algebra.ColSet, values []algebra.Datum) string {
	return describeRow(t, columns, func(c *algebra.Column) (algebra.Datum, bool) { return values[c.ID], true })
}
