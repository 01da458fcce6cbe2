package engine

import (
	"iter"
	"reflect"
	"strconv"
	"sync"
	"unsafe"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/bytecode"
)

// callFrame has the layout of gopher-lua's, which [Compatible] checks, and is
// only ever read. The exported API gives no program counter, takes linear time
// for each level, and finds the wrong frame after a tail call.
type callFrame struct {
	Idx                                                    int
	Fn                                                     *lua.LFunction
	Parent                                                 *callFrame
	Pc, Base, LocalBase, ReturnBase, NArgs, NRet, TailCall int
}

// frameOf returns the field in which a lua.Debug holds its frame.
func frameOf(d *lua.Debug) **callFrame { return (**callFrame)(unsafe.Pointer(d)) }

// currentFrame is the field in which a state holds its innermost frame.
var currentFrame, _ = reflect.TypeFor[lua.LState]().FieldByName("currentFrame")

// Compatible reports whether gopher-lua's frames are as this package reads them.
// An application's go.mod can select a later version than wick's.
var Compatible = sync.OnceValue(func() bool {
	if currentFrame.Type == nil || currentFrame.Type != reflect.TypeFor[lua.Debug]().Field(0).Type {
		return false
	}
	theirs := currentFrame.Type.Elem()
	for ours := range reflect.TypeFor[callFrame]().Fields() {
		field, ok := theirs.FieldByName(ours.Name)
		if !ok || field.Offset != ours.Offset || field.Type.Kind() != ours.Type.Kind() {
			return false
		}
	}
	return true
})

// top returns the strand's innermost frame, or nil.
func (s *Strand) top() *callFrame {
	return *(**callFrame)(unsafe.Add(unsafe.Pointer(s.state), currentFrame.Offset))
}

func (s *Strand) depth() int {
	if top := s.top(); top != nil {
		return top.Idx + 1
	}
	return 0
}

// Hidden returns a function that levels and tracebacks skip, and that a
// coroutine may yield through.
func Hidden(fn lua.LGFunction) *lua.LFunction { return &lua.LFunction{IsG: true, GFunction: fn} }

func (f *callFrame) hidden() bool { return f.Fn.IsG && f.Fn.Env == nil }

// Frame is a call in progress. It is valid until that call returns.
type Frame struct {
	raw   *callFrame
	state *lua.LState
}

// frames yields the calls in progress, from the innermost to the start of the
// coroutine or of the VM.
func (s *Strand) frames() iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		for ; s != nil; s = s.caller {
			for f := s.top(); f != nil; f = f.Parent {
				if !f.hidden() && !yield(Frame{f, s.state}) {
					return
				}
			}
		}
	}
}

// Level returns the call that is so many levels out from the running one.
func (s *Strand) Level(level int) (Frame, bool) {
	for f := range s.frames() {
		if level == 0 {
			return f, true
		}
		level--
	}
	return Frame{}, false
}

// Function returns the function that is being called.
func (f Frame) Function() *lua.LFunction { return f.raw.Fn }

// Site returns what is known of the call, to be kept after it returns.
func (f Frame) Site() Site {
	site := Site{proto: f.raw.Fn.Proto, pc: f.pc()}
	if caller := f.raw.Parent; caller != nil && f.raw.TailCall == 0 {
		site.caller, site.callerPC = caller.Fn.Proto, max(caller.Pc-1, 0)
	}
	return site
}

func (f Frame) pc() int { return max(f.raw.Pc-1, 0) }

// Locals yields the register and name of each of a Lua function's live variables.
func (f Frame) Locals() iter.Seq2[int, string] {
	if f.raw.Fn.IsG {
		return func(func(int, string) bool) {}
	}
	return bytecode.Locals(f.raw.Fn.Proto, f.pc())
}

func (f Frame) debug() *lua.Debug {
	d := new(lua.Debug)
	*frameOf(d) = f.raw
	return d
}

// Register returns the value in one of the frame's registers.
func (f Frame) Register(register int) lua.LValue {
	if _, value := f.state.GetLocal(f.debug(), register+1); value != nil {
		return value
	}
	return lua.LNil
}

// SetRegister changes the value in one of the frame's registers.
func (f Frame) SetRegister(register int, value lua.LValue) {
	f.state.SetLocal(f.debug(), register+1, value)
}

// script returns the innermost call of a function written in Lua.
func (s *Strand) script() (Frame, bool) {
	for f := range s.frames() {
		if !f.raw.Fn.IsG {
			return f, true
		}
	}
	return Frame{}, false
}

// position returns where the script is.
func (s *Strand) position() Position {
	if f, ok := s.script(); ok {
		return f.Site().Position()
	}
	return Position{}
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
