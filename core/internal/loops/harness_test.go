package loops

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"
)

// twins is the table of Go loops, which define what assembly must do.
var twins = newTable(instructionSets()[0])

// eachTable runs a subtest for every instruction set that this processor has.
func eachTable(t *testing.T, test func(t *testing.T, loops *table)) {
	for _, set := range instructionSets() {
		t.Run(set.name, func(t *testing.T) { test(t, newTable(set)) })
	}
}

// eachAssembly is eachTable without the twins.
func eachAssembly(t *testing.T, test func(t *testing.T, loops *table)) {
	if len(instructionSets()) == 1 {
		t.Skip("this build has no assembly")
	}
	for _, set := range instructionSets()[1:] {
		t.Run(set.name, func(t *testing.T) { test(t, newTable(set)) })
	}
}

// longest covers an unrolled step of the widest registers, single steps after
// it, and every tail.
const longest = 64 + 3*16 + 15

// eachLength calls try with every length to longest, while the misalignment, in
// elements, goes through all of its values several times.
func eachLength(try func(n, skew int)) {
	for n := range longest + 1 {
		try(n, 0)
		try(n, 1+n%15)
	}
}

const (
	guardBytes = 64
	guardValue = 0xa5
)

// buffer is a run of elements between guard bytes.
type buffer struct {
	typ    Type
	n      int
	start  int
	memory []byte
}

// newBuffer returns n elements that start skew elements after a cache line.
func newBuffer(typ Type, n, skew int) *buffer {
	memory := bytes.Repeat([]byte{guardValue}, 2*guardBytes+cacheLine+(skew+n)*typ.Size())
	start := guardBytes + int(-uintptr(first(memory))%cacheLine) + skew*typ.Size()
	return &buffer{typ: typ, n: n, start: start, memory: memory}
}

func (b *buffer) at(i int) pointer     { return unsafe.Add(first(b.memory), b.start+i*b.typ.Size()) }
func (b *buffer) data() pointer        { return b.at(0) }
func (b *buffer) get(i int) Scalar     { return Load(b.typ, b.at(i)) }
func (b *buffer) set(i int, s Scalar)  { Store(b.typ, b.at(i), s) }
func (b *buffer) elementBytes() []byte { return b.memory[b.start:][:b.n*b.typ.Size()] }

func (b *buffer) filled(next func() Scalar) *buffer {
	for i := range b.n {
		b.set(i, next())
	}
	return b
}

// clone returns the same elements with another misalignment.
func (b *buffer) clone(skew int) *buffer {
	c := newBuffer(b.typ, b.n, skew)
	copy(c.elementBytes(), b.elementBytes())
	return c
}

// intact reports whether the guards on both sides are untouched.
func (b *buffer) intact() bool {
	before, after := b.memory[:b.start], b.memory[b.start+b.n*b.typ.Size():]
	return bytes.Count(before, []byte{guardValue})+bytes.Count(after, []byte{guardValue}) == len(before)+len(after)
}

// same reports whether x and y have the same bits, or are both NaN.
func same(x, y Scalar) bool { return x == y || math.IsNaN(x.Float()) && math.IsNaN(y.Float()) }

// expect fails unless got is between intact guards and agrees with want.
func expect(t *testing.T, got, want *buffer, agree func(got, want Scalar) bool, what ...any) {
	t.Helper()
	if !got.intact() {
		t.Fatalf("%v: wrote outside its %d elements", what, got.n)
	}
	if bytes.Equal(got.elementBytes(), want.elementBytes()) {
		return
	}
	for i := range got.n {
		if !agree(got.get(i), want.get(i)) {
			t.Fatalf("%v: element %d of %d is %v, want %v", what, i, got.n, got.get(i).Float(), want.get(i).Float())
		}
	}
}

var awkward = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999997, 0.49999999999999994, 8388609, 1<<52 + 1,
	127, 128, 255, 256, -129, 32768, 65504, 65520, 1 << 31, -1 << 31, 1<<31 - 0.5, -1<<31 - 0.5, 1 << 63, -1 << 63, 6e-8,
	1e-40, -1e-45, 5e-324, -1e-310, math.MaxFloat32, -math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(),
}

// source makes seeded test values.
type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(1, 2))} }

// small returns integers whose sums and products are exact in any order.
func (s source) small() Scalar { return Integer(s.Int64N(9) - 4) }

// any returns ordinary numbers, numbers that often tie, and awkward ones.
func (s source) any() Scalar {
	switch s.IntN(5) {
	case 0:
		return Number(awkward[s.IntN(len(awkward))])
	case 1:
		return s.small()
	case 2:
		return Integer(int64(s.Uint64()) >> s.IntN(64))
	}
	return Number(s.NormFloat64() * 10)
}

var realTypes = []Type{Byte, Char, Short, Int, Long, Float, Double}
