package compile

import (
	"slices"

	"github.com/wicklua/wick/vm/internal/syntax"
)

func (f *function) block(body []syntax.Stmt) {
	outer := f.enter()
	f.statements(body)
	f.leave(outer)
}

func (f *function) statements(body []syntax.Stmt) {
	for _, s := range body {
		f.statement(s)
	}
}

func (f *function) statement(statement syntax.Stmt) {
	f.line = statement.Line
	switch s := statement.Action.(type) {
	case *syntax.Call:
		f.call(s, Call, 0)
	case *syntax.Local:
		f.adjusted(s.Values, len(s.Variables))
		f.declare(s.Variables...)
	case *syntax.LocalFunction:
		f.into(&syntax.Literal{Kind: syntax.Nil}, f.reserve(1))
		f.declare(s.Variable)
		f.assign(s.Variable, s.Function)
	case *syntax.Assign:
		if len(s.Targets) == 1 && len(s.Values) == 1 {
			f.assign(s.Targets[0], s.Values[0])
		} else {
			f.assignAll(s)
		}
	case *syntax.Do:
		f.block(s.Body)
	case *syntax.If:
		f.conditional(s)
	case *syntax.While:
		f.loop(func() { f.while(s) })
	case *syntax.Repeat:
		f.loop(func() { f.repeat(s) })
	case *syntax.NumericFor:
		f.loop(func() { f.numericFor(s) })
	case *syntax.GenericFor:
		f.loop(func() { f.genericFor(s) })
	case *syntax.Return:
		f.leaveWith(s.Values)
	case *syntax.Break:
		f.goTo(f.exit)
	case *syntax.Goto:
		f.goTo(f.label(s.Label))
	case *syntax.Label:
		f.place(f.label(s))
	}
	f.top = f.active
}

// keeping compiles a top-level statement whose variables outlive the chunk.
func (f *function) keeping(statement syntax.Stmt) {
	var declared []*syntax.Variable
	switch s := statement.Action.(type) {
	case *syntax.Local:
		declared = s.Variables
	case *syntax.LocalFunction:
		declared = []*syntax.Variable{s.Variable}
	}
	for _, v := range declared {
		v.Captured = true
	}
	f.statement(statement)
	for _, v := range declared {
		f.emit(f.with(abc(Keep, f.registers[v], 0, 0), text(v.Name)))
	}
}

func (f *function) label(l *syntax.Label) *label {
	if f.labels == nil {
		f.labels = map[*syntax.Label]*label{}
	}
	if f.labels[l] == nil {
		f.labels[l] = new(label)
	}
	return f.labels[l]
}

func (f *function) goTo(l *label) {
	if l.placed {
		f.jump(Instruction{Op: Loop}, l)
	} else {
		f.jump(Instruction{Op: Jump}, l)
	}
}

func (f *function) conditional(s *syntax.If) {
	end := new(label)
	for i, arm := range s.Arms {
		next := new(label)
		f.line = arm.Line
		f.branch(arm.Condition, false, next)
		f.block(arm.Body)
		if i < len(s.Arms)-1 || len(s.Else) > 0 {
			f.goTo(end)
		}
		f.place(next)
	}
	f.block(s.Else)
	f.place(end)
}

// loop gives the loop that body compiles a scope, and an exit for break.
func (f *function) loop(body func()) {
	outer, outerExit := f.enter(), f.exit
	f.exit = new(label)
	body()
	f.leave(outer)
	f.place(f.exit)
	f.exit = outerExit
}

func (f *function) while(s *syntax.While) {
	start := f.place(new(label))
	f.branch(s.Condition, false, f.exit)
	f.statements(s.Body)
	f.goTo(start)
}

func (f *function) repeat(s *syntax.Repeat) {
	start := f.place(new(label))
	f.statements(s.Body)
	f.branch(s.Condition, true, f.exit)
	f.goTo(start)
}

// hidden declares the registers that a loop keeps for itself, under the names that debug.getlocal gives.
func (f *function) hidden(names ...string) {
	for _, name := range names {
		f.declare(&syntax.Variable{Name: "(for " + name + ")"})
	}
}

// pass compiles the body of a for, and returns where it starts.
func (f *function) pass(body []syntax.Stmt, variables ...*syntax.Variable) *label {
	line, outer, start := f.line, f.enter(), f.place(new(label))
	f.reserve(len(variables))
	f.declare(variables...)
	f.statements(body)
	f.leave(outer)
	f.line = line
	return start
}

func (f *function) numericFor(s *syntax.NumericFor) {
	line, first := f.line, f.top
	for _, e := range []syntax.Expr{s.Start, s.Limit, s.Step} {
		f.push(e)
	}
	f.hidden("index", "limit", "step")
	f.line = line
	f.jump(abc(ForPrepare, first, 0, 0), f.exit)
	op := ForLoop
	if step, known := syntax.NumberIn(s.Step); known && step > 0 {
		op = ForLoopUp
	}
	f.jump(abc(op, first, 0, 0), f.pass(s.Body, s.Variable))
}

func (f *function) genericFor(s *syntax.GenericFor) {
	line, first, next := f.line, f.top, new(label)
	f.adjusted(s.Values, 3)
	f.hidden("generator", "state", "control")
	f.line = line
	f.push(&syntax.Literal{Kind: syntax.Number}) // the place in the table, which has no name
	f.active++
	f.goTo(next)
	start := f.pass(s.Body, s.Variables...)

	f.place(next)
	callee := f.reserve(3)
	f.jump(abc(Iterate, first, len(s.Variables), 0), start)
	f.emit(abc(Call, callee, 2, len(s.Variables)))
	f.jump(abc(IterateCheck, first, 0, 0), start)
}

func (f *function) leaveWith(values []syntax.Expr) {
	first := f.top
	if len(values) == 0 {
		f.emit(Instruction{Op: Return0})
	} else if call, ok := values[0].(*syntax.Call); ok && len(values) == 1 {
		f.call(call, TailCall, Many)
		f.emit(abc(Return, first, Many, 0))
	} else if len(values) == 1 && !syntax.IsMultiple(values[0]) {
		f.emit(abc(Return1, f.register(values[0]), 0, 0))
	} else {
		f.emit(abc(Return, first, f.all(values), 0))
	}
}

// place is the target of an assignment, with its table and key evaluated.
type place struct {
	target      syntax.Expr
	object, key held
}

// locate evaluates what a target needs. A local among targets is copied, since
// it may be assigned before this place is.
func (f *function) locate(target syntax.Expr, targets []syntax.Expr) place {
	hold := func(e syntax.Expr) held {
		if _, isLocal := e.(*syntax.Variable); isLocal && slices.Contains(targets, e) {
			return held{register: f.push(e)}
		}
		return f.hold(e, none)
	}
	p := place{target: target}
	if index, ok := target.(*syntax.Index); ok {
		p.object = hold(index.Object)
		if _, isField := stringIn(index.Key); !isField {
			p.key = hold(index.Key)
		}
	}
	return p
}

func (f *function) store(p place, value int) {
	switch target := p.target.(type) {
	case *syntax.Variable:
		if target.Captured {
			f.emit(abc(SetCell, value, f.registers[target], 0))
		} else {
			f.move(f.registers[target], value)
		}
	case *syntax.Upvalue:
		f.emit(Instruction{Op: SetUpvalue, A: uint16(value), J: int32(target.Index)})
	case *syntax.Global:
		f.emit(f.with(abc(SetGlobal, value, 0, 0), text(target.Name)))
	case *syntax.Index:
		object, key := f.settle(p.object), f.settle(p.key)
		f.blame(object, target.Object)
		if name, isField := stringIn(target.Key); isField {
			f.emit(f.with(abc(SetField, value, object, 0), name))
		} else {
			f.emit(abc(Set, value, object, key))
		}
	}
}

func (f *function) assign(target, value syntax.Expr) {
	if v, ok := target.(*syntax.Variable); ok && !v.Captured {
		f.into(value, f.registers[v])
		return
	}
	line, p := f.line, f.locate(target, nil)
	register := f.register(value)
	if _, isDefinition := value.(*syntax.Function); isDefinition {
		f.line = line
	}
	f.store(p, register)
}

// assignAll evaluates everything from left to right, and then assigns from right to left.
func (f *function) assignAll(s *syntax.Assign) {
	var locals []syntax.Expr
	for _, target := range s.Targets {
		if _, ok := target.(*syntax.Variable); ok && !slices.Contains(locals, target) {
			locals = append(locals, target)
		}
	}
	places := make([]place, len(s.Targets))
	for i, target := range s.Targets {
		places[i] = f.locate(target, locals)
	}
	first := f.top
	f.adjusted(s.Values, len(places))
	for i, p := range slices.Backward(places) {
		f.store(p, first+i)
	}
}
