package tds

import (
	"github.com/wicklua/wick/bindings/internal/stored"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm/machine"
)

// An iterator returns the next pair of a container, and false after the last.
type iterator func() (key, value elem.Value, ok bool)

// counting pairs 1, 2 and so on with what get has at 0, 1 and so on.
func counting(get func(i int) (elem.Value, bool)) iterator {
	i := 0
	return func() (key, value elem.Value, ok bool) {
		if value, ok = get(i); ok {
			i++
		}
		return elem.Number(float64(i)), value, ok
	}
}

// returnIterator returns a Lua function that keeps its own place, so that it
// also works when called with no arguments.
func returnIterator(c *sig.Call, next iterator) error {
	x := &indexer{c.State, stored.Of(c.State)}
	return c.Return(machine.NewIterator(func(L *machine.Thread) int {
		key, value, ok := next()
		if !ok {
			return 0
		}
		return L.Return(x.toLua(L, key), x.toLua(L, value))
	}).Value())
}
