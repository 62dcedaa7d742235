package lsp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rules"
)

func (s *server) diagnostics(d *document) []protocol.Diagnostic {
	diagnostics, seen := []protocol.Diagnostic{}, map[diag.Error]bool{}
	for _, finding := range listed(batch.Guard(func() error { return s.check(d) })) {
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

func listed(err error) diag.List {
	var list diag.List
	var one *diag.Error
	switch {
	case err == nil || errors.As(err, &list):
		return list
	case errors.As(err, &one):
		return diag.List{one}
	}
	return diag.List{{Message: err.Error()}}
}

// check gives the warnings too, as its error.
func (s *server) check(d *document) error {
	file, err := dsl.Parse(d.source())
	switch {
	case err != nil || isStandardPack(d):
		return err
	case d.isModel():
		return s.checkModels(d, file)
	}
	set, err := loadPacks(s.loadedWith(d))
	if err != nil {
		return err
	}
	return set.Warnings
}

// loadPacks takes the first pack as the editor has it. One that an earlier pack uses is read from disk.
func loadPacks(packs []*document) (*rules.Set, error) {
	var options rules.Options
	for _, pack := range packs {
		options.Sources = append(options.Sources, pack.source())
	}
	return rules.Load(options)
}

// checkModels loads each model of a file. The loader takes a file's last, so one is added that extends it.
func (s *server) checkModels(d *document, file *dsl.File) (all diag.List) {
	var parents []string
	for _, decl := range file.Decls {
		if decl.Model != nil {
			parents = append(parents, " extends "+decl.Model.Name.Text)
		}
	}
	if parents == nil {
		parents = []string{""}
	}
	methods := s.methodsBeside(d)
	for _, parent := range parents {
		source := d.source()
		source.Text += "\nmodel _" + parent + " {}"
		_, err := costfns.Load(costfns.Options{Source: source, Operators: methods})
		all = append(all, listed(err)...)
	}
	return all
}

// methodsBeside gives the physical operators that a model may price: the standard ones, and those of its folder.
func (s *server) methodsBeside(d *document) (methods []*algebra.Op) {
	add := func(packs ...*document) {
		if set, err := loadPacks(packs); err == nil { // else the pack's own diagnostics say why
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
