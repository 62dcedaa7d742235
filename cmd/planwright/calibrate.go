package main

import (
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/calibrating"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
)

func calibrateCommand() *cobra.Command {
	var options setup.Options
	var job calibrating.Job
	inputs := input.Options{Extensions: []string{".sql", ".jsonl", ".plan"}}
	cmd := &cobra.Command{
		Use:   "calibrate [FILE|FOLDER]...",
		Short: "Fit a cost model's parameters to the measured times of a workload",
		Long: `Measure the links, time a few plans of each query, fit the model's parameters to those times, and write
a model that extends the old one. No site is changed.`,
		Example: `  planwright calibrate queries/ -c catalog.yaml
  planwright optimize queries/ -c catalog.yaml --model calibrated.cost
  planwright calibrate queries/ --model mine.cost --set t_seek=1e-4 --out today.cost`,
	}
	options.AddPlanningFlags(cmd)
	inputs.AddFlags(cmd)
	format := setup.Format(cmd, report.Text, report.JSON)
	flags := cmd.Flags()
	flags.Lookup("set").Usage = "keep a parameter out of the fit, as `PARAM=VALUE`"
	flags.Lookup("timeout").Usage = "give a query this `TIME` to be planned and as much for each run, such as 30s"
	flags.StringVarP(&job.Out, "out", "o", "calibrated.cost", "write the new model to `FILE`")
	flags.IntVar(&job.Plans, "plans", 3, "time the `N` cheapest plans of each query that differ in what is shipped where")
	flags.IntVar(&job.Runs, "runs", 5, "run each plan `N` times, and take the quickest")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		statements, err := inputs.Open(args, cmd.InOrStdin())
		if err != nil {
			return err
		}
		config, err := options.Config()
		if err != nil {
			return err
		}
		job.JSON = *format == report.JSON
		return job.Run(cmd, config, input.WithoutBlanks(statements))
	}
	return cmd
}
