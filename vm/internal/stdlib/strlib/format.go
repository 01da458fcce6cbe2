package strlib

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/cformat"
)

func stringFormat(L *lua.LState) int {
	format := args.String(L, 1)
	b := args.Builder{L: L}
	b.Grow(len(format) + 32)
	for n := 1; ; {
		percent := strings.IndexByte(format, '%')
		if percent < 0 {
			b.Add(format)
			return b.Return()
		}
		b.Add(format[:percent])
		spec, rest, err := cformat.Parse(format[percent:])
		args.Check(L, err)
		if format = rest; spec.Verb == '%' {
			b.Add("%")
			continue
		}
		n++
		convert(&b, spec, n)
	}
}

// convert appends the n-th argument.
func convert(b *args.Builder, spec cformat.Spec, n int) {
	L, v := b.L, args.Any(b.L, n)
	var room [64]byte
	switch spec.Verb {
	case 's':
		addPadded(b, spec, host.ToString(L, v))
	case 'p':
		addPadded(b, spec, address(v))
	case 'q':
		for part := range cformat.Quote(host.ToString(L, v)) {
			b.Add(part)
		}
	default:
		b.AddBytes(spec.AppendNumber(room[:0], args.Number(L, n)))
	}
}

func addPadded(b *args.Builder, spec cformat.Spec, text string) {
	before, text, after := spec.Fit(text)
	b.Add(before)
	b.Add(text)
	b.Add(after)
}

// address is %p.
func address(v lua.LValue) string {
	switch v.(type) {
	case *lua.LTable, *lua.LFunction, *lua.LUserData, *lua.LState:
		return fmt.Sprintf("%p", v)
	}
	return "NULL"
}
