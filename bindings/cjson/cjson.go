// Package cjson is the Lua module cjson, with the results of Lua CJSON 2.1.
//
// It reads and writes the text itself, where encoding/json would not do: a Lua
// string is bytes, which must come back as they went, valid UTF-8 or not, and
// the NaN and Infinity that Python writes must be read.
package cjson

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// Module returns the module cjson, for vm.Options. With it comes cjson.safe,
// whose encode and decode return nil and a message in place of an error.
func Module() vm.Module {
	return vm.Module{Name: "cjson", Open: opener(false), Init: func(L *lua.LState) {
		luacall.Preload(L, "cjson.safe", opener(true))
	}}
}

// depthLimit is the most that the settings may allow, which Go's stack holds with ease.
const depthLimit = 100_000

// codec is one module table, with its settings.
type codec struct {
	runtime *host.Runtime
	null    lua.LValue

	encodeDepth, decodeDepth, precision int
	// An array with holes is too sparse if it is longer than sparseSafe, and
	// than sparseRatio times its items.
	sparseRatio, sparseSafe int
	// These hold true or false, and encodeInvalid also "null".
	sparseAsObject, encodeInvalid, decodeInvalid, keepBuffer lua.LValue
}

// null is the one value that stands for JSON's null in a VM.
type null struct{ lua.LUserData }

func nullOf(L *lua.LState) lua.LValue {
	return &host.Local(host.Of(L), func() *null {
		behaviour := L.SetFuncs(L.CreateTable(0, 1), map[string]lua.LGFunction{"__tostring": func(L *lua.LState) int {
			L.Push(lua.LString("userdata: NULL"))
			return 1
		}})
		return &null{lua.LUserData{Env: L.G.Global, Metatable: behaviour}}
	}).LUserData
}

func newCodec(L *lua.LState) *codec {
	return &codec{
		runtime: host.Of(L), null: nullOf(L),
		encodeDepth: 1000, decodeDepth: 1000, precision: 14, sparseRatio: 2, sparseSafe: 10,
		sparseAsObject: lua.LFalse, encodeInvalid: lua.LFalse, decodeInvalid: lua.LTrue, keepBuffer: lua.LTrue,
	}
}

func opener(safe bool) lua.LGFunction {
	return func(L *lua.LState) int {
		c, module := newCodec(L), L.NewTable()
		module.RawSetString("null", c.null)
		module.RawSetString("_NAME", lua.LString("cjson"))
		module.RawSetString("_VERSION", lua.LString("2.1.0"))
		add := func(form, doc string, body lua.LGFunction) { companion.Extend(L, module, "cjson."+form, doc, body) }
		add("encode(value)", "Returns a value as JSON.", c.converter(safe, c.encode))
		add("decode(text)", "Returns the value that JSON text holds, with cjson.null for null.", c.converter(safe, c.decode))
		add("new()", "Returns another cjson module, with settings of its own.", opener(safe))
		c.addSettings(add)
		L.Push(module)
		return 1
	}
}

func (c *codec) converter(safe bool, convert func(*lua.LState, lua.LValue) (lua.LValue, error)) lua.LGFunction {
	return func(L *lua.LState) int {
		result, err := convert(L, L.CheckAny(1))
		if err == nil {
			L.Push(result)
			return 1
		}
		if !safe || c.runtime.Interrupted() != nil {
			host.Raise(L, err)
		}
		L.Push(lua.LNil)
		L.Push(lua.LString(err.Error()))
		return 2
	}
}

// A setting takes its new value, unless that is nil, and returns its value.
type setting func(lua.LValue) (lua.LValue, error)

func (c *codec) addSettings(add func(form, doc string, body lua.LGFunction)) {
	set := func(form, doc string, settings ...setting) {
		add(form, doc, func(L *lua.LState) int {
			L.SetTop(len(settings))
			for i, apply := range settings {
				value, err := apply(L.Get(i + 1))
				if err != nil {
					host.Raise(L, fmt.Errorf("bad argument #%d to cjson.%s: %w", i+1, form, err))
				}
				L.Replace(i+1, value)
			}
			return len(settings)
		})
	}
	set("encode_max_depth([depth])", "Returns, or sets, how deep the tables of encode may nest.", integer(&c.encodeDepth, 1, depthLimit))
	set("decode_max_depth([depth])", "Returns, or sets, how deep the text of decode may nest.", integer(&c.decodeDepth, 1, depthLimit))
	set("encode_number_precision([digits])", "Returns, or sets, the significant digits of encode, up to 17.", integer(&c.precision, 1, 17))
	set("encode_invalid_numbers([allow])", "Returns, or sets, whether encode writes NaN and infinities, or 'null' for them.",
		choice(&c.encodeInvalid, "null"))
	set("decode_invalid_numbers([allow])", "Returns, or sets, whether decode reads NaN, infinities and hexadecimal numbers.",
		choice(&c.decodeInvalid, "on"))
	set("encode_keep_buffer([keep])", "Returns, or sets, a choice that has no effect here.", choice(&c.keepBuffer, "on"))
	set("encode_sparse_array([convert [, ratio [, safe]]])",
		"Returns, or sets, whether a list longer than safe, and than ratio times its items, becomes an object and not an error.",
		choice(&c.sparseAsObject, "on"), integer(&c.sparseRatio, 0, 1<<31-1), integer(&c.sparseSafe, 0, 1<<31-1))
}

func integer(place *int, least, most lua.LNumber) setting {
	return func(v lua.LValue) (lua.LValue, error) {
		if n, ok := v.(lua.LNumber); ok && n >= least && n <= most {
			*place = int(n)
		} else if v != lua.LNil {
			return nil, fmt.Errorf("expected integer between %v and %v", least, most)
		}
		return lua.LNumber(*place), nil
	}
}

// choice takes a boolean, "on", "off" or one more word.
func choice(place *lua.LValue, word lua.LString) setting {
	return func(v lua.LValue) (lua.LValue, error) {
		switch v {
		case lua.LNil:
		case lua.LTrue, lua.LString("on"):
			*place = lua.LTrue
		case lua.LFalse, lua.LString("off"):
			*place = lua.LFalse
		case word:
			*place = v
		default:
			return nil, fmt.Errorf("invalid option '%s'", v)
		}
		return *place, nil
	}
}

// pollEvery is how many values pass between two looks at cancellation.
const pollEvery = 1024
