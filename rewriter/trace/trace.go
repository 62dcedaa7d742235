package trace

import (
	"context"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rules"
)

// Trace is the record of one query.
type Trace struct {
	// Watch counts each rule's tries, and keeps how far the followed ones got.
	Watch rules.Watch
	// Phases lists those that ran.
	Phases []string
	// Start is the tree before any rule, and Rewrites what the rewrite phases did to it, in order.
	Start    *algebra.Rel
	Rewrites []*Step

	// Proposals are what the rules of the phase tune offered for a statement, and Kept has a rule for each that was taken,
	// for each use of a policy, and for each finding of a lint.
	Proposals []Proposal
	Kept      []*rules.Rule

	// The rest is set by a search.

	Plan *plan.Plan
	// Alternatives are the firings that added something to the memo, group by group.
	Alternatives []*Step
	// Wholesale lists the rules whose laws the search applied without firing them.
	Wholesale []*rules.Rule
	// Derivations has the operators of the plan, but for those that only ship, sort or drop columns.
	Derivations map[*plan.Node]Derivation
	// Rivals has, for each followed rule that Plan does not use, the cheapest plan that does, if there is one.
	Rivals map[*rules.Rule]*plan.Plan
	// Log is what a strategy other than the default says of its search, in its own terms.
	Log []string
	// Pruned says that some join orders were dropped before the rules saw them, so that a rival is the best of the rest.
	Pruned bool
}

// Step is one firing of a rule.
type Step struct {
	Rule *rules.Rule
	// Before and After are the node and its replacement. In a search their inputs are groups: see [rules.Spelled].
	Before, After *algebra.Rel
	// Old and New are the expression and its replacement, if the rule is a scalar one. It stood in Before, and After
	// has all the expressions of that node rewritten.
	Old, New *algebra.Scalar
	// Tree is the whole query with After in it. A search has none.
	Tree *algebra.Rel
}

// Proposal is a new text for a statement, which is taken only for a clear gain.
type Proposal struct {
	Rule *rules.Rule
	SQL  string
	// Gain is how many times less work is expected, Worst the same where the estimates are wrong, and Needed the least
	// Gain that is clear.
	Gain, Worst, Needed float64
	// Obstacle is why the text could not be used.
	Obstacle error
}

// Derivation says how an operator of a plan came from the rewritten query.
type Derivation struct {
	// Laws are the rules by which the enumerator gave the join that the steps begin with, if it did.
	Laws []*rules.Rule
	// Steps lead to the logical operator, the earliest first.
	Steps []*Step
	// Method is the rule that made it a physical one.
	Method *rules.Rule
}

// New gives an empty trace that can say why for some rules.
func New(follow ...*rules.Rule) *Trace { return &Trace{Watch: rules.Watch{Follow: follow}} }

type contextKey struct{}

// NewContext gives a context under which one query is recorded in t.
func NewContext(ctx context.Context, t *Trace) context.Context {
	return context.WithValue(ctx, contextKey{}, t)
}

// FromContext gives the trace of a context, or nil.
func FromContext(ctx context.Context) *Trace {
	t, _ := ctx.Value(contextKey{}).(*Trace)
	return t
}

// Chain gives the firings in the search that the plan rests on, inputs first, each once.
func (t *Trace) Chain() (chain []*Step) {
	if t.Plan == nil {
		return nil
	}
	seen := map[*Step]bool{}
	for _, n := range slices.Backward(slices.Collect(t.Plan.Root.All())) {
		for _, step := range t.Derivations[n].Steps {
			if !seen[step] {
				seen[step], chain = true, append(chain, step)
			}
		}
	}
	return chain
}

// Uses counts for each rule how often the result rests on it. Every rewrite counts, as each worked on the last one's tree.
func (t *Trace) Uses() rules.Tally {
	uses := rules.Tally{}
	for _, step := range t.Rewrites {
		uses[step.Rule]++
	}
	for _, rule := range t.Kept {
		uses[rule]++
	}
	for _, step := range t.Chain() {
		if !slices.Contains(t.Wholesale, step.Rule) { // a law is counted by the joins that it placed
			uses[step.Rule]++
		}
	}
	for n, d := range t.Derivations {
		if n.Rel.Op.Logical().IsJoin() {
			for _, law := range d.Laws {
				uses[law]++
			}
		}
		if d.Method != nil {
			uses[d.Method]++
		}
	}
	return uses
}
