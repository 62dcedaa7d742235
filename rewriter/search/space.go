package search

import (
	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/rewriter/search/internal/joinorder"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
	"github.com/planwright/planwright/rules"
)

// Space is all that searches share: the sites, the rules and the model. It is immutable.
type Space struct {
	catalog *catalog.Catalog
	rules   *rules.Set
	model   *costfns.Model
	network *pricing.Network
	laws    *joinorder.Laws
	// phases has the rules of each phase that explores.
	phases    []rules.Index
	implement rules.Index
}

// NewSpace prepares for searches.
func NewSpace(cat *catalog.Catalog, set *rules.Set, model *costfns.Model) *Space {
	sp := &Space{
		catalog: cat, rules: set, model: model, network: pricing.NewNetwork(cat, model),
		laws: joinorder.NewLaws(set), implement: set.Index(set.Pipeline.Implement),
	}
	for _, phase := range set.Pipeline.Explore {
		sp.phases = append(sp.phases, set.Index(phase))
	}
	return sp
}
