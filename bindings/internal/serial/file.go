// Package serial carries Lua values through .t7 streams: into files, into
// memory, and from one VM to another.
//
// A [File] is what scripts know as torch.File. Serialization always has one,
// because a class's read and write methods are handed the file and may put any
// bytes in it. Package t7 lays down the bytes; this one knows tables, closures
// and classes.
package serial

import (
	"errors"
	"fmt"
	"io"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/vm/machine"
)

// The classes that a File can have.
const (
	DiskFile   = "torch.DiskFile"
	MemoryFile = "torch.MemoryFile"
	PipeFile   = "torch.PipeFile"
)

// nesting counts the values that a VM has open in all its files. A read or write
// method may start on another file, and they all share one Go stack.
type nesting struct {
	depth int
	// These last until the outermost save or load ends.
	digests digests
	sealed  []*machine.Function
	trusted bool
}

func nestingOf(state *luat.State) *nesting {
	return machine.Local(state.Host, func() *nesting { return new(nesting) })
}

func (n *nesting) enter() error {
	if n.depth >= t7.MaxDepth {
		return t7.ErrTooDeep
	}
	n.depth++
	return nil
}

func (n *nesting) leave() { n.depth-- }

// Access is what may be done with a File.
type Access struct{ Read, Write bool }

// The errors of using a File against its state, which Quiet does not silence.
var (
	errMisuse    = errors.New("attempt")
	errClosed    = fmt.Errorf("%w to use a closed file", errMisuse)
	errConfined  = machine.Untrusted("reach files")
	errReadOnly  = fmt.Errorf("%w to write in a read-only file", errMisuse)
	errWriteOnly = fmt.Errorf("%w to read in a write-only file", errMisuse)
)

// A File is a stream of numbers, strings and objects. It belongs to one VM.
type File struct {
	// Name is the path or the command, if there is one.
	Name string
	Access
	// Quiet makes a failure to read, write or seek set Failed, and raise nothing.
	Quiet, Failed bool
	// Unreferenced writes an object out each time it is met, and takes no
	// object that is read for an earlier one.
	Unreferenced bool
	// Trusted gives the functions that are read the rights of the program.
	Trusted bool
	// Unbuffered flushes after each write.
	Unbuffered bool

	class  string
	state  *luat.State
	format t7.Format
	closed bool

	// Each of these is nil in a File that has no use for it. The File of a
	// save or a load borrows a sink or a reader, and has no stream.
	stream  Stream
	sink    io.Writer
	reader  *t7.Reader
	writer  *t7.Writer
	writing bool // the reader is behind the stream's position

	encoder *encoder
	decoder *decoder
	env     *machine.Table
	parcel  *Parcel // set if the values go from one VM to another
	safe    bool    // reading must run nothing that a script or the file wrote
	inert   bool    // functions are read as placeholders
}

// Stream is what a File is over: a host's file or pipe, or memory.
type Stream interface {
	io.ReadWriteSeeker
	io.Closer
	Flush() error
}

// Open returns a File of the given class, which starts in text mode, as
// Torch7's do, and will close the stream.
func Open(state *luat.State, class, name string, stream Stream, access Access) *File {
	f := &File{Name: name, Access: access, class: class, state: state, stream: stream}
	if access.Read {
		f.reader = t7.NewReader(state.Env, name, stream)
	}
	if access.Write {
		f.sink, f.writer = stream, t7.NewWriter(state.Env, stream)
	}
	f.SetFormat(t7.Format{ASCII: true})
	return f
}

// TypeName returns the class.
func (f *File) TypeName() string { return f.class }

// Format returns how numbers are laid down.
func (f *File) Format() t7.Format { return f.format }

// SetFormat changes how numbers are laid down from now on.
func (f *File) SetFormat(format t7.Format) {
	f.format = format
	if f.reader != nil {
		f.reader.Format = format
	}
	if f.writer != nil {
		f.writer.Format = format
	}
}

// Closed reports whether the File has been closed.
func (f *File) Closed() bool { return f.closed }

// usable returns why the running code cannot use the File, or nil.
func (f *File) usable() error {
	switch {
	case f.closed:
		return errClosed
	case f.class != MemoryFile && f.state.Host.Confined():
		return errConfined
	}
	return nil
}

// Reading calls read with the File's reader, and passes on its error unless
// Quiet silences it.
func (f *File) Reading(read func(*t7.Reader) error) error {
	switch err := f.usable(); {
	case err != nil:
		return err
	case !f.Read:
		return errWriteOnly
	case f.writing:
		if _, err := f.seek(0, io.SeekCurrent); err != nil {
			return f.settle(err)
		}
	}
	return f.settle(read(f.reader))
}

// Writing is [File.Reading] for the writer.
func (f *File) Writing(write func(*t7.Writer) error) error {
	switch err := f.usable(); {
	case err != nil:
		return err
	case !f.Write:
		return errReadOnly
	case f.Read && !f.writing:
		// Give back what was read ahead. A stream with no position has nothing to give.
		_, _ = f.reader.Seek(0, io.SeekCurrent)
		f.writing = true
	}
	err := write(f.writer)
	// The stream has its own buffer, which the VM flushes when it must.
	if flushed := f.writer.Flush(); err == nil {
		err = flushed
	}
	if err == nil && f.Unbuffered {
		return f.Flush()
	}
	return f.settle(err)
}

// settle notes a failure of the stream, and silences it in a quiet File.
func (f *File) settle(err error) error {
	if err == nil || errors.Is(err, errMisuse) || errors.Is(err, errUnwritable) {
		return err
	}
	f.Failed = true
	if f.Quiet {
		return f.state.Env.Err()
	}
	return err
}

// Seek moves to another position, as [io.Seeker] says.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	if err := f.usable(); err != nil {
		return 0, err
	}
	position, err := f.seek(offset, whence)
	if err != nil {
		err = fmt.Errorf("unable to seek: %w", err)
	}
	return position, f.settle(err)
}

func (f *File) seek(offset int64, whence int) (int64, error) {
	if f.Write {
		if err := f.writer.Flush(); err != nil {
			return 0, err
		}
	}
	if !f.Read {
		if seeker, ok := f.sink.(io.Seeker); ok {
			return seeker.Seek(offset, whence)
		}
		return 0, errors.ErrUnsupported
	}
	if !f.writing && offset == 0 && whence == io.SeekCurrent {
		return f.reader.Offset(), nil
	}
	position, err := f.reader.Seek(offset, whence)
	f.writing = f.writing && err != nil
	return position, err
}

// Flush passes what has been written to the operating system.
func (f *File) Flush() error {
	if err := f.usable(); err != nil {
		return err
	}
	if f.stream == nil {
		return nil
	}
	return f.settle(f.stream.Flush())
}

// Close closes the stream, and forgets the objects that went through it.
func (f *File) Close() error {
	if err := f.usable(); err != nil {
		return err
	}
	f.closed, f.encoder, f.decoder = true, nil, nil
	if f.stream == nil {
		return nil
	}
	return f.settle(f.stream.Close())
}
