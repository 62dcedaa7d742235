package sql

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// The limits on what a query grows to, views and WITH queries being written out at each use.
const (
	maxColumns        = 50_000
	maxExpansion      = 4_000_000 // expressions and query blocks bound
	maxExpressionSize = 2_000_000
	maxViewDepth      = 100
	maxParameter      = 65_535
)

// binder is the state of one pass over one statement.
type binder struct {
	src diag.Source
	// shift is the length of what was put before src's text to parse it.
	shift    int32
	schema   Schema
	declared *Declarations
	// columns is nil where expressions are bound outside any query.
	columns *algebra.Columns
	// made counts the columns so far. IDs rise, so a range of them tells a block's own columns from outer ones.
	made       int
	params     []algebra.Type
	untypable  []string // the parameters that an opaque function takes
	noParams   bool
	literals   []literal
	views      []*View // those being expanded
	expansion  int
	subqueries int // hoisted so far
	// lent has the block of each aggregate that is written in one of the block's subqueries.
	lent map[*algebra.Column]*block
	// setCalls has the call that gives each column of a set-returning function in a select list.
	setCalls  map[*algebra.Column]*algebra.Scalar
	keep      Keeping
	readOnly  bool
	firstPass bool
	found     *findings
	// text is set if the places of blocks and expressions are wanted.
	text *Bound
	// filled is set for a template.
	filled *filled
}

// findings are what a first pass learns too late to use.
type findings struct {
	again    bool
	with     map[*ast.CommonTableExpr]*withUsage
	named    map[*algebra.Column]*withUsage // by the names of WITH queries
	system   map[*ast.RangeVar][]string
	views    map[[2]string]*ast.SelectStmt
	rowTypes map[*algebra.Table]algebra.Type
}

// refusal unwinds the binder from a mistake to [binder.run].
type refusal struct{ err error }

func (b *binder) run(bind func(*binder)) (err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case refusal:
			err = fault.err
		default:
			err = b.src.Errorf(0, "internal error while reading this SQL: %v", fault)
		}
	}()
	bind(b)
	return nil
}

// bindInPasses binds a second time if the first has found something that earlier parts need, such as a parameter's type.
func bindInPasses(start binder, bind func(*binder)) ([]algebra.Type, error) {
	start.found = &findings{
		with: map[*ast.CommonTableExpr]*withUsage{}, named: map[*algebra.Column]*withUsage{}, system: map[*ast.RangeVar][]string{},
		views: map[[2]string]*ast.SelectStmt{}, rowTypes: map[*algebra.Table]algebra.Type{},
	}
	first := start
	first.firstPass = true
	first.params = slices.Clone(start.params)
	if err := first.run(bind); err != nil {
		return nil, err
	}
	for i, t := range first.params {
		if t.Kind == algebra.KindUnknown && !slices.Contains(first.untypable, strconv.Itoa(i+1)) {
			first.params[i] = algebra.Text
		}
	}
	if slices.Equal(first.params, start.params) && !start.found.again {
		return first.params, nil
	}
	start.params = first.params
	return start.params, start.run(bind)
}

func (b *binder) errorAt(at int32, format string, args ...any) *diag.Error {
	if at < 0 {
		at = int32(firstLexeme(b.src.Text, 0).at) + b.shift
	}
	return b.src.Errorf(int(at-b.shift), format, args...)
}

func (b *binder) raise(err error) { panic(refusal{err}) }

func (b *binder) fail(at int32, format string, args ...any) { b.raise(b.errorAt(at, format, args...)) }

// refuse stops at SQL that is valid, but that the algebra cannot say.
func (b *binder) refuse(at int32, format string, args ...any) {
	b.fail(at, "%s is not supported", fmt.Sprintf(format, args...))
}

func (b *binder) grow(at func() int32) {
	if b.expansion++; b.expansion > maxExpansion || b.made > maxColumns {
		b.fail(at(), "the query is too large once written out: the limits are %d expressions and %d columns",
			maxExpansion, maxColumns)
	}
}

func (b *binder) newColumn(qualifier, name string, t algebra.Type) *algebra.Column {
	b.made++
	return b.columns.New(qualifier, name, t)
}

func unary(op *algebra.Op, sub algebra.List, input *algebra.Rel) *algebra.Rel {
	return algebra.New(op, algebra.Subs{sub}, input)
}

// expressionIndex finds expressions that are written alike.
type expressionIndex[T any] map[uint64][]indexed[T]

type indexed[T any] struct {
	x     *algebra.Scalar
	value T
}

func (index expressionIndex[T]) find(x *algebra.Scalar) (value T, found bool) {
	for _, entry := range index[x.Hash()] {
		if entry.x.Equal(x) {
			return entry.value, true
		}
	}
	return value, false
}

func (index *expressionIndex[T]) add(x *algebra.Scalar, value T) {
	if *index == nil {
		*index = expressionIndex[T]{}
	}
	(*index)[x.Hash()] = append((*index)[x.Hash()], indexed[T]{x, value})
}

// definitions gives expressions columns, one for all that are written alike.
type definitions struct {
	items algebra.List
	index expressionIndex[*algebra.Column]
}

func (d *definitions) column(b *binder, name string, x *algebra.Scalar) *algebra.Column {
	if c, found := d.index.find(x); found {
		return c
	}
	c := b.newColumn("", name, x.Type)
	d.items = append(d.items, algebra.Define(c, x))
	d.index.add(x, c)
	return c
}

// extend adds the definitions to r's columns.
func (d *definitions) extend(r *algebra.Rel) *algebra.Rel {
	if len(d.items) == 0 {
		return r
	}
	return unary(algebra.Project, slices.Concat(r.Columns(), d.items), r)
}
