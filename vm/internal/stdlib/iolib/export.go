package iolib

import (
	"os"
	"weak"

	"github.com/wicklua/wick/vm/machine"
)

// Handle is a stream that a module opened from Go. The VM looks after it as it
// does a file of the io library.
type Handle struct {
	files  *registry
	stream *stream
	alive  *machine.Userdata // what the registry holds weakly
}

// OpenFile opens a file with the flags of os.OpenFile.
func OpenFile(r *machine.Runtime, name string, flags int) (*Handle, error) {
	return handle(r, machine.Files, (*registry).openFile, name, flags)
}

// OpenCommand starts a shell command, with a pipe from its output or, for
// os.O_WRONLY, to its input.
func OpenCommand(r *machine.Runtime, line string, flags int) (*Handle, error) {
	return handle(r, machine.Processes, (*registry).openCommand, line, flags)
}

func handle(r *machine.Runtime, needs machine.Capability, open func(*registry, string, int) (*stream, error), name string, flags int) (*Handle, error) {
	if err := r.Permit(needs); err != nil {
		return nil, err
	}
	files := registryOf(r)
	s, err := open(files, name, flags)
	if err != nil {
		return nil, err
	}
	h := &Handle{files: files, stream: s, alive: new(machine.Userdata)}
	files.open[s] = weak.Make(h.alive)
	return h, nil
}

// Read implements io.Reader.
func (h *Handle) Read(p []byte) (int, error) {
	if err := h.stream.startReading(); err != nil {
		return 0, err
	}
	return h.stream.in.Read(p)
}

// Write implements io.Writer.
func (h *Handle) Write(p []byte) (int, error) {
	if err := h.stream.startWriting(); err != nil {
		return 0, err
	}
	n, err := h.stream.out.Write(p)
	return n, h.stream.tell(h.stream.settle(err))
}

// Seek implements io.Seeker.
func (h *Handle) Seek(offset int64, whence int) (int64, error) { return h.stream.seek(offset, whence) }

// Flush writes out what waits in the buffer.
func (h *Handle) Flush() error { return h.stream.tell(h.stream.flush()) }

// Close closes the stream, and waits for its command if it has one.
// Cancellation kills that.
func (h *Handle) Close() error {
	if h.stream.closed {
		return os.ErrClosed
	}
	err := h.files.close(h.stream)
	if child, r := h.stream.child, h.files.runtime; child != nil && !child.Await(r.Context()) {
		child.Kill()
		return r.Interrupted()
	}
	return err
}
