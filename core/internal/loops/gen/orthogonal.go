package main

// orthogonals describes the steps of the eigenvalue iterations. They take whole registers.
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
