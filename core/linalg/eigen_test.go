package linalg

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/mat"

	. "github.com/wicklua/wick/core/internal/testkit"
)

// awkwardMatrices are those on which eigenvalue iterations stall, or divide by zero.
func awkwardMatrices(n int) map[string]*mat.Dense {
	r, all := seeded(), map[string]*mat.Dense{}
	when := func(condition bool) float64 { return map[bool]float64{true: 1}[condition] }
	for name, element := range map[string]func(i, j int) float64{
		"zero":      func(int, int) float64 { return 0 },
		"ones":      func(int, int) float64 { return 1 },
		"cycle":     func(i, j int) float64 { return when(i == (j+1)%n) },
		"exchange":  func(i, j int) float64 { return when(i+j == n-1) },
		"jordan":    func(i, j int) float64 { return when(i == j || i == j+1) },
		"skew":      func(i, j int) float64 { return when(i == j+1) - when(j == i+1) },
		"hilbert":   func(i, j int) float64 { return 1 / float64(i+j+1) },
		"wilkinson": func(i, j int) float64 { return when(i == j)*math.Abs(float64(i-n/2)) + when(i == j+1 || j == i+1) },
		"blocks":    func(i, j int) float64 { return when(i/7 <= j/7) * r.NormFloat64() },
		"graded":    func(i, j int) float64 { return math.Ldexp(r.NormFloat64(), -i-j) },
		"huge":      func(int, int) float64 { return 1e300 * r.NormFloat64() },
		"tiny":      func(int, int) float64 { return 1e-300 * r.NormFloat64() },
	} {
		all[name] = mat.NewDense(n, n, nil)
		all[name].Apply(func(i, j int, _ float64) float64 { return element(i, j) }, all[name])
	}
	return all
}

// checkResidual fails unless AV = VΛ, to within the rounding of A.
func checkResidual(t *testing.T, name string, a, v, lambda *mat.Dense) {
	t.Helper()
	var residual mat.Dense
	residual.Sub(times(a, v), times(v, lambda))
	if size := mat.Norm(&residual, 1); !(size <= 1e-11*mat.Norm(a, 1)) || !(mat.Norm(v, 1) >= 0.5) {
		t.Errorf("%s: the residual is %v", name, size)
	}
}

func TestEigenvectorsOfAwkwardMatrices(t *testing.T) {
	const n = orderedSide + 6
	for name, a := range awkwardMatrices(n) {
		values, alone, vectors := empty(), empty(), empty()
		Succeed(t, Eig(nil, values, vectors, tensorOf(a)))
		Succeed(t, Eig(nil, alone, nil, tensorOf(a)))
		blocks, lambda, trace := mat.NewDense(n, n, nil), plainOf(values), mat.Sum(plainOf(alone).ColView(0))
		for i := range n {
			blocks.Set(i, i, lambda.At(i, 0))
			if imaginary := lambda.At(i, 1); imaginary != 0 {
				blocks.Set(i, i+int(math.Copysign(1, imaginary)), imaginary)
			}
		}
		checkResidual(t, name, a, plainOf(vectors), blocks)
		if !(math.Abs(trace-mat.Trace(a)) <= 1e-11*mat.Norm(a, 1)) {
			t.Errorf("%s: the values alone sum to %v, and the trace is %v", name, trace, mat.Trace(a))
		}

		var symmetric mat.Dense
		symmetric.Add(a, a.T())
		values = empty()
		Succeed(t, SymEig(nil, values, vectors, tensorOf(&symmetric), Lower))
		checkOrthonormal(t, name, plainOf(vectors))
		checkResidual(t, "symmetric "+name, &symmetric, plainOf(vectors), diagonal(n, n, elements(values)))
	}
}

func TestIterationGivesTheSignsOfLAPACK(t *testing.T) {
	r := seeded()
	for n := 2; n < 20; n++ {
		j := &job{}
		ours, want := tridiagonal{elements(gaussian(r, n, 1)), elements(gaussian(r, n-1, 1)), j.identity(n, n)}, mat.NewDense(n, n, nil)
		lapack64.Dsteqr(lapack.EVTridiag, n, slices.Clone(ours.d), slices.Clone(ours.e), want.RawMatrix().Data, n, make([]float64, 2*n))
		j.iterateQL(ours)
		Succeed(t, j.err)
		checkNear(t, "the vectors", plainOf(Must(ours.basis.transposed().view())), want)
	}
}
