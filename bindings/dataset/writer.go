package dataset

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/vm/machine"
)

// A writer belongs to one VM, since its notes go to a table there.
type writer struct {
	*dataset.Writer
	notes *notes
	piped bool
}

func writerClass() sig.Class {
	const self = "writer:dataset.Writer"
	return sig.Class{
		Name: "dataset.Writer",
		Doc:  "A file or a stream that is written a batch at a time.",
		Methods: []sig.Func{
			sig.Method("write", "*"+self+" batch:dataset.Dataset", "Adds the records of a batch. After an error, the file is abandoned.",
				trusted(func(c *sig.Call, w *writer) error { return w.settle(c, w.Write(sig.Object[*dataset.Dataset](c, 1))) })),
			sig.Method("close", self, "Finishes the file, which only now replaces any old one, and returns its number of records.",
				trusted(func(c *sig.Call, w *writer) error {
					if err := w.settle(c, w.Close()); err != nil {
						return err
					}
					return c.ReturnInt(w.Len())
				})),
			sig.Method("abort", self, "Abandons the file, and leaves any old one as it was.", trusted(func(_ *sig.Call, w *writer) error {
				w.Abort()
				return nil
			})),
			sig.Method("__len__", self, "Returns the number of records so far: #writer.",
				func(c *sig.Call, w *writer) error { return c.ReturnInt(w.Len()) }),
		},
	}
}

// trusted keeps a function that came from a file away from a file that the program is writing.
func trusted(method func(*sig.Call, *writer) error) func(*sig.Call, *writer) error {
	return func(c *sig.Call, w *writer) error {
		if !w.piped && c.Host.Confined() {
			return machine.Untrusted("reach files")
		}
		return method(c, w)
	}
}

// settle hands on what a call has produced, since the other end of a pipe may be waiting for it.
func (w *writer) settle(c *sig.Call, err error) error {
	if w.notes.deliver(); w.piped && err == nil {
		return c.Host.Flush()
	}
	return err
}

// openWriters are those of one VM that may not have been closed, with their paths.
type openWriters struct{ paths sync.Map }

func newWriter(c *sig.Call) error {
	w, err := openWriter(c, c.String(0), &options{table: c.Table(1)})
	if err != nil {
		return err
	}
	r := c.Host
	open := machine.Local(r, func() *openWriters {
		open := new(openWriters)
		r.OnClose(func() { open.abandon(r.Stderr()) })
		return open
	})
	open.paths.Store(w.Writer, c.String(0))
	runtime.AddCleanup(w, func(dropped *dataset.Writer) {
		if !dropped.Abort() { // or else it stays, to be reported
			open.paths.Delete(dropped)
		} else if path, ok := open.paths.LoadAndDelete(dropped); ok {
			open.paths.Store(new(int), path)
		}
	}, w.Writer)
	return c.ReturnObject(w, nil)
}

// abandon tells of the files that a script began and did not close. To finish
// them would make a part of the records pass for the whole.
func (o *openWriters) abandon(stderr io.Writer) {
	for key, path := range o.paths.Range {
		if w, live := key.(*dataset.Writer); !live || w.Abort() {
			_, _ = fmt.Fprintf(stderr, "dataset: %q was not finished, since its writer was never closed\n", path)
		}
	}
}

func openWriter(c *sig.Call, path string, o *options) (w *writer, err error) {
	format, writing, notes := o.writing()
	if w = (&writer{notes: notes, piped: path == "-"}); w.piped {
		if err = o.done(); err == nil {
			w.Writer, err = formats().Pipe(c.Env, c.Host.Stdout(), format, writing)
		}
	} else if err = errors.Join(o.done(), c.Host.Permit(machine.Files)); err == nil {
		w.Writer, err = formats().Create(c.Env, path, format, writing)
	}
	return w, err
}

func save(c *sig.Call, d *dataset.Dataset) error {
	w, err := openWriter(c, c.String(1), &options{table: c.Table(2)})
	if err != nil {
		return err
	}
	if err = w.Write(d); err == nil {
		err = w.Close()
	}
	return w.settle(c, err)
}
