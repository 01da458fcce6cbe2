package nn

import (
	"math"

	"github.com/wicklua/wick/core/internal/conv"
	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// PreparedConvolution is a [Convolution] for inference. It has its own copy of
// the parameters, in the form that its loops read fastest, so it does not follow
// later changes to them. It may be used from many goroutines at once.
type PreparedConvolution struct {
	forward func(env *work.Env, output, input *tensor.Tensor) error
}

// Prepare binds c to a weight, a bias and an activation of its output. The last
// two may be nil. ReLU (a Threshold with A equal to B), LeakyReLU and HardTanh
// are applied as the output is written, and so cost nothing.
func (c Convolution) Prepare(env *work.Env, weight, bias *tensor.Tensor, then *Activation) (*PreparedConvolution, error) {
	return byType(weight, prepare[float32], prepare[float64])(env, c, weight, bias, then)
}

// Forward writes the activation of the convolution of input, which has the type
// of the weight, and any height and width.
func (p *PreparedConvolution) Forward(env *work.Env, output, input *tensor.Tensor) error {
	return p.forward(env, output, input)
}

func prepare[E float](env *work.Env, c Convolution, weight, bias *tensor.Tensor, then *Activation) (*PreparedConvolution, error) {
	o := &operands[E]{env: env}
	w, b := o.readN("weight", weight, weightLen(o, c)), o.readOptional("bias", bias, c.Out)
	bank := conv.Bank[E]{Weight: table[E](o, len(w)), Bias: table[E](o, c.Out)}
	copy(bank.Weight, w)
	copy(bank.Bias, b)
	if o.err == nil && !c.Transposed {
		o.check(bank.Prepare(env, c.shape(images{planes: c.In}, images{planes: c.Out})))
	}
	if o.err != nil {
		return nil, o.err
	}
	bank.Rectifier, then = splitActivation[E](then)
	return &PreparedConvolution{func(env *work.Env, output, input *tensor.Tensor) error {
		o := &operands[E]{env: env}
		p, _ := planConvolution(o, c, input)
		p.apply(o, c.Transposed, o.write("output", output, p.out.sizes()...), p.x, bank)
		if err := o.finish(); err != nil || then == nil {
			return err
		}
		return then.Forward(env, output, output)
	}}, nil
}

// splitActivation returns f as a rectifier if it is one, and otherwise a copy of it.
func splitActivation[E float](f *Activation) (r loops.Rectifier[E], rest *Activation) {
	switch r = loops.Identity[E](); {
	case f == nil:
	case f.Transfer == Threshold && f.A == f.B:
		r.Low = E(f.A)
	case f.Transfer == LeakyReLU && math.Abs(f.A) <= math.MaxFloat32:
		r.Slope = E(f.A)
	case f.Transfer == HardTanh && f.A <= f.B:
		r.Low, r.High = E(f.A), E(f.B)
	default:
		rest = new(*f)
	}
	return r, rest
}
