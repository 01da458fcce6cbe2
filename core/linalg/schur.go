package linalg

import (
	"math"

	"github.com/wicklua/wick/core/internal/loops"
)

// schur is a Hessenberg matrix on its way to being triangular, but for a block of
// 2×2 for each conjugate pair. The method is Francis's double shift, from Golub
// and Van Loan, "Matrix Computations", section 7.5.
type schur struct {
	h dense

	// basis has a vector in each row. If it is empty only the eigenvalues are
	// wanted, and what lies outside the active block is left stale.
	basis dense

	turned dense // columns of h, as rows
}

// bulgeSteps is how many reflectors are applied together to the rows above them.
const bulgeSteps = 22

// triangularize puts the real and the imaginary parts of the eigenvalues in the rows of parts.
func (j *job) triangularize(s *schur, parts dense) {
	n := s.h.Rows
	s.turned = j.matrix(bulgeSteps+2, n)
	for hi, stalled := n-1, 0; hi >= 0 && j.running(); {
		switch lo := s.blockStart(hi); lo {
		case hi:
			parts.row(0)[hi] = s.h.at(hi, hi)
			hi, stalled = hi-1, 0
		case hi - 1:
			s.settlePair(lo, parts)
			hi, stalled = hi-2, 0
		default:
			stalled++
			s.sweep(lo, hi, s.firstColumn(lo, hi, stalled))
			j.err = converged(stalled < sweepsEach*n)
		}
	}
}

// blockStart returns the first row of the block that ends at hi, and zeroes the
// element that parts it from those before. The test is Ahues and Tisseur's.
func (s *schur) blockStart(hi int) int {
	const ulp = 2 * roundoff
	h, small := s.h, tiniest*float64(s.h.Rows)/ulp
	for k := hi; k > 0; k-- {
		below, scale := math.Abs(h.at(k, k-1)), math.Abs(h.at(k-1, k-1))+math.Abs(h.at(k, k))
		if scale == 0 {
			scale = math.Abs(h.at(k-1, max(k-2, 0))) + math.Abs(h.at(min(k+1, hi), k))
		}
		if below > small {
			if below > ulp*scale {
				continue
			}
			above, own, gap := math.Abs(h.at(k-1, k)), math.Abs(h.at(k, k)), math.Abs(h.at(k-1, k-1)-h.at(k, k))
			sum := max(below, above) + max(own, gap)
			if min(below, above)*(max(below, above)/sum) > max(small, ulp*(min(own, gap)*(max(own, gap)/sum))) {
				continue
			}
		}
		h.row(k)[k-1] = 0
		return k
	}
	return 0
}

// settlePair brings the block of 2×2 at i to its standard form.
func (s *schur) settlePair(i int, parts dense) {
	upper, lower, re, im := s.h.row(i)[i:], s.h.row(i + 1)[i:], parts.row(0)[i:], parts.row(1)[i:]
	var cos, sin float64
	upper[0], upper[1], lower[0], lower[1], re[0], im[0], re[1], im[1], cos, sin = lapack64.Dlanv2(upper[0], upper[1], lower[0], lower[1])
	if s.basis.Rows == 0 {
		return
	}
	loops.Rotate(upper[2:], lower[2:], cos, sin)
	loops.Rotate(s.basis.row(i), s.basis.row(i+1), cos, sin)
	for r := range i {
		pair := s.h.row(r)[i:]
		pair[0], pair[1] = cos*pair[0]+sin*pair[1], cos*pair[1]-sin*pair[0]
	}
}

// firstColumn returns the direction of that of (H - σI)(H - σ̄I), where σ is the
// eigenvalue of the last 2×2 nearest to its corner. Every tenth sweep that has
// found nothing takes an arbitrary σ instead, which breaks a cycle.
func (s *schur) firstColumn(lo, hi, stalled int) (x [3]float64) {
	h := s.h
	a, b, c, d := h.at(hi-1, hi-1), h.at(hi-1, hi), h.at(hi, hi-1), h.at(hi, hi)
	if stalled%10 == 0 {
		size, corner := math.Abs(c)+math.Abs(h.at(hi-1, hi-2)), d
		if stalled%20 != 0 {
			size, corner = math.Abs(h.at(lo+1, lo))+math.Abs(h.at(lo+2, lo+1)), h.at(lo, lo)
		}
		a, b, c, d = corner+0.75*size, -0.4375*size, size, corner+0.75*size
	}
	_, _, _, _, re, im, other, _, _, _ := lapack64.Dlanv2(a, b, c, d)
	if math.Abs(other-d) < math.Abs(re-d) {
		re = other
	}
	lapack64.Dlaqr1(3, h.Data[lo*h.RowStride+lo:], h.RowStride, re, im, re, -im, x[:])
	return x
}

// sweep makes a bulge from x at the top of a block, and chases it out at the bottom.
//
// Reflecting rows is a vector loop, and reflecting columns is not. But the rows
// above the bulge play no part in the chase, so their columns are turned into
// rows, and reflected a few steps late.
func (s *schur) sweep(lo, hi int, x [3]float64) {
	h, top, end := s.h, lo, hi+1
	if s.basis.Rows > 0 {
		top, end = 0, h.Cols
	}
	for first := lo; first < hi; first += bulgeSteps {
		last := min(first+bulgeSteps, hi)
		above := s.turned.part(0, 0, min(last+2, hi+1)-first, first-top)
		if first > top {
			loops.Turn(above.Data, above.RowStride, h.Data[top*h.RowStride+first:], h.RowStride, above.Rows, above.Cols)
		}
		for k := first; k < last; k++ {
			v := x[:min(3, hi+1-k)]
			for i := 0; i < len(v) && k > lo; i++ {
				v[i], h.row(k + i)[k-1] = h.at(k+i, k-1), 0
			}
			tau := makeReflector(v)
			if k > lo {
				h.row(k)[k-1] = v[0]
			}
			reflectThree(h.part(k, k, len(v), end-k), v, tau)
			reflectThree(above.part(k-first, 0, len(v), above.Cols), v, tau)
			reflectThree(s.basis.part(k, 0, len(v), s.basis.Cols), v, tau)
			reflectShortRows(h.part(first, k, min(k+3, hi)+1-first, len(v)), v, tau)
		}
		if first > top {
			loops.Turn(h.Data[top*h.RowStride+first:], h.RowStride, above.Data, above.RowStride, above.Cols, above.Rows)
		}
	}
}

// reflectThree is reflectColumns for three rows, or two. v[0] stands for 1.
func reflectThree(m dense, v []float64, tau float64) {
	switch {
	case m.Cols == 0:
	case len(v) == 3:
		loops.Reflect(m.row(0), m.row(1), m.row(2), v[1], v[2], tau)
	default:
		x, y := m.row(0), m.row(1)
		for i := range x {
			amount := tau * (x[i] + v[1]*y[i])
			x[i], y[i] = x[i]-amount, y[i]-v[1]*amount
		}
	}
}

// reflectShortRows is reflectThree on the transpose of m.
func reflectShortRows(m dense, v []float64, tau float64) {
	if len(v) == 2 {
		reflectRows(m, v[1:], tau)
		return
	}
	u, w := v[1], v[2]
	for i := range m.Rows {
		x := m.Data[i*m.RowStride:][:3]
		amount := tau * (x[0] + u*x[1] + w*x[2])
		x[0], x[1], x[2] = x[0]-amount, x[1]-u*amount, x[2]-w*amount
	}
}
