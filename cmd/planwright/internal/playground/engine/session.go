package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/cmd/planwright/internal/checking"
	"github.com/planwright/planwright/cmd/planwright/internal/playground/project"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
)

// Answer is all that the page shows of a project.
type Answer struct {
	Mistakes []Mistake `json:"mistakes,omitempty"`
	// Results has one for each statement. It is empty if the catalog, the rules or the model cannot be loaded.
	Results []Result `json:"results,omitempty"`
	// Rules has those that the results name.
	Rules map[string]Rule `json:"rules,omitempty"`
	Names Names           `json:"names"`
}

// Session answers one version of a project after another, and loads again only if more than the query has changed.
type Session struct {
	loaded    *project.Project
	optimizer *rewriter.Optimizer
	mistakes  mistakes
}

// Answer reports whatever goes wrong as a mistake.
func (s *Session) Answer(ctx context.Context, p project.Project) Answer {
	w := work{rules: map[string]Rule{}}
	w.mistakes.add("", s.fill(ctx, &w, p))
	return Answer{Mistakes: w.mistakes, Results: w.results, Rules: w.rules, Names: namesOf(s.optimizer)}
}

func (s *Session) fill(ctx context.Context, w *work, p project.Project) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v; this is a bug in Planwright", cause)
		}
	}()
	if len(p.Catalog) == 0 || len(p.Query) == 0 {
		return errors.New("a project needs a catalog and a query")
	}
	s.load(p)
	if w.optimizer, w.mistakes = s.optimizer, slices.Clone(s.mistakes); w.optimizer == nil {
		return nil
	}
	if err := w.setOptions(p.Options); err != nil {
		return err
	}
	w.script(ctx, diag.Source{Name: p.Query[0].Name, Text: p.Query[0].Text})
	return nil
}

func (s *Session) load(p project.Project) {
	p.Query, p.Options = nil, loadOptions(p.Options)
	if reflect.DeepEqual(s.loaded, &p) {
		return
	}
	*s = Session{}
	files := checking.Files{Catalogs: []string{p.Catalog[0].Name}, Rules: written(p.Rules)}
	if p.Options.Model == "" {
		files.Models = written(p.Model)
	}
	// Loading stops at the first file with a mistake, and runs no examples. Checking goes through all.
	checked, err := checking.Run(files)
	s.mistakes.add("", err)
	for _, file := range checked {
		s.mistakes.add(file.Path, file.Findings)
	}
	s.optimizer, err = s.newOptimizer(files, p.Options)
	s.mistakes.add("", err)
	s.loaded = &p
}

// written names the first file of a pane, unless it is blank.
func written(pane []project.File) []string {
	if len(pane) == 0 || strings.TrimSpace(pane[0].Text) == "" {
		return nil
	}
	return []string{pane[0].Name}
}

func (s *Session) newOptimizer(files checking.Files, options project.Options) (*rewriter.Optimizer, error) {
	config, err := configOf(options)
	if err != nil {
		return nil, err
	}
	if config.Rules = files.Rules; files.Models != nil {
		config.Model = files.Models[0]
	}
	if config.Catalog, err = catalog.Load(files.Catalogs[0]); err != nil {
		return nil, err
	}
	optimizer, err := rewriter.New(config)
	if err == nil {
		s.mistakes.add("", optimizer.Model().UnknownSites(config.Catalog))
	}
	return optimizer, err
}
