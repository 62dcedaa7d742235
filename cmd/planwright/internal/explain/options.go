package explain

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// The values of --trace.
const (
	chosen = "chosen"
	all    = "all"
)

// Options holds the values of the flags, and the statistics of one run.
type Options struct {
	// Always asks for a trace of each query, whatever the flags say.
	Always bool

	trace     string
	why       []string
	showStats bool

	set      *rules.Set
	followed []*rules.Rule
	stats    trace.Stats
}

// AddFlags declares the flags.
func (o *Options) AddFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.trace, "trace", "", "show the rules that lead to the result, or with --trace=all every alternative too")
	flags.Lookup("trace").NoOptDefVal = chosen
	flags.StringSliceVar(&o.why, "why", nil, "say where `RULE` fired, how near it came, or by how much its plan lost")
	flags.BoolVar(&o.showStats, "stats", false, "count each rule's tries, firings, time and uses over all the queries")
}

// Start checks the flags against the rules that were loaded.
func (o *Options) Start(set *rules.Set) error {
	if o.set = set; o.trace != "" && o.trace != chosen && o.trace != all {
		return fmt.Errorf("--trace=%s: expected %s or %s", o.trace, chosen, all)
	}
	for _, name := range o.why {
		found, err := set.Find(name)
		if err != nil {
			return fmt.Errorf("--why: %w\na rule of your own needs its file too: --rules FILE", err)
		}
		o.followed = append(o.followed, found...)
	}
	return nil
}

// All reports whether the trace is to have the alternatives that the result does not use.
func (o *Options) All() bool { return o.trace == all }

// Context gives the context for one query, which has a trace only if one is needed.
func (o *Options) Context(ctx context.Context) context.Context {
	if !o.Always && !o.showStats && o.trace == "" && o.followed == nil {
		return ctx
	}
	return trace.NewContext(ctx, trace.New(o.followed...))
}

// Collect adds to an explanation what was asked about the query that was done under ctx.
func (o *Options) Collect(ctx context.Context, into *report.Explanation) {
	t := trace.FromContext(ctx)
	if o.showStats {
		o.stats.Add(t)
	}
	if o.trace != "" {
		into.AddTrace(t, o.All())
	}
	for _, rule := range o.followed {
		into.AddWhy(t, rule)
	}
}

// Finish prints the statistics, if they were asked for and some query was done.
func (o *Options) Finish(out io.Writer, json bool) error {
	if o.stats.Queries() == 0 {
		return nil
	}
	_, err := io.WriteString(out, report.Stats(o.stats.Rules(o.set), o.stats.Queries(), json))
	return err
}
