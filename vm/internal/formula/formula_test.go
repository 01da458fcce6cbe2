package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// scope gives a function's body variables of every kind, and a way to see them.
const scope = `
	local a, b, on, off, name = 1.5, -2, true, false, 'name'
	local opt = {rate = 0.25, inner = {n = 3}}
	local lazy = setmetatable({}, {__index = function() return 1 end})
	local floor = math.floor
	g = 4
	subject = function(x, y, missing) %s end
	state = function() return a + 0, b + 0, g + 0, opt.rate + 0 end`

var samples = []float64{0, 1, -1, 0.5, -2.75, 3, 1e300, math.Inf(1), math.NaN()}

// outcome lists what body makes of the first of each pair of samples, and then
// its variables. It is empty if direct is set and the body does not qualify.
func outcome(t *testing.T, m *vm.VM, body string, direct bool) (results []string) {
	t.Helper()
	if _, err := m.Eval(t.Context(), fmt.Sprintf(scope, body)); err != nil {
		t.Fatal(err)
	}
	err := m.Do(t.Context(), func(L *lua.LState) error {
		fn := L.GetGlobal("subject").(*lua.LFunction)
		var f *host.Formula
		if direct {
			if f = host.Of(L).Formula(fn, 2); f == nil {
				return nil
			}
		}
		var xs, ys []float64
		for i := range 4 * len(samples) * len(samples) {
			xs, ys = append(xs, samples[i/len(samples)%len(samples)]), append(ys, samples[i%len(samples)])
		}
		if direct {
			// The first run is longer than a block, and the others are too short for one.
			for _, run := range [][2]int{{0, 270}, {270, 300}, {300, len(xs)}} {
				host.ApplyFormula(f, [][]float64{xs[run[0]:run[1]], ys[run[0]:run[1]]}, nil)
			}
			f.Finish()
		} else {
			mapInVM(L, fn, xs, ys)
		}
		for _, x := range xs {
			results = append(results, fmt.Sprint(x+0)) // the VM loses the sign of a zero
		}
		state, err := m.Call(t.Context(), L.GetGlobal("state"))
		results = append(results, fmt.Sprint(state))
		return err
	})
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return results
}

func mapInVM(L *lua.LState, fn *lua.LFunction, xs, ys []float64) {
	for i := range xs {
		L.Push(fn)
		L.Push(lua.LNumber(xs[i]))
		L.Push(lua.LNumber(ys[i]))
		L.Call(2, 1)
		if number, ok := L.Get(-1).(lua.LNumber); ok {
			xs[i] = float64(number)
		}
		L.Pop(1)
	}
}

func start(t *testing.T) *vm.VM {
	t.Helper()
	m, err := vm.New(vm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

// agrees reports whether body qualifies, and fails if it then differs from the VM.
func agrees(t *testing.T, m *vm.VM, body string) bool {
	t.Helper()
	got := strings.Join(outcome(t, m, body, true), " ")
	if got == "" {
		return false
	}
	if want := strings.Join(outcome(t, m, body, false), " "); got != want {
		t.Errorf("%s\n got %s\nwant %s", body, got, want)
	}
	return true
}

func TestArithmeticQualifiesAndMatchesTheVM(t *testing.T) {
	m := start(t)
	bodies := []string{
		"", "return", "return nil", "return missing", "return x, y", "return x > 0 and y", "return missing or 2",
		"return x + y", "return x - y", "return x * y", "return x / y", "return -x",
		"return x > 0.5 and x * x or 0.1 * x", "if x ~= x then return 0 end", "if not (x <= y) then return 1 end",
		"a = a + 1 return a", "g = g + 1 return g", "opt.rate = opt.rate / 2 return opt.inner.n * opt.rate",
		"local old = a a = b b = old return a - b", "local big = x > y if big == true then return x end return y",
		"if name == 'name' and on and not off and opt ~= nil and opt.absent == nil then return floor(x) end",
		"local c = x + 1 a = c b = c a = y return c", "a = x + y b = a a = a + 1 return b", "a = a", "local old = a a = a * 2 g = old return old",
		"return math.max(0, math.min(1, math.abs(x)))", "return math.pi * math.huge",
	}
	for _, name := range []string{"abs", "ceil", "floor", "sqrt", "exp", "log", "sin", "cos", "tanh"} {
		bodies = append(bodies, "return math."+name+"(x)")
	}
	for _, body := range append(bodies, "return math.pow(x, y)", "return math.max(x, y)", "return math.min(x, y)", "return x % y", "return x ^ y", "return x ^ 2 + y ^ 0.5") {
		if !agrees(t, m, body) {
			t.Errorf("%q does not qualify", body)
		}
	}
}

func TestAnythingElseIsLeftToTheVM(t *testing.T) {
	m := start(t)
	for _, body := range []string{
		"while true do end", "while x < y do x = x + 1 end", "for i = 1, 2 do a = a + i end",
		"print(x)", "return state()", "return math.random()", "return math.log(x, 2)", "return math.max()",
		"return name", "return x .. y", "return x > y", "return x + '1'", "return x < name", "return x + missing", "return opt[x]",
		"return lazy.field", "lazy.field = x", "opt.fresh = x", "fresh = x", "a = nil", "on = x", "return name.len",
		"if opt == lazy then return 1 end", "local t = {} return x", "return (function() return x end)()",
	} {
		if outcome(t, m, body, true) != nil {
			t.Errorf("%q qualifies", body)
		}
	}
}

func TestComparatorsMatchTheVM(t *testing.T) {
	m := start(t)
	for body, qualifies := range map[string]bool{
		"return x < y": true, "return x >= y": true, "return not (x < y)": true, "return x": true, "return name": true, "": true,
		"return math.abs(x) < math.abs(y) or x == -y and x < y":    true,
		"if off then return x < y end return x * opt.rate > y % 2": true,
		"a = a + 1 return x < y":                                   false, "return opt[x] < opt[y]": false, "return x < missing": false,
	} {
		if _, err := m.Eval(t.Context(), fmt.Sprintf(scope, body)); err != nil {
			t.Fatal(err)
		}
		err := m.Do(t.Context(), func(L *lua.LState) error {
			fn := L.GetGlobal("subject").(*lua.LFunction)
			less := host.Of(L).Comparator(fn)
			if (less != nil) != qualifies {
				t.Errorf("%q qualifies: %v, want %v", body, less != nil, qualifies)
			}
			for i := 0; less != nil && i < len(samples)*len(samples); i++ {
				x, y := samples[i/len(samples)], samples[i%len(samples)]
				L.Push(fn)
				L.Push(lua.LNumber(x))
				L.Push(lua.LNumber(y))
				L.Call(2, 1)
				if got, want := less(x, y), lua.LVAsBool(L.Get(-1)); got != want {
					t.Errorf("%q of %v and %v is %v, want %v", body, x, y, got, want)
				}
				L.Pop(1)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// writer makes random bodies. Each $ in a pattern is followed by the kind of part that goes there.
type writer struct{ *rand.Rand }

var patterns = map[byte][]string{
	'v': {"x", "y", "z", "a", "b", "g", "opt.rate"},
	'n': {"$v", "$v", "2", "0.5", "($n + $n)", "($n - $n)", "($n * $n)", "($n / 3)", "($n % $n)", "(-$n)", "floor($n)",
		"math.min($n, $n)", "($c and $n or $n)", "(off or $n)"},
	'c': {"on", "off", "$n < $n", "$n >= $n", "$n == $n", "$n ~= $n", "not ($c)", "($c and $c)", "($c or $c)"},
	's': {"$v = $n", "$v = $n", "$v, $v = $n, $n", "if $c then $s else $s end", "if $c then return $n end", "$s; $s"},
}

func (w writer) part(kind byte, depth int) string {
	choices := patterns[kind]
	if depth == 0 && kind != 'v' {
		choices = choices[:2]
	}
	pieces := strings.Split(choices[w.IntN(len(choices))], "$")
	for i := 1; i < len(pieces); i++ {
		pieces[i] = w.part(pieces[i][0], max(depth-1, 0)) + pieces[i][1:]
	}
	return strings.Join(pieces, "")
}

func TestRandomFunctionsMatchTheVM(t *testing.T) {
	const tries = 150
	m, w, qualified := start(t), writer{rand.New(rand.NewPCG(1, 2))}, 0
	for range tries {
		for _, first := range []string{w.part('s', 3), "if " + w.part('c', 2) + " then return end"} {
			if agrees(t, m, "local z = 1; "+first+"; return "+w.part('n', 3)) {
				qualified++
			}
		}
	}
	if qualified < 2*tries*3/4 {
		t.Errorf("only %d of %d qualified", qualified, 2*tries)
	}
}
