package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/checking"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/example"
)

func diagnostic(at protocol.Range, isWarning bool, message string) protocol.Diagnostic {
	severity := protocol.DiagnosticSeverityError
	if isWarning {
		severity = protocol.DiagnosticSeverityWarning
	}
	return protocol.Diagnostic{Range: at, Severity: severity, Source: protocol.NewOptional("planwright"), Message: protocol.String(strings.TrimSpace(message))}
}

func (s *server) diagnostics(ctx context.Context, d *document) []protocol.Diagnostic {
	diagnostics, seen := []protocol.Diagnostic{}, map[diag.Error]bool{}
	if d.isSQL() {
		return append(diagnostics, s.lint(ctx, d)...)
	}
	for _, finding := range checking.Findings(d.path, batch.Guard(func() error { return s.check(d) })) {
		elsewhere := finding.File != d.path && finding.File != ""
		if seen[*finding] || elsewhere && finding.Warning {
			continue
		}
		seen[*finding] = true
		at, message := d.spanOf(finding), finding.Message+"\n"+finding.Hint
		if elsewhere {
			blamed := s.leadsTo(d, finding)
			at, message = d.span(blamed.start, blamed.end()), fmt.Sprintf("%s:%d: %s", finding.File, finding.Line, message)
		}
		diagnostics = append(diagnostics, diagnostic(at, finding.Warning, message))
	}
	return diagnostics
}

// leadsTo gives the word of d that brings in a fault of another file: the call of the helper that has it, or the
// path that loads it.
func (s *server) leadsTo(d *document, fault *diag.Error) word {
	helper := ""
	if rest, isHelper := strings.CutPrefix(fault.Excerpt, "fn "); isHelper {
		helper = rest[:wordLength(rest)]
	}
	var link word
	for _, decl := range d.declarations {
		if i := slices.IndexFunc(decl.words, func(w word) bool { return w.text == helper }); i >= 0 {
			return decl.words[i]
		}
		if next := s.follow(d, decl.linked()); next != nil && holds(s.reach(next), fault.File) {
			link = decl.linked()
		}
	}
	return link
}

// check gives the warnings too, as its error.
func (s *server) check(d *document) error {
	_, err := dsl.Parse(d.source())
	switch {
	case err != nil || isStandardPack(d):
		return err
	case d.isModel():
		return checking.Models(d.source(), s.methodsBeside(d))
	}
	p := s.projectOf(d)
	set, err := loadPacks(s.loadedWith(d), p.catalog)
	if err != nil {
		return err
	}
	return slices.Concat(set.Faults, set.Warnings, checking.Unchecked(set, p.err != nil), checking.Policies(set, p.catalog), runExamples(d, set, p))
}

// runExamples reads them against the project's catalog, if there is one, as `check` does.
func runExamples(d *document, set *rules.Set, p *project) (found diag.List) {
	own := slices.DeleteFunc(slices.Clone(set.Rules), func(r *rules.Rule) bool { return r.File != d.path || len(r.Syntax.Examples) == 0 })
	if len(own) == 0 {
		return nil
	}
	if p.err != nil {
		return diag.List{{Message: "the examples were not run, since " + filepath.Base(p.path) + " has mistakes", Warning: true}}
	}
	model, err := costfns.Load(costfns.Options{Operators: set.Operators})
	if err != nil {
		return checking.Findings(d.path, err)
	}
	for _, rule := range own {
		found = append(found, example.Check(set, rule, p.catalog, model)...)
	}
	return found
}

// loadPacks takes the first pack as the editor has it. One that an earlier pack uses is read from disk.
func loadPacks(packs []*document, cat *catalog.Catalog) (*rules.Set, error) {
	options := checking.Options(cat)
	for _, pack := range packs {
		options.Sources = append(options.Sources, pack.source())
	}
	return rules.Load(options)
}

// methodsBeside gives the physical operators that a model may price: the standard ones, and those of its folder.
func (s *server) methodsBeside(d *document) (methods []*algebra.Op) {
	add := func(packs ...*document) {
		if set, err := loadPacks(packs, s.projectOf(d).catalog); err == nil {
			for _, op := range set.Operators {
				if !slices.ContainsFunc(methods, func(known *algebra.Op) bool { return known.Name == op.Name }) {
					methods = append(methods, op)
				}
			}
		}
	}
	add()
	for _, pack := range s.packsBeside(d) {
		if slices.ContainsFunc(pack.declarations, func(decl *declaration) bool { return decl.kind() == "operator" }) {
			add(s.loadedWith(pack)...)
		}
	}
	return methods
}
