package formula

import (
	"maps"
	"slices"
	"sync"

	"github.com/planwright/planwright/dsl"
)

// Helper is a `fn`, and the file that it is written in.
type Helper struct {
	File *dsl.File
	Decl *dsl.Fn
}

// Library is what expressions may call, beside the built-ins.
type Library struct {
	Functions map[string][]Function
	Helpers   map[string]Helper
	// OnText, if set, is told of each text that a user's file writes out as an argument of a Go function, or compares
	// with the result of one.
	OnText func(function, text string, at Blame)

	standard      map[string]Helper
	standardFiles map[*dsl.File]bool
	// parsed has the tree of each text that has been compiled.
	parsed sync.Map
}

// NewLibrary gives a library of the mathematical functions and some others.
func NewLibrary(functions ...Function) *Library {
	library := &Library{Functions: map[string][]Function{}, Helpers: map[string]Helper{}}
	library.standard, library.standardFiles = map[string]Helper{}, map[*dsl.File]bool{}
	for _, f := range slices.Concat(Mathematics(), functions) {
		library.Functions[f.Name()] = append(library.Functions[f.Name()], f)
	}
	return library
}

// MarkStandard says that a file is embedded. Whatever users declare, its names keep their meaning.
func (l *Library) MarkStandard(file *dsl.File) { l.standardFiles[file] = true }

// Declare adds a `fn`. A user's may take the name of a standard function, so that new ones break nobody's files.
func (l *Library) Declare(file *dsl.File, fn *dsl.Fn) error {
	name, earlier := fn.Name.Text, l.Helpers[fn.Name.Text]
	switch {
	case slices.Contains(builtinNames, name):
		return file.Errorf(fn.Name.Pos, "%s is built in", name)
	case earlier.Decl != nil && (!l.standardFiles[earlier.File] || l.standardFiles[file]):
		return file.Errorf(fn.Name.Pos, "there is a fn %s already, at %s:%d", name, earlier.File.Source.Name, earlier.Decl.Name.Pos.Line)
	}
	for i, param := range fn.Params {
		if slices.ContainsFunc(fn.Params[:i], func(other dsl.Name) bool { return other.Text == param.Text }) {
			return file.Errorf(param.Pos, "%s is a parameter already", param.Text)
		}
	}
	l.Helpers[name] = Helper{file, fn}
	if l.standardFiles[file] {
		l.standard[name] = l.Helpers[name]
		return nil
	}
	return checkSyntax(file, fn.Body)
}

// Helper finds the `fn` that a name means in a file.
func (l *Library) Helper(name string, in *dsl.File) (Helper, bool) {
	helpers := l.Helpers
	if l.standardFiles[in] {
		helpers = l.standard
	}
	helper, ok := helpers[name]
	return helper, ok
}

func (l *Library) names() []string {
	return slices.Concat(slices.Collect(maps.Keys(l.Functions)), slices.Collect(maps.Keys(l.Helpers)), builtinNames)
}

// Names resolves the names that no variable has, dotted ones such as left.rows too.
type Names interface {
	// Resolve gives nil for a name that it does not know.
	Resolve(name string) (Expr, error)
	// Known lists names to suggest.
	Known() []string
}

// Comparisons is implemented by [Names] that want to know which texts a name is compared with.
type Comparisons interface {
	// Compared is called once for each use of a name that does nothing but test it for equality with a written text.
	Compared(name, text string, at Blame)
}

// Variable is a name that has a value.
type Variable struct {
	Value Expr
	Uses  int
}

// Scope says what names mean at one place.
type Scope struct {
	Library *Library
	Frame   *Frame
	Names   Names // may be nil

	parent    *Scope
	variables map[string]*Variable
}

// Inner gives a scope whose variables are not seen by s.
func (s *Scope) Inner() *Scope {
	return &Scope{Library: s.Library, Frame: s.Frame, Names: s.Names, parent: s}
}

// Define adds a variable.
func (s *Scope) Define(name string, value Expr) *Variable {
	if s.variables == nil {
		s.variables = map[string]*Variable{}
	}
	s.variables[name] = &Variable{Value: value}
	return s.variables[name]
}

// Lookup finds a variable, or gives nil.
func (s *Scope) Lookup(name string) *Variable {
	for ; s != nil; s = s.parent {
		if v := s.variables[name]; v != nil {
			return v
		}
	}
	return nil
}

// Visible lists the names that have a value here.
func (s *Scope) Visible() []string {
	var names []string
	if s.Names != nil {
		names = slices.Clone(s.Names.Known())
	}
	for ; s != nil; s = s.parent {
		names = slices.AppendSeq(names, maps.Keys(s.variables))
	}
	return names
}
