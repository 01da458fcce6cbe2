package nn

import (
	"math"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// FractionalPooling takes the maxima of windows that are spaced at random, so
// that an image or a volume shrinks by any ratio. Out and Size have an entry for
// each of the last two or three dimensions.
type FractionalPooling struct {
	Out, Size []int
}

// Max writes the maximum of each window, and to indices its place in its plane.
// For each plane, samples holds a number from 0 to 1 for each axis, the last
// first. [Unpool] or [UnpoolVolume] is the backward pass.
func (p FractionalPooling) Max(env *work.Env, output, indices, input, samples *tensor.Tensor) error {
	return byType(input, poolFractions[float32], poolFractions[float64])(env, p, output, indices, input, samples)
}

// fractionalStart returns where window i of count starts, on an axis with slack
// elements beyond the first window.
func fractionalStart[E float](sample E, i, count, slack int) int {
	if i == count-1 {
		return slack
	}
	step := E(slack) / E(count-1)
	return min(max(int((E(i)+sample)*step)-int(sample*step), 0), slack)
}

func poolFractions[E float](env *work.Env, p FractionalPooling, output, indices, input, samples *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x, axes := o.read("input", input), len(p.Out)
	if o.err == nil && (axes < 2 || axes > 3 || len(p.Size) != axes || input.Dim() != axes+1 && input.Dim() != axes+2) {
		o.failf("input is %s, but a %dD or %dD tensor is expected", shapeOf(input), axes+1, axes+2)
	}
	if o.err != nil {
		return o.err
	}
	// An image is a volume of one frame.
	in, out, size, sizes := [3]int{1, 1, 1}, [3]int{1, 1, 1}, [3]int{1, 1, 1}, input.Sizes()
	copy(in[3-axes:], sizes[len(sizes)-axes:])
	copy(out[3-axes:], p.Out)
	copy(size[3-axes:], p.Size)
	copy(sizes[len(sizes)-axes:], p.Out)
	for axis := range in {
		if out[axis] < 1 || size[axis] < 1 || out[axis]+size[axis]-1 > in[axis] {
			o.failf("size mismatch: input is %s, too small for %s windows of %s", shapeOf(input), shapeText(p.Out), shapeText(p.Size))
		}
	}
	inLen, outLen := in[0]*in[1]*in[2], out[0]*out[1]*out[2]
	drawn := o.readN("the random samples", samples, len(x)/inLen*axes)
	y, places := o.write("output", output, sizes...), o.writeIndices("indices", indices, sizes...)
	o.each(len(y), 16+size[0]*size[1]*size[2], func(lo, hi int) {
		for i := lo; i < hi; i++ {
			plane, start := i/outLen, [3]int{}
			for axis, rest := 2, i%outLen; axis >= 3-axes; axis, rest = axis-1, rest/out[axis] {
				start[axis] = fractionalStart(drawn[plane*axes+2-axis], rest%out[axis], out[axis], in[axis]-size[axis])
			}
			y[i], places[i] = E(math.Inf(-1)), 0
			for line := range size[0] * size[1] {
				first := ((start[0]+line/size[1])*in[1]+start[1]+line%size[1])*in[2] + start[2]
				for j, v := range part(x, plane, inLen)[first : first+size[2]] {
					if v > y[i] {
						y[i], places[i] = v, int64(first+j+1)
					}
				}
			}
		}
	})
	return o.finish()
}
