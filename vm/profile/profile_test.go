package profile_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/profile"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func start(t *testing.T) (*vm.VM, *profile.Profiler) {
	t.Helper()
	m, err := vm.New(vm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	profiler, err := profile.Start(m)
	if err != nil {
		t.Fatal(err)
	}
	return m, profiler
}

// In each script, line 2 takes many times as long as the rest, and line 3 is where a tick is first heard of.
// Samples are counted, not timed, so that a busy machine cannot sway the result.
func TestTheSlowLineIsFound(t *testing.T) {
	for name, body := range map[string]string{
		"arithmetic before a built-in": "for i = 1, 200 do x = x + i * 2 end\nrawequal(x, x, x)",
		"an instruction that is slow":  "local s = long .. 'x'\nfor i = 1, 3 do x = x + 1 end",
		"a built-in":                   "local s = long:upper()\nx = x + 1",
		"a coroutine":                  "coroutine.wrap(function() for i = 1, 5000 do x = x + i end end)()\nx = x + 1",
	} {
		m, profiler := start(t)
		script := "local x, long, stop = 0, ('a'):rep(12000), os.clock() + 0.15 while os.clock() < stop do for _ = 1, 300 do\n" + body + "\nend end"
		if _, err := m.Eval(t.Context(), script); err != nil {
			t.Fatal(err)
		}
		found, slow, all := profiler.Stop(), 0, 0
		for _, sample := range found.Samples {
			if at := sample.Stack[0]; at.Line == 2 || at.Function.Name == "string.upper" {
				slow += sample.Count
			}
			all += sample.Count
		}
		if t.Logf("%s:\n%s", name, found); 2*slow <= all {
			t.Errorf("%s: %d of %d samples", name, slow, all)
		}
	}
}

func TestScriptsNoticeNothing(t *testing.T) {
	m, profiler := start(t)
	defer profiler.Stop()
	if _, err := profile.Start(m); err == nil {
		t.Error("a second profiler started")
	}
	if _, err := m.Eval(t.Context(), `
		local function sum(n, ...) if n == 0 then return select('#', ...) end return sum(n - 1, n, ...) end
		local object = setmetatable({}, {__index = function(_, k) return k end, __lt = function() return true end})
		local stop = os.clock() + 0.15
		while os.clock() < stop do
			local next, total, lines = coroutine.wrap(function() for i = 1, 300 do coroutine.yield(object[i]) end end), 0, 0
			for i in next do total = total + i + sum(3) + (object < object and 1 or 0) + select('#', pcall(error)) end
			assert(total == 45150 + 6 * 300 and select(3, debug.gethook()) == 0)
			debug.sethook(function() lines = lines + 1 end, 'l')
			total = 0
			debug.sethook()
			assert(lines == 2, lines)
		end`); err != nil {
		t.Error(err)
	}
}

func Example() {
	m, _ := vm.New(vm.Options{})
	defer m.Close()
	_ = m.Set("wait", func() { time.Sleep(100 * time.Millisecond) })

	profiler, _ := profile.Start(m)
	_, _ = m.Eval(context.Background(), "local function fetch() wait() end\nfetch()")
	found := profiler.Stop() // Printing it gives the tables.

	for _, sample := range found.Samples {
		if len(sample.Stack) == 3 {
			for _, at := range sample.Stack[1:] {
				fmt.Println(at.Function.Name, at.Line)
			}
		}
	}
	// Output:
	// fetch 1
	// main chunk 2
}
