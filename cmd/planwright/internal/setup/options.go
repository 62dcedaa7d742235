package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/search"
	"github.com/planwright/planwright/rules"
)

// DefaultCatalog is read if no catalog is named.
const DefaultCatalog = "catalog.yaml"

// Options holds the values of the shared flags.
type Options struct {
	// Normalizes says that the command stops before localization, up to which the standard rules need no statistics.
	Normalizes bool

	config rewriter.Config
	// command is set if it takes a catalog.
	command     *cobra.Command
	catalogPath string
	sites       []string
	params      []string
}

// AddPlanningFlags declares the flags of the catalog, the rules, the model and the search.
func (o *Options) AddPlanningFlags(cmd *cobra.Command) {
	o.AddCatalogFlags(cmd)
	o.AddRuleFlags(cmd)
	o.AddModelFlags(cmd)
	o.AddSearchFlags(cmd)
}

// AddCatalogFlags declares -c and --site, and makes a catalog necessary.
func (o *Options) AddCatalogFlags(cmd *cobra.Command) {
	o.command = cmd
	flags := cmd.Flags()
	flags.StringVarP(&o.catalogPath, "catalog", "c", DefaultCatalog, "the catalog: a .yaml `FILE`, a .sql schema, or a folder of migrations")
	flags.StringArrayVar(&o.sites, "site", nil, "give a site its database, as `NAME=DSN`")
}

// AddRuleFlags declares the flags that choose the rules.
func (o *Options) AddRuleFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&o.config.Rules, "rules", nil, "add the pack of rules in `FILE`")
	flags.BoolVar(&o.config.Bare, "bare", false, "leave out the standard rewrite and explore rules, and the standard lints")
	flags.StringSliceVar(&o.config.Disable, "disable", nil, "turn off the rules or packs that match `GLOB`")
}

// AddModelFlags declares the flags that say what a plan costs.
func (o *Options) AddModelFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.config.Model, "model", "", "the cost model, a `NAME|FILE` (default standard)")
	flags.StringVar(&o.config.Estimator, "estimator", "", "take the estimates from another model, a `NAME|FILE`")
	flags.StringArrayVar(&o.params, "set", nil, "set a parameter of the model, as `PARAM=VALUE`")
	flags.StringVar(&o.config.At, "at", "", "the `SITE` where answers are wanted, or any (default the catalog's result)")
	// This fails only for a flag that does not exist. Where no standard model matches, the shell offers files.
	_ = cmd.RegisterFlagCompletionFunc("model", cobra.FixedCompletions(costfns.Standard(), cobra.ShellCompDirectiveDefault))
}

// AddSearchFlags declares the flags that steer the search.
func (o *Options) AddSearchFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.config.Strategy, "strategy", "", "the search strategy's `NAME`: "+strings.Join(rewriter.Strategies(), ", "))
	flags.Uint64Var(&o.config.Seed, "seed", 0, "the seed, a `NUMBER`, for the strategies that draw lots")
	flags.BoolVar(&o.config.LeftDeep, "left-deep", false, "search left-deep join trees only")
	flags.BoolVar(&o.config.Products, "products", false, "consider products in a connected query too")
	flags.StringVar(&o.config.Decide, "decide", "", "the `ORDER` of choosing tree, copies and sites: together (default), tree-first or copies-first")
	flags.DurationVar(&o.config.Timeout, "timeout", 0, "take the best plan so far after this `TIME` on a query, such as 500ms")
	complete(cmd, "strategy", rewriter.Strategies()...)
	complete(cmd, "decide", search.Together, search.TreeFirst, search.CopiesFirst)
}

// AddAlternativesFlag declares --alternatives.
func (o *Options) AddAlternativesFlag(cmd *cobra.Command) {
	cmd.Flags().IntVar(&o.config.Alternatives, "alternatives", 0, "list the `N` cheapest plans that differ in what is shipped where")
}

// Timeout gives the value of --timeout.
func (o *Options) Timeout() time.Duration { return o.config.Timeout }

// Optimizer reads the catalog, the rules and the model, and reports the warnings about them.
func (o *Options) Optimizer() (*rewriter.Optimizer, error) { return o.OptimizerInStages(Stages{}) }

// Stages are called as a catalog is read, so that other work can begin early. Either may be nil.
type Stages struct {
	// LaidOut comes when the tables and the sites' databases are known.
	LaidOut func(*catalog.Catalog)
	// Read comes when the statistics are known too, or will never be.
	Read func(error)
}

// OptimizerInStages is [Options.Optimizer] for a caller that has work to do meanwhile.
func (o *Options) OptimizerInStages(stages Stages) (*rewriter.Optimizer, error) {
	go rules.StandardSources() // they are parsed once, and need not wait for the catalog
	build := rewriter.New
	config, err := o.configure(func(config rewriter.Config) {
		if stages.LaidOut != nil {
			stages.LaidOut(config.Catalog)
		}
		if len(config.Rules) == 0 { // a user's policy may ask for an estimate as it loads
			once := sync.OnceValues(func() (*rewriter.Optimizer, error) { return rewriter.New(config) })
			build = func(rewriter.Config) (*rewriter.Optimizer, error) { return once() }
			go func() { _, _ = once() }()
		}
	})
	if stages.Read != nil {
		stages.Read(err)
	}
	if err != nil {
		return nil, err
	}
	optimizer, err := build(config)
	if err != nil {
		return nil, err
	}
	if config.Catalog != nil {
		if err := o.warn(optimizer.Model().UnknownSites(config.Catalog), "model"); err != nil {
			return nil, err
		}
	}
	return optimizer, o.warn(optimizer.Rules().Warnings, "rules")
}

// warn reports the warnings about some files, or under --strict refuses them.
func (o *Options) warn(warnings diag.List, files string) error {
	if len(warnings) == 0 {
		return nil
	}
	if o.command != nil {
		if strict, _ := o.command.Flags().GetBool("strict"); strict {
			return fmt.Errorf("%w\n--strict allows no warnings in the %s", warnings, files)
		}
	}
	fmt.Fprintln(os.Stderr, warnings)
	return nil
}

// Config gives what the flags ask for, with the catalog read if the command takes one.
func (o *Options) Config() (rewriter.Config, error) { return o.configure(func(rewriter.Config) {}) }

func (o *Options) configure(laidOut func(rewriter.Config)) (config rewriter.Config, err error) {
	config = o.config
	if config.Timeout < 0 {
		return config, errors.New("--timeout cannot be negative")
	}
	if config.Params, err = ParseParams(o.params); err != nil {
		return config, err
	}
	switch {
	case o.command == nil:
	case o.Normalizes && len(config.Rules) == 0: // a user's rule may ask for an estimate
		config.Catalog, err = o.Layout()
	default:
		config.Catalog, err = o.catalogInStages(func(c *catalog.Catalog) {
			config.Catalog = c
			laidOut(config)
		})
	}
	return config, err
}

// Catalog reads the catalog, reports its warnings, and gives its sites the databases that --site names.
func (o *Options) Catalog() (*catalog.Catalog, error) {
	return o.catalogInStages(func(*catalog.Catalog) {})
}

func (o *Options) catalogInStages(laidOut func(*catalog.Catalog)) (*catalog.Catalog, error) {
	return o.readCatalog(func(path string) (*catalog.Catalog, error) {
		var misnamed error
		c, err := catalog.LoadInStages(path, func(c *catalog.Catalog) {
			if misnamed = o.nameDatabases(c); misnamed == nil {
				laidOut(c)
			}
		})
		return c, cmp.Or(err, misnamed)
	})
}

// Layout is [Options.Catalog] without statistics, which may take long to gather, for work that estimates nothing.
func (o *Options) Layout() (*catalog.Catalog, error) {
	c, err := o.readCatalog(catalog.LoadLayout)
	if err != nil {
		return nil, err
	}
	return c, o.nameDatabases(c)
}

func (o *Options) readCatalog(load func(path string) (*catalog.Catalog, error)) (*catalog.Catalog, error) {
	if _, err := os.Stat(o.catalogPath); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: there is no such catalog\nname one with -c FILE, or make one with \"planwright init\"", o.catalogPath)
	}
	c, err := load(o.catalogPath)
	if err != nil {
		return nil, err
	}
	return c, o.warn(c.Warnings, "catalog")
}

// nameDatabases gives the sites those that --site names.
func (o *Options) nameDatabases(c *catalog.Catalog) error {
	var names []string
	for _, site := range c.Sites {
		names = append(names, site.Name)
	}
	for _, setting := range o.sites {
		name, dsn, found := strings.Cut(setting, "=")
		// A DSN with no name before it may hold a password, so it is not quoted back.
		if !found || c.Site(name) == nil {
			err := &diag.Error{Message: "--site takes NAME=DSN, where NAME is one of: " + strings.Join(names, ", ")}
			return err.Suggest(name, names)
		}
		c.Site(name).DSN = dsn
	}
	return nil
}

// ParseParams reads the values of --set.
func ParseParams(settings []string) (map[string]float64, error) {
	params := map[string]float64{}
	for _, setting := range settings {
		name, text, _ := strings.Cut(setting, "=")
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, fmt.Errorf("--set %s: expected PARAM=VALUE, with a number such as 20, 0.5 or 1e6", setting)
		}
		params[strings.TrimSpace(name)] = value
	}
	return params, nil
}
