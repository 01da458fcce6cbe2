package nn

import (
	"slices"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// ClassNLL is the negative log-likelihood of the right classes. The input holds
// log-probabilities: a vector, or an image with a plane for each class. The
// target holds the class of each vector, or of each point.
//
// The weights that its methods take, one for each class, may be nil.
type ClassNLL struct {
	Average bool  // divides by the total weight of the targets
	Ignore  int64 // a target that counts for nothing
}

// Forward returns the loss, and the total weight of the targets.
func (l ClassNLL) Forward(env *work.Env, input, target, weights *tensor.Tensor) (loss, weight float64, err error) {
	return byType(input, classNLL[float32], classNLL[float64])(env, l, nil, input, target, weights)
}

// Backward writes the gradient with respect to input.
func (l ClassNLL) Backward(env *work.Env, gradInput, input, target, weights *tensor.Tensor) error {
	_, _, err := byType(input, classNLL[float32], classNLL[float64])(env, l, gradInput, input, target, weights)
	return err
}

// readClasses returns n targets, each of them a class or else spare.
func readClasses[E float](o *operands[E], target *tensor.Tensor, n, classes int, spare int64) []int64 {
	o.expectLen("target", target, n)
	targets := o.indices("target", target)
	for i, class := range targets {
		if class != spare && (class < 1 || class > int64(classes)) {
			o.failf("target %d is %d, but the classes are 1 to %d", i+1, class, classes)
			return nil
		}
	}
	return targets
}

// classNLL writes the gradient too, if there is a gradInput.
func classNLL[E float](env *work.Env, l ClassNLL, gradInput, input, target, weights *tensor.Tensor) (loss, weight float64, err error) {
	o := &operands[E]{env: env}
	x, s := o.readScores("input", input)
	targets, w := readClasses(o, target, s.count*s.area(), s.planes, l.Ignore), o.readOptional("weights", weights, s.planes)
	eachTarget := func(body func(at int, weight float64)) {
		o.inOrder(len(targets), 4, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				if class := int(targets[i] - 1); targets[i] != l.Ignore {
					body((i/s.area()*s.planes+class)*s.area()+i%s.area(), float64(valueOr(w, class, 1)))
				}
			}
		})
	}
	eachTarget(func(at int, share float64) {
		loss -= share * float64(x[at])
		weight += share
	})
	divisor := 1.0
	if l.Average && weight != 0 {
		divisor = weight
	}
	if gradInput != nil {
		dx := o.writeLike("gradInput", gradInput, input)
		fillPlanes(o, dx, s, nil)
		eachTarget(func(at int, share float64) { dx[at] = E(-share / divisor) })
	}
	return float64(E(loss / divisor)), weight, o.finish()
}

// MultiMargin penalizes each wrong class that scores within Margin of a right
// one, and takes the mean over the classes. The input is a vector of scores,
// and the target its class.
//
// The weights that its methods take, one for each class, may be nil.
type MultiMargin struct {
	Margin  float64
	Squared bool // squares each penalty
	Average bool // divides by the size of the batch

	// MultiLabel makes the target as long as the input: the right classes,
	// and after them zeros.
	MultiLabel bool
}

// Forward returns the loss.
func (l MultiMargin) Forward(env *work.Env, input, target, weights *tensor.Tensor) (float64, error) {
	return byType(input, multiMargin[float32], multiMargin[float64])(env, l, nil, input, target, weights)
}

// Backward writes the gradient with respect to input.
func (l MultiMargin) Backward(env *work.Env, gradInput, input, target, weights *tensor.Tensor) error {
	_, err := byType(input, multiMargin[float32], multiMargin[float64])(env, l, gradInput, input, target, weights)
	return err
}

// multiMargin writes the gradient too, if there is a gradInput.
func multiMargin[E float](env *work.Env, l MultiMargin, gradInput, input, target, weights *tensor.Tensor) (float64, error) {
	o := &operands[E]{env: env}
	x, s := o.readScores("input", input)
	if s.area() > 1 {
		o.failf("input is %s, but a vector or a matrix is expected", shapeOf(input))
	}
	labels, spare := 1, int64(1)
	if l.MultiLabel {
		labels, spare = s.planes, 0
	}
	targets, w := readClasses(o, target, s.count*labels, s.planes, spare), o.readOptional("weights", weights, s.planes)
	var dx []E
	if gradInput != nil {
		dx = o.writeLike("gradInput", gradInput, input)
		fillPlanes(o, dx, s, nil)
	}
	scale := 1 / float64(s.planes)
	if l.Average {
		scale /= float64(s.count)
	}
	var loss float64
	isRight := table[bool](o, s.planes)
	for i := 0; i < s.count && o.err == nil; i++ {
		right := part(targets, i, labels)
		if end := slices.Index(right, 0); end >= 0 {
			right = right[:end]
		}
		clear(isRight)
		for _, class := range right {
			isRight[class-1] = true
		}
		var grads []E
		if dx != nil {
			grads = part(dx, i, s.planes)
		}
		o.inOrder(len(right), s.planes, func(lo, hi int) {
			for _, class := range right[lo:hi] {
				loss += outscore(l, grads, part(x, i, s.planes), isRight, int(class-1), scale*float64(valueOr(w, int(class-1), 1)))
			}
		})
	}
	return float64(E(loss)), o.finish()
}

// outscore returns the weighted penalties of the wrong classes against one right
// class, and adds their gradient to grads, if there are any.
func outscore[E float](l MultiMargin, grads, scores []E, isRight []bool, right int, weight float64) (loss float64) {
	for class, score := range scores {
		excess := l.Margin - float64(scores[right]) + float64(score)
		if isRight[class] || excess <= 0 {
			continue
		}
		loss += weight * pick(l.Squared, excess*excess, excess)
		if grads != nil {
			slope := E(weight * pick(l.Squared, 2*excess, 1))
			grads[class] += slope
			grads[right] -= slope
		}
	}
	return loss
}
