package lower

import (
	"math"
	"slices"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/param/internal/graph"
)

var imageRules = map[string]func(*builder) value{
	"Convolution":            convolution,
	"ConvolutionDepthWise":   convolution,
	"Deconvolution":          deconvolution,
	"DeconvolutionDepthWise": deconvolution,
	"Interp":                 interp,
	"Pooling":                pooling,
}

// A padding of one of these sizes keeps the size of the image, divided by the
// stride. They differ in whether an odd element goes at the end or the start.
const (
	sameUpper = -233
	sameLower = -234
)

// margins are a padding at the top, left, bottom and right.
type margins [4]int

// margins reads them from their ids, where each has another for its default.
func (b *builder) margins(top, left, bottom, right int) margins {
	l := b.Int(left, 0)
	t := b.Int(top, l)
	return margins{t, l, b.Int(bottom, t), b.Int(right, l)}
}

// halve shares a total between the two ends of an axis: 0 for the height, or 1 for the width.
func (m *margins) halve(axis, total int, lower bool) {
	if m[axis], m[2+axis] = total/2, total-total/2; total == open {
		m[axis], m[2+axis] = open, open
	} else if lower {
		m[axis], m[2+axis] = m[2+axis], m[axis]
	}
}

// same returns the margins with which windows cover an image.
func (b *builder) same(x value, extents, strides [2]int, lower bool) (m margins) {
	for axis, n := range x.Shape[1:] {
		total := open
		if n != open {
			total = max(extents[axis]+(n-1)/strides[axis]*strides[axis]-n, 0)
		}
		m.halve(axis, total, lower)
	}
	return m
}

func (b *builder) surround(x value, m margins, with float32) value {
	return b.pad(x, graph.Pad{Before: []int{0, m[0], m[1]}, After: []int{0, m[2], m[3]}, Mode: graph.Constant, Value: with})
}

// filters reads what convolutions and their transposes have in common, and their input.
func (b *builder) filters(dynamicID int) (graph.Conv, value) {
	if b.flag(dynamicID) {
		b.unsupported("a " + b.Type + " with dynamic_weight")
	}
	var c graph.Conv
	c.W = nn.Window{Size: b.positive(1, 0, "kernel_w"), Dilation: b.positive(2, 1, "dilation_w"), Stride: b.positive(3, 1, "stride_w")}
	c.H = nn.Window{Size: b.positive(11, c.W.Size, "kernel_h"), Dilation: b.positive(12, c.W.Dilation, "dilation_h"), Stride: b.positive(13, c.W.Stride, "stride_h")}
	if c.Out, c.Groups = b.positive(0, 0, "num_output"), 1; b.Type != "Convolution" && b.Type != "Deconvolution" {
		c.Groups = b.positive(7, 1, "group")
	}
	count, unit := b.positive(6, 0, "weight_data_size"), graph.Product(c.Out, c.H.Size, c.W.Size)
	if count%unit != 0 || c.Out%c.Groups != 0 {
		b.fail("its %d weights do not make %d filters of %dx%d in %d groups", count, c.Out, c.H.Size, c.W.Size, c.Groups)
	}
	if c.In, c.Weight = count/unit*c.Groups, b.weights(0); b.flag(5) {
		c.Bias = b.weights(1)
	}
	assume(b.in(0), shape{c.In, open, open})
	return c, b.in(0)
}

func convolution(b *builder) value {
	c, x := b.filters(19)
	if len(x.Shape) == 1 && c.H.Size*c.W.Size == 1 && !graph.Differ(x.Shape[0], c.In) {
		// Converters put a convolution of one point after a global pooling, which gives a vector.
		y := b.convolve(c, b.reshape(x, c.In, 1, 1))
		if b.Type == "Convolution" {
			y = b.reshape(y, y.Shape.Len())
		}
		return y
	}
	return b.convolve(c, b.image(0))
}

func (b *builder) convolve(c graph.Conv, x value) value {
	m, filling := b.margins(14, 4, 16, 15), b.Float(18, 0)
	switch {
	case m == margins{sameUpper, sameUpper, sameUpper, sameUpper}, m == margins{sameLower, sameLower, sameLower, sameLower}:
		m = b.same(x, [2]int{graph.Extent(c.H), graph.Extent(c.W)}, [2]int{c.H.Stride, c.W.Stride}, m[0] == sameLower)
	case slices.Max(m[:]) <= 0:
		m = margins{}
	case slices.Min(m[:]) < 0:
		b.fail("its padding is %v, of which some is negative", m)
	}
	q := b.quantization(c.Out, b.flag(5))
	if q != nil {
		x, c.Weight, c.Bias, c.Exact, filling = q.input(x), q.weights(), nil, true, float32(math.Trunc(float64(filling)))
	}
	if filling != 0 || slices.Contains(m[:], open) {
		x, m = b.surround(x, m, filling), margins{}
	}
	c.H.Pad, c.W.Pad, c.TailH, c.TailW = m[0], m[1], m[2]-m[0], m[3]-m[1]
	if q != nil {
		return q.output(b.add(c, x))
	}
	return b.activate(b.add(c, x))
}

func deconvolution(b *builder) value {
	c, _ := b.filters(28)
	if b.Int8 {
		b.unsupported("a " + b.Type + " with int8 weights")
	}
	x := b.image(0)
	if c.Transposed = true; c.Weight != nil {
		// ncnn keeps the filters of each output together, where core/nn keeps those of each input.
		taps, ins, outs, weight := c.H.Size*c.W.Size, c.In/c.Groups, c.Out/c.Groups, b.floats(len(c.Weight))
		for i := range c.Out * ins {
			out, in := i/ins, i%ins
			copy(weight[((out/outs*ins+in)*outs+out%outs)*taps:][:taps], c.Weight[i*taps:])
		}
		c.Weight = weight
	}
	extra := [2]int{b.Int(19, b.Int(18, 0)), b.Int(18, 0)}
	m, target := b.margins(14, 4, 16, 15), [2]int{b.Int(21, b.Int(20, 0)), b.Int(20, 0)}
	lower := slices.Contains(m[:], sameLower)
	switch {
	case min(extra[0], extra[1]) < 0, slices.Max(m[:]) > 0 && slices.Min(m[:]) < 0:
		b.fail("some of its padding is negative")
	case slices.Max(m[:]) > 0:
	case min(target[0], target[1]) > 0 && (lower || slices.Contains(m[:], sameUpper)):
		for axis, w := range [...]nn.Window{c.H, c.W} {
			m.halve(axis, graph.Sum(graph.Product(minus(x.Shape[1+axis], 1), w.Stride), graph.Extent(w), extra[axis], -target[axis]), lower)
		}
	default:
		m = margins{}
	}
	if m[0] == m[2] && m[1] == m[3] && min(m[0], m[1]) >= 0 && extra[0] < c.H.Stride && extra[1] < c.W.Stride {
		c.H.Pad, c.W.Pad, c.ExtraH, c.ExtraW = m[0], m[1], extra[0], extra[1]
		return b.activate(b.add(c, x))
	}
	bias := graph.Affine{Channels: c.Out, Shift: c.Bias}
	c.Bias = nil
	y := b.surround(b.add(c, x), margins{0, 0, extra[0], extra[1]}, 0)
	for axis := range 2 {
		y = b.slice(y, 1+axis, m[axis], minus(y.Shape[1+axis], graph.Sum(m[axis], m[2+axis])))
	}
	return b.activate(b.add(bias, y))
}

func pooling(b *builder) value {
	x, op := b.image(0), graph.Pool{Max: choose(b, 0, 0, "pooling_type", true, false), CountPadding: b.flag(6)}
	whole := graph.Reduce{Op: kernel.OpAdd, From: 1, To: 3, Mean: true}
	if op.Max {
		whole.Op, whole.Mean = kernel.OpMax, false
	}
	if b.flag(4) {
		return b.reshape(b.add(whole, x), x.Shape[0])
	}
	if b.flag(7) {
		return b.poolTo(b.poolTo(x, whole, 1, b.Int(18, b.Int(8, 0))), whole, 2, b.Int(8, 0))
	}
	op.W = graph.Span{Size: b.positive(1, 0, "kernel_w"), Stride: b.positive(2, 1, "stride_w")}
	op.H = graph.Span{Size: b.positive(11, op.W.Size, "kernel_h"), Stride: b.positive(12, op.W.Stride, "stride_h")}
	m, spans := b.margins(13, 3, 15, 14), [...]*graph.Span{&op.H, &op.W}
	mode := choose(b, 5, 0, "pad_mode", "full", "valid", "upper", "lower")
	if mode == "upper" || mode == "lower" {
		// ncnn leaves out of a mean only the padding that was given by number.
		m, op.CountPadding = b.same(x, [2]int{op.H.Size, op.W.Size}, [2]int{op.H.Stride, op.W.Stride}, mode == "lower"), true
	} else if slices.Min(m[:]) < 0 {
		b.fail("its padding is %v, of which some is negative", m)
	}
	wide := false
	for axis, s := range spans {
		if n := graph.Sum(m[axis], x.Shape[1+axis], m[2+axis]); mode == "full" && n != open && (n-s.Size)%s.Stride != 0 {
			m[2+axis] += s.Stride - (n-s.Size)%s.Stride
		}
		wide = wide || max(m[axis], m[2+axis]) >= s.Size
	}
	switch {
	case !wide:
		op.H.Before, op.W.Before, op.H.After, op.W.After = m[0], m[1], m[2], m[3]
		return b.add(op, x)
	case op.Max:
		return b.add(op, b.surround(x, m, -math.MaxFloat32))
	case op.CountPadding:
		return b.add(op, b.surround(x, m, 0))
	}
	// A window may hold nothing but padding, and its mean is then 0/0.
	return b.binary(kernel.OpDiv, b.add(op, b.surround(x, m, 0)), b.add(op, b.surround(b.line(x, 0, 1), m, 0)))
}

// poolTo reduces an axis to count windows that cover it.
func (b *builder) poolTo(x value, op graph.Reduce, axis, count int) value {
	const mostWindows = 1 << 12
	switch n := x.Shape[axis]; {
	case count == unset || count == n:
		return x
	case count < 1:
		b.fail("it cannot pool to a size of %d", count)
	case n == open:
		return graph.Input(x.Shape.With(axis, count))
	case n%count == 0:
		op.From, op.To = axis+1, axis+2
		windows := b.reshape(x, slices.Insert(x.Shape.With(axis, n/count), axis, count)...)
		return b.reshape(b.add(op, windows), x.Shape.With(axis, count)...)
	case count > mostWindows:
		b.unsupported("adaptive pooling to so large a size")
	}
	op.From, op.To = axis, axis+1
	windows, n := make([]value, count), x.Shape[axis]
	for i := range windows {
		first, end := i*n/count, ((i+1)*n+count-1)/count
		windows[i] = b.add(op, b.slice(x, axis, first, end-first))
	}
	return b.add(graph.Concat{Axis: axis}, windows...)
}

func interp(b *builder) value {
	assume(b.in(0), graph.OpenShape(3))
	x, rank := b.in(0), len(b.in(0).Shape)
	op := graph.Resize{Filter: choose(b, 0, 0, "resize_type", "", graph.Nearest, graph.Bilinear, graph.Bicubic), Corners: b.flag(6)}
	switch {
	case rank == 1:
		x, op.Filter = b.reshape(x, x.Shape[0], 1, 1), graph.Nearest
	case op.Filter == "":
		b.fail("it has no resize_type")
	default:
		x = b.image(0)
	}
	scales, sizes := [2]float32{b.Float(1, 1), b.Float(2, 1)}, [2]int{b.Int(3, 0), b.Int(4, 0)}
	scaled := [2]bool{sizes[0] == 0, sizes[1] == 0}
	switch {
	case b.Text(9) != "":
		given := append(b.evaluate(9), x.Shape[1])
		if len(given) < 2 || len(given) > 3 {
			b.fail("its size_expr gives %d sizes", len(given)-1)
		}
		sizes, scaled = [2]int{given[1], given[0]}, [2]bool{}
	case b.flag(5):
		sizes = [2]int{sizeOf(b.in(1).Shape, 'h'), sizeOf(b.in(1).Shape, 'w')}
	case scaled[0] || scaled[1]:
		for axis, n := range x.Shape[1:] {
			if sizes[axis] = open; n != open {
				sizes[axis] = int(kernel.FromFloat[int32](float64(float32(n) * scales[axis])))
			}
		}
	}
	if rank == 2 {
		sizes[0], scaled[0] = x.Shape[1], false
	}
	for axis, n := range x.Shape[1:] {
		if op.Steps[axis] = float32(n) / float32(sizes[axis]); scaled[axis] && scales[axis] > 0 {
			op.Steps[axis] = 1 / scales[axis]
		}
	}
	if op.H, op.W = sizes[0], sizes[1]; !slices.Equal(x.Shape[1:], sizes[:]) {
		x = b.add(op, x)
	}
	if rank == 2 {
		return b.reshape(x, x.Shape[1:]...)
	}
	return x
}
