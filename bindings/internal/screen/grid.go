package screen

import (
	"fmt"
	"image"
	"image/color"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// A cell is one character. A colour with no alpha is the terminal's own.
type cell struct {
	char       rune // 0 is blank
	ink, paper color.NRGBA
}

const (
	// covered fills the cell under the right half of a wide character.
	covered      = -1
	upperHalf    = '▀'
	blankBraille = 0x2800
)

// Grid is a picture in characters. Drawing beyond its edges does nothing.
type Grid struct {
	columns, rows int
	cells         []cell
}

// NewGrid returns a blank grid.
func NewGrid(columns, rows int) *Grid { return &Grid{columns, rows, make([]cell, columns*rows)} }

func (g *Grid) at(column, row int) *cell {
	if column < 0 || column >= g.columns || row < 0 || row >= g.rows {
		return &cell{}
	}
	return &g.cells[row*g.columns+column]
}

// Printable returns text with a replacement for each character that a terminal
// would obey rather than show, such as an escape or a change of direction.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		} else if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func widthOf(r rune) int {
	if unicode.In(r, unicode.Mn, unicode.Me) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Width returns how many cells [Grid.Write] takes for text.
func Width(text string) (cells int) {
	for _, r := range norm.NFC.String(Printable(text)) {
		cells += widthOf(r)
	}
	return cells
}

// Write puts [Printable] text on a row, without accents that have no letter to join.
func (g *Grid) Write(column, row int, text string, ink color.NRGBA) {
	for _, r := range norm.NFC.String(Printable(text)) {
		n := widthOf(r)
		if n > 0 && column >= 0 && column+n <= g.columns {
			*g.at(column+n-1, row) = cell{char: covered}
			*g.at(column, row) = cell{char: r, ink: ink}
		}
		column += n
	}
}

// Dot sets one of the 2 by 4 braille dots of a cell. The cell takes its colour.
func (g *Grid) Dot(x, y int, ink color.NRGBA) {
	if x < 0 || y < 0 {
		return
	}
	c := g.at(x/2, y/4)
	if c.char&^0xff != blankBraille {
		*c = cell{char: blankBraille}
	}
	c.char, c.ink = c.char|dotBit(x, y), ink
}

// Erase undoes [Grid.Dot].
func (g *Grid) Erase(x, y int) {
	if c := g.at(x/2, y/4); x >= 0 && y >= 0 && c.char&^0xff == blankBraille {
		c.char &^= dotBit(x, y)
	}
}

func dotBit(x, y int) rune {
	return [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}[y%4][x%2]
}

// Paint fills cells from a corner with a picture, two of its rows to each. It is
// taken to lie on black.
func (g *Grid) Paint(column, row int, m image.Image) {
	bounds := m.Bounds()
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			r, green, b, _ := m.At(bounds.Min.X+x, bounds.Min.Y+y).RGBA()
			shade := color.NRGBA{uint8(r >> 8), uint8(green >> 8), uint8(b >> 8), 0xff}
			if c := g.at(column+x, row+y/2); y%2 == 0 {
				*c = cell{char: upperHalf, ink: shade}
			} else {
				c.paper = shade
			}
		}
	}
}

// String returns the characters, without their colours.
func (g *Grid) String() string { return strings.Join(g.lines(NoColor), "\n") }

func (g *Grid) lines(palette Palette) drawing {
	lines := make(drawing, g.rows)
	for row := range lines {
		cells := g.cells[row*g.columns:][:g.columns]
		for len(cells) > 0 && cells[len(cells)-1].char == 0 {
			cells = cells[:len(cells)-1]
		}
		var line strings.Builder
		current := ""
		for _, c := range cells {
			if c.char == covered {
				continue
			}
			if style := palette.code(38, c.ink) + palette.code(48, c.paper); style != current && (c.char != 0 || strings.Contains(current, ";48;")) {
				line.WriteString("\x1b[0" + style + "m")
				current = style
			}
			line.WriteRune(c.shown(palette))
		}
		if current != "" {
			line.WriteString("\x1b[0m")
		}
		lines[row] = line.String()
	}
	return lines
}

func (c cell) shown(palette Palette) rune {
	if c.char == upperHalf && palette == NoColor {
		brightness := func(c color.NRGBA) int { return int(color.GrayModel.Convert(c).(color.Gray).Y) }
		if c.paper.A == 0 {
			c.paper = c.ink
		}
		return []rune(" ░▒▓█")[(brightness(c.ink)+brightness(c.paper))*5/512]
	}
	return max(c.char, ' ')
}

// code returns the parameters that select a colour for the ink (38) or the paper (48).
func (p Palette) code(layer int, c color.NRGBA) string {
	switch {
	case c.A == 0 || p == NoColor:
		return ""
	case p == TrueColor:
		return fmt.Sprintf(";%d;2;%d;%d;%d", layer, c.R, c.G, c.B)
	}
	return fmt.Sprintf(";%d;5;%d", layer, nearestOf256(c))
}

// nearestOf256 chooses between xterm's cube of 6x6x6 colours and its 24 greys.
func nearestOf256(c color.NRGBA) int {
	grey := min(max((int(c.R)+int(c.G)+int(c.B))/3-3, 0)/10, 23)
	cube, cubeError, greyError := 0, 0, 0
	for _, v := range []int{int(c.R), int(c.G), int(c.B)} {
		step, level := 0, 0
		if v >= 48 {
			step = max((v-35)/40, 1)
			level = 55 + 40*step
		}
		cube, cubeError = 6*cube+step, cubeError+(v-level)*(v-level)
		greyError += (v - 8 - 10*grey) * (v - 8 - 10*grey)
	}
	if greyError < cubeError {
		return 232 + grey
	}
	return 16 + cube
}
