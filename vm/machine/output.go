package machine

import (
	"cmp"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	outputBuffer = 32 << 10
	// outputDelay is how long text may wait in the buffer: too short to see on
	// a terminal, and long enough for a loop of prints to share system calls.
	outputDelay = 20 * time.Millisecond
)

// Output is a standard stream. It is safe for concurrent use, so the VMs of a
// thread pool share one, and their text keeps its order.
//
// Only an *os.File is buffered. Any other writer belongs to the application,
// which expects to hear from it only during a call into the VM.
type Output struct {
	to       io.Writer
	before   *Output // flushed before each write
	buffered bool

	waiting atomic.Bool // pending may hold something
	mu      sync.Mutex
	pending []byte
	timer   *time.Timer
	err     error // of a delayed write, kept for the next caller
	failure error // of the first write that failed, kept for Finish
}

func newOutput(w io.Writer, before *Output) *Output {
	if shared, ok := w.(*Output); ok {
		return shared
	}
	_, isFile := w.(*os.File)
	return &Output{to: w, before: before, buffered: isFile && before == nil}
}

// Write implements io.Writer.
func (o *Output) Write(p []byte) (int, error) { return write(o, p) }

// WriteString implements io.StringWriter.
func (o *Output) WriteString(s string) (int, error) { return write(o, s) }

func write[T string | []byte](o *Output, text T) (int, error) {
	if o.before != nil {
		o.before.flushLater()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.buffered || len(o.pending)+len(text) > outputBuffer || o.err != nil {
		if err := o.drain(); err != nil {
			return 0, err
		}
		if !o.buffered || len(text) > outputBuffer {
			n, err := writeThrough(o.to, text)
			o.failure = cmp.Or(o.failure, err)
			return n, err
		}
	}
	if o.timer == nil {
		o.timer = time.AfterFunc(outputDelay, o.flushLater)
		o.waiting.Store(true)
	}
	o.pending = append(o.pending, text...)
	return len(text), nil
}

// writeThrough writes text with no copy of it, where the writer allows.
func writeThrough[T string | []byte](to io.Writer, text T) (int, error) {
	if s, ok := any(text).(string); ok {
		return io.WriteString(to, s)
	}
	return to.Write([]byte(text))
}

// Flush writes what is waiting in the buffer.
func (o *Output) Flush() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.drain()
}

// Finish flushes, and returns the first error that any write has met: scripts
// seldom look at what io.write returns.
func (o *Output) Finish() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	_ = o.drain()
	return o.failure
}

// flushLater flushes for a caller that cannot report an error.
func (o *Output) flushLater() {
	if !o.waiting.Load() {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.err = o.drain()
}

func (o *Output) drain() error {
	if o.timer != nil {
		o.timer.Stop()
		o.timer = nil
	}
	err := o.err
	if err == nil && len(o.pending) > 0 {
		_, err = o.to.Write(o.pending)
		o.failure = cmp.Or(o.failure, err)
	}
	o.pending, o.err = o.pending[:0], nil
	o.waiting.Store(false)
	return err
}
