package linalg

import (
	"context"
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// digits returns a tensor of small integers, whose sums are exact in any order.
func digits(r *rand.Rand, typ tensor.Type, size ...int) *tensor.Tensor {
	return scattered(r, typ, func() float64 { return float64(r.IntN(10)) }, size...)
}

// checkExact compares got with exact sums, wrapped to its type.
func checkExact(t *testing.T, what string, got *tensor.Tensor, sums []int64) {
	t.Helper()
	if want := elements(Must(tensor.Convert(nil, tensor.From(sums), got.Type()))); !slices.Equal(elements(got), want) {
		t.Fatalf("%s of %s tensors: got %v, want %v", what, got.Type(), elements(got), want)
	}
}

// indices yields every index into the given sizes, in row-major order.
func indices(size ...int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for index := make([]int, len(size)); yield(index); {
			d := len(size) - 1
			for ; d >= 0 && index[d] == size[d]-1; d-- {
				index[d] = 0
			}
			if d < 0 {
				return
			}
			index[d]++
		}
	}
}

func at(x *tensor.Tensor, index ...int) int64 { return Must(x.At(index...)).Int() }

func TestProducts(t *testing.T) {
	r, two, three := seeded(), tensor.Integer(2), tensor.Integer(3)
	for round := range 140 {
		typ, count, m, k, n := tensor.Type(round%7), 1+r.IntN(3), 1+r.IntN(9), 1+r.IntN(9), 1+r.IntN(9)
		a, b, base := digits(r, typ, count, m, k), digits(r, typ, count, k, n), digits(r, typ, count, m, n)
		plain, added, summed := make([]int64, count*m*n), make([]int64, count*m*n), make([]int64, m*n)
		for i := range indices(count, m, n) {
			place := (i[0]*m+i[1])*n + i[2]
			for inner := range k {
				plain[place] += at(a, i[0], i[1], inner) * at(b, i[0], inner, i[2])
			}
			added[place] = 2*at(base, i...) + 3*plain[place]
			if summed[place%(m*n)] += 3 * plain[place]; i[0] == 0 {
				summed[place] += 2 * at(base, i...)
			}
		}
		first := func(x *tensor.Tensor, d int) *tensor.Tensor { return Must(x.Select(d, 0)) }
		dst := digits(r, typ, count, m, n)
		Succeed(t, Bmm(nil, dst, a, b))
		checkExact(t, "Bmm", dst, plain)
		Succeed(t, BAddBmm(nil, dst, two, base, three, a, b))
		checkExact(t, "BAddBmm", dst, added)
		Succeed(t, AddBmm(nil, dst, two, first(base, 0), three, a, b))
		checkExact(t, "AddBmm", dst, summed)

		a, b, base = first(a, 0), first(b, 0), first(base, 0)
		Succeed(t, AddMm(nil, dst, two, base, three, a, b))
		checkExact(t, "AddMm", dst, added[:m*n])
		Succeed(t, AddMv(nil, dst, two, first(base, 0), three, Must(b.Transpose(0, 1)), first(a, 0)))
		checkExact(t, "AddMv", dst, added[:n])
		checkExact(t, "Dot", Must(tensor.Convert(nil, tensor.From([]int64{Must(Dot(nil, first(a, 0), first(b, 1))).Int()}), typ)), plain[:1])
		Succeed(t, Ger(nil, dst, first(a, 1), first(b, 0)))
		for inner := 1; inner < k; inner++ {
			Succeed(t, AddR(nil, dst, tensor.Integer(1), dst, tensor.Integer(1), Must(a.Select(1, inner)), Must(b.Select(0, inner))))
		}
		checkExact(t, "Ger and AddR", dst, plain[:m*n])
		Succeed(t, Mm(nil, a, a, b))
		checkExact(t, "Mm into its own operand", a, plain[:m*n])
	}
}

func TestZeroBetaIgnoresNaN(t *testing.T) {
	dst, a := tensor.From([]float64{math.NaN()}, 1, 1), tensor.From([]float64{3}, 1, 1)
	Succeed(t, AddMm(nil, dst, tensor.Integer(0), dst, tensor.Integer(1), a, a))
	checkExact(t, "AddMm", dst, []int64{9})
}

func TestLongProductsAreExact(t *testing.T) {
	x, y := tensor.From([]int64{1 << 60, 1}), tensor.From([]int64{2, 1})
	if got := Must(Dot(nil, x, y)).Int(); got != 1<<61+1 {
		t.Errorf("got %d", got)
	}
}

func TestSmallProductsAllocateNothing(t *testing.T) {
	r := seeded()
	dst, a, b := gaussian(r, 4, 4), gaussian(r, 4, 4), gaussian(r, 4, 4)
	if n := testing.AllocsPerRun(10, func() { Succeed(t, Mm(nil, dst, a, b)) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestConvolutions(t *testing.T) {
	r := seeded()
	for round := range 168 {
		typ, dims, lead, border, flip := tensor.Type(round%7), 2+r.IntN(2), round%3, Border(r.IntN(2)), r.IntN(2) == 0
		sources, planes := 1+min(lead, 1), 1+lead
		in, filter, out := []int{sources}, []int{planes, sources}, []int{planes}
		for d := range dims {
			taps := 1 + r.IntN(3)
			size := taps + r.IntN(3+d/(dims-1)*20)
			in, filter = append(in, size), append(filter, taps)
			out = append(out, size+(taps-1)*(2*int(border)-1))
		}
		x, k := digits(r, typ, in...), digits(r, typ, filter...)

		var want []int64
		for o := range indices(out...) {
			sum := int64(0)
			for f := range indices(filter[1:]...) {
				source, tap, inside := slices.Clone(f), append([]int{o[0]}, f...), lead != 1 || f[0] == o[0]
				for d := 1; d <= dims; d++ {
					source[d] += o[d] - int(border)*(filter[d+1]-1)
					if inside = inside && source[d] >= 0 && source[d] < in[d]; flip {
						tap[d+1] = filter[d+1] - 1 - f[d]
					}
				}
				if inside {
					sum += at(x, source...) * at(k, tap...)
				}
			}
			want = append(want, sum)
		}

		switch lead {
		case 0:
			x, k, out = Must(x.Select(0, 0)), Must(Must(k.Select(0, 0)).Select(0, 0)), out[1:]
		case 1: // the filters for which plane and source agree
			strides := k.Strides()
			strides[1] += strides[0]
			Succeed(t, k.SetStorage(nil, k.Storage(), k.Offset(), filter[1:], strides[1:]))
		}
		slide, dst := XCorr, []*tensor.Tensor{digits(r, typ, out...), x, k}[r.IntN(3)]
		if flip {
			slide = Conv
		}
		if Succeed(t, slide(nil, dst, x, k, dims, border)); !dst.HasSize(out...) {
			t.Fatalf("sizes %v, want %v", dst.Sizes(), out)
		}
		checkExact(t, "a convolution", dst, want)
	}
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	r := seeded()
	a, k := scattered(r, tensor.Float, r.NormFloat64, 90, 48, 48), scattered(r, tensor.Float, r.NormFloat64, 90, 5, 5)
	for name, run := range map[string]func(*work.Env, *tensor.Tensor) error{
		"Bmm":  func(env *work.Env, dst *tensor.Tensor) error { return Bmm(env, dst, a, a) },
		"Conv": func(env *work.Env, dst *tensor.Tensor) error { return Conv(env, dst, a, k, 2, Full) },
	} {
		one, three := like(a), like(a)
		Succeed(t, errors.Join(run(&work.Env{Threads: 1}, one), run(&work.Env{Threads: 3}, three)))
		if !slices.Equal(elements(one), elements(three)) {
			t.Errorf("%s differs", name)
		}
		if err := run(&work.Env{Stop: func() error { return context.Canceled }}, one); !errors.Is(err, context.Canceled) {
			t.Errorf("%s did not stop: error %v", name, err)
		}
	}
}
