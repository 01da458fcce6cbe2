package compile_test

import (
	"os"
	"strings"
	"testing"

	"github.com/wicklua/wick/vm"
)

func fixture(t testing.TB) string {
	t.Helper()
	dump, err := os.ReadFile("testdata/version1.dump")
	if err != nil {
		t.Fatal(err)
	}
	return string(dump)
}

// The fixture is a method at line 3 of shapes.lua, with the upvalues unit and scale.
func TestVersion1Loads(t *testing.T) {
	got := run(t, newVM(t, vm.Options{}), `
		local f = assert(load(...))
		return debug.setupvalue(f, 1, 'cm'), debug.setupvalue(f, 2, 10), f({side = 2}), pcall(f)`, fixture(t))
	if want := "unit scale 40cm false shapes.lua:4: attempt to index local 'self' (a nil value)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDumpKeepsTheOrderThatItStates(t *testing.T) {
	got := run(t, newVM(t, vm.Options{}), `
		local f = assert(load(...))
		return debug.setupvalue(f, 1, 10), debug.setupvalue(f, 2, 'cm'), f({side = 2})`, strings.Replace(fixture(t), "unit scale", "scale unit", 1))
	if want := "scale unit 40cm"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDumpRoundTrips(t *testing.T) {
	got := run(t, newVM(t, vm.Options{}), `#!/bin/wick
		local function again(f) return assert(load(string.dump(f))) end
		local arg, n = 1, 2
		local function outer(...) return function() n = arg return n, _G.arg end end
		local copy = again(again(outer))
		assert(string.dump(copy) == string.dump(outer))
		debug.setupvalue(copy, 2, 5)
		return debug.getupvalue(copy, 2), again(load('#!\nreturn ...'))(7), debug.getinfo(copy).linedefined, copy()()`)
	if want := "arg 7 4 5 <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadDumpsAreRefused(t *testing.T) {
	m, good := newVM(t, vm.Options{}), fixture(t)
	bad := map[string]string{
		good + " ":                                 "damaged",
		strings.Replace(good, "\x01", "\x02", 1):   "of version 2",
		strings.Replace(good, "unit ", "tinu ", 1): "damaged",
		"\x1bLJ\x02":                               "LuaJIT bytecode",
		"\x1bLuaQ":                                 "bytecode of PUC Lua",
	}
	for end := 1; end < len(good); end++ {
		bad[good[:end]] = "truncated"
	}
	for dump, want := range bad {
		if got := run(t, m, "return load(...)", dump); !strings.HasPrefix(got, "<nil>") || !strings.Contains(got, want) {
			t.Errorf("%q gives %s", dump, got)
		}
	}
}

func FuzzUndump(f *testing.F) {
	f.Add(fixture(f)[1:])
	m := newVM(f, vm.Options{})
	f.Fuzz(func(t *testing.T, dump string) {
		got := run(t, m, "local f = load(...) return not f or load(string.dump(f)) ~= nil", "\x1b"+dump)
		if got != "true" {
			t.Error(got)
		}
	})
}
