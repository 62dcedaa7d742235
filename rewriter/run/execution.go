package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/plan"
)

// Execution is a plan on its way. It belongs to one goroutine. After an error, all that is left to do is to close it.
type Execution struct {
	Plan  *plan.Plan
	Steps []*Step

	runner        *Runner
	query         *algebra.Query
	cutter        *cutter
	replans       []Replan
	started       time.Time
	shippedBefore plan.Traffic
	sessions      map[string]*session
	// wanted has the settings that bear on the query, and locale their values. Zone is nil if we do not know it by name.
	wanted    algebra.Dependence
	locale    algebra.Locale
	zone      *time.Location
	mayReplan bool
	// hasty says that steps which need no locale may begin before it is known, and owing which sites have yet to give theirs.
	hasty bool
	owing []*session
	// patience, if it is not 0, is how long a site may take to accept a connection.
	patience time.Duration
	// outcomes has one for each step, nil until it has run.
	outcomes []*outcome
	// printing guards the plan's tree, which derives its properties as it is read.
	printing sync.Mutex
}

// Measure is what a step was seen to do.
type Measure struct {
	// Rows and Bytes are what it returned. Bytes counts the values as text, and one more for each.
	Rows, Bytes int64
	// Requests is how often the statement ran: once, or once for each batch of keys.
	Requests int
	// Elapsed is the time taken to store its inputs at its site, to run it, and to read its rows.
	Elapsed time.Duration
}

type outcome struct {
	Measure
	rows *spool
	// fragment stands for the rows in later plans.
	fragment *algebra.Fragment
}

// Start cuts a plan into steps, connects to the sites that have one, and checks that the plan suits them. It reaches
// another site only to ask for its partitions, or for a locale that those do not give.
func (r *Runner) Start(ctx context.Context, p *plan.Plan) (*Execution, error) {
	return r.start(ctx, p, p.Query, 0, false)
}

func (r *Runner) start(ctx context.Context, p *plan.Plan, q *algebra.Query, patience time.Duration, hasty bool) (*Execution, error) {
	if len(p.Query.Params) > 0 {
		return nil, errors.New("the parameter $1 has no value")
	}
	k := newCutter(r.catalog.Network.Via, freePrefix(p.Query.Root))
	k.measuring = r.Reoptimize > 0
	if err := k.cut(p); err != nil {
		return nil, err
	}
	x := &Execution{
		Plan: p, Steps: k.steps, runner: r, query: q, cutter: k, patience: patience, started: time.Now(),
		sessions: map[string]*session{}, outcomes: make([]*outcome, len(k.steps)),
		wanted: wantedSettings(q), mayReplan: q != p.Query && !isWritten(q),
	}
	// A zone is set before the first step, and any step may be printed with the bounds of a partition.
	x.hasty = hasty && x.wanted&algebra.OnTimeZone == 0 && cutsDependOn(q.Root) == 0
	err := r.checkPartitions(ctx, q.Root)
	if err == nil {
		err = x.connect(ctx, k.steps)
	}
	if err == nil && x.owing == nil {
		err = x.confirm(ctx, nil)
	}
	if err != nil {
		x.Close()
		return nil, err
	}
	return x, nil
}

// connect opens a session with each site of some steps that has none.
func (x *Execution) connect(ctx context.Context, steps []*Step) (err error) {
	var sessions []*session
	for _, step := range steps {
		if step.routes != nil {
			continue
		} else if s := x.sessions[step.Site]; s != nil {
			s.several = true
			continue
		}
		s := &session{
			site: x.runner.catalog.Site(step.Site), first: step.Number, several: step.Keys != nil || x.cutter.measuring,
			loaded: map[string]bool{}, forms: map[*algebra.Fragment][]sqlgen.Form{},
		}
		x.sessions[step.Site], sessions = s, append(sessions, s)
	}
	var connecting sync.WaitGroup
	failures, owes := make([]error, len(sessions)), make([]bool, len(sessions))
	for i, s := range sessions {
		objects := objectsAt(s.site.Name, steps)
		connecting.Go(func() {
			if failures[i] = x.runner.connect(ctx, s, x.patience); failures[i] != nil {
				return
			}
			var err error
			if asker, can := s.conn.(localeAsker); can && x.hasty && x.runner.lacksLocale(s.site.Name, x.wanted) {
				asker.AskLocale()
				owes[i] = true
			} else {
				err = x.runner.askLocale(ctx, s.site.Name, s.conn, x.wanted)
			}
			if err = cmp.Or(err, x.askObjects(ctx, s, objects)); err != nil {
				failures[i] = &Error{Site: s.site.Name, Step: s.first, Err: err}
			}
			s.engine.Store(new(x.runner.knowledge().Engine(s.site, algebra.NewLocale("", "", ""))))
		})
	}
	connecting.Wait()
	for i, s := range slices.Backward(sessions) {
		if failures[i] != nil {
			err = failures[i]
			x.runner.leave(s)
			delete(x.sessions, s.site.Name)
		} else if owes[i] {
			x.owing = slices.Insert(x.owing, 0, s)
		}
	}
	if err != nil {
		return err
	}
	return x.shareHosts(ctx, steps)
}

// Run runs one of the steps, after any that it needs and that have not run. It runs no step twice.
func (x *Execution) Run(ctx context.Context, step *Step) (Measure, error) {
	if x.outcomes[step.Number-1] == nil {
		for _, needed := range step.needs() {
			if _, err := x.Run(ctx, needed); err != nil {
				return Measure{}, err
			}
		}
		if err := x.perform(ctx, step); err != nil {
			return Measure{}, err
		}
	}
	return x.outcomes[step.Number-1].Measure, nil
}

// Rows gives emit the rows of a step that has run.
func (x *Execution) Rows(step *Step, emit site.Emit) error {
	if done := x.outcomes[step.Number-1]; done != nil && done.rows != nil {
		return step.withoutBlanks(done.rows.read)(emit)
	}
	return fmt.Errorf("step %d has no rows to give", step.Number)
}

// Close releases the sites, which drops their temporary tables. A [Result] stays usable.
func (x *Execution) Close() {
	var closing sync.WaitGroup
	for _, s := range x.sessions {
		closing.Go(func() { x.runner.leave(s) })
	}
	closing.Wait()
	clear(x.sessions)
	for _, done := range x.outcomes {
		if done != nil {
			done.rows.close()
		}
	}
}

// perform runs a step whose inputs have run.
func (x *Execution) perform(ctx context.Context, step *Step) error {
	inputs, rows := map[*Step]*spool{}, newSpool(len(step.Table.Columns))
	for _, input := range step.Inputs {
		inputs[input] = x.outcomes[input.Number-1].rows
	}
	err := x.performInto(ctx, step, inputs, rows)
	if err != nil {
		rows.close()
	}
	return err
}

// performInto runs a step over the rows of some of its inputs. It takes any other for empty.
func (x *Execution) performInto(ctx context.Context, step *Step, inputs map[*Step]*spool, rows *spool) (err error) {
	defer func() {
		// This goroutine may be one that no caller can guard.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
		if err != nil {
			err = &Error{Site: step.Site, Step: step.Number, Err: err}
		}
	}()
	done, start := &outcome{rows: rows}, time.Now()
	if routes, s := step.routes, x.sessions[step.Site]; routes != nil {
		done.Requests, err = 1, forward(ctx, routes, inputs, rows)
	} else {
		err = s.use(ctx, step, func() (err error) {
			start = time.Now()
			done.Requests, err = x.request(ctx, s, step, inputs, rows)
			return err
		})
	}
	if err == nil {
		done.Rows, done.Bytes, done.Elapsed = rows.rows, rows.bytes, time.Since(start)
		x.outcomes[step.Number-1] = done
		rows.finish()
	}
	return err
}

// request has a site run a step's statement, and says how often it did.
func (x *Execution) request(ctx context.Context, s *session, step *Step, inputs map[*Step]*spool, rows *spool) (requests int, err error) {
	defer x.runner.watch(step.Site, step.Number)()
	if err := s.findForms(ctx, step); err != nil {
		return 0, err
	}
	tables, err := x.provide(ctx, s, step, inputs)
	if err != nil {
		return 0, err
	}
	if err := s.advise(ctx, step); err != nil {
		return 0, err
	}
	err = x.eachBatch(step, func(keys []algebra.List) error {
		sql, err := x.statement(s, step, tables, keys)
		if err != nil {
			return err
		}
		requests++
		return s.query(ctx, step, sql, func(row []algebra.Datum) error { return rows.add(ctx, row) })
	})
	return requests, err
}

// eachBatch calls ask once for a step with no parameters, and else for each batch of the keys that are not NULL.
func (x *Execution) eachBatch(step *Step, ask func(keys []algebra.List) error) error {
	if step.Keys == nil {
		return ask(nil)
	}
	// Several columns make a chain of ORs, and SQLite limits an expression's depth.
	size := 2000
	if len(step.sought) > 1 {
		size = 200
	}
	var batch []algebra.List
	err := x.Rows(step.Keys, func(row []algebra.Datum) error {
		if slices.ContainsFunc(row, func(d algebra.Datum) bool { return d.Null }) {
			return nil
		}
		key := make(algebra.List, len(row))
		for i, d := range row {
			key[i] = algebra.NewConst(step.Keys.Table.Columns[i].Type, d)
		}
		if batch = append(batch, key); len(batch) < size {
			return nil
		}
		full := batch
		batch = nil
		return ask(full)
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return ask(batch)
}

// statement prints a step for its site.
func (x *Execution) statement(s *session, step *Step, tables map[*Step]sqlgen.Table, keys []algebra.List) (string, error) {
	options := s.options()
	if x.wanted&algebra.OnTimeZone == 0 {
		options.Now = x.started
	} else if x.zone != nil {
		options.Now, options.TimeZone = x.started, x.zone
	}
	x.printing.Lock()
	defer x.printing.Unlock()
	return step.print(options, x.runner.throughParents(step, step.root), tables, keys)
}
