package editor

import (
	"bytes"
	"io"
)

// A terminal in bracketed paste mode puts pasted text between two marks.
const (
	markPastes, stopMarkingPastes = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd          = "\x1b[200~", "\x1b[201~"
)

// pastedTab stands for a tab that is text and not a request to complete. It is
// a noncharacter, so no text holds it.
const pastedTab = '\uFDD0'

// pasteReader tells pasted tabs from typed ones, and reads CRLF as one Enter.
type pasteReader struct {
	from    io.Reader
	ready   []byte
	pasting bool
	last    byte
}

func (r *pasteReader) Read(p []byte) (int, error) {
	for len(r.ready) == 0 {
		n, err := r.from.Read(p)
		if n == 0 {
			return 0, err
		}
		r.translate(p[:n])
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

func (r *pasteReader) translate(keys []byte) {
	// Without the marks, only a paste brings several lines at once.
	unmarked := bytes.ContainsAny(bytes.Trim(keys, "\r\n"), "\r\n")
	for i, key := range keys {
		switch {
		case bytes.HasPrefix(keys[i:], []byte(pasteStart)):
			r.pasting = true
		case bytes.HasPrefix(keys[i:], []byte(pasteEnd)):
			r.pasting = false
		}
		switch {
		case key == '\t' && (r.pasting || unmarked):
			r.ready = append(r.ready, string(pastedTab)...)
		case key != '\n' || r.last != '\r':
			r.ready = append(r.ready, key)
		}
		r.last = key
	}
}
