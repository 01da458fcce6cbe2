package nn

import (
	"fmt"

	"github.com/wicklua/wick/core/tensor"
)

// maxExtent bounds every setting that is a length, so that the product of two
// of them, plus a tensor's size, cannot overflow.
const maxExtent = 1 << 30

// images is the shape of one image, or of a batch of them.
type images struct {
	batched             bool
	count, planes, h, w int
}

func (s images) area() int { return s.h * s.w }

// sampleLen is the number of elements in one image.
func (s images) sampleLen() int { return s.planes * s.h * s.w }

func (s images) sizes() []int {
	if s.batched {
		return []int{s.count, s.planes, s.h, s.w}
	}
	return []int{s.planes, s.h, s.w}
}

// with returns the shape of as many images of another size.
func (s images) with(planes, h, w int) images {
	s.planes, s.h, s.w = planes, h, w
	return s
}

// readImages returns the elements and the shape of a 3D or 4D tensor.
func (o *operands[E]) readImages(name string, t *tensor.Tensor) ([]E, images) {
	data := o.read(name, t)
	switch {
	case o.err != nil:
	case t.Dim() == 3:
		return data, images{count: 1, planes: t.Size(0), h: t.Size(1), w: t.Size(2)}
	case t.Dim() == 4:
		return data, images{batched: true, count: t.Size(0), planes: t.Size(1), h: t.Size(2), w: t.Size(3)}
	default:
		o.failf("%s is %s, but a 3D or 4D tensor ([batch x] planes x height x width) is expected", name, shapeOf(t))
	}
	return nil, images{}
}

// Window says how a kernel slides along one axis of an image.
type Window struct {
	Size     int // taps of the kernel
	Stride   int // distance from one position of the kernel to the next
	Pad      int // zeros imagined at each end of the axis
	Dilation int // distance between taps; 1 for a dense kernel
}

func (w Window) check() error {
	for _, setting := range [...]struct {
		name         string
		value, least int
	}{{"kernel size", w.Size, 1}, {"stride", w.Stride, 1}, {"padding", w.Pad, 0}, {"dilation", w.Dilation, 1}} {
		if setting.value < setting.least || setting.value > maxExtent {
			return fmt.Errorf("%s is %d, but must be between %d and %d", setting.name, setting.value, setting.least, maxExtent)
		}
	}
	return nil
}

// reach is the length that the kernel covers.
func (w Window) reach() int { return (w.Size-1)*w.Dilation + 1 }

// positions returns how often the whole kernel fits on a padded axis of length n.
func (w Window) positions(n int) int {
	slack := n + 2*w.Pad - w.reach()
	if slack < 0 {
		return 0
	}
	return slack/w.Stride + 1
}

// within returns the range of i in [0, count) for which start+i*step lies in [0, n).
func within(start, step, count, n int) (lo, hi int) {
	if start < 0 {
		lo = min((step-1-start)/step, count)
	}
	if start < n {
		hi = min((n-start+step-1)/step, count)
	}
	return lo, max(lo, hi)
}

func errTooSmall(in images, h, w Window) error {
	return fmt.Errorf("size mismatch: input is %s, too small for a kernel that covers %dx%d with padding %dx%d",
		shapeText(in.sizes()), h.reach(), w.reach(), h.Pad, w.Pad)
}
