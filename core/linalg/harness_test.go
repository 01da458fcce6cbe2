package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
)

func empty() *tensor.Tensor { return tensor.Empty(tensor.Double) }

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// scattered returns a tensor of drawn values whose dimensions lie in a random
// order, with gaps between them or without.
func scattered(r *rand.Rand, typ tensor.Type, draw func() float64, size ...int) *tensor.Tensor {
	strides, step := make([]int, len(size)), 1
	for _, d := range r.Perm(len(size)) {
		strides[d] = step + r.IntN(3)/2
		step = strides[d] * size[d]
	}
	x := tensor.Empty(typ)
	if err := x.SetStorage(nil, nil, r.IntN(3), size, strides); err != nil {
		panic(err)
	}
	for cursor := Must(x.Cursor()); cursor.Next(); {
		cursor.Set(tensor.Number(draw()))
	}
	return x
}

func gaussian(r *rand.Rand, rows, cols int) *tensor.Tensor {
	return scattered(r, tensor.Double, r.NormFloat64, rows, cols)
}

func positiveDefinite(r *rand.Rand, n int) *tensor.Tensor {
	a := plainOf(gaussian(r, n+2, n))
	return tensorOf(times(a.T(), a))
}

func elements(x *tensor.Tensor) []float64 {
	return tensor.Data[float64](Must(tensor.Convert(nil, x, tensor.Double)))
}

// plainOf copies a tensor into gonum's matrix, whose arithmetic checks ours.
func plainOf(x *tensor.Tensor) *mat.Dense {
	return mat.NewDense(x.Size(0), x.Len()/x.Size(0), elements(x))
}

func tensorOf(m mat.Matrix) *tensor.Tensor {
	raw := mat.DenseCopyOf(m).RawMatrix()
	return tensor.From(raw.Data, raw.Rows, raw.Cols)
}

func times(factors ...mat.Matrix) *mat.Dense {
	var product mat.Dense
	product.Product(factors...)
	return &product
}

// diagonal returns the matrix of the given size with values along its diagonal.
func diagonal(rows, cols int, values []float64) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	for i, value := range values {
		m.Set(i, i, value)
	}
	return m
}

func checkNear(t *testing.T, what string, got, want mat.Matrix) {
	t.Helper()
	var difference mat.Dense
	difference.Sub(got, want)
	if distance := difference.Norm(2); !(distance <= 1e-9*math.Max(1, mat.Norm(want, 2))) {
		rows, cols := want.Dims()
		t.Errorf("%s of size %dx%d is off by %g", what, rows, cols, distance)
	}
}

func checkOrthonormal(t *testing.T, what string, q *mat.Dense) {
	t.Helper()
	_, n := q.Dims()
	eye := mat.NewDense(n, n, nil)
	for i := range n {
		eye.Set(i, i, 1)
	}
	checkNear(t, what+" times itself", times(q.T(), q), eye)
}
