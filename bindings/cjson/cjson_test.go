package cjson

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// same reports whether v is what encoding/json made of the same text.
func (c *codec) same(v machine.Value, want any) bool {
	table := v.Table()
	switch want := want.(type) {
	case nil:
		return v.Is(c.null)
	case []any:
		for i, item := range want {
			if table == nil || !c.same(table.GetInt(i+1), item) {
				return false
			}
		}
		return table != nil && table.Len() == len(want)
	case map[string]any:
		for key, item := range want {
			if table == nil || !c.same(table.GetString(key), item) {
				return false
			}
		}
		return table != nil
	}
	if flag, ok := want.(bool); ok {
		return v.Is(machine.Bool(flag))
	}
	return v.Comparable() == want
}

// FuzzDecode checks that whatever encoding/json reads is read alike, and that
// whatever is read can be written and read again.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -2.5e3, true, null], "b": {}}`, `"\u00e9\ud83d\ude00\n\/"`, `[NaN, -Infinity, 0x1p4]`, `[[[`, `"\u12`, "\ufeff1", "\"\xff\"",
	} {
		f.Add(seed)
	}
	m, err := vm.New(vm.Options{})
	if err != nil {
		f.Fatal(err)
	}
	defer m.Close()
	L := m.Machine().Thread()
	c := newCodec(L)
	c.precision, c.encodeInvalid, c.encodeDepth, c.decodeDepth = 17, machine.True, depthLimit, depthLimit

	f.Fuzz(func(t *testing.T, text string) {
		v, err := c.decode(L, machine.String(text))
		var want any
		// Package json replaces bad UTF-8 and lone surrogates.
		if json.Unmarshal([]byte(text), &want) == nil && utf8.ValidString(text) &&
			(err == nil && !c.same(v, want) || err != nil && !strings.Contains(err.Error(), "invalid unicode escape")) {
			t.Fatalf("decoded %v (%v), want %v", v, err, want)
		}
		if err != nil {
			return
		}
		first, encodeErr := c.encode(L, v)
		v, decodeErr := c.decode(L, first)
		if err := errors.Join(encodeErr, decodeErr); err != nil {
			t.Fatal(err)
		}
		if second, _ := c.encode(L, v); !first.Is(second) {
			t.Fatalf("%s came back as %s", first, second)
		}
	})
}
