package serial

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/vm/host"
)

// A function is saved as its code and a list of {name=, id=, value=}, one for
// each upvalue. Closures that share a variable give it the same id.

func (e *encoder) writeFunction(fn *lua.LFunction) error {
	if foreign := foreignIn(fn); foreign != nil {
		if err := e.WriteString(foreign.code); err != nil {
			return err
		}
		return e.write(foreign.upvalues)
	}
	code, err := e.codeOf(fn)
	if err == nil {
		err = e.WriteString(code)
	}
	if err != nil {
		return err
	}
	return e.once(t7.TagTable, nil, func() error {
		err := e.WriteLength(len(fn.Upvalues))
		for i := 0; i < len(fn.Upvalues) && err == nil; i++ {
			if err = e.writeAs(nil, lua.LNumber(i+1)); err == nil {
				err = e.once(t7.TagTable, nil, func() error { return e.writeUpvalue(fn, i) })
			}
		}
		return err
	})
}

func (e *encoder) codeOf(fn *lua.LFunction) (string, error) {
	if e.file.parcel != nil {
		return attachedCode + strconv.Itoa(e.file.parcel.attach(fn.Proto)), nil
	}
	code, err := host.Dump(fn)
	return string(code), err
}

func (e *encoder) writeUpvalue(fn *lua.LFunction, i int) error {
	upvalue, name := fn.Upvalues[i], lua.LString(fn.Proto.DbgUpvalues[i])
	if e.upvalues == nil {
		e.upvalues = map[*lua.Upvalue]int{}
	}
	if e.upvalues[upvalue] == 0 {
		e.upvalues[upvalue] = len(e.upvalues) + 1
	}
	value := upvalue.Value()
	fields := []lua.LValue{lua.LString("name"), name, lua.LString("id"), lua.LNumber(e.upvalues[upvalue])}
	if value != nil && value != lua.LNil {
		fields = append(fields, lua.LString("value"))
	}
	err := e.WriteLength((len(fields) + 1) / 2)
	for i := 0; i < len(fields) && err == nil; i++ {
		err = e.writeAs(nil, fields[i])
	}
	if err != nil || len(fields)%2 == 0 {
		return err
	}
	return e.writeAt(name, value)
}

func (d *decoder) readFunction(head t7.Head) (*lua.LFunction, error) {
	if d.file.safe && !d.file.inert {
		return nil, errors.New("the data holds a function, which a safe load refuses")
	}
	code, err := d.ReadString()
	if err == nil {
		err = d.Env().Allow(1, tableBytes)
	}
	if err != nil {
		return nil, err
	}
	fn := d.functionOf(head.Tag, code)
	d.remember(head, decoded{value: fn})
	upvalues, err := d.readTableValue("upvalues")
	if err != nil {
		return nil, err
	}
	if foreign := foreignIn(fn); foreign != nil {
		foreign.upvalues = upvalues
		return fn, nil
	}
	for i := range fn.Upvalues {
		value := upvalues.RawGetInt(i + 1)
		if record, ok := value.(*lua.LTable); ok && head.Tag == t7.TagFunction {
			fn.Upvalues[i], value = d.join(record.RawGetString("id"), fn.Upvalues[i]), record.RawGetString("value")
		}
		fn.Upvalues[i].SetValue(value)
	}
	return fn, nil
}

// join returns the variable that has an id, which is fresh if none had it.
func (d *decoder) join(id lua.LValue, fresh *lua.Upvalue) *lua.Upvalue {
	if id == lua.LNil {
		return fresh
	}
	if d.upvalues == nil {
		d.upvalues = map[lua.LValue]*lua.Upvalue{}
	}
	if earlier := d.upvalues[id]; earlier != nil {
		return earlier
	}
	d.upvalues[id] = fresh
	return fresh
}

// functionOf returns a function with fresh upvalues, or a placeholder.
func (d *decoder) functionOf(tag t7.Tag, code string) *lua.LFunction {
	if number, ok := strings.CutPrefix(code, attachedCode); ok && d.file.parcel != nil {
		i, _ := strconv.Atoi(number)
		if proto, ok := d.file.parcel.attachment(i).(*lua.FunctionProto); ok {
			return host.Instantiate(d.L, proto)
		}
	}
	var reason error
	switch {
	case d.file.inert:
		reason = errors.New("it was loaded as inert")
	case strings.HasPrefix(code, "\x1bLJ"):
		reason = errors.New("it is LuaJIT bytecode, which wick cannot run")
	case strings.HasPrefix(code, "\x1bLua"):
		reason = errors.New("it is the bytecode of another Lua, which wick cannot run")
	default:
		fn, err := host.Undump(d.L, []byte(code))
		if err == nil {
			return fn
		}
		reason = err
	}
	origin := "a saved function"
	if d.file.Name != "" {
		origin = "a function from " + d.file.Name
	}
	return placeholder(d.L, &foreign{tag: tag, code: code, upvalues: d.L.CreateTable(0, 0)},
		fmt.Errorf("cannot call %s: %w", origin, reason))
}

// foreign is a function that cannot run here, kept so that it saves as it came.
type foreign struct {
	tag      t7.Tag
	code     string
	upvalues *lua.LTable
}

// placeholder returns a function that raises err, and carries kept as its upvalue.
func placeholder(L *lua.LState, kept *foreign, err error) *lua.LFunction {
	return L.NewClosure(func(L *lua.LState) int {
		host.Raise(L, err)
		return 0
	}, &lua.LUserData{Value: kept, Env: L.G.Global, Metatable: lua.LNil})
}

// foreignIn returns what a placeholder carries, and nil for any other function.
func foreignIn(fn *lua.LFunction) *foreign {
	if !fn.IsG || len(fn.Upvalues) != 1 {
		return nil
	}
	carrier, ok := fn.Upvalues[0].Value().(*lua.LUserData)
	if !ok {
		return nil
	}
	kept, _ := carrier.Value.(*foreign)
	return kept
}
