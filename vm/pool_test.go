package vm_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
)

// newPool returns a pool whose set-up runs source, and how often that has run.
func newPool(t testing.TB, options vm.Options, source string, args ...any) (*vm.Pool, *atomic.Int64) {
	t.Helper()
	program, setUps := must(vm.Compile("=set-up", source)), new(atomic.Int64)
	options.Modules = append(options.Modules, all.Modules()...)
	p, err := vm.NewPool(t.Context(), options, func(ctx context.Context, m *vm.VM) error {
		setUps.Add(1)
		_, err := m.Run(ctx, program, args...)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { check(p.Close()) })
	return p, setUps
}

func request(t testing.TB, p *vm.Pool, source string) (results []any) {
	t.Helper()
	if err := p.Do(t.Context(), func(m *vm.VM) (err error) {
		results, err = m.Eval(t.Context(), source)
		return err
	}); err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return results
}

const busySetUp = `
	require 'nn'; tds, cjson, threads = require 'tds', require 'cjson', require 'threads'
	local count = 0
	function counter() count = count + 1 return count end
	config = {rate = 1, list = {1, 2, 3}}
	cache = setmetatable({kept = config}, {__mode = 'v'})
	steps = coroutine.wrap(function() for i = 1, 9 do coroutine.yield(i) end end); steps()
	net = nn.Sequential():add(nn.Linear(2, 2)):add(nn.Tanh()); net:get(1).weight:fill(1); net:get(1).bias:zero()
	x, deep = torch.range(1, 4), torch.ones(1, 1, 1, 1, 1, 1, 2)
	hash, vec, counted = tds.Hash{a = 1, x = torch.ones(2)}, tds.Vec{1, 2}, tds.AtomicCounter()
	generator = torch.Generator(); torch.manualSeed(generator, 1)
	words, memory, mutex = ('a b c'):gmatch('%a'), torch.MemoryFile(), threads.Mutex()
	workers = threads.Threads(1)
	file = io.tmpfile(); file:write('abc'); file:seek('set')`

// Each request tries to leave something behind. The probe must answer afterwards as it did before.
func TestPoolLeavesNothingBehind(t *testing.T) {
	p, setUps := newPool(t, vm.Options{Stdout: io.Discard}, busySetUp)
	for _, c := range []struct {
		leave, probe string
		rebuilds     bool // it is not undone, so the VM is replaced
	}{
		{leave: "card = '4111'", probe: "card"},
		{leave: "for i = 1, 1000 do _G['v' .. i] = i end print = nil", probe: "v7, type(print)"},
		{leave: "string.upper = function() return 'changed' end", probe: "('x'):upper()"},
		{leave: "getmetatable('').__index = {}", probe: "('x'):upper()"},
		{leave: "debug.setmetatable(0, {__index = {secret = 1}})", probe: "getmetatable(0)"},
		{leave: "setmetatable(_G, {__index = {secret = 1}})", probe: "secret"},
		{leave: "setfenv(0, {secret = 1})", probe: "loadstring('return secret')()"},
		{leave: "setfenv(counter, {secret = 1})", probe: "getfenv(counter).secret"},
		{leave: "debug.getregistry().secret = 1", probe: "debug.getregistry().secret"},
		{leave: "counter()", probe: "counter()"},
		{leave: "local n = 50 debug.upvaluejoin(counter, 1, function() return n end, 1)", probe: "counter()"},
		{leave: "config.rate = nil; table.remove(config.list, 1); config.list[9] = 1", probe: "config.rate, table.concat(config.list), config.list[9]"},
		{leave: "setmetatable(config, {__mode = 'kv'}); collectgarbage()", probe: "#config.list, getmetatable(config)"},
		{leave: "cache.secret, cache.kept = print", probe: "cache.secret, cache.kept == config"},
		{leave: "steps() steps()", probe: "steps()"},
		{leave: "for i = 1, 9 do steps() end", probe: "steps()"},
		{leave: "package.loaded.secret, package.path = 1, ''", probe: "package.loaded.secret, package.path"},
		{leave: "require('optim').sgd = 1", probe: "package.loaded.optim, type(require('optim').sgd)"},
		{leave: "require('image').scale = 1", probe: "type(require('image').scale)"},
		{leave: "nn.LookupTable.secret = 1", probe: "nn.LookupTable.secret, torch.type(nn.LookupTable(2, 2))"},
		{leave: "torch.CmdLine.secret = 1", probe: "torch.CmdLine.secret, torch.type(torch.CmdLine())"},
		{leave: "torch.class('Secret')", probe: "torch.getmetatable('Secret')"},
		{leave: "getmetatable(x).sum = nil", probe: "x:sum()"},
		{leave: "torch.setdefaulttensortype('torch.FloatTensor'); torch.setnumthreads(7)", probe: "torch.Tensor():type(), torch.zeros(1):type(), torch.getnumthreads()"},
		{leave: "math.randomseed(7)", probe: "math.random()"},
		{leave: "torch.manualSeed(7)", probe: "torch.initialSeed() == 7"},
		{leave: "torch.random(generator)", probe: "torch.random(generator)"},
		{leave: "x:fill(9); deep:resize(2, 1, 1, 1, 1, 1, 1)", probe: "x:sum(), deep:size(1)"},
		{leave: "x:resize(100):fill(9)", probe: "x:sum(), x:storage():size(), x:resize(100):sum()"},
		{leave: "x:set(torch.ones(9))", probe: "x:sum()"},
		{leave: "x:data()[0] = 9", probe: "x[1]"},
		{leave: "net:forward(torch.ones(2)); net:getParameters():fill(5); net:evaluate()", probe: "net.output:nElement(), net.train, net:forward(torch.ones(2))[1]"},
		{leave: "net:float()", probe: "net:get(1).weight:type()"},
		{leave: "hash.a = 2; hash.x:zero(); hash[1] = 1; vec:insert(3); counted:inc()", probe: "hash.a, hash.x:sum(), #hash, #vec, counted:get()"},
		{leave: "cjson.encode_number_precision(2); getmetatable(cjson.null).secret = 1", probe: "cjson.encode(1.2345), getmetatable(cjson.null).secret"},
		{leave: "threads.Threads.serialization('threads.sharedserialize'); workers.secret = 1", probe: "threads.Threads.serialization(), workers.secret"},
		{leave: "io.output(io.tmpfile())", probe: "io.output() == io.stdout"},
		{leave: "collectgarbage('setpause', 7); collectgarbage('stop')", probe: "collectgarbage('setpause', 200), collectgarbage('isrunning')"},
		{leave: "debug.sethook(function() secret = 1 end, 'l')", probe: "secret, (debug.gethook())"},
		{leave: "keep = newproxy(true); getmetatable(keep).__gc = function() secret = 1 end", probe: "collectgarbage(), secret"},
		{leave: "threads.Threads(1):addjob(function() while true do end end)", probe: "1"},
		{leave: "require('sys').tic(); require('paths').secret = 1; require('xlua').secret = 1", probe: "require('paths').secret, require('xlua').secret"},
		{leave: "return config", probe: "config.rate, #config.list"},
		{leave: "error(config)", probe: "config.rate"},
		{leave: "local function f() return 1 + f() end f()", probe: "counter()"},
		{leave: "secret = 1; os.exit(1)", probe: "secret"},
		{leave: "hash.secret = 'text'", probe: "hash.secret", rebuilds: true},
		{leave: "words()", probe: "words()", rebuilds: true},
		{leave: "file:read(1)", probe: "file:read(1)", rebuilds: true},
		{leave: "memory:writeString('secret')", probe: "memory:position()", rebuilds: true},
		{leave: "mutex:lock()", probe: "mutex:lock(), mutex:unlock()", rebuilds: true},
		{leave: "setfenv(ipairs({}), {secret = 1})", probe: "debug.getfenv((ipairs({}))).secret", rebuilds: true},
		{leave: "workers:addjob(function() secret = 1 end); workers:synchronize()", rebuilds: true,
			probe: "(function() local got workers:addjob(function() return secret end, function(s) got = s end) workers:synchronize() return got end)()"},
	} {
		want := request(t, p, "return "+c.probe)
		check(p.Do(t.Context(), func(*vm.VM) error { return nil }))
		before := setUps.Load()
		_ = p.Do(t.Context(), func(m *vm.VM) error {
			_, err := m.Eval(t.Context(), c.leave)
			if err != nil && !strings.Contains(c.leave, "error(") && !strings.Contains(c.leave, "exit") && !strings.Contains(c.leave, "+ f()") && !c.rebuilds {
				t.Errorf("%s: %v", c.leave, err)
			}
			return nil
		})
		if got := request(t, p, "return "+c.probe); !reflect.DeepEqual(got, want) {
			t.Errorf("after %s\n%s gives %v, and gave %v", c.leave, c.probe, got, want)
		}
		if setUps.Load() > before && !c.rebuilds {
			t.Errorf("%s: the VM was not reused", c.leave)
		}
	}
}

func TestPoolKeepsResults(t *testing.T) {
	p, setUps := newPool(t, vm.Options{}, `
		require 'nn'; tds = require 'tds'
		net = nn.MulConstant(2):float()
		function predict(n) return net:forward(torch.FloatTensor{n}) end
		predict(0)`)
	var reply struct{ Scores *tensor.Tensor }
	var kept []*tensor.Tensor
	var predict func(float64) (*tensor.Tensor, error)
	var table *lua.LTable
	m := must(p.Get(t.Context()))
	set(t, m, "reply", &reply)
	set(t, m, "keep", func(x *tensor.Tensor) { kept = append(kept, x) })
	set(t, m, "double", func(x *tensor.Tensor) { tensor.Data[float32](x)[0] *= 2 })
	check(m.Decode(m.Get("predict"), &predict))
	kept = append(kept, must(predict(1)), eval(t, m, "return predict(1):view(1, 1)")[0].(*tensor.Tensor))
	returns(t, m, "keep(predict(1)); reply.scores = predict(1); double(net.output); return net.output[1]", 4.0)
	table = eval(t, m, "return {scores = predict(1)}")[0].(*lua.LTable)
	check(p.Put(m))
	request(t, p, "predict(50)")

	kept = append(kept, reply.Scores, table.RawGetString("scores").(*lua.LUserData).Value.(*tensor.Tensor))
	for i, x := range kept {
		if got := tensor.Data[float32](x); !slices.Equal(got, []float32{2}) {
			t.Errorf("result %d has become %v", i, got)
		}
	}
	if _, err := predict(1); !errors.Is(err, vm.ErrClosed) {
		t.Errorf("a func of a VM that has gone back gives %v", err)
	}
	if _, err := m.Eval(t.Context(), ""); !errors.Is(err, vm.ErrClosed) || p.Put(m) != nil || setUps.Load() != 1 {
		t.Errorf("a VM that has gone back gives %v, after %d set-ups", err, setUps.Load())
	}

	vec := request(t, p, "return tds.Vec{predict(1)}")[0].(*tds.Vec)
	request(t, p, "predict(50)")
	if x, _ := vec.Get(0); tensor.Data[float32](x.Object().(*tensor.Tensor))[0] != 2 {
		t.Error("a tensor in a container has been overwritten")
	}
}

func TestPoolAndTheApplicationsValues(t *testing.T) {
	weights, hits, o := []float32{1, 2}, new(tds.AtomicCounter), &order{Items: []item{{"pen", 1}}}
	p, setUps := newPool(t, vm.Options{}, "w, hits, o = ...; first = o.items[1]", tensor.From(weights), hits, o)
	for range 3 {
		if got := request(t, p, "local sum = w:sum(); w:zero(); hits:inc(); first.count = first.count + 1; return sum"); got[0] != 3.0 {
			t.Errorf("the weights add up to %v", got)
		}
	}
	if weights[0] != 1 || hits.Get() != 3 || o.Items[0].Count != 4 || setUps.Load() != 1 {
		t.Errorf("got %v, %d hits, %v, and %d set-ups", weights, hits.Get(), o.Items, setUps.Load())
	}
}

func TestPoolSeeds(t *testing.T) {
	for setUp, repeats := range map[string]bool{"require 'torch'": false, "require('torch').manualSeed(1)": true} {
		p, _ := newPool(t, vm.Options{}, setUp)
		request(t, p, "")
		if a, b := request(t, p, "return torch.uniform()"), request(t, p, "return torch.uniform()"); (a[0] == b[0]) != repeats {
			t.Errorf("after %s, requests draw %v and %v", setUp, a, b)
		}
	}
}

func TestPoolEndsWhatARequestStarted(t *testing.T) {
	ticks, name := new(tds.AtomicCounter), filepath.Join(t.TempDir(), "out")
	p, _ := newPool(t, vm.Options{}, "ticks, name = ...; threads = require 'threads'; threads.Threads.serialization('threads.sharedserialize')", ticks, name)
	request(t, p, `
		io.open(name, 'w'):write('flushed')
		local ticks = ticks
		threads.Threads(1):addjob(function() while true do ticks:inc() end end)
		while ticks:get() == 0 do end`)
	before := ticks.Get()
	time.Sleep(10 * time.Millisecond)
	if text := must(os.ReadFile(name)); ticks.Get() != before || string(text) != "flushed" {
		t.Errorf("the job has gone on by %d, and the file has %q", ticks.Get()-before, text)
	}
}

func TestPoolServesGoroutines(t *testing.T) {
	var out strings.Builder
	p, _ := newPool(t, vm.Options{Stdout: &out, MaxMemory: 16 << 20}, "x = require('torch').zeros(3)")
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			for range 20 {
				if got := request(t, p, fmt.Sprintf("io.write('.') n = (n or 0) + %d return x:add(n)[1]", i)); got[0] != float64(i) {
					t.Errorf("got %v, want %d", got, i)
				}
			}
		})
	}
	wg.Wait()
	check(p.Close())
	if _, err := p.Get(t.Context()); !errors.Is(err, vm.ErrClosed) || out.Len() != 80 {
		t.Errorf("a closed pool gives %v, and the output has %d bytes", err, out.Len())
	}
}

func TestPoolReportsItsSetUp(t *testing.T) {
	failure := errors.New("no model")
	if _, err := vm.NewPool(t.Context(), vm.Options{}, func(context.Context, *vm.VM) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkPool compares a request in a VM from a pool with one in a new VM.
func BenchmarkPool(b *testing.B) {
	model := func(in, hidden int) (setUp, request string) {
		path := filepath.Join(b.TempDir(), "model.t7")
		eval(b, newVM(b, vm.Options{Modules: all.Modules()}), fmt.Sprintf(`require 'nn'
			torch.save(%q, nn.Sequential():add(nn.Linear(%d, %d)):add(nn.ReLU()):add(nn.Linear(%[3]d, 10)):add(nn.SoftMax()):float())`, path, in, hidden))
		return fmt.Sprintf("require 'nn'; net = torch.load(%q)", path), fmt.Sprintf("return net:forward(torch.FloatTensor(%d):fill(1))", in)
	}
	small, smallRequest := model(64, 64)
	large, largeRequest := model(1024, 2048)
	for _, c := range []struct{ name, setUp, request string }{
		{"lua", "rates = {a = 1}", "total = rates.a"},
		{"torch", "require 'torch'; w = torch.ones(64)", "total = w:sum()"},
		{"nn", small, smallRequest},
		{"nn-16MB", large, largeRequest},
	} {
		b.Run(c.name+"/impl=new", func(b *testing.B) {
			setUp := must(vm.Compile("=set-up", c.setUp))
			for b.Loop() {
				m := must(vm.New(vm.Options{Modules: all.Modules()}))
				must(m.Run(b.Context(), setUp))
				check(m.Close())
			}
		})
		b.Run(c.name+"/impl=pool", func(b *testing.B) {
			p, setUps := newPool(b, vm.Options{}, c.setUp)
			program, spent := must(vm.Compile("=request", c.request)), time.Duration(0)
			for b.Loop() {
				start := time.Now()
				m := must(p.Get(b.Context()))
				spent += time.Since(start)
				must(m.Run(b.Context(), program))
				start = time.Now()
				check(p.Put(m))
				spent += time.Since(start)
			}
			b.ReportMetric(float64(spent)/float64(b.N), "ns/op") // without the request itself
			b.ReportMetric(float64(setUps.Load()), "set-ups")
		})
	}
}

// A set-up that loads any of wick's modules, or leaves any of its common objects, is run once.
func TestPoolReusesEveryModule(t *testing.T) {
	p, setUps := newPool(t, vm.Options{Stdout: io.Discard, MaxMemory: 64 << 20}, `
		for name in pairs(package.preload) do pcall(require, name) end
		for _ in pairs(nn) do end
		kept = {torch.Timer(), require('tds').Utf8Buffer(), require('dataset').fromRecords{{a = 1, b = 'x'}}, require('ffi').new('float[3]')}
		net = torch.deserialize(torch.serialize(nn.Linear(2, 2)))`)
	for range 3 {
		request(t, p, "print(net:clone():forward(torch.rand(2)), kept[1]:time().real, #kept[3], tostring(kept[3])); kept[4][0] = 1")
	}
	if setUps.Load() != 1 {
		t.Errorf("the set-up has run %d times", setUps.Load())
	}
}

func TestPoolRestoresModelsAndDatasets(t *testing.T) {
	p, setUps := newPool(t, vm.Options{MaxMemory: 16 << 20}, `
		require 'torch'
		net = require('param').loadString('7767517\n2 2\nInput in 0 1 data\nReLU relu 1 1 data out 0=0.5\n')
		ds = require('dataset').fromRecords{{id = 1}, {id = 2}}`)
	const probe = "return net:run(torch.Tensor{-2, 3}).out:sum(), #net.layers, #ds, ds:record(1).id"
	for _, leave := range []string{
		"net.layers[2].params[0] = 0.25; net:run(torch.Tensor{9})",
		"net.layers[2] = nil",
		"ds:append(ds)",
		"pcall(function() t = {} while true do t = {t} end end)",
	} {
		_ = p.Do(t.Context(), func(m *vm.VM) error {
			if _, err := m.Eval(t.Context(), leave); err != nil {
				t.Errorf("%s: %v", leave, err)
			}
			return nil
		})
		if got := request(t, p, probe); !reflect.DeepEqual(got, []any{2.0, 2.0, 2.0, 1.0}) || setUps.Load() != 1 {
			t.Errorf("after %s, got %v and %d set-ups", leave, got, setUps.Load())
		}
	}
}

// tally is an object of the application's, of which a pool knows nothing.
type tally struct{ n int }

func TestPoolWithGopherLuaModules(t *testing.T) {
	module := vm.Module{Name: "tally", Open: func(L *lua.LState) int {
		L.Push(L.SetFuncs(L.NewTable(), map[string]lua.LGFunction{
			"new": func(L *lua.LState) int {
				L.Push(&lua.LUserData{Value: new(tally), Metatable: lua.LNil})
				return 1
			},
			"add": func(L *lua.LState) int {
				counted := L.CheckUserData(1).Value.(*tally)
				counted.n++
				L.Push(lua.LNumber(counted.n))
				return 1
			},
		}))
		return 1
	}}
	const use = "local tally = require 'tally'; return tally.secret, tally.add(kept or tally.new())"
	for _, c := range []struct {
		setUp, request string
		reused         bool
	}{
		{"", "require('tally').secret = 1", true},
		{"require 'tally'", use, true},
		{"require 'tally'", "require('tally').secret = 1", false},
		{"kept = require('tally').new()", use, false},
	} {
		p, setUps := newPool(t, vm.Options{Modules: []vm.Module{module}}, c.setUp)
		request(t, p, c.request)
		if got := request(t, p, use); got[0] != nil || got[1] != 1.0 || (setUps.Load() == 1) != c.reused {
			t.Errorf("%+v gives %v, after %d set-ups", c, got, setUps.Load())
		}
	}
}

func TestPoolRestoresFunctionsThatOnlyGoHolds(t *testing.T) {
	const counter = "local n = 0 return function() n = n + 1 return n end"
	p := must(vm.NewPool(t.Context(), vm.Options{}, func(_ context.Context, m *vm.VM) error {
		var decoded func() int
		handle := eval(t, m, counter)[0]
		check(m.Decode(eval(t, m, counter)[0], &decoded))
		return m.Set("count", func(ctx context.Context) (int, any) { return decoded(), must(m.Call(ctx, handle))[0] })
	}))
	defer p.Close()
	for range 2 {
		if got := request(t, p, "return count()"); !reflect.DeepEqual(got, []any{1.0, 1.0}) {
			t.Errorf("got %v", got)
		}
	}
}
