// Package conv slides kernels over images: the three passes of a convolution,
// and max pooling. Its caller has checked the shapes.
//
// Images are planes x height x width, one after another. Weights are read where
// they lie at every call, so none can be stale, unless the caller asks for a
// [Bank] and keeps it. There are three methods:
//
//   - The direct one (direct.go) copies a band of the image with its padding, so
//     that each tap of the kernel reads one run of the copy (stage.go). A
//     product with those runs for rows is the convolution.
//   - Winograd's (winograd.go) takes a quarter of the multiplications, for 3×3
//     kernels over many planes.
//   - A kernel with few positions takes a product with its patches (patches.go).
//
// By the first two, the backward pass is a forward one with the filters turned
// around (backward.go). The choice of method, and the order of each sum, follow
// from the shape, so no result depends on the number of threads.
package conv

import (
	"math"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/work"
)

type float = loops.Floating

// Axis is how a kernel slides along the height or the width. Tap k of output i
// reads input i*Stride + k*Dilation - Pad, or padding if there is none.
type Axis struct {
	In, Out                     int // lengths
	Size, Stride, Dilation, Pad int
}

// Shape is one convolution of a batch.
type Shape struct {
	Images, Groups  int
	Planes, Filters int // in each group
	H, W            Axis

	// Exact rules out Winograd's method, which rounds even sums of small integers.
	Exact bool
}

func (s *Shape) taps() int      { return s.H.Size * s.W.Size }
func (s *Shape) inArea() int    { return s.H.In * s.W.In }
func (s *Shape) outArea() int   { return s.H.Out * s.W.Out }
func (s *Shape) weightLen() int { return s.Groups * s.Filters * s.Planes * s.taps() }

// input and output return where a plane starts. Planes count through all groups.
func (s *Shape) input(image, plane int) int  { return (image*s.Groups*s.Planes + plane) * s.inArea() }
func (s *Shape) output(image, plane int) int { return (image*s.Groups*s.Filters + plane) * s.outArea() }

// Bank is the parameters of a convolution, and what follows it.
type Bank[E float] struct {
	Weight    []E // groups x filters x planes x taps
	Bias      []E // one for each plane of the output, or nil
	Rectifier loops.Rectifier[E]

	spectra []E // Winograd's form of Weight, if Prepare has made it
}

// Prepare does once what Forward would do to the weight at every call. It reads
// no length of s, nor its count of images.
func (b *Bank[E]) Prepare(env *work.Env, s Shape) (err error) {
	if w := newWinograd[E](&s); s.suitsWinograd() && w.keepsSpectra() {
		if b.spectra, err = aligned[E](env, w.spectraLen()); err == nil {
			err = w.transformFilters(env, b.spectra, b.Weight)
		}
	}
	return err
}

// Forward sets y to the convolution of x. They do not overlap.
func Forward[E float](env *work.Env, s Shape, y, x []E, b Bank[E]) error {
	if err := b.needBias(env, s.Groups*s.Filters); err != nil {
		return err
	}
	if w := newWinograd[E](&s); w.serves(x) {
		return w.forward(env, y, x, &b)
	}
	if forwardSuitsPatches[E](&s) {
		return forwardByPatches(env, &s, y, x, &b)
	}
	return forwardDirectly(env, &s, y, x, &b)
}

func (b *Bank[E]) needBias(env *work.Env, planes int) (err error) {
	if b.Bias == nil {
		b.Bias, err = work.Make[E](env, planes)
	}
	return err
}

// Accumulate adds to dw the gradient with respect to the weight, times scale.
func Accumulate[E float](env *work.Env, s Shape, dw, x, dy []E, scale E) error {
	if w := newWinograd[E](&s); w.serves(x) && moderate(dy) {
		return w.accumulate(env, dw, x, dy, scale)
	}
	if s.accumulateSuitsPatches() {
		return accumulateByPatches(env, &s, dw, x, dy, scale)
	}
	return accumulateDirectly(env, &s, dw, x, dy, scale)
}

// moderate reports whether x is free of NaN, infinity and numbers near it, which
// Winograd's method would spread to outputs that do not depend on them.
func moderate[E float](x []E) bool { return float64(loops.Dot(x, x)) <= math.MaxFloat64 }

// pieces returns how many pieces of the given size cover n.
func pieces(n, size int) int { return (n + size - 1) / size }

func roundUp(n, unit int) int { return pieces(n, unit) * unit }

// evenCut returns the size, a multiple of unit, that cuts n into as few pieces
// of about limit as possible, and as evenly.
func evenCut(n, limit, unit int) int {
	return min(roundUp(pieces(n, pieces(n, max(limit, 1))), unit), n)
}

// within returns the range of i in [0, count) for which start+i*step lies in [0, n).
func within(start, step, count, n int) (lo, hi int) {
	if start < 0 {
		lo = min(pieces(-start, step), count)
	}
	if start < n {
		hi = min(pieces(n-start, step), count)
	}
	return lo, max(lo, hi)
}
