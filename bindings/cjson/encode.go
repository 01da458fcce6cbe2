package cjson

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// encoder writes one value. After its first error, it does no more.
type encoder struct {
	*codec
	text   strings.Builder
	values int
	err    error
}

func (c *codec) encode(_ *lua.LState, v lua.LValue) (lua.LValue, error) {
	e := encoder{codec: c}
	e.value(v, 0)
	return lua.LString(e.text.String()), e.err
}

func (e *encoder) write(s string) {
	if e.err == nil && len(s) > e.text.Cap()-e.text.Len() {
		if e.err = e.runtime.Reserve(int64(2*e.text.Cap() + len(s))); e.err == nil {
			e.text.Grow(len(s))
		}
	}
	if e.err == nil {
		e.text.WriteString(s)
	}
}

// pollBytes is how much of one string is handled between checks for cancellation.
const pollBytes = 1 << 20

func (e *encoder) poll() {
	if e.values++; e.values%pollEvery == 0 && e.err == nil {
		e.err = e.runtime.Interrupted()
	}
}

func (e *encoder) refuse(what lua.LValueType, why string) {
	if e.err == nil {
		e.err = errors.New("Cannot serialise " + what.String() + ": " + why)
	}
}

func (e *encoder) value(v lua.LValue, depth int) {
	if e.poll(); e.err != nil {
		return
	}
	switch v := v.(type) {
	case lua.LString:
		e.string(string(v))
	case lua.LNumber:
		e.number(float64(v))
	case lua.LBool:
		e.write(v.String())
	case *lua.LTable:
		e.table(v, depth+1)
	default:
		if v != lua.LNil && v != e.null {
			e.refuse(v.Type(), "type not supported")
		}
		e.write("null")
	}
}

func (e *encoder) number(f float64) {
	switch {
	case !math.IsNaN(f) && !math.IsInf(f, 0):
		e.write(strconv.FormatFloat(f, 'g', e.precision, 64))
	case e.encodeInvalid == lua.LFalse:
		e.refuse(lua.LTNumber, "must not be NaN or Inf")
	case e.encodeInvalid != lua.LTrue:
		e.write("null")
	default:
		e.write(strings.ToLower(strings.TrimPrefix(fmt.Sprint(f), "+")))
	}
}

// The letters of the short escapes, and what they stand for.
const escapeLetters, escapedBytes = `"\/bfnrt`, "\"\\/\b\f\n\r\t"

func (e *encoder) string(s string) {
	e.write(`"`)
	plain := 0
	for i := 0; i < len(s) && e.err == nil; i++ {
		if i%pollBytes == pollBytes-1 {
			e.err = e.runtime.Interrupted()
		}
		b := s[i]
		if b >= ' ' && b != '"' && b != '\\' && b != '/' && b != 0x7f {
			continue
		}
		e.write(s[plain:i])
		if short := strings.IndexByte(escapedBytes, b); short >= 0 {
			e.write(`\` + escapeLetters[short:short+1])
		} else {
			e.write(fmt.Sprintf(`\u%04x`, b))
		}
		e.poll()
		plain = i + 1
	}
	e.write(s[plain:])
	e.write(`"`)
}

func (e *encoder) table(t *lua.LTable, depth int) {
	if depth > e.encodeDepth {
		e.err = fmt.Errorf("Cannot serialise, excessive nesting (%d)", depth) //nolint:staticcheck // Lua CJSON's words.
		return
	}
	if length := e.arrayLength(t); length > 0 {
		separator := "["
		for i := 1; i <= length && e.err == nil; i++ {
			e.write(separator)
			e.value(t.RawGet(lua.LNumber(i)), depth)
			separator = ","
		}
		e.write("]")
		return
	}
	e.write("{")
	separator := ""
	for key, v := t.Next(lua.LNil); key != lua.LNil && e.err == nil; key, v = t.Next(key) {
		e.write(separator)
		e.key(key)
		e.write(":")
		e.value(v, depth)
		separator = ","
	}
	e.write("}")
}

func (e *encoder) key(key lua.LValue) {
	switch key := key.(type) {
	case lua.LString:
		e.string(string(key))
	case lua.LNumber:
		e.write(`"`)
		e.number(float64(key))
		e.write(`"`)
	default:
		e.refuse(key.Type(), "table key must be a number or string")
	}
}

// arrayLength returns the highest key of a list, and 0 for an object.
func (e *encoder) arrayLength(t *lua.LTable) int {
	highest, items := 0.0, 0.0
	for key, _ := t.Next(lua.LNil); key != lua.LNil && e.err == nil; key, _ = t.Next(key) {
		index, _ := key.(lua.LNumber)
		if index < 1 || index > 1<<53 || float64(index) != math.Floor(float64(index)) {
			return 0
		}
		highest, items = max(highest, float64(index)), items+1
		e.poll()
	}
	if e.sparseRatio > 0 && highest > items*float64(e.sparseRatio) && highest > float64(e.sparseSafe) {
		if e.sparseAsObject == lua.LFalse {
			e.refuse(lua.LTTable, "excessively sparse array")
		}
		return 0
	}
	return int(highest)
}
