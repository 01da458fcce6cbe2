package picture

import (
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// A filter stretches a line: each output is a weighted mean of a run of inputs.
type filter struct {
	taps    []tap
	weights []float32 // those of each tap in turn
}

// A tap is one output of a filter.
type tap struct {
	first, count int     // the run of inputs
	weights      int     // where its weights start
	total        float32 // what their sum is divided by
}

// tapBytes is more than a linear filter takes for each of its inputs and outputs.
const tapBytes = 48

func (f *filter) add(first int, total float32, weights ...float32) {
	f.taps = append(f.taps, tap{first, len(weights), len(f.weights), total})
	f.weights = append(f.weights, weights...)
}

// linearFilter interpolates to lengthen a line, and averages to shorten it.
func linearFilter(from, to int) *filter {
	f := &filter{taps: make([]tap, 0, to), weights: make([]float32, 0, from+2*to)}
	if to >= from {
		for i := range to {
			if k := knotOf(i, from, to); k.fraction == 0 {
				f.add(k.at, 1, 1)
			} else {
				f.add(k.at, 1, 1-k.fraction, k.fraction)
			}
		}
		return f
	}
	var start knot
	var weights []float32
	for i := range to {
		place := float32(float32(i+1) * (float32(from) / float32(to)))
		end := knot{int(place), place - float32(int(place))}
		total := 1 - start.fraction
		weights = append(weights[:0], total)
		for range min(end.at, from) - start.at - 1 {
			weights, total = append(weights, 1), total+1
		}
		if start.at < end.at && end.at < from && end.fraction > 0 {
			weights, total = append(weights, end.fraction), total+end.fraction
		}
		f.add(min(start.at, from-1), total, weights...)
		start = end
	}
	return f
}

func (typed[E, F]) resample(env *work.Env, dst, src *tensor.Tensor, across, down *filter) error {
	out, in := frameOf[E](dst), frameOf[E](src)
	if err := allowRows(env, out.width, 16); err != nil {
		return err
	}
	return twoPasses(env, out, in, func(channel int, half frame[F], lo, hi int) {
		for y := lo; y < hi; y += bundle {
			var to [bundle][]F
			var from [bundle][]E
			for i := range bundle { // The last row may be done more than once.
				to[i], from[i] = half.row(0, min(y+i, hi-1)), in.row(channel, min(y+i, hi-1))
			}
			filterRows(&to, &from, across)
		}
	}, func(channel int, half frame[F], lo, hi int) {
		sums, terms := make([]F, out.width), make([]F, out.width)
		for y := lo; y < hi; y++ {
			if !isByte[E]() {
				sums = frameOf[F](dst).row(channel, y)
			}
			t := down.taps[y]
			weights := down.weights[t.weights:][:t.count]
			kernel.Apply(kernel.OpMulScalar, sums, half.row(0, t.first), nil, nil, F(weights[0]), 0)
			for i := 1; i < len(weights); i++ {
				kernel.Apply(kernel.OpMulScalar, terms, half.row(0, t.first+i), nil, nil, F(weights[i]), 0)
				kernel.Apply(kernel.OpAdd, sums, sums, terms, nil, 0, 0)
			}
			if t.total != 1 {
				kernel.Apply(kernel.OpDivScalar, sums, sums, nil, nil, F(t.total), 0)
			}
			if isByte[E]() {
				row := out.row(channel, y)[:len(sums)]
				for x, sum := range sums {
					row[x] = settle[E](sum)
				}
			}
		}
	})
}

// bundle is how many rows share the reading of a tap. Their sums do not wait for
// each other, as the terms of one sum must.
const bundle = 4

//nolint:unconvert // The conversions round each product.
func filterRows[E level, F float](to *[bundle][]F, from *[bundle][]E, f *filter) {
	a := from[0]
	b, c, d := from[1][:len(a)], from[2][:len(a)], from[3][:len(a)]
	for x := range f.taps {
		t := &f.taps[x]
		var sumA, sumB, sumC, sumD F
		for i, weight := range f.weights[t.weights : t.weights+t.count] {
			at, w := t.first+i, F(weight)
			sumA, sumB, sumC, sumD = sumA+F(w*F(a[at])), sumB+F(w*F(b[at])), sumC+F(w*F(c[at])), sumD+F(w*F(d[at]))
		}
		if total := F(t.total); total != 1 {
			sumA, sumB, sumC, sumD = sumA/total, sumB/total, sumC/total, sumD/total
		}
		to[0][x], to[1][x], to[2][x], to[3][x] = F(settle[E](sumA)), F(settle[E](sumB)), F(settle[E](sumC)), F(settle[E](sumD))
	}
}
