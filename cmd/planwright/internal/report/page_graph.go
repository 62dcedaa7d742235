package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/querygraph"
)

// graphPicture has the tables of a query on an ellipse, and its conditions as chords.
type graphPicture struct {
	Width, Height int
	Tables        []tableView
	Joins         []joinView
	HasArrows     bool
}

type tableView struct {
	querygraph.Vertex
	X, Y        int
	Name, Short string
}

type joinView struct {
	// Ends has the tables' positions, each between spaces.
	Path, Ends, Text string
	// Kind is "" for an inner join, and else is written at X and Y.
	Kind   string
	X, Y   int
	Arrows []string
}

func newGraphPicture(g *querygraph.Graph) graphPicture {
	const marginX, marginY, spacing, longestName = 48, 24, 16, 11
	n := float64(len(g.Vertices))
	radius := max(spacing*n, 80)
	wide := 1.4 * radius
	if n <= 2 {
		radius = 0 // they stand side by side
	}
	picture := graphPicture{Width: 2 * int(wide+marginX), Height: 2 * int(radius+marginY)}
	for i, v := range g.Vertices {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / n)
		picture.Tables = append(picture.Tables, tableView{
			Vertex: v, X: picture.Width/2 - int(wide*cos), Y: picture.Height/2 - int(radius*sin), Name: vertexName(v), Short: clip(printable(v.Alias), longestName),
		})
	}
	drawn := map[string]int{}
	for _, e := range g.Edges {
		ends := " " + strings.Trim(fmt.Sprint(e.Ends), "[]") + " "
		picture.Joins = append(picture.Joins, newJoinView(e, picture.Tables, ends, drawn[ends]))
		drawn[ends]++
		picture.HasArrows = picture.HasArrows || e.Kind != querygraph.Inner
	}
	return picture
}

// newJoinView draws a line from each table to their middle, or beside that if earlier edges have the same ends.
func newJoinView(e querygraph.Edge, tables []tableView, ends string, earlier int) joinView {
	const apart = 16
	j := joinView{Ends: ends, Text: strings.Join(e.Conditions, " AND ")}
	for _, end := range e.Ends {
		j.X, j.Y = j.X+tables[end].X, j.Y+tables[end].Y
	}
	first := tables[e.Ends[0]]
	j.X, j.Y = j.X/len(e.Ends), j.Y/len(e.Ends)
	sin, cos := math.Sincos(math.Atan2(float64(j.Y-first.Y), float64(j.X-first.X)))
	aside := float64(apart * ((earlier + 1) / 2) * (1 - earlier%2*2))
	j.X, j.Y = j.X-int(aside*sin), j.Y+int(aside*cos)
	for _, end := range e.Ends {
		t := tables[end]
		if j.Path += fmt.Sprintf("M%d %dL%d %d", t.X, t.Y, j.X, j.Y); e.PointsAt(end) {
			j.Arrows = append(j.Arrows, arrowAt(t, j.X, j.Y))
		}
	}
	if e.Kind != querygraph.Inner {
		j.Kind = string(e.Kind)
	}
	return j
}

// arrowAt gives the transform that puts an arrow's head where a line from a point meets a table's box.
func arrowAt(t tableView, x, y int) string {
	const halfWidth, halfHeight = 38, 11
	angle := math.Atan2(float64(t.Y-y), float64(t.X-x))
	sin, cos := math.Sincos(angle)
	inside := min(halfWidth/math.Abs(cos), halfHeight/math.Abs(sin))
	return fmt.Sprintf("translate(%.0f %.0f) rotate(%.0f)", float64(t.X)-inside*cos, float64(t.Y)-inside*sin, angle*180/math.Pi)
}
