package report

import (
	"math"
	"slices"
)

// palette numbers sites for their colours. It begins as the catalog's list, so that a site has one colour in all plans.
type palette []string

func (p *palette) number(site string) int {
	if !slices.Contains(*p, site) {
		*p = append(slices.Clip(*p), site) // the list is shared among plans
	}
	return slices.Index(*p, site)
}

// hue gives a site's angle on the colour wheel. Steps of the golden angle keep any number of sites apart.
func (p *palette) hue(site string) int {
	const first, goldenAngle = 200, 137.508
	return int(math.Mod(first+goldenAngle*float64(p.number(site)), 360))
}
