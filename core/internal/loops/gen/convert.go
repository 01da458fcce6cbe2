package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// conversions describes the loops between m's element type and the others.
// They take whole vectors, and leave the rest to their twins.
func (m *machine) conversions() {
	others := []element{byte8, char, short, int32s, byPrecision(m.element, half, float)}
	if m.hasAVX512() {
		others = append(others, long)
	}
	for _, other := range others {
		m.conversion(m.element, other, lowerFirst(other.name)+"To", func(dst, src reg.Register) {
			m.store(dst, m.loadConverted(src, other))
		})
		m.conversion(other, m.element, lowerFirst(other.name)+"From", func(dst, src reg.Register) {
			m.storeConverted(dst, other, m.load(src))
		})
	}
}

func (m *machine) conversion(to, from element, name string, body func(dst, src reg.Register)) {
	name = m.routine(name, "(dst, src pointer, n int)", func() {
		dst, src := m.arg("dst"), m.arg("src")
		m.sweepWhole(m.arg("n"), 1, func() { body(dst, src) })
	})
	m.install("t.setPartialConversion(%s, %s, %d, %s)", to.name, from.name, m.lanes(), name)
}

func (m *machine) loadConverted(run reg.Register, e element) vector {
	from := m.places(run, e)
	switch e {
	case half:
		return m.op("VCVTPH2PS", from)
	case float:
		return m.loadWide(run, e)
	case long:
		if m.element == float {
			first := m.into(m.fresh(1, 32), "VCVTQQ2PS", from)
			second := m.into(m.fresh(1, 32), "VCVTQQ2PS", vector{from[0].(Mem).Offset(64)})
			return m.op("VINSERTF32X8", immediate(1), second, vector{low(first[0], 64)})
		}
		return m.op("VCVTQQ2PD", from)
	}
	if extend, ok := map[element]string{byte8: "VPMOVZXBD", char: "VPMOVSXBD", short: "VPMOVSXWD"}[e]; ok {
		from = m.into(m.fresh(1, 4*m.lanes()), extend, from)
	}
	return m.op("VCVTDQ2P?", from)
}

func (m *machine) storeConverted(run reg.Register, e element, v vector) {
	to := m.places(run, e)
	switch {
	case e == half:
		m.into(to, "VCVTPS2PH", immediate(0), v)
	case e == float:
		m.storeNarrow(run, e, v)
	case e == long && m.element == float:
		second := m.into(m.fresh(1, 32), "VEXTRACTF32X8", immediate(1), v)
		to = append(to, to[0].(Mem).Offset(64))
		m.write(to, m.op("VCVTTPS2QQ", vector{low(v[0], 32), second[0]}), nil)
	case e == long:
		m.write(to, m.op("VCVTTPD2QQ", v), nil)
	case m.element == float:
		m.storeLowBytes(to, 4, e.size, m.op("VCVTTPS2DQ", v))
	default:
		m.storeLowBytes(to, 4, e.size, m.narrowed("VCVTTPD2DQ", v))
	}
}

// storeLowBytes stores the first size bytes of each integer in v, with no gaps.
// The integers are from bytes wide, which in AVX-512 is always 4.
func (m *machine) storeLowBytes(to vector, from, size int, v vector) {
	switch {
	case size == from:
		m.into(to, "VMOVUPS", v)
	case m.hasAVX512():
		m.into(to, map[int]string{1: "VPMOVDB", 2: "VPMOVDW"}[size], v)
	default:
		kept, halves := 16/from*size, vector{low(v[0], 16)}
		if from*m.lanes() > 16 {
			halves = append(halves, m.into(m.fresh(1, 16), "VEXTRACTF128", immediate(1), v)...)
			to = append(to, to[0].(Mem).Offset(kept))
		}
		var picks uint64
		for i := range kept {
			picks |= uint64(i/size*from+i%size) << (8 * i)
		}
		order := m.table(fmt.Sprintf("low%dOf%d", size, from), picks, 0)
		m.storeFirst(to, m.into(m.fresh(len(halves), 16), "VPSHUFB", vector{order}, halves), kept)
	}
}
