package tensor

import (
	"cmp"
	"math"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// SumAll returns the sum of x, accumulated in int64 or float64.
func SumAll(env *work.Env, x *Tensor) (Scalar, error) { return foldAll(env, x, foldSum, 0) }

// Sum adds x along dimension d, which has size 1 in dst. So it is with every
// reduction along a dimension.
func Sum(env *work.Env, dst, x *Tensor, d int) error {
	return reduction{kind: foldSum}.along(env, dst, nil, x, d)
}

// ProdAll returns the product of x, accumulated in int64 or float64.
func ProdAll(env *work.Env, x *Tensor) (Scalar, error) {
	if x.dim == 0 {
		return Integer(1), nil
	}
	return foldAll(env, x, foldProduct, 0)
}

// Prod multiplies x along dimension d.
func Prod(env *work.Env, dst, x *Tensor, d int) error {
	return reduction{kind: foldProduct}.along(env, dst, nil, x, d)
}

// MaxAll returns the greatest element of x, or NaN if there is one.
func MaxAll(env *work.Env, x *Tensor) (Scalar, error) {
	if err := expectElements(x); err != nil {
		return Scalar{}, err
	}
	return foldAll(env, x, foldMax, 0)
}

// MinAll returns the least element of x, or NaN if there is one.
func MinAll(env *work.Env, x *Tensor) (Scalar, error) {
	if err := expectElements(x); err != nil {
		return Scalar{}, err
	}
	return foldAll(env, x, foldMin, 0)
}

// Max finds the first NaN, or else the first greatest element, along dimension d.
func Max(env *work.Env, values, indices, x *Tensor, d int) error {
	return reduction{kind: foldMax}.along(env, values, indices, x, d)
}

// Min finds the first NaN, or else the first least element, along dimension d.
func Min(env *work.Env, values, indices, x *Tensor, d int) error {
	return reduction{kind: foldMin}.along(env, values, indices, x, d)
}

// MeanAll returns the mean of a Float or Double tensor.
func MeanAll(env *work.Env, x *Tensor) (float64, error) {
	if err := cmp.Or(expectFloating(x), expectElements(x)); err != nil {
		return 0, err
	}
	sum, err := SumAll(env, x)
	return sum.Float() / float64(x.count()), err
}

// Mean averages a Float or Double tensor along dimension d.
func Mean(env *work.Env, dst, x *Tensor, d int) error {
	if err := cmp.Or(expectFloating(x), x.checkDim(d)); err != nil {
		return err
	}
	return reduction{kind: foldSum, divisor: float64(x.Size(d))}.along(env, dst, nil, x, d)
}

// VarAll returns the variance of a Float or Double tensor. It divides by n if
// biased, and otherwise by n-1.
func VarAll(env *work.Env, x *Tensor, biased bool) (float64, error) {
	mean, err := MeanAll(env, x)
	if err != nil {
		return 0, err
	}
	squares, err := foldAll(env, x, foldSquares, mean)
	return squares.Float() / degreesOfFreedom(x.count(), biased), err
}

// StdAll returns the square root of [VarAll].
func StdAll(env *work.Env, x *Tensor, biased bool) (float64, error) {
	variance, err := VarAll(env, x, biased)
	return math.Sqrt(variance), err
}

// Var is [VarAll] along dimension d.
func Var(env *work.Env, dst, x *Tensor, d int, biased bool) error {
	return spread(env, dst, x, d, biased, 1)
}

// Std is [StdAll] along dimension d.
func Std(env *work.Env, dst, x *Tensor, d int, biased bool) error {
	return spread(env, dst, x, d, biased, 2)
}

// spread makes two passes, since a sum of squares about zero cancels badly.
func spread(env *work.Env, dst, x *Tensor, d int, biased bool, root float64) error {
	if err := cmp.Or(expectFloating(x), x.checkDim(d)); err != nil {
		return err
	}
	r := reduction{kind: foldSquares, centered: true, divisor: degreesOfFreedom(x.Size(d), biased), root: root}
	return r.along(env, dst, nil, x, d)
}

func degreesOfFreedom(n int, biased bool) float64 {
	if biased {
		return float64(n)
	}
	return float64(n - 1)
}

func normOf(p float64) reduction {
	switch p {
	case 0:
		return reduction{kind: foldNonzero}
	case 1:
		return reduction{kind: foldMagnitudes}
	case 2:
		return reduction{kind: foldSquares, root: 2}
	}
	return reduction{kind: foldPowers, parameter: p, root: p}
}

// NormAll returns the p-norm of a Float or Double tensor. The 0-norm counts the
// elements that are not zero.
func NormAll(env *work.Env, x *Tensor, p float64) (float64, error) {
	if err := expectFloating(x); err != nil {
		return 0, err
	}
	r := normOf(p)
	total, err := foldAll(env, x, r.kind, r.parameter)
	return r.finish(total.Float()), err
}

// Norm is [NormAll] along dimension d.
func Norm(env *work.Env, dst, x *Tensor, p float64, d int) error {
	if err := expectFloating(x); err != nil {
		return err
	}
	return normOf(p).along(env, dst, nil, x, d)
}

// Dist returns the p-norm of x - y.
func Dist(env *work.Env, x, y *Tensor, p float64) (float64, error) {
	difference := Empty(x.typ)
	if err := Sub(env, difference, x, y); err != nil {
		return 0, err
	}
	return NormAll(env, difference, p)
}

// Renorm copies x to dst, scaling down each slice of dimension d whose p-norm
// exceeds limit.
func Renorm(env *work.Env, dst, x *Tensor, p float64, d int, limit float64) error {
	if err := cmp.Or(expectFloating(x, dst), x.checkDim(d)); err != nil {
		return err
	}
	if !(p > 0) {
		return errorf(ErrRange, "non-positive-norm not supported")
	}
	if x.dim < 2 {
		return errorf(ErrShape, "need at least 2 dimensions, got %d", x.dim)
	}
	scales, err := New(env, x.typ, x.Size(d))
	if err != nil {
		return err
	}
	progress := meter{env: env}
	for i := range x.Size(d) {
		slice := x.slice(d, i)
		norm, err := NormAll(env, &slice, p)
		scale := 1.0
		if norm > limit {
			scale = limit / (norm + 1e-7)
		}
		if err := cmp.Or(err, scales.SetAt(Number(scale), i), progress.spend(slice.count())); err != nil {
			return err
		}
	}
	strides := make([]int, x.dim)
	strides[d] = 1
	if scales, err = scales.restride(x.sizes(), strides); err != nil {
		return err
	}
	return Mul(env, dst, x, scales)
}

// countNonzero returns how many elements of x are not zero.
func countNonzero(env *work.Env, x *Tensor) (int, error) {
	count, err := foldAll(env, x, foldNonzero, 0)
	return int(count.Int()), err
}

// All reports whether no element of x is zero. An empty x is an error.
func All(env *work.Env, x *Tensor) (bool, error) {
	count, err := countNonzero(env, x)
	return count == x.count(), cmp.Or(err, expectElements(x))
}

// Any reports whether some element of x is not zero. An empty x is an error.
func Any(env *work.Env, x *Tensor) (bool, error) {
	count, err := countNonzero(env, x)
	return count > 0, cmp.Or(err, expectElements(x))
}

// Equal reports whether x and y have the same sizes and the same elements.
func Equal(env *work.Env, x, y *Tensor) (bool, error) {
	if err := expectReal(x, y); err != nil || !x.SameSize(y) {
		return false, err
	}
	if x.dim == 0 {
		return true, nil
	}
	// Ever larger parts find an early difference at once, and a late one at full speed.
	differs, a, b, sliceLen := Empty(Byte), x.Alias(), y.Alias(), x.count()/x.Size(0)
	for left, elements := x.Size(0), chunkLen; left > 0; elements = min(4*elements, 8*grain) {
		n := min(left, max(elements/sliceLen, 1))
		a.sizes()[0], b.sizes()[0] = n, n
		if err := cmp.Or(env.Err(), Apply(env, kernel.OpNe, differs, Args{X: a, Y: b})); err != nil {
			return false, err
		}
		if count, err := countNonzero(env, differs); count > 0 || err != nil {
			return false, err
		}
		a.offset, b.offset, left = a.offset+n*a.Stride(0), b.offset+n*b.Stride(0), left-n
	}
	return true, nil
}

// Trace returns the sum of a matrix's diagonal.
func Trace(env *work.Env, x *Tensor) (Scalar, error) {
	if err := expectMatrix(x); err != nil {
		return Scalar{}, err
	}
	return SumAll(env, x.diagonal(0))
}

// SquaredDistances sets dst[i][j] to gain times the squared distance between
// slice i of x and slice j of y, both of the first dimension.
func SquaredDistances(env *work.Env, dst, x, y *Tensor, gain Scalar) error {
	if err := cmp.Or(expectReal(x, y, dst), expectElements(x), expectElements(y)); err != nil {
		return err
	}
	rows, cols, length := x.Size(0), y.Size(0), x.count()/x.Size(0)
	if y.count()/cols != length {
		return shapeError(x, y)
	}
	return produce(env, dst, []int{rows, cols}, []*Tensor{x, y}, func(out *Tensor) error {
		others, row, gaps := Empty(x.typ), Empty(x.typ), Empty(x.typ)
		if err := Reshape(env, others, y, cols, length); err != nil {
			return err
		}
		for i := range rows {
			slice, result := x.slice(0, i), out.slice(0, i)
			if err := Reshape(env, row, &slice, 1, length); err != nil {
				return err
			}
			repeated, err := row.Expand(cols, length)
			if err != nil {
				return err
			}
			result.push(1, 1)
			err = cmp.Or(Sub(env, gaps, repeated, others), Mul(env, gaps, gaps, gaps), Sum(env, &result, gaps, 1), env.Err())
			if err != nil {
				return err
			}
		}
		return MulScalar(env, out, out, gain)
	})
}
