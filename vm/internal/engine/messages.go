package engine

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/bytecode"
)

// translate makes a failure of a message that gopher-lua raised, for itself or
// for a Go function. Its position there knows only one strand, and its wording
// names no variable.
func (s *Strand) translate(message string) *Failure {
	at := s.position()
	text, located := strings.CutPrefix(message, at.prefix())
	if !located || at.Line == 0 {
		if text, located = strings.CutPrefix(message, " "); !located {
			return &Failure{Value: lua.LString(message)}
		}
	}
	f := &Failure{At: at}
	switch top := s.top(); {
	case text == "registry overflow":
		text = stackOverflow
	case text == ErrMemory.Error():
		f.Cause = ErrMemory
	case top != nil && !top.Fn.IsG:
		text = Frame{top, s.state}.reword(text)
	}
	f.Value = lua.LString(at.prefix() + text)
	return f
}

// reword gives an error of the frame's current instruction in LuaJIT's words.
func (f Frame) reword(text string) string {
	i := f.instruction()
	switch {
	case strings.HasPrefix(text, "attempt to index a non-table object("):
		kind, _, _ := strings.Cut(text[strings.IndexByte(text, '(')+1:], ")")
		operand := i.B()
		switch i.Op() {
		case lua.OP_SETTABLE, lua.OP_SETTABLEKS:
			operand = i.A()
		case lua.OP_GETGLOBAL, lua.OP_SETGLOBAL:
			operand = -1
		}
		if operand < 0 || f.operand(operand).Type().String() != kind { // it is further along a chain of __index
			return "attempt to index a " + kind + " value"
		}
		return f.blame("index", operand)
	case text == "attempt to call a non-function object":
		return f.blame("call", i.A())
	case text == "__unm undefined":
		return f.blameArithmetic(i.B())
	case strings.HasPrefix(text, "cannot perform ") && lua.OP_ADD <= i.Op() && i.Op() <= lua.OP_POW:
		if _, isNumber := toNumber(f.operand(i.B())); isNumber {
			return f.blameArithmetic(i.C())
		}
		return f.blameArithmetic(i.B())
	case strings.HasPrefix(text, "attempt to compare "):
		if a, b, _ := strings.Cut(strings.TrimPrefix(text, "attempt to compare "), " with "); a == b {
			return "attempt to compare two " + a + " values"
		}
	case strings.HasPrefix(text, "for statement "):
		return strings.NewReplacer("for statement", "'for'", "init", "initial value").Replace(text)
	case strings.HasPrefix(text, "too many recursions in "):
		return strings.Replace(text, "too many recursions", "loop", 1)
	}
	return text
}

func (f Frame) instruction() bytecode.Instruction {
	return bytecode.Instruction(f.raw.Fn.Proto.Code[f.pc()])
}

func (f Frame) operand(operand int) lua.LValue {
	if value, ok := bytecode.Constant(f.raw.Fn.Proto, operand); ok {
		return value
	}
	return f.Register(operand)
}

// blame says that an operand of the current instruction does not allow an action.
func (f Frame) blame(action string, operand int) string {
	return misuse(action, bytecode.Describe(f.raw.Fn.Proto, f.pc(), operand), f.operand(operand))
}

// loopParts are the hidden variables of a numeric for, by what the manual calls them.
var loopParts = map[string]string{"(for index)": "initial value", "(for limit)": "limit", "(for step)": "step"}

// blameArithmetic is blame, but sees through the "+ 0" by which the compiler
// turns the bounds of a loop into numbers.
func (f Frame) blameArithmetic(operand int) string {
	i := f.instruction()
	part, inLoop := loopParts[bytecode.Local(f.raw.Fn.Proto, f.pc(), i.A())]
	if inLoop && i.Op() == lua.OP_ADD && f.operand(i.C()) == lua.LNumber(0) {
		return "'for' " + part + " must be a number"
	}
	return f.blame(arithmetic, operand)
}

const arithmetic = "perform arithmetic on"

func misuse(action string, variable bytecode.Variable, value lua.LValue) string {
	if variable.Kind == "" {
		return fmt.Sprintf("attempt to %s a %s value", action, value.Type())
	}
	return fmt.Sprintf("attempt to %s %s '%s' (a %s value)", action, variable.Kind, variable.Name, value.Type())
}
