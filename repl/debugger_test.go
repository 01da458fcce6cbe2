package repl_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/wicklua/wick/repl"
	"github.com/wicklua/wick/vm"
)

// debugged returns what a script and the debugger print, given its commands with semicolons between them.
func debugged(t *testing.T, script, commands string) string {
	t.Helper()
	var out strings.Builder
	m := newVM(t, vm.Options{Stdout: &out})
	defer repl.Attach(m, repl.Options{Stdin: strings.NewReader(strings.ReplaceAll(commands, "; ", "\n")), Stdout: &out}).Close()
	if _, err := m.Eval(t.Context(), script); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWhereStepsEnd(t *testing.T) {
	const (
		calls     = "local function g()\nreturn 1 end\nlocal function f() debug.debug()\nreturn g() end\nlocal x = f() + g()\nx = 2"
		recursion = "local function f(k) if k == 1 then debug.debug() end\nif k > 0 then f(k - 1) end\nreturn end\nf(2)\nf(0)"
		coroutine = "local co = coroutine.wrap(function()\ncoroutine.yield()\nlocal y = 1 end)\ndebug.debug()\nco()\nco()\nco = nil"
		failure   = "local function f() debug.debug()\nerror('x')\nend\npcall(f)\nf = nil"
		loop      = "debug.debug()\nfor i = 1, 2 do\nlocal x = i\nend\nreturn"
	)
	current := regexp.MustCompile(`(?m)^> +(\d+)`)
	for _, c := range []struct{ script, commands, want string }{
		{calls, "next; next", "3 4 6"},
		{calls, "step; step; step; step", "3 4 2 2 6"},
		{calls, "finish", "3 6"},
		{recursion, "next; next; next; next", "1 2 3 3 5"},
		{recursion, "up; next", "1 2 3"},
		{recursion, "up 9; finish", "1 4"},
		{coroutine, "next; next; next", "4 5 6 7"},
		{coroutine, "next; step; next; step", "4 5 2 6 3"},
		{failure, "next; next", "1 2 5"},
		{loop, "n; n; n; n; n; n", "1 2 3 2 3 2 5"},
		{strings.ReplaceAll(loop, "\n", "\r\n"), "n; n", "1 2 3"},
	} {
		var lines []string
		for _, match := range current.FindAllStringSubmatch(debugged(t, c.script, c.commands), -1) {
			lines = append(lines, match[1])
		}
		if got := strings.Join(lines, " "); got != c.want {
			t.Errorf("%q in\n%s\nstopped at %s, want %s", c.commands, c.script, got, c.want)
		}
	}
}

func TestVariablesAtAStop(t *testing.T) {
	for _, c := range []struct{ script, commands, end string }{
		{"local x = 1 local x = 2 debug.debug() print(x)", "x = x + 1", "\n3\n"},
		{"local x = 1 local function get() return x end debug.debug()", "x = 5 print(get())", "\n5\n"},
		{"local x = 1; (function() debug.debug() return x end)() print(x)", "x = 6", "\n6\n"},
		{"local x = 1 debug.debug() print(x)", "x = 7 error('no', 0)", "\nno\n7\n"},
		{"for _ = 8, 8 do debug.debug() print(_, _G._) end", "1; _ + 1", "\n1\n2\n8\tnil\n"},
		{"setfenv(1, {debug = debug, x = 9}) debug.debug()", "x", "\n9\n"},
		{"local x = setmetatable({}, {__tostring = error}) debug.debug()", "", "x  table (its __tostring fails)\n"},
		{"local function f() end debug.sethook(f, 'r') debug.debug()\nprint(debug.gethook() == f)", "step; c", "\ntrue\n"},
		{"loadstring(string.dump(function() end))()\nloadstring(string.dump(function()\ndebug.debug() end))()", "", ">    3  debug.debug() end\n"},
	} {
		if got := debugged(t, c.script, c.commands); !strings.HasSuffix(got, c.end) {
			t.Errorf("%q in %q gave %q, want it to end with %q", c.commands, c.script, got, c.end)
		}
	}
}

func TestLookingIntoFailures(t *testing.T) {
	for _, c := range []struct{ input, part string }{
		{"debug", "There is no failed call"},
		{"for i = 1, 3 do assert(i < 3) end\nif then\ndebug\ni * 11", "\n33\n"},
		{"function f(n) return 1 + f(n + 1) end f(1)\ndebug\nup 999999\nwhere", " more calls)\n"},
		{"table.sort({1, 2}, function(a, b) local sum = a + b error() end)\ndebug\nsum * 11", "\n33\n"},
		{"local function f(x) error(x) end f(1)\ndebug\n(function(y) error(y) end)(2)\ndebug\ny * 11\nc\nx * 11", "\n22\n11\n"},
	} {
		if got := converse(t, newVM(t, vm.Options{}), repl.Options{}, c.input); !strings.Contains(got, c.part) {
			t.Errorf("%q gave %q, without %q", c.input, got, c.part)
		}
	}
}

func TestAdviceFollowsAnError(t *testing.T) {
	options := repl.Options{Advice: func(err error) string { return "Try " + err.Error() }}
	if got := converse(t, newVM(t, vm.Options{}), options, "error('this', 0)"); got != "this\nTry this\n" {
		t.Errorf("got %q", got)
	}
}

func TestWithNoDebuggerLuasOwnServes(t *testing.T) {
	var out strings.Builder
	m := newVM(t, vm.Options{Stdin: strings.NewReader("x = 1\nerror('no', 0)\ncont\nx = 2\n"), Stdout: &out, Stderr: &out})
	repl.Attach(m, repl.Options{}).Close()
	if _, err := m.Eval(t.Context(), "debug.debug() print(x)"); err != nil || out.String() != "lua_debug> lua_debug> no\nlua_debug> 1\n" {
		t.Errorf("got %q (%v)", out.String(), err)
	}
}
