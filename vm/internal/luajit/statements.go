package luajit

import (
	"fmt"
	"strconv"
	"strings"
)

// step translates the instruction at f.pc, and any that belong with it.
func (f *function) step() step {
	s := step{reached: true, next: f.pc + 1}
	in, open := f.openValues(&s)
	switch op := in.op; {
	case op <= opISF:
		s.text, s.next = f.branch(in), f.pc+2
	case op == opJMP || op == opISNEXT:
		s.next = f.target(f.pc)
	case op == opUCLO:
		s.text, s.next = f.closeFrom(in.a), f.target(f.pc)
	case op == opLOOP:
	case op == opFORI || op == opFORL:
		s.text = f.numericLoop(in)
	case op == opITERL:
		s.text = fmt.Sprintf("if %[1]s ~= nil then %s = %[1]s; %[3]s end", f.register(in.a), f.register(in.a-1), f.jump(f.target(f.pc)))
	case op == opFNEW:
		f.closure(in, &s)
	case op == opCALLT || op == opCALLMT || opRETM <= op && op <= opRET1:
		s.text, s.next = "do return "+f.results(in, open)+" end", nowhere
		return s
	default:
		s.text = f.statement(in, open)
	}
	if s.next < 0 {
		f.reach(s.next)
	}
	return s
}

// openList is an expression that gives any count of values, from a register on.
type openList struct {
	text string
	base int
}

// openValues nests the instructions at f.pc that leave an open count of values.
// It moves on to the first that does not, and returns that one and its operand.
func (f *function) openValues(s *step) (instruction, openList) {
	var open openList
	for {
		in := f.code[f.pc]
		if in.takesOpen() != (open.text != "") {
			f.fail("a list of values is made and not used, or used and not made")
			return instruction{op: opLOOP}, open
		}
		if f.lines != nil && in.op != opTSETM && in.op != opRETM {
			s.line, s.lastLine = f.lines[f.pc], f.lines[f.pc]
		}
		if s.next = f.pc + 1; !in.opens() {
			return in, open
		}
		open = openList{f.values(in, open), in.a}
		next := f.pc + 1
		// Upvalues are closed on the way to a return, when that no longer matters.
		if next < len(f.code) && f.code[next].op == opUCLO {
			if to := f.target(next); to >= 0 && to < len(f.code) && (f.code[to].op == opRETM || f.code[to].op == opCALLMT) {
				next = to
			}
		}
		if next == len(f.code) || f.err != nil {
			f.fail("the code leads out of its function")
			return instruction{op: opLOOP}, open
		}
		f.pc = next
	}
}

// operands returns count registers from first on, and then the open values if there are any.
func (f *function) operands(first, count int, open openList) string {
	if open.text == "" {
		return list(f.run(first, count-1)) // such a count is stored with one added
	}
	if open.base != first+count {
		f.fail("a list of values is at register %d, not %d", open.base, first+count)
	}
	return list(append(f.run(first, count), open.text))
}

func (f *function) call(base, count int, open openList) string {
	first := base + 1
	if f.flags&twoSlots != 0 {
		first++
	}
	return f.register(base) + "(" + f.operands(first, count, open) + ")"
}

// values returns the expression of an instruction that can give several.
func (f *function) values(in instruction, open openList) string {
	switch in.op {
	case opVARG:
		if !f.variadic {
			f.fail("'...' in a function that has none")
		}
		return "..."
	case opITERC, opITERN:
		return f.register(in.a-3) + "(" + list(f.run(in.a-2, 2)) + ")"
	}
	return f.call(in.a, in.c, open)
}

func (f *function) results(in instruction, open openList) string {
	switch in.op {
	case opRET0:
		return ""
	case opRET1:
		return f.register(in.a)
	case opRET, opRETM:
		return f.operands(in.a, in.d, open)
	}
	return f.call(in.a, in.d, open)
}

// branch translates a test and the jump after it. Tests come in pairs, of which
// the second is the negation of the first: with NaN, that is not a >= b.
func (f *function) branch(in instruction) string {
	if f.pc+1 == len(f.code) || f.code[f.pc+1].op != opJMP {
		f.fail("a test has no jump")
		return ""
	}
	var condition, copying string
	switch in.op &^ 1 {
	case opISLT:
		condition = f.register(in.a) + " < " + f.register(in.d)
	case opISLE:
		condition = f.register(in.a) + " <= " + f.register(in.d)
	case opISEQV:
		condition = f.register(in.a) + " == " + f.register(in.d)
	case opISEQS:
		condition = f.register(in.a) + " == " + f.quoted(in.d)
	case opISEQN:
		condition = f.register(in.a) + " == " + f.number(in.d)
	case opISEQP:
		condition = f.register(in.a) + " == " + f.primitive(in.d)
	case opISTC:
		condition, copying = f.register(in.d), f.register(in.a)+" = "+f.register(in.d)+"; "
	case opIST:
		condition = f.register(in.d)
	}
	if in.op&1 == 1 {
		condition = "not (" + condition + ")"
	}
	return "if " + condition + " then " + copying + f.jump(f.target(f.pc+1)) + " end"
}

// numericLoop translates the two ends of a for loop. At its start, a real loop
// that does nothing raises Lua's own errors, and a product converts strings.
func (f *function) numericLoop(in instruction) string {
	const goesOn = "%[3]s < 0 and %[1]s >= %[2]s or %[3]s >= 0 and %[1]s <= %[2]s"
	format := "%[1]s = %[1]s + %[3]s; if " + goesOn + " then %[4]s = %[1]s; %[5]s end"
	if in.op == opFORI {
		format = "for _ = %[1]s, %[2]s, %[3]s do break end; %[1]s = %[1]s * 1; %[2]s = %[2]s * 1; %[3]s = %[3]s * 1; " +
			"%[4]s = %[1]s; if not (" + goesOn + ") then %[5]s end"
	}
	return fmt.Sprintf(format, f.register(in.a), f.register(in.a+1), f.register(in.a+2), f.register(in.a+3), f.jump(f.target(f.pc)))
}

// statement translates an instruction that goes on to the next.
func (f *function) statement(in instruction, open openList) string {
	switch in.op {
	case opCALL, opCALLM, opVARG, opITERC, opITERN:
		switch values := f.values(in, open); {
		case in.b != 1:
			return list(f.run(in.a, in.b-1)) + " = " + values
		case in.op != opVARG:
			return values
		}
		return ""
	case opKNIL:
		return list(f.run(in.a, max(in.d-in.a+1, 1))) + " = nil"
	case opUSETV:
		return f.upvalue(in.a) + " = " + f.register(in.d)
	case opUSETS:
		return f.upvalue(in.a) + " = " + f.quoted(in.d)
	case opUSETN:
		return f.upvalue(in.a) + " = " + f.number(in.d)
	case opUSETP:
		return f.upvalue(in.a) + " = " + f.primitive(in.d)
	case opGSET:
		return f.global(in.d) + " = " + f.register(in.a)
	case opTNEW, opTDUP:
		return f.newTable(in)
	case opTSETV, opTSETS, opTSETB:
		return f.store(in)
	case opTSETM:
		return f.storeOpen(in, open)
	}
	value := f.expression(in)
	return f.register(in.a) + " = " + value
}

// expression returns what an instruction puts in register a.
func (f *function) expression(in instruction) string {
	if opADDVN <= in.op && in.op <= opMODVV {
		operator := [...]string{" + ", " - ", " * ", " / ", " % "}[(in.op-opADDVN)%5]
		switch {
		case in.op <= opMODVN:
			return f.register(in.b) + operator + f.number(in.c)
		case in.op <= opMODNV:
			return f.number(in.c) + operator + f.register(in.b)
		}
		return f.register(in.b) + operator + f.register(in.c)
	}
	switch in.op {
	case opMOV, opNOT, opUNM, opLEN:
		return [...]string{"", "not ", "-", "#"}[in.op-opMOV] + f.register(in.d)
	case opPOW:
		return f.register(in.b) + " ^ " + f.register(in.c)
	case opCAT:
		return strings.Join(f.run(in.b, max(in.c-in.b+1, 1)), " .. ")
	case opKSTR:
		return f.quoted(in.d)
	case opKSHORT:
		return strconv.Itoa(int(int16(in.d)))
	case opKNUM:
		return f.number(in.d)
	case opKPRI:
		return f.primitive(in.d)
	case opUGET:
		return f.upvalue(in.d)
	case opGGET:
		return f.global(in.d)
	case opTGETV, opTGETS, opTGETB:
		return f.register(in.b) + "[" + f.key(in) + "]"
	}
	f.fail("instruction %d is not one that LuaJIT compiles source to", in.op)
	return ""
}
