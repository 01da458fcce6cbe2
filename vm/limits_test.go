package vm_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// endless are scripts that try not to stop once they have called started.
var endless = []string{
	"started() while true do end",
	"started() ::again:: goto again",
	"local function f() return f() end started() f()",
	"while true do pcall(function() started() while true do end end) end",
	"local function spin() started() while true do end end while true do xpcall(spin, spin) end",
	"while true do coroutine.resume(coroutine.create(function() started() while true do end end)) end",
	"while true do load(function() started() while true do end end) end",
	"earlier()",
}

func prepareEndless(t *testing.T, m *vm.VM, started func()) {
	t.Helper()
	set(t, m, "started", started)
	// It is suspended under a context that cannot be cancelled.
	if _, err := m.Eval(context.Background(), `
		earlier = coroutine.wrap(function() pcall(function() coroutine.yield() started() while true do end end) end)
		earlier()`); err != nil {
		t.Fatal(err)
	}
}

func TestCancellation(t *testing.T) {
	m, reason := newVM(t, vm.Options{}), errors.New("enough")
	set(t, m, "silent", make(chan int))
	for _, source := range append(endless, "started() silent:receive()", "started() silent:send(1)") {
		ctx, cancel := context.WithCancelCause(t.Context())
		prepareEndless(t, m, func() { time.AfterFunc(time.Millisecond, func() { cancel(reason) }) })
		if _, err := m.Eval(ctx, source); !errors.Is(err, reason) {
			t.Errorf("%s: got %v", source, err)
		}
		if _, err := m.Eval(ctx, "ran = true"); !errors.Is(err, reason) {
			t.Errorf("a context that has ended gives %v", err)
		}
		returns(t, m, "return ran, pcall(type, 1)", nil, true, "number")
	}
}

func TestInnerDeadlineEndsOnlyTheInnerCall(t *testing.T) {
	m := newVM(t, vm.Options{})
	set(t, m, "briefly", func(ctx context.Context, f func(context.Context) error) bool {
		ctx, cancel := context.WithTimeout(ctx, time.Millisecond)
		defer cancel()
		return errors.Is(f(ctx), context.DeadlineExceeded)
	})
	returns(t, m, "return briefly(function() while true do end end), 'after'", true, "after")
}

func TestStepLimit(t *testing.T) {
	m := newVM(t, vm.Options{MaxSteps: 5000})
	for _, source := range endless {
		prepareEndless(t, m, func() {})
		if _, err := m.Eval(context.Background(), source); !errors.Is(err, vm.ErrSteps) {
			t.Errorf("%s: got %v", source, err)
		}
		returns(t, m, "local n = 0 for i = 1, 1000 do n = n + 1 end return n", 1000.0)
	}
	fails(t, m, "error(setmetatable({}, {__tostring = function() while true do end end}))", "error object is a table")
}

func TestAllocationLimit(t *testing.T) {
	m := newVM(t, vm.Options{MaxAlloc: 1 << 20})
	for _, source := range []string{"local s = 'x' while true do s = s .. s end", "return ('x'):rep(2^21)"} {
		if e := failure(t, m, source, "not enough memory"); !errors.Is(e, vm.ErrMemory) {
			t.Errorf("%s: the cause is %v", source, e.Unwrap())
		}
	}
	returns(t, m, "return #(('x'):rep(2^18) .. 1), (pcall(string.rep, 'x', 2^21))", float64(1<<18+1), false)
	fails(t, newVM(t, vm.Options{}), "return ('x'):rep(2^45)", "not enough memory")
}

func TestEndlessRecursionIsCaught(t *testing.T) {
	m := newVM(t, vm.Options{})
	for _, source := range []string{
		"local function f() return 1 + f() end f()",
		"local t = setmetatable({}, {__index = function(t, k) return t[k + 1] end}) return t[1]",
		"local function f() return (('x'):gsub('.', f)) end f()",
		"local function f() error(select(2, pcall(f)), 0) end f()",
		"local function f() error(select(2, coroutine.resume(coroutine.create(f))), 0) end f()",
		"local function f(...) return 1 + f(...) end f(unpack({}, 1, 1e5))",
	} {
		if e := failure(t, m, source, "stack overflow"); len(e.Stack) > 30 {
			t.Errorf("%s: the stack has %d frames", source, len(e.Stack))
		}
		returns(t, m, "local function f(n) return n == 0 and 0 or 1 + f(n - 1) end return f(15000)", 15000.0)
	}
}

func TestAbandonedCoroutinesAreReclaimed(t *testing.T) {
	returns(t, newVM(t, vm.Options{}), `
		local all, get = setmetatable({}, {__mode = 'k'})
		for i = 1, 200 do
			local self
			self = coroutine.create(function()
				local v = i
				all[self], get = true, function() return v end
				pcall(coroutine.yield)
			end)
			coroutine.resume(self)
		end
		collectgarbage()
		return next(all) == nil, get()`, true, 200.0)
}

func TestDeny(t *testing.T) {
	t.Setenv("WICK_TEST_SETTING", "set")
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "m.lua"), []byte("return 1"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	open, shut := newVM(t, vm.Options{}), newVM(t, vm.Options{Deny: host.Files | host.Processes | host.Environment})
	for source, reason := range map[string]string{
		"dofile('m.lua')":                          "files",
		"assert(loadfile('m.lua'))":                "files",
		"require 'm'":                              "files",
		"assert(package.searchpath('m', '?.lua'))": "files",
		"assert(io.open('m.lua')):close()":         "files",
		"assert(os.execute('exit 0'))":             "processes",
		"assert(os.getenv('WICK_TEST_SETTING'))":   "the environment",
	} {
		eval(t, open, source)
		fails(t, shut, source, "this VM has no access to "+reason)
	}
	if e := failure(t, shut, "dofile('m.lua')", "m.lua"); !errors.Is(e, fs.ErrPermission) {
		t.Errorf("the cause is %v", e.Unwrap())
	}
}
