package tds_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/luatest"
	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/bindings/tds"
	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/core/elem"
	containers "github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/vm"
)

func newVM(t testing.TB, options vm.Options) *vm.VM {
	t.Helper()
	options.Modules = []vm.Module{torch.Module(), tds.Module()}
	return luatest.Start(t, options, "")
}

func TestContainersCrossBeforeRequire(t *testing.T) {
	m, h := newVM(t, vm.Options{}), new(containers.Hash)
	if err := m.Set("h", h); err != nil {
		t.Fatal(err)
	}
	if got := luatest.Eval(t, m, "h.answer = 42 return h, #h"); got[0] != h || got[1] != 1.0 || h.Get(elem.String("answer")) != elem.Number(42) {
		t.Errorf("got %v", got)
	}
}

type celsius struct{ degrees float64 }

func (*celsius) TypeName() string { return "units.Celsius" }

func (c *celsius) write(w elem.Writer) error { return w.WriteDouble(c.degrees) }

func (c *celsius) read(r elem.Reader, _ int) (err error) {
	c.degrees, err = r.ReadDouble()
	return err
}

func ExampleModule_registry() {
	units := vm.Module{
		Name: "units",
		Open: func(*lua.LState) int { return 0 },
		Init: func(L *lua.LState) {
			empty := func() *celsius { return new(celsius) }
			luat.Of(L).Types.Add(elem.Define("units.Celsius", 1, empty, (*celsius).write, (*celsius).read))
		},
	}
	m, _ := vm.New(vm.Options{Modules: []vm.Module{torch.Module(), tds.Module(), units}})
	defer m.Close()

	_ = m.Set("today", &celsius{21.5})
	results, _ := m.Eval(context.Background(), `
		local log = require('tds').Hash{monday = today}
		return torch.deserialize(torch.serialize(log)).monday`)
	fmt.Println(results[0].(*celsius).degrees)
	// Output: 21.5
}

// A string is copied out of its container, and an object is given a userdata.
func TestAllocations(t *testing.T) {
	const steps = 1000
	m := newVM(t, vm.Options{})
	for statement, most := range map[string]float64{
		"local _ = h[i]": 0.05, "local _ = h[word]": 0.05, "local _ = h[i + 0.5]": 0.05, "h[i] = i": 0.05, "h[word] = i": 0.05,
		"local _ = v[i]": 0.05, "v[i] = i": 0.05, "local _ = #v": 0.05, "insert(v, i)": 0.05,
		"local _ = h[text]": 1.05, "local _ = h[tensor]": 1.05,
	} {
		loop := luatest.Eval(t, m, fmt.Sprintf(`
			local tds = require 'tds'
			local h, v = tds.Hash{word = 1, text = 'text', tensor = torch.ones(1)}, tds.Vec()
			local word, text, tensor, insert = 'word', 'text', 'tensor', v.insert
			for i = 1, %d do h[i], v[i] = i + 0.5, i + 0.5 end
			return function() for i = 1, %[1]d do %s end end`, steps, statement))[0]
		got := testing.AllocsPerRun(3, func() {
			if _, err := m.Call(context.Background(), loop); err != nil {
				t.Fatal(err)
			}
		}) / steps
		if got > most {
			t.Errorf("%s allocates %.2f times, want at most %.2f", statement, got, most)
		}
	}
}

func TestGrowthIsLimited(t *testing.T) {
	m := newVM(t, vm.Options{MaxAlloc: 1 << 16})
	for _, source := range []string{
		"tds.Vec()[1e6] = 1",
		"local h = tds.Hash() for i = 1, 1e6 do h[i] = i end",
		"tds.Vec():concat('', 1, 1e9)",
	} {
		if _, err := m.Eval(t.Context(), "local tds = require 'tds' "+source); !errors.Is(err, vm.ErrMemory) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func TestPrintingADenseGraphEnds(t *testing.T) {
	got := luatest.Eval(t, newVM(t, vm.Options{}), `
		local tds = require 'tds'
		local node = tds.Vec()
		for _ = 1, 100 do node = tds.Vec(node, node) end
		return tostring(node)`)[0].(string)
	if !strings.Contains(got, "{...}") {
		t.Errorf("got %.200s", got)
	}
}

// BenchmarkContainers runs each loop on a container and on a Lua table.
func BenchmarkContainers(b *testing.B) {
	for _, workload := range []struct{ name, class, source string }{
		{"numbers", "Hash", `
			local h, sum = new(), 0
			for i = 1, 1e6 do h[i * 7919 % 1000003] = i end
			for i = 1, 1e6 do sum = sum + h[i * 7919 % 1000003] end`},
		{"words", "Hash", `
			local h = new()
			for word in text:gmatch('%S+') do h[word] = (h[word] or 0) + 1 end`},
		{"tensors", "Vec", `
			local v, sum = new(), 0
			for i = 1, 2e5 do v[i] = torch.IntTensor(10):fill(i) end
			for _, t in ipairs(v) do sum = sum + t[1] end`},
		{"save", "Vec", `
			local v = new()
			for i = 1, 5e4 do v[i] = torch.IntTensor(20) end
			torch.deserialize(torch.serialize(v))`},
	} {
		for _, impl := range [][2]string{{"tds", "tds." + workload.class}, {"table", "function() return {} end"}} {
			b.Run(workload.name+"/impl="+impl[0], func(b *testing.B) {
				m := newVM(b, vm.Options{})
				run := luatest.Eval(b, m, fmt.Sprintf(`
					local tds, words = require 'tds', {}
					for i = 1, %d do words[i] = 'w' .. math.floor(math.random() ^ 4 * 2e5) end
					local new, text = %s, table.concat(words, ' ')
					return function() %s end`, 1_000_000*strings.Count(workload.source, "text"), impl[1], workload.source))[0]
				for b.Loop() {
					if _, err := m.Call(context.Background(), run); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
