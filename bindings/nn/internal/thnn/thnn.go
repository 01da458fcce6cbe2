// Package thnn is the Lua module nn.THNN: the loops of package core/nn under the
// names, and with the order of arguments, of Torch7's C library. It is the only
// way from Lua to those loops, for wick's layers and for other packages' alike.
//
// A function takes a tensor, or what its method cdata returns, and serves floats
// and doubles. Arguments that were scratch space in C are taken and left alone.
// Where wick needs more than Torch7 had, such as groups in a convolution, that
// comes last and is optional, or is a function named in the same way.
package thnn

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Name is what scripts require.
const Name = "nn.THNN"

// Module returns the module. Requiring it gives float and double tensors their field THNN.
func Module() vm.Module { return module() }

//go:embed thnn.lua
var source string

var module = sync.OnceValue(func() vm.Module {
	finish := machine.Embedded("nn/THNN.lua", source)
	return sig.Module{
		Name: Name, Requires: []string{"torch"},
		Funcs: slices.Concat(transfers(), criteria(), linears(), convolutions(), poolings(), resamplings(), normalizations(), gates()),
		Open: func(c *sig.Call, table *machine.Table) error {
			finish.Call(c.L, table.Value())
			return nil
		},
	}.Build()
})

type body = func(*sig.Call) error

func function(name, params, doc string, run body) sig.Func {
	return sig.Func{Name: name, Doc: doc, Types: sig.Floats, Forms: sig.One(params, run)}
}

func forward(layer, params string, run body) sig.Func {
	return function(layer+"_updateOutput", params, "Writes the output of "+layer+".", run)
}

func backward(layer, params string, run body) sig.Func {
	return function(layer+"_updateGradInput", params, "Writes the gradient of "+layer+" with respect to its input.", run)
}

func learn(layer, params string, run body) sig.Func {
	return function(layer+"_accGradParameters", params, "Adds scale times the gradients of "+layer+"'s parameters.", run)
}

// The parameters that most passes start with.
const (
	forwardParams  = "input:T output:T "
	backwardParams = "input:T gradOutput:T gradInput:T "
)

// converted returns a parameter of kind Tensor|number as a tensor of the given type.
func converted(c *sig.Call, i int, typ tensor.Type) (*tensor.Tensor, error) {
	t := c.Tensor(i)
	if t == nil {
		t = tensor.From([]float64{c.Float(i)})
	}
	if t.Type() == typ {
		return t, nil
	}
	return tensor.Convert(c.Env, t, typ)
}

// size returns a size of t, counted from the end if d is negative, or 0 where t
// has too few dimensions. The loop that gets such a size says what is wrong.
func size(t *tensor.Tensor, d int) int {
	if d < 0 {
		d += t.Dim()
	}
	if d < 0 || d >= t.Dim() {
		return 0
	}
	return t.Size(d)
}

// quotient divides n by each divisor that is positive.
func quotient(n int, divisors ...int) int {
	for _, d := range divisors {
		n /= max(d, 1)
	}
	return n
}

// product multiplies two settings, and saturates as sig.Truncate does.
func product(a, b int) int { return sig.Truncate(float64(a) * float64(b)) }
