package rules

import (
	"testing"

	"github.com/planwright/planwright/dsl/algebra"
)

func TestUnlinkedKeepsTheColumnsOfAKeyTogether(t *testing.T) {
	var columns algebra.Columns
	for range 16 { // the columns have other hashes each time
		column := func(table, name string) *algebra.Scalar { return columns.New(table, name, algebra.Integer).Ref() }
		equals := func(a, b *algebra.Scalar) *algebra.Scalar { return algebra.NewScalar(algebra.Eq, a, b) }
		item, shop := column("sale", "item"), column("sale", "shop")
		key := algebra.List{equals(item, column("stock", "item")), equals(column("stock", "shop"), shop)}
		if got := unlinked(nil, algebra.List{equals(item, column("item", "id")), key[0], key[1], equals(shop, column("shop", "id"))}); !got.Equal(key) {
			t.Fatalf("keeps %v, want %v", got, key)
		}
	}
}
