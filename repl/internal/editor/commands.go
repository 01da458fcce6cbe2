package editor

import (
	"os"
	"slices"

	"github.com/chzyer/readline"
)

// handled is a key on which readline does nothing but call OnChange.
const handled = readline.CharBell

// filter sees each key before readline does, and carries out on e.draft those
// that readline cannot be trusted with. Its own way to drop a key would let it
// read on after Enter, and take what is typed for a script.
func (e *Editor) filter(key rune) (rune, bool) {
	if key == 0 {
		e.hungUp.Store(true) // readline takes this for Enter, after half a line.
		return key, true
	}
	if e.search != nil && e.searchKey(key) {
		return handled, true
	}
	switch d := e.draft; key {
	case readline.CharDelete:
		if len(d.runes) == 0 {
			return key, true
		}
		e.line.Terminal.KickRead() // It has paused, as for the end of the input.
		e.draft = d.deleted()
	case keyDelete:
		e.draft = d.deleted()
	case readline.CharForward:
		e.draft = d.right()
	case readline.CharLineStart:
		e.draft = d.lineStart()
	case readline.CharLineEnd:
		e.draft = d.lineEnd()
	case readline.CharTranspose:
		e.draft = d.transposed()
	case readline.CharPrev, readline.CharNext:
		var moved bool
		if e.draft, moved = d.otherLine(key == readline.CharPrev); !moved {
			e.draft = e.recall.step(d, direction(key))
		}
	case readline.CharBckSearch, readline.CharFwdSearch:
		e.search = &search{direction: direction(key), origin: e.recall.at, before: d}
		e.setPrompt(e.search.prompt())
	case readline.CharCtrlZ:
		if e.in == os.Stdin { // Suspending the process is not for a visitor to do.
			e.line.Clean()
			_ = e.leaveRaw()
			suspend()
			_ = e.enterRaw() // If the terminal is gone, the next read says so.
		}
	case readline.CharCtrlW:
		if d.inFirstWord() {
			return readline.CharCtrlU, true
		}
		return key, true
	default:
		return key, true
	}
	return handled, true
}

func direction(key rune) int {
	if key == readline.CharPrev || key == readline.CharBckSearch {
		return -1
	}
	return 1
}

// searchKey reports whether the search used the key. Any other key ends the
// search, and acts on what it found.
func (e *Editor) searchKey(key rune) bool {
	switch s := e.search; {
	case key == readline.CharBckSearch || key == readline.CharFwdSearch:
		s.direction = direction(key)
		e.draft = e.recall.find(e.draft, s, 1)
	case key == readline.CharBackspace || key == readline.CharCtrlH:
		s.query = s.query[:max(len(s.query)-1, 0)]
		e.draft = e.recall.find(e.draft, s, 0)
	case key >= ' ' && key != keyDelete:
		s.query = append(s.query, key)
		e.draft = e.recall.find(e.draft, s, 0)
	default:
		if key == readline.CharBell {
			e.recall.at, e.draft = s.origin, s.before
		}
		e.search = nil
		e.setPrompt(e.prompt)
		if key == readline.CharEnter || key == readline.CharCtrlJ {
			buffer, _ := e.draft.pad(e.margin, e.width())
			e.line.Operation.SetBuffer(string(buffer))
		}
		return false
	}
	e.setPrompt(e.search.prompt())
	return true
}

// OnChange implements readline.Listener. It keeps e.draft and the buffer in step.
func (e *Editor) OnChange(buffer []rune, cursor int, key rune) ([]rune, int, bool) {
	switch key {
	case 0, readline.CharEnter, readline.CharCtrlJ, readline.CharInterrupt, readline.CharDelete:
		return nil, 0, false // ReadLine may have returned, and taken the editor with it.
	case handled:
	default:
		e.draft = unpad(buffer, cursor)
	}
	padded, at := e.draft.pad(e.margin, e.width())
	return padded, at, key == handled || at != cursor || !slices.Equal(padded, buffer)
}
