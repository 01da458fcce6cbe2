// Package frames is what the debugger knows of a stopped or failed script: its
// calls, their variables and source, and how to step on from them.
package frames

import (
	"slices"
	"strings"

	"github.com/wicklua/wick/vm/machine"
)

// Stack is the calls of Lua functions, innermost first, of which one is current.
type Stack struct {
	frames  []machine.Frame
	current int
	scopes  map[int]*Scope
}

// NewStack returns nil if none of the calls is Lua's. The current one is the
// innermost that is not in wick's own modules.
func NewStack(all []machine.Frame) *Stack {
	frames := slices.DeleteFunc(slices.Clone(all), func(f machine.Frame) bool { return f.Function().IsNative() })
	if len(frames) == 0 {
		return nil
	}
	return &Stack{frames, max(slices.IndexFunc(frames, isScript), 0), map[int]*Scope{}}
}

func isScript(f machine.Frame) bool {
	proto := f.Function().Proto()
	return proto != nil && !proto.Chunk.Embedded
}

// Current returns the current call.
func (s *Stack) Current() machine.Frame { return s.frames[s.current] }

// Move goes up to so many calls outwards, or inwards if that is negative, and reports whether it moved.
func (s *Stack) Move(by int) bool {
	before := s.current
	s.current = min(max(before+by, 0), len(s.frames)-1)
	return s.current != before
}

// Scope returns the variables of the current call, and those that have been declared in it since.
func (s *Stack) Scope() *Scope {
	if s.scopes[s.current] == nil {
		s.scopes[s.current] = newScope(s.Current())
	}
	return s.scopes[s.current]
}

// Scope lets chunks use the variables of a call.
//
// A chunk shares cells, and a local that no closure captures has none. So such a
// local gets a stand-in, from which [Scope.Call] carries any change back.
type Scope struct {
	*machine.Scope
	frame    machine.Frame
	locals   []local  // those that no later one hides, oldest first
	upvalues []string // likewise
}

type local struct {
	machine.Variable
	cell *machine.Cell
}

func newScope(frame machine.Frame) *Scope {
	s := &Scope{Scope: machine.NewScope(), frame: frame}
	cells := s.Cells()
	for _, variable := range slices.Backward(frame.Locals()) {
		if cells[variable.Name] == nil && !strings.HasPrefix(variable.Name, "(") {
			cells[variable.Name] = variable.Cell()
			s.locals = append(s.locals, local{variable, cells[variable.Name]})
		}
	}
	slices.Reverse(s.locals)
	for i, cell := range frame.Function().Upvalues() {
		if name := frame.Function().UpvalueName(i); cells[name] == nil {
			cells[name], s.upvalues = cell, append(s.upvalues, name)
		}
	}
	return s
}

// Call runs a chunk that the scope has loaded, with the call's globals and its "...", and pushes the results.
func (s *Scope) Call(L *machine.Thread, chunk *machine.Function) {
	defer func() {
		for _, local := range s.locals {
			local.Set(local.cell.Get())
		}
	}()
	L.SetEnvOf(chunk.Value(), L.EnvOf(s.frame.Function().Value()))
	L.Push(chunk.Value())
	extra := s.frame.Varargs()
	for _, variable := range extra {
		L.Push(variable.Get())
	}
	L.Call(len(extra), machine.MultRet)
}
