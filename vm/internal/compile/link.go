package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/bytecode"
)

var nop = bytecode.ABx(lua.OP_NOP, 0, 0)

// linker finishes one prototype.
type linker struct {
	*unit
	*function
	proto *lua.FunctionProto
	index map[lua.LValue]int // of the constants that it has added
}

// link finishes a prototype and those inside it.
func (u *unit) link(proto *lua.FunctionProto) {
	f, position := u.functions[proto.LineDefined], proto.LineDefined
	u.limit(position, len(proto.DbgUpvalues), maxUpvalues, "upvalues in one function")
	if f.loops { // lua.Compile checks only the jumps that go forwards.
		u.limit(position, len(proto.Code), bytecode.MaxJump, "instructions in a function that has a loop")
	}
	l := &linker{unit: u, function: f, proto: proto}
	for pc, i := range bytecode.Instructions(proto) {
		l.patch(pc, i)
	}
	l.setScopes()
	l.setOrigin()
	for i, name := range proto.DbgUpvalues {
		proto.DbgUpvalues[i] = original(name)
	}
	proto.IsVarArg &^= lua.VarArgNeedsArg
	// lua.Compile leaves 16 KB of spare room in each prototype.
	proto.Code, proto.DbgSourcePositions = slices.Clone(proto.Code), slices.Clone(proto.DbgSourcePositions)
	proto.Constants, proto.DbgCalls = slices.Clone(proto.Constants), slices.Clone(proto.DbgCalls)
	for _, inner := range proto.FunctionPrototypes {
		u.link(inner)
	}
}

// original undoes rename.
func original(name string) string {
	if name == argName {
		return "arg"
	}
	return name
}

func (l *linker) set(pc int, code ...bytecode.Instruction) {
	for n, i := range code {
		l.proto.Code[pc+n] = uint32(i)
	}
}

func (l *linker) patch(pc int, i bytecode.Instruction) {
	switch i.Op() {
	case lua.OP_CLOSE:
		if i.A() == 0 && l.hasGoto { // See guardUpvalues.
			l.set(pc, nop)
		}
	case lua.OP_NEWTABLE:
		// Without hints, the first item takes 512 bytes and the first field 2,700.
		if i.B() == 0 && i.C() == 0 {
			l.set(pc, bytecode.ABC(lua.OP_NEWTABLE, i.A(), 4, 1))
		}
	case lua.OP_GETGLOBAL, lua.OP_SETGLOBAL:
		switch l.proto.Constants[i.Bx()] {
		case lua.LString(slotName):
			l.set(pc, nop)
		case lua.LString(argName):
			l.set(pc, bytecode.ABx(i.Op(), i.A(), slices.Index(l.proto.Constants, lua.LValue(lua.LString("arg")))))
		case lua.LString(lateName):
			late, _ := l.lateAt(l.proto.DbgSourcePositions[pc])
			if entry, ok := late.value.(*loopEntry); ok {
				l.enterLoop(pc-1, entry.direction)
			} else {
				l.set(pc, l.load(i.A(), late.value))
			}
		}
	}
}

// load returns an instruction that puts a constant in a register.
func (l *linker) load(register int, value lua.LValue) bytecode.Instruction {
	index, known := l.index[value]
	if !known || value == lua.LNumber(0) { // A map takes -0 for 0.
		if l.index == nil {
			l.index = map[lua.LValue]int{}
		}
		index = len(l.proto.Constants)
		l.limit(l.proto.LineDefined, index, bytecode.MaxBx, "constants in one function")
		l.index[value], l.proto.Constants = index, append(l.proto.Constants, value)
	}
	return bytecode.ABx(lua.OP_LOADK, register, index)
}

// enterLoop replaces the FORPREP at pc, and the room that enterExactly left
// after it, by a test of the loop's first value.
func (l *linker) enterLoop(pc, direction int) {
	prepare := bytecode.Instruction(l.proto.Code[pc])
	index, end := prepare.A(), prepare.Target(pc)
	limit, step, variable := index+1, index+2, index+3
	// A comparison with A = 0 skips the next instruction if it holds.
	rising, falling := bytecode.ABC(lua.OP_LE, 0, index, limit), bytecode.ABC(lua.OP_LE, 0, limit, index)
	jump := func(from, to int) bytecode.Instruction { return bytecode.Jump(lua.OP_JMP, 0, pc+from, to) }

	var test []bytecode.Instruction
	switch direction {
	case 1:
		test = []bytecode.Instruction{rising, jump(1, end+1)}
	case -1:
		test = []bytecode.Instruction{falling, jump(1, end+1)}
	default:
		test = []bytecode.Instruction{
			l.load(variable, lua.LNumber(0)), bytecode.ABC(lua.OP_LT, 1, variable, step), jump(2, pc+6),
			falling, jump(4, end+1), jump(5, pc+8),
			rising, jump(7, end+1),
		}
	}
	test = append(test, bytecode.ABC(lua.OP_MOVE, variable, index, 0))
	l.set(pc, test...)
	l.set(end, bytecode.Jump(lua.OP_FORLOOP, index, end, pc+len(test)))
}

// setOrigin turns positions into lines, and records where the function's text is.
func (l *linker) setOrigin() {
	proto, f := l.proto, l.function
	for pc, position := range proto.DbgSourcePositions {
		proto.DbgSourcePositions[pc] = l.line(position)
	}
	start, last := l.offset(f.tree.Line()), l.offset(f.tree.LastLine())
	origin := &bytecode.Origin{Chunk: l.Name, Source: l.source, Start: start, End: last + len("end"), Form: f.form}
	proto.LineDefined, proto.LastLineDefined = l.line(start), l.line(last)
	if f.form == bytecode.Main {
		origin.End, proto.LineDefined = len(l.source), 0
	}
	proto.Constants = append(proto.Constants, origin)
}
