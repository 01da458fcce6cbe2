package main

import (
	"math"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// integers describes the loops over integer types. They are in AVX2 alone, which
// already outruns the second-level cache. It cannot mask narrow elements, so
// they take whole vectors and leave the rest to their twins.
func (m *machine) integers() {
	add := func(x, y vector) vector { return m.op("VPADD#", y, x) }
	sub := func(x, y vector) vector { return m.op("VPSUB#", y, x) }
	lesser := func(x, y vector) vector { return m.blend(m.exceeds(x, y), y, x) }
	greater := func(x, y vector) vector { return m.blend(m.exceeds(x, y), x, y) }
	for _, op := range []struct {
		name string
		f    func(x, y vector) vector
	}{
		{"Add", add}, {"Sub", sub}, {"Mul", m.lowProduct}, {"Min", lesser}, {"Max", greater},
		{"And", m.and}, {"Or", m.or}, {"Xor", m.xor},
	} {
		m.wholeLoop(op.name, "xy", binary(op.f), m.store)
		m.wholeLoop(op.name+"Scalar", "xa", binary(op.f), m.store)
	}
	m.wholeLoop("Neg", "x", unary(func(x vector) vector { return sub(m.pattern(0), x) }), m.store)
	m.wholeLoop("Abs", "x", unary(func(x vector) vector {
		negative := m.exceeds(m.pattern(0), x)
		return sub(m.xor(x, negative), negative)
	}), m.store)
	m.wholeLoop("Clamp", "xab", func(in ...vector) vector {
		return m.blend(m.exceeds(in[1], in[0]), in[1], lesser(in[0], in[2]))
	}, m.store)
	m.wholeLoop("Sign", "x", unary(func(x vector) vector {
		return sub(m.exceeds(m.pattern(0), x), m.exceeds(x, m.pattern(0)))
	}), m.store)
	m.wholeLoop("AddScaled", "xay", func(in ...vector) vector { return add(in[0], m.lowProduct(in[1], in[2])) }, m.store)

	same := func(x, y vector) vector { return m.op("VPCMPEQ#", y, x) }
	below := func(x, y vector) vector { return m.exceeds(y, x) }
	m.integerComparisons("Eq", "Ne", same)
	m.integerComparisons("Gt", "Le", m.exceeds)
	m.integerComparisons("Lt", "Ge", below)

	m.integerConversions()
	m.install("t.setIntegerReductions(%s, %d, %s, %s, %s)", m.element.name, m.lanes(),
		m.integerSum(), m.integerSumRows(), m.countZeroBytes())
	m.install("t.setIntegerProducts(%s, %d, %s, %s)", m.element.name, m.lanes(),
		m.integerDot(), m.routine("addRows", addRowsSignature, m.addRows))
	if m.element != long {
		kind := map[bool]string{true: "U#", false: "S#"}[m.element == byte8]
		m.install("t.setIntegerExtremes(%s, %d, %s, %s)", m.element.name, m.lanes(),
			m.integerExtreme("argMax", "VPMAX"+kind), m.integerExtreme("argMin", "VPMIN"+kind))
	}
}

// exceeds is x > y, as lanes of all ones or all zeros.
func (m *machine) exceeds(x, y vector) vector {
	if m.element == byte8 {
		x, y = m.neg(x), m.neg(y) // moves unsigned numbers into the signed range
	}
	return m.op("VPCMPGT#", y, x)
}

func (m *machine) blend(condition, then, otherwise vector) vector {
	return m.op("VPBLENDVB", condition, then, otherwise)
}

// lowProduct is x*y, wrapped around. Only two widths have an instruction for it.
func (m *machine) lowProduct(x, y vector) vector {
	switch m.element.size {
	case 1:
		upper := func(v vector) vector { return m.op("VPSRLW", immediate(8), v) }
		even, odd := m.op("VPMULLW", y, x), m.op("VPMULLW", upper(y), upper(x))
		return m.or(upper(m.op("VPSLLW", immediate(8), even)), m.op("VPSLLW", immediate(8), odd))
	case 8:
		crossed := m.op("VPADDQ", m.op("VPMULUDQ", m.shiftRight(y, 32), x), m.op("VPMULUDQ", y, m.shiftRight(x, 32)))
		return m.op("VPADDQ", m.op("VPMULUDQ", y, x), m.shiftLeft(crossed, 32))
	}
	return m.op("VPMULL#", y, x)
}

// integerComparisons emits a comparison and its opposite.
func (m *machine) integerComparisons(op, opposite string, holds func(x, y vector) vector) {
	m.comparison(op, holds)
	m.comparison(opposite, func(x, y vector) vector { return m.xor(holds(x, y), m.pattern(math.MaxUint64)) })
}

// loadExtended returns this step's elements of a run of e, in m's wider lanes.
func (m *machine) loadExtended(run reg.Register, e element) vector {
	switch {
	case e.size == m.element.size:
		return m.load(run)
	case e == byte8:
		return m.op("VPMOVZXB#", m.places(run, e))
	}
	return m.op("VPMOVSX"+e.letter()+"#", m.places(run, e))
}

// integerConversions emits those between m's type and each that is no wider.
func (m *machine) integerConversions() {
	for _, other := range integerTypes {
		if other == m.element || other.size > m.element.size {
			continue
		}
		m.conversion(m.element, other, lowerFirst(other.name)+"To", func(dst, src reg.Register) {
			m.store(dst, m.loadExtended(src, other))
		})
		if other.size < m.element.size {
			m.conversion(other, m.element, lowerFirst(other.name)+"From", func(dst, src reg.Register) {
				m.storeLowBytes(m.places(dst, other), m.element.size, other.size, m.load(src))
			})
		}
	}
}

func (m *machine) integerSum() string {
	return m.routine("sum", "(x pointer, n int) Value", func() {
		e := m.widen(long)
		x, totals := m.arg("x"), m.zeros(accumulators)
		m.sweepWhole(m.arg("n"), accumulators, func() {
			m.into(totals[:m.step.registers], "VPADDQ", m.loadExtended(x, e), totals)
		})
		m.VMOVQ(m.fold("VPADDQ", totals), m.result())
	})
}

// integerDot takes any multiple of four elements.
func (m *machine) integerDot() string {
	return m.routine("dot", dotSignature, func() {
		e, times := m.widen(long), m.lowProduct
		if e != long {
			times = func(x, y vector) vector { return m.op("VPMULDQ", y, x) }
		}
		x, y, totals := m.arg("x"), m.arg("y"), m.zeros(2)
		m.sweepWhole(m.arg("n"), len(totals), func() {
			m.into(totals[:m.step.registers], "VPADDQ", times(m.loadExtended(x, e), m.loadExtended(y, e)), totals)
		})
		m.VMOVQ(m.fold("VPADDQ", totals), m.result())
	})
}

func (m *machine) integerSumRows() string {
	return m.routine("sumRows", sumRowsSignature, func() {
		e := m.widen(long)
		acc := m.arg("acc")
		m.eachRows(e, func(starts []reg.GPVirtual) {
			m.sweepWhole(m.param("n"), 1, func() {
				totals := m.load(acc)
				for _, start := range starts {
					totals = m.op("VPADDQ", m.loadExtended(start, e), totals)
				}
				m.store(acc, totals)
			})
		})
	})
}

// integerExtreme emits a routine that finds the best value in one pass, and in
// another the offset in bytes at which it first stands.
func (m *machine) integerExtreme(name, mnemonic string) string {
	return m.routine(name, "(x pointer, n int) int", func() {
		x, found := m.arg("x"), m.label("found")
		best := m.read(m.fresh(2, m.bytes), vector{Mem{Base: x}}, nil)
		m.sweepWhole(m.arg("n"), len(best), func() { m.into(best[:m.step.registers], mnemonic, m.load(x), best) })
		target, hits := m.op("VPBROADCAST#", vector{m.fold(mnemonic, best)}), m.GP64()
		m.sweepWhole(m.arg("n"), 1, func() {
			m.VPMOVMSKB(m.op("VPCMPEQ#", target, m.load(x))[0], hits.As32())
			m.TESTQ(hits, hits)
			m.JNZ(found)
		})
		m.mark(found)
		m.BSFQ(hits, hits)
		m.LEAQ(Mem{Base: hits, Index: m.step.index, Scale: uint8(m.element.size)}, hits)
		m.MOVQ(hits, m.result())
	})
}

// countZeroBytes emits a routine that gives how many bytes the zeros fill.
func (m *machine) countZeroBytes() string {
	return m.routine("zeroBytes", "(x pointer, n int) int", func() {
		x, count := m.arg("x"), m.copyOf(U32(0))
		m.sweepWhole(m.arg("n"), 1, func() {
			bits := m.GP64()
			m.VPMOVMSKB(m.op("VPCMPEQ#", m.pattern(0), m.load(x))[0], bits.As32())
			m.POPCNTQ(bits, bits)
			m.ADDQ(bits, count)
		})
		m.MOVQ(count, m.result())
	})
}
