package editor

import (
	"bytes"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// A terminal in bracketed paste mode puts pasted text between two marks.
const (
	markPastes, stopMarkingPastes = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd          = "\x1b[200~", "\x1b[201~"

	// longestPause ends a paste whose closing mark a script has read.
	longestPause    = time.Second
	longestSequence = 32
)

// sequences holds what readline is given for the keys of xterm, tmux, screen,
// rxvt and the Linux console. Any other sequence is dropped.
var sequences = map[string]string{
	"[A": "\x10", "OA": "\x10", "[B": "\x0e", "OB": "\x0e",
	"[C": "\x06", "OC": "\x06", "[D": "\x02", "OD": "\x02",
	"[H": "\x01", "OH": "\x01", "[1~": "\x01", "[7~": "\x01",
	"[F": "\x05", "OF": "\x05", "[4~": "\x05", "[8~": "\x05",
	"[3~": string(keyDelete), "OM": "\r", "\r": string(lineBreak),
	"b": "\x1bb", "[1;5D": "\x1bb", "[1;3D": "\x1bb", "Od": "\x1bb",
	"f": "\x1bf", "[1;5C": "\x1bf", "[1;3C": "\x1bf", "Oc": "\x1bf",
	"d": "\x1bd", "[3;5~": "\x1bd", "\x7f": "\x17",
}

// commands are the control keys that mean something. readline would insert the
// others, and take Ctrl-Space for the end of the input.
const commands = "\x01\x02\x03\x04\x05\x06\x07\b\t\n\x0b\x0c\r\x0e\x10\x12\x13\x14\x15\x17\x19\x1a\x7f"

// keyReader gives readline only whole keys that it knows. It tells pasted text
// from commands, and reads CRLF as one Enter.
type keyReader struct {
	from    io.Reader
	partial []byte // the start of a key that the next read completes
	ready   []byte
	pasting bool
	last    string
}

func (r *keyReader) Read(p []byte) (int, error) {
	for len(r.ready) == 0 {
		start := time.Now()
		n, err := r.from.Read(p)
		if n == 0 {
			return 0, err
		}
		r.pasting = r.pasting && time.Since(start) < longestPause
		r.translate(p[:n])
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

func (r *keyReader) translate(input []byte) {
	// Without the marks, only a paste brings several lines at once.
	unmarked := bytes.ContainsAny(bytes.Trim(input, "\r\n"), "\r\n")
	r.partial = append(r.partial, input...)
	for n := keyLength(r.partial); n > 0; n = keyLength(r.partial) {
		key := string(r.partial[:n])
		r.ready = append(r.ready, r.meaning(key, unmarked)...)
		r.partial, r.last = r.partial[n:], key
	}
}

func (r *keyReader) meaning(key string, unmarked bool) string {
	switch {
	case key == pasteStart || key == pasteEnd:
		r.pasting = key == pasteStart
		return ""
	case key == "\n" && r.last == "\r":
		return ""
	case key == "\r" || key == "\n":
		return key
	case r.pasting || key == "\t" && unmarked:
		return string(disguise(key))
	case key[0] == readline.CharEsc:
		return sequences[key[1:]]
	case strings.Contains(commands, key):
		return key
	case key[0] < ' ':
		return ""
	}
	return string(disguise(key))
}

// keyLength returns how many bytes the first key takes, or 0 if more must come.
// A control key cuts an escape sequence short, so that Ctrl-C always gets through.
func keyLength(b []byte) int {
	switch {
	case len(b) == 0:
		return 0
	case b[0] != readline.CharEsc:
		if !utf8.FullRune(b) {
			return 0
		}
		_, size := utf8.DecodeRune(b)
		return size
	case len(b) == 1:
		return 0
	case b[1] == '\r' || b[1] >= ' ' && b[1] < utf8.RuneSelf && b[1] != '[' && b[1] != 'O':
		return 2
	}
	for i := 1; i < len(b); i++ {
		switch c := b[i]; {
		case c < ' ' || c > '~' || i == longestSequence:
			return i
		case i == 1 || i == 2 && c == '[': // The Linux console's F1 is ESC [ [ A.
		case c >= '@' || c == '$':
			return i + 1
		}
	}
	return 0
}
