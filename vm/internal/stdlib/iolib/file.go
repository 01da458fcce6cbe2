package iolib

import (
	"fmt"
	"io"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/system"
)

func (lib *library) installMethods(L *lua.LState) {
	args.Install(L, lib.metatable, "file:", []args.Func{
		{Name: "close", Fn: lib.fileClose, Doc: "Closes the file, and for a command returns how it ended."},
		{Name: "flush", Fn: fileFlush, Doc: "Writes out what waits in the file's buffer."},
		{Name: "lines", Forms: "...", Fn: fileLines, Doc: "Returns an iterator that reads a line, or the given formats, at each step."},
		{Name: "read", Forms: "...", Fn: fileRead, Doc: "Reads a line ('*l', or '*L' with its end), a number ('*n'), the rest ('*a') or so many bytes."},
		{Name: "seek", Forms: "[whence [, offset]]", Fn: fileSeek, Doc: "Moves to an offset from 'set', 'cur' or 'end', and returns the position."},
		{Name: "setvbuf", Forms: "mode [, size]", Fn: fileSetvbuf, Doc: "Sets the buffering of writes to 'no', 'line' or 'full'."},
		{Name: "write", Forms: "...", Fn: fileWrite, Doc: "Writes strings and numbers, and returns the file."},
		{Name: "__tostring", Fn: fileTostring, Doc: "Returns 'file' and the file's address, or that it is closed."},
	})
	lib.metatable.RawSetString("__index", lib.metatable)
}

// streamOf returns nil unless v is a file.
func streamOf(v lua.LValue) *stream {
	if file, ok := v.(*lua.LUserData); ok {
		s, _ := file.Value.(*stream)
		return s
	}
	return nil
}

// receiver returns the first argument, which must be an open file.
func receiver(L *lua.LState) (*lua.LUserData, *stream) {
	v := L.Get(1)
	s := streamOf(v)
	if s == nil {
		args.TypeError(L, 1, "FILE*")
	} else if s.closed {
		args.Errorf(L, "attempt to use a closed file")
	}
	return v.(*lua.LUserData), s
}

func (lib *library) fileClose(L *lua.LState) int {
	_, s := receiver(L)
	if s.device == nil {
		return args.Return(L, lua.LNil, lua.LString("cannot close standard file"))
	}
	err := lib.files.close(s)
	if s.child != nil {
		return s.child.Results(L)
	}
	return system.Results(L, "", err)
}

func fileFlush(L *lua.LState) int {
	_, s := receiver(L)
	return system.Results(L, "", s.tell(s.flush()))
}

func fileLines(L *lua.LState) int {
	file, _ := receiver(L)
	return lines(L, file, nil)
}

func fileRead(L *lua.LState) int {
	_, s := receiver(L)
	return read(L, s, 2)
}

func fileSeek(L *lua.LState) int {
	_, s := receiver(L)
	whence := io.SeekCurrent
	switch args.Option(L, 2, "cur", "set", "cur", "end") {
	case "set":
		whence = io.SeekStart
	case "end":
		whence = io.SeekEnd
	}
	position, err := s.seek(int64(args.OptInt(L, 3, 0)), whence)
	if err != nil {
		return system.Results(L, "", err)
	}
	return args.Return(L, lua.LNumber(position))
}

func fileSetvbuf(L *lua.LState) int {
	_, s := receiver(L)
	s.buffering = args.Option(L, 2, "", "full", "line", "no")
	return system.Results(L, "", s.flush())
}

func fileWrite(L *lua.LState) int {
	file, s := receiver(L)
	return write(L, file, s, 2)
}

// write writes the arguments from first on, and pushes file.
func write(L *lua.LState, file *lua.LUserData, s *stream, first int) int {
	err := s.startWriting()
	urgent := s.buffering == "no"
	for n, last := first, L.GetTop(); n <= last && err == nil; n++ {
		text := args.String(L, n)
		urgent = urgent || s.buffering == "line" && strings.Contains(text, "\n")
		err = s.writeText(text)
	}
	if err == nil && urgent {
		err = s.flush()
	}
	if err != nil {
		return system.Results(L, "", s.settle(err))
	}
	return args.Return(L, file)
}

func fileTostring(L *lua.LState) int {
	if s := streamOf(L.Get(1)); s != nil && s.closed {
		return args.Return(L, lua.LString("file (closed)"))
	}
	file, _ := receiver(L)
	return args.Return(L, lua.LString(fmt.Sprintf("file (%p)", file)))
}
