package linalg

import (
	"slices"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// A job is one call of a factorization. It keeps the first error, after which
// its methods do nothing, so that a function reads as a list of steps.
type job struct {
	env      *work.Env
	operands []*tensor.Tensor
	err      error
}

// begin checks the types of the operands and of the results that are wanted.
func begin(env *work.Env, operands []*tensor.Tensor, results ...*tensor.Tensor) *job {
	j := &job{env: env, operands: operands, err: checkOperands(operands...)}
	if j.ok() && !operands[0].Type().IsFloat() {
		j.err = &kindError{tensor.ErrType, "expected a torch.FloatTensor or torch.DoubleTensor, got a " + operands[0].TypeName()}
	}
	for _, result := range results {
		if result != nil {
			j.do(func() error { return checkType(result, operands[0].Type()) })
		}
	}
	return j
}

func of(operands ...*tensor.Tensor) []*tensor.Tensor { return operands }

func (j *job) ok() bool { return j.err == nil }

func (j *job) do(step func() error) {
	if j.ok() {
		j.err = step()
	}
}

// running is ok, after asking whether to stop.
func (j *job) running() bool {
	j.do(j.env.Err)
	return j.ok()
}

// needMatrix checks that a has two dimensions.
func (j *job) needMatrix(a *tensor.Tensor) {
	if j.ok() && a.Dim() != 2 {
		j.err = shapeError("A should have 2 dimensions, but has %d", a.Dim())
	}
}

// needSquare checks that a is a square matrix.
func (j *job) needSquare(a *tensor.Tensor) {
	j.needMatrix(a)
	if j.ok() && a.Size(0) != a.Size(1) {
		j.err = shapeError("A should be square, but is %dx%d", a.Size(0), a.Size(1))
	}
}

// needRightSide checks that b can stand on the right of AX = B.
func (j *job) needRightSide(b, a *tensor.Tensor) {
	switch {
	case !j.ok():
	case b.Dim() != 1 && b.Dim() != 2:
		j.err = shapeError("B should have 1 or 2 dimensions, but has %d", b.Dim())
	case a.Size(0) != b.Size(0):
		j.err = shapeError("A,B size incompatible - A has %d rows, B has %d", a.Size(0), b.Size(0))
	}
}

// matrix returns a matrix of zeros.
func (j *job) matrix(rows, cols int) (m dense) {
	j.do(func() (err error) {
		m, err = newDense(j.env, rows, cols)
		return err
	})
	return m
}

// identity returns the first rows of the identity matrix of order cols.
func (j *job) identity(rows, cols int) dense {
	m := j.matrix(rows, cols)
	for i := range m.Rows {
		m.row(i)[i] = 1
	}
	return m
}

// vector returns n zeros.
func (j *job) vector(n int) []float64 { return j.matrix(n, 1).Data }

// clone copies a matrix, which may be a transposed view.
func (j *job) clone(m dense) dense {
	copied := j.matrix(m.Rows, m.Cols)
	j.do(func() error {
		view, err := m.view()
		if err != nil {
			return err
		}
		return copied.read(j.env, view)
	})
	return copied
}

// load copies a matrix, or a vector as one column.
func (j *job) load(t *tensor.Tensor) dense {
	if !j.ok() {
		return dense{}
	}
	m := j.matrix(t.Size(0), t.Len()/t.Size(0))
	j.do(func() error { return m.read(j.env, t) })
	return m
}

// loadTransposed is load with the columns of t for rows.
func (j *job) loadTransposed(t *tensor.Tensor) dense {
	if !j.ok() {
		return dense{}
	}
	m := j.matrix(t.Len()/t.Size(0), t.Size(0))
	j.do(func() error { return m.transposed().read(j.env, t) })
	return m
}

// store puts m in dst, laid out as the package comment says.
func (j *job) store(dst *tensor.Tensor, m dense) {
	if j.ok() && (!dst.HasSize(m.Rows, m.Cols) || dst.IsContiguous() && !slices.Contains(j.operands, dst)) {
		j.err = dst.SetStorage(j.env, dst.Storage(), dst.Offset(), []int{m.Rows, m.Cols}, []int{1, m.Rows})
	}
	j.storeAs(dst, m, m.Rows, m.Cols)
}

// storeAs resizes dst in the ordinary way, and puts m in it.
func (j *job) storeAs(dst *tensor.Tensor, m dense, size ...int) {
	j.do(func() error { return dst.Resize(j.env, size...) })
	j.do(func() error { return m.write(j.env, dst) })
}

// storePivots puts row numbers in dst, counting from 1.
func (j *job) storePivots(dst *tensor.Tensor, pivots []int) {
	numbers := j.vector(len(pivots))
	for i := range numbers {
		numbers[i] = float64(pivots[i] + 1)
	}
	j.storeAs(dst, column(numbers), len(pivots))
}
