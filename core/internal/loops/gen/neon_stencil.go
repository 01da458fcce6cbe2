package main

import "fmt"

// stencils describes the arithmetic of convolutions. The twins move the planes.
func (m *neon) stencils() {
	slot := m.element.slot()
	m.install("%s.multiplyAt = %s", slot, m.routine("multiplyAt", multiplyAtSignature, m.multiplyAt))
	for _, t := range transforms[int]() {
		m.install("%s.transforms[%s] = %s", slot, t.name, m.routine(lowerFirst(t.name), transformSignature, func() { m.transform(t) }))
	}
}

// multiplyAt walks c as the x86 routine does.
func (m *neon) multiplyAt() {
	const c, a, rows, cStride, aStride, add, cols, tileOfC, tileOfB, depth, offsets, cursor, offsetInA = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
	m.args("c", "a", "rows", "cStride", "aStride", "add")
	tile := func(height, width int) {
		eachOfC := func(visit func(sum, offset int)) {
			m.emit("MOVD R%d, R%d", tileOfC, cursor)
			for i := range height {
				for j := range width {
					visit(i*width+j, j*neonBytes)
				}
				m.emit("ADD R%d, R%d", cStride, cursor)
			}
		}
		for sum := range height * width {
			m.zero(sum)
		}
		m.emit("MOVD ZR, R%d", offsetInA)
		m.emit("MOVD %s, R%d", m.param("offsets"), offsets)
		m.emit("MOVD %s, R%d", m.param("depth"), depth)
		m.while(depth, 1, func() {
			m.emit("MOVD.P 8(R%d), R%d", offsets, cursor)
			m.emit("ADD R%d<<%d, R%d, R%[1]d", cursor, byPrecision(m.element, 2, 3), tileOfB)
			for j := range width {
				m.emit("FMOVQ %d(R%d), F%d", j*neonBytes, cursor, neonRowOfB+j)
			}
			for i := range height {
				m.emit("FMOV? (R%d)(R%d), F%d", rowsOfA+i, offsetInA, neonElements+i%2)
				for j := range width {
					m.vector("VFMA0F", i*width+j, neonRowOfB+j, neonElements+i%2)
				}
			}
			m.emit("ADD $%d, R%d", m.element.size, offsetInA)
		})
		m.unlessZero(add, func() {
			eachOfC(func(sum, offset int) {
				m.emit("FMOVQ %d(R%d), F%d", offset, cursor, neonRowOfB)
				m.vector("VADDF", sum, sum, neonRowOfB)
			})
		})
		eachOfC(func(sum, offset int) { m.emit("FMOVQ F%d, %d(R%d)", sum, offset, cursor) })
		m.emit("ADD $%d, R%d", width*neonBytes, tileOfC)
		m.emit("ADD $%d, R%d", width*neonBytes, tileOfB)
	}
	for height := tileRows; height > 0; height-- {
		m.while(rows, height, func() {
			for i := range height {
				m.emit("MOVD R%d, R%d", a, rowsOfA+i)
				m.emit("ADD R%d, R%d", aStride, a)
			}
			m.emit("MOVD R%d, R%d", c, tileOfC)
			m.emit("MOVD %s, R%d", m.param("b"), tileOfB)
			m.emit("MOVD %s, R%d", m.param("cols"), cols)
			m.emit("ADD $%d, R%d", m.lanes()-1, cols)
			for _, width := range []int{neonTileRegisters, 2, 1} {
				m.while(cols, width*m.lanes(), func() { tile(height, width) })
			}
			for range height {
				m.emit("ADD R%d, R%d", cStride, c)
			}
		})
	}
}

// transform goes as the x86 routine does. Each value of a line has a register of its own.
func (m *neon) transform(t transform[int]) {
	const dst, src, count, dstStride, dstRowStride, dstColStride, srcStride, srcRowStride, srcColStride = 0, 1, 2, 3, 4, 5, 6, 7, 8
	const lines, line, temp, cursor = 9, 10, 11, 12
	const panelBytes = neonTileRegisters * neonBytes
	m.args("dst", "src", "count", "dstStride", "dstRowStride", "dstColStride", "srcStride", "srcRowStride", "srcColStride")
	constants := map[float64]int{}
	for i, c := range t.constants {
		constants[c] = i
		m.emit("MOVD $%#x, R%d", m.element.bitsOf(c), cursor)
		m.emit("VDUP R%d, V%d.?%d", cursor, i, m.lanes())
	}
	var used int
	fresh := func() int {
		if used++; used > 32 {
			panic(fmt.Sprint(t.name, " has too many values"))
		}
		return used - 1
	}
	plain := func(macro string) func(x, y int) int {
		return func(x, y int) int { m.vector(macro, fresh(), x, y); return used - 1 }
	}
	fused := func(macro string) func(c float64, x, z int) int {
		return func(c float64, x, z int) int {
			m.emit("VMOV V%d.B16, V%d.B16", z, fresh())
			m.vector(macro, used-1, x, constants[c])
			return used - 1
		}
	}
	k := algebra[int]{
		add: plain("VADDF"), sub: plain("VSUBF"), fma: fused("VFMAF"), fnma: fused("VFMSF"),
		scale: func(c float64, x int) int { return plain("VMULF")(x, constants[c]) },
	}
	eachLine := func(count, square, stride, tempStride int, visit func(offset int)) {
		m.emit("MOVD $%d, R%d", count, lines)
		m.emit("MOVD R%d, R%d", square, line)
		m.emit("MOVD %s, R%d", m.param("temp"), temp)
		m.while(lines, 1, func() {
			for offset := 0; offset < panelBytes; offset += neonBytes {
				used = len(constants)
				m.emit("MOVD R%d, R%d", line, cursor)
				visit(offset)
			}
			m.emit("ADD R%d, R%d", stride, line)
			m.emit("ADD $%d, R%d", tempStride, temp)
		})
	}
	m.while(count, 1, func() {
		x := make([]int, t.src)
		eachLine(t.src, src, srcColStride, panelBytes, func(offset int) {
			for i := range x {
				x[i] = fresh()
				m.emit("FMOVQ %d(R%d), F%d", offset, cursor, x[i])
				m.emit("ADD R%d, R%d", srcRowStride, cursor)
			}
			t.apply(k, x, func(v int) {
				m.emit("FMOVQ F%d, %d(R%d)", v, offset, temp)
				offset += 6 * panelBytes
			})
		})
		eachLine(t.dst, dst, dstRowStride, 6*panelBytes, func(offset int) {
			for j := range x {
				x[j] = fresh()
				m.emit("FMOVQ %d(R%d), F%d", offset+j*panelBytes, temp, x[j])
			}
			t.apply(k, x, func(v int) {
				m.emit("FMOVQ F%d, %d(R%d)", v, offset, cursor)
				m.emit("ADD R%d, R%d", dstColStride, cursor)
			})
		})
		m.emit("ADD R%d, R%d", dstStride, dst)
		m.emit("ADD R%d, R%d", srcStride, src)
	})
}
