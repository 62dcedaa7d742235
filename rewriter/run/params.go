package run

import (
	"fmt"
	"strconv"

	"github.com/planwright/planwright/dsl/algebra"
)

// NullParam is the text that stands for NULL among the values of [Bind].
const NullParam = `\N`

// Bind gives a query or a written plan with $1, $2 and so on replaced by values in PostgreSQL's input syntax.
// A query that is bound before it is planned reads only the fragments that those values need.
func Bind(q *algebra.Query, values []string) (*algebra.Query, error) {
	switch {
	case len(values) < len(q.Params):
		return nil, fmt.Errorf("the parameter $%d has no value", len(values)+1)
	case len(q.Params) == 0:
		return q, nil
	case len(values) > len(q.Params):
		return nil, fmt.Errorf("there are %d values, and the last parameter is $%d", len(values), len(q.Params))
	}
	b := binder{values: values}
	bound := q.WithRoot(b.rel(q.Root))
	bound.Params = nil
	return bound, b.err
}

type binder struct {
	values []string
	err    error
}

func (b *binder) rel(r *algebra.Rel) *algebra.Rel {
	if r.Source != nil {
		return r
	}
	subs, inputs := r.Subs, make([]*algebra.Rel, len(r.Inputs))
	for i := range subs {
		subs[i], _ = subs[i].Map(b.scalar)
	}
	for i, input := range r.Inputs {
		inputs[i] = b.rel(input)
	}
	return r.With(subs, inputs...)
}

func (b *binder) scalar(x *algebra.Scalar) *algebra.Scalar {
	if x.Op != algebra.Param {
		if args, changed := x.Args.Map(b.scalar); changed {
			return x.WithArgs(args)
		}
		return x
	}
	number, _ := strconv.Atoi(x.Name) // the readers give only the numbers that Params has
	text, t := b.values[number-1], x.Type.Unbounded()
	if t.Kind == algebra.KindChar {
		t.Size = 0
	}
	if text == NullParam {
		return algebra.Null(t)
	}
	value, err := algebra.ParseDatum(t, text)
	if err != nil {
		b.err = fmt.Errorf("the parameter $%d: %w", number, err)
		return x
	}
	return algebra.NewConst(t, value)
}
