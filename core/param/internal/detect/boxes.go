// Package detect holds the last layers of object detectors, which choose among boxes.
//
// Each has a Run method, whose inputs are contiguous tensors of floats that the
// caller has checked against its settings. A result with no boxes is an empty tensor.
package detect

import (
	"cmp"
	"math"
	"slices"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

type box struct {
	left, top, right, bottom float32
	score                    float32
	label                    int
}

func centred(x, y, w, h float32) box {
	return box{left: x - w/2, top: y - h/2, right: x + w/2, bottom: y + h/2}
}

// moved returns a box whose centre is shifted by parts of its size, and whose size is scaled by exponentials.
func (b box) moved(dx, dy, dw, dh float32) box {
	w, h := b.right-b.left, b.bottom-b.top
	return centred((b.left+b.right)/2+dx*w, (b.top+b.bottom)/2+dy*h, exp(dw)*w, exp(dh)*h)
}

func (b box) area() float32 { return (b.right - b.left) * (b.bottom - b.top) }

// overlap returns the area of the intersection over that of the union.
func (b box) overlap(other box) float32 {
	w, h := min(b.right, other.right)-max(b.left, other.left), min(b.bottom, other.bottom)-max(b.top, other.top)
	if w < 0 || h < 0 {
		return 0
	}
	return w * h / (b.area() + other.area() - w*h)
}

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }

func sigmoid(x float32) float32 { return 1 / (1 + exp(-x)) }

// best sorts boxes by falling score, and returns at most n of them. A negative n is no limit.
func best(boxes []box, n int) []box {
	slices.SortStableFunc(boxes, func(a, b box) int { return cmp.Compare(b.score, a.score) })
	if n >= 0 && n < len(boxes) {
		return boxes[:n]
	}
	return boxes
}

// suppress drops each of some sorted boxes that overlaps too much with a better one that is kept.
func suppress(env *work.Env, boxes []box, limit float32) ([]box, error) {
	kept := boxes[:0]
	for _, b := range boxes {
		if err := env.Err(); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(kept, func(better box) bool { return b.overlap(better) > limit }) {
			kept = append(kept, b)
		}
	}
	return kept, nil
}

// table returns a tensor with a row for each box, of the given sizes.
func table(boxes []box, row func(box) []float32, sizes ...int) *tensor.Tensor {
	if len(boxes) == 0 {
		return tensor.Empty(tensor.Float)
	}
	var data []float32
	for _, b := range boxes {
		data = append(data, row(b)...)
	}
	return tensor.From(data, append([]int{len(boxes)}, sizes...)...)
}

func detections(boxes []box) []*tensor.Tensor {
	return []*tensor.Tensor{table(boxes, func(b box) []float32 {
		return []float32{float32(b.label), b.score, b.left, b.top, b.right, b.bottom}
	}, 6)}
}
