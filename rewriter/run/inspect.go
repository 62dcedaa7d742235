package run

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/internal/sites"
)

// A plan is made from what is known of the sites, and checked against what they say once they are reached. Each is
// asked only what the query needs, and only once.

// misfit says that a plan does not suit the sites as they are. Another may.
type misfit struct{ error }

func (m misfit) Unwrap() error { return m.error }

// knowledge gives what is known by now.
func (r *Runner) knowledge() sites.Knowledge {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return sites.Knowledge{Catalog: r.catalog, Reports: r.reports, Running: true, Once: r.BoundSearch}
}

// learn changes a site's report, in a copy, since others may be planning with the old one.
func (r *Runner) learn(name string, change func(*sites.Report)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	report, known := r.reports[name]
	if !known {
		report.Locale = algebra.NewLocale("", "", "")
	}
	change(&report)
	r.reports = maps.Clone(r.reports)
	r.reports[name] = report
}

// wantedSettings gives those that bear on a query's rows, on which fragments it reads, or on how its values are shown.
func wantedSettings(q *algebra.Query) algebra.Dependence {
	wanted := sites.DependsOn(q.Root) | cutsDependOn(q.Root)
	for _, output := range q.Output {
		if output.Column.Type.Kind == algebra.KindOther || output.Column.Type.Kind == algebra.KindUnknown {
			wanted |= algebra.OnTimeZone
		}
	}
	return wanted
}

func cutsDependOn(root *algebra.Rel) (d algebra.Dependence) {
	for _, t := range sites.Tables(root) {
		for _, f := range t.Fragments {
			d |= f.Where.DependsOn()
		}
	}
	return d
}

// localeAsker is a [site.Inspector] that can run a query while its locale is on its way.
type localeAsker interface{ AskLocale() }

// lacksLocale reports whether a site has yet to be asked for some settings.
func (r *Runner) lacksLocale(name string, wanted algebra.Dependence) bool {
	report, reached := r.knowledge().Reports[name]
	return wanted&(algebra.OnCollation|algebra.OnCType) != 0 && (!reached || report.Locale.Unknown()&wanted != 0)
}

// askLocale learns some settings of a site. The time zone comes with the connection.
func (r *Runner) askLocale(ctx context.Context, name string, conn site.Conn, wanted algebra.Dependence) (err error) {
	inspector, inspects := conn.(site.Inspector)
	zoned, isZoned := conn.(site.Zoned)
	_, reached := r.knowledge().Reports[name]
	var locale algebra.Locale
	switch {
	case inspects && r.lacksLocale(name, wanted):
		locale, err = inspector.Locale(ctx)
	case isZoned && !reached:
		locale = algebra.NewLocale("", "", zoned.TimeZone())
	default:
		return nil
	}
	if err == nil {
		r.learn(name, func(report *sites.Report) { report.Locale = locale })
	}
	return err
}

// askObjects learns which of the schema's own types and functions a site lacks, of those that its steps use.
func (x *Execution) askObjects(ctx context.Context, s *session, objects []site.Object) error {
	inspector, inspects := s.conn.(site.Inspector)
	objects = slices.DeleteFunc(objects, func(o site.Object) bool {
		_, asked := x.runner.asked.Load([2]string{s.site.Name, o.Name})
		return asked
	})
	if !inspects || len(objects) == 0 || len(x.runner.catalog.Sites) == 1 {
		return nil
	}
	lacked, err := inspector.Lacks(ctx, objects)
	if err != nil {
		return err
	}
	x.runner.learn(s.site.Name, func(report *sites.Report) {
		for _, o := range lacked {
			report.Lacks = slices.Compact(slices.Sorted(slices.Values(append(slices.Clip(report.Lacks), o.Name))))
		}
	})
	for _, o := range objects {
		x.runner.asked.Store([2]string{s.site.Name, o.Name}, true)
	}
	return nil
}

// objectsAt lists what the steps at a site use that is not built in.
func objectsAt(name string, steps []*Step) []site.Object {
	found := map[string]site.Object{}
	var visit func(x *algebra.Scalar)
	typed := func(t algebra.Type) {
		if c := t.Collation(); c.Name != "" && !c.IsBytewise() {
			found[c.Name] = site.Object{Name: c.Name}
		}
		if entry := t.Entry(); t.Kind == algebra.KindOther && (entry.Declared || entry.Extension != "" || !t.IsDeclared()) {
			name, _, _ := strings.Cut(strings.TrimSuffix(t.Name, "[]"), "(")
			if _, seen := found[name]; !seen || t.Labels() != nil {
				found[name] = site.Object{Name: name, Type: t}
			}
		}
	}
	visit = func(x *algebra.Scalar) {
		if x.Op == algebra.Call || x.Op == algebra.Agg {
			if called := x.Signature(); called == nil || called.Declared {
				found[x.Name] = site.Object{Name: x.Name}
			}
		}
		typed(x.Type)
		for _, arg := range x.Args {
			visit(arg)
		}
	}
	for _, step := range steps {
		if step.Site != name {
			continue
		}
		step.walk(step.root, func(r *algebra.Rel) {
			for _, x := range slices.Concat(r.Subs[:]...) {
				visit(x)
			}
		})
		for _, input := range step.Inputs {
			for _, c := range input.Table.Columns {
				typed(c.Type)
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b site.Object) int { return strings.Compare(a.Name, b.Name) })
}

// confirm checks the plan against what its sites say of themselves, once those that owe their locale have given it.
// Watched names those whose wait is reported already.
func (x *Execution) confirm(ctx context.Context, watched map[string]bool) error {
	owing := x.owing
	x.owing = nil
	for _, s := range owing {
		end := func() {}
		if !watched[s.site.Name] {
			end = x.runner.watch(s.site.Name, s.first)
		}
		err := x.runner.askLocale(ctx, s.site.Name, s.conn, x.wanted)
		if end(); err != nil {
			return &Error{Site: s.site.Name, Step: s.first, Err: err}
		}
	}
	x.printing.Lock()
	defer x.printing.Unlock()
	if err := x.settle(ctx, x.query); err != nil {
		return err
	}
	return x.fit(x.Steps)
}

// settle fixes the locale of the query that a plan answers, once the plan's sites have been asked for theirs.
func (x *Execution) settle(ctx context.Context, q *algebra.Query) error {
	known := x.runner.knowledge()
	locale, err := known.Locale(q.Root)
	// If the plan reads no server, one that it passes over has to say.
	for _, s := range known.Holders(x.runner.catalog.Tables) {
		if _, reached := known.Reports[s.Name]; err != nil || locale.Unknown()&x.wanted == 0 {
			break
		} else if !reached || known.Reports[s.Name].Locale.Unknown()&x.wanted != 0 {
			_ = x.runner.visit(ctx, s, func(conn site.Conn) error { return x.runner.askLocale(ctx, s.Name, conn, x.wanted) }) // the next may
			known = x.runner.knowledge()
			locale, err = known.Locale(q.Root)
		}
	}
	planned := x.Plan.Locale
	switch changed := planned.Differs(locale) & x.wanted; {
	case err != nil:
		return err
	case locale.Unknown()&sites.DependsOn(q.Root) != 0:
		return errors.New("the answer depends on the servers' collation or time zone, and none of them says what it is; state that in the catalog")
	case changed&^planned.Unknown()&^algebra.OnTimeZone != 0:
		return misfit{errors.New("the plan was made for another collation than its sites have")}
	case x.mayReplan && changed&cutsDependOn(q.Root) == algebra.OnCollation && locale.Collation == "":
		return misfit{errors.New("the plan may read fragments that it need not")}
	}
	x.locale = locale
	if locale.TimeZone != algebra.UnknownSetting {
		x.zone, _ = time.LoadLocation(locale.TimeZone) // nil leaves the clock to the servers
	}
	return nil
}

// fit checks that each of some steps can run at its site, and readies the sessions.
func (x *Execution) fit(steps []*Step) (err error) {
	known := x.runner.knowledge()
	for _, step := range steps {
		if step.routes != nil {
			continue
		}
		s := x.sessions[step.Site]
		engine := known.Engine(s.site, x.locale)
		s.engine.Store(&engine)
		if zoned, ok := s.conn.(site.Zoned); ok && x.wanted&^x.locale.Unknown()&algebra.OnTimeZone != 0 {
			zoned.SetTimeZone(x.locale.Spelt().TimeZone)
		}
		var refusal error
		if len(step.Inputs) > 0 && known.Reports[step.Site].ReadOnly {
			refusal = errors.New("it takes no temporary tables")
		}
		var misplaced error
		step.walk(step.root, func(r *algebra.Rel) {
			refusal, misplaced = cmp.Or(refusal, engine.Check(r)), cmp.Or(misplaced, x.checkBounds(known, step, r.Fragment))
		})
		if misplaced != nil {
			return misplaced
		}
		if refusal != nil && err == nil {
			err = misfit{&Error{Site: step.Site, Step: step.Number, Err: refusal}}
		}
	}
	return err
}

// blameReadOnly gives a misfit for the failure of a step whose site turns out to take no temporary tables, as a standby does.
func (x *Execution) blameReadOnly(ctx context.Context, err error) error {
	var failure *Error
	if !errors.As(err, &failure) || ctx.Err() != nil || errors.As(err, new(misfit)) ||
		!slices.ContainsFunc(x.Steps, func(s *Step) bool { return s.Number == failure.Step && len(s.Inputs) > 0 }) {
		return err
	}
	s := x.runner.catalog.Site(failure.Site)
	probe := site.Table{Name: []string{"_probe"}, Temporary: true, Columns: []site.Column{{Name: "a", Type: algebra.Integer}}}
	var refusal error
	reached := s.DSN != "" && x.runner.visit(ctx, s, func(conn site.Conn) error {
		begin, _ := conn.Dialect().Statement("begin")
		if err := conn.Exec(ctx, begin); err != nil {
			return err
		}
		refusal = conn.Exec(ctx, probe.Definition(conn.Dialect()))
		return nil
	}) == nil
	if !reached || refusal == nil {
		return err
	}
	x.runner.learn(s.Name, func(report *sites.Report) { report.ReadOnly = true })
	return misfit{err}
}

func (x *Execution) needsLocale(step *Step) bool {
	x.printing.Lock()
	defer x.printing.Unlock()
	return step.has(func(r *algebra.Rel) bool { return r.DependsOn() != 0 })
}
