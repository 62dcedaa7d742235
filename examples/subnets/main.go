// Subnets gives rules two functions that are written in Go, and plans a query with and without them.
package main

import (
	"context"
	_ "embed"
	"encoding/binary"
	"fmt"
	"log"
	"net/netip"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rewriter"
)

var (
	//go:embed catalog.yaml
	catalogText string
	//go:embed subnets.rules
	rulesText string
)

const query = "SELECT address, octets FROM flow WHERE in_subnet(address, '10.1.0.0/16')"

// firstAddress gives -1 unless x is a literal such as '10.1.0.0/16'.
func firstAddress(_ *formula.Env, x *algebra.Scalar) float64 {
	subnet, ok := subnetOf(x)
	if !ok {
		return -1
	}
	return float64(binary.BigEndian.Uint32(subnet.Masked().Addr().AsSlice()))
}

func addressCount(_ *formula.Env, x *algebra.Scalar) float64 {
	subnet, ok := subnetOf(x)
	if !ok {
		return 0
	}
	return float64(uint64(1) << (32 - subnet.Bits()))
}

func subnetOf(x *algebra.Scalar) (netip.Prefix, bool) {
	subnet, err := netip.ParsePrefix(x.Value.Text)
	return subnet, x.Op == algebra.Const && err == nil && subnet.Addr().Is4()
}

func main() {
	sites, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: catalogText}, ".")
	if err != nil {
		log.Fatal(err)
	}
	show("without the rule", rewriter.Config{Catalog: sites})
	show("with the rule", rewriter.Config{
		Catalog:     sites,
		RuleSources: []diag.Source{{Name: "subnets.rules", Text: rulesText}},
		Functions: []formula.Function{
			formula.Func1("first_address(x)", "The lowest address of the IPv4 subnet x; -1 if x is none.", firstAddress),
			formula.Func1("address_count(x)", "How many addresses the IPv4 subnet x has.", addressCount),
		},
	})
}

func show(title string, config rewriter.Config) {
	optimizer, err := rewriter.New(config)
	if err != nil {
		log.Fatal(err)
	}
	best, err := optimizer.Optimize(context.Background(), query)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: reads %v\n", title, best.Fragments())
}
