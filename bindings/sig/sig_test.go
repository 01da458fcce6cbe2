package sig_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// echo returns a form whose result is its label and what each parameter became.
func echo(label, params string) sig.Form {
	return sig.Form{Params: params, Body: func(c *sig.Call) error {
		words := []string{label}
		for i, param := range strings.Fields(params) {
			switch {
			case strings.HasSuffix(param, ":sizes"):
				words = append(words, fmt.Sprint(c.Sizes()))
			case strings.HasSuffix(param, ":..."):
				words = append(words, fmt.Sprint(c.Rest()))
			case strings.Contains(param, ":index"):
				words = append(words, fmt.Sprint(c.Int(i)))
			case c.Tensor(i) != nil:
				words = append(words, fmt.Sprint(c.Tensor(i).Type(), c.Tensor(i).Len()))
			default:
				words = append(words, c.Value(i).String())
			}
		}
		return c.ReturnString(strings.Join(words, ", "))
	}}
}

func evaluate(t *testing.T, f sig.Func, source string) (string, error) {
	t.Helper()
	f.Name = "f"
	module := sig.Module{Name: "m", Funcs: []sig.Func{f}}.Build()
	m, err := vm.New(vm.Options{Modules: []vm.Module{torch.Module(), module}})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	results, err := m.Eval(t.Context(), "require 'torch'; local f, F, D = require('m').f, torch.FloatTensor, torch.DoubleTensor\n"+
		"local result = "+source+"\nreturn result")
	if err != nil {
		return "", err
	}
	return fmt.Sprint(results[0]), nil
}

func TestDispatch(t *testing.T) {
	for _, c := range []struct {
		forms      []string
		call, want string
	}{
		{[]string{"a:number", "a:string"}, "f('1')", "2, 1"},
		{[]string{"a:number"}, "f('0x10') and 'coerced'", "coerced"},
		{[]string{"a:any", "a:number"}, "f(1)", "1, 1"},
		{[]string{"[a:number=7] [b:number=8]"}, "f(1)", "1, 1, 8"},
		{[]string{"[a:number=7] [b:number=8]"}, "f(nil, 1)", "1, 7, 1"},
		{[]string{"a:number [b:number=a]"}, "f(3)", "1, 3, 3"},
		{[]string{"a:number"}, "f(1, 'surplus')", "1, 1"},
		{[]string{"d:index"}, "f(1)", "1, 0"},
		{[]string{"[u:'U'|'L'='L']"}, "f()", "1, L"},
		{[]string{"[*r:T] x:T"}, "f(F(3))", "1, Float 0, Float 3"},
		{[]string{"[*r:T] [*i:LongTensor] x:T"}, "f(F(2), F(3))", "1, Float 2, Long 0, Float 3"},
		{[]string{"x:T(2)", "x:T"}, "f(D(4))", "2, Double 4"},
		{[]string{"x:T y:T", "x:T y:Tensor"}, "f(F(1), D(1))", "2, Float 1, Double 1"},
		{[]string{"[*r:T] s:sizes"}, "f(2, 3)", "1, Double 0, [2 3]"},
		{[]string{"[*r:T] s:sizes"}, "f(torch.LongStorage{2, 3}, 'torch.IntTensor')", "1, Int 0, [2 3]"},
		{[]string{"a:bool rest:..."}, "f(true, 1, nil)", "1, true, [1 nil]"},
	} {
		var f sig.Func
		for i, params := range c.forms {
			f.Forms = append(f.Forms, echo(fmt.Sprint(i+1), params))
		}
		if got, err := evaluate(t, f, c.call); got != c.want {
			t.Errorf("%s on %q gave %q (%v), want %q", c.call, c.forms, got, err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	body := func(body func(*sig.Call) error) sig.Func { return sig.Func{Forms: []sig.Form{{Body: body}}} }
	for _, c := range []struct {
		f          sig.Func
		call, want string
	}{
		{
			sig.Func{Forms: []sig.Form{echo("", "x:T [v:number=1] y:T"), echo("", "n:int")}}, "f(F(1), D(2, 2))",
			"eval:2: m.f: invalid arguments: FloatTensor~1D, DoubleTensor~2D\nexpected arguments:\n" +
				"  m.f(x: FloatTensor, [v: number = 1], y: FloatTensor)\n  m.f(n: number)",
		},
		{sig.Func{Strict: true, Forms: []sig.Form{echo("", "a:number")}}, "f(1, 2)", "invalid arguments: number, number"},
		{sig.Func{Forms: []sig.Form{echo("", "s:sizes")}}, "f(2, nil)", "invalid arguments: number, nil"},
		{sig.Func{Types: sig.Integers, Forms: []sig.Form{echo("", "x:T")}}, "f(F(1))", "not implemented for torch.FloatTensor"},
		{body(func(*sig.Call) error { return errors.New("no") }), "f()", "eval:2: m.f: no"},
		{body(func(*sig.Call) error { panic("broken") }), "f()", "broken"},
		{sig.Func{Forms: []sig.Form{echo("", "x:Tensro")}}, "f()", `unknown kind "Tensro"`},
	} {
		if _, err := evaluate(t, c.f, c.call); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v, want %q", c.call, err, c.want)
		}
	}
}

func TestABodyMayCallItsOwnFunctionAgain(t *testing.T) {
	f := sig.Func{Forms: []sig.Form{{Params: "n:number [again:function]", Body: func(c *sig.Call) error {
		if c.Has(1) {
			c.L.Push(c.Function(1).Value())
			c.L.Push(machine.Int(2))
			c.L.Call(1, 0)
		}
		return c.ReturnFloat(c.Float(0))
	}}}}
	if got, err := evaluate(t, f, "f(1, f)"); got != "1" {
		t.Errorf("the outer call saw %q (%v)", got, err)
	}
}

func ExampleModule() {
	geometry := sig.Module{Name: "geometry", Funcs: []sig.Func{{
		Name: "area", Doc: "Returns the area of a rectangle, or of a square.",
		Forms: []sig.Form{{Params: "width:number [height:number=width]", Body: func(c *sig.Call) error {
			return c.ReturnFloat(c.Float(0) * c.Float(1))
		}}},
	}}}.Build()

	m, _ := vm.New(vm.Options{Modules: []vm.Module{geometry}})
	defer m.Close()
	_, err := m.Eval(context.Background(), "local g = require 'geometry'; print(g.area(2, 3), g.area(4)); g.area()")
	fmt.Println(err)
	// Output:
	// 6	16
	// eval:1: geometry.area: invalid arguments: no arguments provided
	// expected arguments:
	//   geometry.area(width: number, [height: number = width])
}
