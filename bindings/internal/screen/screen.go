// Package screen shows pictures in a terminal.
//
// A [Picture] can draw itself in pixels or in characters, and a [Terminal] says
// which of them it takes. A [Board] decides when and where they appear, so that
// one that changes all the time does not flood the screen.
package screen

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"slices"
	"strings"
)

// A Picture is something to show. It must not change, since it may be drawn
// later and on another goroutine.
type Picture interface {
	// Cells draws in at most so many characters.
	Cells(columns, rows int) *Grid
	// Pixels draws in at most so many pixels. If they are 0, it takes its own size.
	Pixels(width, height int) image.Image
}

// The size of a character, in the pixels that a Picture is asked for. The terminal
// stretches them to its own.
const (
	CellWidth  = 12
	CellHeight = 24
)

// Protocol is a way to put a picture on a terminal.
type Protocol uint8

// The protocols.
const (
	None       Protocol = iota // there is no terminal, so pictures go to files
	Characters                 // blocks and braille
	Kitty
	ITerm
)

// Palette is the colours that a terminal has for characters.
type Palette uint8

// The palettes.
const (
	Colors256 Palette = iota
	TrueColor
	NoColor
)

// Terminal is what a terminal can do.
type Terminal struct {
	Protocol Protocol
	Palette  Palette
	// Size returns the present size in characters.
	Size func() (columns, rows int)
}

// Detect tells a terminal's abilities from its environment variables.
// WICK_PICTURES overrides the protocol, with kitty, iterm, text or file.
func Detect(getenv func(string) string) (t Terminal) {
	name, program := getenv("TERM"), getenv("TERM_PROGRAM")
	switch {
	case name == "dumb":
	case getenv("TMUX") != "" || strings.HasPrefix(name, "screen") || strings.HasPrefix(name, "tmux"):
		t.Protocol = Characters // A multiplexer inherits the variables, but passes no pixels on.
	case strings.Contains(name, "kitty") || strings.Contains(name, "ghostty"):
		t.Protocol = Kitty
	case program == "iTerm.app" || program == "WezTerm" || getenv("LC_TERMINAL") == "iTerm2":
		t.Protocol = ITerm
	default:
		t.Protocol = Characters
	}
	if chosen := slices.Index([]string{None: "file", Characters: "text", Kitty: "kitty", ITerm: "iterm"}, getenv("WICK_PICTURES")); chosen >= 0 {
		t.Protocol = Protocol(chosen)
	}
	if colors := getenv("COLORTERM"); getenv("NO_COLOR") != "" {
		t.Palette = NoColor
	} else if colors == "truecolor" || colors == "24bit" {
		t.Palette = TrueColor
	}
	return t
}

// A drawing is a picture in a terminal's own terms: one string for each row that
// it covers. Each is written with the cursor at the row's left end.
type drawing []string

// draw fits a picture in a box. A kitty image with an id replaces the last with that id.
func (t Terminal) draw(p Picture, columns, rows, id int) drawing {
	if t.Protocol == Characters {
		return p.Cells(columns, rows).lines(t.Palette)
	}
	var caption drawing
	if b, ok := p.(Bitmap); ok && b.Caption != "" {
		caption, rows = captionOf(b.Caption, columns).lines(t.Palette), max(rows-1, 1)
	}
	// The terminal is told only the height, and its characters may be narrower than ours.
	m := p.Pixels(columns*CellWidth*9/10, rows*CellHeight)
	var file bytes.Buffer
	_ = encodeQuickly(&file, m) // No picture is empty.
	data := base64.StdEncoding.EncodeToString(file.Bytes())
	body := make(drawing, (m.Bounds().Dy()+CellHeight-1)/CellHeight)
	if t.Protocol == ITerm {
		body[0] = fmt.Sprintf("\x1b]1337;File=inline=1;size=%d;width=%d;height=%d;preserveAspectRatio=1:%s\a",
			file.Len(), min(m.Bounds().Dx()*10/9/CellWidth+1, columns), len(body), data)
	} else {
		body[0] = kittyImage(data, len(body), id)
	}
	return append(caption, body...)
}

// encodeQuickly writes a PNG that is soon replaced.
func encodeQuickly(w io.Writer, m image.Image) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, m)
}

// kittyImage sends a PNG in the protocol's chunks, and asks for no reply, which
// would arrive as typing.
func kittyImage(data string, rows, id int) string {
	const chunk = 4096
	var out strings.Builder
	keys := fmt.Sprintf("a=T,f=100,q=2,C=1,r=%d,", rows)
	if id != 0 {
		keys += fmt.Sprintf("i=%d,", id)
	}
	for ; len(data) > chunk; data, keys = data[chunk:], "" {
		fmt.Fprintf(&out, "\x1b_G%sm=1;%s\x1b\\", keys, data[:chunk])
	}
	fmt.Fprintf(&out, "\x1b_G%sm=0;%s\x1b\\", keys, data)
	return out.String()
}
