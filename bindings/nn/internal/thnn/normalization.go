package thnn

import (
	"errors"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/nn"
)

func normalizations() []sig.Func {
	const (
		statsParams    = "running_mean:T running_var:T save_mean:T save_std:T train:bool "
		crossMapParams = "size:int alpha:number beta:number k:number"
	)
	stats := func(c *sig.Call, at int) nn.BatchStats {
		return nn.BatchStats{RunningMean: c.Tensor(at), RunningVariance: c.Tensor(at + 1), Mean: c.Tensor(at + 2), InverseStd: c.Tensor(at + 3)}
	}
	crossMap := func(c *sig.Call, at int) nn.CrossMapNorm {
		return nn.CrossMapNorm{Size: c.Int(at), Alpha: c.Float(at + 1), Beta: c.Float(at + 2), K: c.Float(at + 3)}
	}
	return []sig.Func{
		forward("BatchNormalization", forwardParams+"[weight:T] [bias:T] "+statsParams+"momentum:number eps:number", func(c *sig.Call) error {
			if c.Tensor(6) == c.Tensor(0) || c.Tensor(7) == c.Tensor(0) {
				return errors.New("the statistics cannot be saved in the input")
			}
			n := nn.BatchNorm{Train: c.Bool(8), Momentum: c.Float(9), Epsilon: c.Float(10)}
			return n.Forward(c.Env, c.Tensor(1), c.Tensor(0), c.Tensor(2), c.Tensor(3), stats(c, 4))
		}),
		function("BatchNormalization_backward",
			"input:T gradOutput:T [gradInput:T] [gradWeight:T] [gradBias:T] [weight:T] "+statsParams+"scale:number eps:number",
			"Writes the gradient of BatchNormalization with respect to its input, and adds scale times those of its parameters.",
			func(c *sig.Call) error {
				n := nn.BatchNorm{Train: c.Bool(10), Epsilon: c.Float(12)}
				return n.Backward(c.Env, c.Tensor(2), c.Tensor(3), c.Tensor(4), c.Tensor(0), c.Tensor(1), c.Tensor(5), stats(c, 6), c.Float(11))
			}),

		// Torch7 had these two only for the GPU.
		forward("SpatialCrossMapLRN", forwardParams+"scale:T "+crossMapParams, func(c *sig.Call) error {
			return crossMap(c, 3).Forward(c.Env, c.Tensor(1), c.Tensor(2), c.Tensor(0))
		}),
		backward("SpatialCrossMapLRN", backwardParams+"scale:T output:T "+crossMapParams, func(c *sig.Call) error {
			return crossMap(c, 5).Backward(c.Env, c.Tensor(2), c.Tensor(0), c.Tensor(4), c.Tensor(3), c.Tensor(1))
		}),
	}
}
