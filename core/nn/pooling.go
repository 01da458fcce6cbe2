package nn

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/wicklua/wick/core/internal/conv"
	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

var errIndices = errors.New("the indices of the forward pass do not fit this tensor")

// Pooling reduces each window of each plane to its maximum or its mean.
type Pooling struct {
	H, W Window

	// Ceil keeps a last window that runs over the edge.
	Ceil bool

	// OutH and OutW, if set, replace H and W by whatever windows cover the
	// input and give an output of that size.
	OutH, OutW int

	// SkipPadding takes a mean over the elements that a window really holds.
	// Otherwise its padding counts as zeros.
	SkipPadding bool

	paddedElsewhere bool // an axis that these passes do not see has padding
}

// span is the part of one window that lies on an axis.
type span struct {
	lo, hi, step int
	share        int // what a mean divides by
}

// poolingPlan is a pooling fitted to one input.
type poolingPlan[E float] struct {
	x          []E
	in, out    images
	rows, cols []span
}

// rowCost estimates the elements read for one row of the output.
func (p *poolingPlan[E]) rowCost() int {
	if len(p.rows) == 0 {
		return 0
	}
	row, col := p.rows[len(p.rows)/2], p.cols[len(p.cols)/2]
	return p.out.w * max(row.hi-row.lo, 1) * max(col.hi-col.lo, 1)
}

func planPooling[E float](o *operands[E], p Pooling, input *tensor.Tensor) *poolingPlan[E] {
	plan := new(poolingPlan[E])
	plan.x, plan.in = o.readImages("input", input)
	if p.OutH != 0 || p.OutW != 0 {
		plan.rows, plan.cols = coveringSpans(o, plan.in.h, p.OutH), coveringSpans(o, plan.in.w, p.OutW)
	} else if o.check(cmp.Or(p.H.check(), p.W.check())) {
		plan.rows, plan.cols = slidingSpans(o, p, p.H, plan.in.h), slidingSpans(o, p, p.W, plan.in.w)
	}
	if len(plan.rows) == 0 || len(plan.cols) == 0 {
		o.check(errTooSmall(plan.in, p.H, p.W))
		return new(poolingPlan[E])
	}
	plan.out = plan.in.with(plan.in.planes, len(plan.rows), len(plan.cols))
	return plan
}

func coveringSpans[E float](o *operands[E], n, count int) []span {
	if count < 1 || count > maxExtent || n > maxExtent {
		o.failf("cannot pool %d elements to %d", n, count)
	}
	spans := table[span](o, count)
	for i := range spans {
		lo, hi := i*n/count, ((i+1)*n+count-1)/count
		spans[i] = span{lo: lo, hi: hi, step: 1, share: hi - lo}
	}
	return spans
}

func slidingSpans[E float](o *operands[E], p Pooling, w Window, n int) []span {
	if w.Pad > w.Size/2 {
		o.failf("the padding is %d, more than half the kernel size, %d", w.Pad, w.Size)
	}
	count := w.positions(n)
	if p.Ceil {
		count = w.positions(n + w.Stride - 1)
	}
	if padded := p.H.Pad > 0 || p.W.Pad > 0 || p.paddedElsewhere; padded && (count-1)*w.Stride >= n+w.Pad {
		count-- // the last window would start in the padding
	}
	spans := table[span](o, count)
	for i := range spans {
		start := i*w.Stride - w.Pad
		first, end := within(start, w.Dilation, w.Size, n)
		s := span{step: w.Dilation, share: end - first}
		if first < end {
			s.lo, s.hi = start+first*w.Dilation, start+(end-1)*w.Dilation+1
		}
		if !p.SkipPadding {
			_, s.share = within(start+w.Pad, w.Dilation, w.Size, n+2*w.Pad)
		}
		s.share = max(s.share, 1)
		spans[i] = s
	}
	return spans
}

// table allocates n entries, or none after an error.
func table[T any, E float](o *operands[E], n int) []T {
	if o.err != nil {
		return nil
	}
	entries, err := work.Make[T](o.env, n)
	o.check(err)
	return entries
}

// Max writes the maximum of each window, and to indices its place in its plane.
// [Unpool] is the backward pass. Where none follows, indices may be nil.
func (p Pooling) Max(env *work.Env, output, indices, input *tensor.Tensor) error {
	return byType(input, maxPool[float32], maxPool[float64])(env, p, output, indices, input)
}

func maxPool[E float](env *work.Env, pooling Pooling, output, indices, input *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planPooling(o, pooling, input)
	y := o.write("output", output, p.out.sizes()...)
	var places []int64
	if indices != nil {
		places = o.writeIndices("indices", indices, p.out.sizes()...)
	}
	if h, w := pooling.H, pooling.W; o.err == nil && pooling.slidesTogether(p.out) {
		o.check(conv.MaxPool(env, p.in.count*p.in.planes, h.axis(p.in.h, p.out.h), w.axis(p.in.w, p.out.w), y, places, p.x))
		p.fillEmptyWindows(y)
		return o.finish()
	}
	if places == nil {
		places = table[int64](o, len(y))
	}
	o.each(p.out.count*p.out.planes*p.out.h, p.rowCost(), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			plane := part(p.x, i/p.out.h, p.in.area())
			maxOfRow(part(y, i, p.out.w), part(places, i, p.out.w), plane, p.in.w, p.rows[i%p.out.h], p.cols)
		}
	})
	p.fillEmptyWindows(y)
	return o.finish()
}

// fillEmptyWindows gives the lowest finite number to each window that has no element,
// as Torch7 does. A zero weight would turn minus infinity into NaN.
func (p *poolingPlan[E]) fillEmptyWindows(y []E) {
	empty := func(s span) bool { return s.lo == s.hi }
	if !slices.ContainsFunc(p.rows, empty) && !slices.ContainsFunc(p.cols, empty) {
		return
	}
	lowest := -math.MaxFloat64
	if kernel.TypeOf[E]() == kernel.Float {
		lowest = -math.MaxFloat32
	}
	for i := range y {
		if empty(p.cols[i%p.out.w]) || empty(p.rows[i/p.out.w%p.out.h]) {
			y[i] = E(lowest)
		}
	}
}

// slidesTogether reports whether the windows are small and many, so that each lane
// of a register had better take one.
func (p Pooling) slidesTogether(out images) bool {
	const mostTaps = 64
	return p.OutH == 0 && p.H.Size*p.W.Size <= mostTaps && out.area() >= 4
}

// maxOfRow finds the first maximum of each window in a row of them. A window
// with nothing above minus infinity gets the place 0, which is no place.
func maxOfRow[E float](out []E, places []int64, plane []E, width int, row span, cols []span) {
	lowest := E(math.Inf(-1))
	for i, col := range cols {
		best, place := lowest, -1
		for line := row.lo * width; line < row.hi*width; line += row.step * width {
			for at := line + col.lo; at < line+col.hi; at += col.step {
				// Written so that it compiles without a branch, which could not be predicted.
				v := plane[at]
				if v > best {
					place = at
				}
				best = pick(v > best, v, best)
			}
		}
		out[i], places[i] = best, int64(place+1)
	}
}

// Mean writes the mean of each window.
func (p Pooling) Mean(env *work.Env, output, input *tensor.Tensor) error {
	return byType(input, meanPool[float32], meanPool[float64])(env, p, output, input)
}

func meanPool[E float](env *work.Env, pooling Pooling, output, input *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planPooling(o, pooling, input)
	y := o.write("output", output, p.out.sizes()...)
	if o.err == nil && pooling.slidesTogether(p.out) {
		p.meanByConvolution(o, pooling, y)
		return o.finish()
	}
	o.each(p.out.count*p.out.planes*p.out.h, p.rowCost(), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			plane, row, out := part(p.x, i/p.out.h, p.in.area()), p.rows[i%p.out.h], part(y, i, p.out.w)
			for j, col := range p.cols {
				var sum E
				for line := row.lo; line < row.hi; line += row.step {
					values := part(plane, line, p.in.w)
					for at := col.lo; at < col.hi; at += col.step {
						sum += values[at]
					}
				}
				out[j] = sum / E(row.share*col.share)
			}
		}
	})
	return o.finish()
}

// meanByConvolution sums the windows with filters of ones.
func (p *poolingPlan[E]) meanByConvolution(o *operands[E], pooling Pooling, y []E) {
	ones, shares := table[E](o, p.in.planes*pooling.H.Size*pooling.W.Size), table[E](o, p.out.area())
	if o.err != nil {
		return
	}
	kernel.Fill(ones, 1)
	for i, row := range p.rows {
		for j, col := range p.cols {
			shares[i*p.out.w+j] = E(row.share * col.share)
		}
	}
	depthwise := Convolution{H: pooling.H, W: pooling.W, Groups: p.in.planes}
	o.check(conv.Forward(o.env, depthwise.shape(p.in, p.out), y, p.x, conv.Bank[E]{Weight: ones, Rectifier: loops.Identity[E]()}))
	o.each(p.out.count*p.out.planes, len(shares), func(lo, hi int) {
		for plane := range slices.Chunk(y[lo*len(shares):hi*len(shares)], len(shares)) {
			kernel.Apply(kernel.OpDiv, plane, plane, shares, nil, 0, 0)
		}
	})
}

// MeanBackward writes the gradient of [Pooling.Mean] with respect to input.
func (p Pooling) MeanBackward(env *work.Env, gradInput, input, gradOutput *tensor.Tensor) error {
	return byType(input, meanPoolBack[float32], meanPoolBack[float64])(env, p, gradInput, input, gradOutput)
}

func meanPoolBack[E float](env *work.Env, pooling Pooling, gradInput, input, gradOutput *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planPooling(o, pooling, input)
	dy := o.readShaped("gradOutput", gradOutput, p.out.sizes()...)
	dx := o.writeLike("gradInput", gradInput, input)
	fillPlanes(o, dx, p.in, nil)
	o.eachRowOfPlanes(p.out, p.rowCost(), func(i, y int) {
		plane, row, grads := part(dx, i, p.in.area()), p.rows[y], part(dy, i*p.out.h+y, p.out.w)
		for j, col := range p.cols {
			grad := grads[j] / E(row.share*col.share)
			for line := row.lo; line < row.hi; line += row.step {
				values := part(plane, line, p.in.w)
				for at := col.lo; at < col.hi; at += col.step {
					values[at] += grad
				}
			}
		}
	})
	return o.finish()
}

// eachRowOfPlanes visits planes in parallel, and the rows of each in order.
func (o *operands[E]) eachRowOfPlanes(s images, rowCost int, body func(plane, y int)) {
	slow := rowCost*s.h > 64*pieceCost
	o.each(s.count*s.planes, rowCost*s.h, func(lo, hi int) {
		for plane := lo; plane < hi; plane++ {
			for y := 0; y < s.h && (!slow || o.env.Err() == nil); y++ {
				body(plane, y)
			}
		}
	})
	if slow {
		o.check(o.env.Err())
	}
}

// Unpool makes planes of h x w zeros, and puts each value at the place in its
// plane that indices gives. Values that meet are summed if sum is set, which
// makes this the backward pass of [Pooling.Max]; otherwise the last one stays.
func Unpool(env *work.Env, output, values, indices *tensor.Tensor, h, w int, sum bool) error {
	return byType(values, unpool[float32], unpool[float64])(env, output, values, indices, h, w, sum)
}

func unpool[E float](env *work.Env, output, values, indices *tensor.Tensor, h, w int, sum bool) error {
	o := &operands[E]{env: env}
	x, in := o.readImages("the pooled tensor", values)
	if h < 1 || w < 1 {
		o.failf("cannot unpool to %dx%d", h, w)
	}
	places, out := poolingIndices(o, indices, len(x)), in.with(in.planes, h, w)
	y := o.write("output", output, out.sizes()...)
	eachPlane(o, in, out, places, x, y, func(places []int64, pooled, whole []E) {
		clear(whole)
		for i, place := range places {
			if place > 0 && sum {
				whole[place-1] += pooled[i]
			} else if place > 0 {
				whole[place-1] = pooled[i]
			}
		}
	})
	return o.finish()
}

// Repool writes, in the shape of indices, the elements of input that they
// point to. It is the backward pass of [Unpool].
func Repool(env *work.Env, output, input, indices *tensor.Tensor) error {
	return byType(input, repool[float32], repool[float64])(env, output, input, indices)
}

func repool[E float](env *work.Env, output, input, indices *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x, in := o.readImages("the unpooled tensor", input)
	if !o.has("indices", indices, tensor.Long) || indices.Dim() != input.Dim() {
		return cmp.Or(o.err, errIndices)
	}
	out := in.with(in.planes, indices.Size(indices.Dim()-2), indices.Size(indices.Dim()-1))
	places := poolingIndices(o, indices, out.count*out.sampleLen())
	y := o.write("output", output, out.sizes()...)
	eachPlane(o, out, in, places, y, x, func(places []int64, pooled, whole []E) {
		clear(pooled)
		for i, place := range places {
			if place > 0 {
				pooled[i] = whole[place-1]
			}
		}
	})
	return o.finish()
}

func poolingIndices[E float](o *operands[E], indices *tensor.Tensor, n int) []int64 {
	if indices != nil && indices.Len() != n {
		o.check(errIndices)
	}
	return o.indices("indices", indices)
}

// eachPlane pairs each pooled plane with its whole one, if its places lie within that.
func eachPlane[E float](o *operands[E], small, large images, places []int64, pooled, whole []E, body func(places []int64, pooled, whole []E)) {
	var astray atomic.Bool
	o.each(small.count*small.planes, small.area()+large.area()/8, func(lo, hi int) {
		area := uint64(large.area())
		for plane := lo; plane < hi; plane++ {
			own := part(places, plane, small.area())
			if slices.ContainsFunc(own, func(place int64) bool { return uint64(place) > area }) {
				astray.Store(true)
				return
			}
			body(own, part(pooled, plane, small.area()), part(whole, plane, large.area()))
		}
	})
	if astray.Load() {
		o.check(errIndices)
	}
}
