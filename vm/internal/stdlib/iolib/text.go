package iolib

import (
	"bufio"
	"bytes"
	"errors"
	"runtime"
	"strings"
)

// On Windows, C's text mode reads CRLF as a line feed and writes a line feed as
// CRLF. The translation happens above a stream's buffers, so positions stay
// those of the file.

// isText reports whether a file opened in mode is translated.
func isText(mode string) bool { return runtime.GOOS == "windows" && !strings.Contains(mode, "b") }

// writeText writes what a script gave file:write.
func (s *stream) writeText(text string) error {
	if s.text {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	_, err := s.out.WriteString(text)
	return err
}

// take consumes between 1 and limit bytes of a buffer that is not empty. They
// are valid until the next read.
func (s *stream) take(limit int) []byte {
	// Neither Peek nor Discard can fail for bytes that are in the buffer.
	part, _ := s.in.Peek(min(limit, s.in.Buffered()))
	if s.text {
		if i := bytes.IndexByte(part, '\r'); i > 0 {
			part = part[:i]
		} else if i == 0 {
			if pair, _ := s.in.Peek(2); string(pair) == "\r\n" {
				_, _ = s.in.Discard(1)
			}
			part, _ = s.in.Peek(1)
		}
	}
	_, _ = s.in.Discard(len(part))
	return part
}

// takeLine is ReadSlice('\n').
func (s *stream) takeLine() ([]byte, error) {
	part, err := s.in.ReadSlice('\n')
	switch n := len(part); {
	case !s.text:
	case bytes.HasSuffix(part, []byte("\r\n")):
		return append(part[:n-2:n-2], '\n'), err
	case errors.Is(err, bufio.ErrBufferFull) && part[n-1] == '\r':
		_ = s.in.UnreadByte() // Its line feed may come with the next buffer.
		return part[:n-1], err
	}
	return part, err
}
