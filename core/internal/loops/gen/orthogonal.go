package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// orthogonals describes the steps of the eigenvalue methods.
func (m *machine) orthogonals() {
	if m.element != double {
		return
	}
	m.install("t.rotate = %s", m.routine("rotate", "(x, y pointer, n int, c, s float64)", func() {
		x, y, c, s := m.arg("x"), m.arg("y"), m.scalarArg("c"), m.scalarArg("s")
		m.sweepWhole(m.arg("n"), 2, func() {
			xs, ys := m.load(x), m.load(y)
			m.store(x, m.fma(s, ys, m.mul(c, xs)))
			m.store(y, m.fnma(s, xs, m.mul(c, ys)))
		})
	}))
	m.install("t.mirror = %s", m.routine("mirror", "(w, v, a pointer, rows, n, stride int)", m.mirror))
	m.install("t.reflect = %s", m.routine("reflect", "(x, y, z pointer, n int, u, v, tau float64)", func() {
		x, y, z, u, v, tau := m.arg("x"), m.arg("y"), m.arg("z"), m.scalarArg("u"), m.scalarArg("v"), m.scalarArg("tau")
		m.sweepWhole(m.arg("n"), 2, func() {
			xs, ys, zs := m.load(x), m.load(y), m.load(z)
			amount := m.mul(tau, m.fma(v, zs, m.fma(u, ys, xs)))
			m.store(x, m.sub(xs, amount))
			m.store(y, m.into(ys, "VFNMADD231PD", amount, u))
			m.store(z, m.into(zs, "VFNMADD231PD", amount, v))
		})
	}))
}

// mirror takes four rows at a time, and uses each load of them twice.
func (m *machine) mirror() {
	w, v, a := m.arg("w"), m.arg("v"), m.arg("a")
	for _, run := range []reg.GPVirtual{w, v, a} {
		m.ADDQ(m.strideArg("rows"), run)
	}
	m.SUBQ(m.arg("rows"), m.param("n"))
	for _, height := range []int{4, 1} {
		m.whileLeft(m.param("rows"), height, func() {
			starts, factors, sums := make([]reg.GPVirtual, height), m.fresh(height, m.bytes), m.zeros(height)
			for i := range height {
				starts[i] = m.copyOf(a)
				m.ADDQ(m.strideArg("stride"), a)
				m.VBROADCASTSD(Mem{Base: m.arg("v"), Disp: 8 * i}, factors[i])
			}
			m.sweep(m.param("n"), 1, func() {
				vs, ws := m.load(v), m.load(w)
				for i, start := range starts {
					row := m.load(start)
					m.into(sums[i:i+1], "VFMADD231PD", row, vs)
					m.into(ws, "VFMADD231PD", row, factors[i:i+1])
				}
				m.store(w, ws)
			})
			for i := range height {
				total, place := m.fold("VADDPD", sums[i:i+1]), Mem{Base: m.arg("w"), Disp: 8 * i}
				m.VADDSD(place, total, total)
				m.VMOVSD(total, place)
			}
			m.ADDQ(U8(8*height), m.param("v"))
			m.ADDQ(U8(8*height), m.param("w"))
		})
	}
}
