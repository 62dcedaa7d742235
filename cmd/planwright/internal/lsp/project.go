package lsp

import (
	"os"
	"path/filepath"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter"
)

// Options say what files are read against. With none, that is found beside or above each file.
type Options struct {
	Catalog string
	// Rules are the packs whose lints are run over SQL.
	Rules        []string
	Placeholders sql.Placeholders
}

// project is a catalog, and what is made of it. It is kept until some file is saved.
type project struct {
	path    string
	catalog *catalog.Catalog
	err     error
	// linter is made when SQL first needs it.
	linter *rewriter.Optimizer
}

// catalogFor gives the path of the nearest catalog or schema, or "".
func catalogFor(file string) string {
	for folder := filepath.Dir(file); filepath.IsAbs(folder); folder = filepath.Dir(folder) {
		for _, name := range []string{"catalog.yaml", "schema.sql"} {
			if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.Mode().IsRegular() {
				return filepath.Join(folder, name)
			}
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return ""
}

// projectOf gives one with neither a catalog nor an error if there is no catalog.
func (s *server) projectOf(d *document) *project {
	path := s.options.Catalog
	if path == "" {
		path = catalogFor(d.path)
	}
	if s.projects[path] == nil {
		p := &project{path: path}
		if path != "" {
			p.catalog, p.err = catalog.LoadLayout(path)
		}
		s.projects[path] = p
	}
	return s.projects[path]
}

// linterOf has the packs that were named, or else those in the catalog's folder.
func (s *server) linterOf(p *project) (_ *rewriter.Optimizer, err error) {
	if p.linter == nil {
		config := rewriter.Config{Catalog: p.catalog, Rules: s.options.Rules}
		if len(config.Rules) == 0 {
			for _, pack := range s.packsBeside(&document{path: p.path}) {
				config.Rules = append(config.Rules, pack.path)
			}
		}
		p.linter, err = rewriter.New(config)
	}
	return p.linter, err
}
