package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// trial is a firing made ready to run.
type trial struct {
	*firing
	// columns are those that are compared, and trees the two whole queries.
	columns algebra.List
	trees   [2]*algebra.Rel
	sql     [2]string
	// reads has the tables that they read.
	reads tableSet
	// addsArithmetic says that an overflow in the replacement is the rule's fault.
	addsArithmetic bool
	// order has the positions of the columns by which the rows must come in the same order.
	order []int
	// uncut is set where a limit may choose its rows: it is the query that they are chosen from.
	uncut string
	// ties has a trial for each limit further within that may choose, which differs on the rows where it really has a choice.
	ties []*trial
	// counted is set once the queries have been compared on some rows.
	counted bool
}

// prepare prints a firing's two queries.
func prepare(f *firing, d sqlgen.Dialect) (t *trial, err error) {
	t = &trial{firing: f, trees: [2]*algebra.Rel{f.enclosed(f.before), f.enclosed(f.after)}}
	t.columns, t.addsArithmetic = t.trees[0].Columns(), f.addsArithmetic()
	t.reads, _ = storage(t.trees[:]...)
	for i, tree := range t.trees {
		if t.sql[i], err = t.print(tree, sqlgen.Options{Dialect: d, Compact: true}); err != nil {
			return nil, err
		}
	}
	for _, key := range t.trees[0].Order() {
		t.order = append(t.order, slices.Index(t.columns, key.Args[0]))
	}
	if _, shows := chosenSpellings(t.trees[0], algebra.ColSet{}); shows {
		return nil, errIndeterminate
	} else if !indeterminate(f.before) && !slices.ContainsFunc(f.names, func(name *algebra.Column) bool { return indeterminate(name.Names.Query.Root) }) {
		return t, nil
	}
	uncut := withoutLimit(f.before)
	if f.names != nil {
		return nil, errIndeterminate
	} else if uncut == nil {
		return t, t.prepareTies(d)
	}
	t.uncut, err = t.print(f.enclosed(uncut), sqlgen.Options{Dialect: d, Compact: true})
	return t, err
}

func (t *trial) prepareTies(d sqlgen.Dialect) (err error) {
	settled, pairs := tieBreakings(t.before)
	if indeterminate(settled) {
		return errIndeterminate
	}
	for _, pair := range pairs {
		tie := &trial{firing: t.firing, trees: pair, columns: pair[0].Columns()}
		for i := 0; i < len(pair) && err == nil; i++ {
			tie.sql[i], err = tie.print(pair[i], sqlgen.Options{Dialect: d, Compact: true})
		}
		t.ties = append(t.ties, tie)
	}
	return err
}

// enclosed puts a tree that reads an enclosing query into it.
func (f *firing) enclosed(r *algebra.Rel) *algebra.Rel {
	if f.outer != nil && f.before.Outer().Intersects(f.outer.ColumnSet()) {
		r = algebra.New(algebra.Apply, algebra.Subs{}, f.outer, r)
	}
	for _, name := range f.names {
		r = defining(name, r)
	}
	return r
}

func (t *trial) print(tree *algebra.Rel, options sqlgen.Options) (string, error) {
	outputs := make([]algebra.Output, len(t.columns))
	for i, c := range t.columns {
		outputs[i] = algebra.Output{Name: c.Column.Name, Column: c.Column}
	}
	options.CollateC = true // rules take text to order by bytes
	tree = t.given(tree)
	if !isNative(options.Dialect) && (t.addsArithmetic || t.rule.OfExpression()) {
		tree = mapped(tree, rangeChecked, nil)
	}
	if t.schema.isOwn {
		tree = mapped(tree, nil, t.schema.inTemporaryTables)
	}
	return options.Print(tree, outputs)
}

// given puts the parameters' values into a tree.
func (f *firing) given(r *algebra.Rel) *algebra.Rel {
	if len(f.arguments) == 0 {
		return r
	}
	return mapped(r, func(x *algebra.Scalar) *algebra.Scalar {
		if n, _ := strconv.Atoi(x.Name); x.Op == algebra.Param {
			return f.arguments[n-1]
		}
		return x
	}, nil)
}

// mapped puts each expression of a tree, from the bottom up, or each stored table through a function.
func mapped(r *algebra.Rel, scalar func(*algebra.Scalar) *algebra.Scalar, stored func(*algebra.Rel) *algebra.Rel) *algebra.Rel {
	if r.Source != nil && stored != nil {
		return stored(r)
	}
	var visit func(x *algebra.Scalar) *algebra.Scalar
	visit = func(x *algebra.Scalar) *algebra.Scalar {
		if args, changed := x.Args.Map(visit); changed {
			x = x.WithArgs(args)
		}
		return scalar(x)
	}
	subs, inputs := r.Subs, make([]*algebra.Rel, len(r.Inputs))
	for i := 0; i < len(subs) && scalar != nil; i++ {
		subs[i], _ = subs[i].Map(visit)
	}
	for i, input := range r.Inputs {
		inputs[i] = mapped(input, scalar, stored)
	}
	return r.With(subs, inputs...)
}

// tall gives rows for a limit to cut, if the tree reads one table and has a limit that the usual rows do not reach.
func (t *trial) tall() filling {
	var read []*algebra.Table
	height := 0
	for node := range t.given(t.trees[0]).All() {
		if node.Source != nil {
			read = append(read, node.Source.Table)
		} else if node.Op == algebra.Limit {
			reach := 1
			for _, n := range slices.Concat(node.Subs[:]...) {
				reach += int(min(n.Value.Number, maxHeight))
			}
			height = max(height, reach)
		}
	}
	if height <= 7 || height > maxHeight || len(read) != 1 || t.trees[1].Census().Leaves > 2 {
		return nil
	}
	for i, c := range read[0].Columns {
		if isConstrained(read[0], i) || len(constants(c.Type, spellingsOf(c.Type))) == 0 {
			return nil
		}
	}
	return tallFilling(read[0], height)
}

// outcome is what a trial gave on one filling.
type outcome struct {
	rows [2][]row
	// difference says how the replacement's result is wrong, or is "".
	difference string
	// failure is the replacement's error.
	failure error
}

// run compares the two queries on the rows that the database holds. Its error says that nothing could be compared.
func (t *trial) run(ctx context.Context, db *database) (o outcome, err error) {
	for _, tie := range t.ties {
		if broken, err := tie.run(ctx, db); err != nil || broken.difference != "" {
			return o, cmp.Or(err, errIndeterminate)
		}
	}
	types := make([]algebra.Type, len(t.columns))
	for i, c := range t.columns {
		types[i] = c.Type
	}
	if o.rows[0], err = db.query(ctx, t.sql[0], types); err != nil || t.sql[0] == t.sql[1] {
		return o, err
	}
	if o.rows[1], err = db.query(ctx, t.sql[1], types); errors.Is(err, errTooLarge) {
		return o, err
	} else if err != nil {
		return t.failed(ctx, db, o, err)
	}
	allowed := o.rows[0]
	if t.uncut != "" {
		if allowed, err = db.query(ctx, t.uncut, types); err != nil {
			return o, err
		}
	}
	wanted := o.rows[0]
	if t.rule.Shortens {
		wanted = wanted[:min(len(wanted), len(o.rows[1]))]
	}
	switch {
	case len(wanted) != len(o.rows[1]) || !isSubBag(t.keys(o.rows[1], nil), t.keys(allowed, nil)):
		o.difference = "the rows differ"
	case len(t.order) > 0 && !slices.Equal(t.keys(wanted, t.order), t.keys(o.rows[1], t.order)):
		o.difference = "the order of the rows differs"
	}
	return o, nil
}

// failed judges a replacement's error. One that comes before the query runs is the database's lack, and not the rule's fault.
func (t *trial) failed(ctx context.Context, db *database, o outcome, failure error) (outcome, error) {
	if isOverflow(failure) && !t.addsArithmetic {
		return o, failure
	}
	// An embedded site computes with fewer digits than PostgreSQL.
	if strings.Contains(failure.Error(), "has no result for") && !t.after.MayFail() {
		return o, failure
	}
	// A database may or may not evaluate a scalar subquery that has several rows, so the original may owe its result to luck.
	for node := range t.before.All() {
		if node.Op == algebra.ApplyScalar && !node.Inputs[1].HasKey(algebra.ColSet{}) {
			return o, failure
		}
	}
	if _, err := db.query(ctx, "EXPLAIN "+t.sql[1], nil); err != nil && !errors.Is(err, errTooLarge) && !isOverflow(err) {
		return o, err
	}
	o.difference, o.failure = fmt.Sprintf("the replacement fails: %v", failure), failure
	return o, nil
}

// keys gives a text for each row that is the same for equal values in some columns, or in all if none is given.
// Decimals are compared to nine places, since a quotient has as many digits as its operands allow.
func (t *trial) keys(rows []row, positions []int) []string {
	keys := make([]string, len(rows))
	for i, r := range rows {
		var key strings.Builder
		for j, value := range r {
			switch kind := t.columns[j].Type.Kind; {
			case positions != nil && !slices.Contains(positions, j):
			case value.Null:
				key.WriteString("\x01")
			case kind == algebra.KindNumeric:
				key.WriteString(strconv.FormatFloat(math.Round(value.Number*1e9)+0, 'g', -1, 64))
			case kind == algebra.KindFloat:
				key.WriteString(strconv.FormatFloat(value.Number+0, 'g', -1, 64)) // adding 0 takes the sign off -0
			default:
				key.WriteString(value.Text)
			}
			key.WriteByte(0)
		}
		keys[i] = key.String()
	}
	return keys
}

func isSubBag(part, whole []string) bool {
	counts := make(map[string]int, len(whole))
	for _, key := range whole {
		counts[key]++
	}
	for _, key := range part {
		if counts[key]--; counts[key] < 0 {
			return false
		}
	}
	return true
}
