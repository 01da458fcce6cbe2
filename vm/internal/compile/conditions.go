package compile

import (
	"math"

	"github.com/wicklua/wick/vm/internal/number"
	"github.com/wicklua/wick/vm/internal/syntax"
)

func sense(when bool) int {
	if when {
		return 1
	}
	return 0
}

// branch jumps to a label further on if the truth of e is when.
func (f *function) branch(e syntax.Expr, when bool, to *label) {
	f.descend()
	defer func(top int) { f.top, f.depth = top, f.depth-1 }(f.top)
	switch e := e.(type) {
	case *syntax.Literal:
		if (e.Kind != syntax.Nil && e.Kind != syntax.False) == when {
			f.goTo(to)
		}
		return
	case *syntax.Unary:
		if e.Operator == "not" {
			f.branch(e.X, !when, to)
			return
		}
	case *syntax.Binary:
		switch e.Operator {
		case "and", "or":
			// The left side decides an "or" if it is true, and an "and" if it is false.
			decides, past := e.Operator == "or", new(label)
			if decides == when {
				f.branch(e.X, decides, to)
			} else {
				f.branch(e.X, decides, past)
			}
			f.branch(e.Y, when, to)
			f.place(past)
			return
		case "==", "~=":
			f.equality(e, when == (e.Operator == "=="), to)
			return
		case "<", "<=", ">", ">=":
			f.order(e, when, to)
			return
		}
	}
	f.jump(abc(Test, f.register(e), 0, sense(when)), to)
}

// equalityOp returns the instruction that compares with e as a constant.
func equalityOp(e syntax.Expr) (op Op, k *syntax.Literal) {
	switch k, _ = e.(*syntax.Literal); {
	case k == nil || k.Kind == syntax.Wide || math.Abs(k.Number) > number.MaxExact:
		return Equal, nil
	case k.Kind == syntax.Number:
		return EqualNumber, k
	case k.Kind == syntax.String:
		return EqualString, k
	}
	return Is, k
}

func (f *function) equality(e *syntax.Binary, when bool, to *label) {
	var i Instruction
	if op, k := equalityOp(e.Y); k != nil {
		i = f.with(abc(op, f.register(e.X), 0, sense(when)), k)
	} else if op, k := equalityOp(e.X); k != nil {
		i = f.with(abc(op, f.register(e.Y), 0, sense(when)), k)
	} else {
		a, b := f.pair(e.X, e.Y, none)
		i = abc(Equal, a, b, sense(when))
	}
	f.line = e.Line
	f.jump(i, to)
}

// orderOps has each operator's forms: for a number on the right and on the left,
// and for two registers, which ">" and ">=" take in the other order.
var orderOps = map[string]struct{ right, left, plain Op }{
	"<": {LessK, GreaterK, Less}, "<=": {LessEqualK, GreaterEqualK, LessEqual},
	">": {GreaterK, LessK, Less}, ">=": {GreaterEqualK, LessEqualK, LessEqual},
}

func (f *function) order(e *syntax.Binary, when bool, to *label) {
	var i Instruction
	ops := orderOps[e.Operator]
	if k, ok := numberIn(e.Y); ok {
		i = f.with(abc(ops.right, f.register(e.X), 0, sense(when)), k)
	} else if k, ok := numberIn(e.X); ok {
		i = f.with(abc(ops.left, f.register(e.Y), 0, sense(when)), k)
	} else if a, b := f.pair(e.X, e.Y, none); e.Operator[0] == '<' {
		i = abc(ops.plain, a, b, sense(when))
	} else {
		i = abc(ops.plain, b, a, sense(when))
	}
	f.line = e.Line
	f.jump(i, to)
}

// logical evaluates an "and" or an "or" into a temporary.
func (f *function) logical(e *syntax.Binary, to int) {
	end := new(label)
	f.keepIf(e.X, e.Operator == "or", to, end)
	f.into(e.Y, to)
	f.place(end)
}

// keepIf jumps to end with the value of e in a temporary, if its truth is when.
// Otherwise the value is not wanted, so the condition of "c and x or y" is never made a boolean.
func (f *function) keepIf(e syntax.Expr, when bool, to int, end *label) {
	f.descend()
	defer func() { f.depth-- }()
	binary, ok := e.(*syntax.Binary)
	if !ok || binary.Operator != "and" && binary.Operator != "or" {
		f.into(e, to)
		f.jump(abc(Test, to, 0, sense(when)), end)
		return
	}
	past := new(label)
	if decides := binary.Operator == "or"; decides == when {
		f.keepIf(binary.X, when, to, end)
	} else {
		f.branch(binary.X, decides, past)
	}
	f.keepIf(binary.Y, when, to, end)
	f.place(past)
}
