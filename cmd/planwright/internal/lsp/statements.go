package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/checking"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

// lint gives the findings in a file of SQL, and what keeps a statement from being read. With no catalog there are none.
func (s *server) lint(ctx context.Context, d *document) (diagnostics []protocol.Diagnostic) {
	p := s.projectOf(d)
	if p.path == "" {
		return nil
	}
	err := p.err
	if err == nil {
		err = batch.Guard(func() error { _, err := s.linterOf(p); return err })
	}
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return []protocol.Diagnostic{diagnostic(d.span(0, 0), true, "no lint was run: "+cause)}
	}
	for _, statement := range sql.Split(d.source()) {
		err := batch.Guard(func() error {
			findings, warnings, err := p.linter.Lint(ctx, statement, s.options.Placeholders)
			for _, f := range findings {
				found := diagnostic(d.span(d.offsetAt(f.Line, f.Column), d.offsetAt(f.EndLine, f.EndColumn)), true, f.Message)
				found.Code = protocol.String(f.Rule)
				diagnostics = append(diagnostics, found)
			}
			for _, warning := range warnings {
				diagnostics = append(diagnostics, diagnostic(d.startOf(statement), true, warning))
			}
			return err
		})
		for _, fault := range checking.Findings("", err) {
			at := d.startOf(statement)
			if fault.File == d.path && fault.Line > 0 {
				at = d.spanOf(fault)
			}
			diagnostics = append(diagnostics, diagnostic(at, false, fault.Message+"\n"+fault.Hint))
		}
	}
	return diagnostics
}

func (d *document) startOf(statement sql.Statement) protocol.Range {
	line, column := statement.Source.Position(statement.Start)
	return d.spanOf(&diag.Error{Line: line, Column: column})
}
