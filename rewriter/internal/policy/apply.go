package policy

import (
	"fmt"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rules"
)

// application is the state of one statement's. It reports a mistake by a panic with a *diag.Error.
type application struct {
	*Policies
	query   *algebra.Query
	schema  sql.Schema
	machine *rules.Machine
	applied []*rules.Rule
	// moved has the conjuncts that went below a fence, and conditions those of each table that is written or locked.
	moved      map[*algebra.Scalar]bool
	conditions map[*algebra.Source]algebra.List
}

// Apply replaces each stand-in of a query that was read against Schema(under). It lists the policy of each replacement.
func (p *Policies) Apply(q *algebra.Query, under sql.Schema) (root *algebra.Rel, applied []*rules.Rule, err error) {
	defer func() { err = p.Refuse(err) }()
	defer formula.Recover(&err)
	if err := p.Check(q.Root); err != nil || !p.Covers(q.Root) {
		return q.Root, nil, err
	}
	a := &application{
		Policies: p, query: q, schema: under, machine: p.machine(q.Columns),
		moved: map[*algebra.Scalar]bool{}, conditions: map[*algebra.Source]algebra.List{},
	}
	root = a.tree(q.Root, nil, false)
	return root, a.applied, nil
}

func refusal(format string, args ...any) *diag.Error {
	return &diag.Error{Message: fmt.Sprintf(format, args...)}
}

// tree is given the conjuncts that every row of r must pass further up, and whether an outer join may pad those rows.
func (a *application) tree(r *algebra.Rel, above algebra.List, padded bool) *algebra.Rel {
	if r.Write != nil {
		a.checkWrite(r)
	}
	if r.Source != nil {
		switch c := a.standingIn(r.Source); {
		case c == nil:
			return r
		case r.Source.System != nil:
			return a.inPlace(r, c, padded)
		default:
			return a.asSubquery(r, c, above)
		}
	}
	if r.Op == algebra.Select || r.Op == algebra.Join {
		above = slices.Concat(above, r.Subs[0])
	}
	inputs := make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		var passed algebra.List
		if r.Op == algebra.Select || r.Op == algebra.Join || r.Op == algebra.Project || i == 0 && r.Op != algebra.FullJoin && (r.Op.IsJoin() || r.Op.IsDependent()) {
			passed = above
		}
		inputs[i] = a.tree(input, passed, padded || r.Op == algebra.FullJoin || i == 1 && (r.Op == algebra.LeftJoin || r.Op == algebra.ApplyLeft))
	}
	subs := r.Subs
	if r.Op == algebra.Select || r.Op == algebra.Join {
		subs[0] = subs[0].Filter(func(x *algebra.Scalar) bool { return !a.moved[x] })
	}
	if len(a.conditions) > 0 && r.Write == nil {
		subs = a.guarded(r, subs, inputs)
	}
	return r.With(subs, inputs...)
}

// asSubquery gives the policies' rows in the place of a use.
func (a *application) asSubquery(use *algebra.Rel, c *cover, above algebra.List) *algebra.Rel {
	if use.Source.Only {
		panic(refusal("ONLY %s is not supported", c.table.Name))
	}
	r := a.expand(use.Source, c.table, c.policies, nil)
	// A site tests a table's own conditions before it computes a select list, but not those that need a subquery.
	rest, isPlain := belowSelectList(a.query.Root), true
	for node := range r.All() {
		isPlain = isPlain && len(node.Inputs) < 2
	}
	if !isPlain {
		rest = a.query.Root
	}
	if !mayLeak(rest) {
		return r
	}
	safe := above.Within(use.ColumnSet()).Filter(func(x *algebra.Scalar) bool { return !x.Reads().IsEmpty() && isLeakproof(x) })
	for _, x := range safe {
		a.moved[x] = true
	}
	return algebra.New(algebra.Limit, algebra.Subs{nil, {algebra.Int(0)}}, algebra.New(algebra.Select, algebra.Subs{safe}, r))
}

// expand gives a table under some of its policies, with the columns of a use. Open has the tables whose policies read it.
func (a *application) expand(use *algebra.Source, table *algebra.Table, policies []*rules.Rule, open []*algebra.Table) *algebra.Rel {
	body := a.body(policies[0], table, use, open)
	body = a.within(body, table, policies[1:], open)
	items := make(algebra.List, len(use.Columns))
	for i, item := range body.Subs[0] {
		items[i] = algebra.Define(use.Columns[i], item.Body())
	}
	return algebra.New(algebra.Project, algebra.Subs{items}, body.Inputs[0])
}

func (a *application) body(policy *rules.Rule, table *algebra.Table, use *algebra.Source, open []*algebra.Table) *algebra.Rel {
	source := algebra.NewSource(a.query.Columns, table, use.Alias)
	source.Schema = use.Schema
	a.machine.Env().Schema = schema{Schema: a.schema, policies: a.Policies, open: append(slices.Clip(open), table)}
	a.applied = append(a.applied, policy)
	body := a.machine.Fire(policy, algebra.NewGlobal(source))
	if body == nil {
		panic(refusal("the guard of %s holds for %s at one time, and not at another", policy.Name, table.Name))
	}
	return body
}

// within applies the table's later policies to its uses in one policy's query, and those of the other tables there.
func (a *application) within(r *algebra.Rel, table *algebra.Table, later []*rules.Rule, open []*algebra.Table) *algebra.Rel {
	switch use := r.Source; {
	case use == nil:
	case use.Table == table && len(later) > 0:
		return a.expand(use, table, later, open)
	case a.standingIn(use) != nil:
		return a.expand(use, a.standingIn(use).table, a.standingIn(use).policies, append(slices.Clip(open), table))
	default:
		return r
	}
	inputs := make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = a.within(input, table, later, open)
	}
	return r.With(r.Subs, inputs...)
}

// inPlace gives a table that is written or locked, under its policies' conditions.
func (a *application) inPlace(r *algebra.Rel, c *cover, padded bool) *algebra.Rel {
	use := r.Source
	if padded || !a.query.Root.HasEffects() {
		panic(refusal("reading a system column of %s is not supported", c.table.Name))
	}
	for _, policy := range c.policies {
		f := a.filter(policy, c, use)
		f.rows = a.within(f.rows, c.table, nil, nil)
		rows, conditions := f.over(r, use)
		r, a.conditions[use] = rows, append(a.conditions[use], conditions...)
	}
	return r
}

// filter refuses a policy that a write or a lock cannot be put under.
func (a *application) filter(policy *rules.Rule, c *cover, use *algebra.Source) filter {
	f := asFilter(a.body(policy, c.table, use, nil), c.table)
	if f.source == nil {
		panic(refusal("%s is written or locked, and %s is more than a selection of its rows", c.table.Name, policy.Name))
	}
	var masked algebra.ColSet
	for i := range f.masked.IDs() {
		masked.Add(use.Columns[i].ID)
	}
	var reads func(x *algebra.Scalar) bool
	reads = func(x *algebra.Scalar) bool { // RETURNING's old and new are syntax with no arguments
		return x.Reads().Intersects(masked) || x.Op == algebra.Syntax && len(x.Args) == 0 && x.Name != "DEFAULT" || slices.ContainsFunc(x.Args, reads)
	}
	for r := range a.query.Root.All() {
		if !masked.IsEmpty() && slices.ContainsFunc(slices.Concat(r.Subs[:]...), reads) {
			panic(refusal("the statement writes or locks %s, and reads a column that %s masks", c.table.Name, policy.Name))
		}
	}
	return f
}

func (a *application) checkWrite(r *algebra.Rel) {
	c := a.standingIn(r.Write.Target)
	switch {
	case c == nil || r.Op == algebra.Update || r.Op == algebra.Delete:
	case r.Op == algebra.Merge:
		panic(refusal("MERGE into %s is not supported", c.table.Name))
	case r.Write.Excluded != nil:
		panic(refusal("ON CONFLICT DO UPDATE could change a hidden row of %s", c.table.Name))
	default:
		applied := a.applied
		for _, policy := range c.policies {
			a.filter(policy, c, r.Write.Target)
		}
		a.applied = applied
	}
}

// guarded puts each conjunct that could fail for a hidden row of a written or locked table under its policies' conditions.
func (a *application) guarded(r *algebra.Rel, subs algebra.Subs, inputs []*algebra.Rel) algebra.Subs {
	var columns algebra.ColSet
	for _, input := range inputs {
		columns = columns.Union(input.ColumnSet())
	}
	for node := range r.All() {
		use := node.Source
		own := node.ColumnSet()
		if use == nil || a.conditions[use] == nil || !own.Intersects(columns) {
			continue
		}
		if r.Op.IsDependent() && !isSubquery(r.Op) && r.Inputs[1].Outer().Intersects(own) && mayLeak(r.Inputs[1]) {
			panic(refusal("a LATERAL subquery could fail for a hidden row of %s", use.Table.Name))
		}
		if len(r.Op.Subscripts) == 0 || r.Op.Subscripts[0].Role != algebra.Predicate {
			continue
		}
		risky := riskyMarks(r, own)
		subs[0], _ = subs[0].Map(func(x *algebra.Scalar) *algebra.Scalar {
			if !x.Reads().Intersects(risky) && (!x.Reads().Intersects(own.Union(marks(r, own))) || isLeakproof(x)) {
				return x
			} else if !a.conditions[use].Reads().SubsetOf(columns) {
				panic(refusal("a condition could fail for a hidden row of %s", use.Table.Name))
			}
			return algebra.NewScalar(algebra.Case, algebra.NewScalar(algebra.And, a.conditions[use]...), x, algebra.Bool(false))
		})
	}
	return subs
}

// marks gives the columns of the subqueries below r that read some columns, or whose results depend on them.
func marks(r *algebra.Rel, columns algebra.ColSet) algebra.ColSet {
	return subqueryColumns(r, columns, func(*algebra.Rel) bool { return true })
}

// riskyMarks gives those of them that could fail.
func riskyMarks(r *algebra.Rel, columns algebra.ColSet) algebra.ColSet {
	return subqueryColumns(r, columns, func(q *algebra.Rel) bool {
		return mayLeak(q.With(q.Subs, algebra.New(algebra.Empty, algebra.Subs{q.Inputs[0].Columns()}), q.Inputs[1]))
	})
}

func subqueryColumns(r *algebra.Rel, columns algebra.ColSet, keep func(*algebra.Rel) bool) (found algebra.ColSet) {
	for q := range r.All() {
		if isSubquery(q.Op) && q.Inputs[1].Outer().Union(q.Subs[1].Reads()).Intersects(columns) && keep(q) {
			found = found.Union(q.Subs[0].Defined())
		}
	}
	return found
}
