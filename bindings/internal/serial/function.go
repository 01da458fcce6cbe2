package serial

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/vm/machine"
)

// A function is saved as its code and a list of {name=, id=, value=}, one for
// each upvalue. Closures that share a variable give it the same id.

func (e *encoder) writeFunction(fn *machine.Function) error {
	if foreign := foreignIn(fn); foreign != nil {
		if err := e.WriteString(foreign.code); err != nil {
			return err
		}
		return e.write(foreign.upvalues.Value())
	}
	code, err := e.codeOf(fn)
	if err == nil {
		err = e.WriteString(code)
	}
	if err != nil {
		return err
	}
	return e.once(t7.TagTable, nil, func() error {
		err := e.WriteLength(len(fn.Upvalues()))
		for i := 0; i < len(fn.Upvalues()) && err == nil; i++ {
			if err = e.writeAs(nil, machine.Int(i+1)); err == nil {
				err = e.once(t7.TagTable, nil, func() error { return e.writeUpvalue(fn, i) })
			}
		}
		return err
	})
}

// attachedFunction is code on its way to another thread, where it has the rights that it had here.
type attachedFunction struct {
	proto     *machine.Proto
	untrusted bool
}

func (e *encoder) codeOf(fn *machine.Function) (string, error) {
	if e.file.parcel != nil {
		code := attachedFunction{fn.Proto(), fn.IsUntrusted() || e.L.Runtime().Confined()}
		return attachedCode + strconv.Itoa(e.file.parcel.attach(code)), nil
	}
	e.vouch(fn)
	code, err := fn.Dump()
	return string(code), err
}

func (e *encoder) writeUpvalue(fn *machine.Function, i int) error {
	upvalue, name := fn.Upvalues()[i], fn.UpvalueName(i)
	if e.upvalues == nil {
		e.upvalues = map[*machine.Cell]int{}
	}
	if e.upvalues[upvalue] == 0 {
		e.upvalues[upvalue] = len(e.upvalues) + 1
	}
	value := upvalue.Get()
	fields := []machine.Value{machine.String("name"), machine.String(name), machine.String("id"), machine.Int(e.upvalues[upvalue])}
	if !value.IsNil() {
		fields = append(fields, machine.String("value"))
	}
	err := e.WriteLength((len(fields) + 1) / 2)
	for i := 0; i < len(fields) && err == nil; i++ {
		err = e.writeAs(nil, fields[i])
	}
	if err != nil || len(fields)%2 == 0 {
		return err
	}
	return e.writeAt(machine.String(name), value)
}

func (d *decoder) readFunction(head t7.Head) (*machine.Function, error) {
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
	d.remember(head, decoded{value: fn.Value()})
	upvalues, err := d.readTableValue("upvalues")
	if err != nil {
		return nil, err
	}
	if foreign := foreignIn(fn); foreign != nil {
		foreign.upvalues = upvalues
		return fn, nil
	}
	for i := range fn.Upvalues() {
		value := upvalues.GetInt(i + 1)
		if record, ok := value.AsTable(); ok && head.Tag == t7.TagFunction {
			fn.Upvalues()[i], value = d.join(record.GetString("id"), fn.Upvalues()[i]), record.GetString("value")
		}
		fn.Upvalues()[i].Set(value)
	}
	return fn, nil
}

// join returns the variable that has an id, which is fresh if none had it.
func (d *decoder) join(id machine.Value, fresh *machine.Cell) *machine.Cell {
	if id.IsNil() {
		return fresh
	}
	if d.upvalues == nil {
		d.upvalues = map[any]*machine.Cell{}
	}
	if earlier := d.upvalues[id.Comparable()]; earlier != nil {
		return earlier
	}
	d.upvalues[id.Comparable()] = fresh
	return fresh
}

// functionOf returns a function with fresh upvalues, or a placeholder.
func (d *decoder) functionOf(tag t7.Tag, code string) *machine.Function {
	if number, ok := strings.CutPrefix(code, attachedCode); ok && d.file.parcel != nil {
		i, _ := strconv.Atoi(number)
		if code, ok := d.file.parcel.attachment(i).(attachedFunction); ok {
			fn := d.L.Instantiate(code.proto)
			if code.untrusted {
				fn.Distrust()
			}
			return fn
		}
	}
	var reason error
	switch {
	case d.file.inert:
		reason = errors.New("it was loaded as inert")
	case strings.HasPrefix(code, "\x1bLua"):
		reason = errors.New("it is the bytecode of another Lua, which wick cannot run")
	default:
		fn, err := d.L.Undump(code)
		if err == nil {
			d.hold(fn)
			return fn
		}
		reason = err
	}
	origin := "a saved function"
	if d.file.Name != "" {
		origin = "a function from " + d.file.Name
	}
	return placeholder(&foreign{tag: tag, code: code, upvalues: machine.NewTable(0, 0)},
		fmt.Errorf("cannot call %s: %w", origin, reason))
}

// foreign is a function that cannot run here, kept so that it saves as it came.
type foreign struct {
	tag      t7.Tag
	code     string
	upvalues *machine.Table
}

// placeholder returns a function that raises err, and carries kept.
func placeholder(kept *foreign, err error) *machine.Function {
	return machine.Builtin{Data: kept, Call: func(L *machine.Thread) int {
		L.Raise(err)
		return 0
	}}.Function()
}

// foreignIn returns what a placeholder carries, and nil for any other function.
func foreignIn(fn *machine.Function) *foreign {
	if !fn.IsNative() {
		return nil
	}
	kept, _ := fn.Builtin().Data.(*foreign)
	return kept
}
