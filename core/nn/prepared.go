package nn

import (
	"slices"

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
	w := tensor.From(slices.Clone(o.read("weight", weight)))
	if b := o.readOptional("bias", bias, c.Out); b != nil {
		bias = tensor.From(slices.Clone(b))
	}
	if o.err != nil {
		return nil, o.err
	}
	if then != nil {
		then = new(*then)
	}
	return &PreparedConvolution{func(env *work.Env, output, input *tensor.Tensor) error {
		if err := c.Forward(env, output, input, w, bias); err != nil || then == nil {
			return err
		}
		return then.Forward(env, output, output)
	}}, nil
}
