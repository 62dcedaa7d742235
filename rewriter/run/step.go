package run

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Step is one statement that one site runs.
type Step struct {
	// Number counts from 1. A step comes after those that it needs, and the last gives the answer.
	Number int
	Site   string
	// Rows and Bytes are the plan's estimates of what it returns.
	Rows, Bytes float64
	// Cost is that of its own operators, without its inputs and their shipment.
	Cost float64
	// Table holds its rows at the sites that read them.
	Table site.Table
	// Inputs are the steps whose tables it reads.
	Inputs []*Step
	// Keys is set if the statement has parameters. It gives their values, and is not stored.
	Keys *Step
	// Hops are the links that its rows cross, each once.
	Hops []Hop

	root    *algebra.Rel
	outputs []algebra.Output
	stored  map[*algebra.Rel]shipment
	// routes is nil unless its rows are only forwarded.
	routes []route
	// sought has the expression that each column of Keys is compared with, and firstParam the number of its parameter.
	sought     algebra.List
	firstParam int
}

// Hop is the way from one site to the next.
type Hop struct{ From, To string }

// shipment is a step's table as one place in a plan reads it. Steps that are alike have other columns at each.
type shipment struct {
	step    *Step
	columns []*algebra.Column
}

// needs lists the steps that must run first.
func (s *Step) needs() []*Step {
	if s.Keys == nil {
		return s.Inputs
	}
	return append(slices.Clip(s.Inputs), s.Keys)
}

// SQL prints the step's statement. It sets the options' Stored itself.
func (s *Step) SQL(options sqlgen.Options) (string, error) {
	var keys []algebra.List
	if s.Keys != nil {
		params := make(algebra.List, len(s.sought))
		for i, c := range s.Keys.Table.Columns {
			params[i] = algebra.Make(algebra.Scalar{Op: algebra.Param, Type: c.Type, Name: strconv.Itoa(s.firstParam + i)})
		}
		keys = append(keys, params)
	}
	return s.print(options, s.root, nil, keys)
}

// print gives the statement for the step's tree or its like, which for a step with parameters asks for the matches of some keys.
// Tables says where to read the inputs that are not under their own names.
func (s *Step) print(options sqlgen.Options, root *algebra.Rel, tables map[*Step]sqlgen.Table, keys []algebra.List) (string, error) {
	options.Stored = func(r *algebra.Rel) *sqlgen.Table {
		from, ok := s.stored[r]
		if !ok {
			return nil
		}
		table := &sqlgen.Table{Name: cmp.Or(tables[from.step].Name, from.step.Table.Name[0]), Query: tables[from.step].Query}
		for i, c := range from.columns {
			name := from.step.Table.Columns[i].Name
			if options.Compact {
				name = shortName(i)
			}
			table.Columns = append(table.Columns, algebra.Output{Name: name, Column: c})
		}
		return table
	}
	if s.Keys != nil {
		root = algebra.New(algebra.Select, algebra.Subs{{matching(s.sought, keys)}}, root)
	}
	return options.Print(root, s.outputs)
}

// matching gives the condition that the expressions equal one of the keys.
func matching(sought algebra.List, keys []algebra.List) *algebra.Scalar {
	if len(sought) == 1 {
		return algebra.NewScalar(algebra.In, append(slices.Clip(sought), slices.Concat(keys...)...)...)
	}
	either := make(algebra.List, len(keys))
	for i, key := range keys {
		both := make(algebra.List, len(key))
		for j, value := range key {
			both[j] = algebra.NewScalar(algebra.Eq, sought[j], value)
		}
		either[i] = algebra.NewScalar(algebra.And, both...)
	}
	return algebra.NewScalar(algebra.Or, either...)
}

// compactTable is Table under the names that a compact statement reads.
func (s *Step) compactTable() site.Table {
	table := s.Table
	table.Columns = slices.Clone(table.Columns)
	for i := range table.Columns {
		table.Columns[i].Name = shortName(i)
	}
	return table
}

func shortName(position int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyz"
	if position < len(alphabet) {
		return alphabet[position : position+1]
	}
	return "c" + strconv.Itoa(position)
}

func (s *Step) types() []algebra.Type {
	types := make([]algebra.Type, len(s.Table.Columns))
	for i, c := range s.Table.Columns {
		types[i] = c.Type
	}
	return types
}

// walk visits the operators that the step's own site runs, parents first.
func (s *Step) walk(r *algebra.Rel, visit func(*algebra.Rel)) {
	if _, shipped := s.stored[r]; shipped {
		return
	}
	visit(r)
	for _, input := range r.Inputs {
		s.walk(input, visit)
	}
}

// uses counts the places where a part of the step reads another step's rows.
func (s *Step) uses(r *algebra.Rel, input *Step) (n int) {
	if from, shipped := s.stored[r]; shipped && from.step == input {
		return 1
	} else if shipped {
		return 0
	}
	for _, below := range r.Inputs {
		n += s.uses(below, input)
	}
	return n
}

// Fragments lists those that the step reads at its site, each once.
func (s *Step) Fragments() (read []*algebra.Fragment) {
	s.walk(s.root, func(r *algebra.Rel) {
		if r.Fragment != nil && !slices.Contains(read, r.Fragment) {
			read = append(read, r.Fragment)
		}
	})
	return read
}

// isVolatile reports whether the step calls a function that may do more than give a value.
func (s *Step) isVolatile() bool {
	return s.has(func(r *algebra.Rel) bool { return slices.ContainsFunc(r.Subs[:], algebra.List.IsVolatile) })
}

// looksUp reports whether the step was planned to find rows through an index.
func (s *Step) looksUp() bool {
	return s.has(func(r *algebra.Rel) bool { return r.Op.Method != nil && r.Op.Method.Probes >= 0 })
}

func (s *Step) has(wanted func(*algebra.Rel) bool) (found bool) {
	s.walk(s.root, func(r *algebra.Rel) { found = found || wanted(r) })
	return found
}

// sortedColumns gives a tree's columns in an order that trees which are alike agree on.
func sortedColumns(r *algebra.Rel) []*algebra.Column {
	columns := make([]*algebra.Column, 0, len(r.Columns()))
	for _, ref := range r.Columns() {
		columns = append(columns, ref.Column)
	}
	slices.SortFunc(columns, func(a, b *algebra.Column) int { return cmp.Compare(a.ID, b.ID) })
	return columns
}
