package linalg

import (
	"unsafe"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

const (
	// dotPiece elements are summed between polls.
	dotPiece = 1 << 20

	// shortestLine is the fewest elements that pay for a call of the kernel.
	shortestLine = 16
)

// Dot returns the sum of the products of x's and y's elements, paired in
// row-major order. They need the same number of elements, not the same shape.
// Integers are multiplied and summed as Longs. A Float sum is rounded to Float.
func Dot(env *work.Env, x, y *tensor.Tensor) (tensor.Scalar, error) {
	if err := checkOperands(x, y); err != nil {
		return tensor.Scalar{}, err
	}
	if x.Len() != y.Len() {
		return tensor.Scalar{}, shapeError("inconsistent tensor size: %s and %s", sizeOf(x), sizeOf(y))
	}
	switch x.Type() {
	case tensor.Byte:
		return dot[uint8](env, x, y)
	case tensor.Char:
		return dot[int8](env, x, y)
	case tensor.Short:
		return dot[int16](env, x, y)
	case tensor.Int:
		return dot[int32](env, x, y)
	case tensor.Long:
		return dot[int64](env, x, y)
	case tensor.Float:
		return dot[float32](env, x, y)
	default:
		return dot[float64](env, x, y)
	}
}

func dot[T kernel.Real](env *work.Env, x, y *tensor.Tensor) (tensor.Scalar, error) {
	if x.Type().IsFloat() {
		total, err := dotIn[T, float64](env, x, y)
		return tensor.Number(float64(T(total))), err
	}
	total, err := dotIn[T, int64](env, x, y)
	return tensor.Integer(total), err
}

func dotIn[T kernel.Real, Wide int64 | float64](env *work.Env, x, y *tensor.Tensor) (Wide, error) {
	if x.Dim() == 2 && x.SameSize(y) && (!x.IsContiguous() || !y.IsContiguous()) {
		for d := range 2 {
			if x.Stride(d) == 1 && y.Stride(d) == 1 && x.Size(d) >= shortestLine {
				return sumLines[T, Wide](env, x, y, d)
			}
		}
	}
	u, err := flatten[T](env, x)
	if err != nil {
		return 0, err
	}
	v, err := flatten[T](env, y)
	if err != nil {
		return 0, err
	}
	return sumProducts[T, Wide](env, u, v)
}

// sumLines spares a copy of two matrices that are both contiguous along dimension d.
func sumLines[T kernel.Real, Wide int64 | float64](env *work.Env, x, y *tensor.Tensor, d int) (total Wide, err error) {
	xs, ys, n := tensor.Data[T](x), tensor.Data[T](y), x.Size(d)
	for i := 0; i < x.Size(1-d) && err == nil; i++ {
		var sum Wide
		sum, err = sumProducts[T, Wide](env,
			kernel.Vector[T]{Data: xs[i*x.Stride(1-d):], Len: n, Stride: 1},
			kernel.Vector[T]{Data: ys[i*y.Stride(1-d):], Len: n, Stride: 1})
		if total += sum; err == nil && (i+1)*n%dotPiece < n {
			err = env.Err()
		}
	}
	return total, err
}

// flatten returns the elements of t as a vector, copying them only if they are
// not evenly spaced.
func flatten[T kernel.Real](env *work.Env, t *tensor.Tensor) (kernel.Vector[T], error) {
	if t.Dim() == 1 {
		return kernel.Vector[T]{Data: tensor.Data[T](t), Len: t.Size(0), Stride: t.Stride(0)}, nil
	}
	t, err := tensor.Contiguous(env, t)
	if err != nil {
		return kernel.Vector[T]{}, err
	}
	return kernel.Vector[T]{Data: tensor.Data[T](t), Len: t.Len(), Stride: 1}, nil
}

func sumProducts[T kernel.Real, Wide int64 | float64](env *work.Env, u, v kernel.Vector[T]) (total Wide, _ error) {
	for start := 0; start < u.Len; start += dotPiece {
		if start > 0 {
			if err := env.Err(); err != nil {
				return 0, err
			}
		}
		end := min(start+dotPiece, u.Len)
		if u.Stride == 1 && v.Stride == 1 {
			x, y := u.Data[start:end], v.Data[start:end]
			sum := loops.SumProducts(kernel.TypeOf[T](), unsafe.Pointer(&x[0]), unsafe.Pointer(&y[0]), len(x))
			total += loops.Cast[Wide](sum)
			continue
		}
		for i := start; i < end; i++ {
			total += Wide(u.Data[i*u.Stride]) * Wide(v.Data[i*v.Stride])
		}
	}
	return total, nil
}
