package chart

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgeps"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/wicklua/wick/bindings/internal/screen"
)

// Formats are the kinds of file that [Figure.Encode] writes.
var Formats = []string{"png", "svg", "pdf", "eps"}

// MaxSide is the largest width or height of a file.
const MaxSide = 8192

// fileDPI makes text a little larger than on a screen, since plots are often shrunk.
const fileDPI = 120

func (f *Figure) pixelSize() (width, height int) { return cmp.Or(f.Width, 800), cmp.Or(f.Height, 600) }

// Pixels implements [screen.Picture].
func (f Figure) Pixels(width, height int) image.Image {
	if width == 0 {
		width, height = f.pixelSize()
		return f.raster(width, height, min(max(min(width/5, height/3), 72), fileDPI*max(min(width/800, height/600), 1)))
	}
	// The text is to be about as large as the terminal's.
	width = min(width, 90*screen.CellWidth, 3*height)
	height = min(height, max(width*5/8/screen.CellHeight, 10)*screen.CellHeight)
	return f.raster(width, height, 5*screen.CellHeight)
}

func (f *Figure) raster(width, height, dpi int) image.Image {
	pixel := vg.Inch / vg.Length(dpi)
	size := vg.Point{X: vg.Length(width), Y: vg.Length(height)}.Scale(pixel)
	page := vgimg.NewWith(vgimg.UseWH(size.X, size.Y), vgimg.UseDPI(dpi))
	f.drawOn(canvas{page, size, pixel})
	return page.Image()
}

// Encode writes the figure in one of the [Formats].
func (f Figure) Encode(w io.Writer, format string) error {
	width, height := f.pixelSize()
	const pixel = vg.Inch / fileDPI
	size := vg.Point{X: vg.Length(width), Y: vg.Length(height)}.Scale(pixel)
	var file bytes.Buffer
	switch format {
	case "png":
		return png.Encode(w, f.Pixels(0, 0))
	case "svg":
		page := vgsvg.New(size.X, size.Y)
		c := canvas{page, size, pixel}
		c.fill(corners(vg.Rectangle{Max: size}), white, 1)
		f.drawOn(c)
		_, _ = page.WriteTo(&file) // A buffer cannot fail.
		// A viewer may lack the font, and gonum gives its PNGs the wrong type.
		mend := strings.NewReplacer(`font-family:Liberation Sans;`, `font-family:Liberation Sans,Arial,sans-serif;`, `"data:image/jpg;`, `"data:image/png;`)
		_, err := mend.WriteString(w, file.String())
		return err
	case "pdf":
		page := vgpdf.New(size.X, size.Y)
		f.drawOn(canvas{pdfCanvas{page}, size, pixel})
		_, err := page.WriteTo(w)
		return err
	case "eps":
		page := vgeps.New(size.X, size.Y)
		f.drawOn(canvas{epsCanvas{page}, size, pixel})
		_, _ = page.WriteTo(&file)
		_, err := w.Write(bytes.Replace(file.Bytes(), []byte("%%!PS"), []byte("%!PS"), 1))
		return err
	}
	return fmt.Errorf("there is no format %q, only %s", format, strings.Join(Formats, ", "))
}

// pdfCanvas makes up for the faults of gonum's.
type pdfCanvas struct{ vg.Canvas }

// SetColor passes a translucent colour as it is, since it will not be divided by its alpha.
func (c pdfCanvas) SetColor(ink color.Color) {
	c.Canvas.SetColor(color.RGBA(color.NRGBAModel.Convert(ink).(color.NRGBA)))
}

// DrawImage turns a picture over, since it will be drawn upside down.
func (c pdfCanvas) DrawImage(area vg.Rectangle, m image.Image) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: area.Min.Y + area.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(area, m)
}

// FillString draws the outlines of text beyond ASCII, which would be garbled.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		c.Fill(outlines(face, at, text))
	} else {
		c.Canvas.FillString(face, at, text)
	}
}

// epsCanvas makes up for what gonum's lacks: quoting of text, fonts, transparency and pictures.
type epsCanvas struct{ vg.Canvas }

func (c epsCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.Fill(outlines(face, at, text))
}

func (c epsCanvas) SetColor(ink color.Color) {
	r, g, b, a := ink.RGBA()
	c.Canvas.SetColor(color.RGBA64{uint16(r + 0xffff - a), uint16(g + 0xffff - a), uint16(b + 0xffff - a), 0xffff})
}

// DrawImage fills a rectangle for each run of one colour, at a resolution that keeps the file small.
func (c epsCanvas) DrawImage(area vg.Rectangle, m image.Image) {
	const side = 200
	small := image.NewRGBA(image.Rect(0, 0, min(m.Bounds().Dx(), side), min(m.Bounds().Dy(), side)))
	draw.NearestNeighbor.Scale(small, small.Rect, m, m.Bounds(), draw.Src, nil)
	size := small.Rect.Size()
	corner := func(x, y int) vg.Point {
		return vg.Point{
			X: area.Min.X + area.Size().X*vg.Length(x)/vg.Length(size.X), Y: area.Max.Y - area.Size().Y*vg.Length(y)/vg.Length(size.Y),
		}
	}
	for y := range size.Y {
		for from, to := 0, 0; from < size.X; from = to {
			for to < size.X && small.RGBAAt(to, y) == small.RGBAAt(from, y) {
				to++
			}
			// Each reaches under the next ones, so that no seam shows.
			c.SetColor(small.RGBAAt(from, y))
			c.Fill(vg.Rectangle{Min: corner(from, min(y+2, size.Y)), Max: corner(min(to+1, size.X), y)}.Path())
		}
	}
}

// outlines returns the shapes of some text.
func outlines(face font.Face, at vg.Point, text string) (path vg.Path) {
	const em = 1024
	var buffer sfnt.Buffer
	for _, r := range text {
		index, _ := face.Face.GlyphIndex(&buffer, r) // A glyph that fails is left blank.
		segments, _ := face.Face.LoadGlyph(&buffer, index, fixed.I(em), nil)
		place := func(p fixed.Point26_6) vg.Point {
			return at.Add(vg.Point{X: vg.Length(p.X), Y: vg.Length(-p.Y)}.Scale(face.Font.Size / (64 * em)))
		}
		var pen vg.Point
		for _, segment := range segments {
			switch to := place(segment.Args[0]); segment.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(to)
				pen = to
			case sfnt.SegmentOpLineTo:
				path.Line(to)
				pen = to
			default: // TrueType's curves are quadratic.
				end := place(segment.Args[1])
				path.CubeTo(pen.Add(to.Sub(pen).Scale(2.0/3)), end.Add(to.Sub(end).Scale(2.0/3)), end)
				pen = end
			}
		}
		at.X += face.Width(string(r))
	}
	return path
}
