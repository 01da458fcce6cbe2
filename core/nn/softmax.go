package nn

import (
	"math"
	"sync"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// SoftMax turns scores into probabilities: those of a vector, or those of the
// planes at each point of an image.
type SoftMax struct {
	Log bool // gives the logarithms of the probabilities
}

// Forward writes the probabilities.
func (s SoftMax) Forward(env *work.Env, output, input *tensor.Tensor) error {
	return byType(input, softMax[float32], softMax[float64])(env, s, output, input)
}

// Backward writes the gradient with respect to the input that gave output.
func (s SoftMax) Backward(env *work.Env, gradInput, output, gradOutput *tensor.Tensor) error {
	return byType(output, softMaxBack[float32], softMaxBack[float64])(env, s, gradInput, output, gradOutput)
}

// readScores returns the elements of vectors or images. A vector is taken for
// an image of one point.
func (o *operands[E]) readScores(name string, t *tensor.Tensor) ([]E, images) {
	switch {
	case t == nil || t.Dim() == 0 || t.Dim() == 3 || t.Dim() == 4:
		return o.readImages(name, t)
	case t.Dim() > 4:
		o.failf("%s is %s, but a 1D, 2D, 3D or 4D tensor is expected", name, shapeOf(t))
	}
	classes := t.Size(t.Dim() - 1)
	return o.read(name, t), images{count: t.Len() / max(classes, 1), planes: classes, h: 1, w: 1}
}

// eachPoint calls body on the scores at each point of a and b, to compute
// those of dst. The last argument is scratch space of the same length.
func eachPoint[E float](o *operands[E], s images, dst, a, b []E, body func(dst, a, b, scratch []E)) {
	n, area := s.planes, s.area()
	if o.err != nil || !o.check(o.env.Allow(n, 4*8)) {
		return
	}
	o.each(s.count*area, 4*n, func(lo, hi int) {
		buffer := borrow[E](4 * n)
		defer scratchPool[E]().Put(buffer)
		scratch, result, ownA, ownB := part(*buffer, 0, n), part(*buffer, 1, n), part(*buffer, 2, n), part(*buffer, 3, n)
		for i := lo; i < hi; i++ {
			if area == 1 {
				body(part(dst, i, n), part(a, i, n), part(b, i, n), scratch)
				continue
			}
			first := i/area*n*area + i%area
			gatherEvery(ownA, a[first:], area)
			gatherEvery(ownB, b[first:], area)
			body(result, ownA, ownB, scratch)
			for class, v := range result {
				dst[first+class*area] = v
			}
		}
	})
}

func softMax[E float](env *work.Env, f SoftMax, output, input *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x, s := o.readScores("input", input)
	eachPoint(o, s, o.writeLike("output", output, input), x, x, func(y, x, _, exps []E) {
		kernel.Apply(kernel.OpSubScalar, y, x, nil, nil, x[kernel.IndexOfMax(x)], 0)
		kernel.Exp(exps, y)
		if sum := kernel.Total(exps); f.Log {
			kernel.Apply(kernel.OpSubScalar, y, y, nil, nil, E(math.Log(sum)), 0)
		} else {
			kernel.Scale(y, E(1/sum), exps)
		}
	})
	return o.finish()
}

func softMaxBack[E float](env *work.Env, f SoftMax, gradInput, output, gradOutput *tensor.Tensor) error {
	o := &operands[E]{env: env}
	y, s := o.readScores("the output of the forward pass", output)
	dy := o.readN("gradOutput", gradOutput, len(y))
	eachPoint(o, s, o.writeLike("gradInput", gradInput, output), y, dy, func(dx, y, dy, scratch []E) {
		if f.Log {
			kernel.Exp(scratch, y)
			kernel.Apply(kernel.OpAddScaled, dx, dy, scratch, nil, E(-kernel.Total(dy)), 0)
			return
		}
		kernel.Apply(kernel.OpSubScalar, scratch, dy, nil, nil, kernel.Dot(dy, y), 0)
		kernel.Apply(kernel.OpMul, dx, y, scratch, nil, 0, 0)
	})
	return o.finish()
}

func gatherEvery[E float](dst, src []E, step int) {
	for i := range dst {
		dst[i] = src[i*step]
	}
}

var singleScratch, doubleScratch sync.Pool

func scratchPool[E float]() *sync.Pool {
	if kernel.TypeOf[E]() == kernel.Float {
		return &singleScratch
	}
	return &doubleScratch
}

// borrow returns at least n elements of stale memory.
func borrow[E float](n int) *[]E {
	if scratch, ok := scratchPool[E]().Get().(*[]E); ok && len(*scratch) >= n {
		return scratch
	}
	scratch := make([]E, n)
	return &scratch
}
