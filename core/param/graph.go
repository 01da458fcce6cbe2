package param

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wicklua/wick/core/work"
)

const (
	magic       = 7767517
	textMagic   = "7767517"
	binaryMagic = "\xdd\x85\x76\x00"
)

var (
	errNoLayers  = errors.New("the graph has no layers")
	errTooLarge  = fmt.Errorf("the graph is past the limit of %d layers, or of %d inputs and outputs", maxLayers, maxLinks)
	errGraphSize = fmt.Errorf("the graph is past the limit of %d MiB", maxGraphBytes>>20)
)

// ReadGraph is [ParseGraph] for a stream.
func ReadGraph(env *work.Env, r io.Reader) (*Net, error) {
	data, err := readAll(env, r, maxGraphBytes+1)
	if err != nil {
		return nil, err
	}
	return ParseGraph(env, data)
}

// ParseGraph reads a graph in text or binary, with the magic number or from
// before it. The content tells which.
func ParseGraph(env *work.Env, data []byte) (*Net, error) {
	if len(data) > maxGraphBytes {
		if bytes.HasPrefix(data, []byte(binaryMagic)) || bytes.HasPrefix(data, []byte(textMagic)) {
			return nil, errGraphSize
		}
		return nil, notAGraph(data)
	}
	// The shortest entry, "0=0 ", grows eightfold.
	if err := env.Allow(len(data), 8); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte(binaryMagic)) {
		return decodeGraph(env, data, false)
	}
	if startsLikeOldBinary(data) {
		n, err := decodeGraph(env, data, true)
		if err != nil {
			err = fmt.Errorf("read as a binary graph from before October 2017, since it has no magic number: %w", err)
		}
		return n, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(text, []byte(textMagic)) && !isText(text) {
		return nil, notAGraph(data)
	}
	return parseGraph(env, string(text))
}

// readAll reads at most limit bytes, in one allocation if r can tell its size.
func readAll(env *work.Env, r io.Reader, limit int) ([]byte, error) {
	size := int64(0)
	if seeker, ok := r.(io.Seeker); ok {
		if here, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			// A folder claims an absurd size, and gives its error when it is read.
			if end, _ := seeker.Seek(0, io.SeekEnd); end < math.MaxInt64 {
				size = max(end-here, 0)
			}
			if _, err := seeker.Seek(here, io.SeekStart); err != nil {
				return nil, err
			}
		}
	}
	room, err := work.Make[byte](env, int(min(size+1, int64(limit))))
	if err != nil {
		return nil, err
	}
	return readUpTo(env, r, room[:0], limit)
}

// isText reports whether the start of data is free of control codes.
func isText(data []byte) bool {
	head := bytes.TrimSuffix(data[:min(len(data), 256)], []byte{0})
	return !bytes.ContainsFunc(head, func(r rune) bool { return r < ' ' && !isBlank(byte(r)) })
}

// notAGraph says what a file appears to be.
func notAGraph(data []byte) error {
	head := string(data[:min(len(data), 256)])
	starts := func(prefix string) bool { return strings.HasPrefix(head, prefix) }
	what := "some other binary file"
	switch text := isText(data); {
	case text && strings.TrimSpace(head) == "":
		return errors.New("not an ncnn graph: the file is empty")
	case starts("version https://git-lfs"):
		what = "a Git LFS pointer, in place of the file itself"
	case text && starts("<"):
		what = "a web page or XML"
	case text && (strings.Contains(head, "layer {") || starts("name:")):
		what = "a Caffe prototxt, which caffe2ncnn converts"
	case starts("PK\x03\x04"):
		what = "a zip archive, such as a PyTorch model"
	case starts("\x1f\x8b"):
		what = "compressed with gzip"
	case len(head) > 2 && head[0] == 0x08 && head[2] == 0x12:
		what = "an ONNX model, which pnnx converts"
	case text:
		first, _, _ := strings.Cut(strings.TrimSpace(head), "\n")
		what = fmt.Sprintf("some other text: line 1 should be %d, and is %s", magic, quote(strings.TrimSpace(first)))
	case len(data)%4 == 0 || len(data) > maxGraphBytes:
		what = "a weight file, which goes after the graph"
	}
	return fmt.Errorf("not an ncnn graph: it appears to be %s", what)
}

// A header is the counts that a graph declares.
type header struct {
	layers, blobs int
	line          int
	old           bool // there is no magic number
}

// noteHeader records where the header that was read is at odds with the layers.
func (n *Net) noteHeader(h header) {
	note := func(severity Severity, line int, format string, args ...any) {
		n.notes = append(n.notes, Problem{Severity: severity, Line: line, Message: fmt.Sprintf(format, args...)})
	}
	if h.old {
		note(SeverityError, h.line, "the magic number %d is missing, as it was before October 2017, so ncnn calls the file too old; saving writes today's form", magic)
	}
	if h.layers != len(n.Layers) {
		note(SeverityError, h.line, "the header declares %s, but the graph has %d; saving recounts", counted(h.layers, "layer"), len(n.Layers))
	}
	if _, blobs := n.blobNumbers(); h.blobs != blobs {
		severity := SeverityError
		if h.blobs > blobs {
			severity = SeverityWarning
		}
		note(severity, h.line, "the header declares %s, but the graph has %d; saving recounts", counted(h.blobs, "blob"), blobs)
	}
}
