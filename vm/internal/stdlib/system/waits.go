package system

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/wicklua/wick/vm/machine"
)

const (
	// moment is the longest that a wait goes without a look at cancellation.
	moment = 40 * time.Millisecond
	// maxTransfer keeps each system call on a regular file about that short.
	maxTransfer = 4 << 20
)

// Open is os.OpenFile, but notices cancellation while a named pipe waits for
// its other end.
func Open(runtime *machine.Runtime, name string, flags int) (*os.File, error) {
	if info, err := os.Stat(name); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return os.OpenFile(name, flags, 0o666)
	}
	var file *os.File // If nobody takes it, the collector closes it.
	done := make(chan error, 1)
	go func() {
		var err error
		file, err = os.OpenFile(name, flags, 0o666)
		done <- err
	}()
	select {
	case err := <-done:
		return file, err
	case <-runtime.Context().Done():
		return nil, runtime.Interrupted()
	}
}

// Device reads and writes a file that the VM opened, and gives up on a pipe or
// a terminal once Stop returns an error. It is not safe for concurrent use.
type Device struct {
	File *os.File
	Stop func() error
	// Hasty has Stop asked as soon as the file blocks.
	Hasty bool
}

// IsRegular reports whether the file is one that never blocks.
func (d *Device) IsRegular() bool {
	info, err := d.File.Stat()
	return err == nil && info.Mode().IsRegular()
}

// Read implements io.Reader.
func (d *Device) Read(p []byte) (int, error) { return d.transfer(d.File.Read, p) }

// Write implements io.Writer.
func (d *Device) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = d.transfer(d.File.Write, p[written:])
		if written += n; err == nil && written < len(p) {
			err = d.Stop()
		}
	}
	return written, err
}

// transfer tries once before it asks Stop, so that a buffer still reaches its
// file when the script has been cancelled.
func (d *Device) transfer(op func([]byte) (int, error), p []byte) (int, error) {
	wait := moment
	if d.Hasty {
		wait = time.Millisecond
	}
	for {
		_ = d.File.SetDeadline(time.Now().Add(wait)) // A regular file refuses, and never blocks.
		n, err := op(p[:min(len(p), maxTransfer)])
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
		if err = d.Stop(); n > 0 || err != nil {
			return n, err
		}
	}
}

// Input reads the VM's standard input, which may be any reader and may block
// for ever. A read that cancellation leaves behind goes on, and the next call
// takes its bytes. It is not safe for concurrent use.
type Input struct {
	Runtime *machine.Runtime

	done   chan error // of the read in progress, which owns the buffer
	buffer []byte
	unread []byte
	err    error // to follow unread
}

// Read implements io.Reader.
func (in *Input) Read(p []byte) (int, error) {
	if in.done == nil && len(in.unread) == 0 && in.err == nil {
		if err := in.start(len(p)); err != nil {
			return 0, err
		}
	}
	if in.done != nil {
		select {
		case in.err = <-in.done:
			in.done = nil
		case <-in.Runtime.Context().Done():
			return 0, in.Runtime.Interrupted()
		}
	}
	n := copy(p, in.unread)
	if in.unread = in.unread[n:]; len(in.unread) > 0 {
		return n, nil
	}
	err := in.err
	in.err = nil
	return n, err
}

func (in *Input) start(size int) error {
	_ = in.Runtime.Flush() // A prompt must show first; its errors are not the reader's.
	source := in.Runtime.Stdin()
	// Where it can, wait before reading, so that no read left behind takes the
	// line meant for an interactive prompt.
	for file, ok := source.(*os.File); ok && !readable(file); {
		if err := in.Runtime.Interrupted(); err != nil {
			return err
		}
	}
	if size = min(size, maxTransfer); len(in.buffer) < size {
		in.buffer = make([]byte, size)
	}
	in.done = make(chan error, 1)
	go func(done chan<- error) {
		n, err := io.ReadAtLeast(source, in.buffer[:size], min(size, 1))
		in.unread = in.buffer[:n]
		done <- err
	}(in.done)
	return nil
}
