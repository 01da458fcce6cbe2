package torch_test

import (
	"strconv"
	"testing"

	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/vm"
)

// start returns a VM that has run setup, with torch loaded.
func start(tb testing.TB, options vm.Options, setup string) *vm.VM {
	tb.Helper()
	options.Modules = append(options.Modules, torch.Module())
	m, err := vm.New(options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { m.Close() })
	if _, err := m.Eval(tb.Context(), "require 'torch'\n"+setup); err != nil {
		tb.Fatal(err)
	}
	return m
}

// BenchmarkScripts times one statement of Lua, on one thread.
func BenchmarkScripts(b *testing.B) {
	const (
		small  = "x, y = torch.rand(32), torch.rand(32)"
		matrix = "x = torch.rand(500, 500)"
		square = "x, y = torch.FloatTensor(2048, 2048):uniform(), torch.FloatTensor(2048, 2048):uniform()"
	)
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
		{"add-transposed", square + " r = x.new()", "r:add(x, y:t())"},
		{"add-expanded", square + " r = x.new()", "r:add(x, y:narrow(2, 1, 1):expandAs(x))"},
		{"copy-transposed", square, "y:copy(x:t())"},
		{"max-rows", square + " r, at = x.new(), torch.LongTensor()", "torch.max(r, at, x, 2)"},
		{"sort", "x = torch.rand(1e6):float() r, at = x.new(), torch.LongTensor()", "torch.sort(r, at, x)"},
		{"index-rows", "x, at = torch.FloatTensor(50000, 128):uniform(), torch.LongTensor(20000):random(50000) r = x.new()", "r:index(x, 1, at)"},
	} {
		b.Run(s.name, func(b *testing.B) {
			m := start(b, vm.Options{}, "torch.setnumthreads(1) "+s.setup+"\nfunction run(n) for _ = 1, n do "+s.statement+" end end run(1)")
			b.ReportAllocs()
			b.ResetTimer()
			if _, err := m.Eval(b.Context(), "run("+strconv.Itoa(b.N)+")"); err != nil {
				b.Fatal(err)
			}
		})
	}
}
