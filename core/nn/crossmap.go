package nn

import (
	"math"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// CrossMapNorm is local response normalization. It divides each element of an
// image by (K + Alpha/Size · s)^Beta, where s is the sum of the squares at the
// same point of the Size planes around its own.
type CrossMapNorm struct {
	Size           int
	Alpha, Beta, K float64
}

// Forward writes the normalized input, and to scale the bases of the divisors.
func (n CrossMapNorm) Forward(env *work.Env, output, scale, input *tensor.Tensor) error {
	return byType(input, crossMap[float32], crossMap[float64])(env, n, output, scale, input)
}

// Backward writes the gradient with respect to input, given what Forward wrote.
func (n CrossMapNorm) Backward(env *work.Env, gradInput, input, output, scale, gradOutput *tensor.Tensor) error {
	return byType(input, crossMapBack[float32], crossMapBack[float64])(env, n, gradInput, input, output, scale, gradOutput)
}

// eachNeighbourhood calls body with the index of every plane of every image,
// and the range of the planes around it.
func eachNeighbourhood[E float](o *operands[E], n CrossMapNorm, s images, body func(plane, first, end int)) {
	if n.Size < 1 {
		o.failf("the size is %d, but must be at least 1", n.Size)
	}
	half := min((n.Size-1)/2, s.planes)
	o.each(s.count*s.planes, s.area()*(half+8), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			image := i - i%s.planes
			body(i, max(i-half, image), min(i+half+1, image+s.planes))
		}
	})
}

// attenuation is scale to the power -beta.
func attenuation[E float](scale E, beta float64) E {
	if beta == 0.75 { // the usual setting, and several times faster so
		root := math.Sqrt(float64(scale))
		return E(1 / (root * math.Sqrt(root)))
	}
	return E(math.Pow(float64(scale), -beta))
}

func crossMap[E float](env *work.Env, n CrossMapNorm, output, scale, input *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x, s := o.readImages("input", input)
	y, scales := o.writeLike("output", output, input), o.writeLike("scale", scale, input)
	eachNeighbourhood(o, n, s, func(plane, first, end int) {
		sums := part(scales, plane, s.area())
		kernel.Fill(sums, E(n.K))
		for near := first; near < end; near++ {
			values := part(x, near, s.area())
			kernel.Apply(kernel.OpAddMul, sums, sums, values, values, E(n.Alpha/float64(n.Size)), 0)
		}
		mapPairs(part(y, plane, s.area()), part(x, plane, s.area()), sums, func(v, sum E) E { return v * attenuation(sum, n.Beta) })
	})
	return o.finish()
}

func crossMapBack[E float](env *work.Env, n CrossMapNorm, gradInput, input, output, scale, gradOutput *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x, s := o.readImages("input", input)
	y, scales := o.readN("the output of the forward pass", output, len(x)), o.readN("the scale of the forward pass", scale, len(x))
	dy, dx := o.readN("gradOutput", gradOutput, len(x)), o.writeLike("gradInput", gradInput, input)
	coupling, area := E(2*n.Alpha*n.Beta/float64(n.Size)), s.area()
	eachNeighbourhood(o, n, s, func(plane, first, end int) {
		for i := plane * area; i < (plane+1)*area; i++ {
			var sum E
			for near := i + (first-plane)*area; near < end*area; near += area {
				sum += dy[near] * y[near] / scales[near]
			}
			dx[i] = dy[i]*attenuation(scales[i], n.Beta) - coupling*x[i]*sum
		}
	})
	return o.finish()
}
