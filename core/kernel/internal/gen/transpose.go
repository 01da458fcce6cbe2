package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transposition describes a blockwise transpose, in square tiles of one
// register a side. The block is at least one tile each way; where it is not a
// whole number of them, the last tile overlaps the one before.
func (m *machine) transposition() {
	name := m.routine("transpose", "(dst pointer, dstStride int, src pointer, srcStride, rows, cols int)", func() {
		dstStride, srcStride := m.strideArg("dstStride"), m.strideArg("srcStride")
		m.tiles("rows", func(i reg.GPVirtual) {
			m.tiles("cols", func(j reg.GPVirtual) {
				from, tile := m.corner("src", j, srcStride, i), m.fresh(m.lanes(), m.bytes)
				for _, row := range tile {
					m.VMOVUPS(Mem{Base: from}, row)
					m.ADDQ(srcStride, from)
				}
				to := m.corner("dst", i, dstStride, j)
				for _, row := range m.transposed(tile) {
					m.VMOVUPS(row, Mem{Base: to})
					m.ADDQ(dstStride, to)
				}
			})
		})
	})
	m.install("t.setTranspose(%s, %d, %s)", m.element.name, m.lanes(), name)
}

// tiles emits a loop over the positions of tiles along the named extent.
func (m *machine) tiles(extent string, body func(position reg.GPVirtual)) {
	position, last, loop := m.GP64(), m.arg(extent), m.label(extent)
	m.XORL(position.As32(), position.As32())
	m.SUBQ(U8(m.lanes()), last)
	m.mark(loop)
	m.CMPQ(position, last)
	m.CMOVQGT(last, position)
	body(position)
	m.ADDQ(U8(m.lanes()), position)
	m.CMPQ(position, m.param(extent))
	m.JL(loop)
}

// corner returns the address of an element of the named matrix.
func (m *machine) corner(matrix string, row, stride, col reg.GPVirtual) reg.GPVirtual {
	address := m.copyOf(row)
	m.IMULQ(stride, address)
	m.ADDQ(m.param(matrix), address)
	m.LEAQ(Mem{Base: address, Index: col, Scale: uint8(m.element.size)}, address)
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
