package lsp

import (
	"errors"
	"fmt"
	"io/fs"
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

func (s *server) diagnostics(d *document) []protocol.Diagnostic {
	diagnostics, seen := []protocol.Diagnostic{}, map[diag.Error]bool{}
	for _, finding := range checking.Findings(d.path, batch.Guard(func() error { return s.check(d) })) {
		elsewhere := finding.File != d.path && finding.File != ""
		if seen[*finding] || elsewhere && finding.Warning {
			continue
		}
		seen[*finding] = true
		next := protocol.Diagnostic{Severity: protocol.DiagnosticSeverityError, Source: protocol.NewOptional("planwright")}
		if finding.Warning {
			next.Severity = protocol.DiagnosticSeverityWarning
		}
		message := strings.TrimSpace(finding.Message + "\n" + finding.Hint)
		if elsewhere {
			blamed := s.leadsTo(d, finding)
			next.Range, message = d.span(blamed.start, blamed.end()), fmt.Sprintf("%s:%d: %s", finding.File, finding.Line, message)
		} else {
			next.Range = d.spanOf(finding)
		}
		next.Message = protocol.String(message)
		diagnostics = append(diagnostics, next)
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
	set, err := loadPacks(s.loadedWith(d))
	if err != nil {
		return err
	}
	return slices.Concat(set.Faults, set.Warnings, runExamples(d, set))
}

// runExamples reads them against the catalog in the pack's folder, if there is one, as `check` does.
func runExamples(d *document, set *rules.Set) (found diag.List) {
	own := slices.DeleteFunc(slices.Clone(set.Rules), func(r *rules.Rule) bool { return r.File != d.path || len(r.Syntax.Examples) == 0 })
	if len(own) == 0 {
		return nil
	}
	cat, err := catalog.LoadLayout(filepath.Join(filepath.Dir(d.path), "catalog.yaml"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return diag.List{{Message: "the examples were not run, since catalog.yaml has mistakes", Warning: true}}
	}
	model, err := costfns.Load(costfns.Options{Operators: set.Operators})
	if err != nil {
		return checking.Findings(d.path, err)
	}
	for _, rule := range own {
		found = append(found, example.Check(set, rule, cat, model)...)
	}
	return found
}

// loadPacks takes the first pack as the editor has it. One that an earlier pack uses is read from disk.
func loadPacks(packs []*document) (*rules.Set, error) {
	options := rules.Options{Partial: true}
	for _, pack := range packs {
		options.Sources = append(options.Sources, pack.source())
	}
	return rules.Load(options)
}

// methodsBeside gives the physical operators that a model may price: the standard ones, and those of its folder.
func (s *server) methodsBeside(d *document) (methods []*algebra.Op) {
	add := func(packs ...*document) {
		if set, err := loadPacks(packs); err == nil {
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
