package sqlgen

import (
	"time"

	"github.com/planwright/planwright/dsl/algebra"
)

// atInstant gives what a call that reads the clock is at some instant. It is nil for other calls, and for the zero time.
func atInstant(call *algebra.Scalar, now time.Time) *algebra.Scalar {
	const clock = "15:04:05.999999"
	var layout string
	switch {
	case now.IsZero():
		return nil
	case call.Name == "age" && len(call.Args) == 1:
		return call.WithArgs(algebra.List{algebra.NewCall("current_date"), call.Args[0]})
	case len(call.Args) > 0:
		return nil
	}
	switch call.Name {
	case "now", "current_timestamp", "transaction_timestamp", "statement_timestamp":
		layout = time.DateOnly + " " + clock + "-07"
	case "localtimestamp":
		layout = time.DateOnly + " " + clock
	case "current_date":
		layout = time.DateOnly
	case "current_time":
		layout = clock + "-07"
	case "localtime":
		layout = clock
	default:
		return nil
	}
	value, _ := algebra.ParseDatum(call.Type, now.UTC().Format(layout)) // each layout is its type's own
	return algebra.NewConst(call.Type, value)
}
