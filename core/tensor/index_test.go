package tensor_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/wicklua/wick/core/tensor"
)

// each visits every index of the given sizes.
func each(sizes []int, visit func(index []int)) {
	tabulate(sizes, func(index []int) float64 {
		visit(index)
		return 0
	})
}

func TestIndexedSlices(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, sizes := drawType(t), drawSizes(t)
		d, n := drawDim(t, sizes), rapid.IntRange(1, 4).Draw(t, "n")
		x, y := drawOutput(t, typ, sizes, 0, 20), drawInput(t, typ, with(sizes, d, n), 0, 20)
		list, dst := drawInput(t, tensor.Long, []int{n}, 1, sizes[d]), drawResult(t, typ, y.Sizes())
		want, source, places := modelOf(x), modelOf(y), modelOf(list).values
		chosen := func(index []int) *float64 { return want.at(with(index, d, int(places[index[d]])-1)) }

		succeeds(t, tensor.IndexSelect(nil, dst, x, d, list))
		expect(t, dst, tabulate(source.sizes, func(index []int) float64 { return *chosen(index) }))
		succeeds(t, tensor.IndexAdd(nil, x, d, list, y))
		each(source.sizes, func(index []int) { *chosen(index) += *source.at(index) })
		expect(t, x, want)
		succeeds(t, tensor.IndexCopy(nil, x, d, list, y))
		each(source.sizes, func(index []int) { *chosen(index) = *source.at(index) })
		expect(t, x, want)
		succeeds(t, tensor.IndexFill(nil, x, d, list, tensor.Integer(99)))
		each(source.sizes, func(index []int) { *chosen(index) = 99 })
		expect(t, x, want)
	})
}

func TestGatherAndScatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, sizes := drawType(t), drawSizes(t)
		d := drawDim(t, sizes)
		other := with(sizes, d, rapid.IntRange(1, 4).Draw(t, "n"))
		x, y := drawOutput(t, typ, sizes, 0, 99), drawInput(t, typ, other, 0, 99)
		indices, dst := drawInput(t, tensor.Long, other, 1, sizes[d]), drawResult(t, typ, other)
		want, source, places := modelOf(x), modelOf(y), modelOf(indices)
		chosen := func(index []int) *float64 { return want.at(with(index, d, int(*places.at(index))-1)) }

		succeeds(t, tensor.Gather(nil, dst, x, d, indices))
		expect(t, dst, tabulate(other, func(index []int) float64 { return *chosen(index) }))
		succeeds(t, tensor.Scatter(nil, x, d, indices, y))
		each(other, func(index []int) { *chosen(index) = *source.at(index) })
		expect(t, x, want)
	})
}

func TestMasks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, sizes := drawType(t), drawSizes(t)
		x, y, mask := drawOutput(t, typ, sizes, 0, 99), drawInput(t, typ, sizes, 0, 99), drawInput(t, tensor.Byte, sizes, 0, 1)
		want, source, flags := modelOf(x), modelOf(y), modelOf(mask)
		var selected, places model
		each(sizes, func(index []int) {
			if *flags.at(index) == 0 {
				return
			}
			n := len(selected.values)
			selected = model{[]int{n + 1}, append(selected.values, *want.at(index))}
			*want.at(index), places.sizes = source.values[n], []int{n + 1, len(sizes)}
			for _, i := range index {
				places.values = append(places.values, float64(i+1))
			}
		})

		dst, where := tensor.Empty(typ), tensor.Empty(tensor.Long)
		succeeds(t, tensor.MaskedSelect(nil, dst, x, mask))
		expect(t, dst, selected)
		succeeds(t, tensor.Nonzero(nil, where, mask))
		expect(t, where, places)
		succeeds(t, tensor.MaskedCopy(nil, x, mask, y))
		expect(t, x, want)
	})
}

func TestCatAndRepeat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, sizes := drawType(t), drawSizes(t)
		d, dst := drawDim(t, sizes), tensor.Empty(typ)
		x, y := drawInput(t, typ, sizes, 0, 99), drawInput(t, typ, with(sizes, d, 2), 0, 99)
		xs, ys := modelOf(x), modelOf(y)

		succeeds(t, tensor.Cat(nil, dst, d, x, tensor.Empty(typ), y))
		expect(t, dst, tabulate(with(sizes, d, sizes[d]+2), func(index []int) float64 {
			if index[d] < sizes[d] {
				return *xs.at(index)
			}
			return *ys.at(with(index, d, index[d]-sizes[d]))
		}))
		succeeds(t, tensor.Repeat(nil, dst, x, with(slices.Repeat([]int{1}, len(sizes)), d, 2)...))
		expect(t, dst, tabulate(with(sizes, d, 2*sizes[d]), func(index []int) float64 { return *xs.at(with(index, d, index[d]%sizes[d])) }))
	})
}
