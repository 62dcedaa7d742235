package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// longest is where a whole part can no longer be read at a glance.
const longest = 1e12

// number gives three significant digits, and all the digits of a whole part below longest.
func number(x float64) string {
	short := strconv.FormatFloat(x, 'g', 3, 64)
	switch {
	case x >= longest:
		return short
	case x >= 100:
		return humanize.Comma(int64(math.Round(x)))
	}
	return short
}

// parameterValue gives seven significant digits, since changes of plan may lie close together.
func parameterValue(x float64) string {
	short := strconv.FormatFloat(x, 'g', 7, 64)
	if rounded, _ := strconv.ParseFloat(short, 64); math.Abs(rounded) >= 1000 && math.Abs(rounded) < longest {
		return humanize.Commaf(rounded)
	}
	return short
}

// unit is a multiple of a base unit.
type unit struct {
	name string
	size float64
}

var (
	byteUnits = []unit{{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}, {"PB", 1e15}}
	timeUnits = []unit{{"ns", 1e-9}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"min", 60}, {"h", 3600}, {"days", 86400}}
)

// scaled gives x in the largest unit of which it is at least one, once rounded.
func scaled(x float64, units []unit) string {
	best := units[0]
	for _, u := range units {
		if x >= u.size*0.9995 || x == 0 && u.size == 1 {
			best = u
		}
	}
	return number(x/best.size) + " " + best.name
}

func size(bytes float64) string { return scaled(bytes, byteUnits) }

// Cost gives a cost in a model's unit as a person would say it.
func Cost(cost float64, unit string) string {
	if cost < 0 { // what a limit saves
		return "-" + Cost(-cost, unit)
	}
	switch unit {
	case "s", "seconds":
		return scaled(cost, timeUnits)
	case "bytes":
		return size(cost)
	case "messages", "rows":
		return counted(cost, strings.TrimSuffix(unit, "s"))
	case "":
		return number(cost)
	}
	return number(cost) + " " + printable(unit)
}

// counted gives "1 row" or "2 rows".
func counted(n float64, noun string) string {
	if text := number(n); text != "1" {
		return text + " " + noun + "s"
	}
	return "1 " + noun
}
