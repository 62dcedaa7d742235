package verify

import (
	"math"
	"math/rand/v2"
)

const (
	// patience is how many trees are tried for one firing before the hunt gives up.
	patience = 60000
	// lineage is how many tries a corpus gets without coming further, and brood how many firings it may yield,
	// before the hunt starts afresh. Descendants of one tree are much alike.
	lineage = 1500
	brood   = 12
	// corpusSize is how many genes are kept to be mutated.
	corpusSize = 8
	// novelty is how many firings in a row may be passed over for being idle or seen before.
	novelty = 30
	// rivals is how many firings compete for one trial, if so many come within rivalTries. A trial costs far more.
	rivals, rivalTries = 5, 40
)

// hunt finds trees on which a rule fires. Guards are narrow, so it mutates the genes that got furthest.
type hunt struct {
	*subject
	random *rand.Rand
	// corpus has genes that got as far as furthest.
	corpus   []*gene
	furthest int
	// stalled counts the tries since the corpus came further, and born the firings that it has yielded.
	stalled, born int
	// proven has genes that fired, to go back to when a fresh start leads nowhere.
	proven []*gene
	seen   map[uint64]bool
	had    tally
}

// next gives a firing, if it can one that is new, changes its tree and has rare traits; or nil if the rule does not fire.
func (h *hunt) next() *firing {
	if h.born++; h.born%brood == 0 {
		h.restart()
	}
	best := h.fresh(patience)
	if best == nil {
		return nil
	}
	bestTraits := traitsOf(best, h.depth())
	for range rivals - 1 {
		f := h.fresh(rivalTries / rivals)
		if f == nil {
			continue
		} else if ts := traitsOf(f, h.depth()); h.had.rarity(ts) > h.had.rarity(bestTraits) && best.fault == nil || f.fault != nil {
			best, bestTraits = f, ts
		}
	}
	for _, trait := range bestTraits {
		h.had[trait]++
	}
	h.seen[best.before.Hash()], h.proven = true, h.add(h.proven, best.gene, 8*corpusSize)
	h.corpus = h.add(h.corpus, best.gene, corpusSize)
	return best
}

// fresh gives a firing that comes within some tries, or nil.
func (h *hunt) fresh(tries int) *firing {
	passedOver := 0
	for range tries {
		f := h.try()
		if f == nil || !f.fired() {
			continue
		}
		if isIdle := f.fault == nil && f.after.Equal(f.before); (h.seen[f.before.Hash()] || isIdle) && passedOver < novelty {
			passedOver++
			continue
		}
		return f
	}
	return nil
}

// depth is how far down a firing's traits are taken. SQL stands for several levels of operators.
func (h *hunt) depth() int {
	if len(h.templates) > 0 {
		return h.rule.Depth() + 2
	}
	return h.rule.Depth()
}

func (h *hunt) restart() { h.corpus, h.furthest, h.stalled = nil, 0, 0 }

func (h *hunt) try() *firing {
	if h.stalled++; h.stalled > lineage {
		if h.restart(); len(h.proven) > 0 {
			h.corpus, h.furthest = []*gene{h.proven[h.random.IntN(len(h.proven))]}, math.MaxInt
		}
	}
	g := &gene{random: h.random}
	if len(h.corpus) > 0 && h.random.IntN(4) > 0 {
		g = h.corpus[h.random.IntN(len(h.corpus))].mutated(h.random)
	}
	f := h.fire(g)
	if f == nil {
		return nil
	}
	progress := f.progress
	if f.fired() {
		progress, h.stalled = math.MaxInt, 0
	}
	if progress > h.furthest {
		h.corpus, h.furthest, h.stalled = nil, progress, 0
	}
	if progress == h.furthest {
		h.corpus = h.add(h.corpus, g, corpusSize)
	}
	return f
}

// add puts a gene in a list, in the place of a random one if the list is full.
func (h *hunt) add(genes []*gene, g *gene, room int) []*gene {
	if len(genes) < room {
		return append(genes, g)
	}
	genes[h.random.IntN(room)] = g
	return genes
}
