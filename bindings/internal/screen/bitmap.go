package screen

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
)

// Bitmap is the [Picture] of an image.
type Bitmap struct {
	Image image.Image
	// Zoom is the size that it would like, as a multiple of its own. It is above 0.
	Zoom float64
	// Caption is written above it in a terminal.
	Caption string
}

// Cells implements [Picture], with two pixels in each.
func (b Bitmap) Cells(columns, rows int) *Grid {
	top := min(len(b.Caption), 1)
	m := b.fitted(columns, 2*max(rows-top, 1), b.Zoom)
	g := NewGrid(columns, top+(m.Bounds().Dy()+1)/2)
	g.Write(0, 0, b.Caption, color.NRGBA{})
	g.Paint(0, top, m)
	return g
}

// Pixels implements [Picture]. A tiny image is enlarged until its pixels can be seen.
func (b Bitmap) Pixels(width, height int) image.Image {
	const largestFile, smallest = 4096, 6 * CellHeight
	side := max(b.Image.Bounds().Dx(), b.Image.Bounds().Dy())
	if width == 0 {
		return b.fitted(max(side, largestFile), max(side, largestFile), b.Zoom)
	}
	// Our pixels are finer than those of most screens.
	return b.fitted(width, height, b.Zoom*max(2, math.Ceil(smallest/float64(side))))
}

// fitted returns the image at a zoom, or at the largest that fits.
func (b Bitmap) fitted(width, height int, zoom float64) image.Image {
	size := b.Image.Bounds().Size()
	zoom = min(zoom, float64(width)/float64(size.X), float64(height)/float64(size.Y))
	if zoom == 1 {
		return b.Image
	}
	var scaler draw.Scaler = draw.BiLinear
	if zoom >= 2 {
		scaler, zoom = draw.NearestNeighbor, math.Floor(zoom)
	}
	m := image.NewRGBA(image.Rect(0, 0, max(int(zoom*float64(size.X)+0.5), 1), max(int(zoom*float64(size.Y)+0.5), 1)))
	scaler.Scale(m, m.Rect, b.Image, b.Image.Bounds(), draw.Src, nil)
	return m
}

func captionOf(text string, columns int) *Grid {
	g := NewGrid(columns, 1)
	g.Write(0, 0, text, color.NRGBA{})
	return g
}
