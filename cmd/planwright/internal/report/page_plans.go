package report

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/querygraph"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/trace"
)

// PlanPage is the page of a workload's plans. A lone query stands in it as it is. Of several, each is written compressed
// as it comes, and the reader opens one at a time from an index, which is written last.
type PlanPage struct {
	// Paths are the files and folders that the queries are from.
	Paths []string
	Sites []string
	Model *costfns.Model
	// AllSteps adds to each trace the alternatives that the plan does not use.
	AllSteps bool

	started, alone bool
	index          pageIndex
	rules          map[string]ruleView
}

// Section is one query of a [PlanPage], drawn. It keeps nothing of the search alive.
type Section struct {
	title string
	alone bool
	body  []byte
	entry indexEntry
	rules map[string]ruleView
}

type sectionView struct {
	ID, Title, Query, Why string
	Warnings              []string
	Plan                  *planView
	Alternatives          []*planView
	Steps                 *stepsView
	Graph                 graphPicture
}

// Draw draws one query: its plan, the steps that led to it, and its graph. Several goroutines may call it.
func (p *PlanPage) Draw(item input.Item, q *algebra.Query, found *plan.Plan, t *trace.Trace, e *Explanation) (*Section, error) {
	v := sectionView{
		ID: item.ID, Title: p.title(itemName(item)), Query: strings.TrimSpace(item.Source.Text), Warnings: found.Warnings,
		Why:  strings.TrimSpace((&Explanation{Why: e.Why}).Under(input.Item{Alone: true}, Style{})),
		Plan: newPlanView(found, t.Derivations, p.Sites, p.Model.Lets), Steps: newStepsView(t, p.AllSteps), Graph: newGraphPicture(querygraph.Of(q)),
	}
	for _, other := range found.Alternatives {
		v.Alternatives = append(v.Alternatives, newPlanView(other, nil, p.Sites, p.Model.Lets))
	}
	var body bytes.Buffer
	err := pageTemplate().ExecuteTemplate(&body, "section", v)
	s := &Section{v.Title, item.Alone, body.Bytes(), newIndexEntry(item.ID, v.Plan), v.Steps.rules}
	if !s.alone {
		s.body = packed(s.body)
	}
	return s, err
}

func packed(html []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(html) // a buffer takes all
	_ = w.Close()
	// This alphabet needs no escapes in an attribute.
	return base64.RawURLEncoding.AppendEncode(nil, b.Bytes())
}

// Add writes the next section.
func (p *PlanPage) Add(out io.Writer, s *Section) error {
	title := p.title(workloadName(p.Paths))
	if p.alone = s.alone; p.alone {
		title = s.title
	}
	if err := p.start(out, title); err != nil {
		return err
	}
	maps.Copy(p.rules, s.rules)
	if p.alone {
		_, err := out.Write(s.body)
		return err
	}
	_, err := fmt.Fprintf(out, "<template id=\"packed-%d\" data-gzip=\"%s\"></template>\n", p.index.add(s.entry), s.body)
	return err
}

// Fail lists a query that has no plan.
func (p *PlanPage) Fail(item input.Item, err error) {
	p.index.Failures = append(p.index.Failures, newFailure(item, err))
}

// Finish ends the page. Whole says that all of the input was read.
func (p *PlanPage) Finish(out io.Writer, whole bool) error {
	if !p.started && p.index.Failures == nil {
		return nil
	}
	if err := p.start(out, p.title(workloadName(p.Paths))); err != nil {
		return err
	}
	if !p.alone {
		p.index.Title, p.index.Unit, p.index.Partial = p.title(workloadName(p.Paths)), p.Model.Unit, !whole
		if err := pageTemplate().ExecuteTemplate(out, "index", p.index.ranked()); err != nil {
			return err
		}
	}
	if err := pageTemplate().ExecuteTemplate(out, "rules", p.rules); err != nil {
		return err
	}
	_, err := io.WriteString(out, pageEnd)
	return err
}

func (p *PlanPage) start(out io.Writer, title string) error {
	if p.started {
		return nil
	}
	p.started, p.rules = true, map[string]ruleView{}
	return startPage(out, title)
}

func (p *PlanPage) title(subject string) string { return subject + " under " + p.Model.Name }

// itemName tells a query from others in a browser's tab, where there is little room: by its file, or else by its text.
func itemName(item input.Item) string {
	const longest = 60
	if item.Path == "" && item.Record == "" {
		return clip(strings.Join(strings.Fields(item.Source.Text), " "), longest)
	}
	return item.ID[strings.LastIndexAny(item.ID, `/\`)+1:]
}

func workloadName(paths []string) string {
	if len(paths) > 2 {
		paths = append(slices.Clone(paths[:1]), fmt.Sprintf("%d more", len(paths)-1))
	}
	return cmp.Or(strings.Join(paths, " and "), "Queries")
}
