package picture

import (
	_ "embed"
	"errors"
	"image"
	"strings"
	"sync"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// RGB is a colour with levels from 0 to 255, whatever the type of the picture.
type RGB [3]int

// canvas is a picture that is drawn on in place. It keeps the first error.
type canvas struct {
	env    *work.Env
	t      *tensor.Tensor
	bounds image.Rectangle
	err    error
}

func newCanvas(env *work.Env, t *tensor.Tensor) (*canvas, error) {
	if t.Dim() != 3 || t.Size(0) != 3 {
		return nil, errors.New("a picture to draw on is 3 x height x width")
	}
	if _, err := loopsFor(t); err != nil {
		return nil, err
	}
	return &canvas{env: env, t: t, bounds: image.Rect(0, 0, t.Size(2), t.Size(1))}, t.Check()
}

// fill paints what is visible of a rectangle.
func (c *canvas) fill(area image.Rectangle, color RGB) {
	if area = area.Intersect(c.bounds); area.Empty() || c.err != nil {
		return
	}
	switch c.t.Type() {
	case tensor.Byte:
		paint[uint8](c.t, area, color)
	case tensor.Float:
		paint[float32](c.t, area, color)
	default:
		paint[float64](c.t, area, color)
	}
	c.err = c.env.Err()
}

func paint[E level](t *tensor.Tensor, area image.Rectangle, color RGB) {
	levels, step := tensor.Data[E](t), t.Stride(2)
	for c, v := range color {
		shade := E(float32(v) / 255)
		if isByte[E]() {
			shade = E(min(max(v, 0), 255))
		}
		for y := area.Min.Y; y < area.Max.Y; y++ {
			row := levels[c*t.Stride(0)+y*t.Stride(1):]
			for x := area.Min.X; x < area.Max.X; x++ {
				row[x*step] = shade
			}
		}
	}
}

// DrawRect draws the outline of a box on an RGB picture. The corners count from
// 1, and the lines are centred on them.
func DrawRect(env *work.Env, t *tensor.Tensor, first, last image.Point, thickness int, color RGB) error {
	c, err := newCanvas(env, t)
	if err != nil {
		return err
	}
	back, pen := image.Pt(thickness/2+1, thickness/2+1), image.Pt(thickness, thickness)
	first, last = first.Sub(back), last.Sub(back)
	for _, side := range [][2]image.Point{
		{first, {last.X, first.Y}}, {first, {first.X, last.Y}}, {{first.X, last.Y}, last}, {{last.X, first.Y}, last},
	} {
		c.fill(image.Rectangle{Min: side[0], Max: side[1].Add(pen)}, color)
	}
	return c.err
}

// Lettering says how [DrawText] writes.
type Lettering struct {
	Color RGB
	// Background, if set, fills each character's cell.
	Background *RGB
	// Size is the side of each of the font's dots, in pixels.
	Size int
	// Wrap goes on at the left edge when the right one is reached.
	Wrap bool
}

// A character's cell, in dots. Its last column is blank.
const cellWidth, cellHeight = 6, 8

// fontSheet shows the characters from space on, in bands of 16 with a blank line
// after each. The last one stands for all that are not printable ASCII. The
// shapes are those of the classic 5x7 font of Adafruit's GFX library, which
// Torch7 draws with. Its notice is font.LICENSE.
//
//go:embed font.txt
var fontSheet string

var fontLines = sync.OnceValue(func() []string { return strings.Split(fontSheet, "\n") })

// glyphRow returns one row of a character's dots, with '#' for ink.
func glyphRow(r rune, y int) string {
	if r < ' ' || r > '~' {
		r = '~' + 1
	}
	band, column := int(r-' ')/16, int(r-' ')%16
	return fontLines()[band*(cellHeight+1)+y][column*cellWidth:][:cellWidth-1]
}

// DrawText writes on an RGB picture, from the top left corner at.
func DrawText(env *work.Env, t *tensor.Tensor, text string, at image.Point, how Lettering) error {
	c, err := newCanvas(env, t)
	if err != nil {
		return err
	}
	if how.Size < 1 || how.Size > 1<<16 {
		return errors.New("the size of text is from 1 to 65536")
	}
	cell, pen := image.Pt(cellWidth, cellHeight).Mul(how.Size), at
	for _, r := range strings.ReplaceAll(text, "\r", "") {
		if r == '\n' {
			pen = image.Pt(at.X, pen.Y+cell.Y)
			continue
		}
		if how.Wrap && pen.X+cell.X >= c.bounds.Max.X {
			pen = image.Pt(0, pen.Y+cell.Y)
		}
		if area := (image.Rectangle{Min: pen, Max: pen.Add(cell)}); area.Overlaps(c.bounds) {
			c.write(r, area, how)
		}
		pen.X += cell.X
	}
	return c.err
}

func (c *canvas) write(r rune, cell image.Rectangle, how Lettering) {
	if how.Background != nil {
		c.fill(cell, *how.Background)
	}
	for y := range cellHeight {
		for x, dot := range glyphRow(r, y) {
			if dot == '#' {
				c.fill(image.Rect(x*how.Size, y*how.Size, (x+1)*how.Size, (y+1)*how.Size).Add(cell.Min), how.Color)
			}
		}
	}
}
