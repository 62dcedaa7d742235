package arena

import (
	"math/rand/v2"
	"testing"
)

func TestValuesAreZeroAndApartAlsoAfterARelease(t *testing.T) {
	dice, a := rand.New(rand.NewPCG(1, 2)), New()
	for _, count := range []int{3, 4000, 50, 4000} { // the large ones pass what a slab holds
		var given [][]int
		for i := range count {
			values := Of[int](a).Make(dice.IntN([]int{8, chunkBytes / 4}[i%2]))
			for j, v := range values {
				if values[j] = i + 1; v != 0 {
					t.Fatalf("of %d, list %d came with %d in it", count, i, v)
				}
			}
			_ = append(values, -1) // it must not reach the next list
			given = append(given, values)
		}
		for i, values := range given {
			for _, v := range values {
				if v != i+1 {
					t.Fatalf("of %d, list %d was overwritten with %d", count, i, v)
				}
			}
		}
		Of[int](a).reset()
	}
}
