package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
)

// neonMacros encodes what Go's assembler lacks. Each macro takes the size bit
// (0 for Float, 1 for Double) and the numbers of three vector registers.
const neonMacros = `#include "textflag.h"

#define VECTOR(opcode, size, m, n, d) WORD $((opcode) | (size)<<22 | (m)<<16 | (n)<<5 | (d))

#define VADDF(size, m, n, d) VECTOR(0x4e20d400, size, m, n, d)   // d = n + m
#define VSUBF(size, m, n, d) VECTOR(0x4ea0d400, size, m, n, d)   // d = n - m
#define VMULF(size, m, n, d) VECTOR(0x6e20dc00, size, m, n, d)   // d = n * m
#define VDIVF(size, m, n, d) VECTOR(0x6e20fc00, size, m, n, d)   // d = n / m
#define VPAIRF(size, m, n, d) VECTOR(0x6e20d400, size, m, n, d)  // d = sums of the pairs in n, m
#define VFMAF(size, m, n, d) VECTOR(0x4e20cc00, size, m, n, d)   // d += n * m
#define VFMSF(size, m, n, d) VECTOR(0x4ea0cc00, size, m, n, d)   // d -= n * m
#define VFMA0F(size, m, n, d) VECTOR(0x4f801000, size, m, n, d)  // d += n * m[0]
`

const neonBytes = 16

// neon prints arm64 code for one element type. Registers are chosen by hand.
type neon struct {
	*goFile
	text    *bytes.Buffer
	element element

	signature *gotypes.Signature
	labels    int
}

func generateNEON(dir string) error {
	f, text := &goFile{part: "NEON", set: "NEON"}, bytes.NewBufferString(neonMacros)
	for _, e := range floatingTypes {
		m := &neon{goFile: f, text: text, element: e}
		m.elementwise()
		m.dot()
		m.products()
		m.stencils()
	}
	return f.write(dir, "arm64", text.Bytes())
}

func (m *neon) lanes() int { return neonBytes / m.element.size }

// emit adds an instruction. As for x86, ? stands for S or D.
func (m *neon) emit(format string, args ...any) {
	fmt.Fprintf(m.text, "\t"+strings.ReplaceAll(format, "?", byPrecision(m.element, "S", "D"))+"\n", args...)
}

// vector emits one of neonMacros, with operands in the order that it reads in.
func (m *neon) vector(macro string, dst, x, y int) {
	m.emit("%s(%d, %d, %d, %d)", macro, m.element.size/8, y, x, dst)
}

func (m *neon) zero(register int) { m.emit("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", register) }

func (m *neon) label(purpose string) string {
	m.labels++
	return fmt.Sprint(purpose, m.labels)
}

func (m *neon) mark(label string) { fmt.Fprintf(m.text, "\n%s:\n", label) }

// routine emits a function with the given Go signature, and returns its name.
func (m *neon) routine(name, signature string, body func()) string {
	name = m.declare(name, m.element, signature)
	parsed, err := gotypes.ParseSignature(plainSignature(signature))
	if err != nil {
		panic(err)
	}
	m.signature, m.labels = parsed, 0
	fmt.Fprintf(m.text, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", name, signature, parsed.Bytes())
	body()
	m.emit("RET")
	return name
}

func (m *neon) param(name string) string { return place(m.signature.Params().Lookup(name)).Asm() }
func (m *neon) result() string           { return place(m.signature.Results().At(0)).Asm() }

// args loads parameters into R0, R1 and so on. One whose name ends in Stride
// counts elements, and becomes a count of bytes.
func (m *neon) args(names ...string) {
	for i, name := range names {
		m.emit("MOVD %s, R%d", m.param(name), i)
		if strings.HasSuffix(name, "Stride") {
			m.emit("LSL $%d, R%d", byPrecision(m.element, 2, 3), i)
		}
	}
}

// scalarArg loads a Value parameter into every lane of a register.
func (m *neon) scalarArg(name string, register int) {
	m.emit("FMOVD %s, F%d", m.param(name), register)
	m.emit("VDUP V%d.?[0], V%[1]d.?%d", register, m.lanes())
}

// span is how much of a run one step takes: whole registers or, since NEON has
// no masks, one element. Loading one clears the other lanes, so the arithmetic
// is the same for both.
type span struct {
	registers, bytes int // bytes is of each register
	move             string
}

// spans returns the given counts of registers, and then one element.
func (m *neon) spans(registers ...int) (all []span) {
	for _, count := range registers {
		all = append(all, span{count, neonBytes, "FMOVQ"})
	}
	return append(all, span{1, m.element.size, "FMOV" + byPrecision(m.element, "S", "D")})
}

func (m *neon) elements(s span) int { return s.registers * s.bytes / m.element.size }

// take loads a span into the registers from first on, and moves past it.
func (m *neon) take(s span, from, first int) {
	for i := range s.registers {
		m.emit("%s %d(R%d), F%d", s.move, i*s.bytes, from, first+i)
	}
	m.emit("ADD $%d, R%d", s.registers*s.bytes, from)
}

// put is the reverse of take.
func (m *neon) put(s span, to, first int) {
	for i := range s.registers {
		m.emit("%s F%d, %d(R%d)", s.move, first+i, i*s.bytes, to)
	}
	m.emit("ADD $%d, R%d", s.registers*s.bytes, to)
}

// while emits a loop that runs body for each step that fits in a counter.
func (m *neon) while(counter, step int, body func()) {
	loop, test := m.label("loop"), m.label("test")
	m.emit("B %s", test)
	m.mark(loop)
	body()
	m.emit("SUB $%d, R%d", step, counter)
	m.mark(test)
	m.emit("CMP $%d, R%d", step, counter)
	m.emit("BGE %s", loop)
}

// sweep runs body over as many elements as a counter holds, and uses it up.
func (m *neon) sweep(counter, unroll int, body func(s span)) {
	for _, s := range m.spans(unroll, 1) {
		m.while(counter, m.elements(s), func() { body(s) })
	}
}

// fold leaves the sum of all lanes of count registers in the first of them.
func (m *neon) fold(first, count int) {
	for ; count > 1; count /= 2 {
		for i := range count / 2 {
			m.vector("VADDF", first+i, first+i, first+i+count/2)
		}
	}
	for lanes := m.lanes(); lanes > 1; lanes /= 2 {
		m.vector("VPAIRF", first, first, first)
	}
}

// The vector registers of the element-wise loops and of dot.
const (
	neonX      = 0
	neonY      = 4
	neonTotals = 8
	neonScalar = 31
)

func (m *neon) elementwise() {
	for _, op := range []string{"Add", "Sub", "Mul", "Div"} {
		macro := "V" + strings.ToUpper(op) + "F"
		m.loop(op, true, func(x, y int) { m.vector(macro, x, x, y) })
		m.loop(op+"Scalar", false, func(x, _ int) { m.vector(macro, x, x, neonScalar) })
	}
	m.loop("AddScaled", true, func(x, y int) {
		m.vector("VMULF", y, y, neonScalar)
		m.vector("VADDF", x, x, y)
	})
}

// loop emits the Loop of an Op, whose formula leaves its result in x.
func (m *neon) loop(op string, readsY bool, formula func(x, y int)) {
	name := m.routine(lowerFirst(op), loopSignature, func() {
		const dst, x, y, n = 0, 1, 2, 3
		m.args("dst", "x", "y", "n")
		m.scalarArg("a", neonScalar)
		m.sweep(n, 4, func(s span) {
			m.take(s, x, neonX)
			if readsY {
				m.take(s, y, neonY)
			}
			for i := range s.registers {
				formula(neonX+i, neonY+i)
			}
			m.put(s, dst, neonX)
		})
		m.emit("MOVD $1, R0")
		m.emit("MOVB R0, %s", m.result())
	})
	m.install("%s.loops[Op%s] = %s", m.element.slot(), op, name)
}

func (m *neon) dot() {
	name := m.routine("dot", dotSignature, func() {
		const x, y, n = 0, 1, 2
		m.args("x", "y", "n")
		for i := range accumulators {
			m.zero(neonTotals + i)
		}
		m.sweep(n, accumulators, func(s span) {
			m.take(s, x, neonX)
			m.take(s, y, neonY)
			for i := range s.registers {
				m.vector("VFMAF", neonTotals+i, neonX+i, neonY+i)
			}
		})
		m.fold(neonTotals, accumulators)
		if m.element == float {
			m.emit("FCVTSD F%d, F%[1]d", neonTotals)
		}
		m.emit("FMOVD F%d, %s", neonTotals, m.result())
	})
	m.install("t.setDot(%s, %s)", m.element.name, name)
}
