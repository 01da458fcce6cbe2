package vm_test

import (
	"context"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm"
)

var workloads = []struct{ name, source string }{
	{"calls", `local function f(n) if n < 2 then return n end return f(n-1) + f(n-2) end f(20)`},
	{"arithmetic", `local s = 0 for i = 1, 1e5 do s = s + i * 0.5 end`},
	{"modulo", `local s = 0 for i = 1, 1e5 do s = s + i % 7 end`},
	{"fields", `local t = {x = 1} for i = 1, 1e5 do t.x = t.x + 1 end`},
	{"tables", `for i = 1, 1e4 do local t = {} t.x = i end`},
	{"ipairs", `local t = {} for i = 1, 1e4 do t[i] = i end for _ = 1, 10 do for _ in ipairs(t) do end end`},
	{"concat", `for i = 1, 1e4 do local s = 'word' .. i end`},
	{"pcall", `local function f() end for i = 1, 1e4 do pcall(f) end`},
	{"errors", `local function f() error('x') end for i = 1, 1e3 do pcall(f) end`},
	{"yield", `local c = coroutine.wrap(function() for i = 1, 1e4 do coroutine.yield(i) end end) for _ in c do end`},
}

// BenchmarkLua runs small programs with and without a context that can end, and on gopher-lua's interpreter.
func BenchmarkLua(b *testing.B) {
	for _, w := range workloads {
		program, err := vm.Compile("=bench", w.source)
		if err != nil {
			b.Fatal(err)
		}
		for _, impl := range []struct {
			name string
			ctx  context.Context
		}{{"wick", context.Background()}, {"wick-cancellable", b.Context()}} {
			b.Run(w.name+"/impl="+impl.name, func(b *testing.B) {
				m := newVM(b, vm.Options{})
				for b.Loop() {
					if _, err := m.Run(impl.ctx, program); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		b.Run(w.name+"/impl=gopher-lua", func(b *testing.B) {
			L := lua.NewState()
			defer L.Close()
			fn, err := L.LoadString(w.source)
			for err == nil && b.Loop() {
				err = L.CallByParam(lua.P{Fn: fn, Protect: true})
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}

// BenchmarkCall calls a trivial function from Go, and takes its result.
func BenchmarkCall(b *testing.B) {
	const source = "return function(x) return x end"
	b.Run("impl=wick", func(b *testing.B) {
		m, ctx := newVM(b, vm.Options{}), b.Context()
		fn := eval(b, m, source)[0]
		for b.Loop() {
			if _, err := m.Call(ctx, fn, 1); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("impl=gopher-lua", func(b *testing.B) {
		L := lua.NewState()
		defer L.Close()
		err := L.DoString(source)
		for fn := L.Get(-1); err == nil && b.Loop(); L.Pop(1) {
			err = L.CallByParam(lua.P{Fn: fn, NRet: 1, Protect: true}, lua.LNumber(1))
		}
		if err != nil {
			b.Fatal(err)
		}
	})
}
