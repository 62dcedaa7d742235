package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules"
)

// Verdict is what came of the search for a counterexample.
type Verdict string

// The verdicts.
const (
	// Passed says that both sides agreed in enough trials. It is evidence, not proof.
	Passed Verdict = "passed"
	// Refuted comes with a counterexample.
	Refuted Verdict = "refuted"
	// Untested says that the rule could not be made to fire often enough, on trees that could be run.
	Untested Verdict = "untested"
)

const (
	// DefaultTrials is how many firings are compared unless [Options] say otherwise.
	DefaultTrials = 600
	// MinTrials is the fewest firings with which a rule passes.
	MinTrials = 100
)

// A round is some firings, each run on the same few fillings.
const (
	roundSize     = 25
	roundFillings = 6
	// extremeFillings is how many more have the ends of each type's range, for the replacements that add arithmetic.
	extremeFillings = 3
)

// hopeless is how many firings are tried if none of them can be compared.
const hopeless = 500

// Options steer the search. The zero value is ready.
type Options struct {
	// Seed chooses the trees and rows. With the same seed, a rule gets the same ones.
	Seed uint64
	// Trials is how many firings to compare.
	Trials int
	// DSN names the database that runs the queries, in temporary tables. Without it, that is an embedded SQLite.
	DSN string
	// Catalog has the tables that trees read, in the place of the built-in ones. It must be the one that the rules were loaded
	// with. Their rows are made up, and no stored table is touched.
	Catalog *catalog.Catalog

	// Solver, if set, is the program z3 or cvc5, which then tries to prove each rule within ProofTimeout.
	Solver       string
	ProofTimeout time.Duration

	// rough leaves a counterexample as it was found, for tests of the verdict alone.
	rough bool
	// enough takes the place of [MinTrials].
	enough int
}

// Result is the verdict on one rule.
type Result struct {
	Verdict Verdict `json:"verdict"`
	// Trials counts the firings whose two sides were compared, and Trees the different trees among them.
	Trials int `json:"trials"`
	Trees  int `json:"trees"`
	// Reason says why the rule is untested.
	Reason         string          `json:"reason,omitempty"`
	Counterexample *Counterexample `json:"counterexample,omitempty"`
	// Proof is set if there is an [Options.Solver].
	Proof *Proof `json:"-"`
}

type verifier struct {
	hunt
	db       *database
	filler   *filler
	rough    bool
	suspects []string
	// compared has the trees of the trials so far.
	compared map[uint64]bool
	trials   int
	// obstacle is the last thing that kept a firing from being compared.
	obstacle error
	// unproven says why a difference that was found is no counterexample.
	unproven string
	// inhabited has the tables that have had rows, and empty the last that a trial waited for.
	inhabited tableSet
	empty     *algebra.Table
	// failing is the first replacement that failed to run, and mistyped the first that PostgreSQL would refuse. They are
	// shown only if no rows differ, which says more.
	failing  *refutation
	mistyped *firing
}

// Rule looks for a counterexample to one rule of a set, applied alone. Several calls may run at once. The error is
// the context's, the database's or the solver's, and no verdict on the rule.
func Rule(ctx context.Context, set *rules.Set, rule *rules.Rule, options Options) (Result, error) {
	result, err := try(ctx, set, rule, options, nil)
	if err != nil || options.Solver == "" {
		return result, err
	} else if rule.Phases == nil || slices.Contains(set.Unbound, rule) {
		result.Proof = &Proof{Reason: result.Reason}
		return result, nil
	}
	return withProof(ctx, set, rule, options, result)
}

// try runs the trials. Suspects are numbers on which a solver thinks that the rule goes wrong.
func try(ctx context.Context, set *rules.Set, rule *rules.Rule, options Options, suspects []string) (result Result, err error) {
	switch {
	case rule.Phases == nil:
		return Result{Verdict: Untested, Reason: "a policy or a lint does not claim to keep a result"}, nil
	case slices.Contains(set.Unbound, rule):
		return Result{Verdict: Untested, Reason: "it names a table, and there is no catalog: give one with -c"}, nil
	case options.Catalog != nil && len(options.Catalog.Tables) == 0:
		return Result{Verdict: Untested, Reason: "the catalog has no tables"}, nil
	}
	subject := newSubject(set, rule, options.Catalog)
	db, err := openDatabase(ctx, options.DSN, subject.schema)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, db.conn.Close()) }()
	random := rand.New(rand.NewPCG(options.Seed, algebra.MixText(0, rule.Name)))
	v := &verifier{
		hunt: hunt{subject: subject, random: random, seen: map[uint64]bool{}, had: tally{}},
		db:   db, rough: options.rough, compared: map[uint64]bool{}, inhabited: tableSet{},
	}
	v.suspect(suspects)
	v.filler = &filler{subject.domains, subject.schema, random, func(x *algebra.Scalar) bool { return db.holds(ctx, x) }, map[*algebra.Column]algebra.List{}}
	example, err := v.search(ctx, cmp.Or(options.Trials, DefaultTrials))
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return result, err
	}
	result = Result{Verdict: Untested, Trials: v.trials, Trees: len(v.compared), Counterexample: example}
	switch unbuilt := whyUnbuildable(rule.Syntax.Pattern); {
	case example != nil:
		result.Verdict = Refuted
	case v.unproven != "":
		result.Reason = v.unproven
	case v.trials >= cmp.Or(options.enough, MinTrials):
		result.Verdict = Passed
	case len(v.seen) == 0 && unbuilt != "":
		result.Reason = unbuilt
	case len(v.seen) == 0:
		result.Reason = fmt.Sprintf("it fired on none of %d trees", patience)
	case v.empty != nil && !v.inhabited[v.empty]:
		result.Reason = "no row could be made that meets the types and constraints of " + v.empty.Name
	case v.obstacle != nil && v.trials == 0:
		result.Reason = fmt.Sprintf("no firing could be compared: %v%s", v.obstacle, v.remedy(options.DSN))
	case v.obstacle != nil:
		result.Reason = fmt.Sprintf("only %d firings could be compared, of the %d needed: %v%s", v.trials, MinTrials, v.obstacle, v.remedy(options.DSN))
	default:
		result.Reason = fmt.Sprintf("it fired only %d times, of the %d needed", v.trials, MinTrials)
	}
	return result, nil
}

// search runs rounds until it has a counterexample or enough trials, or firings run out.
func (v *verifier) search(ctx context.Context, wanted int) (*Counterexample, error) {
	// Most firings can be compared; if few can, there is an end all the same.
	unprintable := 0
	for allowance := 10 * wanted; v.trials < wanted && allowance > 0 && v.unproven == "" && ctx.Err() == nil; {
		// If the database can run next to none, those are the odd ones, in which the rule's work is never evaluated.
		if allowance < 10*wanted-hopeless && (v.trials == 0 || unprintable > 20*v.trials) {
			break
		}
		var round []*trial
		for end := max(allowance-hopeless, 0); len(round) < min(roundSize, wanted-v.trials) && allowance > end; allowance-- {
			f := v.next()
			if f == nil {
				allowance = 0
			} else if f.fault != nil {
				v.count(f)
				return faultExample(v.simplify(f, func(f *firing) bool { return f.fault != nil })), nil
			} else if f.typeFault() != nil {
				v.mistyped = cmp.Or(v.mistyped, f)
			} else if t, err := prepare(f, v.db.conn.Dialect()); err != nil {
				if v.obstacle = err; !errors.Is(err, errIndeterminate) {
					unprintable++
				}
			} else if err := v.db.create(ctx, t.reads); err != nil {
				v.obstacle = err
			} else {
				round = append(round, t)
			}
		}
		if example, err := v.play(ctx, round); example != nil || err != nil {
			return example, err
		} else if (v.failing != nil || v.mistyped != nil) && v.trials >= 2*MinTrials {
			break
		}
	}
	switch {
	case v.failing != nil:
		return v.shrink(ctx, *v.failing).example(), nil
	case v.mistyped != nil:
		v.count(v.mistyped)
		return typeExample(v.simplify(v.mistyped, func(f *firing) bool { return f.typeFault() != nil })), nil
	}
	return nil, nil
}

// play runs a round, and counts the trials that could be compared on some filling.
func (v *verifier) play(ctx context.Context, round []*trial) (*Counterexample, error) {
	type run struct {
		rows   filling
		trials []*trial
	}
	var runs []run
	fillings, needed := roundFillings, tablesOf(round)
	if v.rule.IsScalar() {
		fillings = 10 // its queries are quick, and its faults lie in rare values
	}
	for range fillings {
		if runs = append(runs, run{v.filler.usualFilling(needed), round}); v.suspects != nil {
			runs = append(runs, run{v.filler.fillingOf(needed, v.suspected), round})
		}
	}
	if adding := slices.DeleteFunc(slices.Clone(round), func(t *trial) bool { return !t.addsArithmetic }); len(adding) > 0 {
		for range extremeFillings {
			runs = append(runs, run{v.filler.fillingOf(tablesOf(adding), extremes), adding})
		}
	}
	for _, t := range round {
		if rows := t.tall(); rows != nil {
			runs = append(runs, run{rows, []*trial{t}})
		}
		if v.typesMatter() {
			xs := expressions(t.given(t.before), t.given(t.after))
			runs = append(runs, run{v.filler.fillingOf(t.reads, func(typ algebra.Type) algebra.List { return suggested(typ, xs) }), []*trial{t}})
		}
	}
	for _, r := range runs {
		if example, err := v.compare(ctx, r.rows, r.trials...); example != nil || err != nil || v.unproven != "" {
			return example, err
		}
	}
	// A lost session fails every query, which must not pass for a verdict.
	return nil, v.db.conn.Exec(ctx, "SELECT 1")
}

// compare runs some trials on one filling.
func (v *verifier) compare(ctx context.Context, rows filling, trials ...*trial) (*Counterexample, error) {
	if err := v.db.fill(ctx, rows, trials...); err != nil {
		return nil, err
	}
	for table, held := range rows {
		v.inhabited[table] = v.inhabited[table] || len(held) > 0
	}
	for _, t := range trials {
		if t.counted && t.sql[0] == t.sql[1] {
			continue
		}
		o, err := t.run(ctx, v.db)
		if err != nil {
			v.obstacle = err
			continue
		}
		if empty := v.uninhabited(t); empty != nil && o.difference == "" {
			v.empty = empty
			continue
		}
		if !t.counted {
			t.counted = true
			v.count(t.firing)
		}
		if o.failure == nil && o.difference != "" {
			if v.unproven = t.restsOnData(); v.unproven != "" {
				return nil, nil
			}
			return v.shrink(ctx, refutation{t, rows, o}).example(), nil
		} else if o.failure != nil && v.failing == nil {
			v.failing = &refutation{t, rows, o}
		}
	}
	return nil, nil
}

func (v *verifier) count(f *firing) {
	v.trials++
	v.compared[f.before.Hash()] = true
}
