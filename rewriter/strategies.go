package rewriter

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/planwright/planwright/rewriter/search"
	"github.com/planwright/planwright/rewriter/strategy"
)

// MaxAlternatives is the most that [Config.Alternatives] may be.
const MaxAlternatives = 100

// Strategies lists the names of the built-in strategies, the default first.
func Strategies() []string {
	return append([]string{search.Auto, search.Exhaustive}, slices.Sorted(maps.Keys(strategy.Classical()))...)
}

func searchOptions(config Config) (search.Options, error) {
	options := search.Options{
		Strategy: cmp.Or(config.Strategy, search.Auto), Seed: config.Seed, Products: config.Products, LeftDeep: config.LeftDeep,
		Decide: cmp.Or(config.Decide, search.Together), Alternatives: config.Alternatives,
	}
	strategies := strategy.Classical()
	maps.Copy(strategies, config.Strategies)
	options.Chooser = strategies[options.Strategy]
	known, orders := slices.AppendSeq(Strategies(), maps.Keys(config.Strategies)), []string{search.Together, search.TreeFirst, search.CopiesFirst}
	switch {
	case !slices.Contains(known, options.Strategy):
		return options, unknown("strategy", options.Strategy, known)
	case !slices.Contains(orders, options.Decide):
		return options, unknown("order of deciding", options.Decide, orders)
	case options.Decide == search.TreeFirst && options.Strategy == search.Exhaustive:
		return options, errors.New("the exhaustive strategy tries every tree at every site, and cannot choose the tree first")
	case options.Alternatives < 0 || options.Alternatives > MaxAlternatives:
		return options, fmt.Errorf("from 1 to %d alternatives can be listed", MaxAlternatives)
	}
	return options, nil
}
