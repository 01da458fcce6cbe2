package tensor

import (
	"cmp"
	"math"
	"runtime"
	"unsafe"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// Full resizes dst and fills it with v.
func Full(env *work.Env, dst *Tensor, v Scalar, size ...int) error {
	fresh := dst.storage == nil
	if err := dst.Resize(env, size...); err != nil {
		return err
	}
	if fresh && math.Float64bits(v.Float()) == 0 {
		return nil // new memory is zero, and untouched pages cost nothing
	}
	return Fill(env, dst, v)
}

// Eye sets dst to a matrix of zeros with ones on its diagonal.
func Eye(env *work.Env, dst *Tensor, rows, cols int) error {
	if rows < 1 || cols < 1 {
		return errorf(ErrRange, "invalid size %dx%d", rows, cols)
	}
	if err := Full(env, dst, Integer(0), rows, cols); err != nil {
		return err
	}
	return Fill(env, dst.diagonal(0), Integer(1))
}

// Diag makes a square matrix from a vector x, or a vector from a matrix x. The
// diagonal lies k places above the main one.
func Diag(env *work.Env, dst, x *Tensor, k int) error {
	if err := expectType(x.typ, dst); err != nil {
		return err
	}
	switch x.dim {
	case 1:
		if k < -maxElements || k > maxElements {
			return errorf(ErrRange, "diagonal %d out of range", k)
		}
		side := x.Size(0) + max(k, -k)
		return produce(env, dst, []int{side, side}, []*Tensor{x}, func(out *Tensor) error {
			return cmp.Or(Fill(env, out, Integer(0)), Copy(env, out.diagonal(k), x))
		})
	case 2:
		diagonal := x.diagonal(k)
		return Reshape(env, dst, diagonal, diagonal.sizes()...)
	}
	return errorf(ErrShape, "expected a matrix or a vector, got a %dD tensor", x.dim)
}

// Tril copies a matrix, with zeros above the diagonal k places over the main one.
func Tril(env *work.Env, dst, x *Tensor, k int) error { return triangle(env, dst, x, k, false) }

// Triu copies a matrix, with zeros below the diagonal k places over the main one.
func Triu(env *work.Env, dst, x *Tensor, k int) error { return triangle(env, dst, x, k, true) }

func triangle(env *work.Env, dst, x *Tensor, k int, upper bool) error {
	if err := cmp.Or(expectType(x.typ, dst), expectMatrix(x)); err != nil {
		return err
	}
	rows, cols := x.Size(0), x.Size(1)
	k = min(max(k, -rows), cols)
	return produce(env, dst, x.Sizes(), []*Tensor{x}, func(out *Tensor) error {
		if err := Copy(env, out, x); err != nil {
			return err
		}
		size := out.typ.Size()
		memory := out.storage.Bytes()[out.offset*size:]
		defer runtime.KeepAlive(out)
		return inOrder(env, rows, cols, func(lo, hi int) error {
			for i := lo; i < hi; i++ {
				row := memory[i*cols*size:][:cols*size]
				if upper {
					clear(row[:min(max(i+k, 0), cols)*size])
				} else {
					clear(row[min(max(i+k+1, 0), cols)*size:])
				}
			}
			return nil
		})
	})
}

// Range sets dst to first, first+step and so on, as far as last. For an integer
// type the arguments lose their fractions. Like [Linspace] and [Logspace], it
// keeps the shape of a dst that already has the right number of elements.
func Range(env *work.Env, dst *Tensor, first, last, step Scalar) error {
	wide := dst.typ.wide()
	first, last, step = round(wide, first), round(wide, last), round(wide, step)
	if by := step.Float(); by == 0 || math.IsNaN(by) {
		return errorf(ErrRange, "step must be a non-null number")
	}
	if ahead := !beats(first, last, step.Float() < 0); !ahead || math.IsNaN(last.Float()) {
		return errorf(ErrRange, "the bounds %v and %v are incoherent with the sign of the step", first.Float(), last.Float())
	}
	start, by := first.Float(), step.Float()
	count := (last.Float()-start)/by + 1
	if !(count <= maxElements) {
		return errorf(ErrShape, "not enough memory: a range of %v elements is too large", count)
	}
	if wide == Double {
		return generate(env, dst, int(count), progression(start, by))
	}
	from, distance, stride := first.Int(), uint64(last.Int()-first.Int()), step.Int()
	n := distance / uint64(stride)
	if stride < 0 {
		n = -distance / -uint64(stride)
	}
	return generate(env, dst, int(n+1), progression(from, stride))
}

// sequence computes its terms from the given one on.
type sequence[T kernel.Real] func(terms []T, from int)

func progression[T int64 | float64](start, step T) sequence[T] {
	return func(terms []T, from int) {
		index := T(from)
		for i := range terms {
			terms[i] = start + T(index*step) //nolint:unconvert // It forbids a fused multiply-add
			index++
		}
	}
}

// Linspace sets a Float or Double dst to n evenly spaced points from a to b.
func Linspace(env *work.Env, dst *Tensor, a, b float64, n int) error {
	if err := expectFloating(dst); err != nil {
		return err
	}
	if n < 1 || n == 1 && a != b {
		return errorf(ErrRange, "invalid number of points %d", n)
	}
	if dst.typ == Float {
		return generate(env, dst, n, evenlySpaced(float32(a), float32(b), n))
	}
	return generate(env, dst, n, evenlySpaced(a, b, n))
}

func evenlySpaced[T kernel.Floating](a, b T, n int) sequence[T] {
	return func(terms []T, from int) {
		for i := range terms {
			terms[i] = T(from + i)
		}
		kernel.Apply(kernel.OpMulScalar, terms, terms, nil, nil, b-a, 0)
		kernel.Apply(kernel.OpDivScalar, terms, terms, nil, nil, T(n-1), 0)
		kernel.Apply(kernel.OpAddScalar, terms, terms, nil, nil, a, 0)
		if from == 0 {
			terms[0] = a
		}
	}
}

// Logspace sets dst to 10 to the power of each point of [Linspace].
func Logspace(env *work.Env, dst *Tensor, a, b float64, n int) error {
	if err := Linspace(env, dst, a, b, n); err != nil {
		return err
	}
	return Apply(env, kernel.OpScalarPow, dst, Args{X: dst, A: Integer(10)})
}

// generate gives dst the first n terms of a sequence.
func generate[T kernel.Real](env *work.Env, dst *Tensor, n int, compute sequence[T]) error {
	sizes := []int{n}
	if dst.count() == n {
		sizes = dst.Sizes()
	}
	return produce(env, dst, sizes, nil, func(out *Tensor) error {
		var o operand
		if err := o.capture(out); err != nil {
			return err
		}
		defer o.release()
		return inParallel(env, o.len, 1, func(lo, hi int) error {
			s := borrowScratch()
			defer s.giveBack()
			for ; lo < hi; lo += chunkLen {
				terms := unsafe.Slice((*T)(s.buffer(0)), min(chunkLen, hi-lo))
				compute(terms, lo)
				loops.Convert(o.typ.raw(), o.at(lo), kernel.TypeOf[T](), s.buffer(0), len(terms))
			}
			return nil
		})
	})
}
