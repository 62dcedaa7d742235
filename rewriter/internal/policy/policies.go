package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rules"
)

// Policies are those of a set of rules, over one catalog. They are safe to share between goroutines.
type Policies struct {
	set     *rules.Set
	catalog *catalog.Catalog
	model   *costfns.Model
	// covered has a *cover, or nil, for each table and each stand-in; exposed says of each view whether it must be written out.
	covered, exposed sync.Map
}

// cover is the policies of one table, those that mask columns first, so that the others see the true values.
type cover struct {
	table, standIn *algebra.Table
	policies       []*rules.Rule
}

// New tries the policies on each table, and gives nil if there are none.
func New(set *rules.Set, c *catalog.Catalog, model *costfns.Model) (p *Policies, err error) {
	defer formula.Recover(&err)
	if len(set.Policies) == 0 {
		return nil, nil
	}
	p = &Policies{set: set, catalog: c, model: model}
	for _, t := range c.Tables {
		p.coverOf(t)
	}
	return p, nil
}

// Refuse gives an error that names the policies.
func (p *Policies) Refuse(err error) error {
	if p == nil || err == nil {
		return err
	}
	names := make([]string, len(p.set.Policies))
	for i, policy := range p.set.Policies {
		names[i] = policy.Name
	}
	prefix := "the policy " + names[0] + " cannot be applied: "
	if len(names) > 1 {
		prefix = "the policies " + strings.Join(names, ", ") + " cannot be applied: "
	}
	var placed *diag.Error
	if !errors.As(err, &placed) {
		return fmt.Errorf("%s%w", prefix, err)
	}
	named := *placed
	named.Message = prefix + strings.TrimPrefix(placed.Message, prefix)
	return &named
}

func (p *Policies) machine(columns *algebra.Columns) *rules.Machine {
	return p.set.NewMachine(columns, p.model.NewEstimator())
}

// coverOf gives nil for a table that has no policy.
func (p *Policies) coverOf(t *algebra.Table) *cover {
	if known, found := p.covered.Load(t); found {
		return known.(*cover)
	}
	c := &cover{table: t, standIn: standInFor(t)}
	var masking, others []*rules.Rule
	for _, policy := range p.set.Policies {
		columns := &algebra.Columns{}
		body := p.machine(columns).Fire(policy, algebra.NewGlobal(algebra.NewSource(columns, t, t.Name)))
		if body == nil {
			continue
		}
		f := asFilter(body, t)
		if c.standIn.Keys, c.standIn.NotNull = f.keeps(c.standIn.Keys, c.standIn.NotNull); f.source == nil || !f.masked.IsEmpty() {
			masking = append(masking, policy)
		} else {
			others = append(others, policy)
		}
	}
	if c.policies = slices.Concat(masking, others); len(c.policies) == 0 {
		c = nil
	} else {
		p.covered.Store(c.standIn, c)
	}
	known, _ := p.covered.LoadOrStore(t, c)
	return known.(*cover)
}

// standInFor gives a table that has t's name, columns, keys and sites, and nothing else that is known of t.
func standInFor(t *algebra.Table) *algebra.Table {
	standIn := &algebra.Table{Schema: t.Schema, Name: t.Name, Columns: t.Columns, Collations: t.Collations, Keys: t.Keys, NotNull: t.NotNull}
	standIn.Statistics = algebra.NoStatistics(len(t.Columns))
	whole := &algebra.Fragment{Name: t.Name, Table: standIn, Statistics: standIn.Statistics}
	for i := range t.Columns {
		whole.Columns = append(whole.Columns, i)
	}
	if len(t.Fragments) > 0 {
		whole.Sites, whole.StoredAs, whole.Indexes = t.Fragments[0].Sites, t.Fragments[0].StoredAs, t.Fragments[0].Indexes
	}
	standIn.Fragments = []*algebra.Fragment{whole}
	standIn.Slices = []algebra.Slice{{Columns: whole.Columns, Fragments: standIn.Fragments}}
	return standIn
}

// standingIn gives the cover of a use of a stand-in, and nil for any other use.
func (p *Policies) standingIn(use *algebra.Source) *cover {
	if known, found := p.covered.Load(use.Table); found && known.(*cover) != nil && known.(*cover).standIn == use.Table {
		return known.(*cover)
	}
	return nil
}

// Schema gives a schema with stand-ins. With no policies it is the one given.
func (p *Policies) Schema(under sql.Schema) sql.Schema {
	if p == nil {
		return under
	}
	return schema{Schema: under, policies: p}
}

type schema struct {
	sql.Schema
	policies *Policies
	// open has the tables whose policies are being written out, and expandsAll says that every view is.
	open       []*algebra.Table
	expandsAll bool
}

func (s schema) Declarations() *sql.Declarations { return s.policies.catalog.Declarations() }

func (s schema) Table(schemaName, name string) *algebra.Table {
	t := s.Schema.Table(schemaName, name)
	switch {
	case t == nil || slices.Contains(s.open, t):
		return t
	case t.IsView:
		// One that has rights of its own stays, for Check to refuse.
		if view := s.View(schemaName, name); s.expandsAll || !view.Guarded && s.policies.exposes(t) {
			return nil
		}
	case s.policies.coverOf(t) != nil:
		return s.policies.coverOf(t).standIn
	}
	return t
}

// exposes reports whether a view reads a table that has a policy, or may do so.
func (p *Policies) exposes(view *algebra.Table) bool {
	known, found := p.exposed.Load(view)
	if !found {
		q, err := sql.Bind(p.catalog.View(view.Schema, view.Name).Source, schema{Schema: p.catalog, policies: p, expandsAll: true})
		known, _ = p.exposed.LoadOrStore(view, err != nil || p.Covers(q.Root) || p.Check(q.Root) != nil)
	}
	return known.(bool)
}

// Covers reports whether a tree reads or writes a stand-in.
func (p *Policies) Covers(root *algebra.Rel) bool {
	if p == nil {
		return false
	}
	for r := range root.All() {
		if r.Source != nil && p.standingIn(r.Source) != nil || r.Write != nil && p.standingIn(r.Write.Target) != nil {
			return true
		}
	}
	return false
}

// IsPending reports whether a tree is yet to have its policies applied. A part of a plan that is planned again has had them.
func (p *Policies) IsPending(root *algebra.Rel) bool {
	for r := range root.All() {
		if r.Op == algebra.Scan && p.coverOf(r.Source.Table) != nil {
			return false
		}
	}
	return true
}

// Check finds a way by which a tree could read a table past its policy.
func (p *Policies) Check(root *algebra.Rel) error {
	if p == nil {
		return nil
	}
	for r := range root.All() {
		switch use := r.Source; {
		case use == nil:
		case use.Table.IsView && p.exposes(use.Table):
			return refusal("the view %s has rights or a barrier of its own, so its query cannot take its place", use.Table.Name)
		case !use.Table.IsView && p.standingIn(use) == nil && p.coverOf(use.Table) != nil:
			return refusal("a tree or a saved plan reads %s itself; give the query in SQL", use.Table.Name)
		}
		if name := p.findCall(slices.Concat(r.Subs[:]...)); name != "" {
			return refusal("the function %s may read any table; only PostgreSQL's own and those declared IMMUTABLE are trusted", name)
		}
	}
	return nil
}

// findCall names a function that may read tables, be it called or the one that does a cast.
func (p *Policies) findCall(xs algebra.List) string {
	for _, x := range xs {
		name := ""
		if (x.Op == algebra.Call || x.Op == algebra.Agg) && x.MayQuery() {
			name = x.Name
		} else if x.Op == algebra.Cast {
			name = p.catalog.Declarations().QueryingCast(x.Args[0].Type, x.Type)
		}
		if name != "" {
			return name
		} else if name = p.findCall(x.Args); name != "" {
			return name
		}
	}
	return ""
}
