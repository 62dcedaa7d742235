package sql

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
	"github.com/planwright/planwright/dsl/internal/signature"
)

// windowing is the window functions of a block.
type windowing struct {
	named      map[string]*ast.WindowDef
	functions  definitions
	subqueries []subquery
}

func (b *binder) nameWindows(nodes []*ast.Node, w *windowing) {
	for _, node := range nodes {
		def := node.GetWindowDef()
		if w.named[def.Name] != nil {
			b.fail(def.Location, "window %q is already defined", def.Name)
		}
		if w.named == nil {
			w.named = map[string]*ast.WindowDef{}
		}
		w.named[def.Name] = b.inherit(def, w)
	}
}

func (b *binder) namedWindow(name string, w *windowing, at int32) *ast.WindowDef {
	if w.named[name] == nil {
		var names []string
		for known := range w.named {
			names = append(names, known)
		}
		b.raise(b.errorAt(at, "window %q does not exist", name).Suggest(name, names))
	}
	return w.named[name]
}

// inherit fills in what a window takes from the one that it names.
func (b *binder) inherit(def *ast.WindowDef, w *windowing) *ast.WindowDef {
	if def.Refname == "" {
		return def
	}
	base := b.namedWindow(def.Refname, w, def.Location)
	switch {
	case def.PartitionClause != nil || def.OrderClause != nil && base.OrderClause != nil:
		b.fail(def.Location, "cannot override the PARTITION BY or ORDER BY of window %q", def.Refname)
	case base.FrameOptions&frameStated != 0:
		b.fail(def.Location, "cannot copy window %q, because it has a frame", def.Refname)
	}
	merged := &ast.WindowDef{
		PartitionClause: base.PartitionClause, OrderClause: def.OrderClause, Location: def.Location,
		FrameOptions: def.FrameOptions, StartOffset: def.StartOffset, EndOffset: def.EndOffset,
	}
	if merged.OrderClause == nil {
		merged.OrderClause = base.OrderClause
	}
	return merged
}

func (b *binder) windowCall(name string, n *ast.FuncCall, s *scope) *algebra.Scalar {
	class, _ := b.classOf(name, n)
	switch {
	case !s.clause.windows:
		b.fail(n.Location, "window functions are not allowed in %s", s.clauseName())
	case n.AggDistinct || n.AggOrder != nil:
		b.refuse(n.Location, "DISTINCT or ORDER BY in the arguments of a window function")
	case n.AggFilter != nil && class == signature.Window:
		b.fail(n.Location, "FILTER needs an aggregate, which %s is not", name)
	}
	w, outside := &windowing{}, s.clause
	s.clause = clause{name: "a window function", aggregates: outside.aggregates}
	if s.block != nil {
		w = &s.block.windowing
		s.clause.subqueries = &w.subqueries
	}
	def := b.inherit(n.Over, w)
	if def.Name != "" {
		def = b.namedWindow(def.Name, w, def.Location)
	}
	function := b.aggregateNode(name, n, s)
	partition, _ := b.exprs(def.PartitionClause, s).Map(settle)
	var order algebra.List
	for _, node := range def.OrderClause {
		order = append(order, b.sortKey(node, s))
	}
	frame, offsets := b.frame(def, order)
	over := algebra.NewOver(function, partition, order, frame)
	if offsets != nil {
		over = over.WithArgs(append(over.Args, offsets...))
	}
	if s.clause = outside; s.block == nil {
		return over
	}
	return w.functions.column(b, name, over).Ref()
}

// The bits of PostgreSQL's frame options. Those for the end of a frame are those for its start, shifted by one.
const (
	frameStated             = 0x1
	frameRows               = 0x4
	frameGroups             = 0x8
	frameUnboundedPreceding = 0x20
	frameUnboundedFollowing = 0x80
	frameCurrentRow         = 0x200
	framePreceding          = 0x800
	frameExcludeCurrentRow  = 0x8000
	frameExcludeGroup       = 0x10000
	frameExcludeTies        = 0x20000
)

// frame spells a window's frame in full, or gives "" for the default. It has a hole for each computed offset.
func (b *binder) frame(def *ast.WindowDef, order algebra.List) (frame string, offsets algebra.List) {
	options, unit := def.FrameOptions, "RANGE"
	switch {
	case options&frameStated == 0:
		return "", nil
	case options&frameRows != 0:
		unit = "ROWS"
	case options&frameGroups != 0:
		if unit = "GROUPS"; len(order) == 0 {
			b.fail(def.Location, "GROUPS requires an ORDER BY")
		}
	case (def.StartOffset != nil || def.EndOffset != nil) && len(order) != 1:
		b.fail(def.Location, "RANGE with an offset requires exactly one ORDER BY column")
	}
	bound := func(options int32, offset *ast.Node) string {
		switch {
		case options&frameUnboundedPreceding != 0:
			return "UNBOUNDED PRECEDING"
		case options&frameUnboundedFollowing != 0:
			return "UNBOUNDED FOLLOWING"
		case options&frameCurrentRow != 0:
			return "CURRENT ROW"
		}
		t := algebra.Bigint
		if unit == "RANGE" {
			if t = order[0].Type; t.Entry().Category == signature.DateCategory {
				t = algebra.Interval
			}
		}
		if options&framePreceding != 0 {
			return b.frameOffset(offset, t, &offsets) + " PRECEDING"
		}
		return b.frameOffset(offset, t, &offsets) + " FOLLOWING"
	}
	frame = unit + " BETWEEN " + bound(options, def.StartOffset) + " AND " + bound(options>>1, def.EndOffset)
	switch {
	case options&frameExcludeCurrentRow != 0:
		frame += " EXCLUDE CURRENT ROW"
	case options&frameExcludeGroup != 0:
		frame += " EXCLUDE GROUP"
	case options&frameExcludeTies != 0:
		frame += " EXCLUDE TIES"
	case frame == "RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW":
		frame = ""
	}
	return frame, offsets
}

func (b *binder) frameOffset(node *ast.Node, t algebra.Type, computed *algebra.List) string {
	if someNode(node, func(n proto.Message) bool { _, isColumn := n.(*ast.ColumnRef); return isColumn }) {
		b.refuse(locate(node), "a frame offset that reads a column")
	}
	x := b.adopt(b.expr(node, &scope{clause: clause{name: "a window frame"}}), t)
	if value, known := logic.Eval(x, nil); known && x.Op != algebra.Const && x.DependsOn() == 0 {
		x = algebra.NewConst(x.Type, value)
	}
	switch {
	case x.Op != algebra.Const:
		*computed = append(*computed, x)
		return algebra.Hole
	case x.Value.Null || x.Value.Number < 0:
		b.fail(locate(node), "a frame offset must not be NULL or negative")
	case x.Type == algebra.Interval && (t == algebra.Interval || !t.IsDeclared()):
		return "INTERVAL '" + x.Value.Text + "'"
	case !x.Type.IsNumber() || !t.IsNumber() || x.Type.Kind > t.Kind || strings.Trim(x.Value.Text, "0123456789.") != "":
		b.fail(locate(node), "this frame needs an offset of type %s", t)
	}
	return x.Value.Text
}

func (b *binder) regroupWindows(k *block) {
	w := &k.windowing
	w.subqueries = b.regroupSubqueries(w.subqueries, k)
	for i, item := range w.functions.items {
		w.functions.items[i] = b.regroup(item, k)
	}
}

// addWindows computes the block's window functions over r, and below them the keys that are not plain columns.
func (b *binder) addWindows(r *algebra.Rel, k *block) *algebra.Rel {
	items := k.windowing.functions.items
	if len(items) == 0 {
		return r
	}
	items, r = sortedWindows(items, r)
	r = applyAll(r, k.windowing.subqueries)
	var keys definitions
	plain := func(x *algebra.Scalar) *algebra.Scalar {
		if b.owns(k, x) {
			return x
		}
		return keys.column(b, "key", x).Ref()
	}
	for i, item := range items {
		over := item.Body()
		partition, _ := over.Args[1].Args.Map(plain)
		order, _ := over.Args[2].Args.Map(func(key *algebra.Scalar) *algebra.Scalar {
			return algebra.NewSortKey(plain(key.Args[0]), key.Flags)
		})
		items[i] = algebra.Define(item.Column, withKeys(over, partition, order))
	}
	return unary(algebra.Window, items, keys.extend(r))
}

func withKeys(over *algebra.Scalar, partition, order algebra.List) *algebra.Scalar {
	return over.WithArgs(append(algebra.NewOver(over.Args[0], partition, order, "").Args, over.Args[3:]...))
}
