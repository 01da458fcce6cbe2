package serial

import (
	"github.com/wicklua/wick/vm/machine"
)

// In Torch7 writeObject and readObject are Lua, and call themselves for each
// value within. So a script that replaces either method sees every value.

// patch returns the script's own method of that name, or nil. Values that go
// between threads, and safe loads, are not the script's to see.
func (f *File) patch(L *machine.Thread, name string) *machine.Function {
	if f.safe || f.parcel != nil {
		return nil
	}
	if fn := f.method(L, f.state.Wrap(L, f).Value(), name); fn != nil && !fn.IsNative() {
		return fn
	}
	return nil
}

// writePatched has the script's writeObject write a value.
func (e *encoder) writePatched(name, value machine.Value) {
	args := []machine.Value{e.file.state.Wrap(e.L, e.file).Value(), value, machine.Nil}
	if !name.IsNil() {
		args[2] = name
	}
	if e.hook != nil {
		args = append(args, e.hook.Value())
	}
	e.L.CallFirst(e.patch.Value(), args...)
}

// read returns the next value, by way of the script's readObject if it has one.
func (d *decoder) read() (machine.Value, error) {
	if d.patch != nil {
		return d.L.CallFirst(d.patch.Value(), d.file.state.Wrap(d.L, d.file).Value()), nil
	}
	return d.readDirectly()
}

// Env returns the table that torch.getenv gives for the File.
func (f *File) Env(L *machine.Thread) *machine.Table {
	if f.env == nil {
		f.env = machine.NewTable(0, 0)
	}
	return f.env
}

// SetEnv replaces that table. Torch7 keeps its record of objects there, so
// with another table the File forgets those that it has written and read.
func (f *File) SetEnv(env *machine.Table) {
	if env == f.env {
		return
	}
	f.env, f.Unreferenced = env, env.GetString("force").Truth()
	if e := f.encoder; e != nil {
		e.seen, e.count, e.upvalues = map[any]int32{}, 0, nil
	}
	if d := f.decoder; d != nil {
		d.seen, d.upvalues = map[int32]decoded{}, nil
	}
}
