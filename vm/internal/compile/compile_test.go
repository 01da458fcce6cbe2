package compile_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/internal/compile"
)

func newVM(t testing.TB, options vm.Options) *vm.VM {
	t.Helper()
	m, err := vm.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

// run returns the results of source with spaces between them, or its error.
func run(t testing.TB, m *vm.VM, source string, args ...any) string {
	t.Helper()
	program, err := vm.Compile("=t", source)
	if err != nil {
		return err.Error()
	}
	results, err := m.Run(t.Context(), program, args...)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(fmt.Sprintln(results...))
}

// series joins n pieces, in each of which # stands for its number.
func series(n int, piece, separator string) string {
	pieces := make([]string, n)
	for i := range pieces {
		pieces[i] = strings.ReplaceAll(piece, "#", fmt.Sprint(i+1))
	}
	return strings.Join(pieces, separator)
}

func TestShapesThatAreEasyToGetWrong(t *testing.T) {
	m := newVM(t, vm.Options{})
	for _, c := range []struct{ source, want string }{
		{"local n = 1 local function bump() n = n + 10 return 1 end return n + bump()", "12"},
		{"local t, i = {}, 1 i, t[i] = 2, 'a' return t[1], t[2]", "a <nil>"},
		{"local f = {} for i = 1, 2 do local v = i f[i] = function() v = v + 1 return v end end return f[1](), f[1](), f[2]()", "2 3 3"},
		{"local a = {1} a = {a, #a} return a[1][1], a[2], ({k = 1, k = nil}).k, ({[1] = 'a', 'b'})[1]", "1 1 <nil> b"},
		{"local a, b = 1, 2 a, b = b, a return a, b", "2 1"},
		{"local t, v = {}, 3 G, t.x = 'g', v return G, t.x", "g 3"},
		{"local t, x = {1}, 5 x = (t[1] or f()) and x return x", "5"},
		{"return (pcall(function() local a, b, c = {}, {}, {}; (5).x = 1 end))", "false"},
		{"local function f(...) local a, b, c = 0, 1, 2 a = (...) return a + b + c end return f(4)", "7"},
		{"local type = function(v) return (type(v)) end return type(1)", "number"},
		{"arg = 'a' local function f(...) local old = arg arg = 'b' return old end return f(), arg", "a b"},
		{"local arg = 1 return (function(...) return arg end)()", "1"},
		{"local function f() local v = 1 local function get() return v end goto on ::on:: v = 2 return get() end return f()", "2"},
		{"local f while true do do local v = 1 f = function() return v end break end end local other = 5 return f()", "1"},
		{"local n = 0 for _, v in ipairs({1, 2}) do if false then local x end n = n + v end return n", "3"},
		{"local t, n = {1, 2}, 0 do local a, b, c = 1, 2, 2 end for k in next, t do n = n + 1 end return n", "2"},
		{"local n = 0 for _ in require('_G').ipairs{1, 2} do n = n + 1 end return n", "2"},
		{"local t = {1, 2, 3} t[900] = 1 table.insert(t, 4) return #t, t[4], #{1, nil, nil, 4}", "4 4 4"},
		{"local s = 0 for i = '1', '5', '2' do s = s + i end return s", "9"},
		{"for x = 0.1, 1 do return x == 0.1 end", "true"},
		{"local a, step = 1e-20, -1 for x = a, -1, step do return x == a end", "true"},
		{"return 0017, 1e999 > 1e308, 0xffffffffffffffff == 2^64", "17 true true"},
		{"local a, b = 0, -0.0 return 1/a > 0, 1/b < 0", "true true"},
		{"local a = 1 return a % 0.1", "0"},
		{"local a = 0.999 return ('%.13e'):format(a ^ 100000)", "3.5385276883431e-44"},
		{"local x = 1/3 return 'v=' .. x .. 1e15", "v=0.333333333333331e+15"},
		{"return #{1, 2, k = type(1)}", "2"},
		{"local v = 1 return ({" + series(50, "#", ",") + ", k = type(v)})[1]", "1"},
		{"local t = {" + series(50, "#", ",") + ", unpack{'a', 'b'}} return #t, t[1], t[52]", "52 1 b"},
		{"local v = 1 return #{" + series(26000, "v", ",") + "}", "26000"},
	} {
		if got := run(t, m, c.source); got != c.want {
			t.Errorf("%.100s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestEmptyLoopAtTheStartOfAnother(t *testing.T) {
	got := run(t, newVM(t, vm.Options{MaxSteps: 1000}), "local n = 0 n = n + 1 assert(n == 1) for _ in pairs{1} do while true do end end")
	if got != "t:1: step limit exceeded" {
		t.Error(got)
	}
}

func TestLargePrograms(t *testing.T) {
	m := newVM(t, vm.Options{})
	for source, want := range map[string]string{
		"local t = {} " + series(20000, "t.k# = #.5", " ") + " function t:late() return self.k20000 end return t:late(), t.k1, 1/-0.0": "20000.5 1.5 -Inf",
		"local t = {" + series(3000, "{#, k = 'v#', [-#] = {}}", ",") + "} return #t, t[3000].k, t[2][-2] ~= t[3][-3]":                 "3000 v3000 true",
		"local x = 900 if x == 0 then " + series(1000, "elseif x == # then return 'is #'", " ") + " end":                               "is 900",
		"local t = {} for i = 1, 1e5 do t[i] = i end while #t > 0 do t[#t] = nil end t[6e7] = nil return next(t)":                      "<nil>",
	} {
		if got := run(t, m, source); got != want {
			t.Errorf("%.100s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestLexer(t *testing.T) {
	m := newVM(t, vm.Options{})
	for source, want := range map[string]string{
		`return '\x41\066\u{20AC}\z   b\'\\'`:     "AB€b'\\",
		"return 'a\\\r\nb', [==[\r\n]]\n\r]==]":   "a\nb ]]",
		"return 0x1p4, 0x.8, 3., .5e1, 0xe+1":     "16 0.5 3 5 15",
		"\ufeff#!/bin/th\n--[= a\n\freturn\v1;":   "1",
		"local é = 1 return é --[[ ]] + 1 --":     "2",
		"repeat break error() until 1 return 1":   "1",
		"local f = type return f\n(1), -2^2 .. 1": "number -41",
	} {
		if got := run(t, m, source); got != want {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"\r\n\rx y":                         "t:3: '=' expected near 'y'",
		"if x then\n\nf(":                   "t:3: unexpected symbol near '<eof>'",
		"while x do\n\nuntil":               "t:3: 'end' expected (to close 'while' at line 1) near 'until'",
		"x = 'a\nb'":                        "t:1: unfinished string near ''a'",
		`x = '\q'`:                          `t:1: invalid escape sequence near '\q'`,
		`x = '\300'`:                        `t:1: invalid escape sequence near '\300'`,
		"x = 3x":                            "t:1: malformed number near '3x'",
		"x = 1LL":                           "t:1: 64-bit integer literals are only for integers beyond 2^53 near '1LL'",
		"x = [=a":                           "t:1: invalid long string delimiter near '[='",
		"x = \x1b[2J":                       "t:1: unexpected symbol near '?'",
		"\xff\xfex\x00":                     "t:1: the source is in UTF-16, and must be saved as UTF-8",
		"(f())":                             "t:1: syntax error near '<eof>'",
		"a, f() = 1":                        "t:1: syntax error near '='",
		"\nbreak":                           "t:2: no loop to break",
		"\n\ngoto a\n":                      "t:3: undefined label 'a'",
		"\nfunction f() return ... end":     "t:2: cannot use '...' outside a vararg function near '...'",
		"for i do end":                      "t:1: '=' or 'in' expected near 'do'",
		"goto a local v ::a:: print(v)":     "t:1: <goto a> jumps into the scope of local 'v'",
		"::a:: ::a::":                       "t:1: duplicate label 'a'",
		series(3901, "local v#", " "):       "t:1: function has more than 3900 local variables",
		"f(" + series(4001, "#", ",") + ")": "t:1: function has more than 4000 local variables and temporary values",
		"x = " + strings.Repeat("(", 1e6):   "t:1: chunk has too many syntax levels",
		"x = a" + strings.Repeat("+a", 1e5): "t:1: expression has more than 100000 operators, indices or calls in a row",
		series(256, "local v#", " ") + " return function() return " + series(256, "v#", "+") + " end": "t:1: function has more than 255 upvalues",
	} {
		if _, err := vm.Compile("=t", source); err == nil || err.Error() != want {
			t.Errorf("%.60q\n got %v\nwant %s", source, err, want)
		}
	}
}

func TestLongListsAreAskedFor(t *testing.T) {
	const items = 500_000
	for name, source := range map[string]string{
		"fields":     "return {" + strings.Repeat("1,", items) + "}",
		"statements": strings.Repeat("a = b ", items),
	} {
		var largest int64
		_, err := compile.Source(source, compile.Options{Allow: func(bytes int64) error {
			largest = max(largest, bytes)
			return nil
		}})
		if err != nil || largest < 16*items {
			t.Errorf("%s: asked for at most %d bytes, and ended with %v", name, largest, err)
		}
	}
}

func TestStop(t *testing.T) {
	_, err := compile.Source(strings.Repeat("a = b ", 1e4), compile.Options{Allow: func(int64) error { return context.Canceled }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// FuzzChunk checks that source compiles or is refused, and that what compiles
// runs without a Go panic, as itself and as a dump.
func FuzzChunk(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(newGenerator(seed).body())
	}
	f.Add("local a, b = ..., {1, k = 'x\\65', [2] = 0x1p4} for i = a or 1, 3 do b[i], a = a .. i, i % 2 goto c ::c:: end")
	f.Add("local function f(self, ...) repeat local v = #[==[a]==] until v > -1e3 return self:f(arg) end --[[ ]] return f")
	m := newVM(f, vm.Options{MaxSteps: 2000, MaxAlloc: 1 << 16})
	f.Fuzz(func(t *testing.T, source string) {
		got := run(t, m, `
			local f = load(..., '=fuzz', 't')
			if not f then return end
			local g = assert(load(string.dump(f)))
			return pcall(setfenv(g, {}))`, source)
		if strings.Contains(got, "panic") && !strings.Contains(source, "panic") || strings.HasPrefix(got, "t:") && !strings.Contains(got, "step limit") {
			t.Error(got)
		}
	})
}
