package tensor_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/wicklua/wick/core/tensor"
)

func TestSortingAndSelection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, sizes := drawType(t), drawSizes(t)
		x, d := drawInput(t, typ, sizes, 0, rapid.SampledFrom([]int{2, 127}).Draw(t, "range")), drawDim(t, sizes)
		k, descending := rapid.IntRange(1, sizes[d]).Draw(t, "k"), rapid.Bool().Draw(t, "descending")
		m, values, where := modelOf(x), drawResult(t, typ, sizes), drawResult(t, tensor.Long, sizes)

		// ranks expects n of each lane's sorted values, from the given one on, and their places.
		ranks := func(first, n int, descending bool) {
			t.Helper()
			sorted := map[*float64][]float64{}
			want, places := tabulate(with(sizes, d, n), func(index []int) float64 {
				start := m.at(with(index, d, 0))
				if sorted[start] == nil {
					sorted[start] = slices.Sorted(slices.Values(m.lane(index, d)))
				}
				if descending {
					return sorted[start][sizes[d]-1-first-index[d]]
				}
				return sorted[start][first+index[d]]
			}), modelOf(where)
			expect(t, values, want)
			expect(t, values, tabulate(want.sizes, func(index []int) float64 { return *m.at(with(index, d, int(*places.at(index))-1)) }))
			places.reduced(d, func(lane []float64) float64 {
				if slices.Sort(lane); len(slices.Compact(lane)) != n {
					t.Fatalf("an index is repeated")
				}
				return 0
			})
		}
		succeeds(t, tensor.Sort(nil, values, where, x, d, descending))
		ranks(0, sizes[d], descending)
		succeeds(t, tensor.TopK(nil, values, where, x, k, d, descending, true))
		ranks(0, k, descending)
		succeeds(t, tensor.KthValue(nil, values, where, x, k, d))
		ranks(k-1, 1, false)
		succeeds(t, tensor.Median(nil, values, where, x, d))
		ranks((sizes[d]-1)/2, 1, false)
	})
}

// NaN breaks the comparisons that keep a quicksort within its bounds.
func TestSortingNaNGivesAPermutation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), 0, 1, 2}), 1, 400).Draw(t, "keys")
		values, where := tensor.Empty(tensor.Double), tensor.Empty(tensor.Long)
		succeeds(t, tensor.TopK(nil, values, where, tensor.From(keys), len(keys)/2+1, 0, true, true))
		succeeds(t, tensor.Sort(nil, values, where, tensor.From(keys), 0, rapid.Bool().Draw(t, "descending")))
		for i, place := range slices.Sorted(slices.Values(tensor.Data[int64](where))) {
			if place != int64(i+1) {
				t.Fatalf("the indices are %v", tensor.Data[int64](where))
			}
		}
	})
}
