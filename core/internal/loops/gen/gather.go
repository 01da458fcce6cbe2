package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gathering describes the copying of chosen rows. The processor cannot guess
// which come next, so each row prefetches one that is further down the list.
func (m *machine) gathering() {
	const lead = 8
	const signature = "(dst pointer, dstStride int, src pointer, srcStride, srcRows int, index pointer, rows, n int)"
	m.install("t.setGather(%s, %s)", m.element.name, m.routine("gatherRows", signature, func() {
		dst, index, rows, srcStride := m.arg("dst"), m.arg("index"), m.arg("rows"), m.strideArg("srcStride")
		row := func(entry reg.GPVirtual) reg.GPVirtual {
			address := m.copyOf(Mem{Base: entry})
			m.DECQ(address)
			m.CMPQ(address, m.param("srcRows"))
			m.CMOVQCC(m.copyOf(U32(0)), address)
			m.IMULQ(srcStride, address)
			m.ADDQ(m.param("src"), address)
			return address
		}
		m.repeat(rows, func() {
			later := m.GP64()
			m.LEAQ(Mem{Base: index, Disp: lead * long.size}, later)
			m.CMPQ(rows, U8(lead))
			m.CMOVQLE(index, later)
			from, ahead := row(index), row(later)
			m.sweep(m.param("n"), 1, func() {
				m.PREFETCHT0(m.places(ahead, m.element)[0])
				m.store(dst, m.load(from))
			})
			m.ADDQ(m.strideArg("dstStride"), dst)
			m.ADDQ(U8(long.size), index)
		})
	}))
}
