package strlib

import (
	"fmt"
	"strings"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/cformat"
	"github.com/wicklua/wick/vm/machine"
)

func stringFormat(L *machine.Thread) int {
	format := L.CheckString(1)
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
		L.Check(err)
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
	L, v := b.L, b.L.CheckAny(n)
	var room [64]byte
	switch spec.Verb {
	case 's':
		addPadded(b, spec, L.ToString(v))
	case 'p':
		addPadded(b, spec, address(v))
	case 'q':
		for part := range cformat.Quote(L.ToString(v)) {
			b.Add(part)
		}
	default:
		if v.Kind() == machine.WideKind && spec.IsInteger() {
			magnitude, positive := v.AsUint64()
			b.AddBytes(spec.AppendInteger(room[:0], magnitude, !positive))
		} else {
			b.AddBytes(spec.AppendNumber(room[:0], L.CheckNumber(n)))
		}
	}
}

func addPadded(b *args.Builder, spec cformat.Spec, text string) {
	before, text, after := spec.Fit(text)
	b.Add(before)
	b.Add(text)
	b.Add(after)
}

// address is %p.
func address(v machine.Value) string {
	if v.Address() == 0 {
		return "NULL"
	}
	return fmt.Sprintf("%#x", v.Address())
}
