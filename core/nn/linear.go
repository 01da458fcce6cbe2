package nn

import (
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// LinearForward writes weight·x + bias for each vector x of input. The weight
// is a matrix, outputs x inputs.
func LinearForward(env *work.Env, output, input, weight, bias *tensor.Tensor) error {
	return byType(weight, linear[float32], linear[float64])(env, output, input, weight, bias)
}

// LinearBackward writes the gradient of [LinearForward] with respect to input.
func LinearBackward(env *work.Env, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	return byType(weight, linearBack[float32], linearBack[float64])(env, gradInput, input, gradOutput, weight)
}

// LinearAccumulate adds the gradients of [LinearForward] with respect to the parameters.
func LinearAccumulate(env *work.Env, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	return byType(gradWeight, linearLearn[float32], linearLearn[float64])(env, gradWeight, gradBias, input, gradOutput, scale)
}

// linearShape is a linear layer fitted to one input.
type linearShape struct {
	batched        bool
	count, in, out int
}

func (s linearShape) outputSizes() []int {
	if s.batched {
		return []int{s.count, s.out}
	}
	return []int{s.out}
}

func fitLinear[E float](o *operands[E], input, weight *tensor.Tensor) linearShape {
	switch {
	case !o.has("weight", weight, tensor.TypeOf[E]()) || !o.has("input", input, tensor.TypeOf[E]()):
	case weight.Dim() != 2:
		o.failf("weight is %s, but a matrix is expected", shapeOf(weight))
	case input.Dim() != 1 && input.Dim() != 2:
		o.failf("input is %s, but input must be vector or matrix ([batch x] features)", shapeOf(input))
	case input.Size(input.Dim()-1) != weight.Size(1):
		o.failf("size mismatch: input is %s, but %d features are expected", shapeOf(input), weight.Size(1))
	case input.Dim() == 1:
		return linearShape{count: 1, in: weight.Size(1), out: weight.Size(0)}
	default:
		return linearShape{batched: true, count: input.Size(0), in: weight.Size(1), out: weight.Size(0)}
	}
	return linearShape{}
}

func linear[E float](env *work.Env, output, input, weight, bias *tensor.Tensor) error {
	o := &operands[E]{env: env}
	s := fitLinear(o, input, weight)
	x, w, b := o.readMatrix("input", input), o.readMatrix("weight", weight), o.readOptional("bias", bias, s.out)
	y := o.write("output", output, s.outputSizes()...)
	fillRows(o, y, s.out, b)
	o.multiply(1, x, w.Transposed(), 1, kernel.Dense(y, s.count, s.out))
	return o.finish()
}

func linearBack[E float](env *work.Env, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	o := &operands[E]{env: env}
	s := fitLinear(o, input, weight)
	w := o.readMatrix("weight", weight)
	dy := kernel.Dense(o.readN("gradOutput", gradOutput, s.count*s.out), s.count, s.out)
	dx := kernel.Dense(o.writeLike("gradInput", gradInput, input), s.count, s.in)
	o.multiply(1, dy, w, 0, dx)
	return o.finish()
}

func linearLearn[E float](env *work.Env, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	s := fitLinear(o, input, gradWeight)
	x := o.readMatrix("input", input)
	dy := kernel.Dense(o.readN("gradOutput", gradOutput, s.count*s.out), s.count, s.out)
	dw := kernel.Dense(o.update("gradWeight", gradWeight, s.out*s.in), s.out, s.in)
	db := o.updateOptional("gradBias", gradBias, s.out)
	o.multiply(E(scale), dy.Transposed(), x, 1, dw)
	addRows(o, db, dy.Data, E(scale))
	return o.finish()
}

// fillRows sets each row of data to values, or to zero if there are none.
func fillRows[E float](o *operands[E], data []E, width int, values []E) {
	o.each(len(data)/max(width, 1), width/8, func(lo, hi int) {
		if values == nil {
			clear(data[lo*width : hi*width])
			return
		}
		for i := lo; i < hi; i++ {
			copy(part(data, i, width), values)
		}
	})
}

// addRows adds scale times each row of data to sum, if there is one.
func addRows[E float](o *operands[E], sum, data []E, scale E) {
	if sum == nil {
		return
	}
	o.inOrder(len(data)/len(sum), len(sum)/8, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			kernel.Axpy(sum, scale, part(data, i, len(sum)))
		}
	})
}
