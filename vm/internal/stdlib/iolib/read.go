package iolib

import (
	"bufio"
	"errors"
	"io"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/system"
)

// format is one argument of read: a letter of "lLna", or else a count.
type format struct {
	letter byte
	count  int
}

// parseFormats appends the formats in the arguments from first on, or a line
// if there are none.
func parseFormats(L *lua.LState, first int, formats []format) []format {
	if L.GetTop() < first {
		return append(formats, format{letter: 'l'})
	}
	for n := first; n <= L.GetTop(); n++ {
		if L.Get(n).Type() == lua.LTNumber {
			count := args.Int(L, n)
			if count < 0 {
				args.Error(L, n, "invalid format")
			}
			formats = append(formats, format{count: count})
			continue
		}
		name, _ := args.Text(L.Get(n))
		if name = strings.TrimPrefix(name, "*"); name == "" || strings.IndexByte("lLna", name[0]) < 0 {
			args.Error(L, n, "invalid format")
		}
		formats = append(formats, format{letter: name[0]})
	}
	return formats
}

// read is file:read, with its formats in the arguments from first on.
func read(L *lua.LState, s *stream, first int) int {
	var room [4]format
	count, err := readFormats(L, s, parseFormats(L, first, room[:0]))
	if err != nil {
		return system.Results(L, "", err)
	}
	return count
}

// lines pushes an iterator, with its formats in the arguments after the first.
// If owner is set, the iterator closes the file at its end.
func lines(L *lua.LState, file *lua.LUserData, owner *registry) int {
	formats := parseFormats(L, 2, nil)
	return args.Return(L, L.NewFunction(func(L *lua.LState) int {
		// Going through the Lua value keeps the file from being swept.
		s := streamOf(file)
		if s.closed {
			args.Errorf(L, "file is already closed")
		}
		count, err := readFormats(L, s, formats)
		if err != nil {
			args.Check(L, host.Of(L).Interrupted())
			args.Errorf(L, "%s", system.Explain("", err))
		}
		if owner != nil && L.Get(-count).Type() == lua.LTNil {
			args.Check(L, owner.close(s))
			return 0
		}
		return count
	}))
}

// readFormats pushes a value for each format, up to the first nil.
func readFormats(L *lua.LState, s *stream, formats []format) (int, error) {
	if err := s.startReading(); err != nil {
		return 0, err
	}
	for i, f := range formats {
		v, err := readFormat(L, s, f)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if v == nil {
			L.Push(lua.LNil)
			return i + 1, nil
		}
		L.Push(v)
	}
	return len(formats), nil
}

// readFormat returns a Go nil if the input has no such value.
func readFormat(L *lua.LState, s *stream, f format) (lua.LValue, error) {
	switch f.letter {
	case 'l', 'L':
		return readLine(L, s, f.letter == 'L')
	case 'n':
		return readNumber(L, s.in)
	case 'a':
		return readBytes(L, s, args.MaxInt)
	}
	if _, err := s.in.Peek(1); err != nil {
		return nil, err
	}
	return readBytes(L, s, f.count)
}

func readLine(L *lua.LState, s *stream, keepEnd bool) (lua.LValue, error) {
	b := args.Builder{L: L}
	for {
		part, err := s.takeLine()
		if err == nil && !keepEnd {
			part = part[:len(part)-1]
		}
		if err == nil && b.Len() == 0 {
			return lua.LString(part), nil
		}
		b.AddBytes(part)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			args.Check(L, host.Of(L).Interrupted())
		case b.Len() == 0:
			return nil, err
		default:
			return lua.LString(b.String()), err
		}
	}
}

// readBytes reads up to count bytes. What it allocates depends on what there
// is to read, never on count alone.
func readBytes(L *lua.LState, s *stream, count int) (lua.LValue, error) {
	b := args.Builder{L: L}
	if count > bufferSize {
		b.Grow(min(count, s.remaining()))
	}
	for b.Len() < count {
		if s.in.Buffered() == 0 {
			args.Check(L, host.Of(L).Interrupted())
			if _, err := s.in.Peek(1); err != nil {
				return lua.LString(b.String()), err
			}
		}
		b.AddBytes(s.take(count - b.Len()))
	}
	return lua.LString(b.String()), nil
}
