package vm_test

import (
	"errors"
	"io"
	"reflect"
	"runtime"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
	json "layeh.com/gopher-json"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// do runs f, which must not fail.
func do(t *testing.T, m *vm.VM, f func(L *lua.LState)) {
	t.Helper()
	if err := m.Do(t.Context(), func(L *lua.LState) error { f(L); return nil }); err != nil {
		t.Fatal(err)
	}
}

func hasCrossed(m *vm.VM, global string) bool {
	return m.Machine().Globals().GetString(global).Table().Store() != nil
}

func TestAPublishedModule(t *testing.T) {
	m := newVM(t, vm.Options{Modules: []vm.Module{{Name: "json", Open: json.Loader}}})
	do(t, m, func(L *lua.LState) { L.PreloadModule("later", json.Loader) })
	returns(t, m, `
		mine, sent = {1}, {list = {1, 2}}
		local back = require('later').decode(require('json').encode(sent))
		return back.list[2], #back.list, select(2, pcall(require('json').decode))`,
		2.0, 2.0, "eval:4: bad argument #1 to '?' (string expected, got nil)")
	for name, want := range map[string]bool{"sent": true, "mine": false, "string": false, "package": false, "_G": false} {
		if hasCrossed(m, name) != want {
			t.Errorf("whether %s has crossed is not %v", name, want)
		}
	}
}

func TestTablesKeepTheirIdentityAcrossTheBorder(t *testing.T) {
	m := newVM(t, vm.Options{})
	table := eval(t, m, "t = setmetatable({1, key = {}}, {__index = {inherited = 5}}) t.self, t[t.key], t.f = t, 'keyed', print return t")[0].(*lua.LTable)
	runtime.GC()
	if again := eval(t, m, "return t, print"); again[0] != table || table.RawGetString("self") != table || again[1] != table.RawGetString("f") {
		t.Error("a table or a function has two twins")
	}
	table.Append(lua.LString("from Go"))
	eval(t, m, "t.later = {deep = 'from Lua'}")
	do(t, m, func(L *lua.LState) {
		got := []lua.LValue{table.RawGet(table.RawGetString("key")), L.GetField(table.RawGetString("later"), "deep"), L.GetField(table, "inherited")}
		if want := []lua.LValue{lua.LString("keyed"), lua.LString("from Lua"), lua.LNumber(5)}; !reflect.DeepEqual(got, want) {
			t.Errorf("Go sees %v", got)
		}
		made := L.NewTable()
		L.SetGlobal("a", made)
		L.SetGlobal("b", made)
	})
	returns(t, m, "table.insert(t, 1, 0) return table.concat(t, ' '), t.inherited, a == b, ({[a] = 1})[b], t.f == print", "0 1 from Go", 5.0, true, 1.0, true)
}

func TestATraversalSurvivesACrossing(t *testing.T) {
	m := newVM(t, vm.Options{})
	set(t, m, "cross", func(*lua.LTable) {})
	returns(t, m, `
		for at = 1, 7 do
			local t, seen = {1, 2, a = 1, [50] = 1, [{}] = 1, b = 1, [20] = 1}, 0
			for key in pairs(t) do
				t[key], seen = nil, seen + 1
				if seen == at then cross(t) end
			end
			if seen ~= 7 or next(t) then return at, seen end
		end
		return 'all'`, "all")
}

func TestACrossingThatNeedsAHugeArrayIsRefused(t *testing.T) {
	m := newVM(t, vm.Options{})
	for _, source := range []string{"kept = {{[20240301] = true}} return kept", "made[20240301] = true"} {
		do(t, m, func(L *lua.LState) { L.SetGlobal("made", L.NewTable()) })
		if _, err := m.Eval(t.Context(), source); !errors.Is(err, vm.ErrMemory) {
			t.Errorf("%s: %v", source, err)
		}
	}
	if hasCrossed(m, "kept") {
		t.Error("a table crossed in part")
	}
}

func TestUserdataAndErrorsOfGopherLua(t *testing.T) {
	m, errOwn := newVM(t, vm.Options{}), errors.New("own")
	do(t, m, func(L *lua.LState) {
		class := L.NewTypeMetatable("point")
		L.SetField(class, "__index", L.SetFuncs(L.NewTable(), map[string]lua.LGFunction{
			"x": func(L *lua.LState) int { L.Push(lua.LNumber(L.CheckUserData(1).Value.(int))); return 1 },
		}))
		L.RegisterModule("geo", map[string]lua.LGFunction{
			"point": func(L *lua.LState) int { L.Push(&lua.LUserData{Value: L.CheckInt(1), Metatable: class}); return 1 },
			"same":  func(L *lua.LState) int { return 1 },
			"throw": func(L *lua.LState) int { L.Error(L.Get(1), 0); return 0 },
			"fail":  func(L *lua.LState) int { host.Raise(L, errOwn); return 0 },
			"call":  func(L *lua.LState) int { L.Call(L.GetTop()-1, lua.MultRet); return L.GetTop() },
		})
	})
	returns(t, m, `
		local p, thrown, co = geo.point(3), {}, coroutine.create(print)
		return p:x(), geo.same(p) == p, geo.same(io.stdout) == io.stdout, geo.same(co) == co, tostring(geo.same(9007199254740993LL)),
			select(2, pcall(geo.throw, thrown)) == thrown, select(2, pcall(geo.call, error, thrown)) == thrown, geo.call(math.max, 1, 2)`,
		3.0, true, true, true, "9007199254740993", true, true, 2.0)
	fails(t, m, "\ngeo.point('x')", "eval:2: bad argument #1 to 'point' (number expected, got string)")
	fails(t, m, "coroutine.wrap(geo.call)(coroutine.yield)", "attempt to yield across C-call boundary")
	if _, err := m.Eval(t.Context(), "geo.call(geo.fail)"); !errors.Is(err, errOwn) {
		t.Errorf("the cause is lost: %v", err)
	}
}

func TestGoCanUseAnObjectWithoutItsClassCrossing(t *testing.T) {
	m := newVM(t, vm.Options{Modules: all.Modules()})
	eval(t, m, "require 'nn' layer, class = nn.Linear(2, 3), torch.getmetatable('nn.Linear')")
	do(t, m, func(L *lua.LState) {
		layer := L.GetGlobal("layer")
		if text := L.ToStringMeta(layer).String(); text != "nn.Linear(2 -> 3)" || L.GetField(layer, "forward").Type() != lua.LTFunction {
			t.Errorf("the layer is %q", text)
		}
	})
	if hasCrossed(m, "class") {
		t.Error("the class crossed")
	}
	returns(t, m, "return torch.type(layer), layer:forward(torch.ones(2)):size(1)", "nn.Linear", 3.0)
}

// gopher-lua's state comes with the border, and no table crosses without that.
func TestBuiltInModulesNeedNoBorder(t *testing.T) {
	m := newVM(t, vm.Options{Modules: all.Modules(), Stderr: io.Discard})
	if err := all.Preload(t.Context(), m); err != nil {
		t.Fatal(err)
	}
	eval(t, m, `
		for name in pairs(package.preload) do require(name) end
		local net = nn.Sequential():add(nn.Linear(2, 2)):clone()
		optim.sgd(function(x) return 0, x end, net:getParameters(), {})
		require('cjson').decode('[{}]')
		require('tds').Hash{a = {1}}
		require('threads').Threads(1, function() return {} end):terminate()`)
	for key := range reflect.ValueOf(m.Machine()).Elem().FieldByName("locals").Seq() {
		if name := key.Elem().Type().String(); strings.Contains(name, "border") {
			t.Errorf("the VM has a %s", name)
		}
	}
}
