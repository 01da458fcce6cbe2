package vm_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/vm"
)

type level int

func (l level) String() string { return [...]string{"low", "high", "top"}[l] }

type color int

func (c color) String() string { return [...]string{"red", "green"}[c] }

type currency string

func (c currency) Symbol() string { return map[currency]string{"EUR": "€"}[c] }

type size struct{ W, H int }

type line struct {
	Name string
	Qty  int
	Size size
}

type invoice struct {
	ID       int64
	Hash     uint64
	Lines    []line
	Best     line
	Due      time.Time
	Grace    time.Duration
	Level    level
	Color    color
	Currency currency
	UserID   int    `json:"user_id"`
	Password string `json:"-"`
	Remark   string `json:",omitempty"`
	Counts   []int
	Owners   map[int64]string
}

const bigID = 1234567890123456789

func withInvoice(t *testing.T) (*vm.VM, *invoice) {
	t.Helper()
	m := newVM(t, vm.Options{Modules: all.Modules()})
	o := &invoice{
		ID: bigID, Hash: math.MaxUint64, Lines: []line{{"a", 1, size{1, 1}}, {"b", 2, size{2, 2}}, {"c", 3, size{3, 3}}},
		Due: time.Unix(0, 0).UTC(), Grace: 90 * time.Second, Level: 1, Color: 1, Currency: "EUR", UserID: 7, Password: "secret",
		Counts: []int{3, 1, 2}, Owners: map[int64]string{bigID: "ann", bigID + 1: "bob"},
	}
	set(t, m, "o", o)
	return m, o
}

func TestIntegersAreExact(t *testing.T) {
	m, o := withInvoice(t)
	set(t, m, "lookup", func(id int64) string { return o.Owners[id] })
	set(t, m, "loose", map[any]string{bigID: "int", uint64(math.MaxUint64): "uint64"})
	eval(t, m, "torch, tds, cjson = require 'torch', require 'tds', require 'cjson'; o.ID, o.Hash = o.ID, o.Hash")
	for source, want := range map[string][]any{
		"o.ID, o.Hash, -o.ID, type(o.ID)":                                                                              {int64(bigID), uint64(math.MaxUint64), int64(-bigID), "number"},
		"lookup(o.ID), lookup(o.ID + 1), o.Owners[o.ID + 1]":                                                           {"ann", "bob", "bob"},
		"loose[o.ID], loose[o.Hash], loose[o.ID + 1]":                                                                  {"int", "uint64", nil},
		"o.ID == o.ID, o.ID == o.ID + 1, o.ID < o.ID + 1":                                                              {true, false, true},
		"tostring(o.ID), o.ID .. '', ('%d %s'):format(o.ID, o.Hash)":                                                   {"1234567890123456789", "1234567890123456789", "1234567890123456789 18446744073709551615"},
		"({[o.ID] = 1, [o.ID + 1] = 2})[o.ID]":                                                                         {1.0},
		"cjson.encode{o.ID, 2^53 - 1, {[o.ID] = 1}}":                                                                   {`[1234567890123456789,9007199254740991,{"1234567890123456789":1}]`},
		"tds.Hash{[o.ID] = o.Hash, [o.ID + 1] = 2}[o.ID]":                                                              {uint64(math.MaxUint64)},
		"(function(v) v:sort() return v:concat(' ') end)(tds.Vec{o.ID + 1, o.ID, 1})":                                  {"1 1234567890123456789 1234567890123456790"},
		"unpack(torch.deserialize(torch.serialize{o.ID, -o.ID, o.ID}))":                                                {int64(bigID), int64(-bigID), int64(bigID)},
		"torch.deserialize(torch.serialize(tds.Hash{[o.ID] = 'x'}))[o.ID]":                                             {"x"},
		"select(2, require('threads').Threads(1, (function(id) return function() return id + 1 end end)(o.ID)))[1][1]": {int64(bigID + 1)},
	} {
		returns(t, m, "return "+source, want...)
	}
	fails(t, m, "o.ID = o.Hash", "int64 expected, got 18446744073709551615")
	if o.ID != bigID || o.Hash != math.MaxUint64 {
		t.Errorf("got %d and %d", o.ID, o.Hash)
	}
}

// Each script must do to the Go value, and return, what it does with plain tables.
func TestStructsBehaveAsTables(t *testing.T) {
	const show = `local out = {} for _, l in ipairs(o.Lines) do out[#out + 1] = l.Name .. l.Qty .. l.Size.W end return table.concat(out, ' '), r`
	const plain = `o = {Lines = {}, Best = {Name = '', Qty = 0, Size = {W = 0}}} for i = 1, 3 do o.Lines[i] = {Name = ('abc'):sub(i, i), Qty = i, Size = {W = i}} end`
	for _, source := range []string{
		"s[1], s[2] = s[2], s[1]",
		"local a = s[1]; s[1] = s[3]; s[3] = a",
		"s[1].Qty = 7; local b = s[2]; b.Size.W = 8",
		"local a, b = s[1], s[2]; s[1], s[2] = b, a; a.Qty, b.Qty = 7, 8",
		"local a = s[1]; s[1] = {Name = 'n', Qty = 0, Size = {W = 0}}; a.Qty = 9; r = a.Name",
		"local size = s[1].Size; s[1], s[2] = s[2], s[1]; size.W = 9",
		"s[1].Size, s[2].Size = s[2].Size, s[1].Size",
		"o.Best, s[1] = s[1], o.Best; r = o.Best.Name",
		"local a = s[1]; for i = 4, 40 do s[i] = {Name = 'n', Qty = i, Size = {W = 0}} end a.Qty = 9",
		"o.Lines = {}; r = #s .. s[2].Name",
		"for i, l in ipairs(s) do if i == 1 then o.Lines = {} end r = (r or '') .. l.Name end",
		"local seen = {[s[1]] = 'first'}; r = seen[s[1]]",
		"local a = s[1]; table.sort(s, function(x, y) return x.Qty > y.Qty end); a.Qty = 9",
		"local a = table.remove(s, 1); table.insert(s, a); a.Qty = 9",
		"local c = s[3]; table.insert(s, 1, {Name = 'n', Qty = 0, Size = {W = 0}}); c.Qty = 9",
		"local c = table.remove(s); s[3] = {Name = 'n', Qty = 0, Size = {W = 0}}; r = c.Name",
		"s[#s] = nil",
		"r = select('#', unpack(s)) .. table.getn(s) .. table.maxn(s) .. select(2, unpack(s)).Name",
	} {
		m, _ := withInvoice(t)
		script := "local s, r = o.Lines; " + source + "; " + show
		returns(t, m, script, eval(t, newVM(t, vm.Options{}), plain+" "+script)...)
	}
}

func TestTableLibraryTakesProxies(t *testing.T) {
	m, o := withInvoice(t)
	set(t, m, "fixed", []int{2, 1})
	returns(t, m, "table.sort(o.Counts); table.sort(fixed); return table.concat(o.Counts, ','), table.concat(table.move(fixed, 1, 2, 2, {0}))", "1,2,3", "012")
	for source, message := range map[string]string{
		"table.insert(o.Counts, 1, 'x')": "int expected, got string",
		"table.insert(o.Counts, 0, 1)":   "position out of bounds",
		"table.remove(fixed, 1)":         "give Lua a pointer",
		"table.insert(fixed, 1, 5)":      "give Lua a pointer",
		"table.concat(o)":                "table expected, got userdata",
	} {
		fails(t, m, source, message)
	}
	if returns(t, m, "return unpack(fixed)", 1.0, 2.0); !reflect.DeepEqual(o.Counts, []int{1, 2, 3}) {
		t.Errorf("a call that failed has left %v", o.Counts)
	}
}

func TestJSONOfProxies(t *testing.T) {
	m, o := withInvoice(t)
	o.Lines, o.Counts = o.Lines[:1], nil
	returns(t, m, "return require('cjson').encode{o, o.user_id}", `[{"id":1234567890123456789,"hash":18446744073709551615,`+
		`"lines":[{"name":"a","qty":1,"size":{"w":1,"h":1}}],"best":{"name":"","qty":0,"size":{"w":0,"h":0}},"due":"1970-01-01T00:00:00Z",`+
		`"grace":90000000000,"level":1,"color":1,"currency":"EUR","user_id":7,"counts":[],`+
		`"owners":{"1234567890123456789":"ann","1234567890123456790":"bob"}},7]`)
	ring := &order{}
	ring.Next = ring
	set(t, m, "ring", ring)
	fails(t, m, "require('cjson').encode(ring)", "excessive nesting")
}

func TestTimes(t *testing.T) {
	m, o := withInvoice(t)
	set(t, m, "elsewhere", o.Due.In(time.FixedZone("east", 3600)))
	set(t, m, "later", new(o.Due.AddDate(1, 0, 0).Add(1)))
	returns(t, m, "return o.Due == elsewhere, o.Due < later, later <= o.Due, o.Due >= elsewhere", true, true, false, true)
	returns(t, m, "return later - o.Due, (later - o.Due):String(), later - o.Due > o.Grace", int64(365*24*time.Hour+1), "8760h0m0.000000001s", true)
	returns(t, m, "return (o.Due + o.Grace):Unix(), (1e9 + o.Due):Unix(), (o.Due - o.Grace):Unix(), (o.Grace * 2 - 60e9):Minutes()", 90.0, 1.0, -90.0, 2.0)
	returns(t, m, "local before = o.Due; o.Due = before:Add(1e9); return before:Unix(), o.Due:Unix()", 0.0, 1.0)
	fails(t, m, "return o.Due < 1", "attempt to compare time.Time with number")
	fails(t, m, "return o.Due + o.Due", "attempt to perform arithmetic on time.Time and time.Time")
}

func TestNamedScalars(t *testing.T) {
	m, _ := withInvoice(t)
	set(t, m, "show", func(s fmt.Stringer) string { return s.String() })
	returns(t, m, "local t = {o.Level, o.Color, o.Currency}; collectgarbage(); return t[1]:String(), t[2]:string(), t[3]:Symbol(), show(t[1]), (t[1] + 1):String()",
		"high", "green", "€", "high", "top")
	// In every other way they are numbers and strings.
	eval(t, m, "torch, tds = require 'torch', require 'tds'")
	for _, source := range []string{
		"n, type(n), n == 1, 1 == n, n ~= 2, n == #'x', n < 2, n >= 1, rawequal(n, 1), -n, n / 2, 2 ^ n, n % 2, n .. '', tostring(n), tonumber(n)",
		"({'a'})[n], ({[n] = 'a'})[1], #{[n] = 'a'}, rawget({'a'}, n), select(n, 'a'), ('abc'):sub(n, n), ('%d %5.1f %s %x'):format(n, n, n, n), ('x'):rep(n)",
		"math.floor(n), math.max(n, 0), math.min(n, 5), math.sqrt(n), math.abs(n), math.fmod(n, 2), bit.bor(n, 2), string.char(n), table.concat{n}, unpack({1, 2}, n)",
		"(function() local t = {} for i = n, 3, n do t[i] = i end t[n] = 7 table.insert(t, n, 5) return table.concat(t) end)()",
		"torch.ones(n):mul(n):add(n)[n], torch.Tensor{n}[1], (torch.ones(2, 2) * n)[n][n], torch.ones(2)[{n}], torch.LongStorage{n}[n], torch.range(n, 3):narrow(n, n, n):size(n)",
		"(function(x) x[n] = n + 1 return x[1] end)(torch.zeros(2)), tds.Vec{n}[n], tds.Hash{[n] = 2}[1], torch.deserialize(torch.serialize(n)), o.Counts[n]",
		"s, s == 'EUR', ({EUR = 1})[s], s:lower(), #s, s .. '', s.missing",
	} {
		want := eval(t, m, "local n, s = 1, 'EUR' return "+source)
		returns(t, m, "local n, s = o.Level, o.Currency return "+source, want...)
	}
	fails(t, m, "return o.Level:Missing()", "attempt to index")
	fails(t, m, "return ('EUR'):Symbol()", "attempt to call method 'Symbol'")
}

func TestReturnedFailures(t *testing.T) {
	m := newVM(t, vm.Options{})
	set(t, m, "eof", io.EOF)
	var none func() error
	var one func() (*item, error)
	var two func() (int, int, error)
	for source, want := range map[string][3]string{
		"nil, 'rejected'":      {"rejected", "rejected", "rejected"},
		"false, 'rejected', 2": {"rejected", "rejected", "2"},
		"nil, eof":             {"EOF", "EOF", "EOF"},
		"nil":                  {"<nil>", "<nil>", "bad result #1"},
		"1, 2":                 {"<nil>", "bad result #1", "<nil>"},
	} {
		fn := eval(t, m, "return function() return "+source+" end")[0]
		check(errors.Join(m.Decode(fn, &none), m.Decode(fn, &one), m.Decode(fn, &two)))
		_, second := one()
		_, _, third := two()
		for i, err := range []error{none(), second, third} {
			if !strings.Contains(fmt.Sprint(err), want[i]) || want[i] == "EOF" && !errors.Is(err, io.EOF) {
				t.Errorf("return %s gives %v with %d results, want %s", source, err, i, want[i])
			}
		}
	}
}

func TestHolesAndTensors(t *testing.T) {
	m := newVM(t, vm.Options{Modules: all.Modules()})
	eval(t, m, "require 'torch'; x = torch.range(1, 6):view(2, 3)")
	for source, want := range map[string]any{
		"{true, nil, true}":      []bool{true, false, true},
		"x":                      []float64{1, 2, 3, 4, 5, 6},
		"x:t():float()":          [][]float32{{1, 4}, {2, 5}, {3, 6}},
		"x[1]":                   [3]int{1, 2, 3},
		"x:storage()":            []uint8{1, 2, 3, 4, 5, 6},
		"torch.Tensor()":         []int{},
		"{scores = x[2]:half()}": struct{ Scores []float64 }{[]float64{4, 5, 6}},
	} {
		target := reflect.New(reflect.TypeOf(want))
		if err := m.Decode(eval(t, m, "return "+source)[0], target.Interface()); err != nil || !reflect.DeepEqual(target.Elem().Interface(), want) {
			t.Errorf("%s gives %#v, %v", source, target.Elem(), err)
		}
	}
	for _, c := range []struct {
		source  string
		target  any
		message string
	}{
		{"{1, nil, 3}", new([]int), "at [2]: int expected, got nil"},
		{"{[3] = 1}", new([3]float64), "at [1]: float64 expected, got nil"},
		{"x / 2", new([]int), "at [1]: int expected, got 0.5"},
		{"x[1]", new([][]int), "got a tensor of 1 dimensions"},
		{"x[1]", new([2]int), "got 3 elements"},
	} {
		if err := m.Decode(eval(t, m, "return "+c.source)[0], c.target); err == nil || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s gives %v", c.source, err)
		}
	}
}
