package vm_test

import (
	"context"
	"errors"
	"flag"
	"io"
	"runtime"
	"testing"
	"time"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
)

func TestObjectsCrossAsThemselves(t *testing.T) {
	m := newVM(t, vm.Options{Modules: all.Modules()})
	x := tensor.From([]float64{1, 2}, 2)
	model := &struct {
		Weights, Bias *tensor.Tensor
		Words         []*tds.Hash
	}{Weights: x, Words: []*tds.Hash{new(tds.Hash)}}
	set(t, m, "model", model)
	set(t, m, "same", func(x *tensor.Tensor) *tensor.Tensor { return x })
	returns(t, m, "model.words[1].k = 3 return package.loaded.tds, model.bias, #model.words[1], same(model.weights):sum()", nil, nil, 1.0, 3.0)
	if got := eval(t, m, "model.bias = model.weights return model.bias")[0]; got != x || model.Bias != x {
		t.Errorf("got %v and %v", got, model.Bias)
	}
	fails(t, m, "same({})", "*tensor.Tensor expected, got table")
}

func TestCancellationStopsKernelsAndWaits(t *testing.T) {
	m := newVM(t, vm.Options{Modules: all.Modules()})
	for _, source := range []string{"require('torch').ones(1):expand(1e15):sum()", "require('sys').sleep(1e5)"} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := m.Eval(ctx, source); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", source, err)
		}
		cancel()
	}
}

var soak = flag.Int("soak", 200, "how many VMs TestSoak makes")

// TestSoak makes, uses and closes VMs, each left with work unfinished.
func TestSoak(t *testing.T) {
	program := must(vm.Compile("=soak", `
		local torch, tds = require 'torch', require 'tds'
		kept = tds.Hash{x = torch.rand(100)}
		suspended = coroutine.wrap(function() pcall(coroutine.yield, kept) end)
		print(suspended(), pcall(error))
		if ... then require('threads').Threads(1):addjob(function() end) end`))
	heapAfter := func(vms int) uint64 {
		for i := range vms {
			m := must(vm.New(vm.Options{Modules: all.Modules(), Stdout: io.Discard}))
			_, err := m.Run(t.Context(), program, i%20 == 0)
			if err := errors.Join(err, m.Close()); err != nil {
				t.Fatal(err)
			}
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	goroutines := runtime.NumGoroutine()
	early, late := heapAfter(10), heapAfter(*soak)
	t.Logf("heap: %d KB, then %d KB; goroutines: %d, then %d", early>>10, late>>10, goroutines, runtime.NumGoroutine())
	if late > early+1<<20 { // Two VMs take more than that. TestMain looks for goroutines.
		t.Error("closed VMs hold memory")
	}
}

// BenchmarkNew times making a VM, using torch in it and closing it.
func BenchmarkNew(b *testing.B) {
	for _, c := range []struct {
		name    string
		modules []vm.Module
	}{{"torch", []vm.Module{torch.Module()}}, {"all", all.Modules()}} {
		b.Run("modules="+c.name, func(b *testing.B) {
			for b.Loop() {
				m, err := vm.New(vm.Options{Modules: c.modules})
				if err != nil {
					b.Fatal(err)
				}
				if _, err := m.Eval(b.Context(), "return require('torch').ones(2):sum()"); err != nil {
					b.Fatal(err)
				}
				m.Close()
			}
		})
	}
}
