package catalog

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// Verdict says whether a fragmentation has some property. A greater verdict is a worse one.
type Verdict uint8

// The verdicts.
const (
	Yes     Verdict = iota
	Unknown         // neither proved nor refuted
	No
)

// String gives "yes", "unknown" or "no".
func (v Verdict) String() string { return [...]string{"yes", "unknown", "no"}[v] }

// Fragmentation is the verdict on how a table is cut.
type Fragmentation struct {
	Table *algebra.Table
	// Complete says that every value of every possible row has a fragment, and Disjoint that none but the key has two.
	Complete, Disjoint Verdict
	// Reconstructible says that unions and joins on the key give the table back, with no row lost or repeated.
	Reconstructible Verdict
	// Trusted says that the databases keep each row in its fragment, so that no gap or overlap was looked for.
	Trusted bool
}

// Inspection is all that can be said of a catalog without asking its sites.
type Inspection struct {
	// Catalog is nil if [Load] refuses the file.
	Catalog *Catalog
	// Findings are Load's mistakes and those of [Catalog.Check], in the order of the files.
	Findings diag.List
	// Fragmentations has the tables that are cut, but for those whose fragments could not be read.
	Fragmentations []Fragmentation
}

// Inspect loads and checks a catalog, and goes on to judge its fragmentations even if it has mistakes. The error is
// for a file that cannot be read.
func Inspect(path string) (Inspection, error) {
	l := newLoader(filepath.Dir(path))
	c, err := l.load(path)
	in := Inspection{Catalog: c}
	if err != nil && !errors.As(err, &in.Findings) {
		return in, err
	}
	in.Findings = slices.Concat(in.Findings, l.Warnings)
	if c != nil {
		in.Findings = append(in.Findings, c.unusableViews()...)
	}
	judged := map[*algebra.Table]Fragmentation{}
	for _, t := range l.parentsFirst() {
		if isCut(t) && !l.drafts[t].faulty {
			gaps, overlaps := l.misplacedRows(t)
			in.Findings = append(append(in.Findings, overlaps...), gaps...)
			judged[t] = l.judge(t, verdictOf(gaps), verdictOf(overlaps), judged)
		}
	}
	for _, t := range l.Tables {
		if f, ok := judged[t]; ok {
			in.Fragmentations = append(in.Fragmentations, f)
		}
	}
	in.Findings = inFileOrder(in.Findings)
	return in, nil
}

func isCut(t *algebra.Table) bool {
	return len(t.Fragments) > 1 || slices.ContainsFunc(t.Fragments, func(f *algebra.Fragment) bool {
		return len(f.Where) > 0 || isDerived(f) || len(f.Columns) < len(t.Columns)
	})
}

func verdictOf(against diag.List) Verdict {
	switch {
	case against.Err() != nil:
		return No
	case len(against) > 0:
		return Unknown
	}
	return Yes
}

// judge takes the verdicts on t's rows, and adds what its columns and the tables that it follows have to say.
func (l *loader) judge(t *algebra.Table, complete, disjoint Verdict, judged map[*algebra.Table]Fragmentation) Fragmentation {
	if len(t.Slices) == 0 {
		complete, disjoint = Unknown, Unknown
	}
	var stored algebra.ColSet
	for _, f := range t.Fragments {
		for _, position := range f.Columns {
			stored.Add(position)
		}
		if !isDerived(f) {
			continue
		}
		// A flaw of the parent is this table's too only if some row has its partner there.
		parent, ok := judged[f.Follows.Parent.Table]
		if !ok && isCut(f.Follows.Parent.Table) {
			parent = Fragmentation{Complete: Unknown, Disjoint: Unknown}
		}
		complete, disjoint = max(complete, min(parent.Complete, Unknown)), max(disjoint, min(parent.Disjoint, Unknown))
	}
	if stored.Len() < len(t.Columns) {
		complete = No
	}
	for _, s := range t.Slices {
		if slices.ContainsFunc(s.Fragments, isDerived) && followedSlice(s) == nil {
			disjoint = max(disjoint, Unknown)
		}
	}
	f := Fragmentation{t, complete, disjoint, max(complete, disjoint), l.storage[t].partitioned}
	if l.drafts[t].unjoinable {
		f.Reconstructible = No
	}
	return f
}
