package serial

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/luacall"
)

// In Torch7 writeObject and readObject are Lua, and call themselves for each
// value within. So a script that replaces either method sees every value.

// patch returns the script's own method of that name, or nil. Values that go
// between threads, and safe loads, are not the script's to see.
func (f *File) patch(L *lua.LState, name string) *lua.LFunction {
	if f.safe || f.parcel != nil {
		return nil
	}
	if fn := f.method(L, f.state.Wrap(L, f), name); fn != nil && !fn.IsG {
		return fn
	}
	return nil
}

// writePatched has the script's writeObject write a value.
func (e *encoder) writePatched(name, value lua.LValue) {
	args := []lua.LValue{e.file.state.Wrap(e.L, e.file), value, lua.LNil}
	if name != nil {
		args[2] = name
	}
	if e.hook != nil {
		args = append(args, e.hook)
	}
	luacall.First(e.L, e.patch, args...)
}

// read returns the next value, by way of the script's readObject if it has one.
func (d *decoder) read() (lua.LValue, error) {
	if d.patch != nil {
		return luacall.First(d.L, d.patch, d.file.state.Wrap(d.L, d.file)), nil
	}
	return d.readDirectly()
}

// Env returns the table that torch.getenv gives for the File.
func (f *File) Env(L *lua.LState) *lua.LTable {
	if f.env == nil {
		f.env = L.NewTable()
	}
	return f.env
}

// SetEnv replaces that table. Torch7 keeps its record of objects there, so
// with another table the File forgets those that it has written and read.
func (f *File) SetEnv(env *lua.LTable) {
	if env == f.env {
		return
	}
	f.env, f.Unreferenced = env, lua.LVAsBool(env.RawGetString("force"))
	if e := f.encoder; e != nil {
		e.seen, e.count, e.upvalues = map[any]int32{}, 0, nil
	}
	if d := f.decoder; d != nil {
		d.seen, d.upvalues = map[int32]decoded{}, nil
	}
}
