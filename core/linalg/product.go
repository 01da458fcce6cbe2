package linalg

import (
	"sync/atomic"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Mv sets dst to the product of the matrix a and the vector x.
func Mv(env *work.Env, dst, a, x *tensor.Tensor) error {
	return plain(matrixVector, a, x).into(env, dst)
}

// Mm sets dst to the product of the matrices a and b.
func Mm(env *work.Env, dst, a, b *tensor.Tensor) error {
	return plain(matrixMatrix, a, b).into(env, dst)
}

// Ger sets dst to the outer product of the vectors x and y.
func Ger(env *work.Env, dst, x, y *tensor.Tensor) error { return plain(outer, x, y).into(env, dst) }

// Bmm sets each matrix dst[i] to a[i] times b[i].
func Bmm(env *work.Env, dst, a, b *tensor.Tensor) error { return plain(batched, a, b).into(env, dst) }

// AddMv sets dst to beta*t + alpha*a*x. Here and in its kin, t may be dst, and
// its values are ignored if beta is zero.
func AddMv(env *work.Env, dst *tensor.Tensor, beta tensor.Scalar, t *tensor.Tensor, alpha tensor.Scalar, a, x *tensor.Tensor) error {
	return product{matrixVector, beta, alpha, t, a, x}.into(env, dst)
}

// AddMm sets dst to beta*t + alpha*a*b.
func AddMm(env *work.Env, dst *tensor.Tensor, beta tensor.Scalar, t *tensor.Tensor, alpha tensor.Scalar, a, b *tensor.Tensor) error {
	return product{matrixMatrix, beta, alpha, t, a, b}.into(env, dst)
}

// AddR sets dst to beta*t plus alpha times the outer product of x and y.
func AddR(env *work.Env, dst *tensor.Tensor, beta tensor.Scalar, t *tensor.Tensor, alpha tensor.Scalar, x, y *tensor.Tensor) error {
	return product{outer, beta, alpha, t, x, y}.into(env, dst)
}

// AddBmm sets the matrix dst to beta*t plus alpha times the sum of all a[i]*b[i].
func AddBmm(env *work.Env, dst *tensor.Tensor, beta tensor.Scalar, t *tensor.Tensor, alpha tensor.Scalar, a, b *tensor.Tensor) error {
	return product{batchSum, beta, alpha, t, a, b}.into(env, dst)
}

// BAddBmm sets each matrix dst[i] to beta*t[i] + alpha*a[i]*b[i].
func BAddBmm(env *work.Env, dst *tensor.Tensor, beta tensor.Scalar, t *tensor.Tensor, alpha tensor.Scalar, a, b *tensor.Tensor) error {
	return product{batched, beta, alpha, t, a, b}.into(env, dst)
}

// A form says how the operands of a product are read as matrices.
type form uint8

const (
	matrixVector form = iota
	matrixMatrix
	outer
	batched
	batchSum
)

// forms gives the dimensions of each form's two operands.
var forms = [...]struct {
	a, b     int
	expected string
}{
	matrixVector: {2, 1, "matrix and vector"},
	matrixMatrix: {2, 2, "matrices"},
	outer:        {1, 1, "vectors"},
	batched:      {3, 3, "3D tensors"},
	batchSum:     {3, 3, "3D tensors"},
}

// A product is beta*t + alpha*a*b, where t may be nil.
type product struct {
	form        form
	beta, alpha tensor.Scalar
	t, a, b     *tensor.Tensor
}

func plain(f form, a, b *tensor.Tensor) product {
	return product{form: f, alpha: tensor.Integer(1), a: a, b: b}
}

// size checks the operands against each other, and appends the result's sizes to room.
func (p *product) size(room []int) ([]int, error) {
	a, b := p.a, p.b
	if want := forms[p.form]; a.Dim() != want.a || b.Dim() != want.b {
		return nil, shapeError("%s expected, got %dD, %dD tensors", want.expected, a.Dim(), b.Dim())
	}
	var agree bool
	switch p.form {
	case matrixVector:
		agree, room = a.Size(1) == b.Size(0), append(room, a.Size(0))
	case matrixMatrix:
		agree, room = a.Size(1) == b.Size(0), append(room, a.Size(0), b.Size(1))
	case outer:
		agree, room = true, append(room, a.Size(0), b.Size(0))
	case batched:
		room = append(room, a.Size(0))
		fallthrough
	case batchSum:
		agree, room = a.Size(0) == b.Size(0) && a.Size(2) == b.Size(1), append(room, a.Size(1), b.Size(2))
	}
	if !agree {
		return nil, shapeError("size mismatch, m1: %s, m2: %s", sizeOf(a), sizeOf(b))
	}
	if p.t != nil && !p.t.HasSize(room...) {
		return nil, shapeError("size mismatch, t: %s, m1: %s, m2: %s", sizeOf(p.t), sizeOf(a), sizeOf(b))
	}
	return room, nil
}

func (p product) into(env *work.Env, dst *tensor.Tensor) error {
	if err := checkOperands(p.a, p.b); err != nil {
		return err
	}
	if err := checkType(dst, p.a.Type()); err != nil {
		return err
	}
	if p.t != nil {
		if err := checkOperands(p.a, p.t); err != nil {
			return err
		}
	}
	size, err := p.size(make([]int, 0, 3))
	if err != nil {
		return err
	}
	if err := prepare(env, dst, size, &p.a, &p.b); err != nil {
		return err
	}
	if mayRepeat(dst) {
		distinct := tensor.Empty(dst.Type())
		if err := p.into(env, distinct); err != nil {
			return err
		}
		return tensor.Copy(env, dst, distinct)
	}
	if p.t != dst && p.beta.Float() != 0 {
		if p.t, err = apartFrom(env, dst, p.t); err != nil {
			return err
		}
		if err := tensor.Copy(env, dst, p.t); err != nil {
			return err
		}
	}
	switch dst.Type() {
	case tensor.Byte:
		return multiply[uint8](env, dst, &p)
	case tensor.Char:
		return multiply[int8](env, dst, &p)
	case tensor.Short:
		return multiply[int16](env, dst, &p)
	case tensor.Int:
		return multiply[int32](env, dst, &p)
	case tensor.Long:
		return multiply[int64](env, dst, &p)
	case tensor.Float:
		return multiply[float32](env, dst, &p)
	default:
		return multiply[float64](env, dst, &p)
	}
}

// multiply sets dst to beta*dst + alpha*a*b.
func multiply[T kernel.Real](env *work.Env, dst *tensor.Tensor, p *product) error {
	alpha, beta := cast[T](p.alpha), cast[T](p.beta)
	a, b, c := matrixOf[T](p.a), matrixOf[T](p.b), matrixOf[T](dst)
	switch p.form {
	case matrixVector:
		return kernel.Gemv(env, alpha, a, firstColumn(b), beta, firstColumn(c))
	case matrixMatrix:
		return kernel.Gemm(env, alpha, a, b, beta, c)
	case outer:
		return kernel.Gemm(env, alpha, a, b.Transposed(), beta, c)
	}
	all := batch[T]{alpha: alpha, beta: beta, a: a, b: b, c: c, aStep: p.a.Stride(0), bStep: p.b.Stride(0)}
	if p.form == batchSum {
		all.summed = true
	} else {
		all.cStep = dst.Stride(0)
	}
	return all.run(env, p.a.Size(0))
}

// cast converts a factor to the element type.
func cast[T kernel.Real](s tensor.Scalar) T {
	if kernel.TypeOf[T]() >= kernel.Float {
		return T(s.Float())
	}
	return T(s.Int())
}

// matrixOf returns a vector as one column, or the first matrix of a batch.
func matrixOf[T kernel.Real](t *tensor.Tensor) kernel.Matrix[T] {
	last := t.Dim() - 1
	if last == 0 {
		return kernel.Matrix[T]{Data: tensor.Data[T](t), Rows: t.Size(0), Cols: 1, RowStride: t.Stride(0), ColStride: 1}
	}
	return kernel.Matrix[T]{
		Data: tensor.Data[T](t),
		Rows: t.Size(last - 1), Cols: t.Size(last),
		RowStride: t.Stride(last - 1), ColStride: t.Stride(last),
	}
}

func firstColumn[T kernel.Real](m kernel.Matrix[T]) kernel.Vector[T] {
	return kernel.Vector[T]{Data: m.Data, Len: m.Rows, Stride: m.RowStride}
}

// A batch is a series of products whose matrices lie a fixed step apart.
type batch[T kernel.Real] struct {
	alpha, beta         T
	a, b, c             kernel.Matrix[T]
	aStep, bStep, cStep int
	summed              bool // every product is added to the one c
}

// batchPiece is the multiply-adds that are worth handing to another core. Each
// product counts for at least callCost of them.
const batchPiece, callCost = 1 << 22, 1 << 9

func (s *batch[T]) run(env *work.Env, count int) error {
	cost := float64(s.c.Rows)*float64(s.c.Cols)*float64(s.a.Cols) + callCost
	grain := int(batchPiece / cost)
	if count > grain && grain > 0 && !s.summed {
		return s.spread(env, count, grain)
	}
	// Here Gemm shares out each product that is large enough.
	for i := range count {
		if i > 0 && i%(grain+1) == 0 {
			if err := env.Err(); err != nil {
				return err
			}
		}
		if err := s.one(env, i); err != nil {
			return err
		}
	}
	return nil
}

// spread gives each core whole products. It works on a copy of the batch, since
// what the closure captures moves to the heap.
func (s batch[T]) spread(env *work.Env, count, grain int) error {
	var failure atomic.Pointer[error]
	alone := &work.Env{Threads: 1}
	err := env.Split(count, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if err := s.one(alone, i); err != nil {
				failure.Store(new(err))
			}
		}
	})
	if failed := failure.Load(); failed != nil {
		return *failed
	}
	return err
}

func (s *batch[T]) one(env *work.Env, i int) error {
	a, b, c, beta := s.a, s.b, s.c, s.beta
	a.Data, b.Data, c.Data = a.Data[i*s.aStep:], b.Data[i*s.bStep:], c.Data[i*s.cStep:]
	if s.summed && i > 0 {
		beta = 1
	}
	return kernel.Gemm(env, s.alpha, a, b, beta, c)
}
