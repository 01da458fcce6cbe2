package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	multiplySignature   = "(c, a, b pointer, rows, cols, depth, cStride, aRowStride, aColStride, bStride, panelStride int, alpha, beta Value)"
	dotRowsSignature    = "(y, a, x pointer, rows, depth, yStride, aStride int, alpha, beta Value)"
	addRowsSignature    = "(y, x, b pointer, n, depth, xStride, bStride int, alpha Value)"
	packPanelsSignature = "(dst, src pointer, depth, panels, srcStride int)"

	// tileRows by tileRegisters accumulators, a row of b and an element of a
	// nearly fill the register file.
	tileRows = 6

	// tileSteps is how far the loop of a whole tile is unrolled. An idle core has slots to
	// spare for the counting, but not one that it shares, as a virtual machine's does.
	tileSteps = 4
)

func (m *machine) tileRegisters() int { return m.bytes / 16 }

// panel is the columns of a whole tile.
func (m *machine) panel() int { return m.tileRegisters() * m.lanes() }

// products describes the routines behind Gemm and Correlate; see the type products.
func (m *machine) products() {
	m.setField("multiply", multiplySignature, m.multiply)
	m.setField("dotRows", dotRowsSignature, m.dotRows)
	m.setField("addRows", addRowsSignature, m.addRows)
	m.setField("packPanels", packPanelsSignature, m.packPanels)
	m.setField("correlate", "(dst, x, taps pointer, n, stride, rows, cols int)", m.correlate)
	m.install("%s.lanes, %[1]s.runLanes, %[1]s.panel, %[1]s.blockBytes = %d, %[2]d, %d, %d<<10",
		m.element.slot(), m.lanes(), m.panel(), map[instructionSet]int{avx2: 192, avx512: 512}[m.instructionSet])
}

// tiling is the registers of multiply that a tile reads.
type tiling struct {
	c, cStride                     reg.GPVirtual
	aRowStride, aColStride         reg.GPVirtual
	bStride                        reg.GPVirtual
	a, b                           Mem // on the stack, for want of registers
	accumulators, rowOfB, elements vector
}

// multiply walks c a tile at a time, along each strip of rows in turn. Every
// size of tile has code of its own, so edges run as fast as they can.
func (m *machine) multiply() {
	t := tiling{
		c: m.GP64(), cStride: m.strideArg("cStride"), bStride: m.strideArg("bStride"),
		aRowStride: m.strideArg("aRowStride"), aColStride: m.strideArg("aColStride"),
		a: m.param("a"), b: m.AllocLocal(8),
		accumulators: m.fresh(tileRows*m.tileRegisters(), m.bytes),
		rowOfB:       m.fresh(m.tileRegisters(), m.bytes),
		elements:     m.fresh(1, m.bytes),
	}
	rows, cols := m.param("rows"), m.GP64() // that are left
	strip, tile, next := m.label("strip"), m.label("tile"), m.label("next")

	m.mark(strip)
	m.MOVQ(m.param("c"), t.c)
	m.MOVQ(m.arg("b"), t.b)
	m.MOVQ(m.param("cols"), cols)
	m.mark(tile)
	for height := tileRows; height > 0; height-- {
		lower := m.label("lower")
		m.CMPQ(rows, U8(height))
		m.JL(lower)
		m.tilesOfHeight(t, height, cols, next)
		m.mark(lower)
	}
	m.mark(next)
	m.ADDQ(m.strideArg("panelStride"), t.b)
	m.ADDQ(U32(m.tileRegisters()*m.bytes), t.c)
	m.SUBQ(U8(m.panel()), cols)
	m.JG(tile)

	m.advance(t.a, t.aRowStride, tileRows)
	m.advance(m.param("c"), t.cStride, tileRows)
	m.SUBQ(U8(tileRows), rows)
	m.JG(strip)
}

// advance adds count strides to a pointer.
func (m *machine) advance(pointer Op, stride reg.GPVirtual, count int) {
	distance := m.GP64()
	m.IMUL3Q(U8(count), stride, distance)
	m.ADDQ(distance, pointer)
}

// tilesOfHeight emits the tile that suits the columns that are left.
func (m *machine) tilesOfHeight(t tiling, height int, cols reg.GPVirtual, next LabelRef) {
	variant := func(registers, leastCols int, masked bool) {
		narrower := m.label("narrower")
		m.CMPQ(cols, U8(leastCols))
		m.JL(narrower)
		var last mask
		if masked {
			lanes := m.copyOf(cols)
			m.SUBQ(U8((registers-1)*m.lanes()), lanes)
			last = m.firstLanes(lanes)
		}
		m.tile(t, height, registers, last)
		m.JMP(next)
		m.mark(narrower)
	}
	variant(m.tileRegisters(), m.panel(), false)
	for registers := m.tileRegisters(); registers > 0; registers-- {
		variant(registers, (registers-1)*m.lanes()+1, true)
	}
}

// tile emits the product for height rows of c, each some registers wide. If
// last is given, it masks the last register of each row.
func (m *machine) tile(t tiling, height, registers int, last mask) {
	// eachRegister visits one row of b or c.
	eachRegister := func(row Mem, visit func(j int, place vector, only mask)) {
		for j := range registers - 1 {
			visit(j, vector{row.Offset(j * m.bytes)}, nil)
		}
		visit(registers-1, vector{row.Offset((registers - 1) * m.bytes)}, last)
	}
	sums := t.accumulators[:height*registers]
	eachSum := func(visit func(sum, place vector, only mask)) {
		row := m.copyOf(t.c)
		for i := range height {
			eachRegister(Mem{Base: row}, func(j int, place vector, only mask) { visit(vector{sums[i*registers+j]}, place, only) })
			m.ADDQ(t.cStride, row)
		}
	}

	m.into(sums, "VXORP?", sums, sums)
	a, b := []reg.GPVirtual{m.copyOf(t.a)}, m.copyOf(t.b)
	if height > 3 {
		a = append(a, m.copyOf(t.a))
		m.advance(a[1], t.aRowStride, 3)
	}
	multiplyStep := func(rowOfB Mem, step int) {
		eachRegister(rowOfB, func(j int, place vector, only mask) { m.read(t.rowOfB[j:j+1], place, only) })
		for i := range height {
			m.into(t.elements, "VBROADCASTS?", m.elementOfA(a, t.aRowStride, i, step))
			m.into(sums[i*registers:][:registers], "VFMADD231P?", t.rowOfB, t.elements)
		}
	}
	depth := m.arg("depth")
	if height == tileRows && last == nil {
		strided := m.label("strided")
		m.CMPQ(t.aColStride, U8(m.element.size))
		m.JNE(strided)
		m.inSteps(depth, tileSteps, func() {
			for step := 0; step < tileSteps; step += 2 {
				multiplyStep(Mem{Base: b}, step)
				multiplyStep(Mem{Base: b, Index: t.bStride, Scale: 1}, step+1)
				m.LEAQ(Mem{Base: b, Index: t.bStride, Scale: 2}, b)
			}
			for _, rows := range a {
				m.ADDQ(U8(tileSteps*m.element.size), rows)
			}
		})
		m.mark(strided)
	}
	m.inSteps(depth, 1, func() {
		multiplyStep(Mem{Base: b}, 0)
		for _, rows := range a {
			m.ADDQ(t.aColStride, rows)
		}
		m.ADDQ(t.bStride, b)
	})

	factor := t.elements
	m.broadcastArg(factor, "alpha")
	m.into(sums, "VMULP?", factor, sums)
	m.unlessBetaIsZero(func() {
		m.broadcastArg(factor, "beta")
		eachSum(func(sum, place vector, only mask) {
			m.into(sum, "VFMADD231P?", m.read(t.rowOfB[:1], place, only), factor)
		})
	})
	eachSum(func(sum, place vector, only mask) { m.write(place, sum, only) })
}

// elementOfA returns an element of a row. Each address reaches three rows: at 0, 1 and 2 strides.
func (m *machine) elementOfA(a []reg.GPVirtual, stride reg.GPVirtual, row, col int) vector {
	element := Mem{Base: a[row/3], Disp: col * m.element.size}
	if row%3 > 0 {
		element = element.Idx(stride, uint8(row%3))
	}
	return vector{element}
}

// inSteps is whileLeft with one branch in each pass. A step of 1 uses count up.
func (m *machine) inSteps(count reg.GPVirtual, step int, body func()) {
	loop, done := m.label("steps"), m.label("done")
	m.SUBQ(U8(step), count)
	m.JL(done)
	m.mark(loop)
	body()
	m.SUBQ(U8(step), count)
	m.JGE(loop)
	m.mark(done)
	if step > 1 {
		m.ADDQ(U8(step), count)
	}
}

// unrolled emits the loops that do count > 0 steps, most of them some at a time.
func (m *machine) unrolled(count reg.GPVirtual, unroll int, body func(steps int)) {
	if unroll > 1 {
		m.inSteps(count, unroll, func() { body(unroll) })
	}
	m.inSteps(count, 1, func() { body(1) })
}

// repeat emits a loop that runs body count > 0 times, and uses count up.
func (m *machine) repeat(count reg.GPVirtual, body func()) {
	loop := m.label("repeat")
	m.mark(loop)
	body()
	m.DECQ(count)
	m.JG(loop)
}

func (m *machine) unlessBetaIsZero(body func()) {
	skip := m.label("overwrite")
	m.CMPQ(m.param("beta"), U8(0))
	m.JE(skip)
	body()
	m.mark(skip)
}

// dotRows takes four rows at a time, which share each load of x.
func (m *machine) dotRows() {
	y, a, x, rows, depth := m.arg("y"), m.arg("a"), m.arg("x"), m.arg("rows"), m.param("depth")
	yStride, aStride := m.strideArg("yStride"), m.strideArg("aStride")
	alpha, beta := low(m.scalarArg("alpha")[0], 16), low(m.scalarArg("beta")[0], 16)
	for _, height := range []int{4, 1} {
		m.whileLeft(rows, height, func() {
			starts, sums := make([]reg.GPVirtual, height), make([]vector, height)
			for i := range height {
				starts[i], sums[i] = m.copyOf(a), m.zeros(2)
				m.ADDQ(aStride, a)
			}
			m.sweep(depth, 2, func() {
				xs := m.load(x)
				for i, start := range starts {
					m.into(sums[i][:len(xs)], "VFMADD231P?", m.load(start), xs)
				}
			})
			for _, sum := range sums {
				total := m.fold("VADDP?", sum)
				m.emit("VMULS?", alpha, total, total)
				m.unlessBetaIsZero(func() { m.emit("VFMADD231S?", Mem{Base: y}, beta, total) })
				m.emit("VMOVS?", total, Mem{Base: y})
				m.ADDQ(yStride, y)
			}
		})
	}
}

// addRows takes six rows at a time, which share each load and store of y.
func (m *machine) addRows() {
	times, sweep := m.mul, func(body func()) { m.sweep(m.param("n"), 2, body) }
	accumulate := func(sums, x, y vector) { m.into(sums, "VFMADD231P?", x, y) }
	if slices.Contains(integerTypes, m.element) {
		times, sweep = m.lowProduct, func(body func()) { m.sweepWhole(m.param("n"), 1, body) }
		accumulate = func(sums, x, y vector) { m.into(sums, "VPADD#", m.lowProduct(x, y), sums) }
	}
	y, alpha := m.arg("y"), m.scalarArg("alpha")
	for _, height := range []int{6, 1} {
		m.whileLeft(m.param("depth"), height, func() {
			starts, factors := make([]reg.GPVirtual, height), make([]vector, height)
			for i := range height {
				starts[i], factors[i] = m.arg("b"), times(alpha, m.op("VPBROADCAST#", vector{Mem{Base: m.arg("x")}}))
				m.ADDQ(m.strideArg("bStride"), m.param("b"))
				m.ADDQ(m.strideArg("xStride"), m.param("x"))
			}
			sweep(func() {
				sums := m.load(y)
				for i, start := range starts {
					accumulate(sums, m.load(start), factors[i])
				}
				m.store(y, sums)
			})
		})
	}
}

// whileLeft emits a loop that runs body for each step that fits in a counter.
func (m *machine) whileLeft(counter Op, step int, body func()) {
	loop, done := m.label("while"), m.label("done")
	m.mark(loop)
	m.CMPQ(counter, U8(step))
	m.JL(done)
	body()
	m.SUBQ(U8(step), counter)
	m.JMP(loop)
	m.mark(done)
}

// packPanels reads each row of src from end to end, which suits the prefetcher.
func (m *machine) packPanels() {
	rowBytes := m.tileRegisters() * m.bytes
	dst, src, srcStride, panelStride := m.arg("dst"), m.arg("src"), m.strideArg("srcStride"), m.arg("depth")
	m.IMUL3Q(U32(rowBytes), panelStride, panelStride)
	m.repeat(m.arg("depth"), func() {
		to, from := m.copyOf(dst), m.copyOf(src)
		m.repeat(m.arg("panels"), func() {
			for offset := 0; offset < rowBytes; offset += m.bytes {
				m.write(vector{Mem{Base: to, Disp: offset}}, m.op("VMOVUP?", vector{Mem{Base: from, Disp: offset}}), nil)
			}
			m.ADDQ(U32(rowBytes), from)
			m.ADDQ(panelStride, to)
		})
		m.ADDQ(U32(rowBytes), dst)
		m.ADDQ(srcStride, src)
	})
}

// correlate keeps a piece of dst in registers while every tap passes by. It does
// not fuse, and so gives the bits of its twin.
func (m *machine) correlate() {
	dst, stride := m.arg("dst"), m.strideArg("stride")
	m.sweep(m.arg("n"), 4, func() {
		sums, row, tap := m.load(dst), m.arg("x"), m.arg("taps")
		m.repeat(m.arg("rows"), func() {
			window := m.copyOf(row)
			m.repeat(m.arg("cols"), func() {
				m.into(sums, "VADDP?", m.mul(m.op("VBROADCASTS?", vector{Mem{Base: tap}}), m.load(window)), sums)
				m.ADDQ(U8(m.element.size), tap)
				m.ADDQ(U8(m.element.size), window)
			})
			m.ADDQ(stride, row)
		})
		m.store(dst, sums)
	})
}
