package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/planwright/planwright/rewriter/plan"
)

// The measures of the tree, in pixels, and how many characters fit in a box.
const (
	boxWidth, boxHeight    = 116, 32
	columnWidth, rowHeight = 124, 50
	thinnestShipment       = 3
	widestShipment         = 72
	boxText                = 16
)

type treePicture struct {
	Width, Height int
	Boxes         []box
	Branches      []branch
}

type box struct {
	*operatorView
	X, Y           int // of its middle
	Title, Caption string
}

// branch leads from a box to an input. Where rows cross the network, it is as wide as their bytes.
type branch struct {
	Path string
	Sent string // "" within a site
}

// outline is how far a subtree reaches to each side of its root on each level, in columns.
type outline struct{ left, right []float64 }

func newTreePicture(root *operatorView) treePicture {
	shifts, most := map[*operatorView]float64{}, 0.0
	whole := arrange(root, shifts)
	for n := range root.All() {
		most = max(most, n.Sent.Bytes)
	}
	left := slices.Min(whole.left)
	picture := treePicture{Width: int((slices.Max(whole.right) - left + 1) * columnWidth), Height: len(whole.left)*rowHeight - (rowHeight - boxHeight) + 4}
	var place func(v *operatorView, column float64) box
	place = func(v *operatorView, column float64) box {
		b := newBox(v, int((column+0.5)*columnWidth), v.Depth*rowHeight+boxHeight/2+2)
		picture.Boxes = append(picture.Boxes, b)
		for _, input := range v.inputs {
			picture.Branches = append(picture.Branches, newBranch(b, place(input, column+shifts[input]), most))
		}
		return b
	}
	place(root, -left)
	return picture
}

// arrange sets each input as near to the one before it as their outlines allow, and their parent over the middle.
func arrange(v *operatorView, shifts map[*operatorView]float64) outline {
	var all outline
	shift := 0.0
	for _, input := range v.inputs {
		next := arrange(input, shifts)
		for level := range min(len(all.right), len(next.left)) {
			shift = max(shift, all.right[level]+1-next.left[level])
		}
		for level := range next.left {
			if level == len(all.left) {
				all.left, all.right = append(all.left, next.left[level]+shift), append(all.right, 0)
			}
			all.right[level] = next.right[level] + shift
		}
		shifts[input] = shift
	}
	for _, input := range v.inputs {
		shifts[input] -= shift / 2
	}
	for level := range all.left {
		all.left[level] -= shift / 2
		all.right[level] -= shift / 2
	}
	return outline{append([]float64{0}, all.left...), append([]float64{0}, all.right...)}
}

func newBox(v *operatorView, x, y int) box {
	title, caption := v.Rel.Op.Name, counted(v.Rows, "row")
	switch {
	case v.IsShip && v.Shared:
		title, caption = "ship to "+v.Site, "shared: sent once"
	case v.IsShip:
		title, caption = "ship to "+v.Site, size(v.Sent.Bytes)
	case v.Rel.Fragment != nil:
		title = strings.TrimSuffix(strings.TrimPrefix(v.Label, "scan["), "]")
	}
	if v.Shared && !v.IsShip {
		caption = "shared: made once"
	}
	return box{v, x, y, clip(printable(title), boxText), caption}
}

func newBranch(from, to box, mostBytes float64) branch {
	top, bottom := from.Y+boxHeight/2, to.Y-boxHeight/2
	middle := (top + bottom) / 2
	if from.Site == to.Site || from.Sent == (plan.Traffic{}) {
		return branch{Path: fmt.Sprintf("M%d %dC%d %d %d %d %d %d", from.X, top, from.X, middle, to.X, middle, to.X, bottom)}
	}
	width := thinnestShipment
	if mostBytes > 0 {
		width = max(int(math.Round(widestShipment*from.Sent.Bytes/mostBytes)), width)
	}
	return branch{fmt.Sprintf("M%d %dh%dL%d %dh%dZ", from.X-width/2, top, width, to.X-width/2+width, bottom, -width), traffic(from.Sent)}
}
