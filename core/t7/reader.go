package t7

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/wicklua/wick/core/work"
)

// A Reader reads the numbers, strings and headers that values are made of. It
// buffers, and so may take more from its source than it has returned. It
// belongs to one goroutine.
type Reader struct {
	// Format may be changed between calls.
	Format Format

	nesting
	env    *work.Env
	name   string
	source io.Reader
	unread []byte // the tail of buffer that has not been consumed
	buffer []byte
	taken  int64 // the offset of the source, which is just past unread
	size   int64 // of the source when last measured, or unknownSize

	terminated bool // a text number must be followed by something
	longs      longEvidence
}

const unknownSize = math.MaxInt64

// NewReader returns a Reader of source, which errors will call name.
func NewReader(env *work.Env, name string, source io.Reader) *Reader {
	r := &Reader{env: env, name: name, source: source}
	r.measure()
	return r
}

// measure finds the source's offset and size, if it has them.
func (r *Reader) measure() {
	r.size = unknownSize
	seeker, ok := r.source.(io.Seeker)
	if !ok {
		return
	}
	here, err := seeker.Seek(0, io.SeekCurrent)
	if err != nil {
		return
	}
	if end, err := seeker.Seek(0, io.SeekEnd); err == nil {
		r.size = end
	}
	if _, err := seeker.Seek(here, io.SeekStart); err == nil {
		r.taken = here
	}
}

// Env returns the allowance that the Reader was given.
func (r *Reader) Env() *work.Env { return r.env }

// Offset returns the position of the next byte.
func (r *Reader) Offset() int64 { return r.taken - int64(len(r.unread)) }

// Available returns how many of n further bytes the source has. A source that
// cannot seek is taken to have them all.
func (r *Reader) Available(n int64) int64 {
	if n > r.size-r.Offset() && r.size != unknownSize {
		r.measure() // it may have grown
	}
	return max(0, min(n, r.size-r.Offset()))
}

// Seek moves to another position and drops the buffer, as [io.Seeker] says.
func (r *Reader) Seek(offset int64, whence int) (int64, error) {
	seeker, ok := r.source.(io.Seeker)
	if !ok {
		return 0, errors.ErrUnsupported
	}
	if whence == io.SeekCurrent {
		offset -= int64(len(r.unread))
	}
	position, err := seeker.Seek(offset, whence)
	if err == nil {
		r.unread, r.buffer, r.taken = nil, r.buffer[:0], position
	}
	return position, err
}

// Fail returns err as an [*Error] at the current offset, unless it is nil or
// already has a place.
func (r *Reader) Fail(err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil {
		return err
	}
	return &Error{Name: r.name, Offset: r.Offset(), Err: err}
}

func (r *Reader) failf(format string, args ...any) error {
	return r.Fail(fmt.Errorf(format, args...))
}

// cutShort turns the end of the source into the error that says so.
func (r *Reader) cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return r.failf("%w: the data ends at byte %d", ErrTruncated, r.taken)
	}
	return r.Fail(err)
}

// expect checks that count items of at least itemBytes each can follow.
func (r *Reader) expect(count int64, itemBytes int) error {
	if count < 0 {
		return r.failf("corrupt: a length of %d", count)
	}
	need := min(count, unknownSize/16) * int64(itemBytes)
	if have := r.Available(need); have < need {
		return r.failf("%w: a length of %d does not fit in the %d bytes that remain", ErrTruncated, count, have)
	}
	return nil
}

// take reads once from the source.
func (r *Reader) take(p []byte) (int, error) {
	if err := r.env.Err(); err != nil {
		return 0, err
	}
	n, err := io.ReadAtLeast(r.source, p, 1)
	r.taken += int64(n)
	return n, err
}

// fill buffers at least n bytes, a small number, or returns why it cannot.
func (r *Reader) fill(n int) error {
	const smallest = 512
	for len(r.unread) < n {
		// A Reader that seeks about for small records should not fetch a whole
		// buffer each time, so reads start small and double.
		want := min(max(smallest, 2*len(r.buffer)), bufferSize)
		if want > cap(r.buffer) {
			r.buffer = make([]byte, want)
		}
		r.buffer = r.buffer[:want]
		kept := copy(r.buffer, r.unread)
		got, err := r.take(r.buffer[kept:])
		r.unread = r.buffer[:kept+got]
		if err != nil {
			return err
		}
	}
	return nil
}

// Read reads raw bytes, as [io.Reader] says.
func (r *Reader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 && len(p) > 0 {
		if len(p) >= bufferSize/4 {
			return r.take(p[:min(len(p), pieceSize)])
		}
		if err := r.fill(1); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// ReadByte reads one raw byte, as [io.ByteReader] says.
func (r *Reader) ReadByte() (byte, error) {
	b, err := r.peek()
	if err == nil {
		r.unread = r.unread[1:]
	}
	return b, err
}

func (r *Reader) peek() (byte, error) {
	if len(r.unread) == 0 {
		if err := r.fill(1); err != nil {
			return 0, err
		}
	}
	return r.unread[0], nil
}

// readFull fills p with raw bytes, and returns how many it got.
func (r *Reader) readFull(p []byte) (int, error) {
	for done := 0; done < len(p); {
		n, err := r.Read(p[done:])
		if done += n; err != nil {
			return done, r.cutShort(err)
		}
	}
	return len(p), nil
}
