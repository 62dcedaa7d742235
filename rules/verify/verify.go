package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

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
)

// Options steer the search. The zero value is ready.
type Options struct {
	// Seed chooses the trees and rows. With the same seed, a rule gets the same ones.
	Seed uint64
	// Trials is how many firings to compare.
	Trials int
	// DSN names the database that runs the queries, in temporary tables. Without it, that is an embedded SQLite.
	DSN string

	// rough leaves a counterexample as it was found, for tests of the verdict alone.
	rough bool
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
}

type verifier struct {
	hunt
	db    *database
	rough bool
	// compared has the trees of the trials so far.
	compared map[uint64]bool
	trials   int
	// obstacle is the last thing that kept a firing from being compared.
	obstacle error
	// failing is the first replacement that failed to run, and mistyped the first that PostgreSQL would refuse. They are
	// shown only if no rows differ, which says more.
	failing  *refutation
	mistyped *firing
}

// Rule looks for a counterexample to one rule of a set, applied alone. Several calls may run at once. The error is
// the context's or the database's, and no verdict on the rule.
func Rule(ctx context.Context, set *rules.Set, rule *rules.Rule, options Options) (result Result, err error) {
	db, err := openDatabase(ctx, options.DSN)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, db.conn.Close()) }()
	random := rand.New(rand.NewPCG(options.Seed, algebra.MixText(0, rule.Name)))
	v := &verifier{
		hunt: hunt{subject: newSubject(set, rule), random: random, seen: map[uint64]bool{}, had: tally{}},
		db:   db, rough: options.rough, compared: map[uint64]bool{},
	}
	example, err := v.search(ctx, cmp.Or(options.Trials, DefaultTrials))
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return result, err
	}
	result = Result{Verdict: Untested, Trials: v.trials, Trees: len(v.compared), Counterexample: example}
	switch unbuilt := whyUnbuildable(rule.Syntax.Pattern); {
	case example != nil:
		result.Verdict = Refuted
	case v.trials >= MinTrials:
		result.Verdict = Passed
	case len(v.seen) == 0 && unbuilt != "":
		result.Reason = unbuilt
	case len(v.seen) == 0:
		result.Reason = fmt.Sprintf("it fired on none of %d trees", patience)
	case v.obstacle != nil:
		result.Reason = fmt.Sprintf("only %d firings could be compared, of the %d needed: %v", v.trials, MinTrials, v.obstacle)
	default:
		result.Reason = fmt.Sprintf("it fired only %d times, of the %d needed", v.trials, MinTrials)
	}
	return result, nil
}

// search runs rounds until it has a counterexample or enough trials, or firings run out.
func (v *verifier) search(ctx context.Context, wanted int) (*Counterexample, error) {
	// Most firings can be compared; if few can, there is an end all the same.
	for allowance := 10 * wanted; v.trials < wanted && allowance > 0 && ctx.Err() == nil; {
		var round []*trial
		for ; len(round) < min(roundSize, wanted-v.trials) && allowance > 0; allowance-- {
			f := v.next()
			if f == nil {
				allowance = 0
			} else if f.fault != nil {
				v.count(f)
				return faultExample(v.simplify(f, func(f *firing) bool { return f.fault != nil })), nil
			} else if f.typeFault() != nil {
				v.mistyped = cmp.Or(v.mistyped, f)
			} else if t, err := prepare(f, v.db.conn.Dialect()); err != nil {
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
	fillings := roundFillings
	if v.rule.IsScalar() {
		fillings *= 2 // its queries are quick, and its faults lie in rare values
	}
	for range fillings {
		if example, err := v.compare(ctx, v.values.randomFilling(v.random), round...); example != nil || err != nil {
			return example, err
		}
	}
	for _, t := range round {
		if rows := t.tall(); rows != nil {
			if example, err := v.compare(ctx, rows, t); example != nil || err != nil {
				return example, err
			}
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
	for _, t := range trials {
		if t.counted && t.sql[0] == t.sql[1] {
			continue
		}
		o, err := t.run(ctx, v.db)
		if err != nil {
			v.obstacle = err
			continue
		}
		if !t.counted {
			t.counted = true
			v.count(t.firing)
		}
		if o.failure == nil && o.difference != "" {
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
