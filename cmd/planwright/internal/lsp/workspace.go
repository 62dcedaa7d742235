package lsp

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/uri"

	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rules"
)

var standardDocuments = sync.OnceValue(func() (all []*document) {
	for _, source := range slices.Concat(rules.StandardSources(), costfns.StandardSources()) {
		all = append(all, newDocument(source.Name, source.Text))
	}
	return all
})

func standardDocument(name string) *document {
	for _, d := range standardDocuments() {
		if d.path == rules.StandardPrefix+name {
			return d
		}
	}
	return nil
}

// read gives a file as the editor has it, or else as it is on disk, or else nil.
func (s *server) read(path string) *document {
	for _, d := range s.documents {
		if d.path == path {
			return d
		}
	}
	// A half-typed path may name a pipe or a device, whose reading would never end.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	source, err := diag.ReadFile(path)
	if err != nil {
		return nil
	}
	return newDocument(path, source.Text)
}

// follow gives the file that a quoted path in d names, or nil.
func (s *server) follow(d *document, quoted word) *document {
	if !quoted.isQuoted() {
		return nil
	}
	name := strings.Trim(quoted.text, `"`)
	path := filepath.Clean(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(d.path), path)
	}
	if found := s.read(path); found != nil {
		return found
	}
	return standardDocument(name)
}

// reach gives d and then the users' files that it loads, at any remove.
func (s *server) reach(d *document) []*document {
	all := []*document{d}
	for i := 0; i < len(all); i++ {
		for _, decl := range all[i].declarations {
			if next := s.follow(all[i], decl.linked()); next != nil && !next.isStandard() && !holds(all, next.path) {
				all = append(all, next)
			}
		}
	}
	return all
}

func holds(documents []*document, path string) bool {
	return slices.ContainsFunc(documents, func(d *document) bool { return d.path == path })
}

// packsBeside gives the other packs in the folder of d.
func (s *server) packsBeside(d *document) (packs []*document) {
	folder := filepath.Dir(d.path)
	entries, _ := os.ReadDir(folder) // an unsaved file has no folder
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); filepath.Ext(path) == ".rules" && path != d.path {
			if pack := s.read(path); pack != nil {
				packs = append(packs, pack)
			}
		}
	}
	return packs
}

// loadedWith gives the users' files that are loaded together with d, which is first. A pack may rest on the helpers
// and the pipeline of one that uses it, so it is seen from the neighbour that uses it and loads the most.
func (s *server) loadedWith(d *document) []*document {
	widest := s.reach(d)
	if d.isModel() {
		return widest
	}
	for _, pack := range s.packsBeside(d) {
		if reached := s.reach(pack); len(reached) > len(widest) && holds(reached, d.path) {
			widest = slices.Insert(slices.DeleteFunc(reached, func(other *document) bool { return other.path == d.path }), 0, d)
		}
	}
	return widest
}

// address gives an editor something to open. For an embedded file, that is a copy in the user's cache.
func address(d *document) (uri.URI, error) {
	switch {
	case d.uri != "":
		return d.uri, nil
	case !d.isStandard():
		return uri.File(d.path), nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	version := sha256.New()
	for _, standard := range standardDocuments() {
		version.Write([]byte(standard.text))
	}
	copyOf := func(d *document) string {
		return filepath.Join(cache, "planwright", fmt.Sprintf("standard-%x", version.Sum(nil)[:6]), strings.TrimPrefix(d.path, rules.StandardPrefix))
	}
	for _, standard := range standardDocuments() {
		if text, err := os.ReadFile(copyOf(standard)); err == nil && string(text) == standard.text {
			continue
		}
		if err := report.WriteFile(copyOf(standard), standard.text); err != nil {
			return "", err
		}
	}
	return uri.File(copyOf(d)), nil
}

// isStandardPack reports whether d is a standard pack on disk, which would clash with the embedded one if loaded.
func isStandardPack(d *document) bool {
	_, err := os.Stat(filepath.Join(filepath.Dir(d.path), "standard.rules"))
	return err == nil && !d.isModel() && standardDocument(filepath.Base(d.path)) != nil
}
