package nn

import (
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// RowConvolution slides a filter of its own along each feature of a sequence.
// Its weight holds features x Window.Size elements, and its bias one for each feature.
type RowConvolution struct {
	Window Window

	// Shared gives each feature a single weight, for all its taps.
	Shared bool

	// FeaturesFirst takes sequences as features x frames.
	FeaturesFirst bool
}

// Forward writes the convolution of input.
func (c RowConvolution) Forward(env *work.Env, output, input, weight, bias *tensor.Tensor) error {
	return byType(weight, convolveRows[float32], convolveRows[float64])(env, c, output, input, weight, bias)
}

// Backward writes the gradient with respect to input.
func (c RowConvolution) Backward(env *work.Env, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	return byType(weight, convolveRowsBack[float32], convolveRowsBack[float64])(env, c, gradInput, input, gradOutput, weight)
}

// Accumulate adds the gradients with respect to the parameters.
func (c RowConvolution) Accumulate(env *work.Env, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	pass := byType(gradWeight, convolveRowsLearn[float32], convolveRowsLearn[float64])
	return pass(env, c, gradWeight, gradBias, input, gradOutput, scale)
}

// rowPlan is a row convolution fitted to one input.
type rowPlan[E float] struct {
	RowConvolution
	x                                  []E
	count, features, frames, positions int
	perFeature                         int // weights
	outputSizes                        []int
}

func planRows[E float](o *operands[E], c RowConvolution, input *tensor.Tensor) *rowPlan[E] {
	p := &rowPlan[E]{RowConvolution: c, x: o.read("input", input), perFeature: c.Window.Size}
	if o.check(c.Window.check()) && input.Dim() != 2 && input.Dim() != 3 {
		o.failf("input is %s, but a 2D or 3D tensor ([batch x] frames x features) is expected", shapeOf(input))
	}
	if o.err != nil {
		return p
	}
	ofFrames, ofFeatures := input.Dim()-2, input.Dim()-1
	if c.FeaturesFirst {
		ofFrames, ofFeatures = ofFeatures, ofFrames
	}
	if c.Shared {
		p.perFeature = 1
	}
	p.frames, p.features, p.outputSizes = input.Size(ofFrames), input.Size(ofFeatures), input.Sizes()
	p.count, p.positions = len(p.x)/(p.frames*p.features), c.Window.positions(p.frames)
	if p.outputSizes[ofFrames] = p.positions; p.positions == 0 {
		o.failf("size mismatch: input is %s, shorter than the kernel's %d frames", shapeOf(input), c.Window.reach())
	}
	return p
}

// rowWindow is the taps of one position that fall inside the input.
type rowWindow struct {
	feature, out       int
	in, inStep         int
	weight, weightStep int
	taps               int
}

// eachWindow visits the windows of different features in parallel.
func (p *rowPlan[E]) eachWindow(o *operands[E], body func(rowWindow)) {
	place := func(sample, feature, frame, frames int) int {
		if p.FeaturesFirst {
			return (sample*p.features+feature)*frames + frame
		}
		return (sample*frames+frame)*p.features + feature
	}
	o.each(p.features, p.count*p.positions*min(p.Window.Size, p.frames), func(lo, hi int) {
		w := rowWindow{inStep: place(0, 0, p.Window.Dilation, p.frames), weightStep: min(p.perFeature-1, 1)}
		for i := range p.count * p.positions {
			sample, position := i/p.positions, i%p.positions
			start := position*p.Window.Stride - p.Window.Pad
			first, end := within(start, p.Window.Dilation, p.Window.Size, p.frames)
			for w.feature, w.taps = lo, end-first; w.feature < hi; w.feature++ {
				w.out, w.in = place(sample, w.feature, position, p.positions), place(sample, w.feature, start+first*p.Window.Dilation, p.frames)
				w.weight = w.feature*p.perFeature + first*w.weightStep
				body(w)
			}
		}
	})
}

func convolveRows[E float](env *work.Env, c RowConvolution, output, input, weight, bias *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planRows(o, c, input)
	w, b := o.readN("weight", weight, p.features*p.perFeature), o.readOptional("bias", bias, p.features)
	y := o.write("output", output, p.outputSizes...)
	p.eachWindow(o, func(r rowWindow) {
		sum := valueOr(b, r.feature, 0)
		for k := range r.taps {
			sum += w[r.weight+k*r.weightStep] * p.x[r.in+k*r.inStep]
		}
		y[r.out] = sum
	})
	return o.finish()
}

func convolveRowsBack[E float](env *work.Env, c RowConvolution, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planRows(o, c, input)
	w, dy := o.readN("weight", weight, p.features*p.perFeature), o.readShaped("gradOutput", gradOutput, p.outputSizes...)
	dx := o.writeLike("gradInput", gradInput, input)
	clear(dx)
	p.eachWindow(o, func(r rowWindow) {
		for k := range r.taps {
			dx[r.in+k*r.inStep] += w[r.weight+k*r.weightStep] * dy[r.out]
		}
	})
	return o.finish()
}

func convolveRowsLearn[E float](env *work.Env, c RowConvolution, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	p := planRows(o, c, input)
	dy := o.readShaped("gradOutput", gradOutput, p.outputSizes...)
	dw, db := o.update("gradWeight", gradWeight, p.features*p.perFeature), o.updateOptional("gradBias", gradBias, p.features)
	p.eachWindow(o, func(r rowWindow) {
		g := E(scale) * dy[r.out]
		for k := range r.taps {
			dw[r.weight+k*r.weightStep] += g * p.x[r.in+k*r.inStep]
		}
		if db != nil {
			db[r.feature] += g
		}
	})
	return o.finish()
}
