package vm_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm"
)

type Audit struct{ Author string }

type Secrets struct{ Key string }

type item struct {
	Name  string
	Count uint8
}

func (i item) String() string { return fmt.Sprint(i.Count, " ", i.Name) }
func (i *item) Double()       { i.Count *= 2 }

type order struct {
	*Audit
	Secrets `lua:"-"`
	ID      int
	URLPath string
	Total   float64
	Note    *string
	Card    string `lua:"-"`
	Buyer   string `lua:"customer"`
	First   item
	Items   []item
	Tags    map[string]int
	Extra   any
	Next    *order
	private int
}

func (o *order) Discount(rates ...float64) (float64, error) {
	for _, rate := range rates {
		if rate > 1 {
			return 0, errors.New("too generous")
		}
		o.Total *= 1 - rate
	}
	return o.Total, nil
}

func TestStructsAreProxies(t *testing.T) {
	m := newVM(t, vm.Options{})
	o := &order{ID: 7, URLPath: "/a", Total: 8, Card: "4", Buyer: "b", Secrets: Secrets{"k"}, First: item{"pen", 1}, private: 1}
	set(t, m, "o", o)
	returns(t, m, "return o.total, o.Total, o.id, o.ID, o.iD, o.urlPath, o.customer", 8.0, 8.0, 7.0, 7.0, 7.0, "/a", "b")
	returns(t, m, "return o.card or o.buyer or o.key or o.secrets or o.private or o.author or o.next or o.note or o[1]", nil)
	returns(t, m, "return o:discount(0.5, 0.5), o:Discount(), o, o.first", 2.0, 2.0, o, o.First)
	eval(t, m, `
		o.first.count = 2; o.first:double()
		o.items[#o.items + 1] = {name = 'ink'}; o.items[1].count = 3
		o.tags.a = 1; o.tags.b = 2; o.tags.a = nil
		o.note = 'n'; o.audit = {author = 'me'}; o.extra = {1, {k = true}}; o.next = o`)
	want := &order{
		Audit: &Audit{"me"}, Secrets: Secrets{"k"}, ID: 7, URLPath: "/a", Total: 2, Note: new("n"), Card: "4", Buyer: "b", private: 1,
		First: item{"pen", 4}, Items: []item{{"ink", 3}}, Tags: map[string]int{"b": 2}, Extra: []any{1.0, map[string]any{"k": true}}, Next: o,
	}
	if !reflect.DeepEqual(o, want) {
		t.Errorf("got %+v, want %+v", o, want)
	}
	returns(t, m, "return o.next == o, o.tags == o.tags, o.first == o.items[1], o.author, o.note, tostring(o.first)", true, true, false, "me", "n", "4 pen")
	set(t, m, "indirect", &o)
	returns(t, m, "return indirect == o", true)
	returns(t, m, "local s = '' for k, v in pairs(o.first) do s = s .. k .. '=' .. v .. ' ' end return s", "name=pen count=4 ")
}

func TestProxyErrors(t *testing.T) {
	m := newVM(t, vm.Options{})
	set(t, m, "o", &order{Items: make([]item, 1)})
	set(t, m, "copy", item{})
	set(t, m, "list", []int{1})
	set(t, m, "loose", map[any]int{})
	for source, message := range map[string]string{
		"o.totl = 1":                  `eval:1: cannot set "totl" of vm_test.order: no such field`,
		"o.card = ''":                 "no such field",
		"o.total = 'x'":               "float64 expected, got string",
		"o.id = 1.5":                  "int expected, got 1.5",
		"o.first.count = 256":         "uint8 expected, got 256",
		"o.items[3] = {}":             "index out of range 1 to 1",
		"o.items = {{}, {nme = 'x'}}": `at [2]["nme"]: vm_test.item has no such field`,
		"copy.name = 'x'":             "give Lua a pointer",
		"list[2] = 1":                 "give Lua a pointer",
		"loose[{}] = 1":               "a table cannot be a key",
		"o.discount(0.5)":             "call methods with a colon",
		"o:discount(0, 'x')":          "bad argument #2 to 'discount' (float64 expected, got string)",
		"o:discount(2)":               "eval:1: too generous",
		"return #o":                   "attempt to get length of a vm_test.order",
		"getmetatable(o).__index()":   "a Go value expected",
	} {
		fails(t, m, source, message)
	}
}

func TestCollections(t *testing.T) {
	m := newVM(t, vm.Options{})
	list, grown, counts, c := []string{"a", "b"}, []int(nil), map[int]string{2: "y", 1: "x", 9: "z"}, make(chan int, 1)
	for name, value := range map[string]any{"list": list, "grown": &grown, "counts": counts, "array": &[2]bool{true}, "c": c, "bytes": []byte("hi")} {
		set(t, m, name, value)
	}
	eval(t, m, "function show(...) local s = '' for k, v in ... do s = s .. k .. tostring(v) end return s end")
	returns(t, m, "return #list, #grown, #counts, #array, list[0], list[3], counts.x, bytes", 2.0, 0.0, 3.0, 2.0, nil, nil, nil, "hi")
	returns(t, m, "return show(ipairs(list)), show(pairs(array)), show(pairs(counts)), show(ipairs(counts))", "1a2b", "1true2false", "1x2y9z", "1x2y")
	eval(t, m, "list[2] = 'c' grown[1] = 4 for k in pairs(counts) do counts[k], counts[9] = nil end")
	if list[1] != "c" || !reflect.DeepEqual(grown, []int{4}) || len(counts) != 0 {
		t.Errorf("got %v, %v, %v", list, grown, counts)
	}
	returns(t, m, "c:send(5) c:close() return c:receive(), c:receive()", 5.0, nil, false)
}

type key struct{}

func TestFuncs(t *testing.T) {
	m := newVM(t, vm.Options{})
	for name, fn := range map[string]any{
		"cut": strings.Cut, "sprint": fmt.Sprint, "mapRunes": strings.Map, "date": func(s int64) time.Time { return time.Unix(s, 0).UTC() },
		"user":  func(ctx context.Context, prefix string) string { return prefix + ctx.Value(key{}).(string) },
		"count": func(L *lua.LState) int { L.Push(lua.LNumber(L.GetTop())); return 1 },
		"same":  func(v lua.LValue, _ *lua.LTable) lua.LValue { return v },
		"bump":  func(i *item) { i.Count++ },
		"none":  func() (*order, error) { return nil, nil },
	} {
		set(t, m, name, fn)
	}
	set(t, m, "o", &order{})
	returns(t, m, "return cut('a=b', '=', 'surplus')", "a", "b", true)
	returns(t, m, "return sprint(1, nil, {1, 2}, {a = 'b'})", "1 <nil> [1 2] map[a:b]")
	returns(t, m, "return mapRunes(function(c) return c + 1 end, 'ab'), count(1, 2), same(print) == print, none()", "bc", 2.0, true, nil)
	returns(t, m, "bump(o.first) return o.first.count, date(0):add(60e9):minute(), date(1):after(date(0))", 1.0, 1.0, true)
	returns(t, m, "local e = {} return select(2, pcall(mapRunes, function() error(e) end, 'a')) == e", true)
	fails(t, m, "cut('a')", "bad argument #2 to 'cut' (string expected, got nil)")
	fails(t, m, "local t = {} t[1] = t sprint(t)", "the table contains itself")
	if got, err := m.Eval(context.WithValue(t.Context(), key{}, "b"), "return user('a')"); err != nil || got[0] != "ab" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDecode(t *testing.T) {
	m := newVM(t, vm.Options{})
	for source, want := range map[string]any{
		"3":                            int8(3),
		"'ab'":                         []byte("ab"),
		"nil":                          (*item)(nil),
		"{1, 2}":                       [3]float32{1, 2},
		"{a = {name = 'x'}}":           map[string]*item{"a": {Name: "x"}},
		"{author = 'a', Total = 1}":    order{Audit: &Audit{"a"}, Total: 1},
		"{{}, {1}, {[2] = 1, k = 2} }": []any{map[string]any{}, []any{1.0}, map[any]any{2.0: 1.0, "k": 2.0}},
	} {
		target := reflect.New(reflect.TypeOf(want))
		if err := m.Decode(eval(t, m, "return "+source)[0], target.Interface()); err != nil || !reflect.DeepEqual(target.Elem().Interface(), want) {
			t.Errorf("%s gives %#v, %v", source, target.Elem(), err)
		}
	}
	kept := []int{9}
	for source, message := range map[string]string{
		"{1, 'x'}": "at [2]: int expected, got string", "{1, k = 2}": "no such index", "{2^63}": "int expected", "{0/0}": "got nan", "true": "[]int expected, got boolean",
	} {
		if err := m.Decode(eval(t, m, "return "+source)[0], &kept); err == nil || !strings.Contains(err.Error(), message) || kept[0] != 9 {
			t.Errorf("%s gives %v, %v", source, kept, err)
		}
	}
	if err := m.Decode(1.0, kept); err == nil {
		t.Error("a target that is no pointer is accepted")
	}
}

func TestDecodeBoundsItsWork(t *testing.T) {
	m := newVM(t, vm.Options{})
	var target any
	if err := m.Decode(eval(t, m, "local t = {} for i = 1, 100 do t = {t, t} end return t")[0], &target); err != nil {
		t.Errorf("shared tables give %v", err)
	}
	if err := m.Decode(eval(t, m, "local t = {} for i = 1, 2000 do t = {t} end return t")[0], &target); err == nil || len(err.Error()) > 300 {
		t.Errorf("deep tables give %v", err)
	}
}

func TestDecodeFuncs(t *testing.T) {
	m := newVM(t, vm.Options{})
	fn := eval(t, m, "return function(how, ...) while how == 'spin' do end assert(how ~= 'fail', 'failed') return select('#', ...), how end")[0]
	var careful func(context.Context, any, ...int) (int, string, error)
	var careless func(string) int
	if err := errors.Join(m.Decode(fn, &careful), m.Decode(fn, &careless)); err != nil {
		t.Fatal(err)
	}
	if n, s, err := careful(t.Context(), "a", 1, 2); n != 2 || s != "a" || err != nil {
		t.Errorf("got %v, %v, %v", n, s, err)
	}
	if _, _, err := careful(t.Context(), true); err == nil || !strings.Contains(err.Error(), "bad result #2") {
		t.Errorf("a result of the wrong type gives %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, _, err := careful(ctx, "spin"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a deadline gives %v", err)
	}
	defer func() {
		if e, ok := recover().(*vm.Error); !ok || e.Message != "eval:1: failed" {
			t.Errorf("the panic is %v", e)
		}
	}()
	careless("fail")
}
