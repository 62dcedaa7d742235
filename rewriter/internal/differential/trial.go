package differential

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/internal/random"
	"github.com/planwright/planwright/rewriter/run"
)

// planner is one configuration at work in one world.
type planner struct {
	config    rewriter.Config
	optimizer *rewriter.Optimizer
	runner    *run.Runner
}

func newPlanner(config rewriter.Config) (*planner, error) {
	o, err := rewriter.New(config)
	if err != nil {
		return nil, err
	}
	runner := run.New(o)
	runner.TryFirstRows = true
	return &planner{config, o, runner}, nil
}

// trial is a query and its right answer.
type trial struct {
	random.Query
	judge site.Conn
	types []algebra.Type
	want  []string
}

// check says what is wrong with an optimizer's answer. Its plans are run by the runner.
type check func(context.Context, *rewriter.Optimizer, *run.Runner) error

// try gives the first complaint about a query, or "".
func try(ctx context.Context, judge site.Conn, planners []*planner, q random.Query) string {
	t := trial{Query: q, judge: judge}
	bound, err := t.bind(planners[0].optimizer)
	if err != nil {
		return fmt.Sprintf("the query is refused: %v\nquery: %s", err, q.SQL)
	}
	for _, output := range bound.Output {
		t.types = append(t.types, output.Column.Type)
	}
	if t.want, err = t.ask(ctx, q.SQL); err != nil {
		return fmt.Sprintf("the judge cannot answer: %v\nquery: %s", err, q.SQL)
	}
	if judge.Dialect().Has("postgresql_functions") {
		if complaint := t.complain(ctx, planners[0], t.rewritten); complaint != "" {
			return complaint
		}
	}
	for _, p := range planners {
		if complaint := t.complain(ctx, p, t.planned); complaint != "" {
			return complaint
		}
	}
	return ""
}

func (t *trial) bind(o *rewriter.Optimizer) (*algebra.Query, error) {
	return o.Read(diag.Source{Name: "query", Text: t.SQL})
}

func (t *trial) complain(ctx context.Context, p *planner, c check) string {
	err := c.guarded(ctx, p.optimizer, p.runner)
	if err == nil {
		return ""
	}
	return fmt.Sprintf("%v\nquery: %s\nmodel: %s; strategy: %q; disabled: %q\npasses without any one of: %s",
		err, t.SQL, p.optimizer.Model().Name, p.config.Strategy, p.config.Disable, strings.Join(p.suspects(ctx, c), ", "))
}

func (c check) guarded(ctx context.Context, o *rewriter.Optimizer, r *run.Runner) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return c(ctx, o, r)
}

// suspects names the rules without which a check passes. It looks into a pack unless the check fails alike without it.
func (p *planner) suspects(ctx context.Context, c check) (names []string) {
	without := func(name string) error {
		config := p.config
		config.Disable = append(slices.Clone(config.Disable), name)
		o, err := rewriter.New(config)
		if err != nil {
			return err
		}
		return c.guarded(ctx, o, p.runner)
	}
	failure, cleared := fmt.Sprint(c.guarded(ctx, p.optimizer, p.runner)), map[string]bool{}
	for _, rule := range p.optimizer.Rules().Rules {
		if _, tried := cleared[rule.Pack]; !tried {
			cleared[rule.Pack] = fmt.Sprint(without(rule.Pack)) == failure
		}
		if !cleared[rule.Pack] && without(rule.Name) == nil {
			names = append(names, rule.Name)
		}
	}
	return names
}

func (t *trial) rewritten(ctx context.Context, o *rewriter.Optimizer, _ *run.Runner) error {
	r, err := o.Rewrite(ctx, t.SQL, rewriter.RewriteOptions{})
	if err != nil {
		return fmt.Errorf("there is no rewrite: %w", err)
	}
	if err := t.compare(t.ask(ctx, r.SQL)); err != nil {
		return fmt.Errorf("the rewritten SQL fails: %w\n%s", err, r.SQL)
	}
	return nil
}

func (t *trial) planned(ctx context.Context, o *rewriter.Optimizer, runner *run.Runner) error {
	p, err := o.Optimize(ctx, t.SQL)
	if err != nil {
		return fmt.Errorf("there is no plan: %w", err)
	}
	result, err := runner.Run(ctx, p)
	if err == nil {
		defer result.Close()
		err = t.compare(t.lines(result.Rows))
		for _, replan := range result.Replans {
			if !errors.Is(replan.Err, run.ErrOvergrown) && !errors.Is(replan.Err, run.ErrLittleToGain) {
				err = errors.Join(err, replan.Err)
			}
		}
	}
	if err != nil {
		return fmt.Errorf("the plan fails: %w\n%s", err, notation.Print(p.Query))
	}
	return nil
}

func (t *trial) ask(ctx context.Context, sql string) ([]string, error) {
	return t.lines(func(emit site.Emit) error { return t.judge.Query(ctx, sql, t.types, emit) })
}

// lines spells rows so that right answers are equal. Numerics are rounded, as SQLite computes them in floating point.
func (t *trial) lines(rows site.Rows) (lines []string, err error) {
	err = rows(func(row []algebra.Datum) error {
		if len(row) != len(t.types) {
			return errors.New("a row has the wrong number of columns")
		}
		cells := make([]string, len(row))
		for i, d := range row {
			switch {
			case d.Null:
				cells[i] = "NULL"
			case t.types[i].Kind == algebra.KindNumeric:
				cells[i] = strconv.FormatFloat(d.Number+0, 'g', 11, 64) // adding 0 turns -0 into 0
			default:
				cells[i] = d.Text
			}
		}
		lines = append(lines, "("+strings.Join(cells, ",")+")")
		return nil
	})
	if !t.Ordered {
		slices.Sort(lines)
	}
	return lines, err
}

func (t *trial) compare(got []string, err error) error {
	if err != nil || slices.Equal(got, t.want) {
		return err
	}
	const shown = 20
	same := 0
	for same < min(len(got), len(t.want)) && got[same] == t.want[same] {
		same++
	}
	return fmt.Errorf("%d rows, want %d; after %d that agree:\n got  %v\n want %v",
		len(got), len(t.want), same, got[same:min(len(got), same+shown)], t.want[same:min(len(t.want), same+shown)])
}
