package machine

import (
	"math"

	"github.com/wicklua/wick/vm/internal/compile"
	"github.com/wicklua/wick/vm/internal/syntax"
)

// routine is one VM's copy of a [Proto]. It needs its own because instructions
// remember slots, and hooks write traps over them. The code is made at the first call.
type routine struct {
	entry *instruction
	// room is the registers that a call needs. It is impossibly many if the call has
	// more to do than the loop does: link, move varargs, or confine.
	room   int
	params int

	proto    *Proto
	code     []instruction
	children []*routine
	scope    *Scope // where Keep puts a local

	twinOf    *Function // see [Runtime.confinedTwin]
	untrusted bool      // see [Function.Distrust]
	sealed    bool      // see [Function.Seal]
	armed     bool      // every op is Trap
}

const noRoom = math.MaxInt / 2

// instruction is a [compile.Instruction] in the form that is quickest to run: 32
// bytes, with registers and jumps as offsets in bytes, and the constant in place.
type instruction struct {
	op, plain compile.Op // plain is what op is unless that is Trap or Screen
	a, b, c   uint16
	j         int32  // a jump, a count, or the slot in which k was last found
	hash      uint32 // of k
	k         Value
}

const instructionBytes = 32

func newRoutine(proto *Proto) *routine {
	return &routine{proto: proto, params: proto.Params, room: noRoom}
}

func (r *Runtime) link(code *routine) {
	proto := code.proto
	constants := make([]Value, len(proto.Constants))
	for i := range constants {
		constants[i] = r.constant(&proto.Constants[i])
	}
	// One more than there are lets a pointer to the next instruction stay inside the allocation.
	mustHaveRoom(len(proto.Code) * instructionBytes)
	code.code = make([]instruction, len(proto.Code)+1)
	for pc, from := range proto.Code {
		i := instruction{op: code.resting(from.Op), plain: from.Op, a: from.A * valueBytes, b: from.B, c: from.C, j: from.J, hash: uint32(from.K)}
		b, c, k, j := from.Op.Operands()
		if b {
			i.b *= valueBytes
		}
		if c {
			i.c *= valueBytes
		}
		if k {
			i.k = constants[from.K]
			i.hash = uint32(i.k.hash())
		}
		if j {
			i.j = (from.J - int32(pc)) * instructionBytes
		}
		code.code[pc] = i
	}
	code.children = make([]*routine, len(proto.Protos))
	for i, child := range proto.Protos {
		code.children[i] = newRoutine(child)
		code.children[i].untrusted = code.untrusted
	}
	if code.entry = &code.code[0]; !proto.IsVararg && !code.untrusted {
		code.room = proto.Registers
	}
}

func (r *Runtime) constant(literal *syntax.Literal) Value {
	switch literal.Kind {
	case syntax.Nil:
		return Nil
	case syntax.Number:
		return Number(literal.Number)
	case syntax.Wide:
		return Unsigned(literal.Magnitude)
	case syntax.String:
		return r.intern(literal.Text)
	}
	return Bool(literal.Kind == syntax.True)
}

// maxInterned bounds what a VM that compiles without end keeps of its constants.
const maxInterned = 1 << 15

// intern gives equal names one address, which is all that the loop compares. Only
// speed depends on it: the slow path compares bytes, and leaves its own copy as the key.
func (r *Runtime) intern(s string) Value {
	if len(s) >= longKey {
		return String(s)
	}
	if r.interned == nil || len(r.interned) == maxInterned {
		r.interned = map[string]string{indexKey.value.text(): indexKey.value.text()}
	}
	if _, known := r.interned[s]; !known {
		r.interned[s] = s
	}
	return String(r.interned[s])
}
