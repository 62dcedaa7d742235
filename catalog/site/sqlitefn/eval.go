package sqlitefn

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
	"github.com/planwright/planwright/dsl/sql"
)

// operations has the *algebra.Scalar for each signature that has been read. Its arguments are columns 0, 1 and so on.
var operations sync.Map

// evaluate is pg_eval(signature, arguments…).
func evaluate(_ *callContext, args []driver.Value) (driver.Value, error) {
	if len(args) == 0 {
		return nil, errors.New("pg_eval needs a signature")
	}
	signature, args := text(args[0]), args[1:]
	x, err := operation(signature)
	if err != nil || len(x.Args) != len(args) {
		return nil, errors.Join(fmt.Errorf("pg_eval cannot apply %q to %d arguments", signature, len(args)), err)
	}
	row := make([]algebra.Datum, len(args))
	for i, arg := range args {
		if row[i], err = Datum(x.Args[i].Type, arg); err != nil {
			return nil, err
		}
	}
	result, ok := logic.Eval(x, func(c *algebra.Column) algebra.Datum { return row[c.ID] })
	if !ok && x.Op == algebra.Cast {
		if result, err = convert(row[0], x.Args[0].Type, x.Type); err != nil {
			return nil, err
		}
	} else if !ok {
		return nil, fmt.Errorf("%s has no result for %.120s", signature, fmt.Sprint(args))
	}
	return Value(x.Type, result)
}

// convert makes the casts that are not folded because a server's settings bear on them, and words the errors of all.
func convert(d algebra.Datum, from, to algebra.Type) (algebra.Datum, error) {
	if from.Kind == algebra.KindFloat {
		switch {
		case to.Kind == algebra.KindInt:
			d.Text = strconv.FormatFloat(math.RoundToEven(d.Number), 'f', 0, 64)
		case to.Kind == algebra.KindNumeric && from.Size == 4:
			d.Text = strconv.FormatFloat(d.Number, 'g', 6, 64)
		case to.Kind == algebra.KindNumeric:
			d.Text = strconv.FormatFloat(d.Number, 'g', 15, 64)
		case to.IsText() && to.Size > 0:
			d.Text = d.Text[:min(len(d.Text), int(to.Size))]
		}
	}
	return algebra.ParseDatum(to, d.Text)
}

// operation reads a signature such as "add(date; interval) timestamp".
func operation(signature string) (*algebra.Scalar, error) {
	if known, ok := operations.Load(signature); ok {
		return known.(*algebra.Scalar), nil
	}
	name, rest, _ := strings.Cut(signature, "(")
	end := strings.LastIndex(rest, ") ")
	if end < 0 {
		return nil, errors.New("the signature has no result type")
	}
	node := algebra.Scalar{Op: algebra.Call, Name: name}
	switch op := algebra.Lookup(name); op {
	case algebra.Add, algebra.Sub, algebra.Mul, algebra.Div, algebra.Neg, algebra.Cast:
		node = algebra.Scalar{Op: op}
	}
	var columns algebra.Columns
	for typeName := range strings.SplitSeq(rest[:end], "; ") {
		t, err := parseType(typeName)
		if err != nil {
			return nil, err
		}
		node.Args = append(node.Args, columns.New("", "", t).Ref())
	}
	var err error
	if node.Type, err = parseType(rest[end+len(") "):]); err != nil {
		return nil, err
	}
	x := algebra.Make(node)
	operations.Store(signature, x)
	return x, nil
}

func parseType(name string) (algebra.Type, error) {
	if unknown := (algebra.Type{}); name == unknown.String() {
		return unknown, nil
	}
	return sql.ParseType(name)
}
