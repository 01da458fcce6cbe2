package main

import (
	"math"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	dotSignature     = "(x, y pointer, n int) Value"
	sumRowsSignature = "(acc, x pointer, n, rows, stride int)"
)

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

	m.setField("sumRows", sumRowsSignature, m.sumRows)
	m.setField("addSquaresRow", "(acc, centers, x pointer, n int)", m.addSquaresRow)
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

func (m *machine) sumRows() {
	e := m.widen(double)
	acc := m.arg("acc")
	m.eachRows(e, func(starts []reg.GPVirtual) {
		m.sweep(m.param("n"), 2, func() {
			totals := m.load(acc)
			for _, start := range starts {
				totals = m.add(totals, m.loadWide(start, e))
			}
			m.store(acc, totals)
		})
	})
}

// eachRows visits the rows of x six at a time, which then share each load and
// store of the totals, and the last few one at a time.
func (m *machine) eachRows(e element, visit func(starts []reg.GPVirtual)) {
	for _, height := range []int{6, 1} {
		m.whileLeft(m.param("rows"), height, func() {
			starts := make([]reg.GPVirtual, height)
			for i := range starts {
				starts[i] = m.arg("x")
				m.ADDQ(m.stride("stride", e), m.param("x"))
			}
			visit(starts)
		})
	}
}

func (m *machine) addSquaresRow() {
	e := m.widen(double)
	acc, centers, x := m.arg("acc"), m.arg("centers"), m.arg("x")
	m.sweep(m.arg("n"), 4, func() {
		deviation := m.sub(m.loadWide(x, e), m.load(centers))
		m.store(acc, m.add(m.mul(deviation, deviation), m.load(acc)))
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
