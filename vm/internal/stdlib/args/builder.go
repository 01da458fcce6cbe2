package args

import (
	"strings"

	"github.com/wicklua/wick/vm/machine"
)

// Builder assembles a string whose size a script chose, and raises an error
// before it outgrows the VM's allowance. It belongs to one call.
type Builder struct {
	L    *machine.Thread
	text strings.Builder
}

// smallString is the size below which an allocation is not worth a question:
// a script makes that much garbage without asking, too.
const smallString = 1 << 12

// Grow makes room for n more bytes.
func (b *Builder) Grow(n int) {
	if n <= b.text.Cap()-b.text.Len() {
		return
	}
	if size := 2*b.text.Cap() + n; size > smallString {
		runtime := b.L.Runtime()
		b.L.Check(runtime.Interrupted())
		b.L.Check(runtime.Reserve(int64(size)))
	}
	b.text.Grow(n)
}

// Add appends s.
func (b *Builder) Add(s string) {
	b.Grow(len(s))
	b.text.WriteString(s)
}

// AddBytes appends p.
func (b *Builder) AddBytes(p []byte) {
	b.Grow(len(p))
	b.text.Write(p)
}

// Len returns the number of bytes so far.
func (b *Builder) Len() int { return b.text.Len() }

// String returns the bytes so far, without copying them.
func (b *Builder) String() string { return b.text.String() }

// Return pushes the string as a function's only result.
func (b *Builder) Return() int {
	b.L.Push(machine.String(b.text.String()))
	return 1
}
