package strategy_test

import (
	"testing"

	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/internal/differential"
	"github.com/planwright/planwright/rewriter/search"
)

func TestEveryStrategyGivesTheRightRows(t *testing.T) {
	configs := []rewriter.Config{
		{LeftDeep: true, Model: "bytes"}, {Decide: search.TreeFirst}, {Decide: search.CopiesFirst}, {Products: true}, {Model: "throughput"},
	}
	for _, name := range rewriter.Strategies() {
		configs = append(configs, rewriter.Config{Strategy: name, Model: "bytes", Seed: 7})
	}
	differential.Suite{Cases: 40, Seed: 2001, Configs: configs}.Run(t)
}
