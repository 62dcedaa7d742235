package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/internal/sites"
)

// tableAt is a partitioned table at one site.
type tableAt struct {
	table *algebra.Table
	site  string
}

// partitioning is what a site said of such a table, and when.
type partitioning struct {
	site.Partitioning
	at time.Time
}

// checkPartitions refuses a query whose tables have partitions that the catalog lacks, since no plan would read them.
// Sites that the plan passes over are asked too.
func (r *Runner) checkPartitions(ctx context.Context, root *algebra.Rel) error {
	var asking errgroup.Group
	for _, t := range sites.Tables(root) {
		if !r.catalog.IsPartitioned(t) {
			continue
		}
		for _, s := range r.knowledge().Holders([]*algebra.Table{t}) {
			asking.Go(func() error { return r.checkPartitionsAt(ctx, t, s) })
		}
	}
	return asking.Wait()
}

func (r *Runner) checkPartitionsAt(ctx context.Context, t *algebra.Table, s *catalog.Site) error {
	found := r.partitioning(t, s.Name)
	if time.Since(found.at) > retryAfter {
		var known [][]string
		for _, f := range t.Fragments {
			if slices.Contains(f.Sites, s.Name) {
				known = append(append(known, site.TableOf(f).Name), f.Partitions...)
			}
		}
		err := r.visit(ctx, s, func(conn site.Conn) (err error) {
			if inspector, ok := conn.(site.Inspector); ok {
				found.Partitioning, err = inspector.Partitioning(ctx, known)
			}
			return err
		})
		if failure := (*Error)(nil); errors.As(err, &failure) && failure.Down {
			return nil // a plan that needs it finds that out
		} else if err != nil {
			return fmt.Errorf("site %s: %w", s.Name, err)
		}
		// With no list of partitions, a fragment that is the partitioned table itself has them all.
		if len(known) == 1 && found.Root != nil && found.Root[1] == known[0][len(known[0])-1] {
			found.Unknown = nil
		}
		found.at = time.Now()
		r.partitionings.Store(tableAt{t, s.Name}, found)
	}
	if len(found.Unknown) > 0 {
		return fmt.Errorf("site %s has partitions of %s that the catalog lacks (%s): import again", s.Name, t.Name, strings.Join(found.Unknown, ", "))
	}
	return nil
}

func (r *Runner) partitioning(t *algebra.Table, site string) partitioning {
	found, _ := r.partitionings.Load(tableAt{t, site})
	known, _ := found.(partitioning)
	return known
}

// checkBounds refuses to read a partition whose rows the site has placed by another collation than the query's. Its
// bounds would then take some rows for another site's.
func (x *Execution) checkBounds(known sites.Knowledge, step *Step, f *algebra.Fragment) error {
	report, reached := known.Reports[step.Site]
	if f == nil || !reached || !x.runner.catalog.IsPartitioned(f.Table) ||
		f.Where.DependsOn()&algebra.OnCollation&report.Locale.Differs(x.locale)&^(report.Locale.Unknown()|x.locale.Unknown()) == 0 {
		return nil
	}
	isElsewhere := func(other *algebra.Fragment) bool { return !slices.Contains(other.Sites, step.Site) }
	if x.runner.partitioning(f.Table, step.Site).Root != nil && !slices.ContainsFunc(f.Table.Fragments, isElsewhere) {
		return nil // each is read from all rows of the table
	}
	return &Error{Site: step.Site, Step: step.Number, Err: fmt.Errorf("it partitions %s by the collation %s, and the query has %s",
		f.Table.Name, report.Locale.Spelt().Collation, x.locale.Spelt().Collation)}
}

// throughParents has each partition in a step's tree read through its table, whose rights and policies are the ones
// that the query would meet.
func (r *Runner) throughParents(step *Step, node *algebra.Rel) *algebra.Rel {
	if _, shipped := step.stored[node]; shipped {
		return node
	}
	if f := node.Fragment; f != nil {
		root := r.partitioning(f.Table, step.Site).Root
		if name := site.TableOf(f).Name; root == nil || root[1] == name[len(name)-1] || len(f.Where) == 0 {
			return node
		}
		whole := *f
		whole.StoredAs = root
		return algebra.New(algebra.Select, algebra.Subs{node.Source.Bind(f.Where)}, algebra.NewScan(node.Source, &whole))
	}
	inputs := make([]*algebra.Rel, len(node.Inputs))
	for i, input := range node.Inputs {
		inputs[i] = r.throughParents(step, input)
	}
	if slices.Equal(inputs, node.Inputs) {
		return node
	}
	return node.With(node.Subs, inputs...)
}
