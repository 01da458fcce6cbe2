package chart

import (
	"cmp"
	"math"
	"slices"
)

// spline samples the natural cubic that minimises the squared distances to some
// points plus smoothing times the integral of its squared curvature. With no
// smoothing it passes through them.
func spline(xs, ys []float64, smoothing float64) (curveX, curveY []float64) {
	x, y := knots(xs, ys)
	if len(x) < 3 {
		return x, y
	}
	bends := smooth(x, y, smoothing)
	samples := max(600/len(x), 1)
	for i := range len(x) - 1 {
		h := x[i+1] - x[i]
		for k := range samples {
			t := float64(k) / float64(samples)
			sag := h * h / 6 * t * (1 - t) * ((2-t)*bends[i] + (1+t)*bends[i+1])
			curveX, curveY = append(curveX, x[i]+t*h), append(curveY, (1-t)*y[i]+t*y[i+1]-sag)
		}
	}
	return append(curveX, x[len(x)-1]), append(curveY, y[len(y)-1])
}

// knots returns the finite points in order, with the mean of those that share an x.
func knots(xs, ys []float64) (x, y []float64) {
	var order []int
	for i := range xs {
		if math.Abs(xs[i]) <= huge && math.Abs(ys[i]) <= huge {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(xs[a], xs[b]) })
	count := 0.0
	for _, i := range order {
		if len(x) == 0 || x[len(x)-1] != xs[i] {
			x, y, count = append(x, xs[i]), append(y, 0), 0
		}
		count++
		y[len(y)-1] += (ys[i] - y[len(y)-1]) / count
	}
	return x, y
}

// smooth moves y onto the spline, and returns its second derivative at each knot.
//
// This is Reinsch's method. With Q the matrix of second differences and R that of
// the overlaps of neighbouring pieces, it solves (R + smoothing QᵀQ) bends = Qᵀy,
// which has five diagonals, and takes smoothing Q bends from y.
func smooth(x, y []float64, smoothing float64) (bends []float64) {
	n := len(x)
	q := func(i int) [3]float64 { // column i, at rows i-1, i and i+1
		if i >= n-1 {
			return [3]float64{}
		}
		before, after := 1/(x[i]-x[i-1]), 1/(x[i+1]-x[i])
		return [3]float64{before, -before - after, after}
	}
	bands, bends := make([][3]float64, n+1), make([]float64, n+1) // each row from the diagonal on
	for i := 1; i < n-1; i++ {
		own, next, far := q(i), q(i+1), q(i+2)
		bends[i] = own[0]*y[i-1] + own[1]*y[i] + own[2]*y[i+1]
		bands[i] = [3]float64{
			(x[i+1]-x[i-1])/3 + smoothing*(own[0]*own[0]+own[1]*own[1]+own[2]*own[2]),
			(x[i+1]-x[i])/6 + smoothing*(own[1]*next[0]+own[2]*next[1]),
			smoothing * own[2] * far[0],
		}
	}
	for i := 1; i < n-1; i++ {
		for k := 1; k <= 2 && i+k < n-1; k++ {
			factor := bands[i][k] / bands[i][0]
			for j := k; j <= 2; j++ {
				bands[i+k][j-k] -= factor * bands[i][j]
			}
			bends[i+k] -= factor * bends[i]
		}
	}
	for i := n - 2; i >= 1; i-- {
		bends[i] = (bends[i] - bands[i][1]*bends[i+1] - bands[i][2]*bends[i+2]) / bands[i][0]
		for k, weight := range q(i) {
			y[i-1+k] -= smoothing * weight * bends[i]
		}
	}
	return bends
}
