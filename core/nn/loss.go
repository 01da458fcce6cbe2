package nn

import (
	"math"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Penalty is the loss of one element. Each comment gives its value for the
// prediction x and the target t.
type Penalty int

// The penalties.
const (
	Squared    Penalty = iota // (x - t)²
	Absolute                  // |x - t|
	SmoothL1                  // |x - t| < 1 ? (x - t)²/2 : |x - t| - 1/2
	BinaryCE                  // -t·log(x) - (1 - t)·log(1 - x)
	LogitCE                   // BinaryCE of sigmoid(x)
	Divergence                // t·(log(t) - x), for a logarithm x
	Hinge                     // max(0, margin - t·x)
	SoftHinge                 // log(1 + exp(-t·x))
	Embedded                  // t = 1: x; t = -1: max(0, margin - x)
)

// logFloor keeps the logarithm of a probability of 0 finite.
const logFloor = 1e-12

// Loss sums a penalty over the elements of an input and a target, which pair up
// in order whatever their shapes.
//
// The weights that its methods take may be nil. Otherwise they multiply the
// penalties, and repeat as often as it takes to cover the input.
type Loss struct {
	Penalty Penalty
	Margin  float64
	Average bool // divides by the number of elements
}

// Forward returns the loss.
func (l Loss) Forward(env *work.Env, input, target, weights *tensor.Tensor) (float64, error) {
	return byType(input, loss[float32], loss[float64])(env, l, input, target, weights)
}

// Backward writes the gradient with respect to input.
func (l Loss) Backward(env *work.Env, gradInput, input, target, weights *tensor.Tensor) error {
	return byType(input, lossBack[float32], lossBack[float64])(env, l, gradInput, input, target, weights)
}

// at returns the penalty, or its slope.
func (l Loss) at(x, t float64, slope bool) float64 {
	d := x - t
	switch l.Penalty {
	case Squared:
		return pick(slope, 2*d, d*d)
	case Absolute:
		return pick(slope, pick(d >= 0, 1.0, -1), math.Abs(d))
	case SmoothL1:
		return pick(slope, min(max(d, -1), 1), pick(math.Abs(d) < 1, d*d/2, math.Abs(d)-0.5))
	case BinaryCE:
		if slope {
			return d / ((1 - x + logFloor) * (x + logFloor))
		}
		return -t*math.Log(x+logFloor) - (1-t)*math.Log(1-x+logFloor)
	case LogitCE:
		if slope {
			return sigmoid(x) - t
		}
		return softPlus(x) - t*x
	case Divergence:
		if t <= 0 || slope {
			return -max(t, 0)
		}
		return t * (math.Log(t) - x)
	case Hinge:
		return pick(t*x < l.Margin, pick(slope, -t, l.Margin-t*x), 0)
	case SoftHinge:
		if slope {
			return -t * sigmoid(-t*x)
		}
		return softPlus(-t * x)
	default:
		if t == -1 {
			return pick(x <= l.Margin, pick(slope, -1, l.Margin-x), 0)
		}
		return pick(slope, t, pick(t == 1, x, 0))
	}
}

// lossTerms holds the operands of a Loss.
type lossTerms[E float] struct {
	x, t, weights []E
	scale         float64
}

func readTerms[E float](o *operands[E], l Loss, input, target, weights *tensor.Tensor) lossTerms[E] {
	terms := lossTerms[E]{x: o.read("input", input), scale: 1}
	terms.t = o.readN("target", target, len(terms.x))
	if weights != nil {
		terms.weights = o.read("weights", weights)
		if o.err == nil && len(terms.x)%len(terms.weights) != 0 {
			o.failf("size mismatch: weights of %s do not cover an input of %s", shapeOf(weights), shapeOf(input))
		}
	}
	if l.Average {
		terms.scale = 1 / float64(len(terms.x))
	}
	return terms
}

func (t *lossTerms[E]) weight(i int) float64 {
	if t.weights == nil {
		return 1
	}
	return float64(t.weights[i%len(t.weights)])
}

func loss[E float](env *work.Env, l Loss, input, target, weights *tensor.Tensor) (float64, error) {
	o := &operands[E]{env: env}
	terms := readTerms(o, l, input, target, weights)
	var sum float64
	o.inOrder(len(terms.x), 4, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			x := float64(terms.x[i])
			if l.Penalty == BinaryCE && (x < 0 || x > 1) {
				o.failf("element %d of the input is %g, but a probability between 0 and 1 is expected", i+1, x)
				return
			}
			sum += terms.weight(i) * l.at(x, float64(terms.t[i]), false)
		}
	})
	return float64(E(sum * terms.scale)), o.finish()
}

func lossBack[E float](env *work.Env, l Loss, gradInput, input, target, weights *tensor.Tensor) error {
	o := &operands[E]{env: env}
	terms := readTerms(o, l, input, target, weights)
	dx := o.writeLike("gradInput", gradInput, input)
	o.each(len(dx), 4, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			dx[i] = E(terms.scale * terms.weight(i) * l.at(float64(terms.x[i]), float64(terms.t[i]), true))
		}
	})
	return o.finish()
}
