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
}

type tableView struct {
	querygraph.Vertex
	X, Y        int
	Name, Short string
}

type joinView struct {
	// Ends has the tables' positions, each between spaces.
	Path, Ends, Text string
}

func newGraphPicture(g *querygraph.Graph) graphPicture {
	const marginX, marginY, spacing, longestName = 48, 16, 12, 11
	n := float64(len(g.Vertices))
	radius := max(spacing*n, 60)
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
	for _, e := range g.Edges {
		var x, y int
		for _, end := range e.Ends {
			x, y = x+picture.Tables[end].X, y+picture.Tables[end].Y
		}
		var path strings.Builder
		ends := " "
		for _, end := range e.Ends {
			fmt.Fprintf(&path, "M%d %dL%d %d", picture.Tables[end].X, picture.Tables[end].Y, x/len(e.Ends), y/len(e.Ends))
			ends += fmt.Sprint(end) + " "
		}
		picture.Joins = append(picture.Joins, joinView{path.String(), ends, strings.Join(e.Conditions, " AND ")})
	}
	return picture
}
