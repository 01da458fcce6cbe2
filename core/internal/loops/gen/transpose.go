package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transposition describes blockwise transposes, in square tiles of one register
// a side. Narrower types pass through the lanes of Float.
func (m *machine) transposition() {
	m.install("t.setTranspose(%s, %d, %s, %s)", m.element.name, m.lanes(), m.transposeWhole(m.element), m.transposeMasked())
	if m.element == float {
		for _, e := range []element{byte8, short} {
			m.install("t.setTranspose(%s, %d, %s, nil)", e.name, m.lanes(), m.transposeWhole(e))
		}
	}
}

const transposeSignature = "(dst pointer, dstStride int, src pointer, srcStride, rows, cols int)"

// transposeWhole emits the routine for a block of at least one tile each way.
// Where it is not a whole number of them, the last overlaps the one before.
func (m *machine) transposeWhole(e element) string {
	name, load := "transpose", "VMOVUPS"
	if e != m.element {
		name, load = "transpose"+e.name+"As", "VPMOVZX"+e.letter()+"D"
	}
	return m.routine(name, transposeSignature, func() {
		dstStride, srcStride := m.stride("dstStride", e), m.stride("srcStride", e)
		m.tiles("rows", true, func(i reg.GPVirtual) {
			m.tiles("cols", true, func(j reg.GPVirtual) {
				from, tile := m.corner("src", e, j, srcStride, i), m.fresh(m.lanes(), m.bytes)
				for _, row := range tile {
					m.emit(load, Mem{Base: from}, row)
					m.ADDQ(srcStride, from)
				}
				to := m.corner("dst", e, i, dstStride, j)
				for _, row := range m.transposed(tile) {
					m.storeLowBytes(vector{Mem{Base: to}}, m.element.size, e.size, vector{row})
					m.ADDQ(dstStride, to)
				}
			})
		})
	})
}

// transposeMasked emits the routine for a block of any size.
func (m *machine) transposeMasked() string {
	// left returns how many lanes of the tile at position lie within the extent.
	left := func(extent string, position reg.GPVirtual) reg.GPVirtual {
		count, most := m.arg(extent), m.copyOf(U32(m.lanes()))
		m.SUBQ(position, count)
		m.CMPQ(count, most)
		m.CMOVQGT(most, count)
		return count
	}
	// eachRow visits the first count registers of a tile.
	eachRow := func(tile vector, count, address, stride reg.GPVirtual, visit func(row, place vector)) {
		done := m.label("done")
		for i := range tile {
			visit(tile[i:i+1], vector{Mem{Base: address}})
			m.ADDQ(stride, address)
			m.CMPQ(count, U8(i+1))
			m.JE(done)
		}
		m.mark(done)
	}
	return m.routine("transposeMasked", transposeSignature, func() {
		dstStride, srcStride := m.strideArg("dstStride"), m.strideArg("srcStride")
		m.tiles("rows", false, func(i reg.GPVirtual) {
			m.tiles("cols", false, func(j reg.GPVirtual) {
				rows, cols, tile := left("rows", i), left("cols", j), m.zeros(m.lanes())
				only := m.firstLanes(rows)
				eachRow(tile, cols, m.corner("src", m.element, j, srcStride, i), srcStride, func(row, place vector) { m.read(row, place, only) })
				tile, only = m.transposed(tile), m.firstLanes(cols)
				eachRow(tile, rows, m.corner("dst", m.element, i, dstStride, j), dstStride, func(row, place vector) { m.write(place, row, only) })
			})
		})
	})
}

// tiles emits a loop over the positions of tiles along the named extent.
func (m *machine) tiles(extent string, overlap bool, body func(position reg.GPVirtual)) {
	position, loop := m.copyOf(U32(0)), m.label(extent)
	m.mark(loop)
	if overlap {
		last := m.arg(extent)
		m.SUBQ(U8(m.lanes()), last)
		m.CMPQ(position, last)
		m.CMOVQGT(last, position)
	}
	body(position)
	m.ADDQ(U8(m.lanes()), position)
	m.CMPQ(position, m.param(extent))
	m.JL(loop)
}

// corner returns the address of an element of the named matrix.
func (m *machine) corner(matrix string, e element, row, stride, col reg.GPVirtual) reg.GPVirtual {
	address := m.copyOf(row)
	m.IMULQ(stride, address)
	m.ADDQ(m.param(matrix), address)
	m.LEAQ(Mem{Base: address, Index: col, Scale: uint8(e.size)}, address)
	return address
}

// transposed exchanges ever larger pieces between pairs of rows: within the
// 16-byte parts of the registers first, and then those parts themselves.
func (m *machine) transposed(rows vector) vector {
	exchange := func(distance int, lower, upper func(x, y vector) vector) {
		for i := range rows {
			if i&distance == 0 {
				x, y := vector{rows[i]}, vector{rows[i+distance]}
				rows[i], rows[i+distance] = lower(x, y)[0], upper(x, y)[0]
			}
		}
	}
	shuffle := func(mnemonic string, order ...vector) func(x, y vector) vector {
		return func(x, y vector) vector { return m.op(mnemonic, append(order, y, x)...) }
	}
	perPart := 16 / m.element.size
	if m.element == float {
		exchange(1, shuffle("VSHUFPS", immediate(0x88)), shuffle("VSHUFPS", immediate(0xdd)))
		exchange(2, shuffle("VSHUFPS", immediate(0x88)), shuffle("VSHUFPS", immediate(0xdd)))
	} else {
		exchange(1, shuffle("VUNPCKLPD"), shuffle("VUNPCKHPD"))
	}
	if m.hasAVX512() {
		exchange(perPart, shuffle("VSHUFF32X4", immediate(0x88)), shuffle("VSHUFF32X4", immediate(0xdd)))
		exchange(2*perPart, shuffle("VSHUFF32X4", immediate(0x88)), shuffle("VSHUFF32X4", immediate(0xdd)))
	} else {
		exchange(perPart, shuffle("VPERM2F128", immediate(0x20)), shuffle("VPERM2F128", immediate(0x31)))
	}
	return rows
}
