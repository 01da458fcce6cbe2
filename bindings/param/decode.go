package param

import (
	"fmt"
	"io"
	"unsafe"

	"github.com/wicklua/wick/bindings/internal/serial"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/param"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/vm/machine"
)

func parse(c *sig.Call) error {
	return c.ReturnObject(param.ParseDict(c.Env, c.String(0), c.String(1)))
}

func decodeBytes(c *sig.Call) error {
	s, offset := c.String(0), c.Int(1)
	if offset < 0 || offset > len(s) {
		return fmt.Errorf("position %d is outside the string of %d bytes", offset+1, len(s))
	}
	// A copy would make walking through a long string quadratic. The bytes are only read.
	d, next, err := param.DecodeDict(c.Env, unsafe.Slice(unsafe.StringData(s), len(s)), offset, c.String(2))
	if err != nil {
		return err
	}
	return c.Return(c.Wrap(c.L, d).Value(), machine.Int(next+1))
}

func decodeFile(c *sig.Call) error {
	if f := sig.Object[*serial.File](c, 0); f != nil {
		return f.Reading(func(r *t7.Reader) error { return c.ReturnObject(param.ReadDict(c.Env, r, c.String(1))) })
	}
	file, ok := c.Value(0).AsUserdata()
	if !ok || c.TypeName(file.Value()) != "" || c.L.Metafield(file.Value(), "__index").IsNil() {
		return fmt.Errorf("a string or an open file is expected, not a %s value", c.State.Type(c.Value(0)))
	}
	return c.ReturnObject(param.ReadDict(c.Env, luaReader{c.L, file.Value()}, c.String(1)))
}

// luaReader reads from a file of the io library.
type luaReader struct {
	L    *machine.Thread
	file machine.Value
}

func (r luaReader) Read(p []byte) (int, error) {
	r.L.Push(r.L.Field(r.file, "read"))
	r.L.Push(r.file)
	r.L.Push(machine.Int(len(p)))
	if err := r.L.Try(2, 2); err != nil {
		return 0, err
	}
	defer r.L.Pop(2)
	if data, ok := r.L.Get(-2).AsString(); ok && data != "" {
		return copy(p, data), nil
	}
	if message, failed := r.L.Get(-1).AsString(); failed {
		return 0, fmt.Errorf("cannot read: %s", message)
	}
	return 0, io.EOF
}
