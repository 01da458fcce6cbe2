// Package chart draws plots of numbers: into PNG, SVG, PDF and EPS files through
// gonum's plot/vg, and in characters for a terminal.
//
// A [Figure] is data. One layout draws it on a surface, of which there are two:
// gonum's canvases, and a grid of braille. The axes are therefore our own, and not
// those of gonum's plot.Plot, whose package also parses twelve fonts as any
// program that links it starts.
package chart

import "image/color"

// Figure is a plot. The zero value is an empty one. A copy shares its slices and
// pointers, so replace what they hold rather than write to it.
type Figure struct {
	Title string
	// Z is the height in a figure in space, and the colour bar of a Matrix.
	X, Y, Z Axis
	Grid    bool
	Legend  Legend
	// Ratio is the height of the frame over its width, 0 to fill the page, or -1
	// to give both axes one scale.
	Ratio float64
	// Width and Height are the size of a file, in pixels. If 0, they are 800 and 600.
	Width, Height int

	// The figure shows Matrix if there is one, and otherwise Series.
	Matrix *Matrix
	Series []Series
	// InSpace says that each of the series has the columns x, y and z.
	InSpace bool
}

// Axis is one direction of a figure.
type Axis struct {
	Label string
	// From and To are its ends. One that is nil follows the data.
	From, To *float64
	// Log spaces powers evenly, and leaves out values that are not positive.
	Log bool
	// Ticks, if not nil, replace the round numbers.
	Ticks []Tick
}

// Tick is a labelled place on an axis.
type Tick struct {
	Value float64
	Label string
}

// Legend says where the names of the series go.
type Legend struct {
	Hidden bool
	// Placed uses Across and Up, which run from 0 to 1. Otherwise the legend takes
	// the corner that has the least data.
	Placed     bool
	Across, Up float64
}

// Matrix is a picture of numbers, with the first row at the top.
type Matrix struct {
	Rows, Columns int
	Values        []float64
	// Colored runs from black through blue and red to white, and not through greys.
	Colored bool
}

// Series is one set of points. A value that is not finite leaves a gap.
type Series struct {
	Name  string
	Style Style
	// Columns are x, y and whatever else the style's Kind takes, all of one length.
	Columns [][]float64
	// MeshWidth, in space, joins the points into a surface with so many in each row.
	MeshWidth int
}

// Kind is a way to draw a series.
type Kind uint8

// The kinds.
const (
	LinesAndPoints Kind = iota
	Lines
	Points
	Dots
	Boxes
	Impulses
	Steps
	Spline     // a cubic through the points or, with Style.Smoothing, near them
	Vectors    // arrows from x and y, by two more columns
	Filled     // the area between y and a third column, or 0
	ErrorBars  // with a column of distances from y, or two of low and high values
	ErrorLines // the same, joined
)

// Style is the look of a series. Each zero field has a default.
type Style struct {
	Kind Kind
	// Color replaces the one that a series has by its place.
	Color color.NRGBA
	// LineWidth and PointSize are multiples of the usual ones.
	LineWidth, PointSize float64
	// Marker chooses among the shapes of points, and Dash among patterns of lines.
	Marker, Dash int
	// Opacity is that of areas, up to 1.
	Opacity float64
	// Smoothing is how much a Spline prefers being straight to meeting its points.
	Smoothing float64
}

// inks are Tableau's ten colours, which can be told apart on black and on white.
var inks = [...]color.NRGBA{
	{0x1f, 0x77, 0xb4, 0xff}, {0xff, 0x7f, 0x0e, 0xff}, {0x2c, 0xa0, 0x2c, 0xff}, {0xd6, 0x27, 0x28, 0xff},
	{0x94, 0x67, 0xbd, 0xff}, {0x8c, 0x56, 0x4b, 0xff}, {0xe3, 0x77, 0xc2, 0xff}, {0x7f, 0x7f, 0x7f, 0xff},
	{0xbc, 0xbd, 0x22, 0xff}, {0x17, 0xbe, 0xcf, 0xff},
}

// inkOf returns the colour of the series at a place.
func (f *Figure) inkOf(i int) color.NRGBA {
	if own := f.Series[i].Style.Color; own.A != 0 {
		return own
	}
	return inks[i%len(inks)]
}
