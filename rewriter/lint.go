package rewriter

import (
	"cmp"
	"context"
	"slices"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter/internal/fixpoint"
	"github.com/planwright/planwright/rewriter/internal/inplace"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// Finding is a place where a lint matches.
type Finding struct {
	Rule, Message string
	// Line and Column are where the match begins in the author's text, and EndLine and EndColumn what follows it.
	Line, Column, EndLine, EndColumn int
}

// Lint gives the findings in a query, an INSERT, an UPDATE, a DELETE or a MERGE, in the order of their places. Another
// statement has none. The warnings are about its planwright:ignore comments.
func (o *Optimizer) Lint(ctx context.Context, s sql.Statement, placeholders sql.Placeholders) (findings []Finding, warnings []string, err error) {
	defer formula.Recover(&err)
	if o.catalog == nil {
		return nil, nil, errNoCatalog
	} else if !s.IsQuery && !s.IsWrite {
		return nil, nil, nil
	}
	numbered, err := placeholders.Number(s.Source)
	if err != nil {
		return nil, nil, err
	}
	_, warnings = o.exemptions(s.Source)
	findings, err = o.lint(ctx, s.Source, numbered, nil)
	return findings, warnings, numbered.Locate(err)
}

// lint takes the statement as it is written, if that is bound already.
func (o *Optimizer) lint(ctx context.Context, author diag.Source, numbered *sql.Numbered, bound *sql.Bound) (findings []Finding, err error) {
	if bound == nil {
		if bound, err = sql.BindStatement(numbered.Source, o.catalog.KeepingViews(), sql.KeepAll); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(o.rules.Lints, func(lint *rules.Rule) bool { return !lint.Standard }) { // it may ask for an estimate
		if err := o.catalog.Prepare(bound.Query); err != nil {
			return nil, err
		}
	}
	driver := fixpoint.Driver{Machine: o.rules.NewMachine(bound.Query.Columns, o.model.NewEstimator())}
	driver.StopWith(ctx)
	driver.Machine.Env().Locale, driver.Machine.Env().Schema = o.known.Stated(), o.catalog.KeepingViews()
	t := trace.FromContext(ctx)
	if t != nil {
		t.Phases = append(t.Phases, rules.LintPhase)
		driver.Machine.Watch(&t.Watch)
	}
	var exempt []string
	for i, f := range driver.Machine.Lint(o.editing.lints(), bound.Query.Root) {
		if i == 0 {
			exempt, _ = o.exemptions(author)
		}
		if inplace.Matches(exempt, f.Lint) {
			continue
		}
		start, end := bound.Locate(f.Rel, f.Scalar)
		finding := Finding{Rule: f.Lint.Name, Message: f.Message}
		finding.Line, finding.Column = author.Position(numbered.Offset(start))
		finding.EndLine, finding.EndColumn = author.Position(numbered.Offset(end))
		if findings = append(findings, finding); t != nil {
			t.Kept = append(t.Kept, f.Lint)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule)) })
	return slices.CompactFunc(findings, func(a, b Finding) bool {
		return a.Rule == b.Rule && a.Line == b.Line && a.Column == b.Column && a.Message == b.Message
	}), nil
}
