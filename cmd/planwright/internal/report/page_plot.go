package report

import (
	"fmt"
	"math"
	"slices"
)

// The frame of a plot, in a picture of 480 by 300.
const plotLeft, plotRight, plotTop, plotBottom = 70.0, 455.0, 10.0, 255.0

var seriesColours = [...]string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#555555"}

// plot is some series of points or lines over two axes.
type plot struct {
	Title  string
	X, Y   axis
	Series []*series
	// Marks are places on the X axis that get a line across the plot.
	Marks []tick
}

type series struct {
	Name, Colour string
	// Line joins the points, and Dotted draws each.
	Line, Dotted bool
	Points       []point
}

type point struct {
	X, Y  float64
	Label string
}

type axis struct {
	Name, unit  string
	logarithmic bool
	// whole keeps ticks to whole numbers.
	whole bool
	// ratio keeps it logarithmic, with 1 in the middle.
	ratio     bool
	low, high float64
	Ticks     []tick
}

type tick struct {
	At    float64
	Label string
}

func (p *plot) newSeries(name string) *series {
	p.Series = append(p.Series, &series{Name: name, Colour: seriesColours[len(p.Series)%len(seriesColours)]})
	return p.Series[len(p.Series)-1]
}

// add passes over a point that has no place on an axis.
func (s *series) add(x, y float64, label string) {
	if !math.IsNaN(x+y) && !math.IsInf(x+y, 0) {
		s.Points = append(s.Points, point{x, y, label})
	}
}

// layOut turns the values of points and marks into places in the picture.
func (p *plot) layOut() *plot {
	var xs, ys []float64
	for _, s := range p.Series {
		for _, at := range s.Points {
			xs, ys = append(xs, at.X), append(ys, at.Y)
		}
	}
	p.X.span(xs, plotLeft, plotRight)
	p.Y.span(ys, plotBottom, plotTop)
	for _, s := range p.Series {
		for i, at := range s.Points {
			s.Points[i].X, s.Points[i].Y = p.X.place(at.X, plotLeft, plotRight), p.Y.place(at.Y, plotBottom, plotTop)
		}
	}
	for i, mark := range p.Marks {
		p.Marks[i].At = p.X.place(mark.At, plotLeft, plotRight)
	}
	return p
}

// span fits the axis to values. It is logarithmic if they are positive and far apart, and else starts at zero.
func (a *axis) span(values []float64, start, end float64) {
	const ticks, farApart = 5, 30
	if len(values) == 0 {
		values = []float64{0}
	}
	a.low, a.high = slices.Min(values), slices.Max(values)
	if a.ratio {
		a.high = max(a.high, 1/a.low, 10)
		a.low = 1 / a.high
	}
	var marked []float64
	if a.logarithmic = a.low > 0 && a.high/a.low >= farApart && !a.whole; a.logarithmic {
		first, last := math.Ceil(math.Log10(a.low)-1e-9), math.Log10(a.high)+1e-9
		step := math.Ceil((last - first + 1e-9) / ticks)
		if a.ratio {
			first = step * math.Ceil(first/step)
		}
		for power := first; power <= last; power += step {
			marked = append(marked, math.Pow(10, power))
		}
	} else {
		if a.low = min(a.low, 0); a.high == a.low {
			a.high = a.low + 1
		}
		step := roundStep((a.high - a.low) / ticks)
		if a.whole {
			step = max(step, 1)
		}
		// By way of an integer, so that no tick reads -0.
		for n := float64(int(math.Ceil(a.low / step))); n*step <= a.high*(1+1e-9); n++ {
			marked = append(marked, n*step)
		}
	}
	for _, value := range marked {
		a.Ticks = append(a.Ticks, tick{a.place(value, start, end), Cost(value, a.unit)})
	}
}

// roundStep gives the least of 1, 2 and 5 times a power of ten that is no less than x.
func roundStep(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= x {
			return factor * power
		}
	}
	return 10 * power
}

func (a *axis) place(value, start, end float64) float64 {
	const margin = 0.03 // keeps points off the frame
	share := (value - a.low) / (a.high - a.low)
	if a.logarithmic {
		share = math.Log(value/a.low) / math.Log(a.high/a.low)
	}
	return math.Round(10*(start+(end-start)*(margin+share*(1-2*margin)))) / 10
}

// Path gives the points as a polyline takes them.
func (s *series) Path() string {
	var path []byte
	for _, at := range s.Points {
		path = fmt.Appendf(path, "%g,%g ", at.X, at.Y)
	}
	return string(path)
}
