package torch

import (
	"testing"

	"github.com/wicklua/wick/bindings/internal/luatest"
	"github.com/wicklua/wick/vm"
)

// repeater returns a function that runs a statement n times, on one thread.
func repeater(tb testing.TB, setup, statement string) func(n int) {
	tb.Helper()
	m := luatest.Start(tb, vm.Options{Modules: []vm.Module{Module()}},
		"require 'torch' torch.setnumthreads(1) "+setup+" function run(n) for _ = 1, n do "+statement+" end end run(1)")
	return func(n int) {
		if _, err := m.Call(tb.Context(), m.State().GetGlobal("run"), n); err != nil {
			tb.Fatal(err)
		}
	}
}

const (
	small  = "x, y = torch.rand(32), torch.rand(32)"
	matrix = "x = torch.rand(500, 500)"
	square = "x, y = torch.FloatTensor(2048, 2048):uniform(), torch.FloatTensor(2048, 2048):uniform()"
)

func TestAllocations(t *testing.T) {
	const view = 2 // a tensor and its userdata
	for _, c := range []struct {
		setup, statement string
		most             int
	}{
		{small, "local v = x[7]", 0},
		{small, "x[7] = 0.5", 0},
		{matrix + " at = {7, 9}", "local v = x[at]", 0},
		{matrix + " at = {7, 9}", "x[at] = 0.5", 0},
		{small + " s = x:storage()", "s[1] = s[2]", 0},
		{small, "torch.add(x, x, y)", 0},
		{small, "x:add(y)", 0},
		{small, "x:add(0.5, y)", 0},
		{small, "local v = x:sum()", 0},
		{matrix, "local n = x:size(1)", 0},
		{matrix, "local v = x[7]", view},
		{matrix + " at = {{2, 3}, {4, 5}}", "local v = x[at]", view},
		{matrix, "local v = x:narrow(1, 2, 3)", view},
		{matrix, "local v = x:view(-1)", view},
		{matrix, "local v = x:t()", view},
		{small, "local v = x + y", view},
	} {
		const times = 1000
		run := repeater(t, c.setup, c.statement)
		if each := int(testing.AllocsPerRun(1, func() { run(times) })) / times; each > c.most {
			t.Errorf("%s makes %d allocations, want %d at most", c.statement, each, c.most)
		}
	}
}

// BenchmarkScripts times one statement of Lua.
func BenchmarkScripts(b *testing.B) {
	for _, s := range []struct{ name, setup, statement string }{
		{"element", small, "local v = x[7]"},
		{"assign", small, "x[7] = 0.5"},
		{"element-2d", matrix, "local v = x[7][9]"},
		{"element-by-table", matrix + " at = {7, 9}", "local v = x[at]"},
		{"size", matrix, "local n = x:size(1)"},
		{"narrow", matrix, "local v = x:narrow(1, 2, 3)"},
		{"add-small", small, "x:add(0.01, y)"},
		{"operator-small", small, "local v = x + y"},
		{"sum-small", "x = torch.rand(8, 10) r = x.new()", "r:sum(x, 2)"},
		{"apply", "x = torch.rand(1000)", "x:apply(function(v) return v > 0.5 and v * v or 0.1 * v end)"},
		{"add-cached", "x, y = torch.rand(4096):float(), torch.rand(4096):float() r = x.new()", "r:add(x, y)"},
		{"add-column", "x = torch.rand(16, 16):select(2, 1)", "x:add(1)"},
		{"clone", "x = torch.rand(1e6):float()", "local v = x:clone()"},
		{"operator", "x = torch.rand(1e6):float()", "local v = x + x"},
		{"add-transposed", square + " r = x.new()", "r:add(x, y:t())"},
		{"add-expanded", square + " r = x.new()", "r:add(x, y:narrow(2, 1, 1):expandAs(x))"},
		{"copy-transposed", square, "y:copy(x:t())"},
		{"max-rows", square + " r, at = x.new(), torch.LongTensor()", "torch.max(r, at, x, 2)"},
		{"sort", "x = torch.rand(1e6):float() r, at = x.new(), torch.LongTensor()", "torch.sort(r, at, x)"},
		{"index-rows", "x, at = torch.FloatTensor(50000, 128):uniform(), torch.LongTensor(20000):random(50000) r = x.new()", "r:index(x, 1, at)"},
	} {
		b.Run(s.name, func(b *testing.B) {
			run := repeater(b, s.setup, s.statement)
			b.ReportAllocs()
			b.ResetTimer()
			run(b.N)
		})
	}
}
