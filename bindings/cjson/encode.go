package cjson

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/wicklua/wick/vm/machine"
)

// encoder writes one value. After its first error, it does no more.
type encoder struct {
	*codec
	L      *machine.Thread
	text   strings.Builder
	values int
	err    error
}

func (c *codec) encode(L *machine.Thread, v machine.Value) (machine.Value, error) {
	e := encoder{codec: c, L: L}
	e.value(v, 0)
	return machine.String(e.text.String()), e.err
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

func (e *encoder) refuse(what machine.Kind, why string) {
	if e.err == nil {
		e.err = errors.New("Cannot serialise " + what.String() + ": " + why)
	}
}

func (e *encoder) value(v machine.Value, depth int) {
	if e.poll(); e.err != nil {
		return
	}
	switch v.Kind() {
	case machine.StringKind:
		e.string(v.Text())
	case machine.NumberKind:
		e.number(v.Float())
	case machine.BoolKind, machine.WideKind:
		e.write(v.String())
	case machine.TableKind:
		e.table(v.Table(), e.arrayLength(v.Table()), depth+1)
	default:
		if e.runtime.IsProxy(v) {
			e.proxy(v, depth)
			return
		}
		if !v.IsNil() && !v.Is(e.null) {
			e.refuse(v.Kind(), "type not supported")
		}
		e.write("null")
	}
}

// proxy writes a Go value of the application's.
func (e *encoder) proxy(v machine.Value, depth int) {
	var length int
	if e.err = e.L.Guard(func() { v, length = e.L.ProxyData(v) }); e.err != nil {
		return
	} else if v.IsString() {
		e.string(v.Text())
	} else {
		e.table(v.Table(), length, depth+1)
	}
}

func (e *encoder) number(f float64) {
	switch {
	case f == math.Trunc(f) && math.Abs(f) >= 1e14 && math.Abs(f) <= machine.MaxInt && e.precision >= 14:
		// The 14 digits of Lua CJSON would round an id.
		e.write(strconv.FormatInt(int64(f), 10))
	case !math.IsNaN(f) && !math.IsInf(f, 0):
		e.write(strconv.FormatFloat(f, 'g', e.precision, 64))
	case e.encodeInvalid.Is(machine.False):
		e.refuse(machine.NumberKind, "must not be NaN or Inf")
	case !e.encodeInvalid.Is(machine.True):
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

// table writes a list, or an object if length is -1.
func (e *encoder) table(t *machine.Table, length, depth int) {
	if depth > e.encodeDepth {
		e.err = fmt.Errorf("Cannot serialise, excessive nesting (%d)", depth) //nolint:staticcheck // Lua CJSON's words.
		return
	}
	if length >= 0 {
		e.write("[")
		separator := ""
		for i := 1; i <= length && e.err == nil; i++ {
			e.write(separator)
			e.value(t.Get(machine.Int(i)), depth)
			separator = ","
		}
		e.write("]")
		return
	}
	e.write("{")
	separator := ""
	for key, v := t.Next(machine.Nil); !key.IsNil() && e.err == nil; key, v = t.Next(key) {
		e.write(separator)
		e.key(key)
		e.write(":")
		e.value(v, depth)
		separator = ","
	}
	e.write("}")
}

func (e *encoder) key(key machine.Value) {
	switch key.Kind() {
	case machine.StringKind:
		e.string(key.Text())
	case machine.NumberKind:
		e.write(`"`)
		e.number(key.Float())
		e.write(`"`)
	case machine.WideKind:
		e.string(key.Text())
	default:
		e.refuse(key.Kind(), "table key must be a number or string")
	}
}

// arrayLength returns the highest key of a list, and -1 for an object.
func (e *encoder) arrayLength(t *machine.Table) int {
	highest, items := 0.0, 0.0
	for key, _ := t.Next(machine.Nil); !key.IsNil() && e.err == nil; key, _ = t.Next(key) {
		index := key.Float()
		if index < 1 || index > 1<<53 || index != math.Floor(index) {
			return -1
		}
		highest, items = max(highest, index), items+1
		e.poll()
	}
	if e.sparseRatio > 0 && highest > items*float64(e.sparseRatio) && highest > float64(e.sparseSafe) {
		if e.sparseAsObject.Is(machine.False) {
			e.refuse(machine.TableKind, "excessively sparse array")
		}
		return -1
	}
	return cmp.Or(int(highest), -1)
}
