package torch

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/wicklua/wick/bindings/internal/serial"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/vm/machine"
)

func fileClass() sig.Class {
	return sig.Class{
		Name:    "torch.File",
		Doc:     "A stream of numbers, strings and objects: a DiskFile, a MemoryFile or a PipeFile.",
		Methods: slices.Concat(fileStateMethods(), filePositionMethods(), fileDataMethods(), fileObjectMethods()),
	}
}

// onFile is the form of a method whose first parameter is a File.
func onFile(params string, body func(*sig.Call, *serial.File) error) sig.Form {
	return sig.Form{Params: params, Body: sig.On(body)}
}

// fileSetting is a method that changes a File and returns it.
func fileSetting(name, doc string, change func(*serial.File)) sig.Func {
	return sig.Func{Name: name, Doc: doc, Forms: []sig.Form{onFile("*file:torch.File", func(_ *sig.Call, f *serial.File) error {
		change(f)
		return nil
	})}}
}

// formatSetting is a fileSetting for the layout of numbers.
func formatSetting(name, doc string, change func(*t7.Format)) sig.Func {
	return fileSetting(name, doc, func(f *serial.File) {
		format := f.Format()
		change(&format)
		f.SetFormat(format)
	})
}

func fileStateMethods() []sig.Func {
	query := func(name, doc string, ask func(*serial.File) bool) sig.Func {
		return sig.Func{Name: name, Doc: doc, Forms: []sig.Form{onFile("file:torch.File", func(c *sig.Call, f *serial.File) error {
			return c.ReturnBool(ask(f))
		})}}
	}
	return []sig.Func{
		formatSetting("ascii", "Reads and writes numbers as text, as a new file does.", func(f *t7.Format) { f.ASCII = true }),
		formatSetting("binary", "Reads and writes numbers as they lie in memory.", func(f *t7.Format) { f.ASCII = false }),
		formatSetting("autoSpacing", "Puts spaces between text numbers and a newline after each write, as a new file does.",
			func(f *t7.Format) { f.NoSpacing = false }),
		formatSetting("noAutoSpacing", "Puts nothing between text numbers.", func(f *t7.Format) { f.NoSpacing = true }),
		fileSetting("quiet", "Makes a failed read, write or seek set hasError and raise nothing.", func(f *serial.File) { f.Quiet = true }),
		fileSetting("pedantic", "Makes a failed read, write or seek raise an error, as a new file does.", func(f *serial.File) { f.Quiet = false }),
		fileSetting("clearError", "Makes hasError false again.", func(f *serial.File) { f.Failed = false }),
		{Name: "referenced", Doc: "Says whether an object that is met again is written and read as the same one, as in a new file.",
			Forms: []sig.Form{onFile("*file:torch.File [referenced:any]", func(c *sig.Call, f *serial.File) error {
				f.Unreferenced = !c.Bool(1)
				return nil
			})}},

		query("isBinary", "Tells whether numbers are binary.", func(f *serial.File) bool { return !f.Format().ASCII }),
		query("isAutoSpacing", "Tells whether text numbers are spaced.", func(f *serial.File) bool { return !f.Format().NoSpacing }),
		query("isQuiet", "Tells whether failures are quiet.", func(f *serial.File) bool { return f.Quiet }),
		query("hasError", "Tells whether a read, write or seek has failed.", func(f *serial.File) bool { return f.Failed }),
		query("isReadable", "Tells whether the file was opened for reading.", func(f *serial.File) bool { return f.Read }),
		query("isWritable", "Tells whether the file was opened for writing.", func(f *serial.File) bool { return f.Write }),
		query("isReferenced", "Tells whether objects keep their identity.", func(f *serial.File) bool { return !f.Unreferenced }),
	}
}

func filePositionMethods() []sig.Func {
	return []sig.Func{
		{Name: "position", Doc: "Returns the position of the next byte, from 1.",
			Forms: []sig.Form{onFile("file:torch.File", func(c *sig.Call, f *serial.File) error {
				position, err := f.Seek(0, io.SeekCurrent)
				if err != nil {
					return err
				}
				return c.ReturnFloat(float64(position + 1))
			})}},
		{Name: "seek", Doc: "Moves to a position, from 1.",
			Forms: []sig.Form{onFile("*file:torch.File position:index", func(c *sig.Call, f *serial.File) error {
				if c.Int(1) < 0 {
					return errors.New("position has to be greater than 0")
				}
				_, err := f.Seek(int64(c.Int(1)), io.SeekStart)
				return err
			})}},
		{Name: "seekEnd", Doc: "Moves to the end.",
			Forms: []sig.Form{onFile("*file:torch.File", func(_ *sig.Call, f *serial.File) error {
				_, err := f.Seek(0, io.SeekEnd)
				return err
			})}},
		{Name: "synchronize", Doc: "Writes out what waits in the buffer.",
			Forms: []sig.Form{onFile("*file:torch.File", func(_ *sig.Call, f *serial.File) error { return f.Flush() })}},
		{Name: "close", Doc: "Closes the file, and waits for the command of a pipe.",
			Forms: []sig.Form{onFile("*file:torch.File", func(_ *sig.Call, f *serial.File) error { return f.Close() })}},
	}
}

func fileObjectMethods() []sig.Func {
	return []sig.Func{
		{Name: "writeObject", Doc: "Writes a value and all that it refers to. Messages call it name, and hook may replace each value.",
			Forms: []sig.Form{onFile("file:torch.File [value:any] [name:any] [hook:function]", func(c *sig.Call, f *serial.File) error {
				return f.WriteObject(c.L, c.Value(1), c.Value(2), c.Function(3))
			})}},
		{Name: "readObject", Doc: "Reads what writeObject wrote. A function from the file is confined, unless options is {trusted = true}.",
			Forms: []sig.Form{onFile("file:torch.File [options:table]", func(c *sig.Call, f *serial.File) error {
				if options := c.Table(1); options != nil && options.GetString("trusted").Truth() && !f.Trusted {
					f.Trusted = true
					defer func() { f.Trusted = false }()
				}
				value, err := f.ReadObject(c.L)
				if err != nil {
					return readError(err)
				}
				return c.Return(value)
			})}},
		{Name: "isWritableObject", Doc: "Returns the number that tags a value in a file, or nil if it cannot be written.",
			Forms: []sig.Form{onFile("file:torch.File [value:any]", func(c *sig.Call, f *serial.File) error {
				if tag, ok := f.Tag(c.L, c.Value(1)); ok {
					return c.ReturnInt(int(tag))
				}
				return c.Return(machine.Nil)
			})}},
	}
}

// readError starts the message for a fault in the data as Torch7 does.
func readError(err error) error {
	if _, inData := errors.AsType[*t7.Error](err); inData {
		return fmt.Errorf("read error: %w", err)
	}
	return err
}
