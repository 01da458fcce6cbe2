package loops

import (
	"math"
	"slices"
)

// stencils is the loops that slide a kernel over planes, for Float and Double.
// A plane is first staged: copied with its padding, so that every tap of the
// kernel reads one run, which starts at that tap's offset.
//
// No extent is zero. Staged planes and sums lie in scratch memory, so these
// loops may run over their ends by up to [Slack] elements, and need no masks.
type stencils struct {
	// multiplyAt sets c to a*b, or adds that to it. Row p of b starts at
	// offsets[p]. Each element is summed in the order of p.
	multiplyAt func(c, a, b, offsets pointer, rows, cols, depth, cStride, aStride, add int)

	// greatestAt sets best[j] to the first greatest b[offsets[p]+j], and
	// winners[j] to its p. Where none is above -Inf, those are -Inf and -1.
	greatestAt func(best, winners, b, offsets pointer, cols, depth int)

	// These are [Stage] for steps of 1 and 2, [Unstage] for a step of 1, and [Finish].
	stage   [2]stager
	unstage stager
	finish  func(dst, src, bias pointer, planes, rows, cols, dstPlaneStride, srcPlaneStride, srcRowStride int, slope, low, high Value)
}

type stager func(dst, src pointer, planes, rows, cols, dstPlaneStride, dstRowStride, srcPlaneStride, srcRowStride, step int, padding Value)

// Slack is how many elements must follow the scratch operands of the stencil
// loops. They are read and written, and mean nothing. A row whose length is a
// multiple of Slack is never run over.
const Slack = 16

func stencilsOf[T Floating]() stencils {
	return stencils{multiplyAt[T], greatestAt[T], [2]stager{stage[T], stage[T]}, unstage[T], finish[T]}
}

func floatingLoops[T Floating]() *loopSet { return &active().types[TypeOf[T]()] }

// Lanes returns how many elements the products take in one instruction, and how
// many columns make their widest tile.
func Lanes[T Floating]() (lanes, panel int) {
	s := floatingLoops[T]()
	return s.lanes, s.panel
}

// holding returns the address of s, and panics unless s has n elements.
func holding[T any](s []T, n int) pointer {
	_ = s[n-1]
	return first(s)
}

// Offsets is where each row of a matrix starts. It is checked once, and not by each loop that reads it.
type Offsets struct {
	starts   []int
	farthest int
}

// NewOffsets keeps starts, and panics if one is negative or there is none.
func NewOffsets(starts []int) Offsets {
	if slices.Min(starts) < 0 {
		panic("kernel: a negative offset")
	}
	return Offsets{starts, slices.Max(starts)}
}

// MultiplyAt sets c to a*b, or adds that to it. c is rows by cols, and row p of
// b starts at offsets[p]. Each row of b and c is run over, to a multiple of [Slack].
func MultiplyAt[T Floating](c []T, cStride int, a []T, aStride int, b []T, offsets Offsets, rows, cols int, add bool) {
	depth, width := len(offsets.starts), roundUp(cols, Slack)
	floatingLoops[T]().multiplyAt(holding(c, (rows-1)*cStride+width), holding(a, (rows-1)*aStride+depth),
		holding(b, offsets.farthest+width), holding(offsets.starts, 1), rows, cols, depth, cStride, aStride, choose(add, 1, 0))
}

func multiplyAt[T Floating](c, a, b, offsets pointer, rows, cols, depth, cStride, aStride, add int) {
	starts := run[int](offsets, depth)
	for i := range rows {
		weights := run[T](pointer(at[T](a, i*aStride)), depth)
		for j := 0; j < cols; j += 4 {
			var t0, t1, t2, t3 T
			for p, w := range weights {
				xs := (*[4]T)(pointer(at[T](b, starts[p]+j)))
				t0, t1, t2, t3 = t0+w*xs[0], t1+w*xs[1], t2+w*xs[2], t3+w*xs[3]
			}
			out := (*[4]T)(pointer(at[T](c, i*cStride+j)))
			if add != 0 {
				t0, t1, t2, t3 = t0+out[0], t1+out[1], t2+out[2], t3+out[3]
			}
			*out = [4]T{t0, t1, t2, t3}
		}
	}
}

// GreatestAt sets best[j] to the first greatest of the b[offsets[p]+j], and
// winners[j] to its p, for each j below cols. Where none is above -Inf, those are
// -Inf and -1. All three are followed by [Slack].
func GreatestAt[T Floating](best, winners, b []T, offsets Offsets, cols int) {
	floatingLoops[T]().greatestAt(holding(best, cols+Slack), holding(winners, cols+Slack),
		holding(b, offsets.farthest+cols+Slack), holding(offsets.starts, 1), cols, len(offsets.starts))
}

func greatestAt[T Floating](best, winners, b, offsets pointer, cols, depth int) {
	for j := range cols {
		most, winner := lowest[T](), -1
		for p, offset := range run[int](offsets, depth) {
			v := *at[T](b, offset+j)
			winner, most = choose(v > most, p, winner), choose(v > most, v, most)
		}
		*at[T](best, j), *at[T](winners, j) = most, T(winner)
	}
}

// Planes is a view of a slice: element (p, i, j) is at
// p*PlaneStride + i*RowStride + j. Strides are not negative.
type Planes[T Floating] struct {
	Data                   []T
	PlaneStride, RowStride int
}

// Box is the extent of some [Planes]. None of its sides is zero.
type Box struct{ Planes, Rows, Cols int }

// extent returns the elements that the planes and rows of box span, with width in the last.
func (v *Planes[T]) extent(box Box, width int) int {
	return (box.Planes-1)*v.PlaneStride + (box.Rows-1)*v.RowStride + width
}

func (v *Planes[T]) holding(box Box, width int) pointer { return holding(v.Data, v.extent(box, width)) }

// Stage copies a box from src to dst, row after row, and takes every step-th
// column of src. It may also write padding to the [Slack] after each row.
func Stage[T Floating](dst, src Planes[T], box Box, step int, padding T) {
	copyRows := stager(stage[T])
	if step <= 2 {
		copyRows = floatingLoops[T]().stage[step-1]
	}
	copyRows(dst.holding(box, box.Cols+Slack), src.holding(box, (box.Cols-1)*step+1), box.Planes, box.Rows, box.Cols,
		dst.PlaneStride, dst.RowStride, src.PlaneStride, src.RowStride, step, pack(padding))
}

func stage[T Floating](dst, src pointer, planes, rows, cols, dstPlaneStride, dstRowStride, srcPlaneStride, srcRowStride, step int, _ Value) {
	for p := range planes {
		for i := range rows {
			to, from := pointer(at[T](dst, p*dstPlaneStride+i*dstRowStride)), pointer(at[T](src, p*srcPlaneStride+i*srcRowStride))
			if step == 1 {
				copy(run[T](to, cols), run[T](from, cols))
			} else {
				copyStrided[T](to, 1, from, step, cols)
			}
		}
	}
}

// Unstage is the transpose of [Stage]: it adds a box of src to every step-th column
// of dst. It may add zero to any other element of dst.
func Unstage[T Floating](dst, src Planes[T], box Box, step int) {
	addRows := stager(unstage[T])
	if step == 1 && len(dst.Data) >= dst.extent(box, box.Cols+Slack) {
		addRows = floatingLoops[T]().unstage
	}
	addRows(dst.holding(box, (box.Cols-1)*step+1), src.holding(box, box.Cols), box.Planes, box.Rows, box.Cols,
		dst.PlaneStride, dst.RowStride, src.PlaneStride, src.RowStride, step, 0)
}

func unstage[T Floating](dst, src pointer, planes, rows, cols, dstPlaneStride, dstRowStride, srcPlaneStride, srcRowStride, step int, _ Value) {
	for p := range planes {
		for i := range rows {
			to := pointer(at[T](dst, p*dstPlaneStride+i*dstRowStride))
			for j, v := range run[T](pointer(at[T](src, p*srcPlaneStride+i*srcRowStride)), cols) {
				*at[T](to, j*step) += v
			}
		}
	}
}

// Rectifier is the activations that cost nothing beside a copy. It multiplies a
// negative number by Slope, and then keeps the result between Low and High. NaN
// passes through.
type Rectifier[T Floating] struct{ Slope, Low, High T }

// Identity returns the Rectifier that changes nothing.
func Identity[T Floating]() Rectifier[T] { return Rectifier[T]{1, lowest[T](), -lowest[T]()} }

func lowest[T Floating]() T { return T(math.Inf(-1)) }

// Finish copies a box from src, which is followed by [Slack], to the runs of dst
// that start stride apart. On the way it adds each plane's bias, and applies f. The
// two may be the same, if no row is run over.
func Finish[T Floating](dst []T, stride int, src Planes[T], box Box, bias []T, f Rectifier[T]) {
	if src.RowStride == box.Cols {
		box.Rows, box.Cols = 1, box.Rows*box.Cols
	}
	floatingLoops[T]().finish(holding(dst, (box.Planes-1)*stride+box.Rows*box.Cols), src.holding(box, box.Cols+Slack),
		holding(bias, box.Planes), box.Planes, box.Rows, box.Cols, stride, src.PlaneStride, src.RowStride,
		pack(f.Slope), pack(f.Low), pack(f.High))
}

func finish[T Floating](dst, src, bias pointer, planes, rows, cols, dstPlaneStride, srcPlaneStride, srcRowStride int, slope, low, high Value) {
	factors, least, most := [2]T{1, unpack[T](slope)}, unpack[T](low), unpack[T](high)
	for p, shift := range run[T](bias, planes) {
		for i := range rows {
			out := run[T](pointer(at[T](dst, p*dstPlaneStride+i*cols)), cols)
			for j, v := range run[T](pointer(at[T](src, p*srcPlaneStride+i*srcRowStride)), cols) {
				v += shift
				out[j] = min(max(v*factors[choose(v < 0, 1, 0)], least), most)
			}
		}
	}
}
