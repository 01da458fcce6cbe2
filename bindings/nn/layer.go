package nn

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/host"
)

// layer is one call from Lua to a loop. Its first argument is the layer, whose
// fields hold the settings and tensors under Torch7's names, and the others are
// those of the pass: input, gradOutput or target, and scale.
//
// Scripts may put anything in a field, so every accessor checks what it finds,
// and raises an error if that does not suit.
type layer struct {
	*luat.State
	L      *lua.LState
	fields *lua.LTable
}

// The stack positions of a pass's arguments.
const (
	inputArg = 2 + iota
	secondArg
	scaleArg
)

func (l layer) failf(format string, args ...any) { host.Raise(l.L, fmt.Errorf(format, args...)) }

func (l layer) check(err error) {
	if err != nil {
		host.Raise(l.L, err)
	}
}

func (l layer) field(name string) lua.LValue { return l.L.GetField(l.fields, name) }

func (l layer) flag(name string) bool { return lua.LVAsBool(l.field(name)) }

func (l layer) asNumber(name string, v lua.LValue) float64 {
	n, ok := v.(lua.LNumber)
	if !ok {
		l.failf("%s must be a number, not %s", name, l.Type(v))
	}
	return float64(n)
}

func (l layer) number(name string) float64 { return l.asNumber(name, l.field(name)) }

func (l layer) numberOr(name string, otherwise float64) float64 {
	if v := l.field(name); v != lua.LNil {
		return l.asNumber(name, v)
	}
	return otherwise
}

func (l layer) integer(name string) int { return sig.Truncate(l.number(name)) }

func (l layer) integerOr(name string, otherwise float64) int {
	return sig.Truncate(l.numberOr(name, otherwise))
}

func (l layer) asTensor(name string, v lua.LValue) *tensor.Tensor {
	t, ok := luat.Unwrap[*tensor.Tensor](v)
	if !ok {
		l.failf("%s must be a tensor, not %s", name, l.Type(v))
	}
	return t
}

func (l layer) tensor(name string) *tensor.Tensor { return l.asTensor(name, l.field(name)) }

// optional returns the tensor in a field, or nil if the field is unset.
func (l layer) optional(name string) *tensor.Tensor {
	if v := l.field(name); lua.LVAsBool(v) {
		return l.asTensor(name, v)
	}
	return nil
}

// buffer returns the tensor in a field that only the loops write. It makes one
// where there is none of that type, as after a cast of the whole layer.
func (l layer) buffer(name string, typ tensor.Type) *tensor.Tensor {
	t, ok := luat.Unwrap[*tensor.Tensor](l.field(name))
	if !ok || t.Type() != typ {
		t = tensor.Empty(typ)
		l.fields.RawSetString(name, l.Wrap(l.L, t))
	}
	return t
}

// result returns the tensor in the field output or gradInput, and makes it what
// the call returns. It must have the type of model.
func (l layer) result(name string, model *tensor.Tensor) *tensor.Tensor {
	t := l.optional(name)
	if t == nil {
		t = l.buffer(name, model.Type())
	} else if t.Type() != model.Type() {
		l.failf("input is a %s, but the layer works on %s: cast one of them", model.TypeName(), t.TypeName())
	}
	l.L.Push(l.field(name))
	return t
}

func (l layer) input() *tensor.Tensor { return l.asTensor("input", l.L.Get(inputArg)) }

func (l layer) gradOutput() *tensor.Tensor { return l.asTensor("gradOutput", l.L.Get(secondArg)) }

func (l layer) output() *tensor.Tensor { return l.result("output", l.input()) }

func (l layer) gradInput() *tensor.Tensor { return l.result("gradInput", l.input()) }

func (l layer) scale() float64 {
	if v := l.L.Get(scaleArg); lua.LVAsBool(v) {
		return l.asNumber("scale", v)
	}
	return 1
}

// converted returns an argument, which may be one number, as a tensor of the given type.
func (l layer) converted(name string, arg int, typ tensor.Type) *tensor.Tensor {
	var t *tensor.Tensor
	if n, ok := l.L.Get(arg).(lua.LNumber); ok {
		t = tensor.From([]float64{float64(n)})
	} else {
		t = l.asTensor(name, l.L.Get(arg))
	}
	if t.Type() == typ {
		return t
	}
	t, err := tensor.Convert(l.Env, t, typ)
	l.check(err)
	return t
}

// newLoops returns the table through which the Lua half calls the loops.
func newLoops(L *lua.LState, state *luat.State) *lua.LTable {
	table := L.NewTable()
	for name, loop := range loops() {
		table.RawSetString(name, L.NewFunction(func(L *lua.LState) int {
			args := max(L.GetTop(), scaleArg)
			L.SetTop(args)
			l := layer{State: state, L: L, fields: L.CheckTable(1)}
			l.check(loop(l))
			return L.GetTop() - args
		}))
	}
	return table
}
