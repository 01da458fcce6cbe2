package torch

import (
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/wicklua/wick/bindings/internal/serial"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
	"github.com/wicklua/wick/vm/machine"
)

func fileDataMethods() []sig.Func {
	methods := []sig.Func{
		{Name: "readString", Doc: "Reads the next line ('*l'), without its newline, or all the rest ('*a').",
			Forms: []sig.Form{onFile("file:torch.File format:string", readString)}},
		{Name: "writeString", Doc: "Writes the bytes of a string and nothing else, and returns their number.",
			Forms: []sig.Form{onFile("file:torch.File text:string", func(c *sig.Call, f *serial.File) error {
				text := c.String(1)
				return returnWritten(c, f, len(text), func(w *t7.Writer) error {
					_, err := w.Write(unsafe.Slice(unsafe.StringData(text), len(text)))
					return err
				})
			})}},
		{Name: "readBool", Doc: "Reads an int, and tells whether it is 1.",
			Forms: []sig.Form{onFile("file:torch.File", func(c *sig.Call, f *serial.File) error {
				value, err := readNumber(c, f, tensor.Int)
				if err != nil {
					return err
				}
				return c.ReturnBool(value.Int() == 1)
			})}},
		{Name: "writeBool", Doc: "Writes the truth of a value as the int 1 or 0.",
			Forms: []sig.Form{onFile("file:torch.File [value:any]", func(c *sig.Call, f *serial.File) error {
				if c.Bool(1) {
					return writeNumber(c, f, tensor.Int, tensor.Integer(1))
				}
				return writeNumber(c, f, tensor.Int, tensor.Integer(0))
			})}},
	}
	for typ := range tensor.NumTypes {
		methods = append(methods, elementMethods(typ)...)
	}
	return methods
}

// elementMethods are the likes of readInt and writeInt.
func elementMethods(typ tensor.Type) []sig.Func {
	storage := typ.String() + "Storage"
	return []sig.Func{
		{Name: "read" + typ.String(), Doc: "Reads one number, or n into a new " + storage + ", or fills one and returns how many it read.",
			Strict: true, Forms: []sig.Form{
				onFile("file:torch.File", func(c *sig.Call, f *serial.File) error { return c.ReturnScalar(readNumber(c, f, typ)) }),
				onFile("file:torch.File n:int", func(c *sig.Call, f *serial.File) error { return c.ReturnObject(readStorage(c, f, typ, c.Int(1))) }),
				onFile("file:torch.File s:"+storage, func(c *sig.Call, f *serial.File) error {
					return returning(c.ReturnInt)(readElements(f, c.Storage(1)))
				}),
			}},
		{Name: "write" + typ.String(), Doc: "Writes one number, or a " + storage + " and returns its size.",
			Strict: true, Forms: []sig.Form{
				onFile("file:torch.File value:number", func(c *sig.Call, f *serial.File) error { return writeNumber(c, f, typ, c.Scalar(1)) }),
				onFile("file:torch.File s:"+storage, func(c *sig.Call, f *serial.File) error {
					data := c.Storage(1).Bytes()
					return returnWritten(c, f, len(data)/typ.Size(), func(w *t7.Writer) error { return w.WriteElements(typ, data) })
				}),
			}},
	}
}

// singles are a VM's storages of one element, through which lone numbers pass.
type singles [tensor.NumTypes]*tensor.Storage

func single(c *sig.Call, typ tensor.Type) *tensor.Storage {
	all := machine.Local(c.Host, func() *singles { return new(singles) })
	if all[typ] == nil {
		all[typ], _ = tensor.NewStorage(nil, typ, 1) // with no limit, it cannot fail
	}
	return all[typ]
}

// readNumber gives 0 for a quiet failure.
func readNumber(c *sig.Call, f *serial.File, typ tensor.Type) (tensor.Scalar, error) {
	s := single(c, typ)
	if n, err := readElements(f, s); n == 0 {
		return tensor.Integer(0), err
	}
	return s.At(0)
}

func writeNumber(c *sig.Call, f *serial.File, typ tensor.Type, value tensor.Scalar) error {
	s := single(c, typ)
	if err := s.SetAt(0, value); err != nil {
		return err
	}
	return f.Writing(func(w *t7.Writer) error { return w.WriteElements(typ, s.Bytes()) })
}

// returnWritten returns n if write succeeds, and 0 for a quiet failure.
func returnWritten(c *sig.Call, f *serial.File, n int, write func(*t7.Writer) error) error {
	written := 0
	if err := f.Writing(func(w *t7.Writer) (err error) {
		if err = write(w); err == nil {
			written = n
		}
		return err
	}); err != nil {
		return err
	}
	return c.ReturnInt(written)
}

func readElements(f *serial.File, s *tensor.Storage) (n int, err error) {
	err = f.Reading(func(r *t7.Reader) error {
		n, err = r.ReadElements(s.Type(), s.Bytes())
		return shortRead(n, s.Len(), err)
	})
	return n, err
}

// readStorage reads up to want elements, and takes no more memory than the file
// could fill.
func readStorage(c *sig.Call, f *serial.File, typ tensor.Type, want int) (*tensor.Storage, error) {
	if want < 0 {
		return nil, fmt.Errorf("invalid size %d", want)
	}
	room := want
	if err := f.Reading(func(r *t7.Reader) error {
		// One more than can be there makes the read fail as it would have.
		room = min(want, int(r.Available(int64(want)))+1)
		return nil
	}); err != nil {
		return nil, err
	}
	s, err := tensor.NewStorage(c.Env, typ, room)
	if err != nil {
		return nil, err
	}
	n := 0
	if err := f.Reading(func(r *t7.Reader) error {
		n, err = r.ReadElements(typ, s.Bytes())
		// A device, such as /dev/urandom, holds more than its size says.
		if err == nil && n < want {
			if err = s.Resize(c.Env, want); err == nil {
				n, err = r.ReadElements(typ, s.Bytes()[room*typ.Size():])
				n += room
			}
		}
		return shortRead(n, want, err)
	}); err != nil {
		return nil, err
	}
	return s, s.Resize(c.Env, n)
}

func shortRead(got, want int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("read error: read %d blocks instead of %d: %w", got, want, err)
}

func readString(c *sig.Call, f *serial.File) error {
	format := c.String(1)
	if format = format[:min(2, len(format))]; format != "*a" && format != "*l" {
		return errors.New("format must be '*a' or '*l'")
	}
	var text []byte
	if err := f.Reading(func(r *t7.Reader) (err error) {
		text, err = readUntil(c.Env, r, format == "*l")
		return shortRead(0, 1, r.Fail(err))
	}); err != nil {
		return err
	}
	return c.ReturnString(string(text))
}

// readUntil reads to the end of the file or, if line is set, of the line. It is
// an error if there is nothing left.
func readUntil(env *work.Env, r *t7.Reader, line bool) (text []byte, err error) {
	for {
		if len(text) == cap(text) {
			if err := env.Allow(len(text), 3); err != nil {
				return nil, err
			}
		}
		switch b, err := r.ReadByte(); {
		case errors.Is(err, io.EOF) && len(text) > 0, err == nil && line && b == '\n':
			return text, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("the file has ended")
		case err != nil:
			return nil, err
		default:
			text = append(text, b)
		}
	}
}
