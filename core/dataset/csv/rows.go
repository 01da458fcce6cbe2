package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/charset"
	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/internal/textfile"
	"github.com/wicklua/wick/core/work"
)

// A cell is the text between two separators.
type cell struct {
	text   []byte
	quoted bool
}

func (c cell) blank() bool { return len(bytes.TrimSpace(c.text)) == 0 }

// A splitter cuts lines into rows of cells. Unlike encoding/csv, it tells which
// cells were quoted, keeps line ends inside them as they are, and has limits.
type splitter struct {
	env       *work.Env
	lines     *textfile.Lines
	separator byte
	quotes    bool

	line     int // where the last row started
	cells    []cell
	unquoted []byte // backs the cells of a row that has quotes
	empty    tally  // the rows that were passed over, but for blank lines at the end
}

// open returns a splitter that has passed over the given number of lines.
func open(env *work.Env, file dataset.File, options *dataset.ReadOptions, separator byte, skip int) (*splitter, error) {
	stream, err := file.Stream()
	if err == nil {
		stream, err = charset.Decode(stream, options.Encoding)
	}
	if err != nil {
		return nil, err
	}
	s := &splitter{env: env, lines: textfile.NewLines(env, stream), separator: separator, quotes: !options.NoQuotes}
	for s.lines.Number() < skip && err == nil {
		_, _, err = s.lines.Next()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return s, charset.Advise(err)
}

// next returns the next row that is not empty, or io.EOF. Its cells are valid
// until the next call.
func (s *splitter) next() ([]cell, error) {
	for before := s.empty; ; {
		line, ending, err := s.lines.Next()
		if err != nil {
			s.empty = before
			return nil, charset.Advise(err)
		}
		s.line, s.cells = s.lines.Number(), s.cells[:0]
		if err := s.split(line, ending); err != nil {
			return nil, fmt.Errorf("line %d: %w", s.line, charset.Advise(err))
		}
		for _, c := range s.cells {
			if c.quoted || !c.blank() {
				return s.cells, nil
			}
		}
		if s.empty.add(s.line); len(s.cells) > 1 {
			before = s.empty
		}
	}
}

const quoteAdvice = "with the option quotes as false, quotation marks are text"

func (s *splitter) split(line, ending []byte) (err error) {
	copying := s.quotes && bytes.IndexByte(line, '"') >= 0 // since a later line would replace this one
	s.unquoted = s.unquoted[:0]
	for more := true; more; {
		if len(s.cells) > dataset.MaxFields {
			return fmt.Errorf("more cells than the limit of %d", dataset.MaxFields)
		}
		var c cell
		start := len(s.unquoted)
		if copying {
			var inside []byte
			if inside, c.quoted = bytes.CutPrefix(s.trim(line), []byte{'"'}); c.quoted {
				if line, ending, err = s.unquote(inside, ending); err != nil {
					return err
				}
			}
		}
		end := bytes.IndexByte(line, s.separator)
		if more = end >= 0; !more {
			end = len(line)
		}
		c.text, line = line[:end], line[min(end+1, len(line)):]
		switch {
		case c.quoted && !c.blank():
			return fmt.Errorf("%.20q follows a closing quotation mark: %s", c.text, quoteAdvice)
		case copying && !c.quoted:
			if s.unquoted, err = grow.Append(s.env, s.unquoted, c.text...); err != nil {
				return err
			}
			fallthrough
		case copying:
			c.text = s.unquoted[start:]
		}
		s.cells = append(s.cells, c)
	}
	return nil
}

func (s *splitter) trim(line []byte) []byte {
	if s.separator == ' ' {
		return line
	}
	return bytes.TrimLeft(line, " ")
}

// unquote takes the text up to the closing quotation mark, and returns the rest
// of the line that has it.
func (s *splitter) unquote(line, ending []byte) (_, _ []byte, err error) {
	for {
		text, rest, closed := bytes.Cut(line, []byte{'"'})
		after := ending
		if closed {
			if !bytes.HasPrefix(rest, []byte{'"'}) {
				s.unquoted, err = grow.Append(s.env, s.unquoted, text...)
				return rest, ending, err
			}
			after, line = rest[:1], rest[1:]
		}
		if s.unquoted, err = grow.Room(s.env, s.unquoted, len(text)+len(after)); err != nil {
			return nil, nil, err
		}
		if s.unquoted = append(append(s.unquoted, text...), after...); closed {
			continue
		}
		line, ending, err = s.lines.Next()
		if errors.Is(err, io.EOF) || len(s.unquoted) > textfile.MaxLine {
			return nil, nil, fmt.Errorf("a quotation mark is never closed: %s", quoteAdvice)
		}
		if err != nil {
			return nil, nil, err
		}
	}
}
