// Package md5 is the Lua module md5, with which scripts check their downloads
// and name their caches.
package md5

import (
	"crypto/md5"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"sync"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
)

// Module returns the module md5, for vm.Options. Requiring it also sets the
// global md5.
func Module() vm.Module { return module() }

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{Name: "md5", Global: true, Funcs: []sig.Func{
		sig.Function("sum", "message:string", "Returns the MD5 digest of a string, as 16 bytes.",
			sum(func(digest []byte) string { return string(digest) })),
		sig.Function("sumhexa", "message:string", "Returns the MD5 digest of a string, as 32 hexadecimal digits.",
			sum(hex.EncodeToString)),
		sig.Function("exor", "a:string b:string", "Returns the exclusive or of two strings of one length.", exor),
	}}.Build()
})

// piece is how many bytes are hashed between two looks at cancellation.
const piece = 64 << 10

func sum(spell func(digest []byte) string) func(*sig.Call) error {
	return func(c *sig.Call) error {
		message, hash := c.String(0), md5.New()
		buffer := make([]byte, min(len(message), piece))
		for message != "" {
			if err := c.Host.Interrupted(); err != nil {
				return err
			}
			n := copy(buffer, message)
			hash.Write(buffer[:n])
			message = message[n:]
		}
		return c.ReturnString(spell(hash.Sum(nil)))
	}
}

func exor(c *sig.Call) error {
	a, b := c.String(0), c.String(1)
	if len(a) != len(b) {
		return errors.New("lengths must be equal")
	}
	if err := c.Host.Reserve(2 * int64(len(a))); err != nil {
		return err
	}
	mixed := []byte(a)
	subtle.XORBytes(mixed, mixed, []byte(b))
	return c.ReturnString(string(mixed))
}
