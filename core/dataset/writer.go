package dataset

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/work"
)

// Save writes d to a file, whole or not at all. A format other than "" is used
// in place of the extension.
func (formats Formats) Save(env *work.Env, path, format string, d *Dataset, options WriteOptions) error {
	found, gzipped, err := formats.Find(path, format)
	if err != nil {
		return err
	}
	return replace(env, path, gzipped, func(w io.Writer) error { return found.Write(env, w, d.Snapshot(), options) })
}

func replace(env *work.Env, path string, gzipped bool, write func(io.Writer) error) error {
	return inFile(path, atomicfile.Save(env, path, func(w io.Writer) error {
		if !gzipped {
			return write(w)
		}
		zipper := gzip.NewWriter(w)
		if err := write(zipper); err != nil {
			return err
		}
		return zipper.Close()
	}))
}

// Batches is the input of a format that streams. It has at least one batch, of
// which only a sole one may be empty. Each is valid until the next is asked for.
type Batches = iter.Seq2[*Dataset, error]

// Streaming returns f with a Write that is its Stream of one batch.
func (f Format) Streaming() Format {
	f.Write = func(env *work.Env, w io.Writer, d *Dataset, options WriteOptions) error {
		return f.Stream(env, w, func(yield func(*Dataset, error) bool) { yield(d, nil) }, options)
	}
	return f
}

// A Writer writes batches one at a time, and holds a few megabytes of them at
// most. The first batch that has records gives the fields and their types. It
// must be closed or aborted, and is safe for concurrent use.
type Writer struct {
	mu      sync.Mutex
	records int
	ended   bool
	err     error // valid once done is closed

	// The format runs on a goroutine of its own, but only while a method waits for it.
	batches chan *Dataset
	wanted  chan struct{}
	done    chan struct{}
	aborted bool
}

var errAborted = errors.New("the writer was aborted")

// Create returns a writer of a file, which appears whole on [Writer.Close], or
// else not at all. A format other than "" is used in place of the extension.
func (formats Formats) Create(env *work.Env, path, format string, options WriteOptions) (*Writer, error) {
	found, gzipped, err := formats.Find(path, format)
	if err != nil {
		return nil, err
	}
	return startWriter(found, func(batches Batches) error {
		return replace(env, path, gzipped, func(w io.Writer) error { return found.Stream(env, w, batches, options) })
	})
}

// Pipe returns a writer to w, of an Arrow stream unless format names another.
// What Arrow and the text formats make of a batch is in w when Write returns.
func (formats Formats) Pipe(env *work.Env, w io.Writer, format string, options WriteOptions) (*Writer, error) {
	found, err := formats.forPipe(format)
	if err != nil {
		return nil, err
	}
	return startWriter(found, func(batches Batches) error { return found.Stream(env, w, batches, options) })
}

func (formats Formats) forPipe(name string) (Format, error) {
	format, _, err := formats.Find("-", cmp.Or(name, "arrows"))
	return format, err
}

func startWriter(format Format, write func(Batches) error) (*Writer, error) {
	if format.Stream == nil {
		return nil, fmt.Errorf("the format %s cannot be written in batches", format.Extensions[0])
	}
	w := &Writer{batches: make(chan *Dataset), wanted: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(w.done)
		defer func() {
			if cause := recover(); cause != nil { // which the caller could have caught on its own goroutine
				w.err = fmt.Errorf("internal error: %v", cause)
			}
		}()
		w.err = write(w.all)
	}()
	return w, w.wait()
}

func (w *Writer) all(yield func(*Dataset, error) bool) {
	empty := new(Dataset) // gives the fields if no batch has records
	for {
		w.wanted <- struct{}{}
		batch, more := <-w.batches
		switch {
		case w.aborted:
			yield(nil, errAborted)
			return
		case !more && empty != nil:
			yield(empty, nil)
			return
		case !more:
			return
		case batch.Len() > 0:
			if empty = nil; !yield(batch, nil) {
				return
			}
		case empty != nil && empty.Schema().Len() == 0:
			empty = batch
		}
	}
}

// wait returns when the format asks for a batch, or has ended.
func (w *Writer) wait() error {
	select {
	case <-w.wanted:
		return nil
	case <-w.done:
		w.ended = true
		return w.err
	}
}

// TypeName returns "dataset.Writer".
func (*Writer) TypeName() string { return "dataset.Writer" }

// Len returns the number of records written.
func (w *Writer) Len() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.records
}

// Write adds the records of a batch. After an error, the file is abandoned.
func (w *Writer) Write(batch *Dataset) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended {
		return cmp.Or(w.err, errors.New("the writer is closed"))
	}
	batch = batch.Snapshot()
	w.batches <- batch
	if err := w.wait(); err != nil {
		return err
	}
	w.records += batch.Len()
	return nil
}

// Close finishes the file. Later calls give the same result.
func (w *Writer) Close() error {
	_, err := w.end(false)
	return err
}

// Abort leaves any old file as it was, and a stream without its end. It reports
// whether the writer was still open.
func (w *Writer) Abort() bool {
	wasOpen, _ := w.end(true) // the error says only that it was aborted
	return wasOpen
}

func (w *Writer) end(abort bool) (wasOpen bool, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if wasOpen = !w.ended; wasOpen {
		w.aborted, w.ended = abort, true
		close(w.batches)
		<-w.done
	}
	return wasOpen, w.err
}
