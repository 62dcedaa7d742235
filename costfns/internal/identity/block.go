package identity

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// block is a tree of joins, selections and projections, taken apart so that their order does not show in its key.
type block struct {
	of        identifier
	leaves    []*leaf
	conjuncts []conjunct
	// equal leads from a column's name to the least of those that it is equal to.
	equal map[uint64]uint64
}

// leaf is one relation of a block. The right side of a left, semi or anti join is one, and has that join.
type leaf struct {
	*Identity
	alias string
	join  *part
	// rank orders the leaves, and place is the position in that order.
	rank, place uint64
}

// part is a node of a block, or a leaf. A column may stand in several leaves, so it is looked up from where it is read.
type part struct {
	node    *algebra.Rel
	columns algebra.ColSet
	inputs  []*part
	leaf    *leaf
}

type conjunct struct {
	*algebra.Scalar
	at *part
}

// effect gives the operator that a node amounts to. By keys, a reducer often has the rows of a plain join, whose count it can use.
func effect(node *algebra.Rel) *algebra.Op {
	switch op := node.Op.Logical(); {
	case op == algebra.Distinct && node.Inputs[0].HasKey(node.ColumnSet()):
		return algebra.Project
	case op == algebra.SemiJoin && node.Inputs[1].HasKey(node.Subs[0].Pinned(node.Inputs[1].ColumnSet())):
		return algebra.Join
	default:
		return op
	}
}

func isInBlock(node *algebra.Rel) bool {
	switch effect(node) {
	case algebra.Project, algebra.Sort, algebra.Ship, algebra.Select, algebra.Join, algebra.LeftJoin, algebra.SemiJoin, algebra.AntiJoin:
		return true
	}
	return false
}

func identifyBlock(node *algebra.Rel, of identifier) *Identity {
	b := &block{of: of, equal: map[uint64]uint64{}}
	top := b.add(node)
	if top == nil {
		return nil
	}
	if len(b.leaves) == 1 && len(b.conjuncts) == 0 {
		only := b.leaves[0]
		return &Identity{only.Key, top.naming(func(_ *leaf, c *algebra.Column) uint64 { return only.name(c) })}
	}
	b.order()
	hashes := map[uint64]bool{}
	for _, c := range b.equate() {
		hashes[hashScalar(c.Scalar, c.at.below(b.name))] = true
	}
	for name := range b.equal {
		hashes[algebra.Mix(name, b.least(name))] = true
	}
	key := sumOf(hashes)
	for _, l := range b.leaves {
		if key = algebra.Mix(key, l.Key); l.join != nil {
			on, known := hashSet(l.join.node.Subs[0], l.join.below(b.name))
			if !known {
				return nil
			}
			key = algebra.Mix(algebra.MixText(key, l.join.node.Op.Logical().Name), on)
		}
	}
	if hashes[0] {
		return nil
	}
	return &Identity{key, top.naming(b.name)}
}

// add gives nil if the tree has no key.
func (b *block) add(r *algebra.Rel) *part {
	node := r.Representative()
	if !isInBlock(node) {
		return b.addLeaf(r, nil)
	}
	p, op := &part{node: node, columns: r.ColumnSet()}, effect(node)
	for i, input := range node.Inputs {
		if i == 0 || op == algebra.Join {
			p.inputs = append(p.inputs, b.add(input))
		} else {
			p.inputs = append(p.inputs, b.addLeaf(input, p))
		}
	}
	if slices.Contains(p.inputs, nil) || len(p.inputs) == 2 && p.inputs[0].columns.Intersects(p.inputs[1].columns) {
		return nil
	}
	if op == algebra.Select || op == algebra.Join {
		for _, x := range node.Subs[0] {
			b.conjuncts = append(b.conjuncts, conjunct{x, p})
		}
	}
	return p
}

func (b *block) addLeaf(r *algebra.Rel, join *part) *part {
	l := &leaf{Identity: b.of(r), join: join}
	if l.Identity == nil {
		return nil
	}
	l.alias, b.leaves = r.FirstLeaf().Source.Alias, append(b.leaves, l)
	return &part{columns: r.ColumnSet(), leaf: l}
}

// naming names a part's columns, given the names of the leaves' columns.
func (p *part) naming(stored func(*leaf, *algebra.Column) uint64) naming {
	return func(c *algebra.Column) uint64 {
		if p.leaf != nil {
			return stored(p.leaf, c)
		}
		if p.node.Is(algebra.Project) {
			if i := slices.IndexFunc(p.node.Subs[0], func(item *algebra.Scalar) bool { return item.Column == c }); i >= 0 {
				return hashScalar(p.node.Subs[0][i].Body(), p.below(stored))
			}
		}
		return p.below(stored)(c)
	}
}

// below names the columns that a part's own expressions read.
func (p *part) below(stored func(*leaf, *algebra.Column) uint64) naming {
	return func(c *algebra.Column) uint64 {
		for _, input := range p.inputs {
			if input.columns.Has(c) {
				return input.naming(stored)(c)
			}
		}
		return 0
	}
}

// order places the leaves by what they are. Two uses of a table are told apart by their own conditions, and then by alias.
func (b *block) order() {
	for _, l := range b.leaves {
		if l.join != nil {
			on, _ := hashSet(l.join.node.Subs[0], l.join.below(func(l *leaf, c *algebra.Column) uint64 { return l.name(c) }))
			l.rank = algebra.MixText(on, l.join.node.Op.Logical().Name)
		}
	}
	for _, c := range b.conjuncts {
		var read []*leaf
		hash := hashScalar(c.Scalar, c.at.below(func(l *leaf, column *algebra.Column) uint64 {
			read = append(read, l)
			return l.name(column)
		}))
		if read = slices.Compact(read); len(read) == 1 {
			read[0].rank += hash
		}
	}
	slices.SortStableFunc(b.leaves, func(x, y *leaf) int {
		return cmp.Or(cmp.Compare(x.Key, y.Key), cmp.Compare(x.rank, y.rank), cmp.Compare(x.alias, y.alias))
	})
	for i, l := range b.leaves {
		l.place = uint64(i)
	}
}

// equate notes which columns are equal, since two orders of a join may say that by different conjuncts. It gives the others.
func (b *block) equate() (others []conjunct) {
	for _, c := range b.conjuncts {
		var x, y uint64
		if classes := (algebra.List{c.Scalar}).EqualColumns(); len(classes) > 0 {
			name := c.at.below(func(l *leaf, column *algebra.Column) uint64 { return within(l.place, l.name(column)) })
			x, y = name(c.Args[0].Column), name(c.Args[1].Column)
		}
		if x == y || x == 0 || y == 0 {
			others = append(others, c)
		} else if x, y = b.least(x), b.least(y); x != y {
			b.equal[max(x, y)] = min(x, y)
		}
	}
	return others
}

func (b *block) least(name uint64) uint64 {
	for b.equal[name] != 0 {
		name = b.equal[name]
	}
	return name
}

func (b *block) name(l *leaf, c *algebra.Column) uint64 { return b.least(within(l.place, l.name(c))) }
