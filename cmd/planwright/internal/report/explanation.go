package report

import (
	"fmt"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// Explanation is what --trace and --why say of one item. It keeps nothing of the search alive.
type Explanation struct {
	Trace *traceRecord `json:"trace,omitempty"`
	Why   []whyRecord  `json:"why,omitempty"`
}

type ruleAt struct {
	Rule string `json:"rule"`
	File string `json:"file"`
	Line int    `json:"line"`
}

func newRuleAt(rule *rules.Rule) ruleAt { return ruleAt{rule.Name, rule.File, rule.Line} }

func (r ruleAt) String() string { return fmt.Sprintf("%s (%s:%d)", r.Rule, printable(r.File), r.Line) }

type firingRecord struct {
	ruleAt
	Diff []string `json:"diff"`
}

type derivationRecord struct {
	Operator string   `json:"operator"`
	Site     string   `json:"site"`
	Laws     []string `json:"laws,omitempty"`
	Rules    []ruleAt `json:"rules"`
	depth    int
}

type traceRecord struct {
	Rewrites []firingRecord `json:"rewrites"`
	// Policies has one for each use of a table that it took the place of.
	Policies []ruleAt `json:"policies,omitempty"`
	// Search has the firings that the plan rests on, and Others the rest of the Alternatives if they were asked for.
	Search       []firingRecord     `json:"search,omitempty"`
	Others       []firingRecord     `json:"others,omitempty"`
	Alternatives int                `json:"alternatives,omitempty"`
	Plan         []derivationRecord `json:"plan,omitempty"`
	Strategy     []string           `json:"strategy,omitempty"`
}

// AddTrace adds a query's firings: those that lead to its result, or all.
func (e *Explanation) AddTrace(t *trace.Trace, all bool) {
	if e.Trace == nil {
		e.Trace = &traceRecord{Rewrites: []firingRecord{}}
	}
	record, inChain := e.Trace, map[*trace.Step]bool{}
	for _, step := range t.Rewrites {
		record.Rewrites = append(record.Rewrites, firingRecord{newRuleAt(step.Rule), step.Diff()})
	}
	for _, rule := range t.Kept {
		if rule.Phase == rules.PolicyPhase {
			record.Policies = append(record.Policies, newRuleAt(rule))
		}
	}
	for _, step := range t.Chain() {
		record.Search, inChain[step] = append(record.Search, firingRecord{newRuleAt(step.Rule), step.Diff()}), true
	}
	record.Alternatives, record.Strategy = record.Alternatives+len(t.Alternatives), append(record.Strategy, t.Log...)
	for _, step := range t.Alternatives {
		if all && !inChain[step] {
			record.Others = append(record.Others, firingRecord{newRuleAt(step.Rule), step.Diff()})
		}
	}
	if t.Plan != nil {
		record.addPlan(t, notation.NewLabels(t.Plan.Query.Root), t.Plan.Root, 0)
	}
}

func (r *traceRecord) addPlan(t *trace.Trace, labels *notation.Labels, n *plan.Node, depth int) {
	record := newDerivationRecord(t.Derivations[n])
	record.Operator, record.Site, record.depth = labels.Operator(n.Rel), n.Site, min(depth, deepestBranch)
	r.Plan = append(r.Plan, record)
	for _, input := range n.Operands() {
		r.addPlan(t, labels, input, depth+1)
	}
}

func newDerivationRecord(d trace.Derivation) derivationRecord {
	record := derivationRecord{Rules: []ruleAt{}}
	for _, law := range d.Laws {
		record.Laws = append(record.Laws, law.Name)
	}
	for _, step := range d.Steps {
		record.Rules = append(record.Rules, newRuleAt(step.Rule))
	}
	if d.Method != nil {
		record.Rules = append(record.Rules, newRuleAt(d.Method))
	}
	return record
}

// chain gives the rules that made an operator, in order.
func (d derivationRecord) chain() string {
	var names []string
	if d.Laws != nil {
		names = append(names, strings.Join(d.Laws, " and ")+", wholesale")
	}
	for _, rule := range d.Rules {
		names = append(names, rule.Rule)
	}
	return strings.Join(names, " → ")
}

// Extend adds the explanation's fields to a line of JSON.
func (e *Explanation) Extend(line string) (string, error) {
	if e.Trace == nil && e.Why == nil {
		return line, nil
	}
	fields, err := Line(e)
	return strings.TrimSuffix(line, "}\n") + "," + strings.TrimPrefix(fields, "{"), err
}

// Under gives the explanation for a person, under the item's ID if there are others. It is "" if there is none.
func (e *Explanation) Under(item input.Item, style Style) string {
	var b strings.Builder
	if e.Trace != nil {
		e.Trace.write(&b, style)
	}
	for _, why := range e.Why {
		why.write(&b, style)
	}
	if b.Len() == 0 || item.Alone {
		return b.String()
	}
	return titled(item, style, strings.TrimPrefix(b.String(), "\n"))
}

func (r *traceRecord) write(b *strings.Builder, style Style) {
	inks, n := map[byte]ink{'-': "31", '+': "32"}, 0
	section := func(title string, firings []firingRecord) {
		b.WriteString("\n" + style.paint(bold, title) + "\n")
		for _, firing := range firings {
			n++
			fmt.Fprintf(b, "%3d. %s\n", n, firing.ruleAt)
			for _, line := range firing.Diff {
				b.WriteString("     " + style.paint(inks[line[0]], printable(line)) + "\n")
			}
		}
	}
	section("rewriting: "+counted(float64(len(r.Rewrites)), "firing"), r.Rewrites)
	if r.Policies != nil {
		b.WriteString("\n" + style.paint(bold, "policies: "+counted(float64(len(r.Policies)), "use")+" of a table replaced") + "\n")
		for _, policy := range r.Policies {
			fmt.Fprintf(b, "     %s\n", policy)
		}
	}
	if r.Plan == nil {
		return
	}
	if r.Strategy != nil {
		b.WriteString("\n" + style.paint(bold, "strategy") + "\n")
		for _, line := range r.Strategy {
			b.WriteString("  " + printable(line) + "\n")
		}
	}
	section(fmt.Sprintf("search: rules added %s, and the plan rests on %d", counted(float64(r.Alternatives), "alternative"), len(r.Search)), r.Search)
	if r.Others != nil {
		section("alternatives that the plan does not use", r.Others)
	}
	const widestOperator = 60
	b.WriteString("\n" + style.paint(bold, "from the rewritten query to each operator of the plan") + "\n")
	for _, d := range r.Plan {
		b.WriteString("  " + strings.Repeat(" ", d.depth) + clip(printable(d.Operator), widestOperator))
		if chain := d.chain(); chain != "" {
			b.WriteString(style.paint(faint, "  ← "+chain))
		}
		b.WriteString("\n")
	}
}
