package bridge

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/number"
)

// maxDepth is how deeply tables may nest in a value that is decoded.
const maxDepth = 1000

// Decode stores a Lua value in what target points to, or changes nothing.
func Decode(L *lua.LState, value lua.LValue, target any) error {
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("cannot decode into %T, which is not a pointer to a variable", target)
	}
	return decodeInto(L, value, pointer.Elem())
}

func decode(L *lua.LState, value lua.LValue, t reflect.Type) (reflect.Value, error) {
	v := reflect.New(t).Elem()
	return v, (&decoder{L: L}).value(value, v)
}

// decodeInto works on a copy, so that a failure leaves target as it was.
func decodeInto(L *lua.LState, value lua.LValue, target reflect.Value) error {
	v, err := decode(L, value, target.Type())
	if err == nil {
		target.Set(v)
	}
	return err
}

// decoder converts one Lua value, and all that it refers to.
type decoder struct {
	L     *lua.LState
	depth int
	// tables are decoded once for each type, or a table that holds another twice,
	// and so on, would take for ever. An invalid value marks one in progress.
	tables map[decoded]reflect.Value
}

type decoded struct {
	table *lua.LTable
	as    reflect.Type
}

// pathError says where in a table a problem is.
type pathError struct {
	path  string
	cause error
}

func (e *pathError) Error() string { return "at " + e.path + ": " + e.cause.Error() }
func (e *pathError) Unwrap() error { return e.cause }

// under adds a key to the front of an error's path.
func under(key lua.LValue, err error) error {
	e, ok := err.(*pathError) //nolint:errorlint // Only the decoder's own is extended.
	if !ok {
		e = &pathError{cause: err}
	}
	if len(e.path) < 200 {
		e.path = "[" + keyText(key) + "]" + e.path
	}
	return e
}

func keyText(key lua.LValue) string {
	switch key := key.(type) {
	case lua.LString:
		return strconv.Quote(string(key))
	case lua.LNumber:
		return number.Format(float64(key))
	}
	return key.String()
}

func typeName(value lua.LValue) string {
	if v := held(value); v.IsValid() {
		return v.Type().String()
	}
	return value.Type().String()
}

// fit returns a Go value as type t, by way of its address or its target if need be.
func fit(v reflect.Value, t reflect.Type) (reflect.Value, bool) {
	switch {
	case !v.IsValid():
		return v, false
	case v.Type().AssignableTo(t):
		return v, true
	case v.CanAddr() && v.Addr().Type().AssignableTo(t):
		return v.Addr(), true
	case v.Kind() == reflect.Pointer && !v.IsNil() && v.Type().Elem().AssignableTo(t):
		return v.Elem(), true
	}
	return v, false
}

// value stores a Lua value in target, which is zero.
func (d *decoder) value(value lua.LValue, target reflect.Value) error {
	t := target.Type()
	if t == luaValueType || t == reflect.TypeOf(value) {
		target.Set(reflect.ValueOf(value))
		return nil
	}
	if v, ok := fit(held(value), t); ok {
		target.Set(v)
		return nil
	}
	table, isTable := value.(*lua.LTable)
	switch kind := t.Kind(); {
	case value == lua.LNil:
		if kind == reflect.Bool || !isScalar(t) && kind != reflect.Struct && kind != reflect.Array {
			return nil
		}
	case t.Implements(luaValueType):
	case kind == reflect.Func:
		if value.Type() == lua.LTFunction || d.L.GetMetaField(value, "__call") != lua.LNil {
			target.Set(callback(engine.Of(d.L), value, t))
			return nil
		}
	case isTable:
		return d.shared(table, target)
	case kind == reflect.Interface && t.NumMethod() == 0:
		target.Set(reflect.ValueOf(new(ToGo(value))).Elem())
		return nil
	case kind == reflect.Pointer && isScalar(t.Elem()):
		target.Set(reflect.New(t.Elem()))
		return d.value(value, target.Elem())
	default:
		return scalar(value, target)
	}
	return mismatch(value, t)
}

func mismatch(value lua.LValue, t reflect.Type) error {
	return fmt.Errorf("%s expected, got %s", t, typeName(value))
}

func scalar(value lua.LValue, target reflect.Value) error {
	n, isNumber := value.(lua.LNumber)
	s, isString := value.(lua.LString)
	switch f, kind := float64(n), target.Kind(); {
	case isNumber && target.CanFloat():
		target.SetFloat(f)
	case isNumber && target.CanInt() && f == math.Trunc(f) && -(1<<63) <= f && f < 1<<63 && !target.OverflowInt(int64(f)):
		target.SetInt(int64(f))
	case isNumber && target.CanUint() && f == math.Trunc(f) && 0 <= f && f < 1<<64 && !target.OverflowUint(uint64(f)):
		target.SetUint(uint64(f))
	case isNumber && (target.CanInt() || target.CanUint()):
		return fmt.Errorf("%s expected, got %s", target.Type(), number.Format(f))
	case isString && kind == reflect.String:
		target.SetString(string(s))
	case isString && kind == reflect.Slice && target.Type().Elem().Kind() == reflect.Uint8:
		target.SetBytes([]byte(s))
	case value.Type() == lua.LTBool && kind == reflect.Bool:
		target.SetBool(value == lua.LTrue)
	default:
		return mismatch(value, target.Type())
	}
	return nil
}

// shared decodes a table, unless that has been done.
func (d *decoder) shared(table *lua.LTable, target reflect.Value) error {
	key := decoded{table, target.Type()}
	switch earlier, seen := d.tables[key]; {
	case earlier.IsValid():
		target.Set(earlier)
		return nil
	case seen:
		return errors.New("the table contains itself")
	case d.depth >= maxDepth:
		return fmt.Errorf("tables nest more than %d deep", maxDepth)
	case d.tables == nil:
		d.tables = map[decoded]reflect.Value{}
	}
	d.tables[key] = reflect.Value{}
	d.depth++
	err := d.table(table, target)
	d.depth--
	d.tables[key] = reflect.ValueOf(target.Interface())
	return err
}
