package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

const (
	// maxTreeBytes bounds the trees of all steps together, which grow as firings times the size of the query.
	maxTreeBytes = 8 << 20
	// maxSteps bounds each stage, as the search of a large join has alternatives without number.
	maxSteps = 5000
)

// stepsView is the trace of a query. The page's script gets it as JSON.
type stepsView struct {
	Stages []*stage `json:"stages"`
	// Labels has each operator's text once.
	Labels []string `json:"labels"`

	rules   map[string]ruleView
	numbers map[string]int
	bytes   int
}

// stage is some steps under one heading.
type stage struct {
	Title string `json:"title"`
	// Note says what is left out.
	Note  string  `json:"note,omitempty"`
	Steps []frame `json:"steps"`
}

type frame struct {
	// Rule is a key of the page's rules. A step that has none has a Title.
	Rule  string   `json:"rule,omitempty"`
	Title string   `json:"title,omitempty"`
	Diff  []string `json:"diff,omitempty"`
	// Tree is the query after the step. For each operator it has its depth, its place in Labels, and 1 if the step made it.
	Tree [][3]int `json:"tree,omitempty"`
}

type ruleView struct {
	Name  string `json:"name"`
	Place string `json:"place"`
	Doc   string `json:"doc"`
	Text  string `json:"text"`
}

func newStepsView(t *trace.Trace, all bool) *stepsView {
	v := &stepsView{numbers: map[string]int{}, rules: map[string]ruleView{}}
	if t.Start == nil {
		return v
	}
	v.addStage("The query").Steps = []frame{{Title: "Before any rewrite", Tree: v.tree(t.Start, nil, nil)}}
	if policies := slices.DeleteFunc(slices.Clone(t.Kept), func(r *rules.Rule) bool { return r.Phase != rules.PolicyPhase }); len(policies) > 0 {
		s := v.addStage("Policies that it is under")
		for _, rule := range policies {
			s.Steps = append(s.Steps, frame{Rule: v.key(rule)})
		}
	}
	v.addRewrites(t.Rewrites)
	if t.Plan == nil {
		return v
	}
	chain := t.Chain()
	used := v.addFirings("Search: firings that the plan rests on", chain)
	v.addChoices(t)
	others := slices.DeleteFunc(slices.Clone(t.Alternatives), func(step *trace.Step) bool { return slices.Contains(chain, step) })
	if all {
		v.addFirings("Search: alternatives that the plan does not use", others)
	} else if len(others) > 0 {
		used.Note = fmt.Sprintf("--trace=all adds the %s that it does not use.", counted(float64(len(others)), "alternative"))
	}
	return v
}

func (v *stepsView) addStage(title string) *stage {
	v.Stages = append(v.Stages, &stage{Title: title, Steps: []frame{}})
	return v.Stages[len(v.Stages)-1]
}

func (v *stepsView) key(rule *rules.Rule) string {
	key := rule.Pack + "." + rule.Name
	v.rules[key] = ruleView{rule.Name, fmt.Sprintf("%s:%d", rule.File, rule.Line), strings.TrimSpace(rule.Doc), strings.TrimSpace(rule.Text)}
	return key
}

func (v *stepsView) addFirings(title string, steps []*trace.Step) *stage {
	s := v.addStage(title)
	if len(steps) > maxSteps {
		s.Note = fmt.Sprintf("The last %s are left out, to keep the page small. --trace prints them.", number(float64(len(steps)-maxSteps)))
	}
	for _, step := range steps[:min(len(steps), maxSteps)] {
		s.Steps = append(s.Steps, frame{Rule: v.key(step.Rule), Diff: step.Diff()})
	}
	return s
}

// addRewrites gives each step the tree that it leaves. The trace has a node only as it is after all of its expressions
// were rewritten, so the firings on those are played again, one by one.
func (v *stepsView) addRewrites(steps []*trace.Step) {
	s := v.addFirings("Rewrites", steps)
	var node *algebra.Rel
	for i, step := range steps[:len(s.Steps)] {
		if v.bytes > maxTreeBytes {
			s.Note = strings.TrimSpace(fmt.Sprintf("Only the first %d show the whole tree. %s", i, s.Note))
			return
		}
		if i == 0 || steps[i-1].After != step.After {
			node = step.Before
		}
		if i+1 < len(steps) && steps[i+1].After == step.After && step.Old != nil {
			node = withReplaced(node, step.Old, step.New)
		} else {
			node = step.After
		}
		s.Steps[i].Tree = v.tree(step.Tree, step, node)
	}
}

// withReplaced replaces the first use of an expression in a node, in the order in which rules visit them: arguments first.
func withReplaced(r *algebra.Rel, old, replacement *algebra.Scalar) *algebra.Rel {
	done := false
	var replace func(x *algebra.Scalar) *algebra.Scalar
	replace = func(x *algebra.Scalar) *algebra.Scalar {
		if done {
			return x
		}
		if args, changed := x.Args.Map(replace); changed {
			return x.WithArgs(args)
		}
		if done = x.Equal(old); done {
			return replacement
		}
		return x
	}
	subs := r.Subs
	for i := range r.Op.Subscripts {
		subs[i], _ = subs[i].Map(replace)
	}
	return r.With(subs, r.Inputs...)
}

// addChoices lists the laws that ordered the joins, and the rule that gave each operator its method.
func (v *stepsView) addChoices(t *trace.Trace) {
	s, labels := v.addStage("Search: join order and methods"), notation.NewLabels(t.Plan.Query.Root)
	var laws []*rules.Rule
	for n := range t.Plan.Root.All() {
		d := t.Derivations[n]
		for _, law := range d.Laws {
			if !slices.Contains(laws, law) {
				laws, s.Steps = append(laws, law), append(s.Steps, frame{Rule: v.key(law)})
			}
		}
		if d.Method != nil {
			s.Steps = append(s.Steps, frame{Rule: v.key(d.Method), Diff: []string{"+ " + labels.Operator(n.Rel) + " at " + n.Site}})
		}
	}
	s.Steps = append(s.Steps, frame{Title: "The plan", Tree: v.tree(t.Plan.Query.Root, nil, nil)})
}

// tree lists the operators under root. If a step led to it, node stands in the place of that step's result.
func (v *stepsView) tree(root *algebra.Rel, step *trace.Step, node *algebra.Rel) (lines [][3]int) {
	labels, old := notation.NewLabels(root), map[*algebra.Rel]bool{}
	if step != nil {
		for r := range step.Before.All() {
			old[r] = true
		}
	}
	var visit func(r *algebra.Rel, depth int, inside bool)
	visit = func(r *algebra.Rel, depth int, inside bool) {
		const bytesOfLine = 10
		if step != nil && r == step.After && !inside { // a filter that became TRUE has its own input as its result
			r, inside = node, true
		}
		label, made := labels.Operator(r), 0
		if _, known := v.numbers[label]; !known {
			v.numbers[label], v.Labels, v.bytes = len(v.Labels), append(v.Labels, label), v.bytes+len(label)
		}
		if inside && !old[r] {
			made = 1
		}
		lines, v.bytes = append(lines, [3]int{min(depth, deepestBranch), v.numbers[label], made}), v.bytes+bytesOfLine
		for _, input := range r.Inputs {
			visit(input, depth+1, inside)
		}
	}
	visit(root, 0, false)
	return lines
}
