package vm_test

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm"
)

func TestErrorHasPositionAndStack(t *testing.T) {
	e := failure(t, newVM(t, vm.Options{}), `local function check() error('no', 2) end
		local run = coroutine.wrap(function()
			check()
		end)
		run()`, "eval:3: no")
	want := []vm.Frame{
		{"", 0, "function 'error'"}, {"eval", 1, "function 'check'"}, {"eval", 3, "function <eval:2>"},
		{"", 0, "function 'run'"}, {"eval", 5, "main chunk"},
	}
	if e.File != "eval" || e.Line != 3 || !reflect.DeepEqual(e.Stack, want) {
		t.Errorf("got %s:%d, %v", e.File, e.Line, e.Stack)
	}
	if !strings.HasSuffix(e.Traceback(), "\n\t[C]: in function 'run'\n\teval:5: in main chunk") {
		t.Errorf("the traceback is %s", e.Traceback())
	}
}

func TestErrorValue(t *testing.T) {
	m := newVM(t, vm.Options{})
	e := failure(t, m, "\nerror{code = 7}", "(error object is a table value)")
	if table, ok := e.Value.(*lua.LTable); !ok || table.RawGetString("code") != lua.LNumber(7) || e.Line != 2 {
		t.Errorf("got %v at line %d", e.Value, e.Line)
	}
	fails(t, m, "error(setmetatable({}, {__tostring = function() return 'described' end}))", "described")
	fails(t, m, "error(setmetatable({}, {__tostring = error}))", "(error object is a table value)")
}

func TestErrorUnwrapsToItsCause(t *testing.T) {
	m := newVM(t, vm.Options{})
	set(t, m, "read", func() (int, error) { return 0, fmt.Errorf("reading: %w", io.ErrUnexpectedEOF) })
	for _, source := range []string{
		"read()", "coroutine.wrap(read)()", "assert(pcall(read))", "local _, e = pcall(read) error('while loading: ' .. e)",
	} {
		if e := failure(t, m, source, "eval:1: reading: unexpected EOF"); !errors.Is(e, io.ErrUnexpectedEOF) {
			t.Errorf("%s: the cause is %v", source, e.Unwrap())
		}
	}
	if e := failure(t, m, "pcall(read) error('other')", "other"); e.Unwrap() != nil {
		t.Errorf("an unrelated error has the cause %v", e.Unwrap())
	}
}

func TestPanicsBecomeErrors(t *testing.T) {
	m := newVM(t, vm.Options{})
	set(t, m, "index", func(i int) int { return []int{}[i] })
	set(t, m, "throw", func() { panic("on purpose") })
	if _, ok := errors.AsType[runtime.Error](failure(t, m, "\nindex(3)", "eval:2: panic: runtime error")); !ok {
		t.Error("the runtime error is lost")
	}
	fails(t, m, "coroutine.wrap(throw)()", "panic: on purpose")
	returns(t, m, "local get; local ok = pcall(function() local v = 5 get = function() return v end throw() end) pcall(type, 1) return ok, get()", false, 5.0)
}

func TestExit(t *testing.T) {
	m := newVM(t, vm.Options{})
	set(t, m, "swallow", func(f func() error) { _ = f() })
	for _, source := range []string{"os.exit(3)", "pcall(os.exit, 3) after = 1", "coroutine.resume(coroutine.create(os.exit), 3) after = 1", "return swallow(function() os.exit(3) end)"} {
		if code, exited := failure(t, m, source, "exit status 3").ExitCode(); !exited || code != 3 {
			t.Errorf("%s: got %d, %v", source, code, exited)
		}
	}
	returns(t, m, "return after", nil)
}

func TestSyntaxErrors(t *testing.T) {
	m := newVM(t, vm.Options{})
	if e := failure(t, m, "x = 1\nx = = 2", "eval:2: unexpected symbol near '='"); e.File != "eval" || e.Line != 2 || e.Traceback() != "" {
		t.Errorf("got %#v", e)
	}
	for source, incomplete := range map[string]bool{
		"if x then": true, "f(1,": true, "x = [[a": true, "--[[": true, "x = 'a\\\n": true, "return 1 +": true, "local function f": true,
		"x = 'a": false, "end": false, "x = )": false, "goto nowhere": false, "return 1 2": false,
	} {
		if _, err := vm.Compile("=stdin", source); err == nil || errors.Is(err, vm.ErrIncomplete) != incomplete {
			t.Errorf("%q gives %v", source, err)
		}
	}
}
