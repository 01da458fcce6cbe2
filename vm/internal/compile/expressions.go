package compile

import (
	"math"

	"github.com/wicklua/wick/vm/internal/syntax"
)

// maxDepth bounds the recursion over a chain of operators, indices or calls.
const maxDepth = 100_000

// none stands for no register.
const none = -1

func stringIn(e syntax.Expr) (*syntax.Literal, bool) {
	literal, ok := e.(*syntax.Literal)
	return literal, ok && literal.Kind == syntax.String
}

func numberIn(e syntax.Expr) (*syntax.Literal, bool) {
	literal, ok := e.(*syntax.Literal)
	return literal, ok && literal.Kind == syntax.Number
}

func (f *function) move(to, from int) {
	if to != from {
		f.emit(abc(Move, to, from, 0))
	}
}

// push evaluates e into a new temporary.
func (f *function) push(e syntax.Expr) int {
	register := f.reserve(1)
	f.into(e, register)
	return register
}

// register returns a register that holds e: a local's own, or a new temporary.
func (f *function) register(e syntax.Expr) int { return f.settle(f.hold(e, none)) }

// held is an operand that waits for the operands after it. As in LuaJIT, a local
// is read only when its instruction runs, so a captured one stays in its cell until then.
type held struct {
	register int
	cell     *syntax.Variable
}

// hold evaluates an operand. It uses spare, if that is a temporary, before a new one.
func (f *function) hold(e syntax.Expr, spare int) held {
	v, isLocal := e.(*syntax.Variable)
	if isLocal && !v.Captured {
		return held{register: f.registers[v]}
	}
	if spare < f.active {
		spare = f.reserve(1)
	}
	if !isLocal {
		f.into(e, spare)
	}
	return held{spare, v}
}

func (f *function) settle(h held) int {
	if h.cell != nil {
		f.into(h.cell, h.register)
	}
	return h.register
}

// pair evaluates two operands.
func (f *function) pair(x, y syntax.Expr, spare int) (a, b int) {
	first := f.hold(x, spare)
	b = f.register(y)
	return f.settle(first), b
}

func (f *function) descend() {
	if f.depth++; f.depth > maxDepth {
		f.fail("expression has more than %d operators, indices or calls in a row", maxDepth)
	}
}

// into evaluates e into a register. If that is a local's, which e may read, only
// the last instruction writes it.
func (f *function) into(e syntax.Expr, to int) {
	f.descend()
	top := f.top
	switch e := e.(type) {
	case *syntax.Literal:
		f.emit(f.with(abc(Const, to, 0, 0), e))
	case *syntax.Variable:
		if e.Captured {
			f.emit(abc(GetCell, to, f.registers[e], 0))
		} else {
			f.move(to, f.registers[e])
		}
	case *syntax.Upvalue:
		f.emit(Instruction{Op: GetUpvalue, A: uint16(to), J: int32(e.Index)})
	case *syntax.Global:
		f.line = e.Line
		f.emit(f.with(abc(GetGlobal, to, 0, 0), text(e.Name)))
	case *syntax.Vararg:
		f.emit(abc(Vararg, to, 1, 0))
	case *syntax.First:
		f.into(e.X, to)
	case *syntax.Index:
		f.index(e, to)
	case *syntax.Unary:
		f.unary(e, to)
	case *syntax.Binary:
		f.binary(e, to)
	case *syntax.Function:
		f.proto.Protos = syntax.Push(f, f.proto.Protos, f.function(e, f))
		f.line = e.LastLine
		f.emit(Instruction{Op: Closure, A: uint16(to), K: int32(len(f.proto.Protos) - 1)})
	case *syntax.Call:
		f.atTop(to, func() { f.call(e, Call, 1) })
	case *syntax.Table:
		f.atTop(to, func() { f.table(e) })
	}
	f.top = top
	f.depth--
}

// atTop has produce leave a value in the first free register, and moves it. A
// destination that is the last temporary serves as that register itself.
func (f *function) atTop(to int, produce func()) {
	if to >= f.active && to == f.top-1 {
		f.top--
	}
	from := f.top
	produce()
	f.move(to, from)
}

func (f *function) index(e *syntax.Index, to int) {
	var i Instruction
	if key, ok := stringIn(e.Key); ok {
		i = f.with(abc(GetField, to, f.settle(f.hold(e.Object, to)), 0), key)
	} else if key, ok := numberIn(e.Key); ok && key.Number >= 1 && key.Number <= math.MaxInt32 && key.Number == math.Floor(key.Number) {
		i = f.with(abc(GetItem, to, f.settle(f.hold(e.Object, to)), 0), key)
		i.J = int32(key.Number)
	} else {
		object, key := f.pair(e.Object, e.Key, to)
		i = abc(Get, to, object, key)
	}
	f.line = e.Line
	f.blame(int(i.B), e.Object)
	f.emit(i)
}

var unaryOps = map[string]Op{"-": Negate, "not": Not, "#": Length}

func (f *function) unary(e *syntax.Unary, to int) {
	x := f.settle(f.hold(e.X, to))
	f.line = e.Line
	f.blame(x, e.X)
	f.emit(abc(unaryOps[e.Operator], to, x, 0))
}

// arithmeticOps has each operator's forms: for two registers, and for a number
// on the right and on the left. Move marks a form that does not exist.
var arithmeticOps = map[string]struct{ plain, right, left Op }{
	"+": {Add, AddK, AddK}, "-": {Sub, SubK, KSub}, "*": {Mul, MulK, MulK},
	"/": {Div, DivK, KDiv}, "%": {Mod, ModK, Move}, "^": {Pow, Square, Move},
}

func (f *function) binary(e *syntax.Binary, to int) {
	if _, ok := arithmeticOps[e.Operator]; ok {
		f.arithmetic(e, to)
		return
	}
	switch e.Operator {
	case "..":
		f.atTop(to, func() { f.concat(e) })
	case "and", "or":
		f.atTop(to, func() { f.logical(e, f.reserve(1)) })
	default:
		holds, end := new(label), new(label)
		f.atTop(to, func() {
			f.branch(e, true, holds)
			result := f.reserve(1)
			f.into(&syntax.Literal{Kind: syntax.False}, result)
			f.goTo(end)
			f.place(holds)
			f.into(&syntax.Literal{Kind: syntax.True}, result)
			f.place(end)
		})
	}
}

func (f *function) arithmetic(e *syntax.Binary, to int) {
	ops := arithmeticOps[e.Operator]
	withNumber := func(op Op, x syntax.Expr, k *syntax.Literal, onLeft int) {
		b := f.settle(f.hold(x, to))
		f.line = e.Line
		f.blame(b, x)
		f.emit(f.with(abc(op, to, b, onLeft), k))
	}
	if k, ok := numberIn(e.Y); ok && (ops.right != Square || k.Number == 2) {
		withNumber(ops.right, e.X, k, 0)
	} else if k, ok := numberIn(e.X); ok && ops.left != Move {
		withNumber(ops.left, e.Y, k, 1)
	} else {
		b, c := f.pair(e.X, e.Y, to)
		f.line = e.Line
		f.blame(b, e.X)
		f.blame(c, e.Y)
		f.emit(abc(ops.plain, to, b, c))
	}
}

// concat joins a whole chain of ".." in the first free register.
func (f *function) concat(e *syntax.Binary) {
	parts := []syntax.Expr{e.X, e.Y}
	for {
		last, ok := parts[len(parts)-1].(*syntax.Binary)
		if !ok || last.Operator != ".." {
			break
		}
		parts = append(parts[:len(parts)-1], last.X, last.Y)
	}
	first := f.top
	for _, part := range parts {
		f.push(part)
	}
	f.line = e.Line
	for i, part := range parts {
		f.blame(first+i, part)
	}
	f.emit(abc(Concat, first, first, f.top-1))
}

// call compiles a call whose results start at the first free register.
func (f *function) call(e *syntax.Call, op Op, results int) {
	callee, self := f.reserve(1), 0
	if e.Method == "" {
		f.into(e.Callee, callee)
	} else {
		object := f.settle(f.hold(e.Callee, callee))
		f.reserve(1)
		f.line, self = e.Line, 1
		f.blame(object, e.Callee)
		f.emit(f.with(abc(Method, callee, object, 0), text(e.Method)))
	}
	arguments := f.all(e.Args)
	if arguments != Many {
		arguments += self
	}
	if f.line = e.Line; e.Method == "" {
		f.blame(callee, e.Callee)
	} else {
		f.name(callee, Name{"method", e.Method})
	}
	f.emit(abc(op, callee, arguments, results))
	if f.top = callee; results != Many {
		f.reserve(results)
	}
}

// spread pushes so many values of a call or of "...".
func (f *function) spread(e syntax.Expr, count int) {
	if call, ok := e.(*syntax.Call); ok {
		f.call(call, Call, count)
		return
	}
	f.emit(abc(Vararg, f.top, count, 0))
	if count != Many {
		f.reserve(count)
	}
}

// all pushes every value of a list, and returns their count or Many.
func (f *function) all(list []syntax.Expr) int {
	for i, e := range list {
		if i == len(list)-1 && syntax.IsMultiple(e) {
			f.spread(e, Many)
			return Many
		}
		f.push(e)
	}
	return len(list)
}

// adjusted evaluates a list, and pushes exactly count values.
func (f *function) adjusted(list []syntax.Expr, count int) {
	if count > MaxRegisters {
		f.reserve(count) // which fails
	}
	end := f.top + count
	for i, e := range list {
		if i == len(list)-1 && syntax.IsMultiple(e) {
			f.spread(e, max(end-f.top, 0))
		} else {
			f.push(e)
		}
	}
	for f.top < end {
		f.push(&syntax.Literal{Kind: syntax.Nil})
	}
	f.top = end
}

// itemsPerStore is how many positional values of a constructor gather in registers.
const itemsPerStore = 50

// table constructs a table in the first free register.
func (f *function) table(e *syntax.Table) {
	table, create := f.reserve(1), f.pc()
	f.line = e.Line
	f.emit(abc(NewTable, table, 0, 0))
	items, stored, fields := 0, 0, 0
	store := func(count int) {
		f.emit(Instruction{Op: InitItems, A: uint16(table), B: uint16(count), J: int32(stored)})
		f.top, stored = table+1, items
	}
	// A name is known to be new while every key so far has been another name.
	seen, allNames := map[string]bool{}, true
	for n, field := range e.Fields {
		switch name, isName := stringIn(field.Key); {
		case field.Key == nil && n == len(e.Fields)-1 && syntax.IsMultiple(field.Value):
			f.spread(field.Value, Many)
			store(Many)
		case field.Key == nil:
			f.push(field.Value)
			if items++; items-stored == itemsPerStore {
				store(itemsPerStore)
			}
		case isName:
			top, op := f.top, SetField
			if allNames && !seen[name.Text] {
				op, seen[name.Text] = InitField, true
			}
			f.emit(f.with(abc(op, f.register(field.Value), table, 0), name))
			f.top, fields = top, fields+1
		default:
			top := f.top
			key, value := f.pair(field.Key, field.Value, none)
			f.emit(abc(Set, value, table, key))
			f.top, fields, allNames = top, fields+1, false
		}
	}
	if items > stored {
		store(items - stored)
	}
	f.proto.Code[create].J, f.proto.Code[create].K = int32(items), int32(fields)
}
