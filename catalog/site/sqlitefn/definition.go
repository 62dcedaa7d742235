package sqlitefn

import (
	"database/sql/driver"
	"errors"
	"slices"
)

// function computes a value from arguments that are not NULL.
type function func(args []driver.Value) (driver.Value, error)

var errDivisionByZero = errors.New("division by zero")

// definition is a function that is NULL whenever an argument is.
type definition struct {
	name    string
	minArgs int
	compute function
}

func (d definition) call(_ *callContext, args []driver.Value) (driver.Value, error) {
	switch {
	case len(args) < d.minArgs:
		return nil, errors.New("too few arguments for " + d.name)
	case slices.Contains(args, nil):
		return nil, nil
	}
	return d.compute(args)
}
