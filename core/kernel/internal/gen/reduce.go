package main

import (
	"math"

	. "github.com/mmcloughlin/avo/operand"
)

const dotSignature = "(x, y pointer, n int) Value"

// accumulators is how many chains of additions run side by side.
const accumulators = 4

// reductions describes the loops that fold a run into a number, and those that
// fold a row into a row of results.
func (m *machine) reductions() {
	m.total("sum", "(x pointer, n int) Value", func() func(total, x vector) {
		return func(total, x vector) { m.into(total, "VADDP?", x, total) }
	})
	m.total("sumAbs", "(x pointer, n int) float64", func() func(total, x vector) {
		return func(total, x vector) { m.into(total, "VADDP?", m.abs(x), total) }
	})
	m.total("sumSquares", "(x pointer, n int, center float64) float64", func() func(total, x vector) {
		center := m.op("VBROADCASTSD", vector{m.param("center")})
		return func(total, x vector) {
			deviation := m.sub(x, center)
			if m.step.tail != nil {
				deviation = m.where(m.step.tail, deviation)
			}
			m.into(total, "VFMADD231P?", deviation, deviation)
		}
	})
	m.dot()
	m.install("t.setExtremes(%s, %s, %s, %s)", m.element.name,
		m.extreme("greatest", "VMAXP?"), m.extreme("least", "VMINP?"), m.find())

	m.row("addRow", "(acc, x pointer, n int)", func() func(x vector) vector {
		return func(x vector) vector { return x }
	})
	m.row("addSquaresRow", "(acc, centers, x pointer, n int)", func() func(x vector) vector {
		centers := m.arg("centers")
		return func(x vector) vector {
			deviation := m.sub(x, m.load(centers))
			return m.mul(deviation, deviation)
		}
	})
	m.bestRow("maxRow", notLessOrEqual)
	m.bestRow("minRow", notAtLeast)
}

// setField emits a routine, and enters it in the table under the same name.
func (m *machine) setField(name, signature string, body func()) {
	m.install("%s.%s = %s", m.element.slot(), name, m.routine(name, signature, body))
}

// total emits a sum in Double. prepare runs before the loop, and returns the
// code that adds the terms for x.
func (m *machine) total(name, signature string, prepare func() func(total, x vector)) {
	m.setField(name, signature, func() {
		e := m.widen(double)
		x, totals, accumulate := m.arg("x"), m.zeros(accumulators), prepare()
		m.sweep(m.arg("n"), accumulators, func() { accumulate(totals[:m.step.registers], m.loadWide(x, e)) })
		m.returnWide(m.fold("VADDP?", totals))
	})
}

// dot multiplies and adds in the element type, as BLAS does.
func (m *machine) dot() {
	name := m.routine("dot", dotSignature, func() {
		x, y, totals := m.arg("x"), m.arg("y"), m.zeros(accumulators)
		m.sweep(m.arg("n"), accumulators, func() {
			m.into(totals[:m.step.registers], "VFMADD231P?", m.load(x), m.load(y))
		})
		m.returnWide(m.fold("VADDP?", totals))
	})
	m.install("t.setDot(%s, %s)", m.element.name, name)
}

// returnWide returns the first lane of a register, as a Double.
func (m *machine) returnWide(register Op) {
	if m.element == float {
		m.VCVTSS2SD(register, register, register)
	}
	m.VMOVQ(register, m.result())
}

// extreme emits a routine that gives the greatest or least of n > 0 elements,
// or NaN if one of them is NaN.
func (m *machine) extreme(name, mnemonic string) string {
	return m.routine(name, "(x pointer, n int) float64", func() {
		x, poisoned, done := m.arg("x"), m.label("poisoned"), m.label("done")
		head := m.op("VBROADCASTS?", vector{Mem{Base: x}})
		best := m.copies(accumulators, head)
		m.sweep(m.arg("n"), accumulators, func() {
			v := m.load(x)
			if m.step.tail != nil {
				v = m.choose(m.step.tail, v, head)
			}
			m.into(best[:len(v)], mnemonic, v, best[:len(v)])
			// One comparison finds a NaN in either of two registers.
			nan := m.compare(v[:(len(v)+1)/2], unordered, v[len(v)/2:])
			found := m.bits(nan[0])
			m.ORL(m.bits(nan[len(nan)-1]).As32(), found.As32())
			m.JNZ(poisoned)
		})
		m.returnWide(m.fold(mnemonic, best))
		m.JMP(done)
		m.mark(poisoned)
		m.MOVQ(m.copyOf(U64(math.Float64bits(math.NaN()))), m.result())
		m.mark(done)
	})
}

// find emits a routine that gives the index of the first element equal to
// target. There must be one, so the zeros beyond the end never come first.
func (m *machine) find() string {
	return m.routine("find", "(x pointer, n int, target Value) int", func() {
		x, target, done := m.arg("x"), m.scalarArg("target"), m.label("found")
		m.sweep(m.arg("n"), 1, func() {
			next, hits := m.label("next"), m.bits(m.compare(m.load(x), equal, target)[0])
			m.TESTQ(hits, hits)
			m.JZ(next)
			m.BSFQ(hits, hits)
			m.ADDQ(m.step.index, hits)
			m.MOVQ(hits, m.result())
			m.JMP(done)
			m.mark(next)
		})
		m.mark(done)
	})
}

// row emits a loop that adds a term for each element of x to the Doubles in acc.
func (m *machine) row(name, signature string, prepare func() func(x vector) vector) {
	m.setField(name, signature, func() {
		e := m.widen(double)
		acc, x, term := m.arg("acc"), m.arg("x"), prepare()
		m.sweep(m.arg("n"), 4, func() { m.store(acc, m.add(term(m.loadWide(x, e)), m.load(acc))) })
	})
}

// bestRow works in Double, whose lanes line up with the int64 row numbers.
func (m *machine) bestRow(name string, beats predicate) {
	m.setField(name, "(best, where, x pointer, n int, row int64)", func() {
		e := m.widen(double)
		best, where, x, row := m.arg("best"), m.arg("where"), m.arg("x"), m.scalarArg("row")
		m.sweep(m.arg("n"), 1, func() {
			old, v := m.loadWide(best, e), m.loadWide(x, e)
			wins := m.both(m.compare(v, beats, old), m.compare(old, ordered, old))
			m.storeNarrow(best, e, m.choose(wins, v, old))
			m.store(where, m.choose(wins, row, m.load(where)))
		})
	})
}
