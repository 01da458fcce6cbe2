package torch

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

var (
	argumentSeed = flag.Uint64("seed", 1, "the seed of TestRandomArguments")
	callsPerForm = flag.Int("calls", 60, "how often TestRandomArguments calls each form")
)

// target is one form, and the Lua expression that finds its function. A star in
// that stands for an element type.
type target struct {
	path    string
	params  string
	reached bool
}

// watchTargets lists the forms of m, and has each note when it is reached and
// report a panic that is not a Lua error.
func watchTargets(m *sig.Module, crashed func(cause any)) (targets []*target) {
	watch := func(path string, forms *[]sig.Form) {
		*forms = slices.Clone(*forms)
		for i, f := range *forms {
			watched := &target{path: path, params: f.Params}
			targets = append(targets, watched)
			(*forms)[i].Body = func(c *sig.Call) error {
				defer func() {
					if cause := recover(); cause != nil {
						if _, isLua := cause.(*lua.ApiError); !isLua {
							crashed(cause)
						}
						panic(cause)
					}
				}()
				watched.reached = true
				return f.Body(c)
			}
		}
	}
	for i := range m.Funcs {
		watch("torch."+m.Funcs[i].Name, &m.Funcs[i].Forms)
	}
	for i := range m.Classes {
		class := &m.Classes[i]
		watch(class.Name, &class.New)
		for j := range class.Methods {
			forms := &class.Methods[j].Forms
			if class.Methods[j].MethodForms != nil {
				forms = &class.Methods[j].MethodForms
			}
			watch(class.Name+"."+class.Methods[j].Name, forms)
		}
		if class.Get != nil {
			targets = append(targets,
				&target{class.Name + ".__index__", "x:T|S key:any", true},
				&target{class.Name + ".__newindex__", "x:T|S key:any value:T|number", true})
		}
	}
	return targets
}

// inventor makes arguments that mostly suit a form. Those of one call share an
// element type and the length of most dimensions, so that many calls get past
// the checks.
type inventor struct {
	*rand.Rand
	L         *lua.LState
	typ       tensor.Type
	dim, side int
	made      []*tensor.Tensor
}

func oneOf[V any](in *inventor, choices ...V) V { return choices[in.IntN(len(choices))] }

func (in *inventor) rarely() bool { return in.IntN(12) == 0 }

func (in *inventor) arguments(params string) (args []lua.LValue) {
	in.dim, in.side, in.made = oneOf(in, 1, 2, 2, 2, 3, 5), oneOf(in, 1, 2, 3, 3, 4), nil
	for param := range strings.FieldsSeq(params) {
		_, kinds, _ := strings.Cut(strings.Trim(param, "[]"), ":")
		kinds, _, _ = strings.Cut(kinds, "=")
		switch kind := oneOf(in, strings.Split(kinds, "|")...); {
		case param[0] == '[' && in.IntN(3) == 0:
		case kind == "sizes" || kind == "...":
			for range in.IntN(4) {
				args = append(args, in.value("number"))
			}
		case in.IntN(40) == 0:
			args = append(args, in.value("any"))
		default:
			args = append(args, in.value(kind))
		}
	}
	if len(in.made) > 0 && in.rarely() {
		if s := oneOf(in, in.made...).Storage(); s != nil {
			_ = s.Resize(nil, in.IntN(s.Len()+1)) // shrinking cannot fail
		}
	}
	return args
}

func (in *inventor) value(kind string) lua.LValue {
	switch kind {
	case "any":
		return in.value(oneOf(in, "nil", "number", "number", "bool", "string", "table", "table", "function", "T", "S", "ByteTensor", "LongStorage"))
	case "number", "int", "index":
		return lua.LNumber(in.number())
	case "bool":
		return lua.LBool(in.IntN(2) == 0)
	case "string":
		return lua.LString(oneOf(in, "", "2", "name", "a.b", "%", "*l", "r", "rw", "ascii", "torch.FloatTensor", "torch.DoubleTensor"))
	case "function":
		return in.L.GetGlobal("callbacks").(*lua.LTable).RawGetInt(1 + in.IntN(3))
	case "table", "{T}":
		list := in.L.NewTable()
		for range in.IntN(4) {
			list.Append(in.value(map[string]string{"table": oneOf(in, "number", "number", "number", "table", "nil"), "{T}": "T"}[kind]))
		}
		return list
	case "nil":
		return lua.LNil
	}
	if kind[0] == '\'' {
		return lua.LString(strings.Trim(kind, "'"))
	}
	if strings.Contains(kind, ".") {
		maker := in.L.GetField(in.L.GetGlobal("makers"), kind)
		if maker == lua.LNil {
			return lua.LNil
		}
		in.L.Push(maker)
		in.L.Call(0, 1)
		defer in.L.Pop(1)
		return in.L.Get(-1)
	}
	return in.array(kind)
}

func (in *inventor) number() float64 {
	if in.rarely() {
		return oneOf(in, math.NaN(), math.Inf(1), math.Inf(-1), 1<<31, 1<<32, 1<<53, 1<<62, -1<<63, 1e300, 64, 1e-300)
	}
	return oneOf(in, 1, 1, 1, 2, 2, float64(in.side), float64(in.dim), 0, -1, -2, 0.5)
}

// array makes a tensor or a storage of a kind such as T(2) or LongStorage.
func (in *inventor) array(kind string) lua.LValue {
	typ, dim := in.typ, in.dim
	for t := range tensor.NumTypes {
		if strings.HasPrefix(kind, t.String()) {
			typ, dim = t, oneOf(in, 1, dim)
		}
	}
	if _, digits, ok := strings.Cut(strings.TrimSuffix(kind, ")"), "("); ok {
		dim, _ = strconv.Atoi(digits)
	}
	x := in.tensor(typ, dim)
	in.made = append(in.made, x)
	if (kind == "S" || strings.HasSuffix(kind, "Storage")) && x.Storage() != nil {
		return luat.Of(in.L).Wrap(in.L, x.Storage())
	}
	return luat.Of(in.L).Wrap(in.L, x)
}

// tensor may return an earlier one, or a view that overlaps it or itself.
func (in *inventor) tensor(typ tensor.Type, dim int) *tensor.Tensor {
	x := tensor.Empty(typ)
	var storage *tensor.Storage
	if len(in.made) > 0 && in.IntN(5) == 0 {
		if earlier := oneOf(in, in.made...); earlier.Type() == typ && in.IntN(2) == 0 {
			return earlier
		} else if earlier.Type() == typ {
			storage = earlier.Storage()
		}
	}
	if in.rarely() {
		return x
	}
	sizes, strides := make([]int, dim), make([]int, dim)
	for d := range sizes {
		if sizes[d], strides[d] = in.side, -1; in.rarely() {
			sizes[d] = oneOf(in, 1, 2, 9)
		}
		if in.IntN(4) == 0 {
			strides[d] = in.IntN(7)
		}
	}
	if err := x.SetStorage(nil, storage, in.IntN(2), sizes, strides); err != nil {
		panic(err)
	}
	wild := in.rarely()
	for i := range x.Storage().Len() {
		v := float64(1 + in.IntN(in.side))
		if wild {
			v = in.number()
		} else if typ == tensor.Byte {
			v = float64(in.IntN(2))
		}
		_ = x.Storage().SetAt(i, tensor.Number(v)) // i is in range
	}
	return x
}

const fixtures = `
	require 'torch'
	callbacks = {function(v) return v end, function() return {} end, function() error('thrown') end}
	local function file() return torch.MemoryFile(torch.CharStorage():string('1 2 x\n\0'), 'rw') end
	makers = {['torch.Generator'] = torch.Generator, ['torch.Timer'] = torch.Timer, ['torch.File'] = file, ['torch.MemoryFile'] = file}`

// TestRandomArguments wants every call to return, or to raise a Lua error.
func TestRandomArguments(t *testing.T) {
	var crash any
	declared := declare()
	targets := watchTargets(&declared, func(cause any) { crash = cause })
	options := vm.Options{
		Modules: []vm.Module{declared.Build()}, Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard,
		Deny: host.Files | host.Processes | host.Environment, MaxAlloc: 1 << 20,
	}
	var m *vm.VM
	for i, target := range targets {
		// A few VMs serve, since some calls redefine classes or settings.
		if i == 0 || strings.Contains(targets[i-1].params, "name:string") {
			m = startWith(t, options, fixtures)
		}
		in := &inventor{Rand: rand.New(rand.NewPCG(*argumentSeed, uint64(i)))}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // only a hang takes so long
		err := m.Do(ctx, func(L *lua.LState) error {
			for range *callsPerForm {
				in.L, in.typ = L, oneOf(in, tensor.Double, tensor.Float, tensor.Type(in.IntN(int(tensor.NumTypes))))
				var function lua.LValue = L.G.Global
				for name := range strings.SplitSeq(strings.Replace(target.path, "*", in.typ.String(), 1), ".") {
					function = L.GetField(function, name)
				}
				args := in.arguments(target.params)
				call := describe(args)
				L.Push(function)
				for _, arg := range args {
					L.Push(arg)
				}
				err := host.Try(L, len(args), 0)
				if crash != nil || ctx.Err() != nil || err != nil && strings.Contains(err.Error(), "runtime error") {
					return errors.Join(fmt.Errorf("(%s): %v", call, crash), err)
				}
			}
			return nil
		})
		cancel()
		if crash = nil; err != nil {
			t.Errorf("%s%v", target.path, err)
		}
	}
	missed := slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return t.reached })
	for _, m := range missed {
		t.Log("not reached:", m.path, m.params)
	}
	if len(missed) > len(targets)/10 {
		t.Errorf("%d of %d forms were never reached", len(missed), len(targets))
	}
}

func describe(args []lua.LValue) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg.String()
		if x, ok := luat.Unwrap[*tensor.Tensor](arg); ok {
			words[i] = fmt.Sprint(x.Type(), x.Sizes(), x.Strides(), x.Check())
		}
	}
	return strings.Join(words, ", ")
}
