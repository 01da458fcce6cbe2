package editor

import (
	"slices"
	"unicode"

	"github.com/chzyer/readline"
)

// readline prints its buffer as it is, and steps over one cell for each rune.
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

// pad lays a draft out after a prompt of margin cells, on a screen of width.
func (d draft) pad(margin, width int) (buffer []rune, cursor int) {
	column := margin
	for i, r := range d.runes {
		cells := 1
		switch r {
		case tab:
			cells = tabWidth
		case lineBreak:
			cells = width - column + margin%width
		}
		for _, r := range append(slices.Repeat([]rune{padding}, max(cells-1, 0)), r) {
			buffer = append(buffer, r)
			if column += (readline.Runes{}).Width(r); column >= width {
				column = 0
			}
		}
		if i+1 == d.cursor {
			cursor = len(buffer)
		}
	}
	return buffer, cursor
}

// painter draws stand-ins.
type painter struct{}

// Paint implements readline.Painter.
func (painter) Paint(buffer []rune, _ int) []rune {
	cells := slices.Clone(buffer)
	for i, r := range buffer {
		switch {
		case r == padding || r == tab:
			cells[i] = ' '
		case r == lineBreak:
			cells[i] = ' '
			if start := i + 1 - len(Continuation); start >= 0 && !slices.ContainsFunc(buffer[start:i], func(r rune) bool { return r != padding }) {
				copy(cells[start:], []rune(Continuation))
			}
		case isStandIn(r):
			cells[i] = unicode.ReplacementChar
		}
	}
	return cells
}
