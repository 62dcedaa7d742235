package costfns

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
)

// statement is an entry of a model, and the file that it is in.
type statement struct {
	file *dsl.File
	*dsl.Statement
}

type compiler struct {
	model   *Model
	library *formula.Library
	frame   formula.Frame
	// layers has the formulas of each model of the chain by title, the most derived model first.
	layers   []map[string]statement
	lets     map[string]statement
	params   map[string]float64
	minimize statement
	faults   diag.List
}

func compile(chain []layer, library *formula.Library, options Options) (*Model, error) {
	top := chain[0]
	c := &compiler{library: library, lets: map[string]statement{}, params: map[string]float64{}}
	c.model = &Model{
		Name: top.decl.Model.Name.Text, Doc: top.file.Doc(top.decl.Pos.Offset),
		costs: map[*algebra.Op]*Formula{}, startups: map[*algebra.Op]*Formula{}, shares: map[*algebra.Op]*Formula{},
		selectivity: map[string]*Formula{}, estimates: map[string]*Formula{}, Lets: map[string]Let{}, met: &meetings{},
	}
	for range options.slotsTaken {
		c.frame.Slot()
	}
	operators := slices.DeleteFunc(algebra.Operators(), func(op *algebra.Op) bool { return op.Scalar || op == algebra.Group })
	subjects := subjectsByKind(operators, options.Operators)
	for _, l := range slices.Backward(chain) {
		c.gather(l, subjects, options.Params)
	}
	for _, name := range slices.Sorted(maps.Keys(options.Params)) {
		if _, known := c.params[name]; !known {
			err := &diag.Error{Message: fmt.Sprintf("the model %s has no parameter %q", c.model.Name, name)}
			if owner := standardModelWith(name); owner != "" {
				err.Hint = "the model " + owner + " has one"
			} else {
				err = err.Suggest(name, slices.Collect(maps.Keys(c.params)))
			}
			c.fault(err)
		}
	}
	c.compileFormulas(operators, options.Operators)
	c.compileObjective()
	if c.faults != nil {
		return nil, c.faults
	}
	c.model.slots = c.frame.Size()
	c.model.NewEstimator() // evaluates the default link, so that a wrong one is refused at load
	return c.model, nil
}

func (c *compiler) fault(err error) {
	var placed *diag.Error
	if errors.As(err, &placed) && !slices.ContainsFunc(c.faults, func(e *diag.Error) bool { return *e == *placed }) {
		c.faults = append(c.faults, placed)
	}
}

func subjectsByKind(logical, physical []*algebra.Op) map[string][]string {
	var names, methods []string
	for _, op := range logical {
		names = append(names, op.Name)
	}
	for _, op := range physical {
		methods = append(methods, op.Name)
	}
	senders := []string{algebra.Ship.Name}
	var local, limits []string
	for _, op := range slices.Concat(logical, physical) {
		if op != algebra.Ship && op != algebra.Sorted {
			local = append(local, op.Name)
		}
		if isLimit(op) {
			limits = append(limits, op.Name)
		}
		if op.IsJoin() {
			senders = append(senders, op.Name)
		}
	}
	estimated := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "ship" || name == "sort" })
	return map[string][]string{
		"cost": slices.Concat(names, methods), "startup": local, "share": limits, "rows": estimated, "width": append(slices.Clip(estimated), algebra.Ship.Name), "messages": senders,
		"selectivity": predicateKinds, "estimate": slices.Sorted(maps.Keys(estimateVariables())),
	}
}

func isLimit(op *algebra.Op) bool { return op.Logical() == algebra.Limit && op.Meaning() == nil }

// gather takes in one model, over those that it extends.
func (c *compiler) gather(l layer, subjects map[string][]string, overrides map[string]float64) {
	formulas, seen := map[string]statement{}, map[string]bool{}
	once := func(title string, name dsl.Name) {
		if seen[title] {
			c.fault(l.file.Errorf(name.Pos, "the model has %s already", title))
		}
		seen[title] = true
	}
	for _, syntax := range l.decl.Model.Statements {
		s := statement{l.file, syntax}
		switch {
		case s.Param != nil:
			once(s.Param.Name.Text, s.Param.Name)
			c.param(s, overrides)
		case s.Let != nil:
			once(s.Let.Name.Text, s.Let.Name)
			c.lets[s.Let.Name.Text] = s
		case s.Minimize != nil:
			c.minimize = s
		case s.Unit != nil:
			c.model.Unit = s.Unit.Text
		default:
			for _, subject := range s.Formula.Subjects {
				title, known := s.Formula.Kind+" "+subject.Text, subjects[s.Formula.Kind]
				if once(title, subject); !slices.Contains(known, subject.Text) {
					c.fault(l.file.Errorf(subject.Pos, "there is no %s", title).Suggest(subject.Text, known))
				}
				formulas[title] = s
			}
		}
	}
	c.layers = slices.Insert(c.layers, 0, formulas)
}

func (c *compiler) param(s statement, overrides map[string]float64) {
	name := s.Param.Name.Text
	value, set := overrides[name]
	scope := &formula.Scope{Library: c.library, Frame: &formula.Frame{}, Names: &names{compiler: c}}
	if e, err := formula.CompileAs[float64](s.file, s.Param.Value, scope); err != nil {
		c.fault(err)
	} else if !set {
		value = e(&formula.Env{Slots: make([]formula.Slot, scope.Frame.Size())})
	}
	c.params[name] = value
	delete(c.lets, name)
	c.model.Params = slices.DeleteFunc(c.model.Params, func(p Param) bool { return p.Name == name })
	c.model.Params = append(c.model.Params, Param{name, s.file.Doc(s.Pos.Offset), value})
}

func (c *compiler) compileFormulas(logical, physical []*algebra.Op) {
	m := c.model
	ids := logical[len(logical)-1].ID() + 1
	m.rows, m.widths = make([]*Formula, ids), make([]*Formula, ids)
	m.messages = map[*algebra.Op]*Formula{}
	for _, op := range logical {
		m.rows[op.ID()], m.widths[op.ID()] = c.operatorFormula("rows", op), c.operatorFormula("width", op)
	}
	for _, op := range slices.Concat(logical, physical) {
		m.startups[op], m.shares[op] = c.operatorFormula("startup", op), c.operatorFormula("share", op)
		if m.costs[op] = c.operatorFormula("cost", op); op == algebra.Ship || op.IsJoin() {
			m.messages[op] = c.operatorFormula("messages", op)
		}
	}
	for _, kind := range predicateKinds {
		m.selectivity[kind] = c.formula("selectivity "+kind, predicateVariables())
	}
	for name, variables := range estimateVariables() {
		m.estimates[name] = c.formula("estimate "+name, variables)
	}
}

// operatorFormula takes the most derived model that speaks of the operator or of the one that it implements, so that
// a method does not escape a model that was written without it in mind.
func (c *compiler) operatorFormula(kind string, op *algebra.Op) *Formula {
	for _, formulas := range c.layers {
		for _, subject := range []*algebra.Op{op, op.Logical()} {
			if title := kind + " " + subject.Name; formulas[title].Statement != nil && (subject == op || op.Meaning() == nil) {
				return c.compileStatement(title, formulas[title], operatorVariables(kind, subject))
			}
		}
	}
	return nil
}

func (c *compiler) formula(title string, vars variables) *Formula {
	i := slices.IndexFunc(c.layers, func(formulas map[string]statement) bool { return formulas[title].Statement != nil })
	return c.compileStatement(title, c.layers[i][title], vars)
}

func (c *compiler) compileStatement(title string, s statement, vars variables) *Formula {
	f, parts := &Formula{title: title}, s.Formula.Parts
	if s.Formula.Value != nil {
		parts = []*dsl.Definition{{Value: *s.Formula.Value}}
	}
	for _, definition := range parts {
		known := &names{compiler: c, variables: vars, formula: f}
		value, err := formula.CompileAs[float64](s.file, definition.Value, &formula.Scope{Library: c.library, Frame: &c.frame, Names: known})
		c.fault(err)
		f.parts = append(f.parts, part{definition.Name.Text, value, s.file, definition.Value, known.read, known.lets})
	}
	return f
}

// compileObjective finds the weights of `minimize` by evaluating it, and checks that it is a weighted sum.
func (c *compiler) compileObjective() {
	o, s := &c.model.Objective, c.minimize
	weights := map[string]*float64{"total": &o.Total, "response": &o.Response, "busiest": &o.Busiest, "messages": &o.Messages, "bytes": &o.Bytes}
	terms, point := slices.Sorted(maps.Keys(weights)), map[string]float64{}
	scope := &formula.Scope{Library: c.library, Frame: &formula.Frame{}, Names: &names{compiler: c}}
	for _, term := range terms {
		scope.Define(term, formula.Of[float64](func(*formula.Env) float64 { return point[term] }))
	}
	sum, err := formula.CompileAs[float64](s.file, *s.Minimize, scope)
	if c.fault(err); err != nil {
		return
	}
	env, want, sound := &formula.Env{Slots: make([]formula.Slot, scope.Frame.Size())}, 0.0, true
	for _, term := range terms {
		point = map[string]float64{term: 1}
		*weights[term] = sum(env)
		sound = sound && *weights[term] >= 0
	}
	for i, term := range terms {
		point[term] = float64(3 + 7*i)
		want += *weights[term] * point[term]
	}
	if !sound || want == 0 || !(math.Abs(sum(env)-want) <= 1e-9*want) {
		c.fault(s.file.Errorf(s.Minimize.Pos, "minimize takes a sum of %s, with weights that are not negative", strings.Join(terms, ", ")))
	}
}

// names resolves the names in one formula, and notes which numbers it reads.
type names struct {
	compiler   *compiler
	variables  variables
	formula    *Formula // nil where there are no variables
	read, lets []input
	expanding  []string
	expansions int
}

func (n *names) Resolve(name string) (formula.Expr, error) {
	c := n.compiler
	var e formula.Expr
	if let := c.lets[name]; let.Statement != nil && n.variables != nil {
		if slices.Contains(n.expanding, name) {
			return nil, fmt.Errorf("%s is defined by itself", name)
		}
		if n.expansions++; n.expansions > maxExpansions {
			return nil, fmt.Errorf("written out, the formula uses a `let` more than the limit of %d times", maxExpansions)
		}
		n.expanding = append(n.expanding, name)
		defer func() { n.expanding = n.expanding[:len(n.expanding)-1] }()
		value, err := formula.Compile(let.file, let.Let.Value, &formula.Scope{Library: c.library, Frame: &c.frame, Names: n})
		n.noteLet(name, let.Let.Value.Text, value)
		return value, err
	} else if value, isParam := c.params[name]; isParam {
		e = formula.Constant(value)
	} else if n.variables != nil {
		if e = n.variables.find(name); e != nil {
			n.note(name)
		}
	}
	if number, ok := e.(formula.Of[float64]); ok && !slices.ContainsFunc(n.read, func(seen input) bool { return seen.name == name }) {
		n.read = append(n.read, input{name, number})
	}
	return e, nil
}

// noteLet records a `let` that the formula reads, after those that it is made from.
func (n *names) noteLet(name, text string, value formula.Expr) {
	if slices.ContainsFunc(n.lets, func(seen input) bool { return seen.name == name }) {
		return
	}
	switch value := value.(type) {
	case formula.Of[float64]:
		n.lets, n.compiler.model.Lets[name] = append(n.lets, input{name, value}), Let{Formula: text}
	case formula.Of[bool]:
		n.compiler.model.Lets[name] = Let{Formula: text, IsCondition: true}
		n.lets = append(n.lets, input{name, func(env *formula.Env) float64 {
			if value(env) {
				return 1
			}
			return 0
		}})
	}
}

// note records what a variable makes the formula depend on.
func (n *names) note(variable string) {
	f := n.formula
	switch owner, field, _ := strings.Cut(variable, "."); {
	case owner == "site":
		f.ReadsSite = true
	case owner == "sender":
		f.ReadsSender = true
	case owner == "link" && strings.HasPrefix(field, "custom."):
		f.ReadsLinkCustom = true
	case field == "repeated_width":
		f.readsRepeatedWidth = true
	case field == "cost":
		f.ReadsInputs = true
	case field == "startup":
		f.ReadsInputs, f.ReadsStartup = true, true
	}
	if owner, field, _ := strings.Cut(variable, "."); field != "rows" && !slices.Contains([]string{"rows", "index", "second_index", "site"}, owner) {
		f.ReadsMoreThanRows = true
	}
	if uses := &n.compiler.model.siteNames; isSiteName(variable) {
		uses.reads++
	} else if owner, _, isCustom := strings.Cut(variable, ".custom."); isCustom && slices.Contains([]string{"site", "sender", "link"}, owner) {
		uses.customs = append(uses.customs, variable)
	}
}

// maxExpansions stops `let`s that double at each step.
const maxExpansions = 10_000

func (n *names) Known() []string {
	return slices.Concat(slices.Collect(maps.Keys(n.compiler.params)), slices.Collect(maps.Keys(n.compiler.lets)), n.variables.names())
}
