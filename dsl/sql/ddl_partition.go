package sql

import (
	"slices"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

func (t *relationDraft) attach(parent *relationDraft, bound *ast.PartitionBoundSpec) {
	t.detach()
	t.parent, t.bound, parent.partitions = parent, bound, append(parent.partitions, t)
}

func (t *relationDraft) detach() {
	if t.parent != nil {
		t.parent.partitions = slices.DeleteFunc(t.parent.partitions, func(p *relationDraft) bool { return p == t })
		t.parent = nil
	}
}

// partitionsOf gives the lowest partitions under d whose rows a condition can describe. Where none can, it gives
// false, and d is read whole: its database then finds the partitions.
func (r *ddlReader) partitionsOf(d *relationDraft, t *algebra.Table, where algebra.List) ([]Partition, bool) {
	if len(d.partitions) == 0 {
		return nil, false
	}
	conditions, ok := partitionConditions(d, t)
	if !ok {
		r.warn(d.src, d.partitionBy.GetLocation(), "%s is read as one fragment: only lists and byte-ordered ranges of plain columns become fragments", d.name)
		return nil, false
	}
	var all []Partition
	for i, p := range d.partitions {
		own := slices.Concat(where, algebra.Conjuncts(conditions[i]))
		below, isCut := r.partitionsOf(p, t, own)
		if !isCut {
			below = []Partition{{Schema: p.schema, Name: p.name, Source: p.src, Where: own}}
		}
		for j := range below {
			below[j].Indexes = append(below[j].Indexes, p.indexesOn(t)...)
		}
		all = append(all, below...)
	}
	return all, true
}

func partitionConditions(d *relationDraft, t *algebra.Table) (algebra.List, bool) {
	var key []*algebra.Column
	for _, param := range d.partitionBy.GetPartParams() {
		e := param.GetPartitionElem()
		position := positionsIn(t, []string{e.Name})[0]
		if position < 0 || e.Collation != nil || e.Opclass != nil {
			return nil, false
		}
		key = append(key, t.Columns[position])
	}
	if key == nil {
		return nil, false
	}
	conditions := make(algebra.List, len(d.partitions))
	var named algebra.List
	for i, p := range d.partitions {
		switch {
		case p.bound.IsDefault:
			continue
		case p.bound.Listdatums != nil:
			conditions[i] = listCondition(key[0], p.bound.Listdatums)
		case len(p.bound.Lowerdatums) == len(key) && len(p.bound.Upperdatums) == len(key):
			conditions[i] = rangeCondition(key, p.bound)
		}
		if conditions[i] == nil {
			return nil, false
		}
		named = append(named, conditions[i])
	}
	if i := slices.Index(conditions, nil); i >= 0 {
		conditions[i] = not(algebra.NewScalar(algebra.IsTrue, algebra.NewScalar(algebra.Or, named...)))
	}
	return conditions, !slices.Contains(conditions, nil) && t.OrdersCollated(named) == nil
}

// boundValue gives a bound as a constant of the column's type, or nil if it is no literal.
func boundValue(c *algebra.Column, node *ast.Node) *algebra.Scalar {
	literal := node.GetAConst()
	if cast := node.GetTypeCast(); cast != nil {
		if to, err := (*Declarations)(nil).typeNamed(cast.TypeName); err == nil && (to.Name == c.Type.Name && to.Name != "" || to == c.Type.Plain() || to == unsized(c.Type) || to == algebra.Date) {
			literal = cast.Arg.GetAConst()
		}
	}
	var text string
	switch {
	case literal == nil:
		return nil
	case literal.Isnull:
		return algebra.Null(c.Type)
	case literal.GetIval() != nil:
		text = strconv.Itoa(int(literal.GetIval().Ival))
	case literal.GetBoolval() != nil:
		text = strconv.FormatBool(literal.GetBoolval().Boolval)
	default:
		text = literal.GetSval().GetSval() + literal.GetFval().GetFval()
	}
	value, err := algebra.ParseDatum(c.Type, text)
	if err != nil {
		return nil
	}
	return algebra.NewConst(c.Type.Plain(), value)
}

func listCondition(c *algebra.Column, items []*ast.Node) *algebra.Scalar {
	var arms algebra.List
	in := algebra.List{c.Ref()}
	for _, item := range items {
		switch value := boundValue(c, item); {
		case value == nil:
			return nil
		case value.IsNullConst():
			arms = algebra.List{algebra.NewScalar(algebra.IsNull, c.Ref())}
		default:
			in = append(in, value)
		}
	}
	if len(in) == 2 {
		arms = append(arms, algebra.NewScalar(algebra.Eq, in...))
	} else if len(in) > 2 {
		arms = append(arms, algebra.NewScalar(algebra.In, in...))
	}
	return algebra.NewScalar(algebra.Or, arms...)
}

// rangeCondition says that a row lies from one bound up to another, and has no NULL in its key.
func rangeCondition(key []*algebra.Column, bound *ast.PartitionBoundSpec) *algebra.Scalar {
	from, to := compareKey(key, bound.Lowerdatums, algebra.Ge, algebra.Gt), compareKey(key, bound.Upperdatums, algebra.Lt, algebra.Lt)
	if from == nil || to == nil {
		return nil
	}
	all := algebra.Conjuncts(from, to)
	if len(key) > 1 || len(all) == 0 {
		for _, c := range key {
			all = append(all, not(algebra.NewScalar(algebra.IsNull, c.Ref())))
		}
	}
	return algebra.NewScalar(algebra.And, all...)
}

// compareKey compares a key with a bound, column by column: by last in the last column, and by earlier before it.
func compareKey(key []*algebra.Column, bound []*ast.Node, last, earlier *algebra.Op) *algebra.Scalar {
	switch bareName(bound[0]) {
	case "minvalue":
		return algebra.Bool(last == algebra.Ge)
	case "maxvalue":
		return algebra.Bool(last == algebra.Lt)
	}
	value := boundValue(key[0], bound[0])
	if value == nil {
		return nil
	}
	if len(key) == 1 {
		return algebra.NewScalar(last, key[0].Ref(), value)
	}
	rest := compareKey(key[1:], bound[1:], last, earlier)
	if rest == nil {
		return nil
	}
	tie := algebra.NewScalar(algebra.And, algebra.Conjuncts(algebra.NewScalar(algebra.Eq, key[0].Ref(), value), rest)...)
	return algebra.NewScalar(algebra.Or, algebra.NewScalar(earlier, key[0].Ref(), value), tie)
}
