package threads_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync/atomic"
	"testing"

	lua "github.com/yuin/gopher-lua"
	"go.uber.org/goleak"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/internal/luatest"
	"github.com/wicklua/wick/bindings/tds"
	"github.com/wicklua/wick/bindings/threads"
	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newVM(t testing.TB, options vm.Options) *vm.VM {
	t.Helper()
	options.Modules = append(options.Modules, torch.Module(), tds.Module(), threads.Module())
	return luatest.Start(t, options, "threads, tds = require 'threads', require 'tds' threads.serialization('threads.sharedserialize')")
}

// calling is a module that is a function, which every worker can require.
func calling(name string, f func()) vm.Module {
	return vm.Module{Name: name, Open: func(L *lua.LState) int {
		L.Push(L.NewFunction(func(*lua.LState) int {
			f()
			return 0
		}))
		return 1
	}}
}

func TestSharedContainers(t *testing.T) {
	var out bytes.Buffer
	got := luatest.Eval(t, newVM(t, vm.Options{Stdout: &out}), `
		local pool, h, v, n, rows = threads.Threads(4), tds.Hash(), tds.Vec(), tds.AtomicCounter(), torch.zeros(8, 3)
		for job = 1, 8 do
			pool:addjob(function()
				for i = 1, 300 do
					h[job .. ':' .. i] = 'text'
					if i % 3 == 0 then h[job .. ':' .. i - 1] = nil end
					v:insert(i)
					n:inc()
				end
				for _ in pairs(h) do end
				assert(#torch.deserialize(torch.serialize(h)) >= 200)
				rows[job]:fill(job)
				print('done')
			end)
		end
		pool:terminate()
		return #h, #v, n:get(), rows:sum()`)
	if got[0] != 1600.0 || got[1] != 2400.0 || got[2] != 2400.0 || got[3] != 108.0 || strings.Count(out.String(), "done") != 8 {
		t.Errorf("got %v and %q", got, out.String())
	}
}

var endlessJobs = map[string]string{
	"loop":        "while true do pcall(function() while true do end end) end",
	"mutex":       "m:lock() m:lock()",
	"condition":   "m:lock() threads.Condition():wait(m)",
	"queue":       "threads.Queue(1):dojob()",
	"nested pool": "threads.Threads(1, function() repeat until false end)",
	"thread":      "threads.Thread('repeat until false'):free()",
}

func startEndless(job string) string {
	return `pool = threads.Threads(2)
		for _ = 1, 3 do
			pool:addjob(function()
				local threads = require 'threads'
				local m = threads.Mutex()
				require('started')()
				` + job + `
			end, error)
		end `
}

func TestCancellationStopsJobs(t *testing.T) {
	for name, job := range endlessJobs {
		for _, waiting := range []string{"pcall(pool.synchronize, pool)", "repeat until false"} {
			t.Run(name+"/"+waiting, func(t *testing.T) {
				before := goleak.IgnoreCurrent()
				ctx, cancel := context.WithCancel(t.Context())
				m := newVM(t, vm.Options{Modules: []vm.Module{calling("started", cancel)}})
				if _, err := m.Eval(ctx, startEndless(job)+waiting); !errors.Is(err, context.Canceled) {
					t.Fatalf("got %v", err)
				}
				goleak.VerifyNone(t, before)
				got := luatest.Eval(t, m, `local answer
					pool:addjob(function() return 42 end, function(n) answer = n end)
					pool:synchronize()
					return answer`)
				if got[0] != 42.0 {
					t.Errorf("afterwards the pool gave %v", got)
				}
			})
		}
	}
}

func TestCloseStopsJobs(t *testing.T) {
	for name, job := range endlessJobs {
		t.Run(name, func(t *testing.T) {
			before, started := goleak.IgnoreCurrent(), make(chan struct{}, 3)
			m := newVM(t, vm.Options{Modules: []vm.Module{calling("started", func() { started <- struct{}{} })}})
			luatest.Eval(t, m, startEndless(job))
			<-started
			m.Close()
			goleak.VerifyNone(t, before)
		})
	}
}

func TestFinishRunsWhatAScriptLeft(t *testing.T) {
	var errs bytes.Buffer
	m := newVM(t, vm.Options{Stderr: &errs})
	luatest.Eval(t, m, `
		threads.Threads(1):addjob(function() error('boom') end)
		threads.Threads(1):addjob(function() return 7 end, function(n) late = n end)
		collectgarbage()`)
	if err := threads.Finish(t.Context(), m); err != nil || m.Get("late") != 7.0 || !strings.Contains(errs.String(), "boom") {
		t.Errorf("got %v, %v and %q", err, m.Get("late"), errs.String())
	}
}

func TestDroppedPoolsAreClosed(t *testing.T) {
	var open, most atomic.Int64
	counting := calling("counting", nil)
	counting.Builtin.Init = func(L *machine.Thread) {
		most.Store(max(most.Load(), open.Add(1)))
		L.Runtime().OnClose(func() { open.Add(-1) })
	}
	m := newVM(t, vm.Options{Modules: []vm.Module{counting}})
	luatest.Eval(t, m, "for _ = 1, 100 do threads.Threads(2, function() end) end")
	if m.Close(); most.Load() > 100 || open.Load() != 0 {
		t.Errorf("%d VMs were open at once, and %d still are", most.Load(), open.Load())
	}
}

func TestWorkersKeepTheLimits(t *testing.T) {
	m := newVM(t, vm.Options{Deny: machine.Files, MaxSteps: 100_000, MaxAlloc: 16 << 20})
	for job, want := range map[string]error{
		"torch.load('any.t7')": fs.ErrPermission,
		"repeat until false":   vm.ErrSteps,
		"torch.Tensor(1e7)":    vm.ErrMemory,
	} {
		if _, err := m.Eval(t.Context(), "threads.Threads(1, function() "+job+" end)"); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", job, err, want)
		}
	}
}

func TestExitInAJobEndsTheScript(t *testing.T) {
	_, err := newVM(t, vm.Options{}).Eval(t.Context(), "pcall(threads.Threads, 1, function() os.exit(3) end)")
	if failure, ok := errors.AsType[*vm.Error](err); !ok {
		t.Errorf("got %v", err)
	} else if code, exited := failure.ExitCode(); code != 3 || !exited {
		t.Errorf("got %v", err)
	}
}

type handle struct{ _ int }

func (*handle) TypeName() string { return "app.Handle" }

func TestARegisteredTypeIsShared(t *testing.T) {
	m, object := newVM(t, vm.Options{}), new(handle)
	luat.Of(m.Machine().Thread()).Types.Add(elem.Type{Name: object.TypeName()})
	if err := m.Set("handle", object); err != nil {
		t.Fatal(err)
	}
	const send = "local handle = handle return select(2, threads.Threads(1, function() return require('tds').Vec(handle) end))[1][1][1]"
	if got := luatest.Eval(t, m, send)[0]; got != object {
		t.Errorf("got %v", got)
	}
	_, err := m.Eval(t.Context(), "threads.serialization('threads.serialize') "+send)
	if err == nil || !strings.Contains(err.Error(), "callback.handle: an object of the class app.Handle cannot be sent") {
		t.Errorf("a type that cannot be copied gave %v", err)
	}
}

func BenchmarkJob(b *testing.B) {
	m := newVM(b, vm.Options{})
	run := luatest.Eval(b, m, `local pool, x = threads.Threads(2), torch.zeros(1000)
		return function(n)
			for i = 1, n do pool:addjob(function() return x, i end, function() end) end
			pool:synchronize()
		end`)[0]
	b.ResetTimer()
	if _, err := m.Call(context.Background(), run, b.N); err != nil {
		b.Fatal(err)
	}
}
