package costfns

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
)

//go:embed models/*.cost
var models embed.FS

// Default is the model that is used where none is named.
const Default = "standard"

// base has every formula, and is what a model extends if it names no other.
const base = "free"

// Options say which model to load.
type Options struct {
	// Model is the name of a standard model, or the path of a file, whose last model is taken.
	Model string
	// Source, if it has a name, is a file held in memory, and takes the place of Model.
	Source diag.Source
	// Estimator, if set, names another model in the same way. Its estimates take the place of the first one's.
	Estimator string
	Params    map[string]float64
	// Operators are the physical operators that the rules declare.
	Operators []*algebra.Op
	// Functions may be called by formulas.
	Functions []formula.Function

	// slotsTaken are those of the estimator, whose formulas run in the middle of the model's.
	slotsTaken int
}

// Standard lists the names of the embedded models.
func Standard() []string {
	entries, _ := models.ReadDir("models")
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".cost")
	}
	return names
}

// layer is one model of a chain of `extends`.
type layer struct {
	file *dsl.File
	decl *dsl.Decl
}

type loader struct {
	library *formula.Library
	files   map[string]*dsl.File
}

// Load reads, checks and compiles a model. Mistakes in it come as a *[diag.Error] or a [diag.List].
func Load(options Options) (_ *Model, err error) {
	defer formula.Recover(&err)
	l := &loader{library: formula.NewLibrary(options.Functions...), files: map[string]*dsl.File{}}
	chain, err := l.chain(options)
	if err != nil {
		return nil, err
	} else if options.Estimator == "" {
		return compile(chain, l.library, options)
	}
	// Each is compiled by itself, so that neither's names hide the other's.
	ofEstimator := Options{Model: options.Estimator, Operators: options.Operators, Functions: options.Functions, Params: map[string]float64{}}
	estimator, err := Load(ofEstimator)
	if err != nil {
		return nil, err
	}
	ofModel := options
	ofModel.Params = maps.Clone(options.Params)
	for _, p := range estimator.Params {
		if value, set := options.Params[p.Name]; set {
			if ofEstimator.Params[p.Name] = value; !slices.ContainsFunc(chain, func(at layer) bool { return at.declares(p.Name) }) {
				delete(ofModel.Params, p.Name)
			}
		}
	}
	ofModel.slotsTaken = estimator.slots
	model, err := compile(chain, l.library, ofModel)
	if err == nil && len(ofEstimator.Params) > 0 {
		estimator, err = Load(ofEstimator)
	}
	if err != nil {
		return nil, err
	}
	model.rows, model.widths, model.selectivity, model.estimates = estimator.rows, estimator.widths, estimator.selectivity, estimator.estimates
	return model, nil
}

func (l layer) declares(param string) bool {
	return slices.ContainsFunc(l.decl.Model.Statements, func(s *dsl.Statement) bool { return s.Param != nil && s.Param.Name.Text == param })
}

// standardModelWith names one that declares a parameter, or gives "".
func standardModelWith(param string) string {
	l := &loader{library: formula.NewLibrary(), files: map[string]*dsl.File{}}
	for _, name := range Standard() {
		if chain, err := l.chain(Options{Model: name}); err == nil && chain[0].declares(param) {
			return name
		}
	}
	return ""
}

// chain gives a model and those that it extends.
func (l *loader) chain(options Options) (chain []layer, err error) {
	file, err := l.open(options)
	if err != nil {
		return nil, err
	}
	for at, err := lastModel(file); ; at, err = l.parent(at) {
		if err != nil {
			return nil, err
		}
		if slices.Contains(chain, at) {
			return nil, at.file.Errorf(at.decl.Model.Name.Pos, "%s extends itself", at.decl.Model.Name.Text)
		}
		if chain = append(chain, at); at.file.Source.Name == standardName(base) {
			return chain, nil
		}
	}
}

func standardName(model string) string { return "standard:" + model + ".cost" }

func (l *loader) open(options Options) (*dsl.File, error) {
	name := options.Model
	switch {
	case options.Source.Name != "":
		return l.parse(options.Source)
	case name == "":
		return l.standard(Default)
	case slices.Contains(Standard(), name):
		return l.standard(name)
	}
	source, err := diag.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		message := fmt.Sprintf("there is no file %s, and the standard models are %s", name, strings.Join(Standard(), ", "))
		return nil, (&diag.Error{Message: message}).Suggest(name, Standard())
	} else if err != nil {
		return nil, err
	}
	return l.parse(source)
}

func (l *loader) standard(name string) (*dsl.File, error) {
	text, err := models.ReadFile("models/" + name + ".cost")
	if err != nil {
		return nil, err
	}
	return l.parse(diag.Source{Name: standardName(name), Text: string(text)})
}

// parse reads a file once, and takes in its helpers and the files that it uses.
func (l *loader) parse(source diag.Source) (*dsl.File, error) {
	key := filepath.Clean(source.Name)
	if l.files[key] != nil {
		return l.files[key], nil
	}
	file, err := dsl.Parse(source)
	if err != nil {
		return nil, err
	}
	if l.files[key] = file; strings.HasPrefix(source.Name, "standard:") {
		l.library.MarkStandard(file)
	}
	for _, decl := range file.Decls {
		switch {
		case decl.Fn != nil:
			err = l.library.Declare(file, decl.Fn)
		case decl.Use != nil:
			_, err = l.beside(file, decl.Use)
		case decl.Model == nil:
			err = file.Errorf(decl.Pos, "this belongs in a .rules file")
		}
		if err != nil {
			return nil, err
		}
	}
	return file, nil
}

// beside reads a file whose path is relative to another.
func (l *loader) beside(from *dsl.File, path *dsl.String) (*dsl.File, error) {
	name := path.Text
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(from.Source.Name), name)
	}
	source, err := diag.ReadFile(name)
	if err != nil {
		return nil, from.Errorf(path.Pos, "%v", err)
	}
	return l.parse(source)
}

func lastModel(file *dsl.File) (layer, error) {
	for _, decl := range slices.Backward(file.Decls) {
		if decl.Model != nil {
			return layer{file, decl}, nil
		}
	}
	return layer{}, &diag.Error{File: file.Source.Name, Message: "the file has no model"}
}

// parent finds the model that one extends: in its own file, in a file that that uses, or among the standard ones.
func (l *loader) parent(child layer) (layer, error) {
	model, name := child.decl.Model, base
	if model.ParentFile != nil {
		return lastModelOf(l.beside(child.file, model.ParentFile))
	}
	if model.Parent == nil {
		return lastModelOf(l.standard(name))
	}
	name, known := model.Parent.Text, Standard()
	files := []*dsl.File{child.file}
	for _, decl := range child.file.Decls {
		if decl.Use != nil {
			used, _ := l.beside(child.file, decl.Use) // read before, by parse
			files = append(files, used)
		}
	}
	for _, file := range files {
		for _, decl := range file.Decls {
			if decl.Model != nil && decl != child.decl {
				if known = append(known, decl.Model.Name.Text); decl.Model.Name.Text == name {
					return layer{file, decl}, nil
				}
			}
		}
	}
	if !slices.Contains(known, name) {
		return layer{}, child.file.Errorf(model.Parent.Pos, "unknown model %q", name).Suggest(name, known)
	}
	return lastModelOf(l.standard(name))
}

func lastModelOf(file *dsl.File, err error) (layer, error) {
	if err != nil {
		return layer{}, err
	}
	return lastModel(file)
}
