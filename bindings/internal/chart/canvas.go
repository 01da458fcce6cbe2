package chart

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/wicklua/wick/bindings/internal/screen"
)

// canvas is a surface on one of gonum's canvases, whose unit is the point.
type canvas struct {
	vg.Canvas
	size vg.Point
	// pixel is the size of a pixel, or of a detail too fine to matter in print.
	pixel vg.Length
}

const fontSize = 11

var (
	black, white = color.NRGBA{0x22, 0x22, 0x22, 0xff}, color.NRGBA{0xff, 0xff, 0xff, 0xff}
	lightGrey    = color.NRGBA{0xdd, 0xdd, 0xdd, 0xff}
)

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, err := opentype.Parse(liberationsansregular.TTF)
	if err != nil {
		panic(err) // the font is part of the binary
	}
	return parsed
})

func faceAt(size vg.Length) font.Face {
	return font.Face{Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Face: typeface()}
}

func (c canvas) measures() measures {
	return measures{
		size: c.size, margin: 8, line: 15, rim: vg.Point{X: 7, Y: 4}, cell: vg.Point{X: c.pixel, Y: c.pixel},
		grain: c.pixel, tickRoom: 2.2,
	}
}

func (c canvas) textWidth(text string) vg.Length {
	face := faceAt(fontSize)
	return face.Width(screen.Printable(text))
}

func (c canvas) write(at vg.Point, text string, align vg.Length, kind face) {
	if text = screen.Printable(text); text == "" {
		return
	}
	face := faceAt(fontSize)
	c.Push()
	defer c.Pop()
	switch kind {
	case heading:
		face = faceAt(1.15 * fontSize)
	case upwards:
		c.Translate(at)
		c.Rotate(math.Pi / 2)
		at = vg.Point{}
	}
	c.SetColor(black)
	c.FillString(face, at.Sub(vg.Point{X: align * face.Width(text), Y: 0.35 * face.Font.Size}), text)
}

func pathOf(points []vg.Point) (path vg.Path) {
	path.Move(points[0])
	for _, p := range points[1:] {
		path.Line(p)
	}
	return path
}

var dashes = [][]vg.Length{nil, {6, 3}, {1.5, 2.5}, {6, 2.5, 1.5, 2.5}}

func (c canvas) stroke(points []vg.Point, ink color.NRGBA, style Style) {
	c.SetColor(cmp.Or(ink, black))
	c.SetLineWidth(1.5 * vg.Length(cmp.Or(style.LineWidth, 1)))
	c.SetLineDash(dashes[style.Dash%len(dashes)], 0)
	// The time to fill a path grows with the square of how often it crosses a row.
	const longest = 200
	for ; len(points) > longest && style.Dash == 0; points = points[longest-2:] {
		c.Stroke(pathOf(points[:longest]))
	}
	if len(points) > 1 {
		c.Stroke(pathOf(points))
	}
}

func (c canvas) fill(polygon []vg.Point, ink color.NRGBA, opacity float64) {
	path := pathOf(polygon)
	path.Close()
	ink.A = uint8(255 * opacity)
	c.SetColor(ink)
	c.Fill(path)
}

func (c canvas) facet(polygon []vg.Point, ink color.NRGBA) {
	c.fill(polygon, ink, 1)
	darker := color.NRGBA{ink.R / 4 * 3, ink.G / 4 * 3, ink.B / 4 * 3, 0xff}
	c.stroke(append(polygon, polygon[0]), darker, Style{LineWidth: 0.3})
}

// markers are regular polygons, by their corners and the angle of the first in turns.
var markers = []struct{ corners, angle, radius float64 }{{16, 0, 1}, {4, 0.125, 1.25}, {3, 0.25, 1.4}, {4, 0, 1.3}, {3, 0.75, 1.4}}

func (c canvas) mark(at vg.Point, ink color.NRGBA, style Style) {
	shape := markers[style.Marker%len(markers)]
	radius := 2.5 * shape.radius * cmp.Or(style.PointSize, 1)
	if style.Kind == Dots {
		shape, radius = markers[1], 1
	}
	polygon := make([]vg.Point, int(shape.corners))
	for i := range polygon {
		sin, cos := math.Sincos(2 * math.Pi * (shape.angle + float64(i)/shape.corners))
		polygon[i] = at.Add(vg.Point{X: vg.Length(radius * cos), Y: vg.Length(radius * sin)})
	}
	c.fill(polygon, ink, 1)
}

func (c canvas) paint(area vg.Rectangle, sample func(width, height int) image.Image) {
	size := area.Size().Scale(1 / c.pixel)
	c.DrawImage(area, sample(max(floor(size.X+0.5), 1), max(floor(size.Y+0.5), 1)))
	c.outline(area, black)
}

// rule strokes a line one pixel wide or so, on whole pixels.
func (c canvas) rule(ink color.NRGBA, points ...vg.Point) {
	for i, p := range points {
		points[i] = vg.Point{X: vg.Length(floor(p.X/c.pixel)) + 0.5, Y: vg.Length(floor(p.Y/c.pixel)) + 0.5}.Scale(c.pixel)
	}
	c.stroke(points, ink, Style{LineWidth: float64(max(c.pixel, 0.5) / 1.5)})
}

func (c canvas) outline(area vg.Rectangle, ink color.NRGBA) {
	half := vg.Point{X: c.pixel / 2, Y: c.pixel / 2}
	around := corners(vg.Rectangle{Min: area.Min.Sub(half), Max: area.Max.Add(half)})
	c.rule(ink, append(around, around[0], around[1])...)
}

func (c canvas) frame(area vg.Rectangle, xs, ys []vg.Length, grid bool) {
	const tick = 3.5
	for _, x := range xs {
		if c.rule(black, vg.Point{X: x, Y: area.Min.Y - tick}, vg.Point{X: x, Y: area.Min.Y}); grid {
			c.rule(lightGrey, vg.Point{X: x, Y: area.Min.Y}, vg.Point{X: x, Y: area.Max.Y})
		}
	}
	for _, y := range ys {
		if c.rule(black, vg.Point{X: area.Min.X - tick, Y: y}, vg.Point{X: area.Min.X, Y: y}); grid {
			c.rule(lightGrey, vg.Point{X: area.Min.X, Y: y}, vg.Point{X: area.Max.X, Y: y})
		}
	}
	c.outline(area, black)
}

func (c canvas) backdrop(area vg.Rectangle) {
	c.fill(corners(area), white, 0.85)
	c.outline(area, lightGrey)
}
