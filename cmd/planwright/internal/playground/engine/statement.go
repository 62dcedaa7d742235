package engine

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// Result is what became of one statement. A part that failed is empty.
type Result struct {
	Line int `json:"line"`
	// Plan is nil for a write too.
	Plan *Plan `json:"plan,omitzero"`
	// NoPlan is why the search found none. That is no mistake: some rules are only for rewriting.
	NoPlan string `json:"noPlan,omitzero"`
	// Script has the statements that the plan's sites run.
	Script string `json:"script,omitzero"`
	// SQL is the rewritten statement, and Changes has a line for each change in it.
	SQL     string `json:"sql,omitzero"`
	Changes string `json:"changes,omitzero"`
	// Trace is that of the plan if there is one, and else that of the rewrite.
	Trace *Trace `json:"trace,omitzero"`
}

// work is the making of one answer.
type work struct {
	optimizer *rewriter.Optimizer
	rewriting rewriter.RewriteOptions
	timeout   time.Duration
	followed  []*rules.Rule

	results  []Result
	mistakes mistakes
	rules    map[string]Rule
}

func (w *work) script(ctx context.Context, source diag.Source) {
	if notation.Is(source.Text) {
		w.statement(ctx, sql.Statement{Source: source, End: len(source.Text), IsQuery: true})
		return
	}
	for _, s := range sql.Split(source) {
		if s.Start < s.End {
			w.statement(ctx, s)
		}
	}
}

func (w *work) statement(ctx context.Context, s sql.Statement) {
	var result Result
	result.Line, _ = s.Source.Position(s.Start)
	w.attempt(ctx, s, &result, w.rewrite)
	if s.IsQuery {
		w.attempt(ctx, s, &result, w.plan)
	}
	w.results = append(w.results, result)
}

// attempt fills a part of the result, under a trace and a time limit of its own.
func (w *work) attempt(ctx context.Context, s sql.Statement, result *Result, fill func(context.Context, sql.Statement, *Result) error) {
	ctx, cancel := withTimeout(ctx, w.timeout)
	defer cancel()
	t := trace.New(w.followed...)
	if err := fill(trace.NewContext(ctx, t), s, result); err != nil {
		w.mistakes.add(s.Source.Name, err)
		return
	}
	result.Trace = w.trace(t)
}

func (w *work) rewrite(ctx context.Context, s sql.Statement, result *Result) error {
	rewritten, err := w.rewritten(ctx, s)
	if err != nil {
		return err
	}
	r := report.Rewrite{Item: input.Item{Source: s.Source}, Text: rewritten.Text, Fired: rewritten.Fired, Changes: rewritten.Changes}
	result.SQL, result.Changes = strings.TrimSpace(r.Text), r.ChangeLines()
	w.mistakes.warn(s.Source, s.Start, rewritten.Warnings)
	w.mistakes.lint(s.Source.Name, rewritten.Findings)
	return nil
}

func (w *work) rewritten(ctx context.Context, s sql.Statement) (*rewriter.Rewritten, error) {
	if !notation.Is(s.Source.Text) {
		return w.optimizer.RewriteStatement(ctx, s, w.rewriting)
	}
	q, err := w.optimizer.ReadToRewrite(s.Source, w.rewriting)
	if err != nil {
		return nil, err
	}
	r, err := w.optimizer.RewriteQuery(ctx, q, w.rewriting)
	if err == nil {
		r.Text = r.SQL
	}
	return r, err
}

func (w *work) plan(ctx context.Context, s sql.Statement, result *Result) error {
	q, err := w.optimizer.Read(s.Source)
	if err != nil {
		return err
	}
	p, err := w.optimizer.OptimizeQuery(ctx, q)
	if _, placed := errors.AsType[*diag.Error](err); placed {
		return err
	} else if err != nil {
		result.NoPlan = err.Error()
		return nil
	}
	result.Plan = w.describe(p, trace.FromContext(ctx))
	w.mistakes.warn(s.Source, s.Start, p.Warnings)
	// A plan is none the worse for an operator that has no SQL.
	if result.Script, err = report.Script(input.Item{Alone: true}, w.optimizer.Catalog(), p, w.rewriting.Dialect); err != nil {
		result.Script = report.Comment(err.Error())
	}
	return nil
}
