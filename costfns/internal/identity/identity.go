package identity

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// Identity is a tree's key, with names for its columns. Trees of one key give one name to the same values.
type Identity struct {
	Key  uint64
	name naming
}

// naming gives 0 for a column that it does not know, such as an outer query's.
type naming func(*algebra.Column) uint64

// identifier gives nil for a tree that has no key.
type identifier func(*algebra.Rel) *Identity

// OfTree gives nil for a tree that has no key.
func OfTree(r *algebra.Rel) *Identity { return Of(r.Representative(), OfTree) }

// Of identifies a node, given a way to identify the trees and groups below it.
func Of(node *algebra.Rel, of identifier) *Identity {
	if isInBlock(node) {
		return identifyBlock(node, of)
	}
	inputs := make([]*Identity, len(node.Inputs))
	for i, input := range node.Inputs {
		if inputs[i] = of(input); inputs[i] == nil {
			return nil
		}
	}
	switch node.Op.Logical() {
	case algebra.Scan:
		return identifyScan(node)
	case algebra.Distinct:
		return identifyGroups(inputs[0], node.Columns(), nil)
	case algebra.Aggregate:
		return identifyGroups(inputs[0], node.Subs[0], node.Subs[1])
	case algebra.UnionAll:
		return identifyUnion(inputs)
	case algebra.FullJoin:
		return identifyFullJoin(node, inputs)
	}
	return nil
}

// within keeps 0, which is no name.
func within(scope, name uint64) uint64 {
	if name == 0 {
		return 0
	}
	return algebra.Mix(scope, name)
}

func identifyScan(scan *algebra.Rel) *Identity {
	table := scan.Source.Table
	return &Identity{algebra.MixText(algebra.MixText(0, table.Name), scan.Fragment.Name), func(c *algebra.Column) uint64 {
		if position := scan.Source.Position(c); position >= 0 {
			return algebra.MixText(0, table.Columns[position].Name)
		}
		return 0
	}}
}

func identifyGroups(input *Identity, keys, aggregates algebra.List) *Identity {
	hash, known := hashSet(keys, input.name)
	if !known || len(keys)+len(aggregates) == 0 { // of no columns, DISTINCT and grouping give different rows
		return nil
	}
	return &Identity{algebra.Mix(algebra.MixText(input.Key, "groups"), hash), func(c *algebra.Column) uint64 {
		for _, item := range slices.Concat(keys, aggregates) {
			if item.Column == c {
				return hashScalar(item.Body(), input.name)
			}
		}
		return 0
	}}
}

func identifyUnion(parts []*Identity) *Identity {
	var sum uint64
	for _, part := range parts {
		sum += part.Key
	}
	return &Identity{algebra.MixText(sum, "union"), func(c *algebra.Column) (sum uint64) {
		for _, part := range parts {
			name := within(part.Key, part.name(c))
			if name == 0 {
				return 0
			}
			sum += name
		}
		return sum
	}}
}

func identifyFullJoin(join *algebra.Rel, sides []*Identity) *Identity {
	name := func(c *algebra.Column) uint64 {
		return cmp.Or(within(1, sides[0].name(c)), within(2, sides[1].name(c)))
	}
	if join.Inputs[0].ColumnSet().Intersects(join.Inputs[1].ColumnSet()) {
		return nil
	} else if on, known := hashSet(join.Subs[0], name); known {
		return &Identity{algebra.Mix(algebra.Mix(algebra.MixText(sides[0].Key, "full"), sides[1].Key), on), name}
	}
	return nil
}

// hashSet hashes expressions without regard to order or repetition.
func hashSet(list algebra.List, name naming) (sum uint64, known bool) {
	hashes := map[uint64]bool{}
	for _, x := range list {
		hashes[hashScalar(x.Body(), name)] = true
	}
	return sumOf(hashes), !hashes[0]
}

func sumOf(hashes map[uint64]bool) (sum uint64) {
	for hash := range hashes {
		sum += algebra.Mix(0, hash)
	}
	return sum
}

// hashScalar gives 0 for an expression whose value the row does not settle.
func hashScalar(x *algebra.Scalar, name naming) uint64 {
	if x.Op == algebra.Ref {
		return name(x.Column)
	}
	op, args := x.Op, make([]uint64, len(x.Args))
	for i, arg := range x.Args {
		args[i] = hashScalar(arg, name)
	}
	switch {
	case x.IsVolatile() || op == algebra.Param || slices.Contains(args, 0):
		return 0
	case op == algebra.And || op == algebra.Or:
		slices.Sort(args)
	case op.IsComparison() && args[0] > args[1]:
		op, args[0], args[1] = op.Mirrored(), args[1], args[0]
	}
	hash := algebra.MixText(algebra.MixText(uint64(x.Flags), op.Name), x.Name)
	if op == algebra.Cast {
		hash = algebra.MixText(hash, x.Type.String()+x.Type.Collation().Name)
	} else if op == algebra.Const && !x.Value.Null {
		hash = algebra.MixText(algebra.Mix(hash, uint64(x.Type.Kind)), x.Value.Text)
	}
	for _, arg := range args {
		hash = algebra.Mix(hash, arg)
	}
	return hash
}
