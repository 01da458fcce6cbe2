package dataset_test

import (
	"testing"

	"github.com/wicklua/wick/bindings/dataset"
	"github.com/wicklua/wick/bindings/internal/luatest"
	"github.com/wicklua/wick/bindings/tds"
	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/vm"
)

func newVM(t testing.TB, options vm.Options) *vm.VM {
	t.Helper()
	options.Modules = []vm.Module{torch.Module(), tds.Module(), dataset.Module()}
	return luatest.Start(t, options, "dataset = require 'dataset'")
}

// BenchmarkPass is scripts/bench/batches.lua in a form that pprof can watch.
func BenchmarkPass(b *testing.B) {
	m := newVM(b, vm.Options{})
	luatest.Eval(b, m, `
		local lengths = torch.IntTensor(1e6):random(0, 40)
		local ds = dataset.new{{'id', torch.LongTensor(1e6):fill(1)}, {'label', torch.FloatTensor(1e6):fill(1)},
			{'tokens:lengths', lengths}, {'tokens:values', torch.LongTensor(lengths:sum()):fill(1)}}
		sequential, random = ds:cursor(), ds:cursor{shuffle = true}
		function pass(cursor)
			cursor:reset()
			for _ = 1, 1e6 / 256 do
				local batch = cursor:read(256)
				batch:column('id'); batch:column('label'); batch:column('tokens:lengths'); batch:column('tokens:values')
			end
		end`)
	for _, order := range []string{"sequential", "random"} {
		b.Run("order="+order, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				luatest.Eval(b, m, "pass("+order+")")
			}
		})
	}
}
