package signature

import (
	"errors"
	"slices"
	"strings"
)

// Call is an overload as some arguments meet it.
type Call struct {
	*Routine
	// Args has the type that each argument is converted to, and Result that of the call. Neither is polymorphic.
	Args   []*Type
	Result *Type
	// Columns has the routine's Outputs, which are not polymorphic either.
	Columns []Param
	// Formal has the parameter that each argument meets, as it was declared.
	Formal []*Type
	Table  *Table
}

// Why a call is not resolved.
var (
	ErrUnknown     = errors.New("is not declared")
	ErrNoMatch     = errors.New("does not exist")
	ErrAmbiguous   = errors.New("is not unique")
	ErrPolymorphic = errors.New("needs an argument whose type is known")
)

// IsOperator reports whether a name is made of the signs that operators have.
func IsOperator(name string) bool {
	return name != "" && strings.Trim(name, "+-*/<>=~!@#%^&|`?") == ""
}

type callKey struct {
	name        string
	withinGroup bool
	count       int
	args        [4]*Type
}

// Resolve chooses the overload that PostgreSQL would for some arguments.
func (t *Table) Resolve(name string, withinGroup bool, args []*Type) (*Call, error) {
	key, known := callKey{name: name, withinGroup: withinGroup, count: len(args)}, &builtinResolutions
	if copy(key.args[:], args) < len(args) {
		return t.resolve(name, withinGroup, args)
	}
	if t != nil {
		known = &t.resolved
	}
	known.RLock()
	call := known.calls[key]
	known.RUnlock()
	if call != nil {
		return call, nil
	}
	call, err := t.resolve(name, withinGroup, slices.Clone(args))
	if err == nil {
		const most = 10_000
		known.Lock()
		defer known.Unlock()
		if known.calls == nil || len(known.calls) > most {
			known.calls = map[callKey]*Call{}
		}
		known.calls[key] = call
	}
	return call, err
}

func (t *Table) resolve(name string, withinGroup bool, args []*Type) (*Call, error) {
	overloads := t.Overloads(name, args...)
	if len(overloads) == 0 {
		return nil, ErrUnknown
	}
	var candidates []*Call
	for _, r := range overloads {
		if r.Takes(len(args)) && (r.Class == WithinGroup) == withinGroup {
			candidates = addCandidate(candidates, &Call{Routine: r, Formal: r.spread(len(args)), Table: t})
		}
	}
	bases := make([]*Type, len(args))
	for i, arg := range args {
		bases[i] = arg.base()
	}
	if exact := exactMatches(candidates, bases, IsOperator(name)); exact != nil {
		candidates = exact
	} else {
		candidates = t.best(slices.DeleteFunc(candidates, func(c *Call) bool { return !t.accepts(c.Formal, bases) }), bases)
	}
	switch len(candidates) {
	case 0:
		return nil, ErrNoMatch
	case 1:
		return candidates[0], t.instantiate(candidates[0], bases)
	}
	return nil, ErrAmbiguous
}

// Takes reports whether the routine can be called with so many arguments.
func (r *Routine) Takes(count int) bool {
	return count == len(r.Params) || count > len(r.Params) && r.Variadic || count < len(r.Params) && r.Params[count].Default != ""
}

// spread gives the parameter that each of some arguments meets.
func (r *Routine) spread(count int) []*Type {
	formal, last := make([]*Type, count), len(r.Params)-1
	for i := range formal {
		switch formal[i] = r.Params[min(i, last)].Type.base(); {
		case !r.Variadic || i < last:
		case formal[i].Form == Array:
			formal[i] = formal[i].Element
		case formal[i].Name == "anyarray":
			formal[i] = Builtin("anyelement")
		case formal[i].Name == "anycompatiblearray":
			formal[i] = Builtin("anycompatible")
		}
	}
	return formal
}

// addCandidate lets PostgreSQL's own overload hide a declared one with the same parameters, and a plain one a variadic.
func addCandidate(candidates []*Call, c *Call) []*Call {
	i := slices.IndexFunc(candidates, func(old *Call) bool { return slices.Equal(old.Formal, c.Formal) })
	switch {
	case i < 0 || candidates[i].Declared && candidates[i].Variadic == c.Variadic:
		return append(candidates, c)
	case candidates[i].Variadic && !c.Variadic && candidates[i].Declared == c.Declared:
		candidates[i] = c
	}
	return candidates
}

func exactMatches(candidates []*Call, args []*Type, isOperator bool) (exact []*Call) {
	if isOperator && len(args) == 2 && args[0] == nil {
		args = []*Type{args[1], args[1]}
	} else if isOperator && len(args) == 2 && args[1] == nil {
		args = []*Type{args[0], args[0]}
	}
	for _, c := range candidates {
		if slices.Equal(c.Formal, args) {
			exact = append(exact, c)
		}
	}
	return exact
}

// accepts reports whether arguments convert to parameters without being asked.
func (t *Table) accepts(formal, args []*Type) bool {
	for i, p := range formal {
		if !isPolymorphic(p) && t.Cast(args[i], p) != Implicit {
			return false
		}
	}
	_, consistent := t.bind(formal, args)
	return consistent
}

// best narrows the candidates that accept some arguments, step by step, until one is left.
func (t *Table) best(candidates []*Call, args []*Type) []*Call {
	candidates = mostAt(candidates, func(i int, p *Type) bool { return p == args[i] })
	candidates = mostAt(candidates, func(i int, p *Type) bool {
		return args[i] != nil && (p == args[i] || p.Preferred && p.Category == args[i].Category)
	})
	if len(candidates) < 2 || !slices.Contains(args, nil) {
		return candidates
	}
	if fitting := inLikeliestCategories(candidates, args); len(fitting) > 0 {
		candidates = fitting
	}
	known := slices.Compact(slices.DeleteFunc(slices.Clone(args), func(arg *Type) bool { return arg == nil }))
	if len(candidates) > 1 && len(known) == 1 {
		alike := slices.Repeat(known, len(args))
		if fitting := slices.DeleteFunc(slices.Clone(candidates), func(c *Call) bool { return !t.accepts(c.Formal, alike) }); len(fitting) == 1 {
			return fitting
		}
	}
	return candidates
}

// mostAt keeps the candidates that pass a test at the most positions.
func mostAt(candidates []*Call, test func(i int, p *Type) bool) (kept []*Call) {
	most := 0
	for _, c := range candidates {
		passed := 0
		for i, p := range c.Formal {
			if test(i, p) {
				passed++
			}
		}
		if passed > most {
			most, kept = passed, nil
		}
		if passed == most {
			kept = append(kept, c)
		}
	}
	return kept
}

// inLikeliestCategories takes each untyped argument for a string if some candidate would, or else for what all of
// them would. It keeps those that agree, with a preferred type where there is one.
func inLikeliestCategories(candidates []*Call, args []*Type) []*Call {
	fitting := slices.Clone(candidates)
	for i, arg := range args {
		if arg != nil {
			continue
		}
		some := func(test func(p *Type) bool) bool {
			return slices.ContainsFunc(candidates, func(c *Call) bool { return test(c.Formal[i]) })
		}
		category := candidates[0].Formal[i].Category
		if some(func(p *Type) bool { return p.Category == StringCategory }) {
			category = StringCategory
		} else if some(func(p *Type) bool { return p.Category != category }) {
			return nil
		}
		preferred := some(func(p *Type) bool { return p.Category == category && p.Preferred })
		fitting = slices.DeleteFunc(fitting, func(c *Call) bool { return c.Formal[i].Category != category || preferred && !c.Formal[i].Preferred })
	}
	return fitting
}
