package logic

import (
	"time"

	"github.com/planwright/planwright/dsl/algebra"
)

// maxZoneOffset is the farthest from UTC that a time zone has been.
const maxZoneOffset = 16 * time.Hour

// zonelessBounds takes a comparison of a timestamptz with a constant that names no zone, and gives what follows from it
// in every time zone.
func zonelessBounds(op *algebra.Op, term, other *algebra.Scalar) (bounds algebra.List) {
	if constant(other) == nil {
		op, term, other = op.Mirrored(), other, term
	}
	value := constant(other)
	if term.Type != algebra.Timestamptz || value == nil || other.Type != term.Type && !isMoment(other.Type.Kind) ||
		algebra.IsSettled(other.Type, value.Text) {
		return nil
	}
	wall, _ := parse(algebra.Timestamp, value.Text)
	at, ok := wall.Time()
	bound := func(op *algebra.Op, offset time.Duration) {
		if edge, inRange := algebra.MomentDatum(algebra.KindTimestamp, at.Add(offset)); ok && inRange {
			bounds = append(bounds, algebra.NewScalar(op, term, algebra.NewConst(term.Type, algebra.Datum{Text: edge.Text + "+00"})))
		}
	}
	if !holds(op, -1) {
		bound(algebra.Ge, -maxZoneOffset)
	}
	if !holds(op, 1) {
		bound(algebra.Le, maxZoneOffset)
	}
	return bounds
}

// assumeInAnyZone takes in what a claim about a comparison says, whatever the time zone is.
func (s *solver) assumeInAnyZone(c claim) bool {
	op := c.x.Op
	if !c.want {
		op = op.Negated()
	}
	for _, bound := range zonelessBounds(op, c.x.Args[0], c.x.Args[1]) {
		if !s.assume(claim{bound, true, c.orNull}) {
			return false
		}
	}
	return true
}
