package loops

import (
	"slices"
	"testing"
)

func TestCorrelate(t *testing.T) {
	dst := []int16{1, 1}
	Correlate(dst, []int16{1, 2, 3, 0, 4, 5, 6}, 4, []int16{1, 10, 100, 1000}, 2, 2)
	if !slices.Equal(dst, []int16{5422, 6533}) {
		t.Errorf("got %v", dst)
	}
	defer func() {
		if recover() == nil {
			t.Error("a short input was read")
		}
	}()
	Correlate(dst, make([]int16, 6), 4, make([]int16, 4), 2, 2)
}

func TestCorrelateMatchesTwin(t *testing.T) {
	eachAssembly(t, func(t *testing.T, loops *table) {
		random := newSource()
		normal := func() Scalar { return Number(random.NormFloat64()) }
		for _, typ := range []Type{Float, Double} {
			eachLength(func(n, skew int) {
				rows, cols, stride := 1+n%3, 1+n%5, n+7
				x, taps := newBuffer(typ, rows*stride, skew/2).filled(normal), newBuffer(typ, rows*cols, 0).filled(normal)
				want := newBuffer(typ, n, 0).filled(normal)
				got := want.clone(skew)
				loops.types[typ].correlate(got.data(), x.data(), taps.data(), n, stride, rows, cols)
				twins.types[typ].correlate(want.data(), x.data(), taps.data(), n, stride, rows, cols)
				expect(t, got, want, same, typ, rows, cols)
			})
		}
	})
}
