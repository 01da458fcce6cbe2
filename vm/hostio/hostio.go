// Package hostio opens files and commands for a module, on the terms of Lua's
// io library.
//
// Opening asks the VM's permission, and waits notice cancellation. What has been
// written is flushed before a command starts and before the same name is opened
// again. A stream that a script drops or leaves open is closed for it.
package hostio

import (
	"io"

	"github.com/wicklua/wick/vm/internal/stdlib/iolib"
	"github.com/wicklua/wick/vm/machine"
)

// Stream is a buffered file or pipe. Only the goroutine that is running Lua may
// use it.
type Stream interface {
	io.ReadWriteSeeker
	io.Closer
	// Flush writes out what waits in the buffer.
	Flush() error
}

// Open opens a file with the flags of os.OpenFile.
func Open(r *machine.Runtime, name string, flags int) (Stream, error) {
	return stream(iolib.OpenFile(r, name, flags))
}

// Command starts a shell command, and returns a pipe from its output or, if
// flags is os.O_WRONLY, to its input. Closing that waits for the command.
func Command(r *machine.Runtime, line string, flags int) (Stream, error) {
	return stream(iolib.OpenCommand(r, line, flags))
}

func stream(handle *iolib.Handle, err error) (Stream, error) {
	if err != nil {
		return nil, err
	}
	return handle, nil
}
