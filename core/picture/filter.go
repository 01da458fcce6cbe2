package picture

import (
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
	if err := allowRows(env, out.width, 8); err != nil {
		return err
	}
	return twoPasses(env, out, in, func(to, from []E) {
		filterRow[E, F](to, from, across)
	}, func(channel int, half frame[E], lo, hi int) {
		sums := make([]F, out.width)
		for y := lo; y < hi; y++ {
			t := down.taps[y]
			clear(sums)
			for i, weight := range down.weights[t.weights:][:t.count] {
				addRow(sums, half.row(0, t.first+i), F(weight))
			}
			settleRow(out.row(channel, y), sums, F(t.total))
		}
	})
}

func filterRow[E level, F float](to, from []E, f *filter) {
	to, weights := to[:len(f.taps)], f.weights
	for x := range f.taps {
		t := &f.taps[x]
		run := from[t.first:][:t.count]
		var sum F
		for i, weight := range weights[t.weights:][:len(run)] {
			sum += F(F(weight) * F(run[i]))
		}
		to[x] = settle[E](sum / F(t.total))
	}
}

func addRow[E level, F float](sums []F, row []E, weight F) {
	for x, v := range row[:len(sums)] {
		sums[x] += F(weight * F(v))
	}
}

func settleRow[E level, F float](row []E, sums []F, total F) {
	for x, sum := range sums[:len(row)] {
		row[x] = settle[E](sum / total)
	}
}
