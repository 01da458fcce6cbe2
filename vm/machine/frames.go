package machine

import (
	"iter"
	"strconv"

	"github.com/wicklua/wick/vm/internal/compile"
)

// Frame is a call in progress. It is valid until that call returns.
type Frame struct {
	thread *Thread
	base   int
	pc     *instruction
	depth  int // how many frames the thread had while this call was the innermost
}

// Frames yields the thread's calls in progress, from the innermost out.
func (t *Thread) Frames() iter.Seq[Frame] { return t.innermost().outwards }

// AllFrames is [Thread.Frames], followed by the calls of the threads that resumed this one.
func (t *Thread) AllFrames() iter.Seq[Frame] { return t.innermost().throughResumers() }

func (t *Thread) innermost() Frame { return Frame{t, t.base, t.pc, len(t.frames)} }

func (f Frame) outwards(yield func(Frame) bool) {
	for ; f.depth > 0; f = f.caller() {
		// Neither a call that has not begun nor an entry from Go is a level.
		if callee := f.thread.stack[f.base-1]; (callee.u == tagNative || callee.u == tagClosure && f.pc != nil) && !yield(f) {
			return
		}
	}
}

func (f Frame) throughResumers() iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		for from := f; ; from = from.thread.parent.innermost() {
			for f := range from.outwards {
				if !yield(f) {
					return
				}
			}
			if from.thread.parent == nil {
				return
			}
		}
	}
}

func (f Frame) caller() Frame {
	record := &f.thread.frames[f.depth-1]
	return Frame{f.thread, int(record.base), record.pc, f.depth - 1}
}

// Level returns the call that is so many levels out from the running one.
func (t *Thread) Level(level int) (Frame, bool) {
	for f := range t.Frames() {
		if level == 0 {
			return f, true
		}
		level--
	}
	return Frame{}, false
}

// Function returns the function that is being called.
func (f Frame) Function() *Function { return f.thread.stack[f.base-1].Function() }

// Thread returns the thread that the call is in.
func (f Frame) Thread() *Thread { return f.thread }

// Depth returns how deep the call lies in its thread. Only its order means anything.
func (f Frame) Depth() int { return f.depth }

// routine returns the code that the call is running, or nil if that is not Lua's.
func (f Frame) routine() *routine {
	if fn := f.Function(); fn != nil && f.pc != nil {
		return fn.routine
	}
	return nil
}

// index returns the place of the instruction that a Lua function is running.
func (f Frame) index() int { return max(f.routine().indexOf(f.pc)-1, 0) }

// Site returns what is known of the call, to be kept after it returns.
func (f Frame) Site() (site Site) {
	if code := f.routine(); code != nil {
		site.proto, site.pc = code.proto, f.index()
	}
	if f.thread.frames[f.depth-1].tail {
		return site
	}
	return f.called(site)
}

// called adds to a site the instruction that pushed the frame, if Lua code did.
func (f Frame) called(site Site) Site {
	if f.thread.frames[f.depth-1].then&^confining < toGo {
		site.caller, site.callerPC = f.caller().routine().proto, f.caller().index()
	}
	return site
}

// Variable is a local of a call in progress.
type Variable struct {
	Name   string
	thread *Thread
	place  int
}

// Get returns the variable's value.
func (v Variable) Get() Value {
	switch value := v.thread.stack[v.place]; value.u {
	case tagCell:
		return value.cell().value
	case tagSpent: // A goto has passed over the declaration.
		return Nil
	default:
		return value
	}
}

// Set changes the variable's value.
func (v Variable) Set(value Value) {
	if old := &v.thread.stack[v.place]; old.u == tagCell {
		old.cell().Set(value)
	} else {
		*old = value
	}
}

// Cell returns the variable as closures share it or, if none does, a copy.
func (v Variable) Cell() *Cell {
	if value := v.thread.stack[v.place]; value.u == tagCell {
		return value.cell()
	}
	return NewCell(v.Get())
}

// Locals returns the variables that are in scope in a Lua function, oldest first.
func (f Frame) Locals() (locals []Variable) {
	code := f.routine()
	if code == nil {
		return nil
	}
	for n, local := range code.proto.Locals {
		if pc := f.index(); (local.From <= pc || n < code.params) && pc < local.To {
			locals = append(locals, Variable{local.Name, f.thread, f.base + local.Register})
		}
	}
	return locals
}

// Varargs returns the extra arguments of a Lua function.
func (f Frame) Varargs() (extra []Variable) {
	if code := f.routine(); code != nil && code.proto.IsVararg {
		for place := f.base - 1 - int(f.thread.frames[f.depth-1].varargs); place < f.base-1; place++ {
			extra = append(extra, Variable{"(*vararg)", f.thread, place})
		}
	}
	return extra
}

// Position is a line of a script. The zero value stands for Go code.
type Position struct {
	File string
	Line int
}

// prefix returns what a message about this position starts with.
func (p Position) prefix() string {
	if p.Line == 0 {
		return ""
	}
	return p.File + ":" + strconv.Itoa(p.Line) + ": "
}

// Position returns where the thread's innermost Lua function is.
func (t *Thread) Position() Position {
	for f := range t.Frames() {
		if code := f.routine(); code != nil {
			return Site{proto: code.proto, pc: f.index()}.Position()
		}
	}
	return Position{}
}

// Name is how the source spells a value.
type Name = compile.Name

const metamethodKind = "metamethod"

// calleeName returns the name under which an instruction calls a function.
func calleeName(proto *Proto, pc int) Name {
	event := lessKey
	switch i := proto.Code[pc]; i.Op {
	case compile.Call, compile.TailCall:
		return proto.Operand(pc, int(i.A))
	case compile.GetGlobal, compile.GetField, compile.Method, compile.GetItem, compile.Get:
		event = indexKey
	case compile.SetGlobal, compile.SetField, compile.Set:
		event = newIndexKey
	case compile.Length:
		event = lengthKey
	case compile.Concat:
		event = concatKey
	case compile.Equal:
		event = equalKey
	case compile.LessEqual, compile.LessEqualK, compile.GreaterEqualK:
		event = atMostKey
	default:
		if op := operators[i.Op]; op != nil {
			event = op.event
		}
	}
	return Name{Kind: metamethodKind, Name: event.value.text()}
}
