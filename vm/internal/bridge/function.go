package bridge

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/border"
	"github.com/wicklua/wick/vm/machine"
)

var (
	contextType = reflect.TypeFor[context.Context]()
	stateType   = reflect.TypeFor[*lua.LState]()
	errorType   = reflect.TypeFor[error]()
)

// results returns how many results a func has, apart from a trailing error.
func results(t reflect.Type) (count int, fallible bool) {
	if n := t.NumOut(); n > 0 && t.Out(n-1) == errorType {
		return n - 1, true
	}
	return t.NumOut(), false
}

type methodKey struct {
	receiver reflect.Type
	index    int
}

func (b *bridge) method(key methodKey) *machine.Function {
	if b.methods[key] == nil {
		method := key.receiver.Method(key.index)
		call := b.function(method.Func, method.Name)
		b.methods[key] = machine.NewFunction(func(L *machine.Thread) int {
			if _, ok := fit(held(L.Get(1)), key.receiver); !ok && b.runtime.NamedOf(L.Get(1)) == nil {
				L.Errorf("calling '%s' on bad self (%s expected, got %s): call methods with a colon",
					calledName(L, method.Name), key.receiver, typeName(L.Get(1)))
			}
			return call(L)
		})
	}
	return b.methods[key]
}

// function returns a Go func as a Lua function.
func (b *bridge) function(fn reflect.Value, name string) machine.Native {
	t := fn.Type()
	count, fallible := results(t)
	usesState := slices.Contains(slices.Collect(t.Ins()), stateType)
	return func(L *machine.Thread) int {
		in, n := make([]reflect.Value, 0, t.NumIn()), 1
		d := decoder{L: L}
		for i := range t.NumIn() {
			switch parameter := t.In(i); {
			case parameter == contextType:
				in = append(in, reflect.ValueOf(b.runtime.Context()))
			case parameter == stateType:
				in = append(in, reflect.ValueOf(border.Of(b.runtime).State()))
			case t.IsVariadic() && i == t.NumIn()-1:
				for ; n <= L.Top(); n++ {
					in = append(in, d.argument(n, parameter.Elem(), name))
				}
			default:
				in = append(in, d.argument(n, parameter, name))
				n++
			}
		}
		var out []reflect.Value
		if usesState {
			border.Of(b.runtime).Do(L, func(*lua.LState) { out = fn.Call(in) })
		} else {
			out = fn.Call(in)
		}
		for _, writeBack := range d.writeBacks {
			L.Check(writeBack())
		}
		if fallible && !out[count].IsNil() {
			L.Raise(out[count].Interface().(error))
		}
		L.Check(b.runtime.Interrupted())
		for _, result := range out[:count] {
			L.Push(b.toLua(L, result))
		}
		return count
	}
}

// argument decodes the running function's nth argument, or raises an error.
func (d *decoder) argument(n int, t reflect.Type, name string) reflect.Value {
	L, v := d.L, reflect.New(t).Elem()
	d.tables = nil // No two arguments share a copy.
	if err := d.value(L.Get(n), v); err != nil {
		if frame, ok := L.Level(0); ok && frame.Site().Name().Kind == "method" {
			n--
		}
		L.Errorf("bad argument #%d to '%s' (%w)", n, calledName(L, name), err)
	}
	return v
}

// calledName returns the running function's name as the script spelt it.
func calledName(L *machine.Thread, fallback string) string {
	frame, _ := L.Level(0)
	return cmp.Or(frame.Site().Name().Name, fallback, "?")
}

// callback returns a Go func of type t that calls a Lua value.
func callback(r *machine.Runtime, fn machine.Value, t reflect.Type) reflect.Value {
	count, fallible := results(t)
	leased := r.Lease()
	r.Track(&fn)
	return reflect.MakeFunc(t, func(in []reflect.Value) []reflect.Value {
		ctx := r.Context()
		if len(in) > 0 && t.In(0) == contextType {
			ctx, in = in[0].Interface().(context.Context), in[1:]
		}
		out := make([]reflect.Value, t.NumOut())
		for i := range out {
			out[i] = reflect.New(t.Out(i)).Elem()
		}
		err := machine.ErrClosed
		if leased() {
			err = r.Do(ctx, func(L *machine.Thread) error {
				L.Push(fn)
				pushArguments(L, in, t.IsVariadic())
				L.Call(L.Top()-1, machine.MultRet)
				return takeResults(L, out[:count], fallible)
			})
		}
		if err != nil && !fallible {
			panic(err)
		} else if err != nil {
			out[count].Set(reflect.ValueOf(err))
		}
		return out
	})
}

// takeResults decodes what a function has returned. If there is an error to put it
// in, it raises a failure that was returned: a message after nil or false, as Lua's
// own functions give it, or a Go error after the results.
func takeResults(L *machine.Thread, out []reflect.Value, fallible bool) error {
	if fallible {
		failed, last := !L.Get(1).Truth(), L.Get(len(out)+1)
		if _, isError := last.Object().(error); isError {
			fail(L, last)
		} else if message := L.Get(max(len(out), 1) + 1); failed && message.Truth() {
			fail(L, message)
		}
	}
	for i := range out {
		if err := decodeInto(L, L.Get(i+1), out[i]); err != nil {
			// With several results, nil and a message are a failure only if they cannot be results.
			if fallible && !L.Get(1).Truth() && L.Get(2).Truth() {
				fail(L, L.Get(2))
			}
			return fmt.Errorf("bad result #%d (%w)", i+1, err)
		}
	}
	return nil
}

func fail(L *machine.Thread, value machine.Value) {
	if err, ok := value.Object().(error); ok {
		L.Raise(machine.Bare(err))
	}
	L.Throw(value, 0)
}

func pushArguments(L *machine.Thread, in []reflect.Value, variadic bool) {
	b := of(L)
	for i, v := range in {
		if !variadic || i < len(in)-1 {
			if v.Kind() == reflect.Pointer {
				v = reflect.ValueOf(L.Admit(v.Interface()))
			}
			L.Push(b.toLua(L, v))
			continue
		}
		for _, each := range v.Seq2() {
			L.Push(b.toLua(L, each))
		}
	}
}
