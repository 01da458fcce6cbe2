package param

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/param/internal/catalog"
	"github.com/wicklua/wick/core/work"
)

func parseGraph(env *work.Env, text string) (*Net, error) {
	s := newScanner(env, text)
	h, err := s.header()
	if err != nil {
		return nil, err
	}
	n, links := new(Net), 0
	var room [catalog.IDs]entry
	for s.more() {
		var l *Layer
		if len(n.Layers) > 0 && startsEntry(s.nextWord()) {
			l = n.Layers[len(n.Layers)-1]
			n.noteContinued(l, s.line)
		} else {
			if l, err = s.layerHead(maxLinks - links); err != nil {
				return nil, err
			}
			if n.Layers = append(n.Layers, l); len(n.Layers) > maxLayers {
				return nil, s.failAt(s.lineStart, errTooLarge)
			}
			links += len(l.Inputs) + len(l.Outputs)
		}
		entries := append(room[:0], l.params.entries...)
		if h.old && !strings.Contains(s.nextWord(), "=") {
			l.SetType(modernType(l.typeName))
			entries, err = s.positional(l.class)
		} else {
			entries, err = s.entries(entries, l.class)
		}
		if err != nil {
			return nil, err
		}
		l.params.entries = slices.Clone(entries)
	}
	if len(n.Layers) == 0 {
		return nil, s.failAt(s.at, errNoLayers)
	}
	n.noteHeader(h)
	return n, nil
}

// startsEntry reports whether a word starts as id=value does.
func startsEntry(word string) bool {
	key, _, hasEquals := strings.Cut(word, "=")
	_, isInt := parseInt(key)
	return hasEquals && isInt
}

func isComment(word string) bool {
	return strings.HasPrefix(word, "#") || strings.HasPrefix(word, "//")
}

// noteContinued records, once for a layer, that its parameters go on in a later line.
func (n *Net) noteContinued(l *Layer, line int) {
	if len(n.notes) == 0 || n.notes[len(n.notes)-1].Layer != l.Name {
		n.notes = append(n.notes, Problem{SeverityWarning, line, l.Name,
			"its parameters go on in another line, which ncnn has not read since September 2026; saving joins them"})
	}
}

func (s *scanner) header() (h header, err error) {
	s.more()
	if h.old = s.nextWord() != textMagic; !h.old {
		s.word()
		s.more()
	}
	h.line = s.line
	if h.layers, err = s.count("the number of layers"); err == nil {
		if !h.old {
			s.more()
		}
		h.blobs, err = s.count("the number of blobs")
	}
	if h.old && (err != nil || s.moreInLine()) {
		return h, notAGraph([]byte(s.text[:min(len(s.text), 256)]))
	}
	return h, err
}

func (s *scanner) count(what string) (int, error) {
	word := s.word()
	n, ok := parseInt(word)
	switch {
	case word == "":
		return 0, s.failAt(s.at, errors.New(what+" is missing"))
	case !ok || n < 0 || n != int64(int32(n)):
		return 0, s.failAt(s.at-len(word), fmt.Errorf("%s is expected, but found %s", what, quote(word)))
	}
	return int(n), nil
}

// layerHead reads a layer up to its parameters. It may have so many blobs at most.
func (s *scanner) layerHead(most int) (*Layer, error) {
	s.layer = ""
	start := s.at
	layerType, name := s.word(), s.word()
	if isComment(layerType) {
		return nil, s.failAt(start, errors.New("the format has no comments"))
	}
	if name == "" {
		return nil, s.failAt(s.at, fmt.Errorf("the name of a layer is missing after %s", quote(layerType)))
	}
	l := NewLayer(layerType, name)
	l.line, s.layer = s.line, name
	inputs, err := s.count("the number of inputs")
	if err != nil {
		return nil, err
	}
	outputs, err := s.count("the number of outputs")
	if err != nil {
		return nil, err
	}
	if inputs > most || outputs > most-inputs {
		return nil, s.failAt(start, errTooLarge)
	}
	blobs := make([]string, 0, min(inputs+outputs, 16))
	for len(blobs) < inputs+outputs {
		blob := s.word()
		if blob == "" || startsEntry(blob) {
			return nil, s.failAt(s.at-len(blob), fmt.Errorf("it declares %s and %s, but names %s",
				counted(inputs, "input"), counted(outputs, "output"), counted(len(blobs), "blob")))
		}
		if blobs = append(blobs, blob); len(blobs)%pollEvery == 0 && s.env.Err() != nil {
			return nil, s.env.Err()
		}
	}
	l.Inputs, l.Outputs = blobs[:inputs:inputs], blobs[inputs:]
	return l, s.poll()
}

// WriteText writes the graph as a .param file, with counts that are right.
func (n *Net) WriteText(env *work.Env, w io.Writer) error {
	_, blobs := n.blobNumbers()
	return n.writeLayers(env, w, fmt.Appendf(nil, "%d\n%d %d\n", magic, len(n.Layers), blobs), appendLine)
}

func appendLine(b []byte, l *Layer) ([]byte, error) {
	if err := l.checkNames(); err != nil {
		return nil, err
	}
	b = fmt.Appendf(b, "%-24s %-24s %d %d", l.typeName, l.Name, len(l.Inputs), len(l.Outputs))
	for _, blob := range slices.Concat(l.Inputs, l.Outputs) {
		b = append(append(b, ' '), blob...)
	}
	if l.params.Len() > 0 {
		b = append(b, ' ')
	}
	b, err := l.params.AppendText(b)
	return append(b, '\n'), err
}

// writeLayers writes a head, and then what encode appends for each layer.
func (n *Net) writeLayers(env *work.Env, w io.Writer, head []byte, encode func([]byte, *Layer) ([]byte, error)) error {
	if len(n.Layers) == 0 {
		return errNoLayers
	}
	b := head
	for i, l := range n.Layers {
		var err error
		if b, err = encode(b, l); err != nil {
			return l.blame(err)
		}
		if len(b) >= 1<<16 || i == len(n.Layers)-1 {
			if _, err := w.Write(b); err != nil {
				return err
			}
			b = b[:0]
		}
		if err := env.Err(); err != nil {
			return err
		}
	}
	return nil
}
