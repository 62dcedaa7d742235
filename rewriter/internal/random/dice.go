package random

import "math/rand/v2"

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func (d dice) word(words ...string) string { return pick(d, words) }

func pick[T any](d dice, items []T) T { return items[d.IntN(len(items))] }

// some picks n different items, or all if there are fewer.
func some[T any](d dice, items []T, n int) []T {
	var picked []T
	for _, i := range d.Perm(len(items))[:min(n, len(items))] {
		picked = append(picked, items[i])
	}
	return picked
}
