package report

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/trace"
)

// maxPageLines bounds the lines of all the slider's trees together, which grow as firings times operators.
const maxPageLines = 200_000

// stepsView is what the slider steps through. Its script gets it as JSON.
type stepsView struct {
	Frames []frame `json:"frames"`
	// Labels has each operator's text once.
	Labels []string `json:"labels"`
	// Omitted counts the firings past the limit.
	Omitted int `json:"-"`

	numbers map[string]int
	lines   int
}

type frame struct {
	Title string   `json:"title"`
	Doc   string   `json:"doc"`
	Diff  []string `json:"diff"`
	// Tree has for each operator its depth, its place in Labels, and 1 if the firing made it.
	Tree [][3]int `json:"tree"`
}

// Last is the slider's highest value.
func (v stepsView) Last() int { return len(v.Frames) - 1 }

func newStepsView(t *trace.Trace) stepsView {
	v := stepsView{numbers: map[string]int{}}
	if t.Start == nil {
		return v
	}
	v.add(frame{Title: "The query as it is written"}, t.Start, nil)
	for i, step := range t.Rewrites {
		if v.lines > maxPageLines {
			v.Omitted = len(t.Rewrites) - i
			break
		}
		v.add(frame{Title: newRuleAt(step.Rule).String(), Doc: step.Rule.Doc, Diff: step.Diff()}, step.Tree, step)
	}
	for _, step := range t.Chain() {
		v.Frames = append(v.Frames, frame{Title: "In the search: " + newRuleAt(step.Rule).String(), Doc: step.Rule.Doc, Diff: step.Diff()})
	}
	if t.Plan != nil {
		v.add(frame{Title: "The plan", Doc: "The search chose the join order, the methods and the sites."}, t.Plan.Query.Root, nil)
	}
	return v
}

func (v *stepsView) add(f frame, root *algebra.Rel, step *trace.Step) {
	labels, old := notation.NewLabels(root), map[*algebra.Rel]bool{}
	if step != nil {
		for r := range step.Before.All() {
			old[r] = true
		}
	}
	var visit func(r *algebra.Rel, depth int, inside bool)
	visit = func(r *algebra.Rel, depth int, inside bool) {
		label, made := labels.Operator(r), 0
		if _, known := v.numbers[label]; !known {
			v.numbers[label], v.Labels = len(v.Labels), append(v.Labels, label)
		}
		if inside = inside || step != nil && r == step.After; inside && !old[r] {
			made = 1
		}
		f.Tree = append(f.Tree, [3]int{min(depth, deepestBranch), v.numbers[label], made})
		for _, input := range r.Inputs {
			visit(input, depth+1, inside)
		}
	}
	visit(root, 0, false)
	v.Frames, v.lines = append(v.Frames, f), v.lines+len(f.Tree)
}
