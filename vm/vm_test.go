package vm_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/machine"
)

func TestEvalReturnsPlainValues(t *testing.T) {
	returns(t, newVM(t, vm.Options{}), "return nil, true, 1.5, 'a\\0b'", nil, true, 1.5, "a\x00b")
}

func TestRunFile(t *testing.T) {
	m, path := newVM(t, vm.Options{}), filepath.Join(t.TempDir(), "main.lua")
	source := "\ufeff#!/usr/bin/env wick\r\nlocal a, b = ...\r\nreturn a + b, debug.getinfo(1).currentline, debug.getinfo(1).source"
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := m.RunFile(t.Context(), path, 1, uint8(2))
	if want := []any{3.0, 3.0, "@" + path}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if _, err := m.RunFile(t.Context(), path+".absent"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestCall(t *testing.T) {
	m := newVM(t, vm.Options{})
	results := eval(t, m, "return math.max, setmetatable({}, {__call = function(_, _, b) return b end})")
	for _, fn := range append(results, "math.max") {
		if got, err := m.Call(t.Context(), fn, 1, 2); err != nil || got[0] != 2.0 {
			t.Errorf("calling %v gives %v, %v", fn, got, err)
		}
	}
	if _, err := m.Call(t.Context(), "no.such"); err == nil || !strings.Contains(err.Error(), "'no.such'") {
		t.Errorf("a missing function gives %v", err)
	}
}

func TestVMsShareAProgramAndNothingElse(t *testing.T) {
	program, err := vm.Compile("count.lua", `
		count = (count or 0) + ...
		math.randomseed(1)
		local data = {`+strings.Repeat("{1, 'a'},", 40)+`}
		data[1][1] = data[1][1] + count
		print(data[1][1] % 100 .. '', math.random(1000))`)
	if err != nil {
		t.Fatal(err)
	}
	var all sync.WaitGroup
	outputs := make([]bytes.Buffer, 4)
	for i := range outputs {
		m := newVM(t, vm.Options{Stdout: &outputs[i]})
		all.Go(func() {
			for range 2 {
				if _, err := m.Run(t.Context(), program, 5); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	for _, out := range outputs {
		if want := "6\t324\n11\t324\n"; out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}

func TestModules(t *testing.T) {
	m := newVM(t, vm.Options{
		Deny:    host.Files,
		Modules: []vm.Module{vm.NewModule("text", map[string]any{"upper": strings.ToUpper, "limit": 3})},
		FS: fstest.MapFS{
			"a/b.lua":    {Data: []byte("return ...")},
			"c/init.lua": {Data: []byte("return require('a.b') .. '!'")},
			"bad.lua":    {Data: []byte("\nx = = 1")},
		},
	})
	returns(t, m, "local text = require 'text' return text.upper('a'), text.limit, require 'c'", "A", 3.0, "a.b!")
	fails(t, m, "require 'bad'", "bad.lua:2: unexpected symbol")
	fails(t, m, "require '...a'", "not found")
	if _, err := vm.New(vm.Options{Modules: []vm.Module{{Name: "empty"}}}); err == nil {
		t.Error("a module with no Open is accepted")
	}
}

func TestLuaPath(t *testing.T) {
	t.Setenv("LUA_PATH", "first/?.lua;;last/?.lua")
	path := filepath.ToSlash(eval(t, newVM(t, vm.Options{}), "return package.path")[0].(string))
	if !strings.HasPrefix(path, "first/?.lua;./?.lua;") || !strings.HasSuffix(path, ";last/?.lua") ||
		!strings.Contains(path, ";/usr/share/lua/5.1/?/init.lua;") || !strings.Contains(path, ".luarocks/share/lua/5.1/?.lua") {
		t.Errorf("the path is %s", path)
	}
	returns(t, newVM(t, vm.Options{Deny: host.Environment}), "return package.path:find('first')", nil)
}

func TestGopherLuaCodeWorksOnTheState(t *testing.T) {
	m := newVM(t, vm.Options{})
	m.State().Register("half", func(L *lua.LState) int {
		L.Push(L.CheckNumber(1) / 2)
		return 1
	})
	returns(t, m, "return half(3)", 1.5)
	fails(t, m, "\nlocal _, e = pcall(half, {}) error(e, 0)", "eval:2: bad argument #1")
}

func TestGoFunctionMayUseItsVM(t *testing.T) {
	m := newVM(t, vm.Options{})
	set(t, m, "again", func(ctx context.Context, source string) (any, error) {
		results, err := m.Eval(ctx, source)
		if err != nil {
			return nil, err
		}
		return results[0], m.Set("inner", true)
	})
	returns(t, m, "return again('return again[[return 7]]'), inner", 7.0, true)
	returns(t, m, "object = {} return select(2, pcall(again, 'error(object)')) == object", true)
	fails(t, m, "coroutine.wrap(again)('coroutine.yield()')", "attempt to yield across C-call boundary")
}

func TestClose(t *testing.T) {
	var out bytes.Buffer
	m := newVM(t, vm.Options{Stdout: &out, MaxSteps: 10000})
	set(t, m, "close", m.Close)
	fails(t, m, "close()", "Close during a call")
	eval(t, m, `
		endless, kept = newproxy(true), newproxy(true)
		getmetatable(endless).__gc = function() while true do end end
		getmetatable(kept).__gc = function() print('finalized') end
		suspended = coroutine.wrap(function() pcall(coroutine.yield) print('never') end)
		suspended()`)
	if err := m.Close(); err != nil || out.String() != "finalized\n" {
		t.Errorf("Close gives %v and prints %q", err, out.String())
	}
	if _, err := m.Eval(t.Context(), "return 1"); !errors.Is(err, vm.ErrClosed) {
		t.Errorf("a closed VM gives %v", err)
	}
}

func TestScopeKeepsLocals(t *testing.T) {
	m := newVM(t, vm.Options{})
	scope := m.NewScope()
	run := func(source string) ([]any, error) {
		fn, err := scope.Load("=stdin", source)
		if err != nil {
			return nil, err
		}
		return m.Call(t.Context(), fn)
	}
	for _, source := range []string{
		"local a, arg = 1, 2", "local function get() return a end", "a = a + 10",
		"local a = 'new' do local hidden = 1 end", "local kept = 3 error('x') local lost = 4",
	} {
		if _, err := run(source); (err != nil) != strings.Contains(source, "error") {
			t.Fatalf("%s: %v", source, err)
		}
	}
	got, err := run("return a, get(), arg, kept, lost, hidden, _G.a")
	if want := []any{"new", 11.0, 2.0, 3.0, nil, nil, nil}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if locals := scope.Locals(); len(locals) != 4 || locals["kept"] != lua.LNumber(3) {
		t.Errorf("the locals are %v", locals)
	}
}

func TestHelpOfLuaFunctions(t *testing.T) {
	m := newVM(t, vm.Options{})
	eval(t, m, "local T = {}\n-- Not this.\n--- Adds\n-- things.\nfunction T:add(a, ...) end add = T.add")
	got, _ := m.Machine().Globals().GetString("add").Function().Help()
	if want := (machine.Help{Name: "T:add", Forms: []string{"T:add(a, ...)"}, Doc: "Adds\nthings."}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
