package editor

import (
	"slices"

	"github.com/chzyer/readline"
)

// A draft is the input being edited, with stand-ins but no padding. Its methods
// are the edits that readline lacks or gets wrong.
type draft struct {
	runes  []rune
	cursor int
}

func draftOf(text string) draft {
	runes := disguise(text)
	return draft{runes, len(runes)}
}

func (d draft) atEnd() bool { return d.cursor == len(d.runes) }

func (d draft) right() draft { return draft{d.runes, min(d.cursor+1, len(d.runes))} }

func (d draft) deleted() draft {
	return draft{slices.Concat(d.runes[:d.cursor], d.runes[d.right().cursor:]), d.cursor}
}

// transposed drags the character before the cursor over the next one, or at the
// end swaps the last two.
func (d draft) transposed() draft {
	if d.cursor == 0 || len(d.runes) < 2 {
		return d
	}
	d = draft{slices.Clone(d.runes), d.right().cursor}
	slices.Reverse(d.runes[d.cursor-2 : d.cursor])
	return d
}

func (d draft) lineStart() draft {
	for d.cursor > 0 && d.runes[d.cursor-1] != lineBreak {
		d.cursor--
	}
	return d
}

func (d draft) lineEnd() draft {
	for !d.atEnd() && d.runes[d.cursor] != lineBreak {
		d.cursor++
	}
	return d
}

// otherLine moves a line up or down, and reports whether it could. From the very
// end it does not, so that Up goes on through the history.
func (d draft) otherLine(up bool) (draft, bool) {
	start := d.lineStart().cursor
	to := draft{d.runes, d.lineEnd().cursor + 1}
	if up {
		to.cursor = start - 1
	}
	if d.atEnd() || to.cursor < 0 || to.cursor > len(d.runes) {
		return d, false
	}
	to.cursor = min(to.lineStart().cursor+d.cursor-start, to.lineEnd().cursor)
	return to, true
}

// inFirstWord reports whether readline's Ctrl-W would find no start of a word,
// and so erase what follows the cursor too.
func (d draft) inFirstWord() bool {
	for i := 1; i < d.cursor; i++ {
		if readline.IsWordBreak(d.runes[i-1]) && !readline.IsWordBreak(d.runes[i]) {
			return false
		}
	}
	return true
}
