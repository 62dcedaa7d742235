package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/planwright/planwright/cmd/planwright/internal/playground/project"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter"
)

// Names has the values that each option can take.
type Names struct {
	Models     []string `json:"model"`
	Strategies []string `json:"strategy"`
	Dialects   []string `json:"dialect"`
	Sites      []string `json:"at,omitempty"`
	Phases     []string `json:"through,omitempty"`
	Rules      []string `json:"rules,omitempty"`
}

// namesOf takes nil for a project that could not be loaded.
func namesOf(o *rewriter.Optimizer) Names {
	names := Names{Models: costfns.Standard(), Strategies: rewriter.Strategies(), Dialects: sqlgen.Dialects()}
	if o == nil {
		return names
	}
	for _, site := range o.Catalog().Sites {
		names.Sites = append(names.Sites, site.Name)
	}
	for _, phase := range slices.Concat(o.Rules().Pipeline.Rewrite...) {
		if !slices.Contains(names.Phases, phase) {
			names.Phases = append(names.Phases, phase)
		}
	}
	for _, rule := range o.Rules().All() {
		names.Rules = append(names.Rules, rule.Name)
	}
	names.Sites, names.Phases = append(names.Sites, rewriter.AnySite), append(names.Phases, rewriter.ThroughSearch)
	return names
}

// loadOptions keeps those that an optimizer is made with.
func loadOptions(o project.Options) project.Options {
	o.Dialect, o.Through, o.Why, o.Timeout, o.Reprint = "", "", "", "", false
	return o
}

func configOf(o project.Options) (rewriter.Config, error) {
	params, err := setup.ParseParams(list(o.Set))
	return rewriter.Config{
		Model: o.Model, Params: params, Strategy: o.Strategy, At: o.At, Disable: list(o.Disable), Alternatives: o.Alternatives,
		Bare: o.Bare, Products: o.Products, LeftDeep: o.LeftDeep,
	}, err
}

// setOptions takes those that [loadOptions] drops.
func (w *work) setOptions(o project.Options) (err error) {
	w.rewriting = rewriter.RewriteOptions{Through: o.Through, Reprint: o.Reprint}
	if o.Dialect != "" {
		if w.rewriting.Dialect, err = sqlgen.LoadDialect(o.Dialect); err != nil {
			return err
		}
	}
	if o.Timeout != "" {
		if w.timeout, err = time.ParseDuration(o.Timeout); err != nil || w.timeout < 0 {
			return fmt.Errorf("the time limit is %q; expected one such as 500ms or 10s", o.Timeout)
		}
	}
	for _, name := range list(o.Why) {
		found, err := w.optimizer.Rules().Find(name)
		w.mistakes.add("", err) // the plan is still of use while the name is being typed
		w.followed = append(w.followed, found...)
	}
	return w.optimizer.CheckRewrite(w.rewriting)
}

func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// clocked is a context that reads the clock when it is asked. WebAssembly has one thread and no preemption, so a timer
// would fire only after the search.
type clocked struct {
	context.Context
	end    time.Time
	cancel context.CancelFunc
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if limit == 0 {
		return ctx, cancel
	}
	return clocked{ctx, time.Now().Add(limit), cancel}, cancel
}

func (c clocked) Err() error {
	if time.Now().After(c.end) {
		c.cancel()
	}
	return c.Context.Err()
}
