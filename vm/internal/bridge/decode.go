package bridge

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"github.com/wicklua/wick/vm/internal/border"
	"github.com/wicklua/wick/vm/machine"
)

// maxDepth is how deeply tables may nest in a value that is decoded.
const maxDepth = 1000

// Decode stores a Lua value in what target points to, or changes nothing.
func Decode(L *machine.Thread, value machine.Value, target any) error {
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("cannot decode into %T, which is not a pointer to a variable", target)
	}
	return decodeInto(L, value, pointer.Elem())
}

func decode(L *machine.Thread, value machine.Value, t reflect.Type) (reflect.Value, error) {
	v := reflect.New(t).Elem()
	return v, (&decoder{L: L}).value(value, v)
}

// decodeInto works on a copy, so that a failure leaves target as it was.
func decodeInto(L *machine.Thread, value machine.Value, target reflect.Value) error {
	v, err := decode(L, value, target.Type())
	if err == nil {
		target.Set(v)
	}
	return err
}

// decoder converts one Lua value, and all that it refers to.
type decoder struct {
	L     *machine.Thread
	depth int
	// writeBacks are those of the objects that had to leave the VM as copies.
	writeBacks []func() error
	// tables are decoded once for each type, or a table that holds another twice,
	// and so on, would take for ever. An invalid value marks one in progress.
	tables map[decoded]reflect.Value
}

type decoded struct {
	table *machine.Table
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
func under(key machine.Value, err error) error {
	e, ok := err.(*pathError) //nolint:errorlint // Only the decoder's own is extended.
	if !ok {
		e = &pathError{cause: err}
	}
	if len(e.path) < 200 {
		e.path = "[" + keyText(key) + "]" + e.path
	}
	return e
}

func keyText(key machine.Value) string {
	if key.IsString() {
		return strconv.Quote(key.Text())
	}
	return key.String()
}

func typeName(value machine.Value) string {
	if v := held(value); v.IsValid() {
		return v.Type().String()
	}
	return value.Kind().String()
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
func (d *decoder) value(value machine.Value, target reflect.Value) error {
	t := target.Type()
	if t.Implements(luaValueType) {
		if out := reflect.ValueOf(border.Of(d.L.Runtime()).Out(value)); out.Type().AssignableTo(t) {
			target.Set(out)
			return nil
		}
	}
	if v, ok := fit(held(value), t); ok {
		target.Set(d.release(value, v))
		return nil
	}
	if g, ok := value.Object().(grid); ok && isList(target) {
		return d.grid(g, target)
	}
	if named := d.L.Runtime().NamedOf(value); named != nil && t.Kind() == reflect.Interface && t.NumMethod() > 0 {
		if v := reflect.New(named.Type.(reflect.Type)).Elem(); v.Type().Implements(t) && store(value, v) {
			target.Set(v)
			return nil
		}
	}
	table, isTable := value.AsTable()
	switch kind := t.Kind(); {
	case value.IsNil():
		if takesNil(t) {
			return nil
		}
	case t.Implements(luaValueType):
	case kind == reflect.Func:
		if value.Kind() == machine.FunctionKind || !d.L.Metafield(value, "__call").IsNil() {
			target.Set(callback(d.L.Runtime(), value, t))
			return nil
		}
	case isTable:
		return d.shared(table, target)
	case kind == reflect.Interface && t.NumMethod() == 0:
		target.Set(reflect.ValueOf(new(ToGo(d.L, value))).Elem())
		return nil
	case kind == reflect.Pointer && isScalar(t.Elem()):
		target.Set(reflect.New(t.Elem()))
		return d.value(value, target.Elem())
	default:
		return scalar(value, target)
	}
	return mismatch(value, t)
}

// release returns v, which is the object in a userdata, in the form that Go may keep.
func (d *decoder) release(value machine.Value, v reflect.Value) reflect.Value {
	if r := d.L.Runtime(); !r.IsProxy(value) {
		if copied, writeBack := r.Release(value.Object()); writeBack != nil {
			d.writeBacks = append(d.writeBacks, writeBack)
			v, _ = fit(reflect.ValueOf(copied), v.Type())
		}
	}
	return v
}

func takesNil(t reflect.Type) bool {
	return t.Kind() == reflect.Bool || !isScalar(t) && t.Kind() != reflect.Struct && t.Kind() != reflect.Array
}

func mismatch(value machine.Value, t reflect.Type) error {
	return fmt.Errorf("%s expected, got %s", t, typeName(value))
}

func isNumber(value machine.Value) bool { return value.IsText() && !value.IsString() }

func scalar(value machine.Value, target reflect.Value) error {
	if store(value, target) {
		return nil
	} else if isNumber(value) && (target.CanInt() || target.CanUint()) {
		return fmt.Errorf("%s expected, got %s", target.Type(), value)
	}
	return mismatch(value, target.Type())
}

// store sets a variable to a boolean, a number or a string, if that fits.
func store(value machine.Value, target reflect.Value) bool {
	signed, isSigned := value.AsInt64()
	unsigned, isUnsigned := value.AsUint64()
	switch kind := target.Kind(); {
	case isNumber(value) && target.CanFloat():
		f, _ := value.ToNumber()
		target.SetFloat(f)
	case isSigned && target.CanInt() && !target.OverflowInt(signed):
		target.SetInt(signed)
	case isUnsigned && target.CanUint() && !target.OverflowUint(unsigned):
		target.SetUint(unsigned)
	case value.IsString() && kind == reflect.String:
		target.SetString(value.Text())
	case value.IsString() && kind == reflect.Slice && target.Type().Elem().Kind() == reflect.Uint8:
		target.SetBytes([]byte(value.Text()))
	case value.Kind() == machine.BoolKind && kind == reflect.Bool:
		target.SetBool(value.Truth())
	default:
		return false
	}
	return true
}

// shared decodes a table, unless that has been done.
func (d *decoder) shared(table *machine.Table, target reflect.Value) error {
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
