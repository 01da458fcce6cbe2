package thnn

import (
	"slices"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// resampler is a layer of core/nn that has no weights.
type resampler interface {
	Forward(env *work.Env, output, input *tensor.Tensor) error
	Backward(env *work.Env, gradInput, input, gradOutput *tensor.Tensor) error
}

// resampling declares the two passes of such a layer. layer reads its settings from the given place on.
func resampling[L resampler](name, settings string, layer func(c *sig.Call, at int, input *tensor.Tensor) L) []sig.Func {
	return []sig.Func{
		forward(name, forwardParams+settings, func(c *sig.Call) error {
			return layer(c, 2, c.Tensor(0)).Forward(c.Env, c.Tensor(1), c.Tensor(0))
		}),
		backward(name, backwardParams+settings, func(c *sig.Call) error {
			return layer(c, 3, c.Tensor(0)).Backward(c.Env, c.Tensor(2), c.Tensor(0), c.Tensor(1))
		}),
	}
}

func resamplings() []sig.Func {
	const margins = "pad_l:int pad_r:int pad_t:int pad_b:int"
	padding := func(sampling nn.Sampling) func(*sig.Call, int, *tensor.Tensor) nn.Resampling {
		return func(c *sig.Call, at int, input *tensor.Tensor) nn.Resampling {
			left, top := c.Int(at), c.Int(at+2)
			return nn.Resampling{Sampling: sampling, Left: left, W: left + size(input, -1) + c.Int(at+1), Top: top, H: top + size(input, -2) + c.Int(at+3)}
		}
	}
	return slices.Concat(
		resampling("SpatialReflectionPadding", margins, padding(nn.Reflect)),
		resampling("SpatialReplicationPadding", margins, padding(nn.Replicate)),
		resampling("VolumetricReplicationPadding", margins+" pad_front:int pad_back:int",
			func(c *sig.Call, at int, input *tensor.Tensor) nn.VolumeResampling {
				r, front := padding(nn.Replicate)(c, at, input), c.Int(at+4)
				return nn.VolumeResampling{
					Sampling: r.Sampling, Left: r.Left, W: r.W, Top: r.Top, H: r.H, Front: front, T: front + size(input, -3) + c.Int(at+5),
				}
			}),
		resampling("SpatialUpSamplingNearest", "scale_factor:int", func(c *sig.Call, at int, input *tensor.Tensor) nn.Resampling {
			return nn.Resampling{Sampling: nn.Nearest, H: product(size(input, -2), c.Int(at)), W: product(size(input, -1), c.Int(at))}
		}),
		resampling("VolumetricUpSamplingNearest", "scale_factor:int", func(c *sig.Call, at int, input *tensor.Tensor) nn.VolumeResampling {
			n := c.Int(at)
			return nn.VolumeResampling{Sampling: nn.Nearest, T: product(size(input, -3), n), H: product(size(input, -2), n), W: product(size(input, -1), n)}
		}),
		interpolations(),
		gridSampler("SpatialGridSamplerBilinear", nn.GridSampler{}),
		gridSampler("BilinearSamplerBHWD", nn.GridSampler{PlanesLast: true}), // for the module stn
	)
}

func interpolations() []sig.Func {
	const (
		image  = "outputHeight:int outputWidth:int"
		volume = "outputDepth:int " + image
		back   = "gradOutput:T gradInput:T nbatch:int nchannels:int "
	)
	ofImages := func(c *sig.Call, at int) nn.Resampling {
		return nn.Resampling{Sampling: nn.Bilinear, H: c.Int(at), W: c.Int(at + 1)}
	}
	ofVolumes := func(c *sig.Call, at int) nn.VolumeResampling {
		return nn.VolumeResampling{Sampling: nn.Bilinear, T: c.Int(at), H: c.Int(at + 1), W: c.Int(at + 2)}
	}
	return []sig.Func{
		forward("SpatialUpSamplingBilinear", forwardParams+image, func(c *sig.Call) error {
			return ofImages(c, 2).Forward(c.Env, c.Tensor(1), c.Tensor(0))
		}),
		backward("SpatialUpSamplingBilinear", back+"inputHeight:int inputWidth:int "+image, func(c *sig.Call) error {
			return interpolateBack(c, 4, ofImages(c, 6))
		}),
		forward("VolumetricUpSamplingTrilinear", forwardParams+volume, func(c *sig.Call) error {
			return ofVolumes(c, 2).Forward(c.Env, c.Tensor(1), c.Tensor(0))
		}),
		backward("VolumetricUpSamplingTrilinear", back+"inputDepth:int inputHeight:int inputWidth:int "+volume, func(c *sig.Call) error {
			return interpolateBack(c, 5, ofVolumes(c, 7))
		}),
	}
}

// interpolateBack is a backward pass that is given the sizes of the input, which
// is all that the loop wants of it. So gradInput stands for the input.
func interpolateBack(c *sig.Call, dims int, layer resampler) error {
	gradOutput, gradInput, sizes := c.Tensor(0), c.Tensor(1), make([]int, dims)
	for d := range sizes {
		sizes[d] = c.Int(2 + d)
	}
	if gradOutput.Dim() < dims {
		sizes = sizes[1:]
	}
	if err := gradInput.Resize(c.Env, sizes...); err != nil {
		return err
	}
	return layer.Backward(c.Env, gradInput, gradInput, gradOutput)
}

func gridSampler(name string, s nn.GridSampler) []sig.Func {
	return []sig.Func{
		forward(name, "input:T grid:T output:T", func(c *sig.Call) error { return s.Forward(c.Env, c.Tensor(2), c.Tensor(0), c.Tensor(1)) }),
		backward(name, "input:T gradInput:T grid:T gradGrid:T gradOutput:T", func(c *sig.Call) error {
			return s.Backward(c.Env, c.Tensor(1), c.Tensor(3), c.Tensor(0), c.Tensor(2), c.Tensor(4))
		}),
	}
}
