// Package cjson is the Lua module cjson, with the results of Lua CJSON 2.1.
//
// It reads and writes the text itself, where encoding/json would not do: a Lua
// string is bytes, which must come back as they went, valid UTF-8 or not, and
// the NaN and Infinity that Python writes must be read.
package cjson

import (
	"fmt"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module cjson, for vm.Options. With it comes cjson.safe,
// whose encode and decode return nil and a message in place of an error.
func Module() vm.Module {
	return vm.Module{Name: "cjson", Builtin: machine.Module{Open: opener(false), Init: func(L *machine.Thread) {
		luacall.Preload(L, "cjson.safe", opener(true))
	}}}
}

// depthLimit is the most that the settings may allow, which Go's stack holds with ease.
const depthLimit = 100_000

// codec is one module table, with its settings.
type codec struct {
	runtime *machine.Runtime
	null    machine.Value

	encodeDepth, decodeDepth, precision int
	// An array with holes is too sparse if it is longer than sparseSafe, and
	// than sparseRatio times its items.
	sparseRatio, sparseSafe int
	// These hold true or false, and encodeInvalid also "null".
	sparseAsObject, encodeInvalid, decodeInvalid, keepBuffer machine.Value
}

// null is the one value that stands for JSON's null in a VM.
type null struct{ *machine.Userdata }

func nullOf(L *machine.Thread) machine.Value {
	return machine.Local(L.Runtime(), func() *null {
		behaviour := machine.NewMetatable(map[string]machine.Native{"__tostring": func(L *machine.Thread) int {
			L.Push(machine.String("userdata: NULL"))
			return 1
		}})
		L.Runtime().Protect(behaviour)
		return &null{machine.NewUserdata(nil, behaviour)}
	}).Value()
}

func newCodec(L *machine.Thread) *codec {
	return &codec{
		runtime: L.Runtime(), null: nullOf(L),
		encodeDepth: 1000, decodeDepth: 1000, precision: 14, sparseRatio: 2, sparseSafe: 10,
		sparseAsObject: machine.False, encodeInvalid: machine.False, decodeInvalid: machine.True, keepBuffer: machine.True,
	}
}

func opener(safe bool) machine.Native {
	return func(L *machine.Thread) int {
		c, module := newCodec(L), machine.NewTable(0, 0)
		L.Runtime().Track(c)
		module.SetString("null", c.null)
		module.SetString("_NAME", machine.String("cjson"))
		module.SetString("_VERSION", machine.String("2.1.0"))
		add := func(form, doc string, body machine.Native) {
			companion.Extend(L, module.Value(), "cjson."+form, doc, body)
		}
		add("encode(value)", "Returns a value as JSON.", c.converter(safe, c.encode))
		add("decode(text)", "Returns the value that JSON text holds, with cjson.null for null.", c.converter(safe, c.decode))
		add("new()", "Returns another cjson module, with settings of its own.", opener(safe))
		c.addSettings(add)
		L.Push(module.Value())
		return 1
	}
}

func (c *codec) converter(safe bool, convert func(*machine.Thread, machine.Value) (machine.Value, error)) machine.Native {
	return func(L *machine.Thread) int {
		result, err := convert(L, L.CheckAny(1))
		if err == nil {
			L.Push(result)
			return 1
		}
		if !safe || c.runtime.Interrupted() != nil {
			L.Raise(err)
		}
		L.Push(machine.Nil)
		L.Push(machine.String(err.Error()))
		return 2
	}
}

// A setting takes its new value, unless that is nil, and returns its value.
type setting func(machine.Value) (machine.Value, error)

func (c *codec) addSettings(add func(form, doc string, body machine.Native)) {
	set := func(form, doc string, settings ...setting) {
		add(form, doc, func(L *machine.Thread) int {
			L.SetTop(len(settings))
			for i, apply := range settings {
				value, err := apply(L.Get(i + 1))
				if err != nil {
					L.Raise(fmt.Errorf("bad argument #%d to cjson.%s: %w", i+1, form, err))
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

func integer(place *int, least, most float64) setting {
	return func(v machine.Value) (machine.Value, error) {
		if n, ok := v.AsNumber(); ok && n >= least && n <= most {
			*place = int(n)
		} else if !v.IsNil() {
			return machine.Nil, fmt.Errorf("expected integer between %v and %v", least, most)
		}
		return machine.Int(*place), nil
	}
}

// choice takes a boolean, "on", "off" or one more word.
func choice(place *machine.Value, word string) setting {
	return func(v machine.Value) (machine.Value, error) {
		switch text, _ := v.AsString(); {
		case v.IsNil():
		case v.Is(machine.True), text == "on":
			*place = machine.True
		case v.Is(machine.False), text == "off":
			*place = machine.False
		case v.IsString() && text == word:
			*place = v
		default:
			return machine.Nil, fmt.Errorf("invalid option '%s'", v)
		}
		return *place, nil
	}
}

// pollEvery is how many values pass between two looks at cancellation.
const pollEvery = 1024
