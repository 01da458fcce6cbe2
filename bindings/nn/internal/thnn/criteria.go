package thnn

import (
	"cmp"
	"slices"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/tensor"
)

// A criterion's two passes have their parameters in the same places. A target
// may have any type, or be one number.
const (
	lossParams     = "input:T target:Tensor|number [output:T] "
	gradientParams = "input:T target:Tensor|number gradInput:T "
)

func criteria() []sig.Func {
	return slices.Concat(
		penalty("AbsCriterion", nn.Absolute, ""),
		penalty("BCECriterion", nn.BinaryCE, "[weights:T]"),
		penalty("DistKLDivCriterion", nn.Divergence, ""),
		penalty("MarginCriterion", nn.Hinge, "margin:number"),
		penalty("MSECriterion", nn.Squared, ""),
		penalty("SmoothL1Criterion", nn.SmoothL1, ""),
		penalty("SoftMarginCriterion", nn.SoftHinge, ""),
		// Torch7 composed these two from tensor operations.
		penalty("HingeEmbeddingCriterion", nn.Embedded, "margin:number"),
		penalty("MultiLabelSoftMarginCriterion", nn.LogitCE, "[weights:T]"),

		likelihood("ClassNLLCriterion"),
		likelihood("SpatialClassNLLCriterion"),
		multiMargin("MultiMarginCriterion", "sizeAverage:bool p:int [weights:T] margin:number",
			func(c *sig.Call) (nn.MultiMargin, *tensor.Tensor) {
				return nn.MultiMargin{Average: c.Bool(3), Squared: c.Int(4) == 2, Margin: c.Float(6)}, c.Tensor(5)
			}),
		multiMargin("MultiLabelMarginCriterion", "isTarget:any sizeAverage:bool",
			func(c *sig.Call) (nn.MultiMargin, *tensor.Tensor) {
				return nn.MultiMargin{Average: c.Bool(4), Margin: 1, MultiLabel: true}, nil
			}),
		[]sig.Func{
			loss("L1Cost", "input:T [output:T]", func(c *sig.Call) error {
				sum, err := tensor.NormAll(c.Env, c.Tensor(0), 1)
				return cmp.Or(err, give(c, c.Tensor(1), sum))
			}),
			backward("L1Cost", "input:T gradOutput:any gradInput:T", func(c *sig.Call) error {
				return tensor.Apply(c.Env, kernel.OpSign, c.Tensor(2), tensor.Args{X: c.Tensor(0)})
			}),
		},
	)
}

func loss(name, params string, run body) sig.Func {
	return function(name+"_updateOutput", params, "Returns the loss of "+name+", and stores it in output.", run)
}

// give adds a number to the results, and makes it the only element of holder, if there is one.
func give(c *sig.Call, holder *tensor.Tensor, value float64) error {
	if holder != nil {
		if err := tensor.Full(c.Env, holder, tensor.Number(value), 1); err != nil {
			return err
		}
	}
	return c.ReturnFloat(value)
}

// targeted gives a body the target: as classes, or else in the type of the input.
func targeted(classes bool, run func(c *sig.Call, target *tensor.Tensor) error) body {
	return func(c *sig.Call) error {
		typ := c.Type
		if classes {
			typ = tensor.Long
		}
		target, err := converted(c, 1, typ)
		if err != nil {
			return err
		}
		return run(c, target)
	}
}

// penalty declares a sum over the elements. last is its one other parameter, a margin or weights, if it has any.
func penalty(name string, p nn.Penalty, last string) []sig.Func {
	settings := func(c *sig.Call) (l nn.Loss, weights *tensor.Tensor) {
		if l = (nn.Loss{Penalty: p, Average: c.Bool(3)}); last != "" {
			l.Margin, weights = c.Float(4), c.Tensor(4)
		}
		return l, weights
	}
	return []sig.Func{
		loss(name, lossParams+"sizeAverage:bool "+last, targeted(false, func(c *sig.Call, target *tensor.Tensor) error {
			l, weights := settings(c)
			value, err := l.Forward(c.Env, c.Tensor(0), target, weights)
			return cmp.Or(err, give(c, c.Tensor(2), value))
		})),
		backward(name, gradientParams+"sizeAverage:bool "+last, targeted(false, func(c *sig.Call, target *tensor.Tensor) error {
			l, weights := settings(c)
			return l.Backward(c.Env, c.Tensor(2), c.Tensor(0), target, weights)
		})),
	}
}

func likelihood(name string) []sig.Func {
	const params = "sizeAverage:bool [weights:T] [total_weight:T] [ignore_index:int=-100]"
	settings := func(c *sig.Call, target *tensor.Tensor) (nn.ClassNLL, *tensor.Tensor) {
		// One sample has one class, and Torch7 looks no further.
		if c.Tensor(0).Dim() == 1 && target.Dim() == 1 && target.Len() > 1 {
			first, _ := target.Narrow(0, 0, 1)
			target = cmp.Or(first, target)
		}
		return nn.ClassNLL{Average: c.Bool(3), Ignore: int64(c.Int(6))}, target
	}
	return []sig.Func{
		function(name+"_updateOutput", lossParams+params,
			"Returns the loss of "+name+" and the total weight of the targets, and stores them in output and total_weight.",
			targeted(true, func(c *sig.Call, target *tensor.Tensor) error {
				l, target := settings(c, target)
				value, weight, err := l.Forward(c.Env, c.Tensor(0), target, c.Tensor(4))
				return cmp.Or(err, give(c, c.Tensor(2), value), give(c, c.Tensor(5), weight))
			})),
		backward(name, gradientParams+params, targeted(true, func(c *sig.Call, target *tensor.Tensor) error {
			l, target := settings(c, target)
			return l.Backward(c.Env, c.Tensor(2), c.Tensor(0), target, c.Tensor(4))
		})),
	}
}

func multiMargin(name, params string, settings func(*sig.Call) (l nn.MultiMargin, weights *tensor.Tensor)) []sig.Func {
	return []sig.Func{
		loss(name, lossParams+params, targeted(true, func(c *sig.Call, target *tensor.Tensor) error {
			l, weights := settings(c)
			value, err := l.Forward(c.Env, c.Tensor(0), target, weights)
			return cmp.Or(err, give(c, c.Tensor(2), value))
		})),
		backward(name, gradientParams+params, targeted(true, func(c *sig.Call, target *tensor.Tensor) error {
			l, weights := settings(c)
			return l.Backward(c.Env, c.Tensor(2), c.Tensor(0), target, weights)
		})),
	}
}
