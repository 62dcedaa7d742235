package comparing

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/planwright/planwright/cmd/planwright/internal/setup"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/compare"
	"github.com/planwright/planwright/rewriter/counts"
	"github.com/planwright/planwright/rewriter/search"
)

const (
	maxContenders = 64
	defaultModel  = "standard"
)

// lineup holds the flags that say what is compared.
type lineup struct {
	models, strategies []string
	with, without      []string
	withCounts         []string
	// files has those of withCounts, once they are read.
	files []*counts.File
}

// addFlags lets --model and --strategy, which the command has already, take several values.
func (l *lineup) addFlags(cmd *cobra.Command) {
	var lists pflag.FlagSet
	lists.StringSliceVar(&l.models, "model", nil, "the cost models, each a `NAME|FILE` (default standard)")
	lists.StringSliceVar(&l.strategies, "strategy", nil, "the search strategies, each a `NAME`: "+strings.Join(rewriter.Strategies(), ", "))
	lists.VisitAll(func(list *pflag.Flag) { *cmd.Flags().Lookup(list.Name) = *list })
	cmd.Flags().StringArrayVar(&l.with, "with", nil, "compare the rules with a set that also has the pack in `FILE`")
	cmd.Flags().StringArrayVar(&l.without, "without", nil, "compare the rules with a set that lacks those that match `GLOB,...`")
	cmd.Flags().StringArrayVar(&l.withCounts, "with-counts", nil, "compare the model's estimates with an outside estimator's in `FILE`")
}

// ruleSet is a change to the rules that all contenders start from.
type ruleSet struct {
	name         string
	add, disable []string
}

func (l *lineup) ruleSets() []ruleSet {
	sets := []ruleSet{{name: "base rules"}}
	for _, file := range distinct(l.with) {
		sets = append(sets, ruleSet{name: "with " + shortName(file, l.with), add: []string{file}})
	}
	for _, globs := range distinct(l.without) {
		sets = append(sets, ruleSet{name: "without " + globs, disable: distinct(strings.Split(globs, ","))})
	}
	return sets
}

// contenders gives each combination, named after what sets it apart.
func (l *lineup) contenders(base rewriter.Config) (all []compare.Contender, err error) {
	models, strategies, sets := distinctOr(l.models, defaultModel), distinctOr(l.strategies, search.Auto), l.ruleSets()
	if n := len(models) * len(strategies) * len(sets) * (1 + len(distinct(l.withCounts))); n > maxContenders {
		return nil, fmt.Errorf("that makes %d contenders, and at most %d can be compared", n, maxContenders)
	}
	params, err := shareParams(base, models)
	if err != nil {
		return nil, err
	}
	for m, file := range models {
		model := shortName(file, models)
		for _, strategy := range strategies {
			for _, set := range sets {
				config := base
				config.Model, config.Params, config.Strategy = file, params[m], strategy
				config.Rules, config.Disable = slices.Concat(base.Rules, set.add), slices.Concat(base.Disable, set.disable)
				var name []string
				if len(models) > 1 {
					name = append(name, model)
				}
				if len(strategies) > 1 {
					name = append(name, strategy)
				}
				if len(sets) > 1 {
					name = append(name, set.name)
				}
				all = append(all, compare.Contender{Name: cmp.Or(strings.Join(name, " / "), model), Model: model, Config: config})
			}
		}
	}
	return l.withFiles(all)
}

// withFiles adds, for each outside estimator, the same contenders planning with its counts.
func (l *lineup) withFiles(own []compare.Contender) ([]compare.Contender, error) {
	all := slices.Clone(own)
	for _, path := range distinct(l.withCounts) {
		file, err := setup.LoadCounts(path)
		if err != nil {
			return nil, err
		}
		l.files = append(l.files, file)
		for _, contender := range own {
			contender.Name, contender.Counts = contender.Name+" with "+shortName(path, l.withCounts), file
			all = append(all, contender)
		}
	}
	return all, nil
}

// shareParams gives each model the settings for the parameters that it has. A setting that none has goes to the first,
// which will refuse it.
func shareParams(base rewriter.Config, models []string) ([]map[string]float64, error) {
	shares, unclaimed := make([]map[string]float64, len(models)), maps.Clone(base.Params)
	if len(base.Params) == 0 {
		return shares, nil
	}
	for m, model := range models {
		o, err := rewriter.New(rewriter.Config{Model: model, Rules: base.Rules})
		if err != nil {
			return nil, err
		}
		shares[m] = map[string]float64{}
		for _, param := range o.Model().Params {
			if value, isSet := base.Params[param.Name]; isSet {
				shares[m][param.Name] = value
				delete(unclaimed, param.Name)
			}
		}
	}
	maps.Copy(shares[0], unclaimed)
	return shares, nil
}

// shortName leaves out a file's folder, unless it takes that to tell the file from another.
func shortName(path string, all []string) string {
	name := filepath.Base(path)
	if slices.ContainsFunc(all, func(other string) bool { return other != path && filepath.Base(other) == name }) {
		return path
	}
	return name
}

func distinct(words []string) (kept []string) {
	for _, word := range words {
		if word = strings.TrimSpace(word); word != "" && !slices.Contains(kept, word) {
			kept = append(kept, word)
		}
	}
	return kept
}

func distinctOr(words []string, otherwise string) []string {
	if kept := distinct(words); kept != nil {
		return kept
	}
	return []string{otherwise}
}
