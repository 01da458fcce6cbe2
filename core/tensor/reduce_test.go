package tensor_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
)

func sumOf(values []float64, term func(float64) float64) (sum float64) {
	for _, v := range values {
		sum += term(v)
	}
	return sum
}

func total(values []float64) float64 { return sumOf(values, func(v float64) float64 { return v }) }

func variance(values []float64) float64 {
	n := float64(len(values))
	mean := total(values) / n
	return sumOf(values, func(v float64) float64 { return (v - mean) * (v - mean) }) / (n - 1)
}

func norm(values []float64, p float64) float64 {
	return math.Pow(sumOf(values, func(v float64) float64 { return math.Pow(math.Abs(v), p) }), 1/p)
}

// reduced applies f to each lane along dimension d.
func (m model) reduced(d int, f func(lane []float64) float64) model {
	return tabulate(with(m.sizes, d, 1), func(index []int) float64 { return f(m.lane(index, d)) })
}

func TestSumsAndExtremes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, sizes := drawType(t), drawSizes(t)
		x, d := drawInput(t, typ, sizes, 0, 30), drawDim(t, sizes)
		m, dst, where := modelOf(x), drawResult(t, typ, with(sizes, d, 1)), drawResult(t, tensor.Long, with(sizes, d, 1))

		succeeds(t, tensor.Sum(nil, dst, x, d))
		expect(t, dst, m.reduced(d, func(lane []float64) float64 { return wrap(typ, total(lane)) }))
		succeeds(t, tensor.Max(nil, dst, where, x, d))
		expect(t, dst, m.reduced(d, slices.Max))
		expect(t, where, m.reduced(d, func(lane []float64) float64 { return float64(slices.Index(lane, slices.Max(lane)) + 1) }))
		succeeds(t, tensor.Min(nil, dst, where, x, d))
		expect(t, dst, m.reduced(d, slices.Min))
		expect(t, where, m.reduced(d, func(lane []float64) float64 { return float64(slices.Index(lane, slices.Min(lane)) + 1) }))
		succeeds(t, tensor.CumSum(nil, dst, x, d))
		expect(t, dst, tabulate(sizes, func(index []int) float64 { return wrap(typ, total(m.lane(index, d)[:index[d]+1])) }))

		got := []float64{Must(tensor.SumAll(nil, x)).Float(), Must(tensor.MinAll(nil, x)).Float(), Must(tensor.MaxAll(nil, x)).Float()}
		if want := []float64{total(m.values), slices.Min(m.values), slices.Max(m.values)}; !slices.Equal(got, want) {
			t.Fatalf("sum, min and max are %v, want %v", got, want)
		}
	})
}

func TestStatistics(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, sizes := rapid.SampledFrom([]tensor.Type{tensor.Float, tensor.Double}).Draw(t, "type"), drawSizes(t)
		x, d, p := drawInput(t, typ, sizes, -9, 9), drawDim(t, sizes), float64(rapid.IntRange(1, 3).Draw(t, "p"))
		m, dst := modelOf(x), drawResult(t, typ, with(sizes, d, 1))

		succeeds(t, tensor.Mean(nil, dst, x, d))
		expect(t, dst, m.reduced(d, func(lane []float64) float64 { return total(lane) / float64(len(lane)) }))
		succeeds(t, tensor.Var(nil, dst, x, d, false))
		expect(t, dst, m.reduced(d, variance))
		succeeds(t, tensor.Norm(nil, dst, x, p, d))
		expect(t, dst, m.reduced(d, func(lane []float64) float64 { return norm(lane, p) }))

		got := []float64{Must(tensor.VarAll(nil, x, false)), Must(tensor.NormAll(nil, x, p))}
		if want := []float64{variance(m.values), norm(m.values, p)}; !slices.EqualFunc(got, want, near) {
			t.Fatalf("variance and norm are %v, want %v", got, want)
		}
	})
}

func TestAReductionMayOverwriteItsInput(t *testing.T) {
	x := tensor.From([]float64{1, 2, 3, 4, 5, 6}, 2, 3)
	succeeds(t, tensor.Sum(nil, x, x, 0))
	expect(t, x, model{[]int{1, 3}, []float64{5, 7, 9}})
}

func TestVarianceSurvivesALargeMean(t *testing.T) {
	x, dst := tensor.From([]float64{1e9 + 1, 1e9 + 2, 1e9 + 3}), tensor.Empty(tensor.Double)
	succeeds(t, tensor.Var(nil, dst, x, 0, false))
	expect(t, dst, model{[]int{1}, []float64{1}})
}
