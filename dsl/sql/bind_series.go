package sql

import (
	"cmp"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
)

// maxSeries is the most rows that generate_series is written out to.
const maxSeries = 10_000

// knownRows gives the values of a function in FROM that are known before the query runs, so that any site can have them.
func (b *binder) knownRows(call *ast.FuncCall, s *scope) (values algebra.List, t algebra.Type, known bool) {
	// Whatever is refused here is left to the site.
	err := b.run(func(b *binder) {
		switch name := builtinName(call.GetFuncname()); {
		case name == "generate_series":
			values, t = b.series(b.exprs(call.Args, s), call.Location)
			known = true
		case name == "unnest" && len(call.Args) == 1 && call.Args[0].GetAConst() == nil:
			items, written := b.elements(call.Args[0])
			if values = b.elementValues(items, s, call.Location); written && len(values) > 0 && values.Reads().IsEmpty() {
				t, known = b.unify(values, "ARRAY", call.Location), true
			}
		}
	})
	return values, t, known && err == nil
}

// series gives the values of generate_series, and their type.
func (b *binder) series(args algebra.List, at int32) (values algebra.List, t algebra.Type) {
	if len(args) == 2 {
		args = append(args, algebra.Int(1))
	}
	if len(args) != 3 {
		b.fail(at, "generate_series takes a start, an end and a step")
	}
	counted := b.commonType(args[:2], "generate_series", func(int) int32 { return at })
	stepType := algebra.Interval
	switch counted {
	case algebra.Date: // PostgreSQL takes dates for timestamptz
		t, counted = algebra.Timestamptz, algebra.Timestamp
	case algebra.Timestamp:
		t = counted
	default:
		t = unsized(b.commonType(append(args, algebra.Int(0)), "generate_series", func(int) int32 { return at }))
		counted, stepType = t, t
	}
	from, fromToday := daysFromToday(args[0])
	to, toToday := daysFromToday(args[1])
	if days, ok := wholeDays(b.adopt(args[2], stepType)); ok && fromToday && toToday && t.IsPointInTime() {
		values, _ = b.series(algebra.List{algebra.Int(from), algebra.Int(to), algebra.Int(days)}, at)
		values, _ = values.Map(func(n *algebra.Scalar) *algebra.Scalar {
			return b.convert(algebra.NewScalar(algebra.Add, algebra.NewCall("current_date"), n), t)
		})
		return values, t
	}
	known := func(x *algebra.Scalar, t algebra.Type) *algebra.Scalar {
		x = b.adopt(x, t)
		value, ok := logic.Eval(algebra.NewCast(x, t), nil)
		if _, fits := algebra.CommonType(x.Type, t); !ok || !fits || value.Null || t.Kind == algebra.KindFloat || t.IsText() {
			b.refuse(at, "generate_series over anything but constants, or days from current_date,")
		}
		return algebra.NewConst(t, value)
	}
	x, last, step := known(args[0], counted), known(args[1], counted), known(args[2], stepType)
	direction := cmp.Compare(step.Value.Number, 0)
	if direction == 0 {
		b.fail(at, "the step of generate_series must not be zero")
	}
	if span, _ := algebra.ParseSpan(step.Value.Text); t == algebra.Timestamptz && span.Microseconds != 0 {
		b.refuse(at, "a series of dates by less than days, which depends on the time zone,")
	}
	for ; algebra.CompareData(counted.Kind, x.Value, last.Value) != direction; x = known(algebra.NewScalar(algebra.Add, x, step), counted) {
		b.grow(func() int32 { return at })
		if values = append(values, b.convert(x, t)); len(values) > maxSeries {
			b.fail(at, "the series is longer than the limit of %d rows", maxSeries)
		}
	}
	return values, t
}

// daysFromToday reads current_date with some days added or taken away.
func daysFromToday(x *algebra.Scalar) (days int64, ok bool) {
	if x.Op != algebra.Add && x.Op != algebra.Sub {
		return 0, x.Op == algebra.Call && x.Name == "current_date"
	}
	days, ok = daysFromToday(x.Args[0])
	more, whole := wholeDays(x.Args[1])
	if x.Op == algebra.Sub {
		more = -more
	}
	return days + more, ok && whole
}

func wholeDays(x *algebra.Scalar) (days int64, ok bool) {
	if !hasValue(x) {
		return 0, false
	}
	span, err := algebra.ParseSpan(x.Value.Text)
	return int64(x.Value.Number), x.Type == algebra.Integer || x.Type == algebra.Interval && err == nil && span == algebra.Span{Days: span.Days}
}

// seriesInFrom gives SELECT generate_series(…), perhaps cast, as a SELECT from that series. Any other stays as it is.
func seriesInFrom(q *ast.SelectStmt) *ast.SelectStmt {
	if len(q.TargetList) != 1 || q.FromClause != nil {
		return q
	}
	series := q.TargetList[0].GetResTarget().Val
	if cast := series.GetTypeCast(); cast != nil {
		series = cast.Arg
	}
	if builtinName(series.GetFuncCall().GetFuncname()) != "generate_series" || q.WhereClause != nil || q.GroupClause != nil {
		return q
	}
	moved := proto.CloneOf(q)
	slot := &moved.TargetList[0].GetResTarget().Val
	if cast := (*slot).GetTypeCast(); cast != nil {
		slot = &cast.Arg
	}
	name := stringNode("generate_series")
	*slot = &ast.Node{Node: &ast.Node_ColumnRef{ColumnRef: &ast.ColumnRef{Fields: []*ast.Node{name}, Location: startOf(q)}}}
	call := &ast.Node{Node: &ast.Node_List{List: &ast.List{Items: []*ast.Node{series}}}}
	moved.FromClause = []*ast.Node{{Node: &ast.Node_RangeFunction{RangeFunction: &ast.RangeFunction{Functions: []*ast.Node{call}}}}}
	return moved
}
