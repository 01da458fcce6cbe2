package screen

import (
	"fmt"
	"os"
	"strings"
)

// pane is the foot of the terminal, which has been taken out of its scrolling
// region. The region starts at the first row, so lines that leave it still go to
// the terminal's history. The zero value is no pane.
type pane struct {
	height        int
	columns, rows int // of the terminal when it was opened
	pictures      int
}

const (
	saveCursor, restoreCursor = "\x1b7", "\x1b8"
	// index goes down a row, scrolling if need be, and keeps the column.
	index = "\x1bD"

	// A pane takes half of the terminal, within these limits, and has a picture in
	// each paneColumns of its width.
	minPaneRows, maxPaneRows = 7, 20
	paneColumns              = 39
	maxPanePictures          = 3
)

// imageID names a pane's picture to kitty, apart from those of other programs.
func imageID(slot int) int { return (os.Getpid()%(1<<22)+1)*maxPanePictures + slot }

// drawPane shows the newest pictures side by side. It writes all at once, so that
// the program's own text cannot come between.
func (b *Board) drawPane() {
	columns, rows := b.Terminal.Size()
	shown := b.posted[max(len(b.posted)-min(max(columns/paneColumns, 1), maxPanePictures), 0):]
	want := pane{min(rows/2, maxPaneRows), columns, rows, len(shown)}
	if want.height < minPaneRows {
		b.closePane()
		return
	}
	var out strings.Builder
	if b.pane != want {
		b.closePane()
		b.pane = want
		fmt.Fprintf(&out, "%s\x1b[%dA%s\x1b[1;%dr%s",
			strings.Repeat(index, want.height), want.height, saveCursor, rows-want.height, restoreCursor)
	}
	// The first row is a gap. Pixels also leave the last free, lest the cursor scroll after them.
	top, height := rows-want.height+1, want.height-1
	if b.Terminal.Protocol != Characters {
		height--
	}
	fmt.Fprintf(&out, "%s\x1b[0m\x1b[%d;1H\x1b[J", saveCursor, top)
	for slot, p := range shown {
		width := columns / len(shown)
		for i, line := range b.Terminal.draw(p.picture, max(width-1, 1), height, imageID(slot)) {
			if line != "" {
				fmt.Fprintf(&out, "\x1b[%d;%dH%s", top+1+i, 1+slot*width, line)
			}
		}
	}
	fmt.Fprint(b.Out, out.String()+restoreCursor)
}

// closePane gives the whole terminal back to text. It erases from the cursor on,
// which is right even if the terminal has been resized.
func (b *Board) closePane() {
	if b.pane.height == 0 {
		return
	}
	text := saveCursor + "\x1b[r" + restoreCursor + "\x1b[J"
	for slot := 0; b.Terminal.Protocol == Kitty && slot < b.pane.pictures; slot++ {
		text += fmt.Sprintf("\x1b_Ga=d,d=I,q=2,i=%d\x1b\\", imageID(slot))
	}
	fmt.Fprint(b.Out, text)
	b.pane = pane{}
}
