package rewriting

import (
	"context"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter"
)

// attempt rewrites an item. Whatever goes wrong, the result has the item's own text, if only as a comment.
func (j *Job) attempt(ctx context.Context, item input.Item) *report.Rewrite {
	r := &report.Rewrite{Item: item, Text: item.Source.Text, Fired: map[string]int{}}
	err := item.Err
	if err == nil && !item.Blank {
		err = batch.Guard(func() error { return j.item(ctx, r) })
	}
	if err == nil {
		err = j.Batch.Refuse(r.Warnings)
	}
	if err != nil {
		return report.FailedRewrite(item, report.WithPlaceholderHint(err), len(j.Optimizer.Rules().Policies) > 0)
	}
	return r
}

// item rewrites a tree, a statement, or the statements of a record.
func (j *Job) item(ctx context.Context, r *report.Rewrite) error {
	source := r.Item.Source
	if r.Item.Tree || r.Item.Record != "" && notation.Is(source.Text) {
		return j.tree(j.Explain.Context(ctx), r)
	}
	var text strings.Builder
	for _, s := range sql.Split(source) {
		traced := j.Explain.Context(ctx)
		rewritten, err := j.Optimizer.RewriteStatement(traced, s, j.Options)
		if err != nil {
			return err
		}
		if rewritten.Query != nil {
			j.Explain.Collect(traced, &r.Explanation)
		} else if j.Check {
			if err := s.CheckTables(j.Optimizer.Catalog()); err != nil {
				return err
			}
		}
		if rewritten, err = j.measured(ctx, s, rewritten, r); err != nil {
			return err
		}
		r.Add(rewritten)
		text.WriteString(rewritten.Text)
	}
	r.Text = text.String()
	return nil
}

// measured gives the statement as it was written, unless the server finds its rewrite faster or is not asked.
func (j *Job) measured(ctx context.Context, s sql.Statement, rewritten *rewriter.Rewritten, r *report.Rewrite) (*rewriter.Rewritten, error) {
	if !j.Meter.On || rewritten.Text == s.Source.Text {
		return rewritten, nil
	}
	m, err := j.Meter.Measure(ctx, j.Options.Placeholders, s.Source.Text[s.Start:s.End], rewritten.SQL)
	m.Line, _ = s.Source.Position(s.Start)
	if r.Measured = append(r.Measured, m); m.Verdict != report.Faster {
		rewritten = &rewriter.Rewritten{Text: s.Source.Text, Warnings: rewritten.Warnings, Findings: rewritten.Findings}
	}
	if m.Verdict == report.Different {
		rewritten.Warnings = append(rewritten.Warnings, "a rule changes this query's answer: "+m.Reason)
	}
	return rewritten, err
}

func (j *Job) tree(ctx context.Context, r *report.Rewrite) error {
	q, err := j.Optimizer.ReadToRewrite(r.Item.Source, j.Options)
	if err != nil {
		return err
	}
	rewritten, err := j.Optimizer.RewriteQuery(ctx, q, j.Options)
	if err != nil {
		return err
	}
	j.Explain.Collect(ctx, &r.Explanation)
	r.Add(rewritten)
	r.Text = rewritten.SQL
	return nil
}
