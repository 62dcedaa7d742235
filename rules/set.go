package rules

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
)

// Set is the rules that were loaded, and the pipeline that runs them.
type Set struct {
	// Rules are in the order in which they are tried: users' before the standard ones.
	Rules []*Rule
	// Policies and Lints are in the order in which they were read.
	Policies, Lints []*Rule
	// Unbound has those of all three kinds that name a table, if there is no catalog. They are neither checked nor tried.
	Unbound []*Rule
	// Operators are the physical operators that the packs declare.
	Operators []*algebra.Op
	Pipeline  Pipeline
	Warnings  diag.List
	// Faults are the mistakes that [Options.Partial] passed over.
	Faults diag.List

	slots   int
	files   []*dsl.File
	library *formula.Library
}

// Library gives the functions and helpers that the rules may call.
func (s *Set) Library() *formula.Library { return s.library }

// The phases that policies and lints are said to be in. No pipeline lists them.
const (
	PolicyPhase = "policy"
	LintPhase   = "lint"
)

// All gives the rules, policies and lints, those that are unbound too: users' first, each pack's in the order of its file.
func (s *Set) All() []*Rule {
	all := slices.Concat(s.Rules, s.Policies, s.Lints, s.Unbound)
	slices.SortStableFunc(all, func(a, b *Rule) int {
		return cmp.Or(slices.Index(s.files, a.Source)-slices.Index(s.files, b.Source), a.Line-b.Line)
	})
	return all
}

// Pipeline is the order of the phases.
type Pipeline struct {
	// Rewrite lists the steps; the phases of a step run together to a fixed point.
	Rewrite [][]string
	// Explore lists the phases that add alternatives to the search, one after the other.
	Explore []string
	// Implement is the phase that chooses physical operators.
	Implement string
}

// Rule is one compiled rule.
type Rule struct {
	Name, Pack string
	Phase      string   // as written: "normalize, prune"
	Phases     []string // the same, one by one
	Doc, Text  string
	File       string
	Line       int
	Standard   bool
	Disabled   bool
	// Shortens says that it is of the phase first_rows, and so gives only some first rows of the input of the limit that it matches.
	Shortens bool
	// Roots are the operators at which the pattern can match.
	Roots []*algebra.Op
	Laws  []Law
	// Within is the most tables that a join may have for the search to try the rule on each of its orders, or 0 for any
	// number. Of a larger join, the rule sees the orders that are the cheapest without it.
	Within int
	// Syntax is the rule as parsed, and Source the file that it is in.
	Syntax *dsl.Rule
	Source *dsl.File

	body   func() *body
	run    formula.Of[bool]
	depth  int
	needs  []opSet // for each input of the root, the operators that it must have
	copies []Copy
	// levels has the operators that each node of the pattern allows.
	levels     []opSet
	structural bool
	// quotesQuery says that its SQL has a query or a subquery, or that it is about an expression of several parts.
	quotesQuery bool
	onHolder    bool
	// physical is some physical operator that the rule builds, and method the one at the top of its replacement.
	physical, method                        *algebra.Op
	keepsInputs, keepsOperands, ignoresLeft bool
}

// Law is an algebraic law that a rule states about an operator, and that the search may apply wholesale.
type Law struct {
	Name string
	Op   *algebra.Op
}

// The laws.
const (
	Commutative = "commutative" // a ∘ b = b ∘ a
	Associative = "associative" // (a ∘ b) ∘ c = a ∘ (b ∘ c)
	Exchange    = "exchange"    // (a ∘ b) • c = (a • c) ∘ b, for any two operators that one rule names
	Projective  = "projective"  // columns that nothing above reads may be dropped from the inputs
)

// IsScalar reports whether the rule rewrites expressions and not relations.
func (r *Rule) IsScalar() bool { return r.Roots[0].Scalar }

// OfExpression reports whether the pattern is an expression. Unless the rule [Rule.IsScalar], it fires on the operator that
// holds the expression, as one about conjuncts, subqueries or aggregates must.
func (r *Rule) OfExpression() bool { return r.onHolder || r.IsScalar() }

// HasSQL reports whether some of the rule is written in SQL.
func (r *Rule) HasSQL() bool { return r.body().hasSQL }

// States reports whether the rule is tagged with a law.
func (r *Rule) States(law string) bool {
	return slices.ContainsFunc(r.Laws, func(l Law) bool { return l.Name == law })
}

// Depth is how many levels of operators the pattern looks at.
func (r *Rule) Depth() int { return r.depth }

// Copy is a place where an input of a rule's pattern stands in its replacement.
type Copy struct {
	Input int
	// Position says which input of a join it is there, or is -1 if it is the input of something else.
	Position int
}

// Copies is set for a rule that replaces a join of any two inputs by a tree that reads both. It says where the two stand
// in the replacement, which bounds the replacement's cost from below.
func (r *Rule) Copies() []Copy { return r.copies }

// SeesJoinsAmong reports whether the pattern has a join, and could match in a tree that is made of some operators.
func (r *Rule) SeesJoinsAmong(ops []*algebra.Op) bool {
	present, joins := newOpSet(ops), newOpSet(slices.DeleteFunc(slices.Clone(ops), func(op *algebra.Op) bool { return !op.IsJoin() }))
	return slices.ContainsFunc(r.levels, joins.meets) && !slices.ContainsFunc(r.levels, func(level opSet) bool { return !level.meets(present) })
}

// IsStructural reports whether the rule states a law, and asks nothing but which inputs each condition reads. It then
// does to all joins what it does to a few samples.
func (r *Rule) IsStructural() bool { return r.structural }

// Method gives the physical operator at the top of the replacement, or nil.
func (r *Rule) Method() *algebra.Op { return r.method }

// KeepsInputs reports whether the rule leaves an operator as it is, or gives a method over its inputs, perhaps sorted.
func (r *Rule) KeepsInputs() bool { return r.keepsInputs }

// IgnoresLeft reports whether the rule gives a method for a join, and asks nothing about the left input.
func (r *Rule) IgnoresLeft() bool { return r.ignoresLeft }

// KeepsOperands reports whether [Rule.Method] has the pattern's subscripts as well.
func (r *Rule) KeepsOperands() bool { return r.keepsOperands }

// Holds reports whether an enabled rule states a law about an operator.
func (s *Set) Holds(law string, op *algebra.Op) bool {
	return slices.ContainsFunc(s.Rules, func(r *Rule) bool { return !r.Disabled && slices.Contains(r.Laws, Law{law, op}) })
}

// opSet is a set of logical operators.
type opSet [2]uint64

func newOpSet(ops []*algebra.Op) (set opSet) {
	for _, op := range ops {
		set[op.ID()/64] |= 1 << (op.ID() % 64)
	}
	return set
}

func (s opSet) has(op *algebra.Op) bool { return s[op.ID()/64]&(1<<(op.ID()%64)) != 0 }

func (s opSet) meets(t opSet) bool { return s[0]&t[0]|s[1]&t[1] != 0 }
