package thnn

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/tensor"
)

// The indices of every max pooling count the elements of a plane, from 1.
const indicesParam = "indices:LongTensor "

func poolings() []sig.Func {
	return slices.Concat(
		maxPoolings("", "k d pad", false), maxPoolings("Dilated", "k d pad dilation", true),
		meanPoolings(), adaptivePoolings(), fractionalPoolings(), unpoolings(), otherPoolings())
}

// unpool is the backward pass of a max pooling of images, whose indices are at the given place.
func unpool(at int) body {
	return func(c *sig.Call) error {
		input := c.Tensor(0)
		if err := expectPooled(input, c.Tensor(1), 2); err != nil {
			return err
		}
		return nn.Unpool(c.Env, c.Tensor(2), c.Tensor(1), c.Tensor(at), size(input, -2), size(input, -1), true)
	}
}

// unpoolVolume is unpool for volumes.
func unpoolVolume(at int) body {
	return func(c *sig.Call) error {
		input := c.Tensor(0)
		if err := expectPooled(input, c.Tensor(1), 3); err != nil {
			return err
		}
		return nn.UnpoolVolume(c.Env, c.Tensor(2), c.Tensor(1), c.Tensor(at), size(input, -3), size(input, -2), size(input, -1), true)
	}
}

// expectPooled checks that gradOutput differs from input only in the last few sizes.
func expectPooled(input, gradOutput *tensor.Tensor, axes int) error {
	fits := input.Dim() == gradOutput.Dim()
	for d := range input.Dim() - axes {
		fits = fits && input.Size(d) == gradOutput.Size(d)
	}
	if !fits {
		return errors.New("size mismatch: gradOutput does not have the samples and planes of the input")
	}
	return nil
}

func maxPoolings(kind, prefixes string, dilated bool) []sig.Func {
	ofImages, ofVolumes := indicesParam+imageParams(prefixes)+"ceil_mode:bool", indicesParam+volumeParams(prefixes)+"ceil_mode:bool"
	perAxis := 3
	if dilated {
		perAxis = 4
	}
	return []sig.Func{
		forward("Spatial"+kind+"MaxPooling", forwardParams+ofImages, func(c *sig.Call) error {
			p := nn.Pooling{W: window(c, 3, 2, dilated), H: window(c, 4, 2, dilated), Ceil: c.Bool(3 + 2*perAxis)}
			return p.Max(c.Env, c.Tensor(1), c.Tensor(2), c.Tensor(0))
		}),
		backward("Spatial"+kind+"MaxPooling", backwardParams+ofImages, unpool(3)),
		forward("Volumetric"+kind+"MaxPooling", forwardParams+ofVolumes, func(c *sig.Call) error {
			p := nn.VolumePooling{T: window(c, 3, 3, dilated), W: window(c, 4, 3, dilated), H: window(c, 5, 3, dilated), Ceil: c.Bool(3 + 3*perAxis)}
			return p.Max(c.Env, c.Tensor(1), c.Tensor(2), c.Tensor(0))
		}),
		backward("Volumetric"+kind+"MaxPooling", backwardParams+ofVolumes, unpoolVolume(3)),
	}
}

func meanPoolings() []sig.Func {
	const modes = "ceil_mode:bool count_include_pad:bool"
	ofImages := func(c *sig.Call, at int) nn.Pooling {
		return nn.Pooling{W: window(c, at, 2, false), H: window(c, at+1, 2, false), Ceil: c.Bool(at + 6), SkipPadding: !c.Bool(at + 7)}
	}
	ofVolumes := func(c *sig.Call, at int) nn.VolumePooling {
		return nn.VolumePooling{
			T: window(c, at, 3, false), W: window(c, at+1, 3, false), H: window(c, at+2, 3, false),
			Ceil: c.Bool(at + 9), SkipPadding: !c.Bool(at + 10),
		}
	}
	return []sig.Func{
		forward("SpatialAveragePooling", forwardParams+imageParams("k d pad")+modes, func(c *sig.Call) error {
			return ofImages(c, 2).Mean(c.Env, c.Tensor(1), c.Tensor(0))
		}),
		backward("SpatialAveragePooling", backwardParams+imageParams("k d pad")+modes, func(c *sig.Call) error {
			return ofImages(c, 3).MeanBackward(c.Env, c.Tensor(2), c.Tensor(0), c.Tensor(1))
		}),
		forward("VolumetricAveragePooling", forwardParams+volumeParams("k d pad")+modes, func(c *sig.Call) error {
			return ofVolumes(c, 2).Mean(c.Env, c.Tensor(1), c.Tensor(0))
		}),
		backward("VolumetricAveragePooling", backwardParams+volumeParams("k d pad")+modes, func(c *sig.Call) error {
			return ofVolumes(c, 3).MeanBackward(c.Env, c.Tensor(2), c.Tensor(0), c.Tensor(1))
		}),
	}
}

func adaptivePoolings() []sig.Func {
	return []sig.Func{
		forward("SpatialAdaptiveMaxPooling", forwardParams+indicesParam+"owidth:int oheight:int", func(c *sig.Call) error {
			return nn.Pooling{OutW: c.Int(3), OutH: c.Int(4)}.Max(c.Env, c.Tensor(1), c.Tensor(2), c.Tensor(0))
		}),
		backward("SpatialAdaptiveMaxPooling", backwardParams+indicesParam, unpool(3)),
		forward("SpatialAdaptiveAveragePooling", forwardParams+"owidth:int oheight:int", func(c *sig.Call) error {
			return nn.Pooling{OutW: c.Int(2), OutH: c.Int(3)}.Mean(c.Env, c.Tensor(1), c.Tensor(0))
		}),
		backward("SpatialAdaptiveAveragePooling", backwardParams, func(c *sig.Call) error {
			p := nn.Pooling{OutW: size(c.Tensor(1), -1), OutH: size(c.Tensor(1), -2)}
			return p.MeanBackward(c.Env, c.Tensor(2), c.Tensor(0), c.Tensor(1))
		}),
	}
}

func fractionalPoolings() []sig.Func {
	ofImages, ofVolumes := imageParams("output poolSize")+indicesParam, volumeParams("output poolSize")+indicesParam
	// The settings name the last dimension first, so in a volume time comes after the width.
	pool := func(axes int) body {
		return func(c *sig.Call) error {
			var p nn.FractionalPooling
			for axis := axes - 1; axis >= 0; axis-- {
				p.Out, p.Size = append(p.Out, c.Int(2+axis)), append(p.Size, c.Int(2+axes+axis))
			}
			return p.Max(c.Env, c.Tensor(1), c.Tensor(2+2*axes), c.Tensor(0), c.Tensor(3+2*axes))
		}
	}
	return []sig.Func{
		forward("SpatialFractionalMaxPooling", forwardParams+ofImages+"randomSamples:T", pool(2)),
		backward("SpatialFractionalMaxPooling", backwardParams+ofImages, unpool(7)),
		forward("VolumetricFractionalMaxPooling", forwardParams+ofVolumes+"randomSamples:T", pool(3)),
		backward("VolumetricFractionalMaxPooling", backwardParams+ofVolumes, unpoolVolume(9)),
	}
}

func unpoolings() []sig.Func {
	ofImages, ofVolumes := indicesParam+"owidth:int oheight:int", indicesParam+volumeParams("o d pad")
	return []sig.Func{
		forward("SpatialMaxUnpooling", forwardParams+ofImages, func(c *sig.Call) error {
			return nn.Unpool(c.Env, c.Tensor(1), c.Tensor(0), c.Tensor(2), c.Int(4), c.Int(3), false)
		}),
		backward("SpatialMaxUnpooling", backwardParams+ofImages, func(c *sig.Call) error {
			return nn.Repool(c.Env, c.Tensor(2), c.Tensor(1), c.Tensor(3))
		}),
		forward("VolumetricMaxUnpooling", forwardParams+ofVolumes, func(c *sig.Call) error {
			return nn.UnpoolVolume(c.Env, c.Tensor(1), c.Tensor(0), c.Tensor(2), c.Int(3), c.Int(5), c.Int(4), false)
		}),
		backward("VolumetricMaxUnpooling", backwardParams+ofVolumes, func(c *sig.Call) error {
			return nn.RepoolVolume(c.Env, c.Tensor(2), c.Tensor(1), c.Tensor(3))
		}),
	}
}

// asImage returns sequences as an image with a row for each frame, and a plane for each sequence.
func asImage(c *sig.Call, sequences *tensor.Tensor) (*tensor.Tensor, error) {
	switch sequences.Dim() {
	case 3:
		return sequences, nil
	case 2:
		dense, err := tensor.Contiguous(c.Env, sequences)
		if err != nil {
			return nil, err
		}
		return dense.View(1, dense.Size(0), dense.Size(1))
	}
	return nil, fmt.Errorf("a %dD tensor was given, but a 2D or 3D one ([batch x] frames x features) is expected", sequences.Dim())
}

// inTime runs a loop for images on the sequences at one place, and gives the result at another their rank.
func inTime(source, result int, run func(c *sig.Call, image *tensor.Tensor) error) body {
	return func(c *sig.Call) error {
		single := c.Tensor(source).Dim() == 2
		image, err := asImage(c, c.Tensor(source))
		if err == nil {
			err = run(c, image)
		}
		if r := c.Tensor(result); err == nil && single {
			return r.Resize(c.Env, size(r, 1), size(r, 2))
		}
		return err
	}
}

func otherPoolings() []sig.Func {
	const featureParams = "power:number width:int stride:int batchMode:bool"
	ofFeatures := func(c *sig.Call, at int) nn.FeaturePooling {
		return nn.FeaturePooling{Power: c.Float(at), Size: c.Int(at + 1), Stride: c.Int(at + 2), Batched: c.Bool(at + 3)}
	}
	return []sig.Func{
		forward("TemporalMaxPooling", forwardParams+indicesParam+"kW:int dW:int", inTime(0, 1, func(c *sig.Call, image *tensor.Tensor) error {
			return nn.Pooling{H: dense(c.Int(3), c.Int(4)), W: dense(1, 1)}.Max(c.Env, c.Tensor(1), c.Tensor(2), image)
		})),
		backward("TemporalMaxPooling", backwardParams+indicesParam+"kW:int dW:int", inTime(1, 2, func(c *sig.Call, image *tensor.Tensor) error {
			return nn.Unpool(c.Env, c.Tensor(2), image, c.Tensor(3), size(c.Tensor(0), -2), size(c.Tensor(0), -1), true)
		})),
		forward("FeatureLPPooling", forwardParams+featureParams, func(c *sig.Call) error {
			return ofFeatures(c, 2).Forward(c.Env, c.Tensor(1), c.Tensor(0))
		}),
		backward("FeatureLPPooling", "gradOutput:T input:T output:T gradInput:T "+featureParams, func(c *sig.Call) error {
			return ofFeatures(c, 4).Backward(c.Env, c.Tensor(3), c.Tensor(1), c.Tensor(2), c.Tensor(0))
		}),
	}
}
