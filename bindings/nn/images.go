package nn

import (
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/tensor"
)

func imageLoops() map[string]loop {
	all := map[string]loop{
		"unpool": func(l layer) error {
			return nn.Unpool(l.Env, l.output(), l.input(), l.tensor("indices"), l.integer("oheight"), l.integer("owidth"), false)
		},
		"unpoolBack": func(l layer) error { return nn.Repool(l.Env, l.gradInput(), l.gradOutput(), l.tensor("indices")) },
	}
	for name, transposed := range map[string]bool{"convolution": false, "fullConvolution": true} {
		all[name] = func(l layer) error {
			return l.convolution(transposed).Forward(l.Env, l.output(), l.input(), l.tensor("weight"), l.optional("bias"))
		}
		all[name+"Back"] = unlessFrozen(func(l layer) error {
			return l.convolution(transposed).Backward(l.Env, l.gradInput(), l.input(), l.gradOutput(), l.tensor("weight"))
		})
		all[name+"Learn"] = func(l layer) error {
			return l.convolution(transposed).Accumulate(l.Env, l.tensor("gradWeight"), l.gradBias(), l.input(), l.gradOutput(), l.scale())
		}
	}
	for name, pooling := range map[string]func(layer) nn.Pooling{"sliding": layer.sliding, "adaptive": layer.adaptive} {
		all[name+"Max"] = func(l layer) error {
			return pooling(l).Max(l.Env, l.output(), l.buffer("indices", tensor.Long), l.input())
		}
		all[name+"MaxBack"] = func(l layer) error {
			h, w := l.imageSize()
			return nn.Unpool(l.Env, l.gradInput(), l.gradOutput(), l.optional("indices"), h, w, true)
		}
		all[name+"Mean"] = func(l layer) error { return pooling(l).Mean(l.Env, l.output(), l.input()) }
		all[name+"MeanBack"] = unlessFrozen(func(l layer) error {
			return pooling(l).MeanBackward(l.Env, l.gradInput(), l.input(), l.gradOutput())
		})
	}
	for name, sampling := range map[string]nn.Sampling{
		"nearest": nn.Nearest, "bilinear": nn.Bilinear, "reflect": nn.Reflect, "replicate": nn.Replicate,
	} {
		all[name] = func(l layer) error { return l.resampling(sampling).Forward(l.Env, l.output(), l.input()) }
		all[name+"Back"] = func(l layer) error {
			return l.resampling(sampling).Backward(l.Env, l.gradInput(), l.input(), l.gradOutput())
		}
	}
	return all
}

func (l layer) windows() (h, w nn.Window) {
	h = nn.Window{Size: l.integer("kH"), Stride: l.integer("dH"), Pad: l.integerOr("padH", 0), Dilation: l.integerOr("dilationH", 1)}
	w = nn.Window{Size: l.integer("kW"), Stride: l.integer("dW"), Pad: l.integerOr("padW", 0), Dilation: l.integerOr("dilationW", 1)}
	return h, w
}

func (l layer) convolution(transposed bool) nn.Convolution {
	c := nn.Convolution{In: l.integer("nInputPlane"), Out: l.integer("nOutputPlane"), Groups: l.integerOr("groups", 1)}
	c.H, c.W = l.windows()
	if transposed {
		c.Transposed, c.ExtraH, c.ExtraW = true, l.integer("adjH"), l.integer("adjW")
	}
	return c
}

func (l layer) sliding() nn.Pooling {
	p := nn.Pooling{Ceil: l.flag("ceil_mode"), SkipPadding: !l.flag("count_include_pad")}
	p.H, p.W = l.windows()
	return p
}

func (l layer) adaptive() nn.Pooling { return nn.Pooling{OutH: l.integer("H"), OutW: l.integer("W")} }

// imageSize returns the last two sizes of the input.
func (l layer) imageSize() (h, w int) {
	input := l.input()
	if input.Dim() != 3 && input.Dim() != 4 {
		l.failf("input is %dD, but a 3D or 4D tensor ([batch x] planes x height x width) is expected", input.Dim())
	}
	return input.Size(input.Dim() - 2), input.Size(input.Dim() - 1)
}

func (l layer) resampling(sampling nn.Sampling) nn.Resampling {
	r := nn.Resampling{Sampling: sampling}
	h, w := l.imageSize()
	switch {
	case sampling == nn.Reflect || sampling == nn.Replicate:
		r.Top, r.Left = l.integer("pad_t"), l.integer("pad_l")
		r.H, r.W = r.Top+h+l.integer("pad_b"), r.Left+w+l.integer("pad_r")
	case l.flag("scale_factor"):
		factor := l.number("scale_factor")
		r.H, r.W = sig.Truncate(factor*float64(h)), sig.Truncate(factor*float64(w))
	default:
		r.H, r.W = l.integer("oheight"), l.integer("owidth")
	}
	return r
}
