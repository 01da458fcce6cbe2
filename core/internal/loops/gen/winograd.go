package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const transformSignature = "(dst, src, temp pointer, count, dstStride, dstRowStride, dstColStride, srcStride, srcRowStride, srcColStride int)"

// The points of Winograd's transforms; package loops has the matrices.
const (
	near = 5. / 8
	far  = 3. / 2
)

// algebra is what a transform needs of a processor, whose registers are V.
type algebra[V any] struct {
	add, sub  func(x, y V) V
	scale     func(c float64, x V) V
	fma, fnma func(c float64, x, z V) V // z + c*x, and z - c*x
}

// transform is the product of one matrix with a column, which it passes to put
// in order. It pairs the points that differ in sign, which halves the work.
type transform[V any] struct {
	name      string
	dst, src  int // sides
	constants []float64
	apply     func(k algebra[V], x []V, put func(V))
}

func transforms[V any]() []transform[V] {
	const a, b = near, far
	patch := func(k algebra[V], x []V, put func(V)) {
		outer := func(x []V) V { return k.fma(a*a*b*b, x[0], k.fnma(a*a+b*b, x[2], x[4])) }
		put(outer(x))
		for _, p := range [][2]float64{{a, b}, {b, a}} {
			even, odd := k.fnma(p[1]*p[1], x[2], x[4]), k.fnma(p[1]*p[1], x[1], x[3])
			put(k.fma(p[0], odd, even))
			put(k.fnma(p[0], odd, even))
		}
		put(outer(x[1:]))
	}
	evaluate := func(k algebra[V], x []V, put func(V)) {
		put(x[0])
		for _, p := range []float64{a, b} {
			even, odd := k.fma(p*p, x[2], x[0]), x[1]
			if len(x) > 3 {
				odd = k.fma(p*p, x[3], odd)
			}
			put(k.fma(p, odd, even))
			put(k.fnma(p, odd, even))
		}
		put(x[len(x)-1])
	}
	collect := func(side int) func(algebra[V], []V, func(V)) {
		return func(k algebra[V], x []V, put func(V)) {
			sumA, differenceA, sumB, differenceB := k.add(x[1], x[2]), k.sub(x[1], x[2]), k.add(x[3], x[4]), k.sub(x[3], x[4])
			put(k.add(x[0], k.add(sumA, sumB)))
			put(k.fma(a, differenceA, k.scale(b, differenceB)))
			if side == 3 {
				put(k.fma(a*a, sumA, k.fma(b*b, sumB, x[5])))
				return
			}
			put(k.fma(a*a, sumA, k.scale(b*b, sumB)))
			put(k.fma(a*a*a, differenceA, k.fma(b*b*b, differenceB, x[5])))
		}
	}
	powers := []float64{a, b, a * a, b * b, a * a * a, b * b * b}
	return []transform[V]{
		{"ToPatch", 6, 6, append(powers[:4:4], a*a+b*b, a*a*b*b), patch},
		{"ToFilter", 6, 3, powers[:4], evaluate},
		{"ToResponses", 6, 4, powers[:4], evaluate},
		{"FromFilter", 3, 6, powers[:4], collect(3)},
		{"FromResponses", 4, 6, powers, collect(4)},
	}
}

func (m *machine) winograd() {
	for _, t := range transforms[vector]() {
		m.install("%s.transforms[%s] = %s", m.element.slot(), t.name, m.routine(lowerFirst(t.name), transformSignature, func() { m.transform(t) }))
	}
}

// transform takes the columns of a square to temp, and the rows of that to dst.
func (m *machine) transform(t transform[vector]) {
	constants := map[float64]vector{}
	for _, c := range t.constants {
		constants[c] = m.op("VPBROADCAST#", vector{m.word(m.bitsOf(c))})
	}
	k := algebra[vector]{
		add: m.add, sub: m.sub,
		scale: func(c float64, x vector) vector { return m.mul(constants[c], x) },
		fma:   func(c float64, x, z vector) vector { return m.fma(x, constants[c], z) },
		fnma:  func(c float64, x, z vector) vector { return m.fnma(x, constants[c], z) },
	}
	panelBytes := m.tileRegisters() * m.bytes
	dstRowStride, dstColStride := m.strideArg("dstRowStride"), m.strideArg("dstColStride")
	srcRowStride, srcColStride := m.strideArg("srcRowStride"), m.strideArg("srcColStride")
	// eachLine emits a loop over some lines of a square and of temp, and in each
	// visits the registers of a panel.
	eachLine := func(lines int, square string, stride reg.GPVirtual, tempStride int, visit func(square, temp Mem)) {
		line, temp := m.arg(square), m.arg("temp")
		m.repeat(m.copyOf(U32(lines)), func() {
			for offset := 0; offset < panelBytes; offset += m.bytes {
				visit(Mem{Base: m.copyOf(line), Disp: offset}, Mem{Base: temp, Disp: offset})
			}
			m.ADDQ(stride, line)
			m.ADDQ(U32(tempStride), temp)
		})
	}
	m.repeat(m.arg("count"), func() {
		x := make([]vector, t.src)
		eachLine(t.src, "src", srcColStride, panelBytes, func(src, temp Mem) {
			for i := range x {
				x[i] = m.op("VMOVUP?", vector{src})
				m.ADDQ(srcRowStride, src.Base)
			}
			t.apply(k, x, func(v vector) {
				m.write(vector{temp}, v, nil)
				temp = temp.Offset(6 * panelBytes)
			})
		})
		eachLine(t.dst, "dst", dstRowStride, 6*panelBytes, func(dst, temp Mem) {
			for j := range x {
				x[j] = m.op("VMOVUP?", vector{temp.Offset(j * panelBytes)})
			}
			t.apply(k, x, func(v vector) {
				m.write(vector{dst}, v, nil)
				m.ADDQ(dstColStride, dst.Base)
			})
		})
		m.ADDQ(m.strideArg("dstStride"), m.param("dst"))
		m.ADDQ(m.strideArg("srcStride"), m.param("src"))
	})
}
