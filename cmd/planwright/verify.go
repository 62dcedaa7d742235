package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/verify"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [FILE]...",
		Short: "Look for a counterexample to each rule, or prove it",
		Long: `Look for a counterexample to each rule of some .rules files, or with no file, of the standard packs.

Each rule is fired on random trees over small tables, and a database runs the trees before and after. With -c the tables
are your own, with made-up rows. A rule that passes is likely to be right, but is not proved so.
With --prove, the solver z3 or cvc5 also tries to prove it for tables of any size.`,
		Example: `  planwright verify mine.rules
  planwright verify mine.rules --prove
  planwright verify mine.rules -c schema.sql
  planwright verify --rule 'push_*' --trials 2000 --seed 7
  planwright verify mine.rules --dsn postgres://localhost/scratch`,
	}
	var options verify.Options
	flags := cmd.Flags()
	catalogPath := flags.StringP("catalog", "c", "", "use the tables of this catalog: a .yaml `FILE`, a .sql schema, or a folder of migrations")
	globs := flags.StringSlice("rule", nil, "verify only the rules or packs that match `GLOB`")
	flags.IntVar(&options.Trials, "trials", verify.DefaultTrials, "compare `N` firings of each rule")
	flags.Uint64Var(&options.Seed, "seed", 0, "the `NUMBER` that chooses the trees and rows")
	flags.StringVar(&options.DSN, "dsn", "", "run the queries in temporary tables of the database at `DSN` (default an embedded SQLite)")
	prove := flags.Bool("prove", false, "also try to prove each rule")
	solver := flags.String("solver", "", "prove with this `PROGRAM`, which is z3 or cvc5 (default the first of them on the PATH)")
	flags.DurationVar(&options.ProofTimeout, "proof-timeout", verify.DefaultProofTimeout, "give the solver this `TIME` for each rule")
	obligations := flags.String("obligations", "", "write what the solver is asked into this `FOLDER`, a file of SMT-LIB for each rule")
	jobs := flags.Int("jobs", runtime.GOMAXPROCS(0), "work on `N` rules at a time")
	format := setup.Format(cmd, report.Text, report.JSON)
	cmd.RunE = func(cmd *cobra.Command, files []string) (err error) {
		if options.Trials < verify.MinTrials {
			return fmt.Errorf("--trials takes a number from %d up", verify.MinTrials)
		} else if *jobs < 1 {
			return errors.New("--jobs takes a number from 1 up")
		}
		if *prove {
			if options.Solver, err = readyToProve(*solver, *obligations, options.ProofTimeout); err != nil {
				return err
			}
		} else if slices.ContainsFunc([]string{"solver", "proof-timeout", "obligations"}, flags.Changed) {
			return errors.New("--solver, --proof-timeout and --obligations go with --prove")
		}
		loading := rules.Options{Files: files}
		if *catalogPath != "" {
			own, err := catalog.LoadLayout(*catalogPath)
			if err != nil {
				return err
			} else if len(own.Warnings) > 0 {
				cmd.PrintErrln(own.Warnings)
			}
			options.Catalog, loading.Schema = own, own
		}
		set, err := rules.Load(loading)
		if err != nil {
			return err
		} else if len(set.Warnings) > 0 {
			cmd.PrintErrln(set.Warnings)
		}
		chosen := slices.DeleteFunc(slices.Concat(set.Rules, set.Unbound, set.Policies, set.Lints), func(r *rules.Rule) bool {
			return r.Standard && (len(files) > 0 || r.Syntax.Phases == nil)
		})
		if chosen, err = report.Matching(chosen, *globs); err != nil {
			return err
		}
		chosen = slices.DeleteFunc(chosen, func(r *rules.Rule) bool {
			if r.Syntax.Phases == nil {
				cmd.PrintErrf("%s is passed over: a policy or a lint does not claim to keep a result\n", r.Name)
			}
			return r.Syntax.Phases == nil
		})
		if len(chosen) == 0 {
			return errors.New("there is no rule to verify")
		}
		return verifyRules(cmd.Context(), set, chosen, options, min(*jobs, len(chosen)), *obligations, &report.Verdicts{Out: cmd.OutOrStdout(), Format: *format})
	}
	return cmd
}

// readyToProve gives the solver's path, and makes the folder for the obligations if there is to be one.
func readyToProve(solver, obligations string, timeout time.Duration) (string, error) {
	if timeout <= 0 {
		return "", errors.New("--proof-timeout takes a time above 0, such as 30s")
	}
	path, err := verify.FindSolver(solver)
	if err == nil && obligations != "" {
		err = os.MkdirAll(obligations, 0o777)
	}
	return path, err
}

func verifyRules(ctx context.Context, set *rules.Set, chosen []*rules.Rule, options verify.Options, jobs int, obligations string, out *report.Verdicts) error {
	type outcome struct {
		rule   *rules.Rule
		result verify.Result
		err    error
	}
	work := func(ctx context.Context, rule *rules.Rule) outcome {
		o := outcome{rule: rule}
		o.err = batch.Guard(func() (err error) {
			o.result, err = verify.Rule(ctx, set, rule, options)
			return err
		})
		return o
	}
	allPassed := true
	emit := func(o outcome) error {
		if o.err != nil {
			return fmt.Errorf("cannot verify %s: %w", o.rule.Name, o.err)
		} else if o.result.Verdict != verify.Passed {
			allPassed = false
		}
		if obligations != "" && o.result.Proof.Obligations != "" {
			if err := os.WriteFile(filepath.Join(obligations, o.rule.Pack+"."+o.rule.Name+".smt2"), []byte(o.result.Proof.Obligations), 0o666); err != nil {
				return err
			}
		}
		return out.Add(o.rule, o.result)
	}
	if err := batch.Ordered(ctx, jobs, slices.Values(chosen), work, emit, func() {}); err != nil {
		return err
	}
	if err := out.Sum(); err != nil || allPassed {
		return err
	}
	return &batch.Failure{} // it counts nothing, since the sum has told the refuted from the untested
}
