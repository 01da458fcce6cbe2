package linalg

import (
	"slices"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Border says which positions of the kernel give an output.
type Border uint8

const (
	// Valid keeps the kernel wholly inside the input.
	Valid Border = iota
	// Full takes every position at which they touch.
	Full
)

// Conv sets dst to the convolution of x with the kernel k over their last dims
// dimensions, which is 2 or 3. What comes before those decides the rest:
//
//	x        k           dst
//	image    filter      image
//	p×image  p×filter    p×image   each plane with its own filter
//	p×image  q×p×filter  q×image   summed over the p planes
func Conv(env *work.Env, dst, x, k *tensor.Tensor, dims int, border Border) error {
	return convolution{dims: dims, border: border, flip: true}.into(env, dst, x, k)
}

// XCorr is [Conv] without turning the kernel around: cross-correlation.
func XCorr(env *work.Env, dst, x, k *tensor.Tensor, dims int, border Border) error {
	return convolution{dims: dims, border: border}.into(env, dst, x, k)
}

// A volume is the size of an image or filter. One in 2D has a depth of 1.
type volume struct{ depth, rows, cols int }

func (v volume) len() int { return v.depth * v.rows * v.cols }

// A convolution is the geometry of one call.
type convolution struct {
	dims   int
	border Border
	flip   bool

	in, filter, out volume
	margin          volume // how far the filter may stick out of the input
	planes          int    // of the output
	sources         int    // input planes that are summed into each
	paired          bool   // each output plane has an input plane of its own
	trimmed         bool   // a tap is not finite, and must not meet the zeros of the margin
}

func (c *convolution) volumeOf(t *tensor.Tensor) volume {
	n := t.Dim()
	v := volume{1, t.Size(n - 2), t.Size(n - 1)}
	if c.dims == 3 {
		v.depth = t.Size(n - 3)
	}
	return v
}

// measure fills in the geometry, and returns the sizes of the result.
func (c *convolution) measure(x, k *tensor.Tensor) ([]int, error) {
	c.planes, c.sources = 1, 1
	switch xLead, kLead := x.Dim()-c.dims, k.Dim()-c.dims; {
	case c.dims != 2 && c.dims != 3:
		return nil, shapeError("a convolution has 2 or 3 dimensions, not %d", c.dims)
	case xLead == 0 && kLead == 0:
	case xLead != 1 || kLead != 1 && kLead != 2:
		return nil, shapeError("a %dD convolution cannot take a %dD input and a %dD kernel", c.dims, x.Dim(), k.Dim())
	case x.Size(0) != k.Size(kLead-1):
		return nil, shapeError("invalid number of input planes, input: %s, kernel: %s", sizeOf(x), sizeOf(k))
	case kLead == 1:
		c.planes, c.paired = k.Size(0), true
	default:
		c.planes, c.sources = k.Size(0), k.Size(1)
	}

	c.in, c.filter = c.volumeOf(x), c.volumeOf(k)
	if c.border == Full {
		c.margin = volume{c.filter.depth - 1, c.filter.rows - 1, c.filter.cols - 1}
	}
	c.out = volume{
		c.in.depth + 2*c.margin.depth - c.filter.depth + 1,
		c.in.rows + 2*c.margin.rows - c.filter.rows + 1,
		c.in.cols + 2*c.margin.cols - c.filter.cols + 1,
	}
	if min(c.out.depth, c.out.rows, c.out.cols) < 1 {
		return nil, shapeError("input image is smaller than kernel, input: %s, kernel: %s", sizeOf(x), sizeOf(k))
	}
	size := []int{c.out.depth, c.out.rows, c.out.cols}[3-c.dims:]
	if x.Dim() > c.dims {
		size = slices.Insert(size, 0, c.planes)
	}
	return size, nil
}

func (c convolution) into(env *work.Env, dst, x, k *tensor.Tensor) error {
	if err := checkOperands(x, k); err != nil {
		return err
	}
	if err := checkType(dst, x.Type()); err != nil {
		return err
	}
	size, err := c.measure(x, k)
	if err != nil {
		return err
	}
	if k, err = tensor.Clone(env, k); err != nil {
		return err
	}
	if err := prepare(env, dst, size, &x); err != nil {
		return err
	}
	if x, err = widen(env, x, c.margin.cols); err != nil {
		return err
	}
	c.in.cols += 2 * c.margin.cols

	correlate := [...]func(*work.Env, *convolution, *tensor.Tensor, *tensor.Tensor, *tensor.Tensor) error{
		tensor.Byte: correlate[uint8], tensor.Char: correlate[int8], tensor.Short: correlate[int16],
		tensor.Int: correlate[int32], tensor.Long: correlate[int64],
		tensor.Float: correlate[float32], tensor.Double: correlate[float64],
	}[x.Type()]
	if dst.IsContiguous() {
		return correlate(env, &c, dst, x, k)
	}
	packed, err := tensor.New(env, dst.Type(), size...)
	if err != nil {
		return err
	}
	if err := correlate(env, &c, packed, x, k); err != nil {
		return err
	}
	return tensor.Copy(env, dst, packed)
}

// widen returns x contiguous, with margin zeros at both ends of every row.
// Missing rows and layers need no zeros, since the loops leave them out.
func widen(env *work.Env, x *tensor.Tensor, margin int) (*tensor.Tensor, error) {
	if margin == 0 {
		return tensor.Contiguous(env, x)
	}
	size, last := x.Sizes(), x.Dim()-1
	size[last] += 2 * margin
	wide, err := tensor.New(env, x.Type(), size...)
	if err != nil {
		return nil, err
	}
	middle, err := wide.Narrow(last, margin, x.Size(last))
	if err != nil {
		return nil, err
	}
	return wide, tensor.Copy(env, middle, x)
}

// convPiece is the multiply-adds in one piece of shared work.
const convPiece = 1 << 21

// correlate does the arithmetic on contiguous tensors; k is a private copy. The
// unit of work is a stretch of one output row, which stays in the cache while
// every filter that feeds it passes by.
func correlate[T kernel.Real](env *work.Env, c *convolution, dst, x, k *tensor.Tensor) error {
	out, in, filters := tensor.Data[T](dst), tensor.Data[T](x), tensor.Data[T](k)
	if c.flip {
		for filter := range slices.Chunk(filters, c.filter.len()) {
			slices.Reverse(filter)
		}
	}
	if c.margin.cols > 0 && slices.ContainsFunc(filters, func(tap T) bool { return tap*0 != 0 }) {
		c.trimmed = true
	}
	taps := c.sources * c.filter.len()
	stretch := min(c.out.cols, max(convPiece/taps, 64))
	perRow := (c.out.cols + stretch - 1) / stretch
	grain := convPiece / taps / max(stretch, 16)
	return env.Split(dst.Len()/c.out.cols*perRow, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row, col := i/perRow, i%perRow*stretch
			correlateRow(c, out[row*c.out.cols:][col:min(col+stretch, c.out.cols)], in[col:], filters, row, col)
		}
	})
}

// correlateRow computes part of the output row with the given number, counted
// across layers and planes, from the given column on.
func correlateRow[T kernel.Real](c *convolution, out, in, filters []T, row, col int) {
	plane := row / (c.out.depth * c.out.rows)
	front, top := row/c.out.rows%c.out.depth-c.margin.depth, row%c.out.rows-c.margin.rows
	firstLayer, endLayer := max(0, -front), min(c.filter.depth, c.in.depth-front)
	firstRow, endRow := max(0, -top), min(c.filter.rows, c.in.rows-top)
	if c.paired {
		in = in[plane*c.in.len():]
	}
	clear(out)
	for source := range c.sources {
		image, filter := in[source*c.in.len():], filters[(plane*c.sources+source)*c.filter.len():]
		for layer := firstLayer; layer < endLayer; layer++ {
			window := image[((front+layer)*c.in.rows+top+firstRow)*c.in.cols:]
			taps := filter[(layer*c.filter.rows+firstRow)*c.filter.cols:]
			if c.trimmed {
				correlateInside(c, out, window, taps[:(endRow-firstRow)*c.filter.cols], col)
			} else {
				kernel.Correlate(out, window, c.in.cols, taps, endRow-firstRow, c.filter.cols)
			}
		}
	}
}

// correlateInside is kernel.Correlate without the products that fall in the margin.
func correlateInside[T kernel.Real](c *convolution, out, window, taps []T, col int) {
	for i, tap := range taps {
		shift := i % c.filter.cols
		if lo, hi := max(c.margin.cols-col-shift, 0), min(c.in.cols-c.margin.cols-col-shift, len(out)); lo < hi {
			kernel.Axpy(out[lo:hi], tap, window[i/c.filter.cols*c.in.cols+shift+lo:])
		}
	}
}
