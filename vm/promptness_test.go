//go:build unix

package vm_test

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/vm"
)

func processorTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// stopping returns how long, by a clock, a script and then Close take after its context has been cancelled.
func stopping(t *testing.T, source string, clock func() time.Duration) time.Duration {
	t.Helper()
	stdin, unblock := io.Pipe()
	defer unblock.Close()
	m := must(vm.New(vm.Options{Modules: all.Modules(), Stdin: stdin}))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancelled := make(chan time.Duration, 1)
	set(t, m, "started", func() {
		time.AfterFunc(10*time.Millisecond, func() {
			cancelled <- clock()
			cancel()
		})
	})
	set(t, m, "silent", make(chan int))
	if _, err := m.Eval(ctx, imports+"; "+source); !errors.Is(err, context.Canceled) {
		t.Fatalf("%s: got %v", source, err)
	}
	check(m.Close())
	return clock() - <-cancelled
}

// Work is timed by the processor and a wait by the wall, and the best of several
// tries counts, so that a busy machine does not fail the test.
func TestStopsWithin100ms(t *testing.T) {
	start := time.Now()
	wall := func() time.Duration { return time.Since(start) }
	for source, clock := range map[string]func() time.Duration{
		"started() while true do end":                        processorTime,
		"started() string.find(('a'):rep(1e4), '.-.-.-.-b')": processorTime,
		"local t = {} for i = 1, 3e5 do t[i] = i * 7919 % 1e5 end started() while true do table.sort(t) end": processorTime,
		"local x = torch.ones(1500, 1500) started() while true do torch.mm(x, x) end":                        processorTime,
		"local x = torch.rand(2e6) started() while true do x:sort() end":                                     processorTime,
		"local p = threads.Threads(2) p:addjob(function() while true do end end) started() p:synchronize()":  processorTime,
		"started() require('sys').sleep(5)":                                                                  wall,
		"started() silent:receive()":                                                                         wall,
		"started() io.read()":                                                                                wall,
		"started() io.popen('exec sleep 5'):read()":                                                          wall,
		"local f = io.popen('exec sleep 5', 'w') started() f:write(('x'):rep(1e6))":                          wall,
	} {
		best := time.Hour
		for try := 0; try < 10 && best > 100*time.Millisecond; try++ {
			best = min(best, stopping(t, source, clock))
		}
		if best > 100*time.Millisecond {
			t.Errorf("%s: took %v", source, best)
		}
	}
}

func TestJobsEndAtTheirDeadline(t *testing.T) {
	m := newVM(t, vm.Options{Modules: all.Modules()})
	eval(t, m, imports+"; pool = threads.Threads(1, function() end)")
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := m.Eval(ctx, "pool:addjob(function() while true do end end)"); err == nil {
		fails(t, m, "pool:synchronize()", "deadline exceeded")
	}
}

func TestDroppedThreadPoolsAreFreed(t *testing.T) {
	var warnings strings.Builder
	m, ended := newVM(t, vm.Options{Modules: all.Modules(), Stderr: &warnings}), new(tds.AtomicCounter)
	set(t, m, "ended", ended)
	eval(t, m, imports)
	before := liveHeap()
	eval(t, m, `for i = 1, 6 do
		threads.Threads(1, function() kept = torch.ByteTensor(4e6) end):addjob(function() assert(i < 6, 'unseen') end, function() ended:inc() end)
	end`)
	for start := time.Now(); liveHeap()-before > 3e6; runtime.Gosched() {
		if eval(t, m, "collectgarbage()"); time.Since(start) > 20*time.Second {
			t.Fatalf("%d bytes are still held", liveHeap()-before)
		}
	}
	if ended.Get() != 5 || !strings.Contains(warnings.String(), "unseen") {
		t.Errorf("%d callbacks have run, and the warnings are %q", ended.Get(), warnings.String())
	}
}
