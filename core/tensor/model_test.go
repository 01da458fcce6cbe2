package tensor_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
)

// TestMain fixes the seed of the property tests; -rapid.seed still overrides it.
func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		os.Exit(2)
	}
	os.Exit(m.Run())
}

// model is the plain meaning of a tensor: its sizes, and its elements in
// row-major order. The tests compute with models one element at a time.
type model struct {
	sizes  []int
	values []float64
}

func countOf(sizes []int) int {
	n := min(len(sizes), 1)
	for _, size := range sizes {
		n *= size
	}
	return n
}

// tabulate makes a model from a function of the index.
func tabulate(sizes []int, f func(index []int) float64) model {
	m, index := model{sizes: sizes}, make([]int, len(sizes))
	for range countOf(sizes) {
		m.values = append(m.values, f(index))
		for d := len(sizes) - 1; d >= 0; d-- {
			if index[d]++; index[d] < sizes[d] {
				break
			}
			index[d] = 0
		}
	}
	return m
}

func modelOf(x *tensor.Tensor) model {
	return tabulate(x.Sizes(), func(index []int) float64 { return Must(x.At(index...)).Float() })
}

func (m model) at(index []int) *float64 {
	position := 0
	for d, i := range index {
		position = position*m.sizes[d] + i
	}
	return &m.values[position]
}

// lane returns the elements along dimension d that pass through index.
func (m model) lane(index []int, d int) []float64 {
	lane, index := make([]float64, m.sizes[d]), slices.Clone(index)
	for i := range lane {
		index[d] = i
		lane[i] = *m.at(index)
	}
	return lane
}

// with returns a copy of list that has n at place d.
func with(list []int, d, n int) []int {
	list = slices.Clone(list)
	list[d] = n
	return list
}

// failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func succeeds(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

// expect compares got with want, allowing for the rounding of a Float.
func expect(t failer, got *tensor.Tensor, want model) {
	t.Helper()
	if !got.HasSize(want.sizes...) {
		t.Fatalf("sizes are %v, want %v", got.Sizes(), want.sizes)
	}
	for i, v := range modelOf(got).values {
		if !near(v, want.values[i]) {
			t.Fatalf("element %d of %v is %v, want %v", i, want.sizes, v, want.values[i])
		}
	}
}

func near(got, want float64) bool {
	return got == want || math.Abs(got-want) <= 1e-6*math.Abs(want) || math.IsNaN(got) && math.IsNaN(want)
}

// wrap returns the whole number v as an element of the given type holds it.
func wrap(typ tensor.Type, v float64) float64 {
	switch typ {
	case tensor.Byte:
		return float64(uint8(int64(v)))
	case tensor.Char:
		return float64(int8(int64(v)))
	case tensor.Short:
		return float64(int16(int64(v)))
	}
	return v
}

func drawType(t *rapid.T) tensor.Type {
	return tensor.Type(rapid.IntRange(int(tensor.Byte), int(tensor.Double)).Draw(t, "type"))
}

// drawSizes favours the sizes around which loops change their method.
func drawSizes(t *rapid.T) []int {
	sizes := rapid.SliceOfN(rapid.SampledFrom([]int{1, 2, 3, 4, 7, 8, 17, 33, 130}), 1, 6).Draw(t, "sizes")
	for countOf(sizes) > 3000 {
		sizes = sizes[1:]
	}
	return sizes
}

func drawDim(t *rapid.T, sizes []int) int { return rapid.IntRange(0, len(sizes)-1).Draw(t, "dim") }

// drawOutput returns a tensor with its dimensions in any order in memory, and
// gaps anywhere. Its whole storage holds whole numbers from lo to hi.
func drawOutput(t *rapid.T, typ tensor.Type, sizes []int, lo, hi int) *tensor.Tensor {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	order, gaps := random.Perm(len(sizes)), rapid.Bool().Draw(t, "gaps")
	if rapid.Bool().Draw(t, "row-major") {
		slices.Sort(order)
	}
	strides, step := make([]int, len(sizes)), 1
	for _, d := range slices.Backward(order) {
		if gaps {
			step += random.IntN(2)
		}
		strides[d], step = step, step*sizes[d]
	}
	x := tensor.Empty(typ)
	succeeds(t, x.SetStorage(nil, nil, random.IntN(3), sizes, strides))
	for i := range x.Storage().Len() {
		succeeds(t, x.Storage().SetAt(i, tensor.Integer(int64(lo+random.IntN(hi-lo+1)))))
	}
	return x
}

// drawInput is drawOutput, but may also repeat a dimension with a stride of 0.
func drawInput(t *rapid.T, typ tensor.Type, sizes []int, lo, hi int) *tensor.Tensor {
	if rapid.IntRange(0, 4).Draw(t, "expanded") < 4 {
		return drawOutput(t, typ, sizes, lo, hi)
	}
	return Must(drawOutput(t, typ, with(sizes, drawDim(t, sizes), 1), lo, hi).Expand(sizes...))
}

// drawResult returns an empty tensor, or one that has the given sizes already.
func drawResult(t *rapid.T, typ tensor.Type, sizes []int) *tensor.Tensor {
	if rapid.Bool().Draw(t, "fresh") {
		return tensor.Empty(typ)
	}
	return drawOutput(t, typ, sizes, 9, 9)
}
