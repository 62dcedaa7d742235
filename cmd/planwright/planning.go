package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
)

// planning is the wiring of a command that answers each query with a plan.
type planning struct {
	setup   setup.Options
	inputs  input.Options
	batch   batch.Options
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
		style := report.StyleFor(cmd.OutOrStdout())
		p.batch.JSON = *p.format == report.JSON
		return p.batch.Run(cmd, input.WithoutBlanks(statements), func(ctx context.Context, item input.Item) (batch.Result, error) {
			query, err := optimizer.Read(item.Source)
			if err != nil {
				return batch.Result{}, err
			}
			found, err := find(ctx, optimizer, query)
			if err != nil {
				return batch.Result{}, err
			}
			if *p.format == report.SQL {
				text, err := report.Script(item, optimizer.Catalog(), found, p.dialect)
				return batch.Result{Text: text, Warnings: found.Warnings}, err
			}
			text, err := report.Plan(*p.format, style, item, found)
			return batch.Result{Text: text, Warnings: found.Warnings}, err
		})
	}
}
