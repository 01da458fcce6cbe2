package main

// neonTileRegisters by tileRows accumulators leave four registers for a row of
// b, two for elements of a, and two for alpha and beta.
const (
	neonTileRegisters = 4

	neonRowOfB   = tileRows * neonTileRegisters
	neonElements = neonRowOfB + neonTileRegisters
	neonAlpha    = 30
	neonBeta     = 31
)

// products describes the routines behind Gemm; see the type products.
func (m *neon) products() {
	slot := m.element.slot()
	m.install("%s.multiply = %s", slot, m.routine("multiply", multiplySignature, m.multiply))
	m.install("%s.dotRows = %s", slot, m.routine("dotRows", dotRowsSignature, m.dotRows))
	m.install("%s.packPanels = %s", slot, m.routine("packPanels", packPanelsSignature, m.packPanels))
	m.install("%s.lanes, %[1]s.runLanes, %[1]s.panel, %[1]s.blockBytes = %d, %[2]d, %d, 256<<10", slot, m.lanes(), neonTileRegisters*m.lanes())
}

// The general registers of multiply, its arguments first.
const (
	stripOfC = iota
	stripOfA
	rowsLeft
	cStride
	aRowStride
	aColStride
	bStride
	panelStride
	betaBits
	colsLeft
	tileOfC
	tileOfB
	depthLeft
	cursor
	offsetInA
	rowsOfA = 19 // one for each row of a tile; R18 belongs to the system
)

// multiply walks c as the x86 routine does. The last panel takes several tiles,
// each narrower than the one before.
func (m *neon) multiply() {
	m.args("c", "a", "rows", "cStride", "aRowStride", "aColStride", "bStride", "panelStride", "beta")
	m.scalarArg("alpha", neonAlpha)
	m.scalarArg("beta", neonBeta)
	for height := tileRows; height > 0; height-- {
		m.while(rowsLeft, height, func() {
			for i := range height {
				m.emit("MOVD R%d, R%d", stripOfA, rowsOfA+i)
				m.emit("ADD R%d, R%d", aRowStride, stripOfA)
			}
			m.emit("MOVD R%d, R%d", stripOfC, tileOfC)
			m.emit("MOVD %s, R%d", m.param("b"), tileOfB)
			m.emit("MOVD %s, R%d", m.param("cols"), colsLeft)
			for _, s := range m.spans(neonTileRegisters, 2, 1) {
				m.while(colsLeft, m.elements(s), func() { m.tile(height, s) })
			}
			for range height {
				m.emit("ADD R%d, R%d", cStride, stripOfC)
			}
		})
	}
}

// tile emits the product for height rows of c, and moves on to the next tile.
func (m *neon) tile(height int, s span) {
	sum := func(i, j int) int { return i*neonTileRegisters + j }
	eachSum := func(visit func(sum, offset int), endRow func()) {
		for i := range height {
			for j := range s.registers {
				visit(sum(i, j), j*s.bytes)
			}
			endRow()
		}
	}
	eachOfC := func(visit func(sum, offset int)) {
		m.emit("MOVD R%d, R%d", tileOfC, cursor)
		eachSum(visit, func() { m.emit("ADD R%d, R%d", cStride, cursor) })
	}

	eachSum(func(sum, _ int) { m.zero(sum) }, func() {})
	m.emit("MOVD R%d, R%d", tileOfB, cursor)
	m.emit("MOVD ZR, R%d", offsetInA)
	m.emit("MOVD %s, R%d", m.param("depth"), depthLeft)
	m.while(depthLeft, 1, func() {
		for j := range s.registers {
			m.emit("%s %d(R%d), F%d", s.move, j*s.bytes, cursor, neonRowOfB+j)
		}
		for i := range height {
			m.emit("FMOV? (R%d)(R%d), F%d", rowsOfA+i, offsetInA, neonElements+i%2)
			for j := range s.registers {
				m.vector("VFMA0F", sum(i, j), neonRowOfB+j, neonElements+i%2)
			}
		}
		m.emit("ADD R%d, R%d", bStride, cursor)
		m.emit("ADD R%d, R%d", aColStride, offsetInA)
	})

	eachSum(func(sum, _ int) { m.vector("VMULF", sum, sum, neonAlpha) }, func() {})
	m.unlessZero(betaBits, func() {
		eachOfC(func(sum, offset int) {
			m.emit("%s %d(R%d), F%d", s.move, offset, cursor, neonRowOfB)
			m.vector("VFMAF", sum, neonRowOfB, neonBeta)
		})
	})
	eachOfC(func(sum, offset int) { m.emit("%s F%d, %d(R%d)", s.move, sum, offset, cursor) })

	m.emit("ADD $%d, R%d", s.registers*s.bytes, tileOfC)
	if s.registers == neonTileRegisters {
		m.emit("ADD R%d, R%d", panelStride, tileOfB)
	} else {
		m.emit("ADD $%d, R%d", s.registers*s.bytes, tileOfB)
	}
}

func (m *neon) unlessZero(register int, body func()) {
	skip := m.label("skip")
	m.emit("CBZ R%d, %s", register, skip)
	body()
	m.mark(skip)
}

// dotRows takes four rows at a time, which share each load of x.
func (m *neon) dotRows() {
	const y, a, rows, yStride, aStride, beta, x, depth, starts = 0, 1, 2, 3, 4, 5, 6, 7, 8
	const unroll = 2
	m.args("y", "a", "rows", "yStride", "aStride", "beta")
	m.scalarArg("alpha", neonAlpha)
	m.scalarArg("beta", neonBeta)
	for _, height := range []int{4, 1} {
		m.while(rows, height, func() {
			for i := range height {
				m.emit("MOVD R%d, R%d", a, starts+i)
				m.emit("ADD R%d, R%d", aStride, a)
			}
			for i := range height * unroll {
				m.zero(neonTotals + i)
			}
			m.emit("MOVD %s, R%d", m.param("x"), x)
			m.emit("MOVD %s, R%d", m.param("depth"), depth)
			m.sweep(depth, unroll, func(s span) {
				m.take(s, x, neonX)
				for i := range height {
					m.take(s, starts+i, neonY)
					for j := range s.registers {
						m.vector("VFMAF", neonTotals+i*unroll+j, neonX+j, neonY+j)
					}
				}
			})
			for i := range height {
				total := neonTotals + i*unroll
				m.fold(total, unroll)
				m.vector("VMULF", total, total, neonAlpha)
				m.unlessZero(beta, func() {
					m.emit("FMOV? (R%d), F%d", y, neonY)
					m.vector("VFMAF", total, neonY, neonBeta)
				})
				m.emit("FMOV? F%d, (R%d)", total, y)
				m.emit("ADD R%d, R%d", yStride, y)
			}
		})
	}
}

func (m *neon) packPanels() {
	const dst, src, depth, srcStride, panelStride, to, from, panels = 0, 1, 2, 3, 4, 5, 6, 7
	const rowBytes = neonTileRegisters * neonBytes
	row := m.spans(neonTileRegisters)[0]
	m.args("dst", "src", "depth", "srcStride")
	// Each put moves past a row, so this is the rest of the way to the next panel.
	m.emit("MOVD $%d, R%d", rowBytes, panelStride)
	m.emit("MUL R%d, R%d", depth, panelStride)
	m.emit("SUB $%d, R%d", rowBytes, panelStride)
	m.while(depth, 1, func() {
		m.emit("MOVD R%d, R%d", dst, to)
		m.emit("MOVD R%d, R%d", src, from)
		m.emit("MOVD %s, R%d", m.param("panels"), panels)
		m.while(panels, 1, func() {
			m.take(row, from, neonX)
			m.put(row, to, neonX)
			m.emit("ADD R%d, R%d", panelStride, to)
		})
		m.emit("ADD $%d, R%d", rowBytes, dst)
		m.emit("ADD R%d, R%d", srcStride, src)
	})
}
