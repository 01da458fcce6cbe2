package nn

import (
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Sampling says where the elements of a resampled image come from.
type Sampling int

const (
	// Nearest stretches the image by repeating elements.
	Nearest Sampling = iota
	// Bilinear stretches the image by interpolation, and keeps its corners.
	Bilinear
	// Reflect surrounds the image with its mirror images.
	Reflect
	// Replicate surrounds the image with copies of its edges.
	Replicate
)

// Resampling enlarges or crops images.
type Resampling struct {
	Sampling Sampling
	H, W     int // size of the output

	// Top and Left place the image within the output, for Reflect and
	// Replicate. Negative values crop it.
	Top, Left int
}

// Forward writes the resampled input.
func (r Resampling) Forward(env *work.Env, output, input *tensor.Tensor) error {
	return byType(input, resample[float32], resample[float64])(env, r, output, input)
}

// Backward writes the gradient with respect to input.
func (r Resampling) Backward(env *work.Env, gradInput, input, gradOutput *tensor.Tensor) error {
	return byType(input, resampleBack[float32], resampleBack[float64])(env, r, gradInput, input, gradOutput)
}

// source is a point on an axis of the input: blend of the way from at to next.
type source[E float] struct {
	at, next int
	blend    E
}

// sources returns where each of the count outputs lies on an axis of length n.
func sources[E float](o *operands[E], sampling Sampling, n, count, before int) []source[E] {
	after := count - n - before
	switch {
	case count < 1 || count > maxExtent || n > maxExtent || before < -maxExtent || before > maxExtent:
		o.failf("size mismatch: cannot turn %d elements into %d", n, count)
	case sampling == Reflect && max(before, after) >= n:
		o.failf("size mismatch: cannot reflect %d elements out of %d", max(before, after), n)
	}
	points := table[source[E]](o, count)
	for i := range points {
		point := &points[i]
		switch sampling {
		case Nearest:
			point.at = i * n / count
		case Bilinear:
			// Torch7 finds these places in Floats, whatever the type of the image.
			at := float32(float32(n-1) / float32(max(count-1, 1)) * float32(i))
			point.at = min(int(at), n-1)
			point.blend = E(at - float32(point.at))
		case Reflect:
			at := max(i-before, before-i)
			point.at = min(at, 2*(n-1)-at)
		default:
			point.at = min(max(i-before, 0), n-1)
		}
		point.next = min(point.at+1, n-1)
	}
	return points
}

func resample[E float](env *work.Env, r Resampling, output, input *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x, in := o.readImages("input", input)
	rows, cols := sources(o, r.Sampling, in.h, r.H, r.Top), sources(o, r.Sampling, in.w, r.W, r.Left)
	out := in.with(in.planes, r.H, r.W)
	y := o.write("output", output, out.sizes()...)
	o.eachRowOfPlanes(out, out.w, func(plane, i int) {
		row, line := rows[i], part(y, plane*out.h+i, out.w)
		upper, lower := part(x, plane*in.h+row.at, in.w), part(x, plane*in.h+row.next, in.w)
		if r.Sampling != Bilinear {
			for j, col := range cols {
				line[j] = upper[col.at]
			}
			return
		}
		for j, col := range cols {
			line[j] = mix(mix(upper[col.at], upper[col.next], col.blend), mix(lower[col.at], lower[col.next], col.blend), row.blend)
		}
	})
	return o.finish()
}

func mix[E float](a, b, blend E) E { return (1-blend)*a + blend*b }

func resampleBack[E float](env *work.Env, r Resampling, gradInput, input, gradOutput *tensor.Tensor) error {
	o := &operands[E]{env: env}
	_, in := o.readImages("input", input)
	rows, cols := sources(o, r.Sampling, in.h, r.H, r.Top), sources(o, r.Sampling, in.w, r.W, r.Left)
	out := in.with(in.planes, r.H, r.W)
	dy := o.readShaped("gradOutput", gradOutput, out.sizes()...)
	dx := o.writeLike("gradInput", gradInput, input)
	fillPlanes(o, dx, in, nil)
	o.eachRowOfPlanes(out, out.w, func(plane, i int) {
		row, line := rows[i], part(dy, plane*out.h+i, out.w)
		upper, lower := part(dx, plane*in.h+row.at, in.w), part(dx, plane*in.h+row.next, in.w)
		if r.Sampling != Bilinear {
			for j, col := range cols {
				upper[col.at] += line[j]
			}
			return
		}
		for j, col := range cols {
			col.share(upper, (1-row.blend)*line[j])
			col.share(lower, row.blend*line[j])
		}
	})
	return o.finish()
}

// share divides a gradient between the two elements around the point.
func (s source[E]) share(line []E, grad E) {
	line[s.at] += (1 - s.blend) * grad
	line[s.next] += s.blend * grad
}
