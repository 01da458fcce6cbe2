package engine

import (
	"reflect"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Trace is a snapshot of the stack.
type Trace []string

// Trace takes a snapshot.
func (s *Strand) Trace(int) Trace { return Trace{s.position()} }

func (s *Strand) depth() int {
	top, ok := s.state.GetStack(0)
	if !ok {
		return 0
	}
	return int(reflect.ValueOf(top).Elem().Field(0).Elem().Field(0).Int()) + 1
}

func (s *Strand) position() string {
	if where := s.state.Where(1); where != "" && !strings.HasPrefix(where, "[G]") {
		return where + " "
	}
	return ""
}

func (s *Strand) translate(message string) *Failure {
	return &Failure{Value: lua.LString(strings.TrimPrefix(message, " "))}
}

// Hidden returns a function that levels and tracebacks skip.
func Hidden(fn lua.LGFunction) *lua.LFunction { return &lua.LFunction{IsG: true, GFunction: fn} }
