package nn

import (
	"math"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// FeaturePooling reduces each run of Size features to the root of the sum of
// their powers. Features lie along the first dimension, or the second if Batched.
type FeaturePooling struct {
	Size, Stride int
	Power        float64
	Batched      bool
}

// Forward writes the pooled features.
func (p FeaturePooling) Forward(env *work.Env, output, input *tensor.Tensor) error {
	return byType(input, poolFeatures[float32], poolFeatures[float64])(env, p, output, input)
}

// Backward writes the gradient with respect to input, given the output that Forward made of it.
func (p FeaturePooling) Backward(env *work.Env, gradInput, input, output, gradOutput *tensor.Tensor) error {
	return byType(input, poolFeaturesBack[float32], poolFeaturesBack[float64])(env, p, gradInput, input, output, gradOutput)
}

// featureWindows returns the sizes of the output, and a function that calls body
// with each of its offsets and those of the window: from first to end by step.
func featureWindows[E float](o *operands[E], p FeaturePooling, input *tensor.Tensor) (sizes []int, each func(body func(out, first, end, step int))) {
	window, dim := Window{Size: p.Size, Stride: p.Stride, Dilation: 1}, 0
	if p.Batched {
		dim = 1
	}
	if o.check(window.check()) && (input.Dim() <= dim || input.Size(dim) < p.Size) {
		o.failf("size mismatch: input is %s, but at least %d features are expected in dimension %d", shapeOf(input), p.Size, dim+1)
	}
	if o.err != nil {
		return nil, func(func(out, first, end, step int)) {}
	}
	sizes = input.Sizes()
	features, positions, step := sizes[dim], window.positions(sizes[dim]), 1
	for _, size := range sizes[dim+1:] {
		step *= size
	}
	sizes[dim] = positions
	return sizes, func(body func(out, first, end, step int)) {
		o.each(input.Len()/features, 16*positions*p.Size, func(lo, hi int) {
			for position := range positions {
				for i := lo; i < hi; i++ {
					first := (i/step*features+position*p.Stride)*step + i%step
					body((i/step*positions+position)*step+i%step, first, first+p.Size*step, step)
				}
			}
		})
	}
}

func poolFeatures[E float](env *work.Env, p FeaturePooling, output, input *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x := o.read("input", input)
	sizes, each := featureWindows(o, p, input)
	y := o.write("output", output, sizes...)
	each(func(out, first, end, step int) {
		var sum float64
		for at := first; at < end; at += step {
			sum += math.Pow(float64(x[at]), p.Power)
		}
		y[out] = E(math.Pow(sum, 1/p.Power))
	})
	return o.finish()
}

func poolFeaturesBack[E float](env *work.Env, p FeaturePooling, gradInput, input, output, gradOutput *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x := o.read("input", input)
	sizes, each := featureWindows(o, p, input)
	y := o.readShaped("the output of the forward pass", output, sizes...)
	dy, dx := o.readN("gradOutput", gradOutput, len(y)), o.writeLike("gradInput", gradInput, input)
	clear(dx)
	each(func(out, first, end, step int) {
		for at := first; at < end && y[out] != 0; at += step {
			dx[at] += dy[out] * E(math.Pow(float64(x[at]/y[out]), p.Power-1))
		}
	})
	return o.finish()
}
