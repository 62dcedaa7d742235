package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
)

const (
	// The size of a plot's picture, and the top and bottom of its frame. The sides depend on the labels.
	plotWidth, plotTop, plotBottom = 480.0, 10.0, 255.0
	// characterWidth is no less than that of a digit in a label, in any common font.
	characterWidth = 7.2
	// seriesColours is how many the style sheet has.
	seriesColours = 8
)

// plot is some series of points or lines over two axes.
type plot struct {
	Title  string
	X, Y   axis
	Series []*series
	// Marks are places on the X axis that get a line across the plot.
	Marks []tick
	// Left and Right are the sides of the frame.
	Left, Right float64
}

type series struct {
	Name   string
	Colour int
	// Dash is the length of its line's dashes, which tell it from earlier series of its colour. It is 0 for the first.
	Dash int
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
	p.Series = append(p.Series, &series{Name: name, Colour: len(p.Series) % seriesColours, Dash: len(p.Series) / seriesColours * 3})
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
	const gap = 8
	p.X.span(xs)
	p.Y.span(ys)
	p.Left, p.Right = math.Ceil(max(p.Y.widestLabel()+gap, p.X.widestLabel()/2)), math.Floor(plotWidth-max(p.X.widestLabel()/2, gap))
	p.X.placeTicks(p.Left, p.Right, p.X.widestLabel()+gap)
	p.Y.placeTicks(plotBottom, plotTop, 0)
	for _, s := range p.Series {
		for i, at := range s.Points {
			s.Points[i].X, s.Points[i].Y = p.X.place(at.X, p.Left, p.Right), p.Y.place(at.Y, plotBottom, plotTop)
		}
	}
	for i, mark := range p.Marks {
		p.Marks[i].At = p.X.place(mark.At, p.Left, p.Right)
	}
	return p
}

// span fits the axis to values. It is logarithmic if they are positive and far apart, and else starts at zero.
func (a *axis) span(values []float64) {
	const ticks, farApart = 5, 30
	if len(values) == 0 {
		values = []float64{0}
	}
	a.low, a.high = slices.Min(values), slices.Max(values)
	if a.whole { // each number has a column, in which its points may be spread
		a.low, a.high = math.Round(a.low)-0.5, math.Round(a.high)+0.5
	}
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
		a.Ticks = append(a.Ticks, tick{value, a.label(value)})
	}
}

// label gives a value in few characters. A unit that has no multiples is said once, by [axis.Caption].
func (a *axis) label(value float64) string {
	if a.hasMultiples() {
		return Cost(value, a.unit)
	}
	if a.high >= 1e7 && math.Abs(value) >= 1000 {
		return strconv.FormatFloat(value, 'g', 3, 64)
	}
	return Cost(value, "")
}

func (a *axis) hasMultiples() bool { return a.unit == "s" || a.unit == "seconds" || a.unit == "bytes" }

// Caption says what the axis measures, and how.
func (a *axis) Caption() string {
	caption := a.Name
	if a.unit != "" && !a.hasMultiples() {
		caption += " in " + a.unit
	}
	if a.logarithmic {
		caption += " (logarithmic)"
	}
	return caption
}

func (a *axis) widestLabel() (width float64) {
	for _, t := range a.Ticks {
		width = max(width, characterWidth*float64(utf8.RuneCountInString(t.Label)))
	}
	return width
}

// placeTicks turns the ticks' values into places, and drops those that are too near the one before for their labels.
func (a *axis) placeTicks(start, end, apart float64) {
	var kept []tick
	for _, t := range a.Ticks {
		if t.At = a.place(t.At, start, end); kept == nil || math.Abs(t.At-kept[len(kept)-1].At) >= apart {
			kept = append(kept, t)
		}
	}
	a.Ticks = kept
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
