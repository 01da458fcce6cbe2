package serial

import (
	"errors"
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/stored"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/vm/host"
)

// What a Lua table costs, roughly.
const (
	tableBytes = 128
	slotBytes  = 16 // in its array part
	pairBytes  = 128
)

// A decoder reads the objects of one File. It is the [elem.Reader] that Go
// types are given.
type decoder struct {
	*t7.Reader
	*nesting
	file      *File
	converter *stored.Converter

	seen     map[int32]decoded
	upvalues map[lua.LValue]*lua.Upvalue // by the id that the stream gives them

	// These belong to the call of ReadObject in progress.
	L     *lua.LState
	patch *lua.LFunction // the script's own readObject
}

// decoded is a table, a function or an object. A Go object gets its Lua value
// only if a script comes to see it.
type decoded struct {
	value  lua.LValue
	object elem.Object
}

// ReadObject reads a value, and all that it refers to. It runs Lua code, and
// raises what that raises. A quiet File gives nil for a failure.
func (f *File) ReadObject(L *lua.LState) (lua.LValue, error) {
	result := lua.LNil
	err := f.decoding(L, func(d *decoder) error {
		value, err := d.readDirectly()
		if err == nil {
			result = value
		}
		return err
	})
	return result, err
}

// decoding calls read with the decoder, which a read method may be inside already.
func (f *File) decoding(L *lua.LState, read func(*decoder) error) error {
	return f.Reading(func(r *t7.Reader) error {
		if f.decoder == nil {
			f.decoder = &decoder{Reader: r, nesting: nestingOf(f.state), file: f, converter: stored.Of(f.state), seen: map[int32]decoded{}}
		}
		d := f.decoder
		if f.Unreferenced && d.L == nil {
			d.upvalues = nil
		}
		defer func(outer *lua.LState) { d.L = outer }(d.L)
		d.L, d.patch = L, f.patch(L, "readObject")
		return read(d)
	})
}

func (d *decoder) readDirectly() (lua.LValue, error) {
	head, err := d.ReadHead()
	if err != nil {
		return nil, err
	}
	if head.Tag.IsScalar() {
		return d.converter.ToLua(d.L, head.Scalar)
	}
	got, err := d.readBody(head)
	if err == nil && got.value == nil {
		// One userdata for one object, so that it still works as a table's key.
		got.value = d.file.state.Wrap(d.L, got.object)
		d.remember(head, got)
	}
	return got.value, err
}

// ReadValue implements elem.Reader.
func (d *decoder) ReadValue() (elem.Value, error) {
	if d.patch != nil {
		value, _ := d.read() // a patch raises its errors
		return d.converter.FromLua(d.L, value)
	}
	head, err := d.ReadHead()
	if err != nil || head.Tag.IsScalar() {
		return head.Scalar, err
	}
	got, err := d.readBody(head)
	switch {
	case err != nil || got.object != nil:
		return elem.Ref(got.object), err
	case d.file.safe:
		return elem.Value{}, fmt.Errorf("a safe load cannot store a %s in a container", d.file.state.Type(got.value))
	}
	return d.converter.FromLua(d.L, got.value)
}

func (d *decoder) remember(head t7.Head, got decoded) {
	if !d.file.Unreferenced && head.Tag != t7.TagOldestFunction {
		d.seen[head.Index] = got
	}
}

func (d *decoder) readBody(head t7.Head) (got decoded, err error) {
	if earlier, seen := d.seen[head.Index]; seen && !d.file.Unreferenced && head.Tag != t7.TagOldestFunction {
		return earlier, nil
	}
	if err := d.enter(); err != nil {
		return got, d.Fail(err)
	}
	defer d.leave()
	switch head.Tag {
	case t7.TagTable:
		got.value, err = d.readTable(head)
	case t7.TagObject:
		got, err = d.readObject(head)
	default:
		got.value, err = d.readFunction(head)
	}
	return got, d.Fail(err)
}

func (d *decoder) readTable(head t7.Head) (*lua.LTable, error) {
	n, err := d.ReadLength()
	if err == nil {
		err = d.Env().Allow(1, tableBytes)
	}
	if err != nil {
		return nil, err
	}
	table := d.L.CreateTable(0, 0)
	d.remember(head, decoded{value: table})
	filler := tableFiller{d: d, table: table}
	for i := range n {
		key, err := d.read()
		if err != nil {
			return nil, err
		}
		if i == 0 {
			filler.expect(key, n)
		}
		value, err := d.read()
		if err == nil {
			err = filler.admit(key)
		}
		if err != nil {
			return nil, err
		}
		table.RawSet(key, value)
	}
	return table, nil
}

// A tableFiller checks the keys, which nobody has vouched for, that go into a table.
type tableFiller struct {
	d       *decoder
	table   *lua.LTable
	longest float64 // the greatest key that went into the array part
}

// expect sizes the empty table from its first key. Left to itself, the smallest
// table would take room for 32 entries.
func (t *tableFiller) expect(first lua.LValue, n int) {
	// A count is only a claim until its pairs arrive.
	const believed = 1 << 10
	if first == lua.LNumber(1) {
		*t.table = *t.d.L.CreateTable(min(n, believed), 0)
	} else if first.Type() == lua.LTString {
		*t.table = *t.d.L.CreateTable(0, min(n, believed/16))
	}
}

// admit reports whether the table can take a key.
func (t *tableFiller) admit(key lua.LValue) error {
	cost := pairBytes
	switch number, isNumber := key.(lua.LNumber); {
	case key == lua.LNil || math.IsNaN(float64(number)):
		return errors.New("corrupt: a table has nil or NaN for a key")
	case isNumber && float64(number) > t.longest && number < lua.LNumber(lua.MaxArrayIndex):
		// The array part grows to reach such a key, however few come before it.
		cost = 2 * slotBytes * int(float64(number)-t.longest)
		t.longest = float64(number)
	}
	return t.d.Env().Allow(cost, 1)
}

func (d *decoder) readObject(head t7.Head) (decoded, error) {
	name, version, err := d.ReadClass()
	if err == nil {
		err = d.Env().Allow(1, tableBytes)
	}
	if err != nil {
		return decoded{}, err
	}
	if name == attachedClass && d.file.parcel != nil {
		return d.readAttached(head, version)
	}
	if t, ok := t7.Lookup(d.file.state.Types, name); ok {
		got := decoded{object: t.New()}
		d.remember(head, got)
		if err := t.Read(got.object, d, version); err != nil {
			return got, err
		}
		// A cycle may have given the object its Lua value meanwhile.
		if again := d.seen[head.Index]; again.object == got.object {
			return again, nil
		}
		return got, nil
	}
	object, err := d.readInstance(head, name, version)
	return decoded{value: object}, err
}

// readInstance reads an object of a class that is written in Lua, or missing.
func (d *decoder) readInstance(head t7.Head, name string, version int) (lua.LValue, error) {
	class, installed, err := d.class(name, version)
	if err != nil {
		return nil, err
	}
	var object lua.LValue
	file := d.file.state.Wrap(d.L, d.file)
	if factory := class.RawGetString("__factory"); factory != lua.LNil && !d.file.safe {
		object = luacall.First(d.L, factory, file)
	} else {
		table := d.L.CreateTable(0, 8)
		table.Metatable, object = class, table
	}
	d.remember(head, decoded{value: object})
	read := d.file.method(d.L, object, "__read", "read")
	if read != nil && !d.file.safe {
		luacall.First(d.L, read, object, file, lua.LNumber(version))
		return object, nil
	}

	table, isTable := object.(*lua.LTable)
	switch follows, err := d.PeekTable(); {
	case err != nil:
		return nil, err
	case !follows && installed && d.file.safe:
		return nil, fmt.Errorf("%w, and a safe load runs none", t7.UnknownLayout(name))
	case !follows || !isTable:
		return nil, t7.UnknownLayout(name)
	}
	if err := d.readFields(table); err != nil {
		return nil, err
	}
	if !installed && class.Metatable == lua.LNil {
		d.adoptLayer(class, table)
	}
	return table, nil
}

// adoptLayer makes a missing class of any package one of nn's stand-ins, if the
// fields of an object show it to be a layer or a criterion.
func (d *decoder) adoptLayer(class, object *lua.LTable) {
	for _, field := range []string{"gradInput", "modules", "_type", "gradWeight"} {
		if object.RawGetString(field) != lua.LNil {
			if parent := d.file.state.StandIn(d.L, "nn.StandIn"); parent != nil {
				class.Metatable = parent
			}
			return
		}
	}
}

func (d *decoder) readFields(object *lua.LTable) error {
	fields, err := d.readTableValue("fields")
	if err != nil {
		return err
	}
	// Many objects may name one table, so copying it can cost more than reading it did.
	filler := tableFiller{d: d, table: object}
	for key, value := fields.Next(lua.LNil); key != lua.LNil; key, value = fields.Next(key) {
		if err := filler.admit(key); err != nil {
			return err
		}
		if d.file.safe {
			object.RawSet(key, value)
		} else {
			d.L.SetTable(object, key, value)
		}
	}
	return d.Env().Err()
}

// readTableValue reads a value that must be a table of what.
func (d *decoder) readTableValue(what string) (*lua.LTable, error) {
	value, err := d.read()
	table, ok := value.(*lua.LTable)
	if err == nil && !ok {
		err = fmt.Errorf("corrupt: a table of %s expected, got %s", what, d.file.state.Type(value))
	}
	return table, err
}

// standIns are the classes that a VM has made up for those that it lacks.
type standIns struct{ classes map[versionedName]*lua.LTable }

type versionedName struct {
	name    string
	version int
}

// class returns the class for objects saved under a name, and whether that is
// its own. Any other keeps the name and the version, to be saved under them.
func (d *decoder) class(name string, version int) (class *lua.LTable, installed bool, err error) {
	state := d.file.state
	if class = state.Class(d.L, name); class != nil {
		if class.RawGetString("__factory") == lua.LNil {
			return nil, false, fmt.Errorf("objects of the class %.100q cannot be loaded", name)
		}
		return class, true, nil
	}
	if name == "" {
		return nil, false, errors.New("corrupt: a class has no name")
	}
	if class = state.StandIn(d.L, name); class == nil {
		made := host.Local(state.Host, func() *standIns { return &standIns{map[versionedName]*lua.LTable{}} })
		key := versionedName{name, version}
		if class = made.classes[key]; class == nil {
			if err := d.Env().Allow(64, pairBytes); err != nil {
				return nil, false, err
			}
			class = state.Placeholder(d.L, name, nil)
			made.classes[key] = class
		}
	}
	if class.RawGetString("__typename") == lua.LString(name) {
		class.RawSetString("__version", lua.LNumber(version))
	}
	return class, false, nil
}
