package ffi

import (
	"bytes"
	"fmt"
	"unsafe"

	"github.com/wicklua/wick/bindings/internal/pointer"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
)

func memoryFunctions() []sig.Func {
	return []sig.Func{
		sig.Function("string", "pointer:any [length:int]",
			"Returns so many bytes as a string, or all up to the first zero or the end of the storage.", readString),
		{Name: "copy", Doc: "Copies bytes from a pointer or a string, or else a whole string and, where there is room, a zero after it.",
			Forms: []sig.Form{
				{Params: "to:any from:any length:int", Body: func(c *sig.Call) error { return copyBytes(c, c.Int(2)) }},
				{Params: "to:any from:string", Body: func(c *sig.Call) error {
					length := len(c.String(1))
					if to := pointer.In(c.Value(0)); to != nil && to.Remaining() > length {
						length++
					}
					return copyBytes(c, length)
				}},
			}},
		sig.Function("fill", "pointer:any length:int [byte:int=0]", "Sets so many bytes to one value.", fill),
	}
}

// writable returns the n bytes at a pointer parameter. They stay valid during
// the call, because its frame holds the pointer.
func writable(c *sig.Call, i, n int) ([]byte, error) {
	p := pointer.In(c.Value(i))
	if p == nil {
		return nil, fmt.Errorf("bad argument #%d (pointer expected, got %s)", i+1, c.State.Type(c.Value(i)))
	}
	return p.Bytes(n)
}

// readable is writable, but also takes a string, which ends in a zero as in C.
func readable(c *sig.Call, i, n int) ([]byte, error) {
	text, isString := c.Value(i).AsString()
	switch {
	case !isString:
		return writable(c, i, n)
	case n < 0 || n > len(text)+1:
		return nil, fmt.Errorf("%d bytes are out of bounds: the string has %d", n, len(text))
	case n > len(text):
		text += "\x00"
	}
	return unsafe.Slice(unsafe.StringData(text), n), nil
}

func readString(c *sig.Call) error {
	length := len(c.String(0))
	if p := pointer.In(c.Value(0)); p != nil {
		length = max(p.Remaining(), 0)
	}
	data, err := readable(c, 0, c.IntOr(1, length))
	if err != nil {
		return err
	}
	if !c.Has(1) {
		data, _, _ = bytes.Cut(data, []byte{0})
	}
	if err := c.Host.Reserve(int64(len(data))); err != nil {
		return err
	}
	return c.ReturnString(string(data))
}

func copyBytes(c *sig.Call, length int) error {
	to, err := writable(c, 0, length)
	if err != nil {
		return err
	}
	from, err := readable(c, 1, length)
	copy(to, from)
	return err
}

func fill(c *sig.Call) error {
	to, err := writable(c, 0, c.Int(1))
	if len(to) == 0 {
		return err
	}
	return tensor.Fill(c.Env, tensor.From(to), tensor.Integer(int64(byte(c.Int(2)))))
}
