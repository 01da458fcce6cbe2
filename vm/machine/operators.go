package machine

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wicklua/wick/vm/internal/compile"
	"github.com/wicklua/wick/vm/internal/number"
)

// operator is one of arithmetic's.
type operator struct {
	symbol string
	event  Key
	apply  func(a, b float64) float64
}

func newOperator(symbol, event string) *operator {
	return &operator{symbol, NewKey(event), number.Operator(symbol)}
}

var (
	add, subtract    = newOperator("+", "__add"), newOperator("-", "__sub")
	multiply, divide = newOperator("*", "__mul"), newOperator("/", "__div")
	modulo, power    = newOperator("%", "__mod"), newOperator("^", "__pow")
	negate           = &operator{"-", NewKey("__unm"), func(a, _ float64) float64 { return -a }}

	operators = [compile.Trap]*operator{
		compile.Add: add, compile.AddK: add, compile.Sub: subtract, compile.SubK: subtract, compile.KSub: subtract,
		compile.Mul: multiply, compile.MulK: multiply, compile.Div: divide, compile.DivK: divide, compile.KDiv: divide,
		compile.Mod: modulo, compile.ModK: modulo, compile.Pow: power, compile.Square: power, compile.Negate: negate,
	}
)

// arithmetic does an operator whose operands are not both numbers, or whose result is a NaN.
func (t *Thread) arithmetic(i *instruction, r window) *Thread {
	op, x, y, second := operators[i.plain], *r.at(i.b), i.k, i.b
	switch _, hasC, hasK, _ := i.plain.Operands(); {
	case hasC:
		y, second = *r.at(i.c), i.c
	case !hasK:
		y = x
	case i.c != 0:
		x, y = y, x
	}
	if x.u == tagWide || y.u == tagWide {
		if result, ok := op.boxed(x, y); ok {
			*r.at(i.a) = result
			return t
		}
	}
	a, aIsNumber := x.ToNumber()
	b, bIsNumber := y.ToNumber()
	if aIsNumber && bIsNumber {
		*r.at(i.a) = Number(op.apply(a, b))
		return t
	}
	handler := t.either(x, y, op.event)
	if handler.u == tagNil {
		if aIsNumber {
			t.misuse("perform arithmetic on", t.operand(second), y)
		}
		t.misuse("perform arithmetic on", t.operand(i.b), x)
	}
	t.openTop()
	return t.metamethod(t.register(i.a), 1, toLua, handler, x, y)
}

// either returns the first operand's metamethod, or else the second's.
func (t *Thread) either(x, y Value, event Key) Value {
	if handler := t.Metatable(x).Field(event); handler.u != tagNil {
		return handler
	}
	return t.Metatable(y).Field(event)
}

func (t *Thread) length(i *instruction, v Value) *Thread {
	if handler := t.Metatable(v).Field(lengthKey); handler.u != tagNil {
		t.openTop()
		return t.metamethod(t.register(i.a), 1, toLua, handler, v, v)
	} else if v.u != tagTable {
		t.misuse("get length of", t.operand(i.b), v)
	}
	t.stack[t.register(i.a)] = Int(v.table().Len())
	return t
}

// compare does a comparison that is not of two numbers, and its jump.
func (t *Thread) compare(op compile.Op, x, y Value) *Thread {
	holds, handler, negated := t.comparison(op, x, y)
	if handler.u == tagNil {
		t.branch(holds)
		return t
	}
	if t.openTop(); negated {
		return t.metamethod(t.top, 1, toBranchUnless, handler, y, x)
	}
	return t.metamethod(t.top, 1, toBranch, handler, x, y)
}

// comparison returns the outcome, or else the metamethod that decides it. Without
// an __le, x <= y is the negation of y < x.
func (t *Thread) comparison(op compile.Op, x, y Value) (holds bool, handler Value, negated bool) {
	if op == compile.Equal {
		if f, g := x.Function(), y.Function(); f != nil && g != nil {
			return f.original() == g.original(), Nil, false
		}
		if holds = x.Is(y); holds || x.u != y.u || x.u != tagTable && x.u != tagUserdata {
			return holds, Nil, false
		}
		if handler = t.Metatable(x).Field(equalKey); !handler.Is(t.Metatable(y).Field(equalKey)) {
			handler = Nil
		}
		return false, handler, false
	}
	switch a, b := x.Kind(), y.Kind(); {
	case a == StringKind && b == StringKind:
		return x.text() < y.text() || op == compile.LessEqual && x.text() == y.text(), Nil, false
	case (a == NumberKind || a == WideKind) && (b == NumberKind || b == WideKind):
		order, comparable := compareNumbers(x, y)
		return comparable && (order < 0 || order == 0 && op == compile.LessEqual), Nil, false
	case op == compile.Less:
		handler = t.either(x, y, lessKey)
	default:
		if handler = t.either(x, y, atMostKey); handler.u == tagNil {
			handler, negated = t.either(y, x, lessKey), true
		}
	}
	if a, b := x.Kind().String(), y.Kind().String(); handler.u == tagNil && a == b {
		t.Raise(fmt.Errorf("attempt to compare two %s values", a))
	} else if handler.u == tagNil {
		t.Raise(fmt.Errorf("attempt to compare %s with %s", a, b))
	}
	return false, handler, negated
}

// Less returns x < y, through metamethods.
func (t *Thread) Less(x, y Value) bool {
	if x.IsNumber() && y.IsNumber() {
		return x.float() < y.float()
	}
	holds, handler, _ := t.comparison(compile.Less, x, y)
	return holds || handler.u != tagNil && t.CallFirst(handler, x, y).Truth()
}

// concat joins its operands from the right, each run of strings and numbers at
// once. After a metamethod the instruction starts again, with fewer operands.
func (t *Thread) concat(i *instruction) *Thread {
	first, last := t.register(i.b), t.register(i.c)
	for t.stack[last].u == tagSpent {
		last--
	}
	from := last + 1
	for from > first && t.stack[from-1].IsText() {
		from--
	}
	if from < last {
		joined := t.join(t.stack[from : last+1]) // which may move the stack
		t.stack[from] = joined
		for ; last > from && from > first; last-- {
			t.stack[last].u = tagSpent
		}
		last = from
	}
	if last == first {
		return t // The result belongs in the first operand's register.
	}
	x, y := t.stack[last-1], t.stack[last]
	handler := t.either(x, y, concatKey)
	if handler.u == tagNil {
		if !x.IsText() {
			last--
		}
		t.misuse("concatenate", t.operand(uint16(last-t.base)*valueBytes), t.stack[last])
	}
	t.stack[last].u = tagSpent
	t.openTop()
	return t.metamethod(last-1, 1, toRepeat, handler, x, y)
}

func (t *Thread) join(parts []Value) Value {
	var room [128]byte
	short := room[:0]
	for _, part := range parts {
		if part.IsNumber() {
			short = number.Append(short, part.float())
		} else if part.IsString() && len(short)+len(part.text()) <= len(room) {
			short = append(short, part.text()...)
		} else {
			return t.joinLong(parts)
		}
	}
	return String(string(short))
}

// slowJoin is the size from which a concatenation takes as long as a budget of steps.
const slowJoin = 16 << 10

func (t *Thread) joinLong(parts []Value) Value {
	texts, size := make([]string, 0, 8), 0
	for _, part := range parts {
		text := part.Text()
		texts, size = append(texts, text), size+len(text)
	}
	t.Check(t.rt.Interrupted())
	if t.openTop(); t.rt.memory.tight {
		t.tidy()
	}
	t.Reserve(int64(size))
	joined := strings.Join(texts, "")
	if size >= slowJoin {
		t.sample(afterWork)
	}
	return String(joined)
}

// ToString returns a value as tostring does, through __tostring if it has one.
func (t *Thread) ToString(v Value) string {
	if handler := t.Metatable(v).Field(tostringKey); handler.u != tagNil {
		if v = t.CallFirst(handler, v); !v.IsText() {
			t.Raise(errors.New("'__tostring' must return a string"))
		}
	}
	return v.String()
}

// operand returns the name of what the running instruction reads from a register.
func (t *Thread) operand(offset uint16) compile.Name {
	f := Frame{t, t.base, t.pc, len(t.frames)}
	return f.routine().proto.Operand(f.index(), int(offset/valueBytes))
}

// misuse raises the error for a value that does not allow an action.
func (t *Thread) misuse(action string, name compile.Name, v Value) {
	if name.Kind == "" || name.Kind == metamethodKind {
		t.Raise(fmt.Errorf("attempt to %s a %s value", action, v.Kind()))
	}
	t.Raise(fmt.Errorf("attempt to %s %s '%s' (a %s value)", action, name.Kind, name.Name, v.Kind()))
}

// Length returns #v, through __len. It gives 0 for what has no length.
func (t *Thread) Length(v Value) int {
	switch handler := t.Metatable(v).Field(lengthKey); {
	case v.IsString():
		return len(v.text())
	case handler.u != tagNil:
		return int(t.CallFirst(handler, v, v).Float())
	case v.u == tagTable:
		return v.table().Len()
	}
	return 0
}
