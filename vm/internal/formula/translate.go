package formula

import (
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/bytecode"
)

// budget is how many instructions are followed, over all paths, before a
// function is left to the VM. It is what ends a loop.
const budget = 1000

// Translate returns fn as a formula of that many numbers, or nil if it does not
// qualify. nameOf identifies the Go functions that it calls, as in "math.abs" or "%".
func Translate(fn *lua.LFunction, arguments int, nameOf func(builtin *lua.LFunction) string) *Formula {
	return (&translator{nameOf: nameOf, fn: fn}).translate(arguments)
}

// Comparator returns a test of whether fn, given two numbers, returns a true
// value. It returns nil if fn does not qualify, or assigns a variable.
func Comparator(fn *lua.LFunction, nameOf func(builtin *lua.LFunction) string) func(x, y float64) bool {
	f := (&translator{nameOf: nameOf, fn: fn, truthOnly: true}).translate(2)
	if f == nil || f.assigns() {
		return nil
	}
	return func(x, y float64) bool {
		f.slots[0], f.slots[1] = x, y
		_, holds := f.run()
		return holds
	}
}

func (t *translator) translate(arguments int) *Formula {
	fn := t.fn
	if fn.IsG || fn.Proto.IsVarArg != 0 {
		return nil
	}
	t.slots, t.variables = make([]float64, max(arguments, 1), 16), map[place]variable{}
	start := path{registers: make([]value, fn.Proto.NumUsedRegisters)}
	for i := range start.registers {
		if start.registers[i].slot = i; i >= min(arguments, int(fn.Proto.NumParameters)) {
			start.registers[i] = value{known: lua.LNil}
		}
	}
	if t.follow(start); t.refused {
		return nil
	}
	return &t.Formula
}

// value is the number that will be in a slot, or else anything but a number.
type value struct {
	known lua.LValue // nil for a number
	slot  int
}

func (v value) isTrue() bool { return v.known == nil || lua.LVAsBool(v.known) }

// path is the VM's state at some point of one way through the function.
type path struct {
	pc        int
	registers []value
	top       int // the register after the result of the last call
}

type translator struct {
	Formula
	nameOf  func(*lua.LFunction) string
	fn      *lua.LFunction
	spent   int
	refused bool

	truthOnly bool // the caller asks only whether a result is true, so any number can stand for it
}

// follow translates from p to every return. Each result gets a new slot, so a
// register never needs copying.
func (t *translator) follow(p path) {
	for ; !t.refused; t.spent++ {
		in, r := bytecode.Instruction(t.fn.Proto.Code[p.pc]), p.registers
		p.pc++
		switch a := in.A(); in.Op() {
		case lua.OP_NOP:
		case lua.OP_MOVE, lua.OP_MOVEN: // the moves that MOVEN stands for follow it
			r[a] = r[in.B()]
		case lua.OP_JMP:
			p.pc = in.Target(p.pc - 1)
		case lua.OP_EQ, lua.OP_LT, lua.OP_LE:
			t.compare(&p, in)
		case lua.OP_TEST:
			p.skipIf(r[a].isTrue() == (in.C() == 0))
		case lua.OP_TESTSET:
			if tested := r[in.B()]; !p.skipIf(tested.isTrue() == (in.C() == 0)) {
				r[a] = tested
			}
		case lua.OP_LOADBOOL:
			r[a] = value{known: lua.LBool(in.B() != 0)}
			p.skipIf(in.C() != 0)
		case lua.OP_LOADNIL:
			for i := a; i <= in.B(); i++ {
				r[i] = value{known: lua.LNil}
			}
		case lua.OP_SETUPVAL:
			t.write(&p, place{upvalue: t.fn.Upvalues[in.B()]}, r[a])
		case lua.OP_SETGLOBAL:
			t.write(&p, t.global(in), r[a])
		case lua.OP_SETTABLEKS:
			t.write(&p, t.field(r[a], t.operand(&p, in.B())), t.operand(&p, in.C()))
		case lua.OP_CALL, lua.OP_TAILCALL:
			t.call(&p, in)
		case lua.OP_RETURN:
			switch {
			case in.B() == 1 || !r[a].isTrue():
				t.steps = append(t.steps, step{op: returnNil})
			case t.truthOnly:
				t.steps = append(t.steps, step{op: returnNumber})
			default:
				t.steps = append(t.steps, step{op: returnNumber, x: t.number(r[a])})
			}
			return
		default:
			if result := t.evaluate(&p, in); !t.refused {
				r[a] = result
			}
		}
		t.require(t.spent < budget)
	}
}

// evaluate returns the result of an instruction that only sets register a.
func (t *translator) evaluate(p *path, in bytecode.Instruction) value {
	arithmetic := func(op operation, function func(x, y float64) float64) value {
		return t.emit(step{op: op, x: t.number(t.operand(p, in.B())), y: t.number(t.operand(p, in.C())), function: function})
	}
	switch in.Op() {
	case lua.OP_LOADK:
		return t.constant(t.fn.Proto.Constants[in.Bx()])
	case lua.OP_GETUPVAL:
		return t.variable(place{upvalue: t.fn.Upvalues[in.B()]})
	case lua.OP_GETGLOBAL:
		return t.variable(t.global(in))
	case lua.OP_GETTABLEKS:
		return t.variable(t.field(p.registers[in.B()], t.operand(p, in.C())))
	case lua.OP_ADD:
		return arithmetic(add, nil)
	case lua.OP_SUB:
		return arithmetic(subtract, nil)
	case lua.OP_MUL:
		return arithmetic(multiply, nil)
	case lua.OP_DIV:
		return arithmetic(divide, nil)
	case lua.OP_POW:
		if exponent, _ := bytecode.Constant(t.fn.Proto, in.C()); exponent == lua.LNumber(2) {
			base := t.number(t.operand(p, in.B()))
			return t.emit(step{op: multiply, x: base, y: base})
		}
		return arithmetic(call, math.Pow)
	case lua.OP_UNM:
		return t.emit(step{op: negate, x: t.number(t.operand(p, in.B()))})
	case lua.OP_NOT:
		return value{known: lua.LBool(!p.registers[in.B()].isTrue())}
	}
	t.require(false)
	return value{}
}

func (p *path) skipIf(skip bool) bool {
	if skip {
		p.pc++
	}
	return skip
}

// compare follows to its end the path on which two numbers pass the test, and
// leaves p on the other.
func (t *translator) compare(p *path, in bytecode.Instruction) {
	x, y := t.operand(p, in.B()), t.operand(p, in.C())
	op := [...]operation{ifEqual, ifLess, ifAtMost}[in.Op()-lua.OP_EQ]
	if op == ifEqual && (x.known != nil || y.known != nil) {
		// Two objects might have an __eq.
		_, isTable := x.known.(*lua.LTable)
		_, isUserData := x.known.(*lua.LUserData)
		t.require(!isTable && !isUserData || y.known == lua.LNil)
		p.skipIf((x.known == y.known) == (in.A() == 0))
		return
	}
	test := len(t.steps)
	t.steps = append(t.steps, step{op: op, x: t.number(x), y: t.number(y)})
	passed := path{p.pc, slices.Clone(p.registers), p.top}
	passed.skipIf(in.A() == 0)
	t.spent++
	t.require(t.spent < budget)
	t.follow(passed)
	t.steps[test].to = len(t.steps)
	p.skipIf(in.A() != 0)
}

func (t *translator) call(p *path, in bytecode.Instruction) {
	a, end := in.A(), in.A()+in.B()
	if in.B() == 0 {
		end = p.top
	}
	callee, _ := p.registers[a].known.(*lua.LFunction)
	if !t.require(callee != nil && callee.IsG && in.C() <= 2) {
		return
	}
	arguments := p.registers[a+1 : end]
	if function := builtins[builtin{t.nameOf(callee), len(arguments)}]; t.require(function != nil) {
		p.registers[a] = t.emit(step{op: call, x: t.number(arguments[0]), y: t.number(arguments[len(arguments)-1]), function: function})
		p.top = a + 1
	}
}

func (t *translator) global(in bytecode.Instruction) place {
	return t.field(value{known: t.fn.Env}, value{known: t.fn.Proto.Constants[in.Bx()]})
}

// field accepts only a field whose use would call no metamethod.
func (t *translator) field(object, key value) place {
	table, isTable := object.known.(*lua.LTable)
	name, isName := key.known.(lua.LString)
	t.require(isTable && isName && (table.Metatable == lua.LNil || table.RawGetString(string(name)) != lua.LNil))
	return place{table: table, key: string(name)}
}

// write stores v in a place. Reading a variable copies nothing, so registers that
// still stand for its old value are given a copy now.
func (t *translator) write(p *path, at place, v value) {
	target := value{slot: t.number(t.variable(at))}
	if t.number(v); t.refused || v == target {
		return
	}
	t.variables[at] = variable{target.slot, true}
	if slices.Contains(p.registers, target) {
		p.replace(target, t.emit(step{op: move, x: target.slot}))
	}
	if last := len(t.steps) - 1; last >= 0 && t.steps[last].op < ifEqual && t.steps[last].to == v.slot && !t.isVariable(v.slot) {
		t.steps[last].to = target.slot
		p.replace(v, target)
		return
	}
	t.steps = append(t.steps, step{op: move, to: target.slot, x: v.slot})
}

func (t *translator) isVariable(slot int) bool {
	for _, v := range t.variables {
		if v.slot == slot {
			return true
		}
	}
	return false
}

func (p *path) replace(old, with value) {
	for i, held := range p.registers {
		if held == old {
			p.registers[i] = with
		}
	}
}

// variable returns what is in a place, giving it a slot if that is a number.
func (t *translator) variable(at place) value {
	if v, seen := t.variables[at]; seen || t.refused {
		return value{slot: v.slot}
	}
	v := t.constant(at.get())
	if v.known == nil {
		t.variables[at] = variable{slot: v.slot}
	}
	return v
}

func (t *translator) operand(p *path, code int) value {
	if constant, ok := bytecode.Constant(t.fn.Proto, code); ok {
		return t.constant(constant)
	}
	return p.registers[code]
}

func (t *translator) constant(v lua.LValue) value {
	number, isNumber := v.(lua.LNumber)
	if !isNumber {
		return value{known: v}
	}
	t.slots = append(t.slots, float64(number))
	return value{slot: len(t.slots) - 1}
}

// emit adds a step, and returns its result.
func (t *translator) emit(s step) value {
	result := t.constant(lua.LNumber(0))
	s.to = result.slot
	t.steps = append(t.steps, s)
	return result
}

// number returns the slot of v, which must be a number.
func (t *translator) number(v value) int {
	t.require(v.known == nil)
	return v.slot
}

// require refuses the function unless the condition holds.
func (t *translator) require(condition bool) bool {
	t.refused = t.refused || !condition
	return condition
}
