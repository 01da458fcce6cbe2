package thnn_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/wicklua/wick/bindings/internal/luatest"
	"github.com/wicklua/wick/bindings/nn"
	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/vm"
)

var rounds = flag.Int("rounds", 2, "how often each recorded call is altered")

func start(t testing.TB) *vm.VM {
	t.Helper()
	return luatest.Start(t, vm.Options{Modules: []vm.Module{torch.Module(), nn.Module()}, Stdout: t.Output(), MaxAlloc: 1 << 24}, "")
}

// Random arguments almost never get past a loop's first check. So this takes the
// calls that real layers make, and alters one or two arguments of each.
func TestAlteredCallsEndInPlainErrors(t *testing.T) {
	luatest.Eval(t, start(t), fmt.Sprintf(`
		package.path = '../../../../spec/?.lua'
		local THNN, calls = require 'nn.THNN', {}
		for name, loop in pairs(THNN) do
			if name:find('_') then
				THNN[name] = function(...)
					table.insert(calls, {name = name, loop = loop, n = select('#', ...), ...})
					return loop(...)
				end
			end
		end
		require('nn.catalog.record').each(function(_, run) run() end)
		local keyed = nn.IndexLinear(3, 2, false, 0, nil, nil, true)
		keyed({torch.LongTensor{1, 3}, torch.ones(2)}, torch.ones(2))
		keyed:updateParameters(1)
		for _, kind in ipairs{'LSTM', 'GRU'} do
			torch.getmetatable('cudnn.' .. kind).new(2, 2, 1):double()(torch.ones(1, 2, 2), torch.ones(1, 2, 2))
		end
		local images, grid = torch.ones(1, 2, 2, 2), torch.zeros(1, 2, 2, 2)
		THNN.SpatialGridSamplerBilinear_updateOutput(images, grid, torch.Tensor())
		THNN.BilinearSamplerBHWD_updateGradInput(images, torch.Tensor(), grid, torch.Tensor(), images)
		assert(#calls > 500, 'the layers do not call THNN')

		local NUMBERS = {0, -1, 1, 2, 3, 7, 2 ^ 20, 2 ^ 31, 2 ^ 40, -2 ^ 40, 2 ^ 62, 1 / 0, 0 / 0}
		local function altered(value, call)
			if type(value) == 'number' then return NUMBERS[torch.random(#NUMBERS)] end
			if type(value) == 'boolean' then return not value end
			if not torch.isTensor(value) then return value end
			local other, sizes, way = call[torch.random(call.n)], value:size():totable(), torch.random(6)
			if way == 1 and torch.isTensor(other) then return other end
			if way == 2 then return value:clone():fill(NUMBERS[torch.random(#NUMBERS)]) end
			if way == 3 then table.remove(sizes) elseif way == 4 then table.insert(sizes, 1, torch.random(2)) end
			if way > 4 then sizes[torch.random(math.max(#sizes, 1))] = torch.random(4) end
			return value.new(unpack(sizes)):fill(1)
		end
		torch.manualSeed(1)
		local crashes = {}
		for _, call in ipairs(calls) do
			for _ = 1, %d do
				local arguments = {n = call.n}
				for i = 1, call.n do arguments[i] = torch.isTensor(call[i]) and call[i]:clone() or call[i] end
				for _ = 1, torch.random(2) do
					local i = torch.random(call.n)
					arguments[i] = altered(arguments[i], arguments)
				end
				local ok, problem = pcall(call.loop, unpack(arguments, 1, call.n))
				if not ok and (problem:find('panic') or problem:find('runtime error')) then
					crashes[call.name] = problem
				end
			end
		end
		for name, problem in pairs(crashes) do print(name, problem) end
		assert(next(crashes) == nil, 'a loop crashed')`, *rounds))
}

// A small network makes thousands of calls, so what one costs beyond its loop matters.
func BenchmarkCall(b *testing.B) {
	for name, call := range map[string]string{
		"THNN.Tanh":         "THNN.Tanh_updateOutput(x, y)",
		"THNN.Linear":       "THNN.Linear_updateOutput(x, y, linear.weight, linear.bias)",
		"THNN.LinearNoBias": "THNN.Linear_updateOutput(x, y, linear.weight, nil)",
		"nn.Linear":         "linear:forward(x)",
	} {
		b.Run(name, func(b *testing.B) {
			m := start(b)
			luatest.Eval(b, m, "require 'nn'; linear = nn.Linear(4, 4)")
			b.ReportAllocs()
			b.ResetTimer()
			luatest.Eval(b, m, fmt.Sprintf(`local THNN, linear, x, y = require 'nn.THNN', linear, torch.ones(4), torch.Tensor()
				for _ = 1, %d do %s end`, b.N, call))
		})
	}
}
