package main

import (
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type instructionSet struct {
	name  string
	bytes int // in a vector register
	spare int // registers that may hold constants for a whole routine
}

var (
	avx2   = instructionSet{name: "AVX2", bytes: 32, spare: 2}
	avx512 = instructionSet{name: "AVX512", bytes: 64, spare: 14}
)

// element is an element type.
type element struct {
	name string
	size int
}

var (
	byte8  = element{"Byte", 1}
	char   = element{"Char", 1}
	short  = element{"Short", 2}
	int32s = element{"Int", 4}
	long   = element{"Long", 8}
	float  = element{"Float", 4}
	double = element{"Double", 8}
	half   = element{"Half", 2}
)

var (
	floatingTypes = []element{float, double}
	integerTypes  = []element{byte8, char, short, int32s, long}
)

// letter is how the names of integer instructions give the size of e.
func (e element) letter() string { return map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}[e.size] }

// slot returns the Go expression for the loops of e.
func (e element) slot() string { return "t.types[" + e.name + "]" }

// byPrecision returns the first value for Float, and the second for Double.
func byPrecision[T any](e element, forFloat, forDouble T) T {
	if e.size == 4 {
		return forFloat
	}
	return forDouble
}

// unit is the assembly file of one instruction set.
type unit struct {
	*build.Context
	instructionSet
	goFile
	data map[string]Mem
}

// machine emits vector code for one element type and one instruction set.
type machine struct {
	*unit
	element element

	labels  int
	hoisted []hoistedConstant
	step    step
}

type hoistedConstant struct {
	bits     uint64
	register reg.VecVirtual
}

func (m *machine) lanes() int { return m.bytes / m.element.size }

func (m *machine) hasAVX512() bool { return m.instructionSet == avx512 }

// routine emits a function with the given Go signature, and returns its name.
func (m *machine) routine(name, signature string, body func()) string {
	name = m.declare(name, m.element, signature)
	m.Function(name)
	m.Attributes(attr.NOSPLIT)
	m.SignatureExpr(plainSignature(signature))
	m.labels, m.hoisted = 0, nil

	// Which constants the body wants is known only after it, so the code
	// that loads them comes last and runs first.
	m.JMP(LabelRef("constants"))
	m.Label("start")
	element := m.element
	body()
	m.VZEROUPPER()
	m.RET()
	m.Label("constants")
	for _, c := range m.hoisted {
		m.emit("VPBROADCAST#", m.word(c.bits), c.register)
	}
	m.JMP(LabelRef("start"))
	m.element, m.step = element, step{}
	return name
}

// emit adds an instruction. In its mnemonic, ? stands for S or D as in VADDPS
// and VADDPD, and # for B, W, D or Q as in VPADDB and VPADDQ.
func (m *machine) emit(mnemonic string, operands ...Op) {
	mnemonic = strings.ReplaceAll(mnemonic, "?", byPrecision(m.element, "S", "D"))
	mnemonic = strings.ReplaceAll(mnemonic, "#", m.element.letter())
	args := make([]reflect.Value, len(operands))
	for i, operand := range operands {
		args[i] = reflect.ValueOf(operand)
	}
	method := reflect.ValueOf(m.Context).MethodByName(mnemonic)
	if !method.IsValid() {
		panic("no instruction " + mnemonic)
	}
	method.Call(args)
}

// label returns a name that is new in this routine.
func (m *machine) label(purpose string) LabelRef {
	m.labels++
	return LabelRef(fmt.Sprint(purpose, m.labels))
}

func (m *machine) mark(l LabelRef) { m.Label(string(l)) }

// param returns the place of a parameter on the stack.
func (m *machine) param(name string) Mem { return place(m.Param(name)) }

// result returns the place of the routine's result.
func (m *machine) result() Mem { return place(m.ReturnIndex(0)) }

// plainSignature replaces the types of package loops, which avo cannot see.
func plainSignature(signature string) string {
	return "func" + strings.NewReplacer("pointer", "*byte", "Value", "uint64").Replace(signature)
}

func place(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// copyOf returns a new general register that holds the word at source.
func (m *machine) copyOf(source Op) reg.GPVirtual {
	r := m.GP64()
	m.MOVQ(source, r)
	return r
}

// arg returns a new register that holds a pointer or integer parameter.
func (m *machine) arg(name string) reg.GPVirtual { return m.copyOf(m.param(name)) }

// strideArg returns a parameter that counts elements, as a count of bytes.
func (m *machine) strideArg(name string) reg.GPVirtual { return m.stride(name, m.element) }

// stride is strideArg for elements of type e.
func (m *machine) stride(name string, e element) reg.GPVirtual {
	r := m.arg(name)
	m.SHLQ(U8(bits.TrailingZeros(uint(e.size))), r)
	return r
}

// scalarArg returns a Value parameter in every lane.
func (m *machine) scalarArg(name string) vector { return m.broadcastArg(m.fresh(1, m.bytes), name) }

// broadcastArg is scalarArg into a given register. It loads the whole word,
// since go vet objects to reading half a parameter.
func (m *machine) broadcastArg(dst vector, name string) vector {
	word := low(dst[0], 16)
	m.VMOVQ(m.param(name), word)
	return m.into(dst, "VPBROADCAST#", vector{word})
}

// table returns read-only words, shared by all routines that ask for the name.
func (u *unit) table(name string, words ...uint64) Mem {
	if _, ok := u.data[name]; !ok {
		if u.data == nil {
			u.data = map[string]Mem{}
		}
		u.data[name] = u.StaticGlobal(name)
		u.DataAttributes(attr.RODATA | attr.NOPTR)
		for _, word := range words {
			u.AppendDatum(U64(word))
		}
	}
	return u.data[name]
}

func (u *unit) word(bits uint64) Mem { return u.table(fmt.Sprintf("x%x", bits), bits) }

// bitsOf returns the encoding of x as an element.
func (e element) bitsOf(x float64) uint64 {
	return byPrecision(e, uint64(math.Float32bits(float32(x))), math.Float64bits(x))
}

func (m *machine) bitsOf(x float64) uint64 { return m.element.bitsOf(x) }

// constant returns x in every lane.
func (m *machine) constant(x float64) vector { return m.pattern(m.bitsOf(x)) }

// pattern returns the same bits in every lane. The first few patterns of a
// routine stay in registers, and the rest are loaded at each use.
func (m *machine) pattern(bits uint64) vector {
	for _, c := range m.hoisted {
		if c.bits == bits {
			return vector{c.register}
		}
	}
	r := m.register()
	if len(m.hoisted) < m.spare {
		m.hoisted = append(m.hoisted, hoistedConstant{bits, r})
	} else {
		m.emit("VPBROADCAST#", m.word(bits), r)
	}
	return vector{r}
}
