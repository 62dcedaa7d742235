package search_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/search"
)

// indexedTree joins tables of very different sizes, each to an earlier one. Some of its equalities share a column.
func indexedTree(seed uint64, tables int) (yaml, query string) {
	random := rand.New(rand.NewPCG(seed, 1))
	yaml, query = "tables:\n", "SELECT t0.b FROM t0"
	for i := range tables {
		rows := 10 << random.IntN(14)
		yaml += fmt.Sprintf("  t%d: {rows: %d, key: id, indexes: [a], columns: {id: int, a: {type: int, distinct: %d}, b: int}}\n", i, rows, 1+random.IntN(rows))
		if i > 0 {
			query += fmt.Sprintf(" JOIN t%d ON t%[1]d.a = t%d.id", i, random.IntN(i))
		}
	}
	return yaml, query + " WHERE t1.id = 5"
}

func TestMethodActsTheSameHoweverItIsSpelt(t *testing.T) {
	for _, spelling := range []string{
		"for index in indexes(l) if probes(index, on, l) => index_join[on; index](r, l)",
		"for index in indexes(r) if probes(index, on, r)\nwith j = index_join[on; index](l, r) => j",
	} {
		own := rewriter.Config{Disable: []string{"use_index_join", "infer_*"}, RuleSources: pack("rule own in implement { join[on](l, r) " + spelling + " }")}
		for seed := range uint64(4) {
			yaml, query := indexedTree(seed, 8)
			if got, want := searched(t, own, yaml, query), searched(t, rewriter.Config{Disable: []string{"infer_*"}}, yaml, query); !alike(got, want) {
				t.Errorf("%s costs %g, and the standard rule %g, for %s", spelling, got, want, query)
			}
		}
	}
}

func TestAutoFindsWhatExhaustiveDoes(t *testing.T) {
	for name, config := range map[string]rewriter.Config{
		"a method for two joins": {
			RuleSources: pack(`operator triple[p; q](a, b, c) = join[p](join[q](a, b), c)
				rule own in implement { join[p](join[q](a, b), c) with t = triple[p; q](a, b, c) => t }`),
			ModelSource: diag.Source{Name: "own.cost", Text: "model own extends standard { cost triple = 0 }"},
		},
		"equalities that are only implied": {Disable: []string{"close_equalities", "infer_*"}},
	} {
		for seed := range uint64(8) {
			yaml, query := indexedTree(seed, 7)
			exhaustive := config
			exhaustive.Strategy = search.Exhaustive
			if got, want := searched(t, config, yaml, query), searched(t, exhaustive, yaml, query); !alike(got, want) {
				t.Errorf("with %s, auto costs %g and exhaustive %g for %s", name, got, want, query)
			}
		}
	}
}

func TestFaultyMethodIsNamed(t *testing.T) {
	yaml, query := starQuery(2)
	cat, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: yaml}, "")
	if err != nil {
		t.Fatal(err)
	}
	for rule, want := range map[string]string{
		"join[on](l, r) => fetch_join[on](l, sort[ascending(columns(r))](r))": "own sorts the input that fetch_join fetches",
		"aggregate[keys; aggs](r) => aggregate[keys; aggs[1:]](r)":            "the replacement of own lacks the output columns",
	} {
		optimizer, err := rewriter.New(rewriter.Config{Catalog: cat, RuleSources: pack("rule own in implement { " + rule + " }")})
		if err == nil {
			_, err = optimizer.Optimize(t.Context(), strings.Replace(query, "t0.b", "min(t0.b), max(t0.b)", 1))
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", rule, err, want)
		}
	}
}
