package engine

import (
	"slices"

	"github.com/planwright/planwright/cmd/planwright/internal/checking"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
)

// Mistake is an error, a warning, or the finding of a lint.
type Mistake struct {
	File string `json:"file,omitzero"`
	// Lines and columns count characters from 1, and are 0 where they are not known.
	Line      int    `json:"line,omitzero"`
	Column    int    `json:"column,omitzero"`
	EndLine   int    `json:"endLine,omitzero"`
	EndColumn int    `json:"endColumn,omitzero"`
	Message   string `json:"message"`
	Hint      string `json:"hint,omitzero"`
	Warning   bool   `json:"warning,omitzero"`
}

// mistakes has each once, though checking, rewriting and planning may all meet it.
type mistakes []Mistake

func (m *mistakes) put(mistake Mistake) {
	if !slices.Contains(*m, mistake) {
		*m = append(*m, mistake)
	}
}

// add puts down to a file what has no place of its own.
func (m *mistakes) add(file string, err error) {
	for _, e := range checking.Findings(file, err) {
		m.put(Mistake{File: e.File, Line: e.Line, Column: e.Column, Message: e.Message, Hint: e.Hint, Warning: e.Warning})
	}
}

// warn puts warnings at the start of their statement.
func (m *mistakes) warn(source diag.Source, start int, warnings []string) {
	line, column := source.Position(start)
	for _, warning := range warnings {
		m.put(Mistake{File: source.Name, Line: line, Column: column, Message: warning, Warning: true})
	}
}

func (m *mistakes) lint(file string, findings []rewriter.Finding) {
	for _, f := range findings {
		m.put(Mistake{
			File: file, Line: f.Line, Column: f.Column, EndLine: f.EndLine, EndColumn: f.EndColumn,
			Message: f.Message + " (" + f.Rule + ")", Warning: true,
		})
	}
}
