package host_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

var double = host.Embedded("double.lua", "return 2 * ...")

// open is an application's module that leans on every service of its host.
func open(L *lua.LState) int {
	r := host.Of(L)
	r.OnClose(func() { _, _ = io.WriteString(r.Stderr(), "closed") })
	L.Push(L.SetFuncs(L.NewTable(), map[string]lua.LGFunction{
		"show": func(L *lua.LState) int {
			calls := host.Local(r, func() *int { return new(int) })
			*calls++
			pi := L.GetField(r.Require(L, "math"), "pi")
			_, _ = fmt.Fprintf(r.Stdout(), "%d %s %v %.4s;", *calls, host.ToString(L, L.Get(1)), double.Call(L, lua.LNumber(21)), pi)
			return 0
		},
		"again": func(L *lua.LState) int {
			if err := host.Try(L, 0, 0); err != nil {
				host.Raise(L, err)
			}
			return 0
		},
		"files":   func(L *lua.LState) int { host.Raise(L, r.Permit(host.Files)); return 0 },
		"reserve": func(L *lua.LState) int { host.Raise(L, r.Reserve(2<<20)); return 0 },
		"exit":    func(L *lua.LState) int { host.Exit(L, 3); return 0 },
	}))
	return 1
}

func TestAModuleUsesItsHost(t *testing.T) {
	var stdout, stderr strings.Builder
	m, err := vm.New(vm.Options{
		Modules: []vm.Module{{Name: "own", Open: open}},
		Stdout:  &stdout, Stderr: &stderr, Deny: host.Files, MaxAlloc: 1 << 20,
	})
	if err != nil {
		t.Fatal(err)
	}
	got, err := m.Eval(t.Context(), `
		own = require 'own'
		own.show(setmetatable({}, {__tostring = function() return 'named' end}))
		own.show(true)
		local thrown = {}
		return select(2, pcall(own.again, function() error(thrown) end)) == thrown`)
	if err != nil || fmt.Sprint(got) != "[true]" {
		t.Errorf("an error raised again: %v, %v", got, err)
	}
	for source, want := range map[string]error{"own.files()": fs.ErrPermission, "own.again(own.reserve)": vm.ErrMemory} {
		if _, err := m.Eval(t.Context(), source); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", source, err, want)
		}
	}
	if _, err := m.Eval(t.Context(), "pcall(own.exit) print 'outlived'"); err == nil {
		t.Error("pcall caught an exit")
	}
	m.Close()
	if want := "1 named 42 3.14;2 true 42 3.14;"; stdout.String() != want || stderr.String() != "closed" {
		t.Errorf("wrote %q and %q, want %q and %q", &stdout, &stderr, want, "closed")
	}
}

func TestStreamsKeepTheTermsOfIO(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	write := vm.Module{Name: "write", Open: func(L *lua.LState) int {
		file, err := host.Of(L).Open(path, os.O_WRONLY|os.O_CREATE)
		if err == nil {
			_, err = io.WriteString(file, "left open")
		}
		if err != nil {
			host.Raise(L, err)
		}
		return 0
	}}
	for _, c := range []struct {
		deny host.Capability
		err  error
		text string
	}{{host.Files, fs.ErrPermission, ""}, {host.Processes, nil, "left open"}} {
		m, err := vm.New(vm.Options{Modules: []vm.Module{write}, Deny: c.deny})
		if err != nil {
			t.Fatal(err)
		}
		_, err = m.Eval(t.Context(), "require 'write'")
		m.Close()
		if text, _ := os.ReadFile(path); !errors.Is(err, c.err) || string(text) != c.text {
			t.Errorf("got %v and %q, want %v and %q", err, text, c.err, c.text)
		}
	}
}
