package host

import (
	"io"

	"github.com/wicklua/wick/vm/internal/stdlib/iolib"
)

// Stream is a buffered file or pipe, on the terms of Lua's io library: waits
// notice cancellation, and what has been written is flushed before a command
// starts and before the same name is opened again. One that is dropped or left
// open is closed with the VM. Only the goroutine that is running Lua may use it.
type Stream interface {
	io.ReadWriteSeeker
	io.Closer
	// Flush writes out what waits in the buffer.
	Flush() error

	sealed() // so that methods can be added
}

// Open opens a file with the flags of os.OpenFile, if the VM is permitted to.
func (r *Runtime) Open(name string, flags int) (Stream, error) {
	return newStream(iolib.OpenFile(r.machine(), name, flags))
}

// Command starts a shell command, if the VM is permitted to, and returns a pipe
// from its output or, if flags is os.O_WRONLY, to its input. Closing that waits
// for the command.
func (r *Runtime) Command(line string, flags int) (Stream, error) {
	return newStream(iolib.OpenCommand(r.machine(), line, flags))
}

type stream struct{ *iolib.Handle }

func (stream) sealed() {}

func newStream(handle *iolib.Handle, err error) (Stream, error) {
	if err != nil {
		return nil, err
	}
	return stream{handle}, nil
}
