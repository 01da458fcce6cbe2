package iolib

import (
	"fmt"
	"io"
	"strings"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/system"
	"github.com/wicklua/wick/vm/machine"
)

func (lib *library) installMethods(L *machine.Thread) {
	args.Install(lib.metatable, "file:", []args.Func{
		{Name: "close", Fn: lib.fileClose, Doc: "Closes the file, and for a command returns how it ended."},
		{Name: "flush", Fn: fileFlush, Doc: "Writes out what waits in the file's buffer."},
		{Name: "lines", Forms: "...", Fn: fileLines, Doc: "Returns an iterator that reads a line, or the given formats, at each step."},
		{Name: "read", Forms: "...", Fn: fileRead, Doc: "Reads a line ('*l', or '*L' with its end), a number ('*n'), the rest ('*a') or so many bytes."},
		{Name: "seek", Forms: "[whence [, offset]]", Fn: fileSeek, Doc: "Moves to an offset from 'set', 'cur' or 'end', and returns the position."},
		{Name: "setvbuf", Forms: "mode [, size]", Fn: fileSetvbuf, Doc: "Sets the buffering of writes to 'no', 'line' or 'full'."},
		{Name: "write", Forms: "...", Fn: fileWrite, Doc: "Writes strings and numbers, and returns the file."},
		{Name: "__gc", Fn: lib.fileCollect, Doc: "Closes the file, unless it is closed or is a standard one."},
		{Name: "__tostring", Fn: fileTostring, Doc: "Returns 'file' and the file's address, or that it is closed."},
	})
	lib.metatable.SetString("__index", lib.metatable.Value())
}

// streamOf returns nil unless v is a file.
func streamOf(v machine.Value) *stream {
	s, _ := v.Object().(*stream)
	return s
}

// receiver returns the first argument, which must be an open file.
func receiver(L *machine.Thread) (*machine.Userdata, *stream) {
	v := L.Get(1)
	s := streamOf(v)
	if s == nil {
		L.TypeError(1, "FILE*")
	} else if s.closed {
		L.Errorf("attempt to use a closed file")
	}
	s.permit(L)
	return v.Userdata(), s
}

// permit refuses confined code any stream that is not a standard one, though the program opened it.
func (s *stream) permit(L *machine.Thread) {
	if s.device != nil && L.Runtime().Confined() {
		L.Raise(machine.Untrusted("reach files"))
	}
}

func (lib *library) fileClose(L *machine.Thread) int {
	_, s := receiver(L)
	if s.device == nil {
		return L.Return(machine.Nil, machine.String("cannot close standard file"))
	}
	err := lib.files.close(s)
	if s.child != nil {
		return s.child.Results(L)
	}
	return system.Results(L, "", err)
}

func (lib *library) fileCollect(L *machine.Thread) int {
	if s := streamOf(L.Get(1)); s != nil && !s.closed && s.device != nil {
		s.permit(L)
		lib.files.closeDropped(s)
	}
	return 0
}

func fileFlush(L *machine.Thread) int {
	_, s := receiver(L)
	return system.Results(L, "", s.tell(s.flush()))
}

func fileLines(L *machine.Thread) int {
	file, _ := receiver(L)
	return lines(L, file, nil)
}

func fileRead(L *machine.Thread) int {
	_, s := receiver(L)
	return read(L, s, 2)
}

func fileSeek(L *machine.Thread) int {
	_, s := receiver(L)
	whence := io.SeekCurrent
	switch L.CheckOption(2, "cur", "set", "cur", "end") {
	case "set":
		whence = io.SeekStart
	case "end":
		whence = io.SeekEnd
	}
	position, err := s.seek(int64(L.OptInt(3, 0)), whence)
	if err != nil {
		return system.Results(L, "", err)
	}
	return L.Return(machine.Number(float64(position)))
}

func fileSetvbuf(L *machine.Thread) int {
	_, s := receiver(L)
	s.buffering = L.CheckOption(2, "", "full", "line", "no")
	return system.Results(L, "", s.flush())
}

func fileWrite(L *machine.Thread) int {
	file, s := receiver(L)
	return write(L, file, s, 2)
}

// write writes the arguments from first on, and pushes file.
func write(L *machine.Thread, file *machine.Userdata, s *stream, first int) int {
	err := s.startWriting()
	urgent := s.buffering == "no"
	for n, last := first, L.Top(); n <= last && err == nil; n++ {
		text := L.CheckString(n)
		urgent = urgent || s.buffering == "line" && strings.Contains(text, "\n")
		err = s.writeText(text)
	}
	if err == nil && urgent {
		err = s.flush()
	}
	if err != nil {
		return system.Results(L, "", s.settle(err))
	}
	return L.Return(file.Value())
}

func fileTostring(L *machine.Thread) int {
	if s := streamOf(L.Get(1)); s != nil && s.closed {
		return L.Return(machine.String("file (closed)"))
	}
	file, _ := receiver(L)
	return L.Return(machine.String(fmt.Sprintf("file (%p)", file)))
}
