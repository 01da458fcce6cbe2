package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	multiplyAtSignature = "(c, a, b, offsets pointer, rows, cols, depth, cStride, aStride, add int)"
	greatestAtSignature = "(best, winners, b, offsets pointer, cols, depth int)"
	stageSignature      = "(dst, src pointer, planes, rows, cols, dstPlaneStride, dstRowStride, srcPlaneStride, srcRowStride, step int, padding Value)"
	finishSignature     = "(dst, src, bias pointer, planes, rows, cols, dstPlaneStride, srcPlaneStride, srcRowStride int, slope, low, high Value)"
)

// planes describes the stencil loops that do little but move rows.
func (m *machine) planes() {
	put := func(place, v vector) { m.write(place, v, nil) }
	m.install("%s.stage = [2]stager{%s, %s}", m.element.slot(),
		m.routine("stage", stageSignature, func() { m.stage(1, put) }), m.routine("stageEvens", stageSignature, func() { m.stage(2, put) }))
	m.setField("unstage", stageSignature, func() { m.stage(1, func(place, v vector) { put(place, m.add(v, place)) }) })
	m.setField("finish", finishSignature, m.finish)
	m.setField("greatestAt", greatestAtSignature, m.greatestAt)
	if m.element == float {
		m.install("t.prefetch = %s", m.routine("prefetch", "(x pointer, bytesApart, count int)", func() {
			x, step := m.arg("x"), m.arg("bytesApart")
			m.repeat(m.arg("count"), func() {
				m.PREFETCHT1(Mem{Base: x})
				m.ADDQ(step, x)
			})
		}))
	}
}

// tileWidths returns the registers in a row of each tile of multiplyAt, widest
// first. A low tile is wide, so that enough sums hide the latency of each.
func tileWidths(height, registers int) []int {
	if height == 1 {
		return []int{8, 4, 3, 2, 1}
	}
	return []int{4, 3, 2, 1}[max(4-(registers-1)/(height+1), 0):]
}

// multiplyAt walks c as multiply does, but rounds its width up to whole registers.
func (m *machine) multiplyAt() {
	a, cStride, aStride, rows := m.param("a"), m.strideArg("cStride"), m.strideArg("aStride"), m.param("rows")
	for height := tileRows; height > 0; height-- {
		m.whileLeft(rows, height, func() {
			c, b, cols := m.arg("c"), m.arg("b"), m.arg("cols")
			m.ADDQ(U8(m.lanes()-1), cols)
			// Weights come from memory. Each tile asks for two rows of those that the next strip needs.
			ahead := m.copyOf(U32(0))
			m.advance(ahead, aStride, tileRows)
			for _, width := range tileWidths(height, m.bytes/2) {
				wider, done := m.label("tile"), m.label("done")
				m.mark(wider)
				m.CMPQ(cols, U32(width*m.lanes()))
				m.JL(done)
				m.tileAt(c, cStride, aStride, ahead, b, height, width)
				m.ADDQ(aStride, ahead)
				m.ADDQ(U32(width*m.bytes), c)
				m.ADDQ(U32(width*m.bytes), b)
				m.SUBQ(U32(width*m.lanes()), cols)
				m.JMP(wider)
				m.mark(done)
			}
			m.advance(a, aStride, height)
			m.advance(m.param("c"), cStride, height)
		})
	}
}

// across returns the places of count registers that follow one another from start.
func (m *machine) across(start Mem, count int) vector {
	v := make(vector, count)
	for j := range v {
		v[j] = start.Offset(j * m.bytes)
	}
	return v
}

// eachOffset emits loops over the offsets, and gives body the row of b at each of the next few.
func (m *machine) eachOffset(b reg.GPVirtual, unroll int, body func(row func(step int) Mem, steps int)) {
	next := m.arg("offsets")
	m.unrolled(m.arg("depth"), unroll, func(steps int) {
		body(func(step int) Mem {
			return Mem{Base: b, Index: m.copyOf(Mem{Base: next, Disp: 8 * step}), Scale: uint8(m.element.size)}
		}, steps)
		m.ADDQ(U8(8*steps), next)
	})
}

func (m *machine) tileAt(c, cStride, aStride, ahead, b reg.GPVirtual, height, width int) {
	sums, a := m.zeros(height*width), []reg.GPVirtual{m.arg("a")}
	if height > 3 {
		a = append(a, m.arg("a"))
		m.advance(a[1], aStride, 3)
	}
	unroll := 1
	switch height {
	case tileRows:
		unroll = tileSteps
	case 1:
		unroll = 3 // a row of the usual depthwise kernel
	}
	m.eachOffset(b, unroll, func(row func(int) Mem, steps int) {
		for step := range steps {
			rowOfB := m.across(row(step), width)
			if height > 1 {
				rowOfB = m.op("VMOVUP?", rowOfB)
			}
			for i := range height {
				m.into(sums[i*width:][:width], "VFMADD231P?", rowOfB, m.op("VBROADCASTS?", m.elementOfA(a, aStride, i, step)))
			}
		}
		for _, rows := range a {
			if steps == tileSteps {
				m.PREFETCHT0(Mem{Base: rows, Index: ahead, Scale: 1})
			}
			m.ADDQ(U8(steps*m.element.size), rows)
		}
	})
	eachRow := func(visit func(sums, places vector)) {
		row := m.copyOf(c)
		for sums := range slices.Chunk(sums, width) {
			visit(sums, m.across(Mem{Base: row}, width))
			m.ADDQ(cStride, row)
		}
	}
	overwrite := m.label("overwrite")
	m.CMPQ(m.param("add"), U8(0))
	m.JE(overwrite)
	eachRow(func(sums, places vector) { m.into(sums, "VADDP?", places, sums) })
	m.mark(overwrite)
	eachRow(func(sums, places vector) { m.write(places, sums, nil) })
}

// greatestAt takes two registers at a time.
func (m *machine) greatestAt() {
	const width = 2
	best, winners, b, cols, loop := m.arg("best"), m.arg("winners"), m.arg("b"), m.arg("cols"), m.label("cols")
	m.mark(loop)
	most, winner, tap := m.copies(width, m.constant(math.Inf(-1))), m.copies(width, m.constant(-1)), m.zeros(1)
	one := m.constant(1)
	m.eachOffset(b, 1, func(row func(int) Mem, _ int) {
		v := m.op("VMOVUP?", m.across(row(0), width))
		m.into(winner, "VBLENDVP?", vector(m.compare(v, greater, most)), tap, winner)
		m.into(most, "VMAXP?", most, v)
		m.into(tap, "VADDP?", one, tap)
	})
	m.write(m.across(Mem{Base: best}, width), most, nil)
	m.write(m.across(Mem{Base: winners}, width), winner, nil)
	for _, run := range []reg.GPVirtual{best, winners, b} {
		m.ADDQ(U8(width*m.bytes), run)
	}
	m.SUBQ(U8(width*m.lanes()), cols)
	m.JG(loop)
}

// eachPlane emits a loop over the planes, and gives body their addresses to use up.
func (m *machine) eachPlane(body func(dst, src reg.GPVirtual)) {
	loop := m.label("plane")
	m.mark(loop)
	body(m.arg("dst"), m.arg("src"))
	m.ADDQ(m.strideArg("dstPlaneStride"), m.param("dst"))
	m.ADDQ(m.strideArg("srcPlaneStride"), m.param("src"))
	m.DECQ(m.param("planes"))
	m.JG(loop)
}

// eachButLast emits the loops over the registers that come before the one at
// last. body takes count of them, from an offset in bytes.
func (m *machine) eachButLast(last reg.GPVirtual, body func(offset reg.GPVirtual, count int)) {
	const unroll = 4
	offset, bound := m.copyOf(U32(0)), m.GP64()
	for _, count := range []int{unroll, 1} {
		loop, done := m.label("loop"), m.label("done")
		m.LEAQ(Mem{Base: last, Disp: -count * m.bytes}, bound)
		m.CMPQ(offset, bound)
		m.JG(done)
		m.mark(loop)
		body(offset, count)
		m.ADDQ(U32(count*m.bytes), offset)
		m.CMPQ(offset, bound)
		m.JLE(loop)
		m.mark(done)
	}
}

// lastRegister returns the offset, in bytes, of the last register of a row, and
// how many of its lanes the row fills.
func (m *machine) lastRegister() (offset, lanes reg.GPVirtual) {
	offset, lanes = m.strideArg("cols"), m.arg("cols")
	m.DECQ(offset)
	m.ANDQ(I8(-m.bytes), offset)
	m.DECQ(lanes)
	m.ANDQ(U8(m.lanes()-1), lanes)
	m.INCQ(lanes)
	return offset, lanes
}

// stage masks the last load of each row, but no store: those are slow on AMD's processors.
func (m *machine) stage(step int, put func(place, v vector)) {
	last, lanes := m.lastRegister()
	kept := m.firstLanes(lanes)
	padding := m.op("VANDNP?", m.scalarArg("padding"), vector(kept))
	masks := []mask{kept}
	if step == 2 {
		// The last lane comes from element 2*lanes-2, and the row may end there.
		lower, upper, most := m.GP64(), m.GP64(), m.copyOf(U32(m.lanes()))
		m.LEAQ(Mem{Base: lanes, Index: lanes, Scale: 1, Disp: -1}, lower)
		m.MOVQ(lower, upper)
		m.CMPQ(lower, most)
		m.CMOVQGT(most, lower)
		m.SUBQ(lower, upper)
		masks = []mask{m.firstLanes(lower), m.firstLanes(upper)}
	}
	take := func(start Mem, masks []mask) vector {
		parts := m.fresh(step, m.bytes)
		for i, place := range m.across(start, step) {
			m.read(parts[i:i+1], vector{place}, masks[i])
		}
		if step == 1 {
			return parts
		}
		evens := m.op("VSHUFP?", immediate(byPrecision(m.element, 0x88, 0)), parts[1:], parts[:1])
		return m.op("VPERMPD", immediate(0xd8), evens)
	}
	dstRowStride, srcRowStride := m.strideArg("dstRowStride"), m.strideArg("srcRowStride")
	m.eachPlane(func(dst, src reg.GPVirtual) {
		m.repeat(m.arg("rows"), func() {
			m.eachButLast(last, func(offset reg.GPVirtual, count int) {
				for i, place := range m.across(Mem{Base: dst, Index: offset, Scale: 1}, count) {
					put(vector{place}, take(Mem{Base: src, Index: offset, Scale: uint8(step), Disp: i * step * m.bytes}, make([]mask, step)))
				}
			})
			put(vector{Mem{Base: dst, Index: last, Scale: 1}}, m.or(take(Mem{Base: src, Index: last, Scale: uint8(step)}, masks), padding))
			m.ADDQ(dstRowStride, dst)
			m.ADDQ(srcRowStride, src)
		})
	})
}

// finish has a shorter loop for a slope of 1, which is the usual one.
func (m *machine) finish() {
	leaky, done := m.label("leaky"), m.label("done")
	m.CMPQ(m.copyOf(U64(m.bitsOf(1))), m.param("slope"))
	m.JNE(leaky)
	m.finishWith(func(v vector) vector { return v })
	m.JMP(done)
	m.mark(leaky)
	slope := m.scalarArg("slope")
	m.finishWith(func(v vector) vector { return m.choose(mask(v), m.mul(v, slope), v) })
	m.mark(done)
}

// finishWith lets the last store of a row run over into the next, which is written
// later. Only one that would leave the plane is masked.
func (m *machine) finishWith(leak func(v vector) vector) {
	low, high := m.scalarArg("low"), m.scalarArg("high")
	last, lanes := m.lastRegister()
	kept := m.firstLanes(lanes)
	biases, rowBytes, srcRowStride := m.arg("bias"), m.strideArg("cols"), m.strideArg("srcRowStride")
	m.eachPlane(func(dst, src reg.GPVirtual) {
		bias, limit := m.op("VBROADCASTS?", vector{Mem{Base: biases}}), m.arg("rows")
		m.ADDQ(U8(m.element.size), biases)
		m.IMULQ(rowBytes, limit)
		m.LEAQ(Mem{Base: dst, Index: limit, Scale: 1, Disp: -m.bytes}, limit)
		m.SUBQ(last, limit)
		value := func(offset reg.GPVirtual, count int) vector {
			return m.min(high, m.max(low, leak(m.add(bias, m.across(Mem{Base: src, Index: offset, Scale: 1}, count)))))
		}
		m.repeat(m.arg("rows"), func() {
			m.eachButLast(last, func(offset reg.GPVirtual, count int) {
				m.write(m.across(Mem{Base: dst, Index: offset, Scale: 1}, count), value(offset, count), nil)
			})
			v, place, masked, done := value(last, 1), vector{Mem{Base: dst, Index: last, Scale: 1}}, m.label("masked"), m.label("done")
			m.CMPQ(dst, limit)
			m.JHI(masked)
			m.write(place, v, nil)
			m.JMP(done)
			m.mark(masked)
			m.write(place, v, kept)
			m.mark(done)
			m.ADDQ(rowBytes, dst)
			m.ADDQ(srcRowStride, src)
		})
	})
}
