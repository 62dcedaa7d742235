package rules

import (
	"embed"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
)

//go:embed packs/*.rules
var packs embed.FS

// StandardPrefix begins the name of each embedded file.
const StandardPrefix = "standard:"

// Options say which rules to load beside the standard packs.
type Options struct {
	// Files are paths of packs. Sources are packs held in memory, named as their files would be.
	Files   []string
	Sources []diag.Source
	// Bare disables the standard rules, but for those without which a query has no plan.
	Bare bool
	// Disable holds globs, each matching some rule, pack, or pack.rule.
	Disable []string
	// Schema has the tables and functions that SQL in a rule may name. It may be nil.
	Schema sql.Schema
	// Functions may be called by rules, beside the standard ones.
	Functions []formula.Function
	// Partial leaves out the declarations that have mistakes, and reports those in [Set.Faults] and not as an error.
	// A misspelt name in quotes, which is otherwise a warning, is among them.
	Partial bool
}

// essentialPack has the rules that [Options.Bare] leaves, beside the implementation phase.
const essentialPack = "reconstruct"

// optionalPhases are the rewrite phases that have standard rules and run only in a user's pipeline, or where SQL is
// rewritten in place.
var optionalPhases = []string{"to_cnf", "to_dnf", "screen", "tune", "tidy", "price", firstRowsPhase}

// firstRowsPhase has the rules that [Rule.Shortens], unless a user's pipeline has taken the name for a phase of its own.
const firstRowsPhase = "first_rows"

type loader struct {
	set       *Set
	schema    sql.Schema
	library   *formula.Library
	operators []*algebra.Op
	splits    splits
	files     []*dsl.File
	faults    diag.List
	misspelt  diag.List
}

// Load reads, checks and compiles the packs. Its error is a [diag.List] of every finding, warnings among them,
// unless a file could not be read or an option is wrong.
func Load(options Options) (*Set, error) {
	l := &loader{set: &Set{}, schema: options.Schema, operators: algebra.Operators(), splits: splits{}}
	l.library = formula.NewLibrary(slices.Concat(functions(l.splits), options.Functions)...)
	l.library.OnText, l.set.library = l.checkSpelling, l.library
	sources := slices.Clone(options.Sources)
	for _, name := range options.Files {
		source, err := diag.ReadFile(name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	for _, source := range sources {
		l.read(source)
	}
	own := len(l.files)
	for _, file := range standardFiles() {
		l.files = append(l.files, file)
		l.library.MarkStandard(file)
	}
	// The standard declarations come first, so that a clash is reported in the user's file.
	for _, declare := range []func(*dsl.File){l.declare, l.declareOperators} { // a meaning may call any helper
		for _, file := range slices.Concat(l.files[own:], l.files[:own]) {
			declare(file)
		}
	}
	l.set.files = l.files
	for i, file := range l.files {
		l.compileRules(file, i >= own)
	}
	l.reportMisspellings(options.Partial)
	if l.set.Faults = l.faults; l.faults != nil && !options.Partial {
		return nil, append(l.faults, l.set.Warnings...)
	}
	if err := l.disable(options); err != nil {
		return nil, err
	}
	l.warnOfShadows()
	return l.set, nil
}

var standardFiles = sync.OnceValue(func() []*dsl.File {
	parse := func(name string) *dsl.File {
		return must(dsl.Parse(diag.Source{Name: StandardPrefix + name, Text: string(must(packs.ReadFile("packs/" + name)))}))
	}
	files := []*dsl.File{parse("standard.rules")}
	for _, decl := range files[0].Decls {
		if decl.Use != nil {
			files = append(files, parse(decl.Use.Text))
		}
	}
	return files
})

func packName(file *dsl.File) string {
	name := filepath.Base(strings.TrimPrefix(file.Source.Name, StandardPrefix))
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func (l *loader) fault(err error) {
	var placed *diag.Error
	if !errors.As(err, &placed) {
		placed = &diag.Error{Message: err.Error()}
	}
	l.faults = append(l.faults, placed)
}

func (l *loader) warn(finding *diag.Error) {
	finding.Warning = true
	l.set.Warnings = append(l.set.Warnings, finding)
}

// read parses a user's file and those that it uses, each once.
func (l *loader) read(source diag.Source) {
	if slices.ContainsFunc(l.files, func(f *dsl.File) bool { return filepath.Clean(f.Source.Name) == filepath.Clean(source.Name) }) {
		return
	}
	file, err := dsl.Parse(source)
	if err != nil {
		l.fault(err)
		return
	}
	l.files = append(l.files, file)
	for _, decl := range file.Decls {
		if decl.Use == nil {
			continue
		}
		name := decl.Use.Text
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(source.Name), name)
		}
		if used, err := diag.ReadFile(name); err == nil {
			l.read(used)
		} else if _, standard := packs.ReadFile("packs/" + decl.Use.Text); standard != nil {
			l.fault(file.Errorf(decl.Use.Pos, "%v", err))
		}
	}
}

// declare takes in all of a file but its rules and operators.
func (l *loader) declare(file *dsl.File) {
	for _, decl := range file.Decls {
		var err error
		switch {
		case decl.Fn != nil:
			err = l.library.Declare(file, decl.Fn)
		case decl.Pipeline != nil:
			err = l.declarePipeline(file, decl)
		case decl.Split != nil:
			err = l.splits.declare(file, decl.Split)
		case decl.Model != nil:
			err = file.Errorf(decl.Pos, "a model belongs in a .cost file")
		}
		if err != nil {
			l.fault(err)
		}
	}
}

func (l *loader) declareOperators(file *dsl.File) {
	for _, decl := range file.Decls {
		if decl.Operator == nil {
			continue
		}
		if op, err := l.declareOperator(file, decl); err != nil {
			l.fault(err)
		} else if !slices.Contains(l.operators, op) {
			l.operators, l.set.Operators = append(l.operators, op), append(l.set.Operators, op)
		}
	}
}

// declarePipeline replaces the pipeline, so that a user's takes the place of the standard one.
func (l *loader) declarePipeline(file *dsl.File, decl *dsl.Decl) error {
	pipeline := l.set.Pipeline
	pipeline.Rewrite = nil
	for i, step := range decl.Pipeline.Steps {
		var phases []string
		for _, phase := range step.Phases {
			phases = append(phases, phase.Text)
		}
		switch {
		case step.Kind == "rewrite":
			pipeline.Rewrite = append(pipeline.Rewrite, phases)
		case i < len(decl.Pipeline.Steps)-1:
			return file.Errorf(step.Pos, "search is the last step of a pipeline")
		default:
			pipeline.Explore, pipeline.Implement = phases[:len(phases)-1], phases[len(phases)-1]
		}
	}
	l.set.Pipeline = pipeline
	return nil
}

func (l *loader) compileRules(file *dsl.File, standard bool) {
	pipeline := l.set.Pipeline
	stated, searching := slices.Concat(pipeline.Rewrite...), slices.Concat(pipeline.Explore, []string{pipeline.Implement})
	rewriting := slices.Concat(stated, optionalPhases)
	phases := slices.Concat(rewriting, searching)
	nameTaken := slices.Contains(stated, firstRowsPhase) || slices.Contains(searching, firstRowsPhase)
	lines := map[string]int{}
	for _, decl := range file.Decls {
		if decl.AnyRule() == nil {
			continue
		}
		name := decl.AnyRule().Name
		if line, taken := lines[name.Text]; taken {
			l.fault(file.Errorf(name.Pos, "there is a rule %s already, on line %d", name.Text, line))
		}
		lines[name.Text] = name.Pos.Line
		rule, err := l.compileRule(file, decl, standard)
		switch {
		case errors.Is(err, errNeedsCatalog):
			l.set.Unbound = append(l.set.Unbound, rule)
			continue
		case err != nil:
			l.fault(err)
			continue
		case decl.Policy != nil:
			l.set.Policies = append(l.set.Policies, rule)
			continue
		case decl.Lint != nil:
			l.set.Lints = append(l.set.Lints, rule)
			continue
		}
		if rule.Shortens = slices.Equal(rule.Phases, []string{firstRowsPhase}) && (standard || !nameTaken); rule.Shortens && nameTaken {
			continue
		}
		for _, phase := range decl.Rule.Phases {
			switch {
			case standard:
			case phase.Text == firstRowsPhase && !nameTaken && (!rule.Shortens || !slices.Equal(rule.Roots, []*algebra.Op{algebra.Limit})):
				l.fault(file.Errorf(phase.Pos, "a rule of the phase %s matches a limit, and is in no other phase", firstRowsPhase))
			case !slices.Contains(phases, phase.Text):
				l.fault(file.Errorf(phase.Pos, "the pipeline has no phase %q", phase.Text).Suggest(phase.Text, phases))
			case rule.IsScalar() && !slices.Contains(rewriting, phase.Text):
				l.fault(file.Errorf(phase.Pos, "a rule over scalars belongs in a rewrite phase, and %s is a phase of the search", phase.Text))
			case rule.quotesQuery && !slices.Contains(rewriting, phase.Text):
				l.fault(file.Errorf(phase.Pos, "a rule with a query in SQL belongs in a rewrite phase, and %s is a phase of the search", phase.Text))
			case rule.physical != nil && phase.Text != pipeline.Implement:
				l.fault(file.Errorf(phase.Pos, "a rule that builds the physical operator %s belongs in the phase %s", rule.physical, pipeline.Implement))
			}
		}
		l.set.Rules = append(l.set.Rules, rule)
	}
}

func (l *loader) disable(options Options) error {
	var names []string
	optional := slices.DeleteFunc(l.set.All(), func(r *Rule) bool { return r.Phase == PolicyPhase })
	for _, rule := range optional {
		names = append(names, rule.Name, rule.Pack)
		essential := rule.Pack == essentialPack || slices.Contains(rule.Phases, l.set.Pipeline.Implement)
		rule.Disabled = options.Bare && rule.Standard && !essential
	}
	for _, glob := range options.Disable {
		found := false
		for _, rule := range optional {
			for _, name := range []string{rule.Name, rule.Pack, rule.Pack + "." + rule.Name} {
				matches, err := path.Match(glob, name)
				if err != nil {
					return fmt.Errorf("cannot disable %q: %w", glob, err)
				}
				if matches && strings.Contains(glob, ".") == strings.Contains(name, ".") {
					rule.Disabled, found = true, true
				}
			}
		}
		if !found && slices.ContainsFunc(l.set.All(), func(r *Rule) bool { return r.Name == glob || r.Pack == glob }) {
			return fmt.Errorf("cannot disable %q: a policy always applies", glob)
		} else if !found {
			return (&diag.Error{Message: fmt.Sprintf("cannot disable %q: no rule or pack has such a name", glob)}).Suggest(glob, names)
		}
	}
	return nil
}
