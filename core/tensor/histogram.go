package tensor

import (
	"cmp"

	"github.com/wicklua/wick/core/work"
)

// Histogram counts the elements of a Float or Double tensor in equal bins from
// lo to hi, both included. If lo equals hi, the range is that of x.
func Histogram(env *work.Env, dst, x *Tensor, bins int, lo, hi float64) error {
	return histogram(env, dst, x, []int{bins}, lo, hi)
}

// RowHistograms is [Histogram] for each row of a matrix, over one range.
func RowHistograms(env *work.Env, dst, x *Tensor, bins int, lo, hi float64) error {
	if err := expectMatrix(x); err != nil {
		return err
	}
	return histogram(env, dst, x, []int{x.Size(0), bins}, lo, hi)
}

func histogram(env *work.Env, dst, x *Tensor, sizes []int, lo, hi float64) error {
	if err := expectFloating(x, dst); err != nil {
		return err
	}
	if bins := sizes[len(sizes)-1]; bins < 1 {
		return errorf(ErrRange, "invalid number of bins %d", bins)
	}
	if round(x.typ, Number(lo)).Float() == round(x.typ, Number(hi)).Float() {
		least, err := MinAll(env, x)
		if err != nil {
			return err
		}
		greatest, err := MaxAll(env, x)
		if err != nil {
			return err
		}
		if lo, hi = least.Float(), greatest.Float(); lo == hi {
			lo, hi = lo-1, hi+1
		}
	}
	// Counting in a Float would stop at 2^24.
	counts, err := New(env, Long, sizes...)
	if err != nil {
		return err
	}
	if x, err = Contiguous(env, x); err != nil {
		return err
	}
	if err := loopsFor(x.typ).count(env, counts, x, lo, hi); err != nil {
		return err
	}
	return assign(env, dst, counts)
}

// count finds bins in the precision of T, which decides the elements that lie
// on an edge as Torch does.
func (typed[T]) count(env *work.Env, counts, x *Tensor, lo, hi float64) error {
	var in array[T]
	var rows laneSet[int64]
	if err := cmp.Or(in.capture(x), rows.capture(counts, counts.dim-1)); err != nil || in.len == 0 {
		return err
	}
	defer in.release()
	least, greatest, bins := T(lo), T(hi), rows.length
	width := in.len / rows.starts.count()
	return inOrder(env, in.len, 1, func(lo, hi int) error {
		return inRows(lo, hi, width, func(row, from, to int) error {
			tally := rows.lane(row)[:bins]
			for _, v := range in.data[row*width:][from:to] {
				if v < least || v > greatest {
					continue
				}
				// The place is NaN if v is, or if the range is infinite.
				if place := (v - least) / (greatest - least) * T(bins); place >= 0 {
					tally[min(int(place), bins-1)]++
				}
			}
			return nil
		})
	})
}
