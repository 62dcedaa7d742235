package verify

import (
	"slices"
	"strconv"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules/internal/words"
)

// builder builds one tree that fits a pattern.
type builder struct {
	*subject
	columns *algebra.Columns
	// featured, if set, is a table that many of the sources read.
	featured *algebra.Table
	// repeats lets a use of a table stand in several places, with the same columns.
	repeats bool
	// stretched counts the items of the lists that were made long.
	stretched int
	// arguments has the values of the parameters.
	arguments algebra.List
	sources   []*algebra.Source
	defined   int
	// What the pattern's names stand for, since a name that is used twice matches equal things.
	rels    map[string]*algebra.Rel
	lists   map[string]algebra.List
	scalars map[string]*algebra.Scalar
	// built lists the expressions so far, for later ones to repeat.
	built algebra.List
	// names has those of the WITH queries in force, and enclosing the queries that the tree reads and does not define.
	names, enclosing []*algebra.Column
	// subqueries has those of the latest expression in SQL, as dependent joins that lack their left input.
	subqueries []*algebra.Rel
	// misfit is set if the choices led to something ill-formed.
	misfit bool
}

func newBuilder(s *subject) *builder {
	return &builder{
		subject: s, columns: &algebra.Columns{},
		rels: map[string]*algebra.Rel{}, lists: map[string]algebra.List{}, scalars: map[string]*algebra.Scalar{},
	}
}

// place says what may stand at some place in a tree.
type place struct {
	// pattern is nil where anything may.
	pattern *dsl.Tree
	// like, if set, is a tree whose columns this one must expose, as the inputs of a set operator do.
	like *algebra.Rel
	// outer is the columns of the enclosing queries.
	outer algebra.List
	// depth is how many levels of operators may be added to what the pattern demands.
	depth int
	// top is set for the root.
	top bool
}

// The parts of a node's gene: its subscripts come first, then its inputs.
const firstInput = algebra.MaxSubscripts

// freeOperators are those that fill a pattern's names.
var freeOperators = []*algebra.Op{
	algebra.Select, algebra.Select, algebra.Select, algebra.Project, algebra.Project, algebra.Project,
	algebra.Distinct, algebra.Distinct, algebra.Distinct, algebra.UnionAll, algebra.UnionAll, algebra.UnionAll,
	algebra.Join, algebra.Join, algebra.LeftJoin, algebra.LeftJoin, algebra.FullJoin, algebra.SemiJoin, algebra.AntiJoin,
	algebra.Aggregate, algebra.Aggregate, algebra.Aggregate, algebra.GroupingSets, algebra.Window, algebra.Sort, algebra.Limit,
	algebra.Values, algebra.Empty, algebra.Intersect, algebra.IntersectAll, algebra.Except, algebra.ExceptAll, algebra.Divide,
	algebra.Apply, algebra.ApplyLeft, algebra.ApplySemi, algebra.ApplyAnti, algebra.ApplyScalar, algebra.ApplyExists, algebra.ApplyAny,
}

// variable gives the name that a pattern is, or "" if it demands an operator or a literal.
func variable(pattern *dsl.Tree) string {
	if pattern == nil {
		return "_"
	}
	if pattern.SQL != nil {
		return words.LoneHole(pattern.SQL)
	}
	word := pattern.Word()
	if op := algebra.Lookup(word); pattern.Label != nil || op != nil && op.Arity == 0 || literal(pattern) != nil {
		return ""
	}
	return word
}

func sqlPattern(text string) *dsl.Tree { return &dsl.Tree{SQL: &dsl.Quoted{Text: text}} }

// head picks one of the operators that a pattern allows.
func head(g *gene, pattern *dsl.Tree) *algebra.Op {
	return algebra.Lookup(among(g, pattern.Heads...).Text)
}

// length picks how long a list is: one of some lengths, or now and then about a number that the rule mentions.
func (b *builder) length(g *gene, lengths ...int) int {
	n := among(g, lengths...)
	if len(b.lengths) > 0 && g.oneIn(4) {
		if long := among(g, b.lengths...); b.stretched == 0 || b.stretched+long <= maxLength/4 {
			b.stretched += long
			return long
		}
	}
	return n
}

// hintedOperator now and then gives an operator that the rule names in a string, and else nil.
func (b *builder) hintedOperator(g *gene, scalar bool) *algebra.Op {
	if len(b.operators) > 0 && g.oneIn(4) {
		if op := among(g, b.operators...); op.Scalar == scalar {
			return op
		}
	}
	return nil
}

func (b *builder) rel(g *gene, at place) *algebra.Rel {
	name := variable(at.pattern)
	if r := b.rels[name]; r != nil {
		return r
	}
	var r *algebra.Rel
	if name == "" {
		if at.pattern.SQL != nil {
			r = b.sqlRel(g, at.pattern.SQL.Text, at)
		} else {
			r = b.node(g, head(g, at.pattern), at)
		}
		if at.pattern.Label != nil {
			name = at.pattern.Label.Text
		}
	} else {
		at.pattern = nil
		r = b.anyRel(g, at)
	}
	if at.like != nil && !r.ColumnSet().Equal(at.like.ColumnSet()) {
		r = algebra.New(algebra.Project, algebra.Subs{b.conform(g.part(2), at.like.Columns(), r, at.outer)}, r)
	}
	if name != "" && name != "_" {
		b.rels[name] = r
	}
	return r
}

func (b *builder) anyRel(g *gene, at place) *algebra.Rel {
	plain, op := g.pick(5) < 3 || at.depth <= 0, among(g, freeOperators...)
	if hinted := b.hintedOperator(g, false); at.depth > 0 && slices.Contains(freeOperators, hinted) {
		plain, op = false, hinted
	}
	at.depth--
	switch {
	case at.like == nil && len(b.names) > 0 && g.oneIn(2):
		op = algebra.WithScan
	case at.like != nil && needsOwnBuilder(at.like.Op):
		at.like = nil
		return b.anyRel(g, at)
	case at.like == nil && plain:
		op = among(g, algebra.Scan, algebra.Scan, algebra.Global)
	case at.like != nil && g.oneIn(4):
		at.like = nil // a tree of its own, to be renamed
		return b.anyRel(g, at)
	case at.like != nil && (plain || !keepsColumns(op) && op.Arity != 0):
		// Each step goes down in the likeness or in depth, so building ends.
		for keepsColumns(at.like.Op) && at.depth < 0 {
			at.like = at.like.Inputs[0]
		}
		op = at.like.Op
	}
	return b.node(g, op, at)
}

// keepsColumns reports whether an operator exposes just the columns of its first input.
func keepsColumns(op *algebra.Op) bool {
	return op.IsSetOperator() || slices.Contains([]*algebra.Op{
		algebra.Select, algebra.Distinct, algebra.Sort, algebra.Limit,
		algebra.SemiJoin, algebra.AntiJoin, algebra.ApplySemi, algebra.ApplyAnti,
	}, op)
}

// node builds a node of an operator. Where it must be like a node of the same operator, it takes over the subscripts
// that make that node's columns, and its inputs are like that node's.
func (b *builder) node(g *gene, op *algebra.Op, at place) *algebra.Rel {
	if op == algebra.Scan || op == algebra.Global || op == algebra.Group {
		return b.stored(g, op, at.like)
	}
	if needsOwnBuilder(op) {
		return b.special(g, op, at)
	}
	twin := at.like != nil && at.like.Op == op && !keepsColumns(op)
	node := &algebra.Rel{Op: op, Inputs: b.inputs(g, op, at, twin)}
	for i, sub := range op.Subscripts {
		name := "_"
		if at.pattern != nil && i < len(at.pattern.Subscripts) {
			name = at.pattern.Subscripts[i].Text
		}
		list, bound := b.lists[name]
		switch quoted := words.SQL(dsl.Expr{Text: name}); {
		case bound:
		case quoted != nil:
			list, name = b.sqlCondition(g.part(i), quoted.Text, node), "_"
		case twin && (sub.Role != algebra.Predicate && op != algebra.Values || op == algebra.Divide):
			list = at.like.Subs[i]
		default:
			list = b.subscript(g.part(i), node, i, at)
		}
		if node.Subs[i] = list; name != "_" {
			b.lists[name] = list
		}
	}
	if op == algebra.Values && slices.ContainsFunc(node.Subs[1], func(x *algebra.Scalar) bool { return len(x.Args) != len(node.Subs[0]) }) {
		b.misfit = true
	}
	return node.Finish()
}

// inputPatterns gives a pattern, or nil, for each of a node's inputs or arguments. Those of xs... are named xs.0,
// xs.1 and so on, and there are as many as count asks for in all.
func inputPatterns(pattern *dsl.Tree, count int) []*dsl.Tree {
	if pattern == nil || !pattern.Applied {
		return make([]*dsl.Tree, count)
	}
	var patterns []*dsl.Tree
	for _, input := range pattern.Inputs {
		if !input.Spread {
			patterns = append(patterns, input.Tree)
			continue
		}
		for i := 0; len(patterns) < count; i++ {
			name := input.Tree.Word()
			if name != "_" {
				name += "." + strconv.Itoa(i)
			}
			patterns = append(patterns, &dsl.Tree{Heads: []dsl.Name{{Text: name}}})
		}
	}
	return patterns
}

func (b *builder) inputs(g *gene, op *algebra.Op, at place, twin bool) []*algebra.Rel {
	count := op.Arity
	if count == algebra.Variadic {
		count = b.length(g, 2, 2, 3)
	}
	patterns := inputPatterns(at.pattern, count)
	inputs := make([]*algebra.Rel, len(patterns))
	if op == algebra.UnionAll && at.like == nil && g.oneIn(3) && b.fragments(g, patterns, inputs) {
		return inputs
	}
	for i, pattern := range patterns {
		below := place{pattern: pattern, outer: at.outer, depth: at.depth}
		if len(patterns) > 3 {
			below.depth = min(at.depth, 1)
		}
		switch {
		case twin:
			below.like = at.like.Inputs[i]
		case i == 0 && keepsColumns(op):
			if below.like = at.like; at.like != nil && at.like.Op == op {
				below.like = at.like.Inputs[0]
			}
		case i > 0 && op.IsSetOperator():
			below.like = inputs[0]
		}
		if i == 1 && op.IsDependent() {
			below.outer = slices.Concat(at.outer, inputs[0].Columns())
		}
		inputs[i] = b.rel(g.part(firstInput+i), below)
		if twin || variable(pattern) == "" {
			continue
		}
		if made := b.madeDeterminate(g.part(firstInput+len(patterns)), op, i, inputs[i]); made != inputs[i] {
			if inputs[i] = made; variable(pattern) != "_" {
				b.rels[variable(pattern)] = made
			}
		}
	}
	for _, input := range inputs[min(1, len(inputs)):] {
		b.misfit = b.misfit || !op.IsSetOperator() && input.ColumnSet().Intersects(inputs[0].ColumnSet())
	}
	return inputs
}

// madeDeterminate mostly gives a limit an input in total order, and a scalar subquery an input of one row or none.
func (b *builder) madeDeterminate(g *gene, op *algebra.Op, position int, input *algebra.Rel) *algebra.Rel {
	switch {
	case op == algebra.Limit && !g.oneIn(4):
		return algebra.New(algebra.Sort, algebra.Subs{sortKeys(g, input.Columns(), true)}, input)
	case op != algebra.ApplyScalar || position == 0 || input.HasKey(algebra.ColSet{}) || g.oneIn(6):
		return input
	case g.oneIn(2):
		sorted := algebra.New(algebra.Sort, algebra.Subs{sortKeys(g, input.Columns(), true)}, input)
		return algebra.New(algebra.Limit, algebra.Subs{{algebra.Int(1)}}, sorted)
	}
	return algebra.New(algebra.Aggregate, algebra.Subs{nil, b.aggregates(g.part(0), 1, input.Columns(), nil)}, input)
}

// source gives a new use of a table. Some are related to the one before, as the tables of a query are.
func (b *builder) source(g *gene, eligible func(*algebra.Table) bool) *algebra.Source {
	if b.repeats && len(b.sources) > 0 && g.oneIn(2) {
		if again := among(g, b.sources...); eligible(again.Table) {
			return again
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(b.schema.ordinary), func(t *algebra.Table) bool { return !eligible(t) })
	if g.oneIn(3) && len(b.sources) > 0 {
		last := b.sources[len(b.sources)-1].Table
		related := slices.DeleteFunc(slices.Clone(candidates), func(t *algebra.Table) bool { return !refers(t, last) && !refers(last, t) })
		if len(related) > 0 {
			candidates = related
		}
	}
	t := among(g, candidates...)
	if b.featured != nil && eligible(b.featured) && !g.oneIn(4) {
		t = b.featured
	}
	alias := t.Name
	if slices.ContainsFunc(b.sources, func(s *algebra.Source) bool { return s.Table == t }) {
		alias += "_" + strconv.Itoa(len(b.sources)+1)
	}
	source := algebra.NewSource(b.columns, t, alias)
	b.sources = append(b.sources, source)
	return source
}

func refers(child, parent *algebra.Table) bool {
	return slices.ContainsFunc(child.ForeignKeys, func(key algebra.ForeignKey) bool { return key.Target == parent })
}

// stored reads a table or a fragment: if it can, one with the columns of like.
func (b *builder) stored(g *gene, op *algebra.Op, like *algebra.Rel) *algebra.Rel {
	for like != nil && keepsColumns(like.Op) {
		like = like.Inputs[0]
	}
	var source *algebra.Source
	if like != nil && like.Source != nil {
		source = like.Source
	} else {
		source = b.source(g, func(*algebra.Table) bool { return true })
	}
	if op == algebra.Scan {
		scans := make([]*algebra.Rel, 0, len(source.Table.Fragments))
		for _, f := range source.Table.Fragments {
			if scan := algebra.NewScan(source, f); like == nil || like.Source == nil || scan.ColumnSet().Equal(like.ColumnSet()) {
				scans = append(scans, scan)
			}
		}
		if len(scans) > 0 {
			return among(g, scans...)
		}
	}
	switch whole := algebra.NewGlobal(source); {
	case like != nil && like.Source != nil:
		return whole.Restrict(like.Columns())
	case b.repeats:
		return whole
	case len(source.Table.Slices) > 1 && g.oneIn(2): // such a table is never narrowed to less than its key
		key := source.Refs(source.Table.Keys[0])
		return whole.Restrict(slices.Concat(key, someOf(g, whole.Columns().Filter(func(c *algebra.Scalar) bool { return !key.Has(c) }), 1)))
	case len(source.Table.Slices) == 1 && g.oneIn(4):
		return whole.Restrict(someOf(g, whole.Columns(), 1+g.pick(2)))
	default:
		return whole
	}
}

// fragments fills the inputs of a union with different fragments of one slice, if the patterns allow anything.
func (b *builder) fragments(g *gene, patterns []*dsl.Tree, inputs []*algebra.Rel) bool {
	if slices.ContainsFunc(patterns, func(p *dsl.Tree) bool { return variable(p) == "" || b.rels[variable(p)] != nil }) || len(inputs) > 3 {
		return false
	}
	cut := func(t *algebra.Table) []*algebra.Fragment { return t.Slices[len(t.Slices)-1].Fragments }
	isCut := func(t *algebra.Table) bool { return len(t.Slices) > 0 && len(cut(t)) >= len(inputs) }
	if !slices.ContainsFunc(b.schema.ordinary, isCut) {
		return false
	}
	source := b.source(g, isCut)
	parts := cut(source.Table)
	first := g.pick(len(parts))
	for i, pattern := range patterns {
		inputs[i] = algebra.NewScan(source, parts[(first+i)%len(parts)])
		if name := variable(pattern); name != "_" {
			b.rels[name] = inputs[i]
		}
	}
	return true
}
