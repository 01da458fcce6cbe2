package editor

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode"

	"github.com/chzyer/readline"
)

// readline prints its buffer as it is, and finds its rows by counting cells.
// So the buffer holds no character that a terminal obeys. Each such character
// has a stand-in from the last private use plane, which paint draws in one cell.
// A line break or a tab gets its width from padding before it: a block of
// several lines is, to readline, one long line that wraps in the right places.
const (
	standIns  = 0x10D000 // plus the character, of which U+2069 is the highest
	lineBreak = standIns + '\n'
	tab       = standIns + '\t'
	padding   = standIns + 'p'
	keyDelete = standIns + 'd' // which readline would take for Ctrl-D

	tabWidth = 4
)

// Continuation is the prompt of each line of an input but the first.
const Continuation = "..> "

func isStandIn(r rune) bool { return r >= standIns }

// disguise returns text with stand-ins.
func disguise(text string) []rune {
	runes := []rune(text)
	for i, r := range runes {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			runes[i] += standIns
		} else if isStandIn(r) {
			runes[i] = unicode.ReplacementChar
		}
	}
	return runes
}

// reveal returns the text that a buffer stands for.
func reveal(buffer []rune) string {
	runes := unpad(buffer, 0).runes
	for i, r := range runes {
		if isStandIn(r) {
			runes[i] -= standIns
		}
	}
	return string(runes)
}

func unpad(buffer []rune, cursor int) (d draft) {
	for i, r := range buffer {
		if r != padding {
			d.runes = append(d.runes, r)
		}
		if i+1 == cursor {
			d.cursor = len(d.runes)
		}
	}
	return d
}

// place is a cell of the screen, from the start of the prompt.
type place struct{ row, column int }

// after returns where runes that start at p end, on a screen of width.
func (p place) after(width int, runes ...rune) place {
	for _, r := range runes {
		if p.column += cells(r); p.column >= width {
			p = place{row: p.row + 1}
		}
	}
	return p
}

func cells(runes ...rune) int { return readline.Runes{}.WidthAll(runes) }

// pad lays a draft out after a prompt of margin cells, on a screen of width.
func (d draft) pad(margin, width int) (buffer []rune, cursor int) {
	at := place{column: margin}
	for i, r := range d.runes {
		before, left := 0, max(width-at.column, 1)
		switch {
		case r == tab:
			before = tabWidth - 1
		case r == lineBreak:
			before = left + margin%width - 1
		case cells(r) > left:
			before = left
		}
		run := append(slices.Repeat([]rune{padding}, before), r)
		buffer, at = append(buffer, run...), at.after(width, run...)
		if i+1 == d.cursor {
			cursor = len(buffer)
		}
	}
	return buffer, cursor
}

// Paint implements readline.Painter. It also places the cursor: readline would
// go back with one backspace for each rune, which is too few for a wide one, and
// in tmux goes up two rows at each wrap.
func (e *Editor) Paint(buffer []rune, cursor int) []rune {
	if cursor == len(buffer) {
		return paint(buffer)
	}
	width := e.width()
	to := place{column: e.margin}.after(width, buffer[:cursor]...)
	end, moves := to.after(width, buffer[cursor:]...), "\r"
	if end.column == 0 {
		moves = " \r" // The terminal wraps only when more comes.
	}
	if end.row > to.row {
		moves += fmt.Sprintf("\x1b[%dA", end.row-to.row)
	}
	if to.column > 0 {
		moves += fmt.Sprintf("\x1b[%dC", to.column)
	}
	return append(paint(buffer), []rune(moves+painted)...)
}

// painted marks where readline's own moves of the cursor start.
const painted = "\x00"

// canvas is the screen as readline has it, which drops those moves.
type canvas struct{ io.Writer }

func (c canvas) Write(p []byte) (int, error) {
	kept, _, _ := bytes.Cut(p, []byte(painted))
	_, err := c.Writer.Write(kept)
	return len(p), err
}

// paint returns what is drawn for each rune.
func paint(buffer []rune) []rune {
	drawn := slices.Clone(buffer)
	for i, r := range buffer {
		switch {
		case r == padding || r == tab:
			drawn[i] = ' '
		case r == lineBreak:
			drawn[i] = ' '
			if start := i + 1 - len(Continuation); start >= 0 && !slices.ContainsFunc(buffer[start:i], func(r rune) bool { return r != padding }) {
				copy(drawn[start:], []rune(Continuation))
			}
		case isStandIn(r):
			drawn[i] = unicode.ReplacementChar
		}
	}
	return drawn
}
