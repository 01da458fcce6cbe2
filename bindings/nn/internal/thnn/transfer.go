package thnn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wicklua/wick/bindings/internal/rng"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/tensor"
)

// transfer is a function of each element. Its settings follow the tensors of each pass.
type transfer struct {
	name     string
	function nn.Transfer
	settings string
	output   bool // the backward pass takes the output before them
}

func transfers() []sig.Func {
	funcs := slices.Concat(softMaxes(), rectifiers())
	for _, t := range []transfer{
		{"Abs", nn.Abs, "", false},
		{"ELU", nn.ELU, "alpha:number inplace:bool", true},
		{"HardShrink", nn.HardShrink, "lambda:number", false},
		{"HardTanh", nn.HardTanh, "min_val:number max_val:number inplace:bool", false},
		{"LeakyReLU", nn.LeakyReLU, "negval:number inplace:bool", false},
		{"LogSigmoid", nn.LogSigmoid, "[buffer:any]", false},
		{"Sigmoid", nn.Sigmoid, "", true},
		{"SoftPlus", nn.SoftPlus, "beta:number threshold:number", true},
		{"SoftShrink", nn.SoftShrink, "lambda:number", false},
		{"Sqrt", nn.Sqrt, "[eps:number]", true},
		{"Square", nn.Square, "", false},
		{"Tanh", nn.Tanh, "", true},
		{"Threshold", nn.Threshold, "threshold:number val:number inplace:bool", false},
		// Torch7 composed these from tensor operations.
		{"Exp", nn.Exp, "", true},
		{"Log", nn.Log, "", false},
		{"Power", nn.Power, "power:number", false},
		{"SoftSign", nn.SoftSign, "", false},
		{"TanhShrink", nn.TanhShrink, "", false},
	} {
		funcs = append(funcs, t.passes()...)
	}
	return funcs
}

func (t transfer) passes() []sig.Func {
	numbers, canOverwrite := strings.Count(t.settings, ":number"), strings.HasSuffix(t.settings, "inplace:bool")
	// prepare reads the settings from the given place on. In place, it makes result a view of source.
	prepare := func(c *sig.Call, at int, result, source *tensor.Tensor) (nn.Activation, error) {
		f := nn.Activation{Transfer: t.function}
		if numbers > 0 {
			f.A = c.Float(at)
		}
		if numbers > 1 {
			f.B = c.Float(at + 1)
		}
		if canOverwrite && c.Bool(at+numbers) {
			return f, result.Set(source)
		}
		return f, nil
	}
	params, settingsAt := backwardParams, 3
	if t.output {
		params, settingsAt = params+"output:T ", 4
	}
	if t.function == nn.Sigmoid || t.function == nn.Tanh {
		params = strings.Replace(params, "input:T", "[input:T]", 1)
	}
	return []sig.Func{
		forward(t.name, forwardParams+t.settings, func(c *sig.Call) error {
			f, err := prepare(c, 2, c.Tensor(1), c.Tensor(0))
			if err != nil {
				return err
			}
			return f.Forward(c.Env, c.Tensor(1), c.Tensor(0))
		}),
		backward(t.name, params+t.settings, func(c *sig.Call) error {
			f, err := prepare(c, settingsAt, c.Tensor(2), c.Tensor(1))
			if err != nil {
				return err
			}
			var output *tensor.Tensor
			if t.output {
				output = c.Tensor(3)
			}
			return f.Backward(c.Env, c.Tensor(2), cmp.Or(c.Tensor(0), output), output, c.Tensor(1))
		}),
	}
}

func softMaxes() (funcs []sig.Func) {
	for name, f := range map[string]nn.SoftMax{"SoftMax": {}, "LogSoftMax": {Log: true}} {
		funcs = append(funcs,
			forward(name, forwardParams, func(c *sig.Call) error { return f.Forward(c.Env, c.Tensor(1), c.Tensor(0)) }),
			backward(name, backwardParams+"output:T", func(c *sig.Call) error {
				return f.Backward(c.Env, c.Tensor(2), c.Tensor(3), c.Tensor(1))
			}))
	}
	return funcs
}

func rectifiers() []sig.Func {
	const randomParams = "noise:T lower:number upper:number train:bool inplace:bool"
	return []sig.Func{
		forward("PReLU", forwardParams+"weight:T [nOutputPlane:int]", func(c *sig.Call) error {
			return nn.PReLUForward(c.Env, c.Tensor(1), c.Tensor(0), c.Tensor(2))
		}),
		backward("PReLU", backwardParams+"weight:T [nOutputPlane:int]", func(c *sig.Call) error {
			return nn.PReLUBackward(c.Env, c.Tensor(2), c.Tensor(0), c.Tensor(1), c.Tensor(3))
		}),
		learn("PReLU", "input:T gradOutput:T gradInput:any weight:T gradWeight:T buffer:any buffer2:any nOutputPlane:int scale:number",
			func(c *sig.Call) error {
				return nn.PReLUAccumulate(c.Env, c.Tensor(4), c.Tensor(0), c.Tensor(1), c.Float(8))
			}),

		forward("RReLU", forwardParams+randomParams+" [generator:any]", func(c *sig.Call) error {
			if c.Bool(5) {
				if err := nn.RandomSlopes(c.Env, rng.Default(c.Host), c.Tensor(2), c.Tensor(0), c.Float(3), c.Float(4)); err != nil {
					return err
				}
			}
			return randomlySloped(c, 2, c.Tensor(1), c.Tensor(0))
		}),
		backward("RReLU", backwardParams+randomParams, func(c *sig.Call) error { return randomlySloped(c, 3, c.Tensor(2), c.Tensor(1)) }),

		forward("GatedLinear", forwardParams+"dim:index", func(c *sig.Call) error {
			return nn.GatedLinear{Dim: c.Int(2)}.Forward(c.Env, c.Tensor(1), c.Tensor(0))
		}),
		backward("GatedLinear", backwardParams+"dim:index", func(c *sig.Call) error {
			return nn.GatedLinear{Dim: c.Int(3)}.Backward(c.Env, c.Tensor(2), c.Tensor(0), c.Tensor(1))
		}),
	}
}

// randomlySloped writes values times the slopes of RReLU, whose parameters start at the given place.
func randomlySloped(c *sig.Call, at int, result, values *tensor.Tensor) error {
	if c.Bool(at + 4) {
		if err := result.Set(values); err != nil {
			return err
		}
	}
	if c.Bool(at + 3) {
		return tensor.Mul(c.Env, result, values, c.Tensor(at))
	}
	mean := nn.Activation{Transfer: nn.LeakyReLU, A: (c.Float(at+1) + c.Float(at+2)) / 2}
	return mean.Backward(c.Env, result, c.Tensor(0), nil, values)
}
