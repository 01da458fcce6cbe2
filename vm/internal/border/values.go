package border

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/machine"
)

// coroutine is one of the machine's, which is no LState.
type coroutine struct{ thread *machine.Thread }

func (c coroutine) Type() lua.LValueType { return lua.LTThread }
func (c coroutine) String() string       { return c.thread.Value().String() }

// wide is an integer that no LNumber holds. gopher-lua takes whatever calls
// itself a number for an LNumber, so this does not.
type wide struct {
	magnitude uint64
	negative  bool
}

func (w wide) Type() lua.LValueType { return lua.LTUserData }
func (w wide) String() string       { return w.value().String() }

func (w wide) value() machine.Value {
	if w.negative {
		return machine.Integer(int64(-w.magnitude))
	}
	return machine.Unsigned(w.magnitude)
}

// Out returns a value as gopher-lua has it. A table crosses.
func (b *Border) Out(v machine.Value) lua.LValue {
	switch v.Kind() {
	case machine.BoolKind:
		return lua.LBool(v.Truth())
	case machine.NumberKind:
		return lua.LNumber(v.Float())
	case machine.WideKind:
		magnitude, positive := v.AsUint64()
		return wide{magnitude, !positive}
	case machine.StringKind:
		return lua.LString(v.Text())
	case machine.TableKind:
		return b.outTable(v.Table())
	case machine.FunctionKind:
		return b.outFunction(v.Function())
	case machine.UserdataKind:
		return b.outUserdata(v.Userdata())
	case machine.ThreadKind:
		return coroutine{v.Thread()}
	}
	return lua.LNil
}

// In returns one of gopher-lua's values as the machine has it.
func (b *Border) In(value lua.LValue) machine.Value {
	switch v := value.(type) {
	case nil, *lua.LNilType:
		return machine.Nil
	case lua.LBool:
		return machine.Bool(bool(v))
	case lua.LNumber:
		return machine.Number(float64(v))
	case lua.LString:
		return machine.String(string(v))
	case *lua.LTable:
		return b.inTable(v).Value()
	case *lua.LFunction:
		return b.inFunction(v).Value()
	case *lua.LUserData:
		return b.inUserdata(v).Value()
	case coroutine:
		return v.thread.Value()
	case wide:
		return v.value()
	}
	// A channel, or a type of the application's own, passes through Lua as it is.
	opaque := machine.NewUserdata(value, nil)
	opaque.SetTwin(value)
	return opaque.Value()
}

func (b *Border) outUserdata(u *machine.Userdata) lua.LValue {
	if twin, ok := u.Twin().(lua.LValue); ok {
		return twin
	}
	twin := &struct {
		lua.LUserData
		original *machine.Userdata
	}{lua.LUserData{Value: u.Object, Env: b.state.G.Global, Metatable: b.outMetatable(u.Metatable())}, u}
	u.SetTwin(&twin.LUserData)
	b.userdata.add(addressOf(&twin.LUserData), u)
	return &twin.LUserData
}

// inUserdata reads the fields each time, since Go may have set them.
func (b *Border) inUserdata(twin *lua.LUserData) *machine.Userdata {
	if twin == nil {
		return nil
	}
	u := b.userdata.find(addressOf(twin))
	if u == nil {
		u = b.userdata.add(addressOf(twin), new(machine.Userdata))
		u.SetTwin(twin)
	}
	u.Object = twin.Value
	u.SetMetatable(b.In(twin.Metatable).Table())
	return u
}

// outFunction returns a Go function that calls f, and carries it as its upvalue.
func (b *Border) outFunction(f *machine.Function) *lua.LFunction {
	if builtin := f.Builtin(); builtin != nil {
		if original, ok := builtin.Data.(*lua.LFunction); ok {
			return original
		}
	}
	if wrapper := b.wrappers.find(f.Value().Address()); wrapper != nil {
		return wrapper
	}
	b.runtime.Track(f) // Go code may come to be all that holds it.
	call := b.fromGo(func(t *machine.Thread, nargs int) {
		t.Insert(f.Value(), t.Top()-nargs+1)
		t.Call(nargs, machine.MultRet)
	})
	return b.wrappers.add(f.Value().Address(), b.state.NewClosure(call, &lua.LUserData{Value: f, Metatable: lua.LNil}))
}

func (b *Border) inFunction(fn *lua.LFunction) *machine.Function {
	if fn == nil {
		return nil
	}
	if fn.IsG && len(fn.Upvalues) == 1 && fn.Upvalues[0] != nil {
		if carrier, ok := fn.Upvalues[0].Value().(*lua.LUserData); ok {
			if f, ok := carrier.Value.(*machine.Function); ok {
				return f
			}
		}
	}
	if f := b.natives.find(addressOf(fn)); f != nil {
		return f
	}
	call := func(t *machine.Thread) int { return b.call(t, fn) }
	return b.natives.add(addressOf(fn), machine.Builtin{Call: call, Data: fn}.Function())
}
