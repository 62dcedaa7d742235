package costfns

import (
	"strings"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
)

// Package logic computes nothing that depends on the time zone. For an estimate a few hours do not matter, so here every
// zone is taken to be UTC.

const utc = "+00"

// valueOf computes an expression on a row, and reports whether it could.
type valueOf func(row func(*algebra.Column) algebra.Datum) (algebra.Datum, bool)

// compileValue is [logic.Eval], with each timestamptz as a timestamp.
func compileValue(x *algebra.Scalar) valueOf {
	var standIns algebra.Columns
	originals := map[*algebra.Column]*algebra.Column{}
	var inUTC func(x *algebra.Scalar) *algebra.Scalar
	inUTC = func(x *algebra.Scalar) *algebra.Scalar {
		zoned := x.Type == algebra.Timestamptz
		switch {
		case x.Op == algebra.Ref && zoned:
			standIn := standIns.New("", x.Column.Name, algebra.Timestamp)
			originals[standIn] = x.Column
			return standIn.Ref()
		case x.Op == algebra.Const && zoned:
			return algebra.NewConst(algebra.Timestamp, wallClock(x.Type, x.Value))
		case x.Op == algebra.Call && x.HasProperty("moves_clock"):
			return inUTC(x.Args[len(x.Args)-1])
		}
		args, changed := x.Args.Map(func(arg *algebra.Scalar) *algebra.Scalar {
			if x.Op == algebra.Call && arg.Type == algebra.Date { // PostgreSQL would give it a zone
				return algebra.NewCast(inUTC(arg), algebra.Timestamp)
			}
			return inUTC(arg)
		})
		if !changed && !zoned {
			return x
		}
		node := *x
		if node.Args = args; zoned {
			node.Type = algebra.Timestamp
		}
		return algebra.Make(node)
	}
	x = inUTC(x)
	return func(row func(*algebra.Column) algebra.Datum) (algebra.Datum, bool) {
		if len(originals) == 0 {
			return logic.Eval(x, row)
		}
		return logic.Eval(x, func(c *algebra.Column) algebra.Datum {
			if original := originals[c]; original != nil {
				return wallClock(original.Type, row(original))
			}
			return row(c)
		})
	}
}

// asInstant spells a constant that a timestamptz is compared with as the statistics spell those.
func asInstant(column, constant *algebra.Scalar) *algebra.Scalar {
	if column.Type != algebra.Timestamptz || constant.Op != algebra.Const || constant.Value.Null {
		return constant
	}
	text, err := algebra.Respell(algebra.Timestamptz, constant.Value.Text)
	if err != nil {
		return constant
	}
	return algebra.NewConst(algebra.Timestamptz, algebra.Datum{Text: text})
}

// withClockPlaced reads a bound such as now() - interval '7 days' as that long before the column's latest value. Unlike
// the clock, that gives the same estimate each day, however old the statistics are.
func (e *Estimator) withClockPlaced(x *algebra.Scalar, inputs []*algebra.Rel) *algebra.Scalar {
	if !x.Op.IsComparison() || x.Args[0].Op != algebra.Ref || !x.Args[0].Type.IsPointInTime() || x.Args[1].Op == algebra.Const || !x.Args[1].Reads().IsEmpty() {
		return x
	}
	col, bound := e.operand(x.Args[0], inputs), x.Args[1]
	if col == nil || col.stored == nil || col.origin == nil || !bound.Type.IsPointInTime() {
		return x
	}
	table := e.tableProfile(col.stored.Source, col.origin, 1)
	_, most := table.bounds()
	if most == nil {
		return x
	}
	now, known := wallClock(x.Args[0].Type, *most).Time()
	var placed func(x *algebra.Scalar) *algebra.Scalar
	placed = func(x *algebra.Scalar) *algebra.Scalar {
		if x.Op == algebra.Call && len(x.Args) == 0 && x.Type.IsPointInTime() && x.HasProperty("reads_clock") {
			return algebra.NewConst(x.Type, momentOf(x.Type, now))
		} else if args, changed := x.Args.Map(placed); changed {
			return x.WithArgs(args)
		}
		return x
	}
	value, computed := compileValue(placed(bound))(nil)
	// With no time taken off, the clock may as well lie amid the values, as it does for a due date.
	if then, finite := value.Time(); known && computed && finite && then.Before(now.Truncate(24*time.Hour)) {
		return algebra.NewScalar(x.Op, x.Args[0], algebra.NewConst(x.Args[0].Type, momentOf(x.Args[0].Type, then)))
	}
	return x
}

func momentOf(t algebra.Type, at time.Time) algebra.Datum {
	if t == algebra.Timestamptz {
		return algebra.Datum{Text: at.Format(time.DateTime) + utc}
	}
	d, _ := algebra.MomentDatum(t.Kind, at)
	return d
}

// wallClock gives a timestamptz as a timestamp in UTC, and any other value as it is.
func wallClock(t algebra.Type, d algebra.Datum) algebra.Datum {
	if t != algebra.Timestamptz || d.Null {
		return d
	}
	text, _ := algebra.Respell(t, d.Text)
	wall, _ := algebra.ParseDatum(algebra.Timestamp, strings.TrimSuffix(text, utc))
	return wall
}
