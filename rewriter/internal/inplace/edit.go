package inplace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter/internal/fixpoint"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// Editor edits one statement. Like the machine, it reports a rule's failure by a panic.
type Editor struct {
	*Rules
	Catalog *catalog.Catalog
	// Schema is the catalog as the statement names it.
	Schema sql.Schema
	Locale algebra.Locale
	// Model gives the estimates that rules ask for, and Judges the models that price a change: the first for its gain,
	// and the others, at a doubt of -1 and 1, for its risk.
	Model  *costfns.Model
	Judges func() []*costfns.Model
	// KeepsPlaceholders reports whether a text has all the statement's, as its program needs them.
	KeepsPlaceholders func(text string) bool
	// Trace is nil unless it is to be filled in.
	Trace *trace.Trace
	// Original is set by Edit to the statement as it was written.
	Original *sql.Bound

	ctx      context.Context
	warnings []string
	measured map[trial]float64
}

// Change is one firing that shows in the text.
type Change struct {
	Rule *rules.Rule
	// Offset is a byte of the original text.
	Offset int
	// Gain is how many times less work is expected, or 0 for a rule that is not priced.
	Gain float64
}

// revision is a new text, with its changes at offsets in the one before.
type revision struct {
	*draft
	changes []Change
}

// mostRevisions bounds the changes to one statement.
const mostRevisions = 200

// Edit gives the statement's text with all that the rules have to say.
func (e *Editor) Edit(ctx context.Context, source diag.Source) (bound *sql.Bound, changes []Change, warnings []string, err error) {
	e.ctx = ctx
	d, err := e.read(source)
	if err != nil {
		return nil, nil, nil, err
	}
	e.Original = d.Bound
	first := d
	for texts := []string{source.Text}; ; texts = append(texts, d.Source.Text) {
		e.warnings = nil
		next := e.ownRevision(d)
		if next == nil {
			next = e.tunedRevision(d)
		}
		if next == nil {
			if e.Trace != nil {
				e.record(first, changes)
			}
			return d.Bound, changes, slices.Compact(e.warnings), nil
		}
		if len(texts) > mostRevisions || slices.Contains(texts, next.Source.Text) {
			return nil, nil, nil, next.changes[0].Rule.Errorf("rewriting does not come to an end: %s matches again in the SQL that it has made", next.changes[0].Rule.Name)
		}
		for _, change := range next.changes {
			for i := len(texts) - 1; i > 0; i-- {
				change.Offset = earlierOffset(texts[i-1], texts[i], change.Offset)
			}
			changes = append(changes, change)
		}
		d = next.draft
	}
}

// record traces what a user's rules and the shaping ones do to a statement's tree, and where those of the phase tune match.
func (e *Editor) record(d *draft, changes []Change) {
	t := e.Trace
	t.Start, t.Phases = d.Query.Root, append(slices.Concat(e.steps...), tuning)
	for _, change := range changes {
		if change.Gain > 0 {
			t.Kept = append(t.Kept, change.Rule)
		}
	}
	tuner := &tuner{e, d, nil}
	shaped, _ := d.run(d.Query.Root, e.shapes()[0]...)
	d.Record(t)
	root, _ := d.run(d.Query.Root, slices.Concat(e.own, e.together)...)
	tuner.scalarProposals(d.Query.Root)
	tuner.proposals(shaped)
	tuner.proposals(root)
}

func commonPrefix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// earlierOffset gives the place in a text of a place in its revision.
func earlierOffset(before, after string, at int) int {
	if at <= len(after) && len(after)-at <= len(before) && before[len(before)-(len(after)-at):] == after[at:] {
		return len(before) - (len(after) - at)
	}
	return min(at, commonPrefix(before, after))
}

// draft is a bound text, and the means to run rules on its trees.
type draft struct {
	*sql.Bound
	fixpoint.Driver
}

func (e *Editor) read(source diag.Source) (*draft, error) {
	return e.bind(source, e.Schema, sql.KeepAll, e.Model)
}

func (e *Editor) bind(source diag.Source, schema sql.Schema, keep sql.Keeping, model *costfns.Model) (*draft, error) {
	bound, err := sql.BindStatement(source, schema, keep)
	if err != nil {
		return nil, err
	}
	d := &draft{Bound: bound}
	d.Machine = e.set.NewMachine(bound.Query.Columns, model.NewEstimator())
	d.Machine.Env().Locale, d.Machine.Env().Schema = e.Locale, schema
	d.StopWith(e.ctx)
	if len(e.own) == 0 && keep == sql.KeepAll { // statistics may take a data file to be read
		return d, nil
	}
	return d, e.Catalog.Prepare(bound.Query)
}

func (e *Editor) reread(text string) (*draft, error) {
	source := e.Original.Source
	source.Text = text
	return e.read(source)
}

// run gives what some steps make of a tree, and the rules that fired.
func (d *draft) run(root *algebra.Rel, steps ...rules.Index) (*algebra.Rel, []*rules.Rule) {
	d.Fired = nil
	root = d.Run(steps, root)
	return root, d.Fired
}

// meaning is equal for texts that the database would run alike, and that give a user's rules as much to do.
type meaning struct {
	fingerprint uint64
	pending     int
}

func (e *Editor) meaningOf(d *draft, root *algebra.Rel) (m meaning) {
	if len(e.own) > 0 {
		_, fired := d.run(root, slices.Concat(e.own, e.together)...)
		m.pending = len(e.ownAmong(fired))
	}
	root, _ = d.run(root, e.planner...)
	m.fingerprint = d.Query.WithRoot(root).Fingerprint()
	return m
}

// means gives a test of whether a text has a meaning.
func (e *Editor) means(wanted meaning) func(text string) bool {
	return func(text string) bool {
		d, err := e.reread(text)
		return err == nil && e.meaningOf(d, d.Query.Root) == wanted
	}
}

// admit reads a new text, if a program could use it as it used the original.
func (e *Editor) admit(text string) (*draft, error) {
	d, err := e.reread(text)
	if err != nil {
		var mistake *diag.Error
		if errors.As(err, &mistake) {
			err = errors.New(mistake.Message)
		}
		return nil, fmt.Errorf("its SQL would be wrong: %w", err)
	}
	if !e.KeepsPlaceholders(text) {
		return nil, errors.New("a placeholder would vanish, or change its place")
	}
	return d, SameInterface(e.Original.Query, d.Query)
}

// SameInterface reports whether two statements take the same parameters, and give the same columns.
func SameInterface(a, b *algebra.Query) error {
	sameType := func(t, u algebra.Type) bool { return t.BaseName() == u.BaseName() }
	switch {
	case !slices.EqualFunc(a.Params, b.Params, sameType):
		return errors.New("a parameter would vanish, or change its type")
	case !slices.EqualFunc(a.Output, b.Output, func(x, y algebra.Output) bool { return x.Name == y.Name && sameType(x.Column.Type, y.Column.Type) }):
		return errors.New("a column would change its name or its type")
	}
	return nil
}
