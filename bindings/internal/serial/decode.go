package serial

import (
	"errors"
	"fmt"
	"math"

	"github.com/wicklua/wick/bindings/internal/stored"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/vm/machine"
)

// What a Lua table costs, roughly.
const (
	tableBytes = 128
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
	upvalues map[any]*machine.Cell // by the id that the stream gives them

	// These belong to the call of ReadObject in progress.
	L     *machine.Thread
	patch *machine.Function // the script's own readObject
}

// decoded is a table, a function or an object. A Go object gets its Lua value
// only if a script comes to see it.
type decoded struct {
	value  machine.Value
	object elem.Object
}

// ReadObject reads a value, and all that it refers to. It runs Lua code, and
// raises what that raises. A quiet File gives nil for a failure.
func (f *File) ReadObject(L *machine.Thread) (machine.Value, error) {
	result := machine.Nil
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
func (f *File) decoding(L *machine.Thread, read func(*decoder) error) error {
	return f.Reading(func(r *t7.Reader) error {
		if f.decoder == nil {
			f.decoder = &decoder{Reader: r, nesting: nestingOf(f.state), file: f, converter: stored.Of(f.state), seen: map[int32]decoded{}}
		}
		d := f.decoder
		if f.Unreferenced && d.L == nil {
			d.upvalues = nil
		}
		defer func(outer *machine.Thread) { d.L = outer }(d.L)
		d.L, d.patch = L, f.patch(L, "readObject")
		if d.depth > 0 {
			return read(d)
		}
		// What a failed load has read stays sealed.
		d.sealed, d.trusted = nil, f.Trusted
		err := read(d)
		if err == nil {
			d.release(L)
		}
		return err
	})
}

func (d *decoder) readDirectly() (machine.Value, error) {
	head, err := d.ReadHead()
	if err != nil {
		return machine.Nil, err
	}
	if head.Tag.IsScalar() {
		return d.converter.ToLua(d.L, head.Scalar)
	}
	got, err := d.readBody(head)
	if err == nil && got.object != nil && got.value.Userdata() == nil {
		// One userdata for one object, so that it still works as a table's key.
		got.value = d.file.state.Wrap(d.L, got.object).Value()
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
	case d.file.safe && got.value.Kind() != machine.WideKind:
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
		var table *machine.Table
		table, err = d.readTable(head)
		got.value = table.Value()
	case t7.TagObject:
		got, err = d.readObject(head)
	default:
		var fn *machine.Function
		fn, err = d.readFunction(head)
		got.value = fn.Value()
	}
	return got, d.Fail(err)
}

func (d *decoder) readTable(head t7.Head) (*machine.Table, error) {
	n, err := d.ReadLength()
	if err == nil {
		err = d.Env().Allow(1, tableBytes)
	}
	if err != nil {
		return nil, err
	}
	table := machine.NewTable(0, 0)
	d.remember(head, decoded{value: table.Value()})
	for range n {
		key, err := d.read()
		if err != nil {
			return nil, err
		}
		value, err := d.read()
		if err == nil {
			err = d.admit(key)
		}
		if err != nil {
			return nil, err
		}
		table.Set(key, value)
	}
	return table, nil
}

// admit reports whether a table can take a key, which nobody has vouched for.
func (d *decoder) admit(key machine.Value) error {
	if key.IsNil() || math.IsNaN(key.Float()) {
		return errors.New("corrupt: a table has nil or NaN for a key")
	}
	return d.Env().Allow(pairBytes, 1)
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
	} else if name == stored.IntegerClass {
		return d.readInteger(version)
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

func (d *decoder) readInteger(version int) (decoded, error) {
	if version != stored.IntegerVersion {
		return decoded{}, fmt.Errorf("version %d of %s is not one that this wick knows", version, stored.IntegerClass)
	}
	digits, err := d.ReadHead()
	if err != nil {
		return decoded{}, err
	}
	number, err := stored.Integer(digits.Scalar.Text()).Number()
	return decoded{value: number}, err
}

// readInstance reads an object of a class that is written in Lua, or missing.
func (d *decoder) readInstance(head t7.Head, name string, version int) (machine.Value, error) {
	class, installed, err := d.class(name, version)
	if err != nil {
		return machine.Nil, err
	}
	var object machine.Value
	file := d.file.state.Wrap(d.L, d.file)
	if factory := class.GetString("__factory"); !factory.IsNil() && !d.file.safe {
		object = d.L.CallFirst(factory, file.Value())
	} else {
		table := machine.NewTable(0, 8)
		table.SetMetatable(class)
		object = table.Value()
	}
	d.remember(head, decoded{value: object})
	read := d.file.method(d.L, object, "__read", "read")
	if read != nil && !d.file.safe {
		d.L.CallFirst(read.Value(), object, file.Value(), machine.Int(version))
		return object, nil
	}

	table, isTable := object.AsTable()
	switch follows, err := d.PeekTable(); {
	case err != nil:
		return machine.Nil, err
	case !follows && installed && d.file.safe:
		return machine.Nil, fmt.Errorf("%w, and a safe load runs none", t7.UnknownLayout(name))
	case !follows || !isTable:
		return machine.Nil, t7.UnknownLayout(name)
	}
	if err := d.readFields(table); err != nil {
		return machine.Nil, err
	}
	if !installed && class.Metatable() == nil {
		d.adoptLayer(class, table)
	}
	return table.Value(), nil
}

// adoptLayer makes a missing class of any package one of nn's stand-ins, if the
// fields of an object show it to be a layer or a criterion.
func (d *decoder) adoptLayer(class, object *machine.Table) {
	for _, field := range []string{"gradInput", "modules", "_type", "gradWeight"} {
		if !object.GetString(field).IsNil() {
			if parent := d.file.state.StandIn(d.L, "nn.StandIn"); parent != nil {
				class.SetMetatable(parent)
			}
			return
		}
	}
}

func (d *decoder) readFields(object *machine.Table) error {
	fields, err := d.readTableValue("fields")
	if err != nil {
		return err
	}
	// Many objects may name one table, so copying it can cost more than reading it did.
	for key, value := range fields.All() {
		if err := d.admit(key); err != nil {
			return err
		}
		if d.file.safe {
			object.Set(key, value)
		} else {
			d.L.SetIndex(object.Value(), key, value)
		}
	}
	return d.Env().Err()
}

// readTableValue reads a value that must be a table of what.
func (d *decoder) readTableValue(what string) (*machine.Table, error) {
	value, err := d.read()
	table, ok := value.AsTable()
	if err == nil && !ok {
		err = fmt.Errorf("corrupt: a table of %s expected, got %s", what, d.file.state.Type(value))
	}
	return table, err
}

// standIns are the classes that a VM has made up for those that it lacks.
type standIns struct {
	classes map[versionedName]*machine.Table
}

type versionedName struct {
	name    string
	version int
}

// class returns the class for objects saved under a name, and whether that is
// its own. Any other keeps the name and the version, to be saved under them.
func (d *decoder) class(name string, version int) (class *machine.Table, installed bool, err error) {
	state := d.file.state
	if class = state.Class(d.L, name); class != nil {
		if class.GetString("__factory").IsNil() {
			return nil, false, fmt.Errorf("objects of the class %.100q cannot be loaded", name)
		}
		return class, true, nil
	}
	if name == "" {
		return nil, false, errors.New("corrupt: a class has no name")
	}
	if class = state.StandIn(d.L, name); class == nil {
		made := machine.Local(state.Host, func() *standIns { return &standIns{map[versionedName]*machine.Table{}} })
		key := versionedName{name, version}
		if class = made.classes[key]; class == nil {
			if err := d.Env().Allow(64, pairBytes); err != nil {
				return nil, false, err
			}
			class = state.Placeholder(d.L, name, nil)
			made.classes[key] = class
		}
	}
	if class.GetString("__typename").Is(machine.String(name)) {
		d.L.Unconfined(func() { class.SetString("__version", machine.Int(version)) })
	}
	return class, false, nil
}
