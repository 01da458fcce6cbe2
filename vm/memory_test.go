package vm_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/vm"
)

// hoarders keep ever more of something. The loop around each has i, and a table t.
var hoarders = map[string]string{
	"numbers":     "t[i] = i",
	"keys":        "t[-i] = i",
	"tables":      "t = {t}",
	"strings":     "t[i] = 'some text, and then some more, and then a number: ' .. i",
	"doubling":    "t.s = (t.s or 'x') .. (t.s or 'x')",
	"upper":       "t.s = t.s or ('x'):rep(2^20); t[i] = t.s:upper()",
	"unpack":      "t.l = t.l or {('x'):rep(5e4):byte(1, -1)}; t[i] = {unpack(t.l)}",
	"closures":    "local before = t.f; t.f = function() return before end",
	"coroutines":  "t[i] = coroutine.wrap(function() coroutine.yield() end); t[i]()",
	"chunks":      "t[i] = loadstring('return ' .. i .. ' --' .. ('x'):rep(1000))",
	"recursion":   "local function f() local s = ('x'):rep(1e4) return f() .. s end f()",
	"caught":      "pcall(function() t[i] = ('x'):rep(1e5) end)",
	"tensors":     "t[i] = torch.Tensor(1e4)",
	"resize":      "t.x = (t.x or torch.Tensor()):resize(i * 1e5)",
	"hash":        "t.h = t.h or tds.Hash(); t.h[i] = 'a string of some length, to fill the arena with'",
	"nested":      "t.v = t.v or tds.Vec(); t.v:insert(tds.Vec{torch.Tensor(1e4)})",
	"memory file": "t[i] = torch.MemoryFile(); t[i]:writeString(('x'):rep(1e5))",
	"queue":       "t.q = t.q or threads.Queue(1e4); t.q:addjob(function() end, ('x'):rep(1e5))",
	"threads":     "t[i] = threads.Threads(1, function() kept = torch.Tensor(2e5) end)",
	"jobs":        "t.p = t.p or threads.Threads(2); pcall(t.p.addjob, t.p, function() for i = 1, 1000 do kept = {kept} end end)",
	"in a thread": "threads.Threads(1, function() local t while true do t = {t} end end)",
}

const imports = "torch, tds, threads = require 'torch', require 'tds', require 'threads'"

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMaxMemory(t *testing.T) {
	limit := int64(6 << 20)
	if os.Getenv("WICK_LARGE") != "" {
		limit = 100 << 20
	}
	other := newVM(t, vm.Options{MaxMemory: limit})
	for name, hoard := range hoarders {
		m := must(vm.New(vm.Options{Modules: all.Modules(), MaxMemory: limit}))
		eval(t, m, imports)
		before, start := liveHeap(), time.Now()
		_, err := m.Eval(t.Context(), "t = {} for i = 1, 1e8 do "+hoard+" end")
		took, held := time.Since(start), liveHeap()-before
		t.Logf("%s: %.2f of the limit, after %v", name, float64(held)/float64(limit), took)
		if !errors.Is(err, vm.ErrMemory) || held > 2*limit {
			t.Errorf("%s: got %v, with %d bytes held", name, err, held)
		}
		if name != "threads" && name != "jobs" { // whose pools are freed only after a collection
			returns(t, m, "t = nil; local x = 0 for i = 1, 100 do x = x + torch.ones(1e5):sum() end return x", 1e7)
		}
		returns(t, other, "return #('x'):rep(2^20)", float64(1<<20))
		check(m.Close())
	}
}

func TestMaxMemoryCountsOnlyWhatIsHeld(t *testing.T) {
	m := newVM(t, vm.Options{Modules: all.Modules(), MaxMemory: 8 << 20})
	eval(t, m, imports)
	for _, source := range []string{
		"for i = 1, 2e5 do local t = {i, tostring(i)} end",
		"for i = 1, 20 do local x = torch.ByteTensor(3e6) end",
		"local s, t = ('x'):rep(3e6), {} for i = 1, 1000 do t[i] = s end collectgarbage() local u = s:upper()",
		"local x, t = torch.ByteTensor(5e6), {} for i = 1, 1000 do t[i] = x:narrow(1, i, 1e6) end for i = 1, 20 do torch.ByteTensor(5e5) end",
		"local cache = setmetatable({}, {__mode = 'v'}) for i = 1, 50 do cache[i] = torch.ByteTensor(1e6) end",
		"for i = 1, 5 do assert(not pcall(function() local a, b = torch.ByteTensor(5e6), torch.ByteTensor(5e6) end)) end",
		`threads.Threads.serialization('threads.sharedserialize')
		local x = torch.ByteTensor(4e6)
		threads.Threads(3, function() kept = x for i = 1, 20 do torch.ByteTensor(1e5) end end):terminate()`,
	} {
		eval(t, m, source)
	}
}

func TestMaxMemoryStopsOneLargeCall(t *testing.T) {
	m, path := newVM(t, vm.Options{Modules: all.Modules(), MaxMemory: 2 << 20}), t.TempDir()+"/many.t7"
	eval(t, newVM(t, vm.Options{Modules: all.Modules()}), fmt.Sprintf("local t = {} for i = 1, 40 do t[i] = require('torch').ByteTensor(5e5) end torch.save(%q, t)", path))
	var before, after runtime.MemStats
	eval(t, m, imports)
	runtime.ReadMemStats(&before)
	_, err := m.Eval(t.Context(), fmt.Sprintf("return torch.load(%q)", path))
	if runtime.ReadMemStats(&after); !errors.Is(err, vm.ErrMemory) || after.TotalAlloc-before.TotalAlloc > 12<<20 {
		t.Errorf("got %v, after %d bytes", err, after.TotalAlloc-before.TotalAlloc)
	}
}

// BenchmarkMaxMemory shows what the limit costs a script that stays within it.
func BenchmarkMaxMemory(b *testing.B) {
	for _, c := range []struct{ name, source string }{
		{"arithmetic", "local x = 0 for i = 1, 1e6 do x = x + i % 7 end"},
		{"builtins", "for i = 1, 1e5 do ('%d'):format(i):upper() end"},
		{"tables", "local t = {} for i = 1, 1e5 do t[i] = {i} end"},
	} {
		for _, limit := range []int64{0, 64 << 20} {
			b.Run(fmt.Sprintf("%s/limit=%dMB", c.name, limit>>20), func(b *testing.B) {
				m := newVM(b, vm.Options{MaxMemory: limit})
				for b.Loop() {
					eval(b, m, c.source)
				}
			})
		}
	}
}
