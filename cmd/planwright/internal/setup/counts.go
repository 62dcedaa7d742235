package setup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/counts"
	"github.com/planwright/planwright/rewriter/plan"
)

// Counts is the flag --counts. Without it, its methods change nothing.
type Counts struct {
	// File is nil until it is loaded.
	File *counts.File

	path  string
	mutex sync.Mutex
	// ids are those of the queries so far.
	ids []string
}

// AddFlag declares --counts.
func (c *Counts) AddFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.path, "counts", "", "take the rows of subplans from `FILE`, as \"planwright count\" writes it")
}

// Load reads the file.
func (c *Counts) Load(cmd *cobra.Command) (err error) {
	if !cmd.Flags().Changed("counts") {
		return nil
	}
	if cmd.Flags().Changed("ask-sites") {
		return errors.New("--counts does not go with --ask-sites")
	}
	c.File, err = LoadCounts(c.path)
	return err
}

// LoadCounts reads a file that is to be planned with.
func LoadCounts(path string) (*counts.File, error) {
	file, err := counts.Load(path)
	if err == nil && len(file.Records) == 0 {
		return nil, fmt.Errorf("%s: the file has no counts", path)
	}
	return file, err
}

// Apply gives the optimizer for one query.
func (c *Counts) Apply(ctx context.Context, o *rewriter.Optimizer, q *algebra.Query, id string) (*rewriter.Optimizer, []string, error) {
	if c.File == nil {
		return o, nil, nil
	}
	c.mutex.Lock()
	c.ids = append(c.ids, id)
	c.mutex.Unlock()
	return o.WithCounts(ctx, q, c.File, id)
}

// Lacking warns of a plan's joins that the file has no count for.
func (c *Counts) Lacking(p *plan.Plan) []string {
	if estimated, joins := p.Uncounted(); c.File != nil && estimated > 0 {
		return []string{fmt.Sprintf("%s has no count for %d of the plan's %d joins, which are estimated", c.path, estimated, joins)}
	}
	return nil
}

// Finish tells of the records that only their query's name could have matched, and that no query had.
func (c *Counts) Finish(cmd *cobra.Command) { ReportUnused(cmd, c.File, c.ids) }

// ReportUnused is [Counts.Finish] for any file, or nil, and the ids of the queries.
func ReportUnused(cmd *cobra.Command, file *counts.File, ids []string) {
	if file == nil {
		return
	}
	asked := map[string]bool{}
	for _, id := range ids {
		asked[counts.QueryName(id)] = true
	}
	unused := slices.DeleteFunc(slices.Clone(file.Records), func(r counts.Record) bool { return r.Key != 0 || asked[r.Query] })
	if len(unused) > 0 && len(ids) > 0 {
		note := file.Errorf(unused[0], "no query is named %q; unused records: %d", unused[0].Query, len(unused))
		note.Warning = true
		cmd.PrintErrln(note.Suggest(unused[0].Query, slices.Sorted(maps.Keys(asked))))
	}
}
