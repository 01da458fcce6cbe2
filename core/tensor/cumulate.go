package tensor

import (
	"cmp"
	"runtime"
	"slices"
	"unsafe"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// CumSum sets dst to the running sums of x along dimension d.
func CumSum(env *work.Env, dst, x *Tensor, d int) error { return cumulate(env, dst, x, d, false) }

// CumProd sets dst to the running products of x along dimension d.
func CumProd(env *work.Env, dst, x *Tensor, d int) error { return cumulate(env, dst, x, d, true) }

func cumulate(env *work.Env, dst, x *Tensor, d int, multiply bool) error {
	if err := cmp.Or(expectReal(x, dst), x.checkDim(d)); err != nil {
		return err
	}
	x, err := Contiguous(env, x)
	if err != nil {
		return err
	}
	return produce(env, dst, x.Sizes(), []*Tensor{x}, func(out *Tensor) error {
		return loopsFor(x.typ).accumulate(env, out, x, d, multiply)
	})
}

func (typed[T]) accumulate(env *work.Env, out, x *Tensor, d int, multiply bool) error {
	var to, from array[T]
	if err := cmp.Or(to.capture(out), from.capture(x)); err != nil {
		return err
	}
	defer to.release()
	defer from.release()
	inner := from.part(d+1, from.dim)
	if x.typ.IsFloat() {
		return accumulateIn[float64](env, to.data, from.data, from.sizes()[d], inner.count(), multiply)
	}
	return accumulateIn[int64](env, to.data, from.data, from.sizes()[d], inner.count(), multiply)
}

// accumulateIn goes down the columns of a stack of matrices, a block of them at
// a time, with the totals in type W.
func accumulateIn[W int64 | float64, T kernel.Real](env *work.Env, to, from []T, rows, cols int, multiply bool) error {
	var identity W
	if multiply {
		identity = 1
	}
	if cols < shortRun && rows <= chunkLen {
		return inParallel(env, len(from)/(rows*cols), rows*cols, func(lo, hi int) error {
			advanceSmall(identity, to[lo*rows*cols:hi*rows*cols], from[lo*rows*cols:], rows, cols, multiply)
			return nil
		})
	}
	width := min(cols, chunkLen/4)
	across, height := ceilDiv(cols, width), grain/width
	return inParallel(env, len(from)/(rows*cols)*across, rows*width, func(lo, hi int) error {
		s, progress := borrowScratch(), meter{env: env}
		defer s.giveBack()
		for block := lo; block < hi; block++ {
			col := block % across * width
			totals := unsafe.Slice((*W)(s.buffer(0)), min(width, cols-col))
			for k := range totals {
				totals[k] = identity
			}
			for row := 0; row < rows; row += height {
				at, n := (block/across*rows+row)*cols+col, min(height, rows-row)
				if cols < shortRun {
					for k := range totals {
						totals[k] = advanceRun(totals[k], to[at+k:at+n*cols], from[at+k:], cols, multiply)
					}
				} else {
					advanceRows(totals, to[at:], from[at:], n, cols, multiply)
				}
				if err := progress.spend(n * len(totals)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// advanceSmall does the whole of each matrix in a stack of small ones.
func advanceSmall[W int64 | float64, T kernel.Real](identity W, out, in []T, rows, cols int, multiply bool) {
	for size := rows * cols; len(out) > 0; out, in = out[size:], in[size:] {
		for col := range cols {
			advanceRun(identity, out[col:size], in[col:], cols, multiply)
		}
	}
}

// advanceRun goes down one column, whose total stays in a register.
func advanceRun[W int64 | float64, T kernel.Real](total W, out, in []T, stride int, multiply bool) W {
	in = in[:len(out)]
	if multiply {
		for i := uint(0); i < uint(len(out)); i += uint(stride) {
			total *= W(in[i])
			out[i] = T(total)
		}
		return total
	}
	for i := uint(0); i < uint(len(out)); i += uint(stride) {
		total += W(in[i])
		out[i] = T(total)
	}
	return total
}

func advanceRows[W int64 | float64, T kernel.Real](totals []W, out, in []T, rows, stride int, multiply bool) {
	for row := range rows {
		results, values := out[row*stride:][:len(totals)], in[row*stride:][:len(totals)]
		if multiply {
			for k, v := range values {
				total := totals[k] * W(v)
				totals[k], results[k] = total, T(total)
			}
			continue
		}
		for k, v := range values {
			total := totals[k] + W(v)
			totals[k], results[k] = total, T(total)
		}
	}
}

// Cross sets dst to the cross products of x and y along dimension d, which has
// size 3. A negative d stands for the first such dimension.
func Cross(env *work.Env, dst, x, y *Tensor, d int) error {
	if err := expectReal(x, y, dst); err != nil {
		return err
	}
	if !x.SameSize(y) {
		return shapeError(x, y)
	}
	if d < 0 {
		if d = slices.Index(x.sizes(), 3); d < 0 {
			return errorf(ErrShape, "no dimension of size 3 in %s", formatSizes(x.sizes()))
		}
	}
	if err := x.checkDim(d); err != nil {
		return err
	}
	if x.Size(d) != 3 {
		return errorf(ErrShape, "dimension %d does not have size 3", d+1)
	}
	return produce(env, dst, x.Sizes(), []*Tensor{x, y}, func(out *Tensor) error {
		return loopsFor(x.typ).cross(env, out, x, y, d)
	})
}

func (typed[T]) cross(env *work.Env, out, x, y *Tensor, d int) error {
	var results, xs, ys laneSet[T]
	if err := cmp.Or(results.capture(out, d), xs.capture(x, d), ys.capture(y, d)); err != nil {
		return err
	}
	defer runtime.KeepAlive([]*Tensor{out, x, y})
	return inParallel(env, xs.starts.count(), 3, func(lo, hi int) error {
		for i := lo; i < hi; i++ {
			r, a, b := results.lane(i), xs.lane(i), ys.lane(i)
			a0, a1, a2, b0, b1, b2 := a[0], a[xs.stride], a[2*xs.stride], b[0], b[ys.stride], b[2*ys.stride]
			//nolint:unconvert // The conversions forbid fused multiply-adds, under which x cross x is not 0.
			r[0], r[results.stride], r[2*results.stride] = T(a1*b2)-T(a2*b1), T(a2*b0)-T(a0*b2), T(a0*b1)-T(a1*b0)
		}
		return nil
	})
}
