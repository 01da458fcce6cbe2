package thnn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// filtering is a layer of core/nn that has a weight and a bias.
type filtering interface {
	Forward(env *work.Env, output, input, weight, bias *tensor.Tensor) error
	Backward(env *work.Env, gradInput, input, gradOutput, weight *tensor.Tensor) error
	Accumulate(env *work.Env, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error
}

// convolution declares the three passes of such a layer, which all have the
// tensors, then some parameters that the loops do without, then the settings.
type convolution[L filtering] struct {
	name     string
	unused   [3]string // in each pass
	settings string
	grouped  bool // takes groups as a last parameter

	// layer reads the settings, from the given place on. weight may be the gradient of that.
	layer func(c *sig.Call, at int, weight *tensor.Tensor, groups int) (L, error)
}

func (v convolution[L]) passes() []sig.Func {
	declare := func(pass int, tensors, last string, weightAt int, run func(c *sig.Call, layer L, end int) error) (string, string, body) {
		params := tensors + v.unused[pass] + " " + v.settings + last
		at, end := len(strings.Fields(tensors+v.unused[pass])), len(strings.Fields(params))
		if v.grouped {
			params += " [groups:int=1]"
		}
		return v.name, params, func(c *sig.Call) error {
			groups := 1
			if v.grouped {
				groups = c.Int(end)
			}
			layer, err := v.layer(c, at, c.Tensor(weightAt), groups)
			if err != nil {
				return err
			}
			return run(c, layer, end)
		}
	}
	return []sig.Func{
		forward(declare(0, forwardParams+"weight:T [bias:T] ", "", 2, func(c *sig.Call, l L, _ int) error {
			return l.Forward(c.Env, c.Tensor(1), c.Tensor(0), c.Tensor(2), c.Tensor(3))
		})),
		backward(declare(1, backwardParams+"weight:T ", "", 3, func(c *sig.Call, l L, _ int) error {
			return l.Backward(c.Env, c.Tensor(2), c.Tensor(0), c.Tensor(1), c.Tensor(3))
		})),
		learn(declare(2, "input:T gradOutput:T gradWeight:T [gradBias:T] ", " scale:number", 2, func(c *sig.Call, l L, end int) error {
			return l.Accumulate(c.Env, c.Tensor(2), c.Tensor(3), c.Tensor(0), c.Tensor(1), c.Float(end-1))
		})),
	}
}

// The scratch space of the C functions.
const (
	finput  = "finput:any"
	finputs = "finput:any fgradInput:any"
	columns = "columns:any ones:any"
)

// imageParams returns a parameter for each axis of an image under each prefix, as in "kW:int kH:int".
func imageParams(prefixes string) string { return axisParams(prefixes, "W", "H") }

func volumeParams(prefixes string) string { return axisParams(prefixes, "T", "W", "H") }

func axisParams(prefixes string, axes ...string) string {
	var params strings.Builder
	for prefix := range strings.FieldsSeq(prefixes) {
		for _, axis := range axes {
			params.WriteString(prefix + axis + ":int ")
		}
	}
	return params.String()
}

// window reads the size, stride, padding and, if dilated, the dilation of one of count axes.
func window(c *sig.Call, at, count int, dilated bool) nn.Window {
	w := nn.Window{Size: c.Int(at), Stride: c.Int(at + count), Pad: c.Int(at + 2*count), Dilation: 1}
	if dilated {
		w.Dilation = c.Int(at + 3*count)
	}
	return w
}

// planes returns the planes in and out, for a weight whose first size is those
// out or, if transposed, those in.
func planes(weight *tensor.Tensor, transposed bool, groups int, kernel ...int) (in, out int) {
	first := size(weight, 0)
	second := product(quotient(quotient(weight.Len(), first), kernel...), groups)
	if transposed {
		return first, second
	}
	return second, first
}

func convolutions() []sig.Func {
	return slices.Concat(
		spatial("SpatialConvolutionMM", [3]string{finputs, finputs, finputs}, false, false),
		spatial("SpatialDilatedConvolution", [3]string{columns, "gradColumns:any", columns}, true, false),
		spatial("SpatialFullConvolution", [3]string{columns, "gradColumns:any", columns}, false, true),
		spatial("SpatialFullDilatedConvolution", [3]string{columns, "gradColumns:any", columns}, true, true),
		volumetric("VolumetricConvolution", [3]string{finputs, finput, finputs}, "d pad"),
		volumetric("VolumetricConvolutionMM", [3]string{finput, finputs, finput}, "k d pad"),
		volumetric("VolumetricDilatedConvolution", [3]string{columns, "gradColumns:any", columns}, "k d pad dilation"),
		volumetric("VolumetricFullConvolution", [3]string{finputs, finputs, finputs}, "d pad adj"),
		volumetric("VolumetricFullDilatedConvolution", [3]string{finputs, finputs, finputs}, "d pad dilation adj"),
		connected("SpatialConvolutionMap", false),
		connected("SpatialFullConvolutionMap", true),
		planewise(),
		temporal(),
	)
}

func spatial(name string, unused [3]string, dilated, transposed bool) []sig.Func {
	settings, extraAt := imageParams("k d pad"), 6
	if dilated {
		settings, extraAt = settings+imageParams("dilation"), 8
	}
	if transposed {
		settings += imageParams("adj")
	}
	return convolution[nn.Convolution]{name, unused, settings, true,
		func(c *sig.Call, at int, weight *tensor.Tensor, groups int) (nn.Convolution, error) {
			l := nn.Convolution{W: window(c, at, 2, dilated), H: window(c, at+1, 2, dilated), Groups: groups, Transposed: transposed}
			if l.In, l.Out = planes(weight, transposed, groups, l.H.Size, l.W.Size); transposed {
				l.ExtraW, l.ExtraH = c.Int(at+extraAt), c.Int(at+extraAt+1)
			}
			return l, nil
		},
	}.passes()
}

// volumetric declares a convolution whose settings have the given prefixes. Without k, the weight gives the kernel's size.
func volumetric(name string, unused [3]string, prefixes string) []sig.Func {
	place := func(prefix string) int { return 3 * slices.Index(strings.Fields(prefixes), prefix) }
	k, d, pad, dilation, adj := place("k"), place("d"), place("pad"), place("dilation"), place("adj")
	return convolution[nn.VolumeConvolution]{name, unused, volumeParams(prefixes), true,
		func(c *sig.Call, at int, weight *tensor.Tensor, groups int) (nn.VolumeConvolution, error) {
			axis := func(axis, dim int) (nn.Window, int) {
				setting := func(place, otherwise int) int {
					if place < 0 {
						return otherwise
					}
					return c.Int(at + place + axis)
				}
				w := nn.Window{Size: setting(k, size(weight, dim)), Stride: setting(d, 1), Pad: setting(pad, 0), Dilation: setting(dilation, 1)}
				return w, setting(adj, 0)
			}
			l := nn.VolumeConvolution{Groups: groups, Transposed: adj >= 0}
			if k < 0 && weight.Dim() != 5 {
				return l, fmt.Errorf("weight is %dD, but a 5D tensor is expected", weight.Dim())
			}
			l.T, l.ExtraT = axis(0, 2)
			l.W, l.ExtraW = axis(1, 4)
			l.H, l.ExtraH = axis(2, 3)
			l.In, l.Out = planes(weight, l.Transposed, groups, l.T.Size, l.H.Size, l.W.Size)
			return l, nil
		},
	}.passes()
}

func dense(size, stride int) nn.Window { return nn.Window{Size: size, Stride: stride, Dilation: 1} }

func connected(name string, transposed bool) []sig.Func {
	return convolution[nn.TiedConvolution]{name, [3]string{1: "bias:any"}, "connTable:Tensor nInputPlane:int nOutputPlane:int dW:int dH:int", false,
		func(c *sig.Call, at int, weight *tensor.Tensor, _ int) (nn.TiedConvolution, error) {
			return nn.Connected(c.Env, nn.Convolution{
				In: c.Int(at + 1), Out: c.Int(at + 2), Transposed: transposed,
				W: dense(size(weight, -1), c.Int(at+3)), H: dense(size(weight, -2), c.Int(at+4)),
			}, c.Tensor(at))
		},
	}.passes()
}

func planewise() []sig.Func {
	scratch := [3]string{finputs, finputs, finputs}
	return slices.Concat(
		convolution[nn.TiedConvolution]{"SpatialSubSampling", [3]string{}, imageParams("k d"), false,
			func(c *sig.Call, at int, weight *tensor.Tensor, _ int) (nn.TiedConvolution, error) {
				return nn.SubSampling(size(weight, 0), dense(c.Int(at+1), c.Int(at+3)), dense(c.Int(at), c.Int(at+2))), nil
			},
		}.passes(),
		convolution[nn.TiedConvolution]{"SpatialDepthWiseConvolution", scratch, imageParams("k d pad"), false,
			func(c *sig.Call, at int, weight *tensor.Tensor, _ int) (nn.TiedConvolution, error) {
				w, h := window(c, at, 2, false), window(c, at+1, 2, false)
				in, perPlane := planes(weight, false, 1, h.Size, w.Size)
				return nn.DepthWise(in, perPlane, h, w), nil
			},
		}.passes(),
		convolution[nn.LocalConvolution]{"SpatialConvolutionLocal", scratch, imageParams("k d pad input output"), false,
			func(c *sig.Call, at int, weight *tensor.Tensor, _ int) (nn.LocalConvolution, error) {
				l, input := nn.LocalConvolution{W: window(c, at, 2, false), H: window(c, at+1, 2, false)}, c.Tensor(0)
				l.Out = quotient(weight.Len(), c.Int(at+8), c.Int(at+9), size(input, -3), l.H.Size, l.W.Size)
				if w, h := c.Int(at+6), c.Int(at+7); size(input, -1) != w || size(input, -2) != h {
					return l, fmt.Errorf("size mismatch: the images are %dx%d, but %dx%d is expected", size(input, -2), size(input, -1), h, w)
				}
				return l, nil
			},
		}.passes(),
	)
}

func temporal() []sig.Func {
	const steps = "kW:int dW:int"
	whole := convolution[nn.TemporalConvolution]{"TemporalConvolution", [3]string{}, steps, false,
		func(c *sig.Call, at int, weight *tensor.Tensor, _ int) (nn.TemporalConvolution, error) {
			l := nn.TemporalConvolution{Size: c.Int(at), Stride: c.Int(at + 1)}
			l.In, l.Out = planes(weight, false, 1, l.Size)
			return l, nil
		},
	}.passes()
	sampled := convolution[nn.RowConvolution]{"TemporalSubSampling", [3]string{}, steps, false,
		func(c *sig.Call, at int, _ *tensor.Tensor, _ int) (nn.RowConvolution, error) {
			return nn.RowConvolution{Window: dense(c.Int(at), c.Int(at+1)), Shared: true}, nil
		},
	}.passes()
	// Only their forward passes repeat the sizes that the weight gives.
	whole[0].Forms[0].Params += " [inputFrameSize:int] [outputFrameSize:int]"
	sampled[0].Forms[0].Params += " [inputFrameSize:int]"
	return slices.Concat(whole, sampled,
		convolution[nn.RowConvolution]{"TemporalRowConvolution", [3]string{finputs, finputs, finputs}, steps + " padW:int featFirst:bool", false,
			func(c *sig.Call, at int, _ *tensor.Tensor, _ int) (nn.RowConvolution, error) {
				return nn.RowConvolution{Window: window(c, at, 1, false), FeaturesFirst: c.Bool(at + 3)}, nil
			},
		}.passes())
}
