package iolib

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"syscall"

	"github.com/wicklua/wick/vm/internal/stdlib/system"
)

const bufferSize = 16 << 10

// sink is where a stream's writes go.
type sink interface {
	io.Writer
	io.StringWriter
	Flush() error
}

// stream is the state behind a Lua file: one position, and a buffer for each
// direction, of which at most one holds anything.
type stream struct {
	in   *bufio.Reader // nil unless open for reading
	out  sink          // nil unless open for writing
	file any           // what is underneath: an *os.File, or the application's reader or writer

	device    *system.Device // nil for a standard stream
	child     *system.Child  // set by popen
	temporary bool           // removed once closed

	buffering string // "full", "line" or "no"
	text      bool   // line ends are translated
	closed    bool
	failure   error // of the first write that lost data
	told      bool  // the script has had the last failure from flush, or as an error

	uses      int  // counts reads, writes and seeks
	abandoned bool // a run was cancelled, and the script has not used the stream since
}

// Footprint implements [machine.Holder].
func (s *stream) Footprint(func(any)) int64 {
	if s.in == nil && s.device == nil {
		return 0
	}
	return bufferSize
}

// Checkpoint implements [machine.Restorer]. A file that has been used cannot be
// put back. Standard output and error keep nothing of what was written.
func (s *stream) Checkpoint() func() bool {
	was := *s
	return func() bool {
		s.buffering = was.buffering
		return s.closed == was.closed && (s.uses == was.uses || s.device == nil && s.in == nil)
	}
}

func (s *stream) use() { s.uses, s.abandoned = s.uses+1, false }

func newStream(device *system.Device, flags int) *stream {
	s := &stream{device: device, file: device.File, buffering: "full"}
	if flags&os.O_WRONLY == 0 {
		s.in = bufio.NewReaderSize(device, bufferSize)
	}
	if flags&(os.O_WRONLY|os.O_RDWR) != 0 {
		s.out = bufio.NewWriterSize(device, bufferSize)
	}
	return s
}

// startReading makes what has been written visible to reads.
func (s *stream) startReading() error {
	if s.use(); s.in == nil {
		return syscall.EBADF
	}
	return s.flush()
}

// startWriting gives back what was read ahead, so that a write lands where the
// script stopped reading. A stream with no position has nothing to give back.
func (s *stream) startWriting() error {
	if s.use(); s.out == nil {
		return syscall.EBADF
	}
	if s.in != nil && s.in.Buffered() > 0 {
		_, _ = s.seek(0, io.SeekCurrent)
	}
	return nil
}

func (s *stream) flush() error {
	if s.out == nil {
		return nil
	}
	return s.settle(s.out.Flush())
}

// settle passes on the result of a write. As in C, a failure loses what was in
// the buffer, but the next write is tried afresh. Closing reports it again, for
// the many scripts that check only that.
func (s *stream) settle(err error) error {
	if buffer, ok := s.out.(*bufio.Writer); ok && err != nil {
		buffer.Reset(s.device)
		s.failure, s.told = cmp.Or(s.failure, err), false
	}
	return err
}

// tell passes on a failure that the script is about to hear of, and so may
// recover from. The VM reports any other, if it has to close the file itself.
func (s *stream) tell(err error) error {
	s.told = s.told || err != nil
	return err
}

func (s *stream) seek(offset int64, whence int) (int64, error) {
	s.use()
	if err := s.flush(); err != nil {
		return 0, err
	}
	seeker, ok := s.file.(io.Seeker)
	if !ok {
		return 0, syscall.ESPIPE
	}
	ahead := 0
	if s.in != nil {
		ahead = s.in.Buffered()
	}
	if whence == io.SeekCurrent {
		offset -= int64(ahead)
	}
	position, err := seeker.Seek(offset, whence)
	if err == nil && ahead > 0 {
		_, err = s.in.Discard(ahead)
	}
	return position, err
}

// SyscallConn implements [syscall.Conn], which is how a module reaches the
// descriptor of a Lua file.
func (s *stream) SyscallConn() (syscall.RawConn, error) {
	if file, ok := s.file.(syscall.Conn); ok {
		return file.SyscallConn()
	}
	return nil, syscall.EBADF
}

// remaining estimates how many bytes are left to read, or returns 0.
func (s *stream) remaining() int {
	if s.device == nil {
		return 0
	}
	info, err := s.device.File.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	position, _ := s.device.File.Seek(0, io.SeekCurrent)
	return int(max(0, info.Size()-position)) + s.in.Buffered()
}

// close releases the file, and does not wait for a child.
func (s *stream) close() error {
	err := cmp.Or(s.flush(), s.failure, s.device.File.Close())
	if s.temporary {
		err = cmp.Or(err, os.Remove(s.device.File.Name()))
	}
	s.closed, s.in, s.out = true, nil, nil
	return err
}

// standardSink is the VM's standard output or error, which buffers for itself.
type standardSink struct {
	io.Writer
	flush func() error
}

func (s standardSink) WriteString(text string) (int, error) { return io.WriteString(s.Writer, text) }
func (s standardSink) Flush() error                         { return s.flush() }
