package nn

import (
	"github.com/wicklua/wick/core/random"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// PReLUForward multiplies the elements of input that are not positive by a
// slope. The weight holds one slope for all, or one for each plane: along the
// second dimension or, failing that, the first of a vector or an image.
func PReLUForward(env *work.Env, output, input, weight *tensor.Tensor) error {
	return byType(weight, sloped[float32], sloped[float64])(env, output, input, input, weight)
}

// PReLUBackward writes the gradient of [PReLUForward] with respect to input.
func PReLUBackward(env *work.Env, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	return byType(weight, sloped[float32], sloped[float64])(env, gradInput, input, gradOutput, weight)
}

// PReLUAccumulate adds the gradient of [PReLUForward] with respect to the weight.
func PReLUAccumulate(env *work.Env, gradWeight, input, gradOutput *tensor.Tensor, scale float64) error {
	return byType(gradWeight, slopesLearn[float32], slopesLearn[float64])(env, gradWeight, input, gradOutput, scale)
}

// slopeRun returns the number of consecutive elements that share one of the slopes.
func slopeRun[E float](o *operands[E], input *tensor.Tensor, slopes int) int {
	switch {
	case o.err != nil:
	case slopes == 1:
		return input.Len()
	case input.Dim() > 1 && input.Size(1) == slopes:
		return input.Len() / (input.Size(0) * slopes)
	case input.Dim()%2 == 1 && input.Size(0) == slopes:
		return input.Len() / slopes
	default:
		o.failf("size mismatch: input is %s, but %d planes are expected", shapeOf(input), slopes)
	}
	return 1
}

// sloped writes values, times the slope where input is not positive.
func sloped[E float](env *work.Env, result, input, values, weight *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x, w := o.read("input", input), o.read("weight", weight)
	v, n := o.readN("gradOutput", values, len(x)), slopeRun(o, input, len(w))
	y := o.writeLike("the result", result, input)
	o.each(len(x), 1, func(lo, hi int) {
		for lo < hi {
			end, slope := min((lo/n+1)*n, hi), w[lo/n%len(w)]
			mapPairs(y[lo:end], x[lo:end], v[lo:end], func(x, v E) E { return v * gate(x > 0, slope) })
			lo = end
		}
	})
	return o.finish()
}

func slopesLearn[E float](env *work.Env, gradWeight, input, gradOutput *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	x, slopes := o.read("input", input), len(o.read("gradWeight", gradWeight))
	dy, dw, n := o.readN("gradOutput", gradOutput, len(x)), o.update("gradWeight", gradWeight, slopes), slopeRun(o, input, slopes)
	o.each(slopes, len(x)/max(slopes, 1), func(lo, hi int) {
		for plane := lo; plane < hi; plane++ {
			var sum float64
			for start := plane * n; start < len(x); start += slopes * n {
				for i := start; i < start+n; i++ {
					sum += float64(pick(x[i] > 0, 0, x[i]*dy[i]))
				}
			}
			dw[plane] += E(scale * sum)
		}
	})
	return o.finish()
}

// RandomSlopes writes, in the shape of input, 1 where that is positive, and
// elsewhere a number drawn uniformly from lower to upper.
func RandomSlopes(env *work.Env, g *random.Generator, slopes, input *tensor.Tensor, lower, upper float64) error {
	return byType(input, randomSlopes[float32], randomSlopes[float64])(env, g, slopes, input, lower, upper)
}

func randomSlopes[E float](env *work.Env, g *random.Generator, slopes, input *tensor.Tensor, lower, upper float64) error {
	o := &operands[E]{env: env}
	x, y := o.read("input", input), o.writeLike("noise", slopes, input)
	o.inOrder(len(x), 8, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if y[i] = 1; x[i] <= 0 {
				y[i] = E(g.Float64()*(upper-lower) + lower)
			}
		}
	})
	return o.finish()
}

// GatedLinear multiplies the first half of a dimension by the sigmoid of the second half.
type GatedLinear struct {
	Dim int // from 0
}

// Forward writes the gated half.
func (g GatedLinear) Forward(env *work.Env, output, input *tensor.Tensor) error {
	return byType(input, gateHalf[float32], gateHalf[float64])(env, g, output, input)
}

// Backward writes the gradient with respect to input.
func (g GatedLinear) Backward(env *work.Env, gradInput, input, gradOutput *tensor.Tensor) error {
	return byType(input, gateHalfBack[float32], gateHalfBack[float64])(env, g, gradInput, input, gradOutput)
}

// halve returns the sizes of half the input, and the length of its contiguous runs.
func halve[E float](o *operands[E], g GatedLinear, input *tensor.Tensor) (sizes []int, n int) {
	if o.err != nil || !o.check(input.CheckDim(g.Dim)) {
		return nil, 1
	}
	if sizes, n = input.Sizes(), 1; sizes[g.Dim]%2 != 0 {
		o.failf("input is %s, but dimension %d must be even", shapeOf(input), g.Dim+1)
		return nil, 1
	}
	sizes[g.Dim] /= 2
	for _, size := range sizes[g.Dim:] {
		n *= size
	}
	return sizes, n
}

func gateHalf[E float](env *work.Env, g GatedLinear, output, input *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x := o.read("input", input)
	sizes, n := halve(o, g, input)
	y := o.write("output", output, sizes...)
	o.each(len(y)/n, 4*n, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			result := part(y, i, n)
			transfer(Sigmoid, result, part(x, 2*i+1, n), 0, 0)
			mapPairs(result, result, part(x, 2*i, n), func(open, v E) E { return open * v })
		}
	})
	return o.finish()
}

func gateHalfBack[E float](env *work.Env, g GatedLinear, gradInput, input, gradOutput *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x := o.read("input", input)
	_, n := halve(o, g, input)
	dy, dx := o.readN("gradOutput", gradOutput, len(x)/2), o.writeLike("gradInput", gradInput, input)
	o.each(len(dy)/n, 4*n, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			values, ofValues, ofGates := part(x, 2*i, n), part(dx, 2*i, n), part(dx, 2*i+1, n)
			transfer(Sigmoid, ofGates, part(x, 2*i+1, n), 0, 0)
			for j, grad := range part(dy, i, n) {
				open := ofGates[j]
				ofValues[j], ofGates[j] = grad*open, grad*values[j]*open*(1-open)
			}
		}
	})
	return o.finish()
}
