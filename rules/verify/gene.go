package verify

import (
	"math/rand/v2"
	"slices"
)

// gene records the choices that built one part of a tree. The parts within it have genes of their own, so that a
// change to one leaves the others as they were.
type gene struct {
	choices []uint32
	parts   []*gene
	// random supplies the choices that are not recorded yet. Without it they are 0.
	random *rand.Rand
	// next is how many choices have been read, and reached whether the gene was asked for at all.
	next    int
	reached bool
}

// pick gives a number below n.
func (g *gene) pick(n int) int {
	if g.next == len(g.choices) {
		var choice uint32
		if g.random != nil {
			choice = g.random.Uint32()
		}
		g.choices = append(g.choices, choice)
	}
	g.next++
	return int(g.choices[g.next-1] % uint32(n))
}

// oneIn is true once in n times, and false for the plainest choice.
func (g *gene) oneIn(n int) bool { return g.pick(n) == n-1 }

// among picks an item. Listing one twice makes it twice as likely.
func among[T any](g *gene, items ...T) T { return items[g.pick(len(items))] }

func (g *gene) part(i int) *gene {
	for len(g.parts) <= i {
		g.parts = append(g.parts, nil)
	}
	if g.parts[i] == nil {
		g.parts[i] = &gene{random: g.random}
	}
	g.parts[i].reached = true
	return g.parts[i]
}

// copyOf gives the choices that the last build read, ready to be read again, and lists their genes parents first.
func copyOf(g *gene, random *rand.Rand) (all []*gene) {
	var visit func(*gene) *gene
	visit = func(g *gene) *gene {
		twin := &gene{choices: slices.Clone(g.choices[:g.next]), parts: make([]*gene, len(g.parts)), random: random}
		all = append(all, twin)
		for i, part := range g.parts {
			if part != nil && part.reached {
				twin.parts[i] = visit(part)
			}
		}
		return twin
	}
	visit(g)
	return all
}

// mutated gives a copy with a few choices, or whole parts, drawn again.
func (g *gene) mutated(random *rand.Rand) *gene {
	all := copyOf(g, random)
	for again := true; again; again = random.IntN(5) < 3 {
		if target := all[random.IntN(len(all))]; len(target.choices) == 0 || random.IntN(3) == 0 {
			target.choices, target.parts = nil, nil
		} else {
			target.choices[random.IntN(len(target.choices))] = random.Uint32()
		}
	}
	return all[0]
}

// plainer gives copies of the gene in which its i-th part is plainer in one way, and false if it has fewer parts.
func (g *gene) plainer(i int) (copies []*gene, ok bool) {
	all := copyOf(g, nil)
	if i >= len(all) {
		return nil, false
	}
	change := func(edit func(target *gene)) {
		twin := copyOf(g, nil)
		edit(twin[i])
		copies = append(copies, twin[0])
	}
	change(func(target *gene) { *target = gene{} })
	for j, part := range all[i].parts {
		if part != nil {
			change(func(target *gene) { *target = *target.parts[j] })
			change(func(target *gene) { target.parts = slices.Delete(target.parts, j, j+1) })
		}
	}
	for j, choice := range all[i].choices {
		for plain := range min(choice, 3) {
			change(func(target *gene) { target.choices[j] = plain })
		}
	}
	return copies, true
}
