package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// The orders lie on both sides of leafOrder and blockReflectors.
var (
	orders = []int{1, 2, 3, 8, 9, 33, 70}
	shapes = [][2]int{{1, 1}, {1, 4}, {4, 1}, {2, 2}, {5, 4}, {4, 5}, {9, 3}, {3, 9}, {40, 40}, {45, 35}, {35, 45}, {90, 34}, {34, 90}}
	halves = []Triangle{Upper, Lower}
)

// keepHalf returns a with the other half set to filler.
func keepHalf(a *tensor.Tensor, half Triangle, filler float64) *mat.Dense {
	m := plainOf(a)
	m.Apply(func(i, j int, value float64) float64 {
		if i != j && (i < j) != (half == Upper) {
			return filler
		}
		return value
	}, m)
	return m
}

func TestSolvers(t *testing.T) {
	r := seeded()
	for _, n := range orders {
		a, b, x := gaussian(r, n, n), gaussian(r, n, 3), empty()
		Succeed(t, Gesv(nil, x, empty(), b, a))
		checkNear(t, "Gesv", times(plainOf(a), plainOf(x)), plainOf(b))
		Succeed(t, Inverse(nil, x, a))
		checkNear(t, "Inverse", times(plainOf(x), plainOf(a), plainOf(b)), plainOf(b))

		a = positiveDefinite(r, n)
		for _, half := range halves {
			Succeed(t, Trtrs(nil, x, empty(), b, a, half, false, false))
			checkNear(t, "Trtrs", times(keepHalf(a, half, 0), plainOf(x)), plainOf(b))
			Succeed(t, Trtrs(nil, x, empty(), b, a, half, true, false))
			checkNear(t, "transposed Trtrs", times(keepHalf(a, half, 0).T(), plainOf(x)), plainOf(b))
		}
	}
}

func TestCholesky(t *testing.T) {
	r := seeded()
	for _, n := range orders {
		for _, half := range halves {
			a, b, factor, x, pivots := positiveDefinite(r, n), gaussian(r, n, 2), empty(), empty(), tensor.Empty(tensor.Int)
			square := func() mat.Matrix {
				m := plainOf(factor)
				if half == Upper {
					return times(m.T(), m)
				}
				return times(m, m.T())
			}
			Succeed(t, Potrf(nil, factor, tensorOf(keepHalf(a, half, math.NaN())), half))
			checkNear(t, "Potrf", square(), plainOf(a))
			Succeed(t, Potrs(nil, x, b, factor, half))
			checkNear(t, "Potrs", times(plainOf(a), plainOf(x)), plainOf(b))
			Succeed(t, Potri(nil, x, factor, half))
			checkNear(t, "Potri", times(plainOf(x), plainOf(a), plainOf(b)), plainOf(b))

			Succeed(t, Pstrf(nil, factor, pivots, a, half, -1))
			order := mat.NewDense(n, n, nil)
			for i, row := range elements(pivots) {
				order.Set(i, int(row)-1, 1)
			}
			checkNear(t, "Pstrf", square(), times(order, plainOf(a), order.T()))
		}
	}
}

func TestQR(t *testing.T) {
	r := seeded()
	for _, shape := range shapes {
		m, n := shape[0], shape[1]
		a, q, upper, packed, tau, x := gaussian(r, m, n), empty(), empty(), empty(), empty(), empty()
		Succeed(t, QR(nil, q, upper, a))
		checkOrthonormal(t, "Q", plainOf(q))
		checkNear(t, "QR", times(plainOf(q), keepHalf(upper, Upper, 0)), plainOf(a))

		Succeed(t, Geqrf(nil, packed, tau, a))
		Succeed(t, Orgqr(nil, x, packed, tau))
		checkNear(t, "Orgqr", plainOf(x).Slice(0, m, 0, min(m, n)), plainOf(q))
		Succeed(t, Ormqr(nil, x, packed, tau, a, Left, true))
		checkNear(t, "Ormqr on the left", plainOf(x), keepHalf(packed, Upper, 0))
		Succeed(t, Ormqr(nil, x, packed, tau, tensorOf(plainOf(x).T()), Right, true))
		checkNear(t, "Ormqr on the right", plainOf(x).T(), plainOf(a))

		var want mat.Dense
		b := gaussian(r, m, 2)
		Succeed(t, errors.Join(Gels(nil, x, packed, b, a), want.Solve(plainOf(a), plainOf(b))))
		checkNear(t, "Gels", plainOf(x), &want)
	}
}

func TestSVD(t *testing.T) {
	r := seeded()
	for _, shape := range shapes {
		m, n := shape[0], shape[1]
		rankOne := tensorOf(times(plainOf(gaussian(r, m, 1)), plainOf(gaussian(r, 1, n))))
		for _, a := range []*tensor.Tensor{gaussian(r, m, n), rankOne, Must(tensor.New(nil, tensor.Double, m, n))} {
			for _, all := range []bool{false, true} {
				u, s, v := empty(), empty(), empty()
				Succeed(t, SVD(nil, u, s, v, a, all))
				values := elements(s)
				checkOrthonormal(t, "U", plainOf(u))
				checkOrthonormal(t, "V", plainOf(v))
				checkNear(t, "SVD", times(plainOf(u), diagonal(u.Size(1), v.Size(1), values), plainOf(v).T()), plainOf(a))
				if slices.Reverse(values); !slices.IsSorted(values) || values[0] < 0 || all && u.Size(1)+v.Size(1) != m+n {
					t.Errorf("%dx%d: values %v, U %v, V %v", m, n, values, u.Sizes(), v.Sizes())
				}
			}
		}
	}
}

func TestSVDInStrips(t *testing.T) {
	a := gaussian(seeded(), 2*narrowestStrip+1, 2*narrowestStrip+20)
	var results [2][]float64
	for i := range results {
		u, s, v := empty(), empty(), empty()
		Succeed(t, SVD(&work.Env{Threads: 1 + i}, u, s, v, a, true))
		checkNear(t, "SVD", times(plainOf(u), diagonal(u.Size(1), v.Size(1), elements(s)), plainOf(v).T()), plainOf(a))
		results[i] = slices.Concat(elements(u), elements(s), elements(v))
	}
	if !slices.Equal(results[0], results[1]) {
		t.Error("the result depends on the number of threads")
	}
}

func TestSymEig(t *testing.T) {
	r := seeded()
	for _, n := range orders {
		for _, half := range halves {
			a, values, alone, vectors := positiveDefinite(r, n), empty(), empty(), empty()
			given := tensorOf(keepHalf(a, half, math.NaN()))
			Succeed(t, errors.Join(SymEig(nil, values, vectors, given, half), SymEig(nil, alone, nil, given, half)))
			v := plainOf(vectors)
			checkOrthonormal(t, "V", v)
			checkNear(t, "SymEig", times(v, diagonal(n, n, elements(values)), v.T()), plainOf(a))
			checkNear(t, "values alone", plainOf(alone), plainOf(values))
			if !slices.IsSorted(elements(values)) {
				t.Errorf("values %v", elements(values))
			}
		}
	}
}

func TestEig(t *testing.T) {
	r := seeded()
	sparse := func() float64 { return r.NormFloat64() * float64(r.IntN(4)/3) }
	for _, n := range append(orders, 5, 6, 7, 100) {
		for _, a := range []*tensor.Tensor{gaussian(r, n, n), scattered(r, tensor.Double, sparse, n, n)} {
			values, vectors := empty(), empty()
			Succeed(t, Eig(nil, values, vectors, a))
			// A conjugate pair acts on its two columns as a 2x2 block.
			blocks, lambda, v := mat.NewDense(n, n, nil), plainOf(values), plainOf(vectors)
			for i := range n {
				blocks.Set(i, i, lambda.At(i, 0))
				length := mat.Norm(v.ColView(i), 2)
				if imaginary := lambda.At(i, 1); imaginary != 0 {
					other := i + int(math.Copysign(1, imaginary))
					blocks.Set(i, other, imaginary)
					length = math.Hypot(length, mat.Norm(v.ColView(other), 2))
				}
				if math.Abs(length-1) > 1e-12 {
					t.Errorf("order %d: eigenvector %d has length %v", n, i, length)
				}
			}
			checkNear(t, "Eig", times(plainOf(a), v), times(v, blocks))
		}
	}
}

// factorizations gives each function its square operand, and returns one result.
var factorizations = map[string]func(env *work.Env, dst, a *tensor.Tensor) error{
	"Gesv":    func(env *work.Env, dst, a *tensor.Tensor) error { return Gesv(env, like(a), dst, a, a) },
	"Gels":    func(env *work.Env, dst, a *tensor.Tensor) error { return Gels(env, like(a), dst, a, a) },
	"Inverse": Inverse,
	"Trtrs": func(env *work.Env, dst, a *tensor.Tensor) error {
		return Trtrs(env, dst, like(a), a, a, Lower, true, false)
	},
	"Potrf": func(env *work.Env, dst, a *tensor.Tensor) error { return Potrf(env, dst, a, Lower) },
	"Potrs": func(env *work.Env, dst, a *tensor.Tensor) error { return Potrs(env, dst, a, a, Upper) },
	"Potri": func(env *work.Env, dst, a *tensor.Tensor) error { return Potri(env, dst, a, Upper) },
	"Pstrf": func(env *work.Env, dst, a *tensor.Tensor) error {
		return Pstrf(env, dst, tensor.Empty(tensor.Int), a, Upper, -1)
	},
	"QR":     func(env *work.Env, dst, a *tensor.Tensor) error { return QR(env, dst, like(a), a) },
	"Geqrf":  func(env *work.Env, dst, a *tensor.Tensor) error { return Geqrf(env, dst, like(a), a) },
	"SVD":    func(env *work.Env, dst, a *tensor.Tensor) error { return SVD(env, like(a), dst, like(a), a, false) },
	"SymEig": func(env *work.Env, dst, a *tensor.Tensor) error { return SymEig(env, dst, like(a), a, Upper) },
	"Eig":    func(env *work.Env, dst, a *tensor.Tensor) error { return Eig(env, dst, like(a), a) },
}

func like(a *tensor.Tensor) *tensor.Tensor { return tensor.Empty(a.Type()) }

func TestFloatsAndResultsInPlace(t *testing.T) {
	for name, factor := range factorizations {
		a, want := Must(tensor.Convert(nil, positiveDefinite(seeded(), 10), tensor.Float)), empty()
		Succeed(t, errors.Join(factor(nil, want, Must(tensor.Convert(nil, a, tensor.Double))), factor(nil, a, a)))
		if !slices.Equal(elements(a), elements(Must(tensor.Convert(nil, want, tensor.Float)))) {
			t.Errorf("%s in place on floats is not the rounded result of doubles", name)
		}
	}
}

func TestHugeAndTinyValues(t *testing.T) {
	a := positiveDefinite(seeded(), 6)
	for _, name := range []string{"SVD", "SymEig", "Eig"} {
		for _, scale := range []float64{0x1p-1000, 0x1p1000} {
			want, got := empty(), empty()
			Succeed(t, errors.Join(factorizations[name](nil, want, a), tensor.MulScalar(nil, got, a, tensor.Number(scale)),
				factorizations[name](nil, got, got), tensor.MulScalar(nil, got, got, tensor.Number(1/scale))))
			checkNear(t, fmt.Sprint(name, " scaled by ", scale), plainOf(got), plainOf(want))
		}
	}
}

func TestOddValuesGiveAResultOrAreIllPosed(t *testing.T) {
	r := seeded()
	odd := []float64{0, 0, 1, -1, math.MaxFloat64, 1e-300, 5e-324, 1e150, math.Inf(1), math.NaN()}
	for round := range 200 {
		n := 1 + r.IntN(12)
		a := scattered(r, tensor.Double, func() float64 { return odd[r.IntN(1+round%len(odd))] }, n, n)
		for name, factor := range factorizations {
			dst := empty()
			if err := factor(nil, dst, a); (err == nil) != (dst.Dim() > 0) || err != nil && !errors.Is(err, ErrIllPosed) {
				t.Fatalf("%s of %v: sizes %v, error %v", name, elements(a), dst.Sizes(), err)
			}
		}
	}
}

func TestWrongOperands(t *testing.T) {
	shrunk := gaussian(seeded(), 3, 3)
	Succeed(t, shrunk.Storage().Resize(nil, 2))
	for name, factor := range factorizations {
		for a, want := range map[*tensor.Tensor]error{
			empty(): tensor.ErrShape, tensor.From([]float64{1, 2}): tensor.ErrShape, tensor.From([]float64{1}, 1, 1, 1): tensor.ErrShape,
			tensor.From([]int32{1}, 1, 1): tensor.ErrType, shrunk: tensor.ErrRange,
		} {
			if err := factor(nil, like(a), a); !errors.Is(err, want) {
				t.Errorf("%s of a %s %v: error %v, want %v", name, a.Type(), a.Sizes(), err, want)
			}
		}
	}
}

// Whichever request an Env refuses, the call ends with that error.
func TestEveryRefusalIsReported(t *testing.T) {
	r := seeded()
	for name, factor := range factorizations {
		operands := []*tensor.Tensor{positiveDefinite(r, 12)}
		if name == "SVD" || name == "Gels" {
			operands = append(operands, gaussian(r, 3, 9), gaussian(r, 9, 3))
		}
		for _, a := range operands {
			for allowed := int64(0); ; allowed++ {
				var asked atomic.Int64
				ask := func() error {
					if asked.Add(1) > allowed {
						return context.Canceled
					}
					return nil
				}
				err := factor(&work.Env{Stop: ask, Reserve: func(int64) error { return ask() }}, empty(), a)
				if asked.Load() <= allowed {
					Succeed(t, err)
					break
				}
				if !errors.Is(err, context.Canceled) {
					t.Fatalf("%s after %d requests: error %v", name, allowed, err)
				}
			}
		}
	}
}

func TestStoppingDoesNotWaitForGonum(t *testing.T) {
	var started atomic.Bool
	j := &job{env: &work.Env{Stop: func() error {
		if started.Load() {
			return context.Canceled
		}
		return nil
	}}}
	j.detach(dense{Rows: 100, Cols: 100}, func() error {
		started.Store(true)
		<-t.Context().Done()
		return nil
	})
	if !errors.Is(j.err, context.Canceled) {
		t.Errorf("error %v", j.err)
	}
}

func BenchmarkFactorizations(b *testing.B) {
	const n = 256
	a := positiveDefinite(seeded(), n)
	m, env := plainOf(a), &work.Env{Threads: 1}
	for _, peer := range []struct {
		name string
		run  func() bool
	}{
		{"Gesv", func() bool { return new(mat.Dense).Solve(m, plainOf(a)) == nil }},
		{"SVD", func() bool { return new(mat.SVD).Factorize(m, mat.SVDThin) }},
		{"SymEig", func() bool { return new(mat.EigenSym).Factorize(mat.NewSymDense(n, elements(a)), true) }},
		{"Eig", func() bool { return new(mat.Eigen).Factorize(m, mat.EigenRight) }},
	} {
		b.Run(peer.name+"/impl=wick", func(b *testing.B) {
			for b.Loop() {
				Succeed(b, factorizations[peer.name](env, empty(), a))
			}
		})
		b.Run(peer.name+"/impl=gonum", func(b *testing.B) {
			for b.Loop() {
				if !peer.run() {
					b.Fatal("failed")
				}
			}
		})
	}
}
