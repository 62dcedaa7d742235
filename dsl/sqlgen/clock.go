package sqlgen

import (
	"cmp"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
)

// atInstant gives what a call that reads the clock is at the instant of [Options.Now]. It is nil for other calls.
func (p *printer) atInstant(call *algebra.Scalar) *algebra.Scalar {
	signature := call.Signature()
	if signature == nil || !signature.ReadsClock {
		return nil
	}
	now := p.Now.In(cmp.Or(p.TimeZone, time.UTC))
	if len(call.Args) > 0 && call.Type.Kind == algebra.KindInterval {
		// The time since a moment is counted from midnight.
		midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
		return algebra.NewCall(call.Name, instant(signature.Params[0], midnight), call.Args[0])
	}
	if len(call.Args) > 0 {
		return nil
	}
	return instant(call.Type, now)
}

// instant gives a time as a constant of a type.
func instant(t algebra.Type, at time.Time) *algebra.Scalar {
	const clock = "15:04:05.999999"
	var text string
	switch {
	case t == algebra.Timestamptz:
		text = at.UTC().Format(time.DateOnly + " " + clock + "-07")
	case t.Kind == algebra.KindTimestamp:
		text = at.Format(time.DateOnly + " " + clock)
	case t.Kind == algebra.KindDate:
		text = at.Format(time.DateOnly)
	case t == algebra.TimeOfDay:
		text = at.Format(clock)
	case at.Format("-07:00")[3:] == ":00":
		text = at.Format(clock + "-07")
	default:
		text = at.Format(clock + "-07:00")
	}
	value, _ := algebra.ParseDatum(t, text) // each layout is its type's own
	return algebra.NewConst(t, value)
}
