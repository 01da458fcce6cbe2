// Package textfile reads the lines of a text file as editors and spreadsheets
// save them.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/work"
)

// MaxLine is the most bytes that one line may have.
const MaxLine = 1 << 28

const bufferSize = 1 << 16

// ErrEncoding is the cause of the error for bytes that are not text.
var ErrEncoding = errors.New("the text is not UTF-8")

// Lines splits a stream into lines of UTF-8. A byte order mark is dropped, and
// UTF-16 that has one is decoded. Lines end in LF or CRLF; a lone CR ends them
// only in a file that has no LF in sight, so that a stray CR cannot put two
// parallel files out of step. Lines is for one goroutine.
type Lines struct {
	env        *work.Env
	in         *bufio.Reader
	terminator byte
	long       []byte // holds a line that is longer than the buffer
	number     int
	unpolled   int
}

// NewLines returns a reader of the lines of r.
func NewLines(env *work.Env, r io.Reader) *Lines {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	l := &Lines{env: env, in: bufio.NewReaderSize(decoded, bufferSize), terminator: '\n'}
	start, _ := l.in.Peek(bufferSize) // the decoder repeats its error to the next read
	if bytes.IndexByte(start, '\n') < 0 && bytes.IndexByte(start[:min(len(start), bufferSize-1)], '\r') >= 0 {
		l.terminator = '\r'
	}
	return l
}

// Number returns the number of the line that Next last returned, from 1.
func (l *Lines) Number() int { return l.number }

// Next returns the next line and, apart from it, the bytes that ended it. Both
// are valid until the next call. After the last line the error is io.EOF.
func (l *Lines) Next() (line, ending []byte, err error) {
	whole, err := l.read()
	if len(whole) == 0 && errors.Is(err, io.EOF) {
		return nil, nil, io.EOF
	}
	l.number++
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, fmt.Errorf("line %d: %w", l.number, err)
	}
	if !utf8.Valid(whole) {
		return nil, nil, fmt.Errorf("line %d: %w", l.number, ErrEncoding)
	}
	line = bytes.TrimSuffix(bytes.TrimSuffix(whole, []byte("\n")), []byte("\r"))
	return line, whole[len(line):], nil
}

func (l *Lines) read() ([]byte, error) {
	l.long = l.long[:0]
	for {
		part, err := l.in.ReadSlice(l.terminator)
		if l.unpolled += len(part); l.unpolled >= bufferSize {
			l.unpolled = 0
			if err := l.env.Err(); err != nil {
				return nil, err
			}
		}
		more := errors.Is(err, bufio.ErrBufferFull)
		if !more && len(l.long) == 0 {
			return part, err
		}
		if len(l.long)+len(part) > MaxLine {
			return nil, fmt.Errorf("longer than the limit of %d MiB", MaxLine>>20)
		}
		var refused error
		if l.long, refused = grow.Append(l.env, l.long, part...); refused != nil {
			return nil, refused
		}
		if !more {
			return l.long, err
		}
	}
}
