package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/explain"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/querygraph"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/trace"
)

// planning is the wiring of a command that answers each query with a plan.
type planning struct {
	setup   setup.Options
	counts  setup.Counts
	inputs  input.Options
	batch   batch.Options
	explain explain.Options
	format  *string
	dialect sqlgen.Dialect
}

type planner func(context.Context, *rewriter.Optimizer, *algebra.Query) (*plan.Plan, error)

// newPlanning declares the flags. Of a folder's files, those with one of the extensions are read.
func newPlanning(cmd *cobra.Command, extensions ...string) *planning {
	p := &planning{inputs: input.Options{Extensions: extensions}}
	p.setup.AddCatalogFlags(cmd)
	p.setup.AddRuleFlags(cmd)
	p.setup.AddModelFlags(cmd)
	p.counts.AddFlag(cmd)
	p.inputs.AddFlags(cmd)
	p.batch.AddFlags(cmd)
	p.format = setup.Format(cmd, report.PlanFormats...)
	setup.Dialect(cmd, &p.dialect)
	return p
}

func (p *planning) run(find planner) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		statements, err := p.inputs.Open(args, cmd.InOrStdin())
		if err != nil {
			return err
		}
		optimizer, err := p.setup.Optimizer()
		if err != nil {
			return err
		}
		if err := p.counts.Load(cmd); err != nil {
			return err
		}
		defer p.counts.Finish(cmd)
		p.batch.JSON, p.explain.Always = *p.format == report.JSON, *p.format == report.HTML
		if err := p.explain.Start(optimizer.Rules()); err != nil {
			return err
		}
		// Explanations stand beside the plans where the format has room for them.
		notes := cmd.ErrOrStderr()
		if *p.format == report.Text || *p.format == report.JSON {
			notes = cmd.OutOrStdout()
		}
		style, notesStyle := report.StyleFor(cmd.OutOrStdout()), report.StyleFor(notes)
		for _, site := range optimizer.Catalog().Sites {
			style.Sites = append(style.Sites, site.Name)
		}
		page := &report.PlanPage{Paths: args, Sites: style.Sites, Model: optimizer.Model(), AllSteps: p.explain.All()}
		if *p.format == report.HTML {
			p.batch.Failed = page.Fail
		}
		err = p.batch.Run(cmd, input.WithoutBlanks(statements), func(ctx context.Context, item input.Item) (batch.Result, error) {
			query, err := optimizer.Read(item.Source)
			if err != nil {
				return batch.Result{}, err
			}
			informed, unmatched, err := p.counts.Apply(ctx, optimizer, query, item.ID)
			if err != nil {
				return batch.Result{}, err
			}
			ctx = p.explain.Context(ctx)
			found, err := find(ctx, informed, query)
			if err != nil {
				return batch.Result{}, err
			}
			found.Warnings = slices.Concat(found.Warnings, unmatched, p.counts.Lacking(found))
			result := batch.Result{Warnings: found.Warnings}
			var explanation report.Explanation
			var section *report.Section
			p.explain.Collect(ctx, &explanation)
			switch *p.format {
			case report.SQL:
				result.Text, err = report.Script(item, optimizer.Catalog(), found, p.dialect)
			case report.HTML:
				section, err = page.Draw(item, query, found, trace.FromContext(ctx), &explanation)
			case report.Graph:
				result.Text = report.QueryGraph(item.ID, querygraph.Of(query))
			default:
				result.Text, err = report.Plan(*p.format, style, item, found)
			}
			if err == nil && p.batch.JSON {
				result.Text, err = explanation.Extend(result.Text)
			} else if text := explanation.Under(item, notesStyle); text != "" || section != nil {
				result.Stream = func(out, _ io.Writer) error {
					if _, err := io.WriteString(notes, text); err != nil || section == nil {
						return err
					}
					return page.Add(out, section)
				}
			}
			return result, err
		})
		whole := err == nil || errors.As(err, new(*batch.Failure))
		return cmp.Or(err, page.Finish(cmd.OutOrStdout(), whole), p.explain.Finish(notes, p.batch.JSON))
	}
}
