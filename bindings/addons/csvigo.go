package addons

import (
	"bytes"
	"iter"
	"sync"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
)

var csvigo = sync.OnceValue(func() vm.Module {
	return sig.Module{Name: "libcsvigo", Requires: []string{"torch"}, Funcs: []sig.Func{
		sig.Function("create_lookup", "text:CharStorage",
			"Returns a LongTensor with a row for each line of a text: its offset, from 0, and its length.", createLookup),
	}}.Build()
})

func createLookup(c *sig.Call) error {
	var rows []int64
	for start, length := range lines(c.Storage(0).Bytes()) {
		if len(rows) == cap(rows) {
			if err := c.Env.Allow(2*len(rows), 8); err != nil {
				return err
			}
		}
		rows = append(rows, int64(start), int64(length))
	}
	lookup := tensor.Empty(tensor.Long)
	if len(rows) == 0 {
		return c.ReturnObject(lookup, nil)
	}
	return c.ReturnObject(lookup, lookup.SetStorage(c.Env, tensor.StorageFrom(rows), 0, []int{len(rows) / 2, 2}, nil))
}

// lines gives the offset and the length of each line, whichever system ended
// it. A byte order mark is no part of the first.
func lines(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, length int) bool) {
		for rest := bytes.TrimPrefix(text, []byte("\uFEFF")); len(rest) > 0; {
			length := bytes.IndexAny(rest, "\r\n")
			if length < 0 {
				length = len(rest)
			}
			if !yield(len(text)-len(rest), length) {
				return
			}
			rest = bytes.TrimPrefix(bytes.TrimPrefix(rest[length:], []byte("\r")), []byte("\n"))
		}
	}
}
