package rewriting

import (
	"context"
	"fmt"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter"
)

// attempt rewrites an item. Whatever goes wrong, the result has the item's own text.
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
		return &report.Rewrite{Item: item, Text: item.Source.Text, Err: err}
	}
	return r
}

// item rewrites a tree, a statement, or the statements of a record.
func (j *Job) item(ctx context.Context, r *report.Rewrite) error {
	source := r.Item.Source
	if r.Item.Tree || r.Item.Record != "" && notation.Is(source.Text) {
		rewritten, err := j.query(ctx, source, r)
		if err == nil {
			r.Text = rewritten.SQL
		}
		return err
	}
	var text strings.Builder
	for _, s := range sql.Split(source) {
		if !s.IsQuery {
			r.Warnings = append(r.Warnings, passedOver(s))
			text.WriteString(s.Source.Text)
			continue
		}
		rewritten, err := j.query(ctx, s.Source, r)
		switch {
		case err != nil:
			return err
		case rewritten.Same && j.Options.Dialect.IsSource():
			text.WriteString(s.Source.Text)
		default:
			text.WriteString(s.Replace(rewritten.SQL))
		}
	}
	r.Text = text.String()
	return nil
}

func (j *Job) query(ctx context.Context, source diag.Source, r *report.Rewrite) (*rewriter.Rewritten, error) {
	q, err := j.Optimizer.ReadToRewrite(source, j.Options)
	if err != nil {
		return nil, err
	}
	ctx = j.Explain.Context(ctx)
	rewritten, err := j.Optimizer.RewriteQuery(ctx, q, j.Options)
	if err != nil {
		return nil, err
	}
	j.Explain.Collect(ctx, &r.Explanation)
	for rule, n := range rewritten.Fired {
		r.Fired[rule] += n
	}
	r.Warnings = append(r.Warnings, rewritten.Warnings...)
	return rewritten, nil
}

func passedOver(s sql.Statement) string {
	line, _ := s.Source.Position(s.Start)
	for word := range strings.FieldsSeq(s.Source.Text[s.Start:s.End]) {
		return fmt.Sprintf("%.20q on line %d starts no query; the statement is left as it is", word, line)
	}
	return "it holds no statement"
}
