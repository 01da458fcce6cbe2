package tensor_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
)

func TestApplyOnAnyLayout(t *testing.T) {
	formulas := map[kernel.Op]func(x, y, z float64) float64{
		kernel.OpAddScalar: func(x, _, _ float64) float64 { return x + 3 },
		kernel.OpSub:       func(x, y, _ float64) float64 { return x - y },
		kernel.OpAddMul:    func(x, y, z float64) float64 { return x + 3*y*z },
		kernel.OpLt:        func(x, y, _ float64) float64 { return math.Min(math.Max(y-x, 0), 1) },
	}
	rapid.Check(t, func(t *rapid.T) {
		op := rapid.SampledFrom([]kernel.Op{kernel.OpAddScalar, kernel.OpSub, kernel.OpAddMul, kernel.OpLt}).Draw(t, "op")
		typ, sizes := drawType(t), drawSizes(t)
		reversed := slices.Clone(sizes)
		slices.Reverse(reversed)
		x, y, z := drawOutput(t, typ, sizes, 0, 20), drawInput(t, typ, sizes, 0, 20), drawInput(t, typ, reversed, 0, 20)
		want, ys, zs := modelOf(x), modelOf(y), modelOf(z)
		for i, v := range want.values {
			want.values[i] = wrap(typ, formulas[op](v, ys.values[i], zs.values[i]))
		}
		dst := x
		if !rapid.Bool().Draw(t, "in place") {
			dst = drawResult(t, tensor.Type(op.Result(kernel.Type(typ))), sizes)
		}
		succeeds(t, tensor.Apply(nil, op, dst, tensor.Args{X: x, Y: y, Z: z, A: tensor.Integer(3)}))
		expect(t, dst, want)
	})
}

func TestCopyConvertsAndTouchesNothingElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes, types := drawSizes(t), rapid.IntRange(0, int(tensor.NumTypes)-1)
		src := drawInput(t, tensor.Type(types.Draw(t, "from")), sizes, 1, 100)
		dst := drawOutput(t, tensor.Type(types.Draw(t, "to")), sizes, 0, 0)
		succeeds(t, tensor.Copy(nil, dst, src))
		expect(t, dst, modelOf(src))
		succeeds(t, tensor.Fill(nil, dst, tensor.Integer(0)))
		if slices.Max(modelOf(dst.Storage().Tensor()).values) != 0 {
			t.Fatal("Copy wrote outside the view, or Fill missed part of it")
		}
	})
}

func TestOverlappingOperandsGoInRowMajorOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(1, 30), 1, 2).Draw(t, "sizes")
		memory := make([]int64, 2500)
		for i := range memory {
			memory[i] = int64(i % 7)
		}
		want := slices.Clone(memory)
		storage := tensor.StorageFrom(memory)
		view := func() *tensor.Tensor {
			x, strides := tensor.Empty(tensor.Long), rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 1, 2, 2, 40}), len(sizes), len(sizes)).Draw(t, "strides")
			succeeds(t, x.SetStorage(nil, storage, rapid.IntRange(0, 40).Draw(t, "offset"), sizes, strides))
			return x
		}
		position := func(x *tensor.Tensor, index []int) int {
			at := x.Offset()
			for d, i := range index {
				at += i * x.Stride(d)
			}
			return at
		}
		x, y := view(), view()
		tabulate(sizes, func(index []int) float64 {
			want[position(x, index)] += want[position(y, index)]
			return 0
		})
		succeeds(t, tensor.Add(nil, x, x, y))
		if !slices.Equal(memory, want) {
			t.Fatalf("got %v, want %v", memory, want)
		}
	})
}

func TestLongArithmeticIsExact(t *testing.T) {
	const big = 1<<62 + 1
	x := tensor.From([]int64{big, 2})
	succeeds(t, tensor.AddScalar(nil, x, x, tensor.Integer(2)))
	if sum := Must(tensor.SumAll(nil, x)); sum.Int() != big+6 {
		t.Errorf("the sum is %d, want %d", sum.Int(), big+6)
	}
}

func TestErrorsHaveKinds(t *testing.T) {
	ints, floats := tensor.From([]int32{1, 0, 2}), tensor.From([]float32{1, 2, 3})
	shrunk := Must(tensor.New(nil, tensor.Float, 3))
	succeeds(t, shrunk.Storage().Resize(nil, 2))
	for name, c := range map[string]struct{ got, want error }{
		"division by zero": {tensor.Div(nil, tensor.Empty(tensor.Int), ints, ints), tensor.ErrDivide},
		"mixed types":      {tensor.Add(nil, floats, floats, ints), tensor.ErrType},
		"mean of integers": {tensor.Mean(nil, tensor.Empty(tensor.Int), ints, 0), tensor.ErrType},
		"other count":      {tensor.Add(nil, floats, floats, tensor.From([]float32{1})), tensor.ErrShape},
		"no dimension":     {tensor.Sum(nil, tensor.Empty(tensor.Float), floats, 1), tensor.ErrRange},
		"bad index":        {tensor.IndexFill(nil, floats, 0, tensor.From([]int64{4}), tensor.Integer(0)), tensor.ErrRange},
		"bad mask":         {tensor.MaskedFill(nil, floats, tensor.From([]uint8{0, 2, 1}), tensor.Integer(0)), tensor.ErrRange},
		"shrunken storage": {tensor.Add(nil, floats, floats, shrunk), tensor.ErrRange},
		"absurd size":      {tensor.Empty(tensor.Byte).Resize(nil, 1<<30, 1<<30, 1<<30), tensor.ErrShape},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
