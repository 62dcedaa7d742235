//go:build !wasm

package sqlitefn

import (
	"database/sql/driver"
	"errors"
	"math/rand/v2"
	"sync"

	"modernc.org/sqlite"
)

// Only this file names SQLite, which does not compile to WebAssembly.
type (
	callContext = sqlite.FunctionContext
	aggregate   = sqlite.AggregateFunction
)

// Register adds the functions and collations to every SQLite connection that is opened from now on. Only the first
// call does anything.
func Register() error { return register() }

var register = sync.OnceValue(func() error {
	errs := []error{
		sqlite.RegisterCollationUtf8("decimal", compareDecimals),
		sqlite.RegisterCollationUtf8("interval", compareIntervals),
		sqlite.RegisterCollationUtf8("jsonb", compareJSON),
		sqlite.RegisterDeterministicScalarFunction("pg_eval", -1, evaluate),
		sqlite.RegisterDeterministicScalarFunction("pg_read", 2, read),
		sqlite.RegisterDeterministicScalarFunction("pg_format", -1, format),
		sqlite.RegisterDeterministicScalarFunction("pg_greatest", -1, extreme(1)),
		sqlite.RegisterDeterministicScalarFunction("pg_least", -1, extreme(-1)),
		sqlite.RegisterScalarFunction("pg_random", 0, func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
			return rand.Float64(), nil
		}),
	}
	for _, family := range [][]definition{
		decimalFunctions(), numberFunctions(), floatOperators(), textFunctions(), regexpFunctions(), jsonFunctions(), calendarFunctions(), spanFunctions(),
	} {
		for _, d := range family {
			errs = append(errs, sqlite.RegisterDeterministicScalarFunction(d.name, -1, d.call))
		}
	}
	return errors.Join(errors.Join(errs...), registerAggregates(1, aggregates()), registerAggregates(-1, gatheringAggregates()))
})

func registerAggregates(arguments int32, family map[string]func() sqlite.AggregateFunction) (err error) {
	for name, start := range family {
		err = errors.Join(err, sqlite.RegisterFunction(name, &sqlite.FunctionImpl{
			NArgs: arguments, Deterministic: true,
			MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) { return start(), nil },
		}))
	}
	return err
}
