package main

import (
	"math"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// step is where the body of a sweep stands.
type step struct {
	index     reg.GPVirtual // of the first element
	registers int           // in each vector
	remaining reg.GPVirtual // in the tail: how many elements there are
	tail      mask          // in the tail: which lanes they fill
}

// sweep emits the loops that run body over n elements: unroll registers at a
// time, then one at a time, and then once more, masked, for what is left.
func (m *machine) sweep(n Op, unroll int, body func()) {
	m.sweepWhole(n, unroll, body)
	done := m.label("done")
	remaining := m.copyOf(n)
	m.SUBQ(m.step.index, remaining)
	m.JLE(done)
	m.step.remaining, m.step.tail = remaining, m.firstLanes(remaining)
	body()
	m.mark(done)
	m.step = step{}
}

// sweepWhole is sweep for an n that is a multiple of the lanes.
func (m *machine) sweepWhole(n Op, unroll int, body func()) {
	index := m.GP64()
	m.XORL(index.As32(), index.As32())
	for _, registers := range []int{unroll, 1}[:min(unroll, 2)] {
		m.step = step{index: index, registers: registers}
		loop, test, stride := m.label("loop"), m.label("test"), registers*m.lanes()
		last := m.copyOf(n)
		m.SUBQ(U32(stride), last)
		m.JMP(test)
		m.mark(loop)
		body()
		m.ADDQ(U32(stride), index)
		m.mark(test)
		m.CMPQ(index, last)
		m.JLE(loop)
	}
}

// firstLanes returns the mask of the first count lanes, at most all of them.
func (m *machine) firstLanes(count reg.GPVirtual) mask {
	if !m.hasAVX512() {
		return m.firstElements(count, m.element.size, m.bytes)
	}
	ones := m.GP32()
	m.MOVL(U32(math.MaxUint32), ones)
	m.BZHIL(count.As32(), ones, ones)
	return m.maskOp("KMOVW", vector{ones})
}

// firstElements loads an AVX2 mask through a window on ones followed by zeros.
func (m *machine) firstElements(count reg.GPVirtual, size, bytes int) mask {
	const ones = math.MaxUint64
	edge, back := m.GP64(), m.copyOf(count)
	m.LEAQ(m.table("onesThenZeros", ones, ones, ones, ones, 0, 0, 0, 0), edge)
	m.NEGQ(back)
	return mask(m.into(m.fresh(1, bytes), "VMOVUPS", vector{Mem{Base: edge, Index: back, Scale: uint8(size), Disp: 32}}))
}

// places returns the addresses of this step's elements in a run of type e.
func (m *machine) places(run reg.Register, e element) vector {
	v := make(vector, m.step.registers)
	for i := range v {
		v[i] = Mem{Base: run, Index: m.step.index, Scale: uint8(e.size), Disp: i * m.lanes() * e.size}
	}
	return v
}

// read loads from into dst. Lanes outside only, if it is given, become zero.
func (m *machine) read(dst, from vector, only mask) vector {
	switch {
	case only == nil:
		return m.into(dst, "VMOVUP?", from)
	case m.hasAVX512():
		return m.into(dst, "VMOVUP?_Z", from, vector(only))
	}
	return m.into(dst, "VMASKMOVP?", from, vector(only))
}

// write stores v at to: all its lanes, or those of only.
func (m *machine) write(to, v vector, only mask) {
	switch {
	case only == nil:
		m.into(to, "VMOVUP?", v)
	case m.hasAVX512():
		m.into(to, "VMOVUP?", v, vector(only))
	default:
		m.into(to, "VMASKMOVP?", v, vector(only))
	}
}

// load returns this step's elements of a run, and zeros beyond its end.
func (m *machine) load(run reg.Register) vector {
	return m.read(m.fresh(m.step.registers, m.bytes), m.places(run, m.element), m.step.tail)
}

// store sets this step's elements of a run.
func (m *machine) store(run reg.Register, v vector) {
	m.write(m.places(run, m.element), v, m.step.tail)
}

// widen makes the rest of the routine compute in Double or Long. It returns the
// type that was in use, for loadWide and storeNarrow.
func (m *machine) widen(wide element) element {
	narrow := m.element
	m.element = wide
	return narrow
}

// loadWide is load for a run of type e, which may be Float where m is Double.
func (m *machine) loadWide(run reg.Register, e element) vector {
	if e == m.element {
		return m.load(run)
	}
	return m.loadDoubled("VCVTPS2PD", run)
}

// loadDoubled is load through a conversion from 4-byte lanes to 8-byte lanes.
func (m *machine) loadDoubled(mnemonic string, run reg.Register) vector {
	from := m.places(run, float)
	switch {
	case m.step.tail == nil:
		return m.op(mnemonic, from)
	case m.hasAVX512():
		return m.op(mnemonic+"_Z", from, vector(m.step.tail))
	}
	only := m.firstElements(m.step.remaining, float.size, 16)
	return m.op(mnemonic, m.into(m.fresh(1, 16), "VMASKMOVPS", from, vector(only)))
}

// storeNarrow is the reverse of loadWide.
func (m *machine) storeNarrow(run reg.Register, e element, v vector) {
	if e == double {
		m.store(run, v)
		return
	}
	to, floats := m.places(run, e), m.narrowed("VCVTPD2PS", v)
	switch {
	case m.step.tail == nil:
		m.into(to, "VMOVUPS", floats)
	case m.hasAVX512():
		m.into(to, "VMOVUPS", floats, vector(m.step.tail))
	default:
		m.into(to, "VMASKMOVPS", floats, vector(m.firstElements(m.step.remaining, e.size, 16)))
	}
}

// narrowed emits a conversion from 8-byte lanes to 4-byte lanes.
func (m *machine) narrowed(mnemonic string, v vector) vector {
	if !m.hasAVX512() {
		mnemonic += "Y"
	}
	return m.into(m.fresh(len(v), m.bytes/2), mnemonic, v)
}
