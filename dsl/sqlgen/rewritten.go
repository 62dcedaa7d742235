package sqlgen

import (
	"errors"
	"slices"
	"strconv"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// maxRewriting stops lines in backticks that lead to each other.
const maxRewriting = 20

// rewritten prints a line whose right side is PostgreSQL's SQL.
func (p *printer) rewritten(line *dialect.Line, f *filling) expr {
	body, err := bindLine(line, f.args)
	if err != nil {
		return p.fail("%w", err)
	} else if p.rewriting == maxRewriting {
		return p.fail("%w", line.Errorf("this line leads back to itself"))
	}
	// An argument is printed once, however often the line has it. A constant stays one, for the patterns of other lines.
	values := make(algebra.List, len(f.args))
	var substitute func(x *algebra.Scalar) *algebra.Scalar
	substitute = func(x *algebra.Scalar) *algebra.Scalar {
		if x.Op != algebra.Param {
			if args, changed := x.Args.Map(substitute); changed {
				x = x.WithArgs(args)
			}
			if x.Op == algebra.Agg && f.clauses != nil {
				return f.clauses.applyTo(x)
			}
			return x
		}
		n, _ := strconv.Atoi(x.Name)
		switch arg := f.args[n-1]; {
		case arg.Op == algebra.Const:
			return arg
		case values[n-1] == nil:
			values[n-1] = p.bind(p.argument(f, n-1), arg.Type)
		default:
			p.mayRepeat(arg, p.argument(f, n-1))
		}
		return values[n-1]
	}
	body = substitute(body)
	p.rewriting++
	defer func() { p.rewriting-- }()
	if line.Kind == dialect.Function {
		body = p.converted(body, f.result)
	}
	return p.scalar(body)
}

// bindLine reads a line's SQL for arguments of some types.
func bindLine(line *dialect.Line, args algebra.List) (*algebra.Scalar, error) {
	var key [9]algebra.Type
	if len(args) > len(key) {
		return nil, line.Errorf("a line in backticks takes at most %d arguments", len(key))
	}
	for i, arg := range args {
		key[i] = arg.Type
	}
	if body, known := line.Bound.Load(key); known && !line.Variadic {
		return body.(*algebra.Scalar), nil
	}
	env := &sql.Environment{Params: slices.Clone(key[:len(args)])}
	items, err := sql.BindList(line.Source(), sql.SelectItems, env)
	switch {
	case err != nil:
		return nil, err
	case len(items) != 1:
		return nil, line.Errorf("expected one expression")
	case len(env.Params) > len(args):
		return nil, line.Errorf("there is no argument %d: the line has %d", len(env.Params), len(args))
	}
	line.Bound.Store(key, items[0].Expr)
	return items[0].Expr, nil
}

// checkRewritten reports the lines in backticks that bind for none of the types that their patterns name.
func checkRewritten(d *dialect.Dialect) (mistakes diag.List) {
	for _, line := range d.Lines() {
		if !line.Rewritten || line.Variadic || slices.Contains(Dialects(), line.File()) {
			continue
		}
		var err error
		for _, args := range examplesFor(line) {
			if _, err = bindLine(line, args); err == nil {
				break
			}
		}
		if mistake, ok := errors.AsType[*diag.Error](err); ok {
			mistakes = append(mistakes, mistake)
		}
	}
	return mistakes
}

// examplesFor gives some lists of arguments that a line is for, or none if a pattern names no type.
func examplesFor(line *dialect.Line) []algebra.List {
	const most = 200
	lists := []algebra.List{nil}
	for _, pattern := range line.Params {
		var longer []algebra.List
		for _, name := range pattern.Examples() {
			if t, err := sql.ParseType(name); err == nil {
				for _, list := range lists {
					longer = append(longer, append(slices.Clip(list), valueOf(t)))
				}
			}
		}
		if lists = longer; len(lists) > most {
			return nil
		}
	}
	return lists
}
