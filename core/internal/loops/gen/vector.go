package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vector is a value in an unrolled loop: one register for each copy of the
// body, or a single register that all copies share. An operation emits one
// instruction for each register, which interleaves the copies and hides their
// latency. Operations return new registers, and leave their operands alone.
type vector []Op

// mask is a vector of truth values: opmask registers in AVX-512, and lanes of
// all ones or all zeros in AVX2.
type mask vector

// predicate is the immediate operand of VCMPPS.
type predicate U8

const (
	equal           predicate = 0x00
	unordered       predicate = 0x03
	notEqual        predicate = 0x04 // true for NaN
	ordered         predicate = 0x07
	less            predicate = 0x11
	lessOrEqual     predicate = 0x12
	notLessOrEqual  predicate = 0x16 // true for NaN
	notAtLeast      predicate = 0x19 // true for NaN
	atLeast         predicate = 0x1d
	greater         predicate = 0x1e
	roundToEven     U8        = 8
	roundDown       U8        = 9
	roundUp         U8        = 10
	roundTowardZero U8        = 11
)

func (v vector) at(i int) Op { return v[i%len(v)] }

// sized returns a new vector register of at least the given bytes.
func (m *machine) sized(bytes int) reg.VecVirtual {
	switch bytes {
	case 64:
		return m.ZMM()
	case 32:
		return m.YMM()
	}
	return m.XMM()
}

// low returns the first bytes of a vector register, and never fewer than 16.
func low(register Op, bytes int) Op {
	switch r := register.(reg.Vec); bytes {
	case 64:
		return r.AsZ()
	case 32:
		return r.AsY()
	default:
		return r.AsX()
	}
}

func (m *machine) register() reg.VecVirtual { return m.sized(m.bytes) }

func (m *machine) maskRegister() Op {
	if m.hasAVX512() {
		return m.K()
	}
	return m.register()
}

func width(operands ...vector) (n int) {
	for _, v := range operands {
		n = max(n, len(v))
	}
	return n
}

// into emits an instruction whose last operand is dst. Operands are in the Go
// assembler's order, which is the reverse of Intel's.
func (m *machine) into(dst vector, mnemonic string, sources ...vector) vector {
	for i := range dst {
		var operands []Op
		for _, source := range sources {
			operands = append(operands, source.at(i))
		}
		m.emit(mnemonic, append(operands, dst[i])...)
	}
	return dst
}

// fresh returns n new registers of the given size.
func (m *machine) fresh(n, bytes int) vector {
	v := make(vector, n)
	for i := range v {
		v[i] = m.sized(bytes)
	}
	return v
}

// op is into, with new registers for the result.
func (m *machine) op(mnemonic string, sources ...vector) vector {
	return m.into(m.fresh(width(sources...), m.bytes), mnemonic, sources...)
}

// maskOp is op for an instruction that writes a mask.
func (m *machine) maskOp(mnemonic string, sources ...vector) mask {
	dst := make(vector, width(sources...))
	for i := range dst {
		dst[i] = m.maskRegister()
	}
	return mask(m.into(dst, mnemonic, sources...))
}

func immediate(n int) vector { return vector{U8(n)} }

// zeros returns n registers of zeros, which the caller may overwrite.
func (m *machine) zeros(n int) vector {
	v := m.fresh(n, m.bytes)
	return m.into(v, "VXORP?", v, v)
}

// copies returns x in n registers, which the caller may overwrite.
func (m *machine) copies(n int, x vector) vector { return m.into(m.fresh(n, m.bytes), "VMOVAP?", x) }

func (m *machine) add(x, y vector) vector { return m.op("VADDP?", y, x) }
func (m *machine) sub(x, y vector) vector { return m.op("VSUBP?", y, x) }
func (m *machine) mul(x, y vector) vector { return m.op("VMULP?", y, x) }
func (m *machine) div(x, y vector) vector { return m.op("VDIVP?", y, x) }
func (m *machine) and(x, y vector) vector { return m.op("VANDP?", y, x) }
func (m *machine) or(x, y vector) vector  { return m.op("VORP?", y, x) }
func (m *machine) xor(x, y vector) vector { return m.op("VXORP?", y, x) }
func (m *machine) sqrt(x vector) vector   { return m.op("VSQRTP?", x) }
func (m *machine) neg(x vector) vector    { return m.xor(x, m.signBit()) }
func (m *machine) abs(x vector) vector    { return m.op("VANDNP?", x, m.signBit()) }
func (m *machine) inv(x vector) vector    { return m.div(m.constant(1), x) }

func (m *machine) shiftLeft(x vector, bits int) vector  { return m.op("VPSLL#", immediate(bits), x) }
func (m *machine) shiftRight(x vector, bits int) vector { return m.op("VPSRL#", immediate(bits), x) }

// min is x < y ? x : y, and so is y where either is NaN. max is its like.
func (m *machine) min(x, y vector) vector { return m.op("VMINP?", y, x) }
func (m *machine) max(x, y vector) vector { return m.op("VMAXP?", y, x) }

func (m *machine) signBit() vector { return m.pattern(1 << (8*m.element.size - 1)) }

// withSignOf gives the sign of x to a magnitude.
func (m *machine) withSignOf(x, magnitude vector) vector {
	return m.or(magnitude, m.and(x, m.signBit()))
}

// fma is x*y + z with one rounding, and fnma is z - x*y.
func (m *machine) fma(x, y, z vector) vector {
	return m.into(m.copies(width(x, y, z), x), "VFMADD213P?", z, y)
}

func (m *machine) fnma(x, y, z vector) vector {
	return m.into(m.copies(width(x, y, z), x), "VFNMADD213P?", z, y)
}

func (m *machine) round(mode U8, x vector) vector {
	if m.hasAVX512() {
		return m.op("VRNDSCALEP?", vector{mode}, x)
	}
	return m.op("VROUNDP?", vector{mode}, x)
}

func (m *machine) compare(x vector, p predicate, y vector) mask {
	return m.maskOp("VCMPP?", vector{U8(p)}, y, x)
}

// choose is condition ? then : otherwise.
func (m *machine) choose(condition mask, then, otherwise vector) vector {
	if m.hasAVX512() {
		return m.op("VBLENDMP?", then, otherwise, vector(condition))
	}
	return m.op("VBLENDVP?", vector(condition), then, otherwise)
}

// where is condition ? x : 0.
func (m *machine) where(condition mask, x vector) vector {
	if m.hasAVX512() {
		return m.op("VMOVAP?_Z", x, vector(condition))
	}
	return m.and(vector(condition), x)
}

func (m *machine) both(p, q mask) mask {
	if m.hasAVX512() {
		return m.maskOp("KANDW", vector(p), vector(q))
	}
	return mask(m.and(vector(p), vector(q)))
}

// bits returns a general register with one bit for each lane of a mask register.
func (m *machine) bits(maskRegister Op) reg.GPVirtual {
	r := m.GP64()
	if m.hasAVX512() {
		m.KMOVW(maskRegister, r.As32())
	} else {
		m.emit("VMOVMSKP?", maskRegister, r.As32())
	}
	return r
}

// fold combines all lanes of all registers of v by an instruction such as
// VADDP?, and returns a 16-byte register whose first lane is the result.
func (m *machine) fold(mnemonic string, v vector) Op {
	for len(v) > 1 {
		v = m.op(mnemonic, v[:len(v)/2], v[len(v)/2:])
	}
	total := v[0]
	for bytes := m.bytes / 2; bytes >= m.element.size; bytes /= 2 {
		upper := m.sized(bytes)
		switch bytes {
		case 32:
			m.VEXTRACTF64X4(U8(1), total, upper)
		case 16:
			m.VEXTRACTF128(U8(1), total, upper)
		default:
			m.VPSRLDQ(U8(bytes), total, upper)
		}
		m.emit(mnemonic, low(total, bytes), upper, upper)
		total = upper
	}
	return total
}
