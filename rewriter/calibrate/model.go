package calibrate

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/costfns/fit"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
)

// Result is a calibration. Its Before has the costs under the old model, with the links that that assumed.
type Result struct {
	fit.Result
	Runs  []fit.Run
	Links []Link
	// Model is the text of the new model's file.
	Model string
}

// Fit fits the model to what has been measured.
func (c *Calibrator) Fit() (*Result, error) {
	problem := fit.Problem{Runs: c.runs, Price: func(values map[string]float64) ([]float64, error) {
		o, err := c.extended(values)
		if err != nil {
			return nil, err
		}
		return c.price(o)
	}}
	for _, param := range c.optimizer.Model().Params {
		if _, set := c.config.Params[param.Name]; !set {
			problem.Params = append(problem.Params, param)
		}
	}
	found, err := fit.Solve(problem)
	if err != nil {
		return nil, err
	}
	if found.Before, err = c.price(c.optimizer); err != nil {
		return nil, err
	}
	return &Result{Result: *found, Runs: c.runs, Links: c.links, Model: c.text(found.Params)}, nil
}

// price adds up the costs of each plan's operators.
func (c *Calibrator) price(o *rewriter.Optimizer) ([]float64, error) {
	costs := make([]float64, len(c.plans))
	for i, p := range c.plans {
		// Each optimizer declares its own methods, so a plan goes from one to another as text.
		q, err := o.Read(diag.Source{Name: "a plan of " + c.runs[i].Group, Text: notation.Print(p.Query)})
		if err != nil {
			return nil, err
		}
		priced, err := o.Price(q)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.runs[i].Group, err)
		}
		costs[i] = total(priced.Root)
	}
	return costs, nil
}

// extended gives an optimizer whose model is the new one, with some values for its parameters.
func (c *Calibrator) extended(values map[string]float64) (*rewriter.Optimizer, error) {
	config := c.config
	config.ModelSource, config.Params = diag.Source{Name: c.path, Text: c.text(nil)}, values
	return rewriter.New(config)
}

// parentOf says how a file at an absolute path names a model after `extends`.
func parentOf(path, model string) (string, error) {
	if model = cmp.Or(model, costfns.Default); slices.Contains(costfns.Standard(), model) {
		return model, nil
	}
	model, err := filepath.Abs(model)
	if err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(filepath.Dir(path), model); err == nil {
		model = relative
	}
	return strconv.Quote(filepath.ToSlash(model)), nil
}

// text writes the new model. It states the values that stay too, since the old model may derive them from others.
func (c *Calibrator) text(params []fit.Estimate) string {
	var entries []string
	if len(c.links) > 0 {
		typical := func(of func(Link) float64) float64 {
			sorted := slices.SortedFunc(slices.Values(c.links), func(a, b Link) int { return cmp.Compare(of(a), of(b)) })
			return of(sorted[len(sorted)/2])
		}
		entries = append(entries, fmt.Sprintf(
			"    // The median of the measured links, for those of which the catalog is silent.\n    estimate latency = %.3g\n    estimate bandwidth = %.3g\n",
			typical(func(l Link) float64 { return l.Latency }), typical(func(l Link) float64 { return l.Bandwidth })))
	}
	for _, name := range slices.Sorted(maps.Keys(c.config.Params)) {
		entries = append(entries, fmt.Sprintf("    // Set, and not fitted.\n    param %s = %g\n", name, c.config.Params[name]))
	}
	for _, p := range params {
		value := fmt.Sprintf("%g", p.Value)
		if p.Value != p.Old {
			value = fmt.Sprintf("%.4g", p.Value)
		}
		entries = append(entries, fmt.Sprintf("    // Was %g; %s.\n    param %s = %s\n", p.Old, p.Finding(), p.Name, value))
	}
	return fmt.Sprintf("// Fitted to the measured times of %d plans. Calibrate again when the sites, the network or the catalog's links change.\n"+
		"model calibrated extends %s {\n%s}\n", len(c.runs), c.parent, strings.Join(entries, "\n"))
}

func total(n *plan.Node) float64 {
	if n.Shared {
		return 0
	}
	sum := n.Own
	for _, input := range n.Inputs {
		sum += total(input)
	}
	return sum
}
