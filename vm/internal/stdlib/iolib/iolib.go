// Package iolib is Lua's io library.
//
// Files are buffered. Their buffers are written out before a child process
// starts and when the VM closes, and a file that a script drops without closing
// it is closed for it. The three standard files are the VM's streams, which
// need not be the process's.
package iolib

import (
	"bufio"
	"io"
	"os"
	"strings"
	"syscall"
	"weak"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/system"
	"github.com/wicklua/wick/vm/machine"
)

// library is the io library of one VM.
type library struct {
	runtime       *machine.Runtime
	files         *registry
	metatable     *machine.Table
	input, output *machine.Userdata // the default files
}

// Open returns the io table.
func Open(L *machine.Thread) *machine.Table {
	runtime := L.Runtime()
	lib := &library{runtime: runtime, files: registryOf(runtime), metatable: machine.NewTable(0, 10)}
	runtime.Registry().SetString("FILE*", lib.metatable.Value())
	runtime.Protect(lib.metatable)
	runtime.Track(lib)
	lib.installMethods(L)
	table := args.Library("io", []args.Func{
		{Name: "close", Forms: "[file]", Fn: lib.ioClose, Doc: "Closes a file, or the default output."},
		{Name: "flush", Fn: lib.ioFlush, Doc: "Writes out what waits in the default output's buffer."},
		{Name: "input", Forms: "[file] | name", Fn: lib.ioInput, Doc: "Returns the default input, after setting it if given a file or a name."},
		{Name: "lines", Forms: "[name, ...]", Fn: lib.ioLines, Doc: "Returns an iterator over the lines of a named file, or of the default input."},
		{Name: "open", Forms: "name [, mode]", Fn: lib.ioOpen, Doc: "Opens a file in mode r, w, a, r+, w+ or a+, or returns nil and a message."},
		{Name: "output", Forms: "[file] | name", Fn: lib.ioOutput, Doc: "Returns the default output, after setting it if given a file or a name."},
		{Name: "popen", Forms: "command [, mode]", Fn: lib.ioPopen, Doc: "Starts a shell command, and returns a file that reads its output or, in mode w, writes its input."},
		{Name: "read", Forms: "...", Fn: lib.ioRead, Doc: "Reads from the default input, as file:read does."},
		{Name: "tmpfile", Fn: lib.ioTmpfile, Doc: "Opens a new file for update, which is removed when it is closed."},
		{Name: "type", Forms: "value", Fn: ioType, Doc: "Returns 'file', 'closed file' or nil."},
		{Name: "write", Forms: "...", Fn: lib.ioWrite, Doc: "Writes strings and numbers to the default output."},
	})

	stdin, stdout, stderr := runtime.Streams()
	standard := func(name string, underlying any, s *stream) *machine.Userdata {
		s.file, s.buffering = underlying, "full"
		file := lib.wrap(L, s)
		table.SetString(name, file.Value())
		return file
	}
	lib.input = standard("stdin", stdin, &stream{text: isText("r"), in: bufio.NewReaderSize(&system.Input{Runtime: runtime}, bufferSize)})
	lib.output = standard("stdout", stdout, &stream{out: standardSink{runtime.Stdout(), runtime.Flush}})
	standard("stderr", stderr, &stream{out: standardSink{runtime.Stderr(), runtime.Flush}})
	return table
}

// wrap makes the Lua value of a new stream.
func (lib *library) wrap(L *machine.Thread, s *stream) *machine.Userdata {
	file := machine.NewUserdata(s, lib.metatable)
	if s.device != nil {
		lib.files.open[s] = weak.Make(file)
	}
	return file
}

// opened pushes a new stream, or the reason why there is none.
func (lib *library) opened(L *machine.Thread, name string, s *stream, err error) int {
	if err != nil {
		return system.Results(L, name, err)
	}
	return L.Return(lib.wrap(L, s).Value())
}

// mustOpen opens the file that the first argument names, or raises an error.
func (lib *library) mustOpen(L *machine.Thread, mode string) *machine.Userdata {
	name := L.CheckString(1)
	s, err := lib.open(L, name, mode)
	if err != nil {
		L.Check(lib.runtime.Interrupted())
		L.ArgError(1, system.Explain(name, err))
	}
	return lib.wrap(L, s)
}

// open is C's fopen, which ignores the letters of a mode that it does not know.
func (lib *library) open(L *machine.Thread, name, mode string) (*stream, error) {
	L.Check(lib.runtime.Permit(machine.Files))
	var flags int
	switch mode[:min(1, len(mode))] {
	case "r":
		flags = os.O_RDONLY
	case "w":
		flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	case "a":
		flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	default:
		return nil, syscall.EINVAL
	}
	if strings.Contains(mode, "+") {
		flags = flags&^os.O_WRONLY | os.O_RDWR
	}
	if strings.Contains(mode, "x") {
		flags |= os.O_EXCL
	}
	s, err := lib.files.openFile(name, flags)
	if err != nil {
		return nil, err
	}
	if flags&os.O_APPEND != 0 && s.in == nil {
		_, _ = s.seek(0, io.SeekEnd) // Only file:seek() can tell, and a pipe has no end.
	}
	s.text = isText(mode)
	return s, nil
}

func (lib *library) ioOpen(L *machine.Thread) int {
	name := L.CheckString(1)
	s, err := lib.open(L, name, L.OptString(2, "r"))
	return lib.opened(L, name, s, err)
}

func (lib *library) ioPopen(L *machine.Thread) int {
	line, mode := L.CheckString(1), L.OptString(2, "r")
	L.Check(lib.runtime.Permit(machine.Processes))
	var flags int
	switch strings.TrimSuffix(mode, "b") {
	case "r":
		flags = os.O_RDONLY
	case "w":
		flags = os.O_WRONLY
	default:
		return system.Results(L, line, syscall.EINVAL)
	}
	s, err := lib.files.openCommand(line, flags)
	if err == nil {
		s.text = isText(mode)
	}
	return lib.opened(L, line, s, err)
}

func (lib *library) ioTmpfile(L *machine.Thread) int {
	L.Check(lib.runtime.Permit(machine.Files))
	var s *stream
	err := lib.files.acquire(func() error {
		file, err := os.CreateTemp("", "lua_")
		if err == nil {
			s = lib.files.stream(file, os.O_RDWR)
			// Windows cannot remove a file while it is open.
			s.temporary = os.Remove(file.Name()) != nil
		}
		return err
	})
	return lib.opened(L, "", s, err)
}

func (lib *library) ioInput(L *machine.Thread) int  { return lib.redirect(L, &lib.input, "r") }
func (lib *library) ioOutput(L *machine.Thread) int { return lib.redirect(L, &lib.output, "w") }

func (lib *library) redirect(L *machine.Thread, current **machine.Userdata, mode string) int {
	if _, named := L.Get(1).ToText(); named {
		*current = lib.mustOpen(L, mode)
	} else if !L.Get(1).IsNil() {
		*current, _ = receiver(L)
	}
	return L.Return((*current).Value())
}

// defaultStream returns the stream of the default input or output.
func defaultStream(L *machine.Thread, file *machine.Userdata) *stream {
	s := streamOf(file.Value())
	if s.closed {
		L.Errorf("standard file is closed")
	}
	s.permit(L)
	return s
}

func (lib *library) ioRead(L *machine.Thread) int {
	return read(L, defaultStream(L, lib.input), 1)
}

func (lib *library) ioWrite(L *machine.Thread) int {
	return write(L, lib.output, defaultStream(L, lib.output), 1)
}

func (lib *library) ioFlush(L *machine.Thread) int {
	s := defaultStream(L, lib.output)
	return system.Results(L, "", s.tell(s.flush()))
}

func (lib *library) ioClose(L *machine.Thread) int {
	if L.Top() == 0 {
		L.Push(lib.output.Value())
	}
	return lib.fileClose(L)
}

func (lib *library) ioLines(L *machine.Thread) int {
	if L.Get(1).IsNil() {
		return lines(L, lib.input, nil)
	}
	return lines(L, lib.mustOpen(L, "r"), lib.files)
}

func ioType(L *machine.Thread) int {
	switch s := streamOf(L.CheckAny(1)); {
	case s == nil:
		return L.Return(machine.Nil)
	case s.closed:
		return L.Return(machine.String("closed file"))
	}
	return L.Return(machine.String("file"))
}
