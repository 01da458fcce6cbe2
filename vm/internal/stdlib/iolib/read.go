package iolib

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/system"
	"github.com/wicklua/wick/vm/machine"
)

// format is one argument of read: a letter of "lLna", or else a count.
type format struct {
	letter byte
	count  int
}

// parseFormats appends the formats in the arguments from first on, or a line
// if there are none.
func parseFormats(L *machine.Thread, first int, formats []format) []format {
	if L.Top() < first {
		return append(formats, format{letter: 'l'})
	}
	for n := first; n <= L.Top(); n++ {
		if L.Get(n).IsNumber() {
			count := L.CheckInt(n)
			if count < 0 {
				L.ArgError(n, "invalid format")
			}
			formats = append(formats, format{count: count})
			continue
		}
		name, _ := L.Get(n).ToText()
		if name = strings.TrimPrefix(name, "*"); name == "" || strings.IndexByte("lLna", name[0]) < 0 {
			L.ArgError(n, "invalid format")
		}
		formats = append(formats, format{letter: name[0]})
	}
	return formats
}

// read is file:read, with its formats in the arguments from first on.
func read(L *machine.Thread, s *stream, first int) int {
	var room [4]format
	count, err := readFormats(L, s, parseFormats(L, first, room[:0]))
	if err != nil {
		return system.Results(L, "", err)
	}
	return count
}

// lines pushes an iterator, with its formats in the arguments after the first.
// If owner is set, the iterator closes the file at its end.
func lines(L *machine.Thread, file *machine.Userdata, owner *registry) int {
	formats := parseFormats(L, 2, nil)
	return L.Return(machine.NewIterator(func(L *machine.Thread) int {
		// Going through the Lua value keeps the file from being swept.
		s := streamOf(file.Value())
		if s.closed {
			L.Errorf("file is already closed")
		}
		s.permit(L)
		count, err := readFormats(L, s, formats)
		if err != nil {
			L.Check(L.Runtime().Interrupted())
			L.Errorf("%s", system.Explain("", err))
		}
		if owner != nil && L.Get(-count).IsNil() {
			L.Check(owner.close(s))
			return 0
		}
		return count
	}).Value())
}

// readFormats pushes a value for each format, up to the first nil.
func readFormats(L *machine.Thread, s *stream, formats []format) (int, error) {
	if err := s.startReading(); err != nil {
		return 0, err
	}
	for i, f := range formats {
		v, err := readFormat(L, s, f)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if v.IsNil() {
			L.Push(machine.Nil)
			return i + 1, nil
		}
		L.Push(v)
	}
	return len(formats), nil
}

// readFormat returns Nil if the input has no such value.
func readFormat(L *machine.Thread, s *stream, f format) (machine.Value, error) {
	switch f.letter {
	case 'l', 'L':
		return readLine(L, s, f.letter == 'L')
	case 'n':
		return readNumber(L, s.in)
	case 'a':
		return readBytes(L, s, machine.MaxInt)
	}
	if _, err := s.in.Peek(1); err != nil {
		return machine.Nil, err
	}
	return readBytes(L, s, f.count)
}

func readLine(L *machine.Thread, s *stream, keepEnd bool) (machine.Value, error) {
	b := args.Builder{L: L}
	for {
		part, err := s.takeLine()
		if err == nil && !keepEnd {
			part = part[:len(part)-1]
		}
		if err == nil && b.Len() == 0 {
			return machine.String(string(part)), nil
		}
		b.AddBytes(part)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			L.Check(L.Runtime().Interrupted())
		case b.Len() == 0:
			return machine.Nil, err
		default:
			return machine.String(b.String()), err
		}
	}
}

// readBytes reads up to count bytes. What it allocates depends on what there
// is to read, never on count alone.
func readBytes(L *machine.Thread, s *stream, count int) (machine.Value, error) {
	b := args.Builder{L: L}
	if count > bufferSize {
		b.Grow(min(count, s.remaining()))
	}
	for b.Len() < count {
		if s.in.Buffered() == 0 {
			L.Check(L.Runtime().Interrupted())
			if _, err := s.in.Peek(1); err != nil {
				return machine.String(b.String()), err
			}
		}
		b.AddBytes(s.take(count - b.Len()))
	}
	return machine.String(b.String()), nil
}
