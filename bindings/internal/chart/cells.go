package chart

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/wicklua/wick/bindings/internal/screen"
)

// Cells implements [screen.Picture], in braille.
func (f Figure) Cells(columns, rows int) *screen.Grid {
	columns = min(columns, 110)
	rows = min(rows, max(columns/4, 12))
	// The data keeps a few rows, at the cost of the words around it.
	if rows < 11 {
		f.X.Label, f.Y.Label = "", ""
	}
	if rows < 8 || columns < 30 {
		f.Legend.Hidden = true
	}
	c := cells{screen.NewGrid(columns, rows), columns, rows}
	f.drawOn(c)
	return c.Grid
}

// cells is a surface whose unit is one braille dot: a character has 2 by 4.
type cells struct {
	*screen.Grid
	columns, rows int
}

// faint is the colour of axes, which shows on black and on white.
var faint = color.NRGBA{0x80, 0x80, 0x80, 0xff}

func (c cells) measures() measures {
	return measures{
		size: vg.Point{X: vg.Length(2 * c.columns), Y: vg.Length(4 * c.rows)},
		line: 4, rim: vg.Point{X: 4, Y: 4}, cell: vg.Point{X: 2, Y: 4}, grain: 1, tickRoom: 2, coarse: true,
	}
}

func (c cells) textWidth(text string) vg.Length { return vg.Length(2 * screen.Width(text)) }

func floor(v vg.Length) int { return int(math.Floor(float64(v))) }

func (c cells) row(y vg.Length) int { return c.rows - 1 - floor(y/4) }

func (c cells) dot(x, y int, ink color.NRGBA) { c.Dot(x, 4*c.rows-1-y, ink) }

func (c cells) write(at vg.Point, text string, align vg.Length, _ face) {
	column := floor((at.X-align*c.textWidth(text))/2 + 0.5)
	c.Write(max(min(column, c.columns-screen.Width(text)), 0), c.row(at.Y), text, color.NRGBA{})
}

func (c cells) stroke(points []vg.Point, ink color.NRGBA, style Style) {
	if ink.A == 0 {
		ink = faint
	}
	drawn := 0
	for i := 1; i < len(points); i++ {
		from, way := points[i-1], points[i].Sub(points[i-1])
		steps := int(math.Ceil(max(math.Abs(float64(way.X)), math.Abs(float64(way.Y)), 1)))
		for k := min(i-1, 1); k <= steps; k, drawn = k+1, drawn+1 {
			if p := from.Add(way.Scale(vg.Length(k) / vg.Length(steps))); style.Dash == 0 || drawn%6 < 3 {
				c.dot(floor(p.X), floor(p.Y), ink)
			}
		}
	}
}

// inside calls f for each dot of a polygon, and for one in each column that it only touches.
func inside(polygon []vg.Point, f func(x, y int)) {
	left, right := polygon[0].X, polygon[0].X
	for _, p := range polygon {
		left, right = min(left, p.X), max(right, p.X)
	}
	var crossings []vg.Length
	for x := floor(left + 0.5); x <= max(floor(right-0.5), floor(left+0.5)); x++ {
		middle := min(vg.Length(x)+0.5, right-1e-9)
		crossings = crossings[:0]
		for i, a := range polygon {
			if b := polygon[(i+1)%len(polygon)]; (a.X <= middle) != (b.X <= middle) {
				crossings = append(crossings, a.Y+(b.Y-a.Y)*(middle-a.X)/(b.X-a.X))
			}
		}
		slices.Sort(crossings)
		for i := 1; i < len(crossings); i += 2 {
			for y := floor(crossings[i-1]); y <= floor(crossings[i]-1e-9); y++ {
				f(floor(middle), y)
			}
		}
	}
}

func (c cells) fill(polygon []vg.Point, ink color.NRGBA, opacity float64) {
	inside(polygon, func(x, y int) {
		if opacity > 0.6 {
			c.dot(x, y, ink)
		} else if y%4 == 1 || y%4 == 2 {
			c.Write(x/2, c.row(vg.Length(y)), "░", ink)
		}
	})
}

func (c cells) facet(polygon []vg.Point, ink color.NRGBA) {
	inside(polygon, func(x, y int) { c.Erase(x, 4*c.rows-1-y) })
	c.stroke(append(polygon, polygon[0]), ink, Style{})
}

func (c cells) mark(at vg.Point, ink color.NRGBA, style Style) {
	if style.Kind == Dots {
		c.dot(floor(at.X), floor(at.Y), ink)
	} else {
		c.Write(floor(at.X/2), c.row(at.Y), "•", ink)
	}
}

func (c cells) paint(area vg.Rectangle, sample func(width, height int) image.Image) {
	c.Paint(floor(area.Min.X/2), c.row(area.Max.Y-1), sample(floor(area.Size().X/2), floor(area.Size().Y/2)))
}

func (c cells) frame(area vg.Rectangle, xs, ys []vg.Length, grid bool) {
	left, top, bottom := floor(area.Min.X/2)-1, c.row(area.Max.Y-1), c.row(area.Min.Y)+1
	c.Write(left, bottom, "└"+strings.Repeat("─", floor(area.Size().X/2)), faint)
	for row := top; row < bottom; row++ {
		c.Write(left, row, "│", faint)
	}
	for _, x := range xs {
		c.Write(floor(x/2), bottom, "┬", faint)
	}
	for _, y := range ys {
		c.Write(left, c.row(y), "┤", faint)
		// Whole lines would be taken for data.
		for i := 0; grid && i < len(xs); i++ {
			c.Write(floor(xs[i]/2), c.row(y), "·", faint)
		}
	}
}

func (c cells) backdrop(area vg.Rectangle) {
	for row := c.row(area.Max.Y - 1); row <= c.row(area.Min.Y); row++ {
		c.Write(floor(area.Min.X/2), row, strings.Repeat(" ", floor(area.Size().X/2)), color.NRGBA{})
	}
}
