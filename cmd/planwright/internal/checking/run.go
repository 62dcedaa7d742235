package checking

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/example"
)

// Report has what was found in each file: catalogs, then rules, models and dialects.
type Report []*File

// File is what was found in one file, and in those that it reads.
type File struct {
	Path     string
	Kind     Kind
	Findings diag.List
	// Fragmentations are a catalog's.
	Fragmentations []catalog.Fragmentation
	// Rules counts those of a pack that compiled, Examples their examples, and Held the examples that hold.
	Rules, Examples, Held int
	Policies, Lints       int
}

// Kind says what a file holds.
type Kind string

// The kinds of file.
const (
	Catalog Kind = "catalog"
	Rules   Kind = "rules"
	Model   Kind = "model"
	Dialect Kind = "dialect"
)

// Run checks the files. The packs are loaded together, and their examples are read against the first catalog that
// loads. The error is for a file that cannot be read.
func Run(files Files) (Report, error) {
	var report Report
	var cat *catalog.Catalog
	for _, path := range files.Catalogs {
		in, err := catalog.Inspect(path)
		if err != nil {
			return nil, err
		}
		cat = cmp.Or(cat, in.Catalog)
		report = append(report, &File{Path: path, Kind: Catalog, Findings: in.Findings, Fragmentations: in.Fragmentations})
	}
	options := Options(cat)
	options.Files = files.Rules
	set, err := rules.Load(options)
	if err != nil {
		return nil, err
	}
	packs, err := checkPacks(files.Rules, set, cat, cat == nil && len(files.Catalogs) > 0)
	if err != nil {
		return nil, err
	}
	report = append(report, packs...)
	for _, name := range files.Models {
		found, err := checkModels(name, set)
		if err != nil {
			return nil, err
		}
		report = append(report, &File{Path: name, Kind: Model, Findings: found})
	}
	for _, path := range files.Dialects {
		found, err := checkDialect(path)
		if err != nil {
			return nil, err
		}
		report = append(report, &File{Path: path, Kind: Dialect, Findings: found})
	}
	for _, file := range report {
		slices.SortStableFunc(file.Findings, func(a, b *diag.Error) int {
			return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
		})
		file.Findings = slices.CompactFunc(file.Findings, func(a, b *diag.Error) bool { return *a == *b })
	}
	return report, nil
}

// checkPacks reports on the packs named, and on those that they use.
func checkPacks(paths []string, set *rules.Set, cat *catalog.Catalog, catalogIsBroken bool) (Report, error) {
	var packs Report
	packAt := func(path string) *File {
		i := slices.IndexFunc(packs, func(f *File) bool { return filepath.Clean(f.Path) == filepath.Clean(path) })
		if i < 0 {
			i, packs = len(packs), append(packs, &File{Path: path, Kind: Rules})
		}
		return packs[i]
	}
	for _, path := range paths {
		packAt(path)
	}
	for _, finding := range slices.Concat(set.Faults, set.Warnings, Unchecked(set, catalogIsBroken), Policies(set, cat)) {
		pack := packAt(finding.File)
		pack.Findings = append(pack.Findings, finding)
	}
	model, err := costfns.Load(costfns.Options{Operators: set.Operators})
	if err != nil {
		return nil, err
	}
	for _, policy := range set.Policies {
		packAt(policy.File).Policies++
	}
	for _, lint := range set.Lints {
		if !lint.Standard {
			packAt(lint.File).Lints++
		}
	}
	for _, rule := range set.Rules {
		if rule.Standard {
			continue
		}
		pack := packAt(rule.File)
		pack.Rules++
		if catalogIsBroken && !fitsBuiltInCatalog(rule) {
			skipped := rule.Source.Errorf(rule.Syntax.Name.Pos, "the examples of %s were not run, since the catalog has mistakes", rule.Name)
			skipped.Warning, pack.Findings = true, append(pack.Findings, skipped)
			continue
		}
		failed := example.Check(set, rule, cat, model)
		pack.Examples += len(rule.Syntax.Examples)
		pack.Held += len(rule.Syntax.Examples) - len(failed)
		pack.Findings = append(pack.Findings, failed...)
	}
	return packs, nil
}

func fitsBuiltInCatalog(rule *rules.Rule) bool {
	return !slices.ContainsFunc(rule.Syntax.Examples, func(e *dsl.Example) bool {
		_, err := example.Before(rule, e, nil)
		return err != nil
	})
}

// checkModels checks every model of a file, though only the last is used when the file is named.
func checkModels(name string, set *rules.Set) (found diag.List, err error) {
	if slices.Contains(costfns.Standard(), name) {
		_, err := costfns.Load(costfns.Options{Model: name, Operators: set.Operators})
		return Findings(name, err), nil
	}
	source, err := diag.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return Models(source, set.Operators), nil
}

// Models checks every model of a text, which may price these physical operators.
func Models(source diag.Source, methods []*algebra.Op) (found diag.List) {
	name := source.Name
	file, err := dsl.Parse(source)
	if err != nil {
		return Findings(name, err)
	}
	var models []string
	for _, decl := range file.Decls {
		if decl.Model != nil {
			models = append(models, decl.Model.Name.Text)
		}
	}
	if models == nil {
		models = []string{costfns.Default} // a file of helpers is checked by way of a standard model
	}
	for _, model := range models {
		extended := diag.Source{Name: name, Text: source.Text + "\nmodel being_checked extends " + model + " {}\n"}
		_, err := costfns.Load(costfns.Options{Source: extended, Operators: methods})
		found = append(found, Findings(name, err)...)
	}
	return found
}

// Findings gives those that an error holds. One that has no place is put down to the file at path.
func Findings(path string, err error) diag.List {
	var list diag.List
	var one *diag.Error
	switch {
	case err == nil, errors.As(err, &list):
		return list
	case errors.As(err, &one):
		return diag.List{one}
	}
	return diag.List{{File: path, Message: err.Error()}}
}

func checkDialect(path string) (diag.List, error) {
	_, err := sqlgen.LoadDialect(path)
	if found, ok := errors.AsType[diag.List](err); ok {
		return found, nil
	} else if one, ok := errors.AsType[*diag.Error](err); ok {
		return diag.List{one}, nil
	}
	return nil, err
}
