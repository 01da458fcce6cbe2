package chart

import (
	"image"
	"image/color"
	"math"
	"sync"

	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
)

var heatColors = sync.OnceValue(func() []color.Color { return moreland.ExtendedBlackBody().Palette(256).Colors() })

// shadeOf returns the colour of a place on a colour bar, and green for none.
func shadeOf(place float64, colored bool) color.NRGBA {
	if math.IsNaN(place) {
		return inks[2]
	}
	level := uint8(255*min(max(place, 0), 1) + 0.5)
	if colored {
		return color.NRGBAModel.Convert(heatColors()[level]).(color.NRGBA)
	}
	return color.NRGBA{level, level, level, 0xff}
}

func (s *sheet) drawMatrix() {
	m, matrix, values := s.m, s.Matrix, nothing
	values.include(s.Z, matrix.Values...)
	z := s.Z.fit(values, 0)
	zGaps := gapsIn(s.area.Size().Y-4*m.line, m.tickRoom*m.line)
	s.area.Max.X -= 2*m.line + m.rim.X/2 + s.widest(z.ticks(zGaps, 0))

	// Cells are centred on whole numbers from 0, as in gnuplot.
	x, y := s.X, s.Y
	x.Log, y.Log = false, false
	if x.From == nil || x.To == nil {
		x.From, x.To = new(-0.5), new(float64(matrix.Columns)-0.5)
	}
	if y.From == nil || y.To == nil {
		y.From, y.To = new(float64(matrix.Rows)-0.5), new(-0.5)
	}
	if !s.drawAxes(x, y, nothing, nothing, true) {
		return
	}
	s.paint(s.area, func(width, height int) image.Image { return s.sampleMatrix(z, width, height) })
	bar := s.area
	bar.Min.X, bar.Max.X = s.area.Max.X+m.line, s.area.Max.X+2*m.line
	bar = s.snapped(bar)
	s.paint(bar, func(width, height int) image.Image {
		picture := image.NewNRGBA(image.Rect(0, 0, width, height))
		for i := range width * height {
			picture.SetNRGBA(i%width, i/width, shadeOf(1-(float64(i/width)+0.5)/float64(height), matrix.Colored))
		}
		return picture
	})
	for _, t := range z.ticks(min(zGaps, gapsIn(bar.Size().Y, m.tickRoom*m.line)), 0) {
		s.write(vg.Point{X: bar.Max.X + m.rim.X/2, Y: s.within(bar.Min.Y, bar.Max.Y, z.place(t.Value))}, t.Label, 0, plain)
	}
}

// sampleMatrix colours each pixel by the mean of its cells.
func (s *sheet) sampleMatrix(z scale, width, height int) image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	var part, last image.Rectangle
	var shade color.NRGBA
	for row := range height {
		top, bottom := s.y.cells(1-float64(row)/float64(height), 1-float64(row+1)/float64(height), s.Matrix.Rows)
		if row > 0 && top == part.Min.Y && bottom == part.Max.Y {
			copy(picture.Pix[row*picture.Stride:][:picture.Stride], picture.Pix[(row-1)*picture.Stride:])
			continue
		}
		part.Min.Y, part.Max.Y = top, bottom
		for column := range width {
			part.Min.X, part.Max.X = s.x.cells(float64(column)/float64(width), float64(column+1)/float64(width), s.Matrix.Columns)
			if part.Empty() {
				continue
			} else if part != last {
				shade, last = shadeOf(z.place(s.Matrix.mean(part)), s.Matrix.Colored), part
			}
			picture.SetNRGBA(column, row, shade)
		}
	}
	return picture
}

// cells returns the range of the n cells whose centres lie between two places on
// an axis or, if there are none, the cell that those are in.
func (s scale) cells(a, b float64, n int) (first, end int) {
	a, b = s.from+a*(s.to-s.from), s.from+b*(s.to-s.from)
	low, high := math.Ceil(min(a, b)), math.Ceil(max(a, b))
	if low == high {
		low = math.Floor((a+b)/2 + 0.5)
		high = low + 1
	}
	return int(min(max(low, 0), float64(n))), int(min(max(high, 0), float64(n)))
}

func (m *Matrix) mean(part image.Rectangle) (mean float64) {
	share := 1 / float64(part.Dx()*part.Dy())
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for _, v := range m.Values[y*m.Columns:][part.Min.X:part.Max.X] {
			mean += share * v
		}
	}
	return mean
}
