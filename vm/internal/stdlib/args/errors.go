package args

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
)

// TypeError raises the error for an argument that is not of the wanted type.
func TypeError(L *lua.LState, n int, want string) {
	got := "no value"
	if n <= L.GetTop() {
		got = L.Get(n).Type().String()
	}
	Error(L, n, want+" expected, got "+got)
}

// Error raises the error for a bad argument. It counts arguments as the
// script's author sees them, so the receiver of a method call is not one.
func Error(L *lua.LState, n int, problem string) {
	name := runningName(L)
	if calledAsMethod(L, name) {
		if n--; n == 0 {
			Errorf(L, "calling '%s' on bad self (%s)", name, problem)
		}
	}
	Errorf(L, "bad argument #%d to '%s' (%s)", n, name, problem)
}

// runningName returns the declared name of the running function. Unlike the
// name at the call site, it is also known under pcall.
func runningName(L *lua.LState) string {
	if fn, _ := frame(L, 0); fn != nil {
		if help, ok := host.Of(L).Help(fn); ok {
			return help.Name[strings.LastIndexAny(help.Name, ".:")+1:]
		}
	}
	return "?"
}

// calledAsMethod reports whether the caller's current line holds a call of
// the form x:name(...). gopher-lua gives out a frame's line but not its
// program counter.
func calledAsMethod(L *lua.LState, name string) bool {
	caller, line := frame(L, 1)
	if caller == nil || caller.IsG {
		return false
	}
	proto := caller.Proto
	return slices.ContainsFunc(proto.DbgCalls, func(call lua.DbgCall) bool {
		return call.Name == name && call.Pc < len(proto.Code) &&
			proto.DbgSourcePositions[call.Pc] == line && loadedBySelf(proto.Code, call.Pc)
	})
}

// loadedBySelf reports whether the function that the instruction at pc calls
// was put in its register by OP_SELF. Arguments use only higher registers, so
// the nearest instruction that names this one is the one that loaded it.
func loadedBySelf(code []uint32, pc int) bool {
	register := func(instruction uint32) uint32 { return instruction >> 18 & 0xff }
	for _, instruction := range slices.Backward(code[:pc]) {
		switch op := int(instruction >> 26); op {
		case lua.OP_JMP, lua.OP_EQ, lua.OP_LT, lua.OP_LE, lua.OP_NOP:
			// Their first operand is not a register.
		default:
			if register(instruction) == register(code[pc]) {
				return op == lua.OP_SELF
			}
		}
	}
	return false
}

// frame returns the function running at a stack level, and its current line.
func frame(L *lua.LState, level int) (*lua.LFunction, int) {
	info, ok := L.GetStack(level)
	if !ok {
		return nil, 0
	}
	running, _ := L.GetInfo("fl", info, lua.LNil)
	fn, _ := running.(*lua.LFunction)
	return fn, info.CurrentLine
}
