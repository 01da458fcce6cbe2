package nn

import (
	"math"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Embedding looks up rows of a weight matrix by their indices.
type Embedding struct {
	// Padding is the index of a row that does not learn, or 0.
	Padding int64

	// MaxNorm, if positive, makes Forward shrink each row that it looks up to
	// at most that norm, of order NormType. This changes the weight.
	MaxNorm, NormType float64

	// ScaleByFrequency divides the gradient of a row by how often it was looked up.
	ScaleByFrequency bool
}

// Forward writes the rows, in the shape of indices with one more dimension.
func (e Embedding) Forward(env *work.Env, output, indices, weight *tensor.Tensor) error {
	return byType(weight, embed[float32], embed[float64])(env, e, output, indices, weight)
}

// Accumulate adds the gradient with respect to the weight.
func (e Embedding) Accumulate(env *work.Env, gradWeight, indices, gradOutput *tensor.Tensor, scale float64) error {
	return byType(gradWeight, embedLearn[float32], embedLearn[float64])(env, e, gradWeight, indices, gradOutput, scale)
}

// openTable returns the elements of a matrix, the length of its rows, and valid indices of them.
func openTable[E float](o *operands[E], name string, table, indices *tensor.Tensor) (data []E, width int, rows []int64) {
	rows = o.indices("input", indices)
	if o.has(name, table, tensor.TypeOf[E]()) && table.Dim() != 2 {
		o.failf("%s is %s, but a matrix is expected", name, shapeOf(table))
	}
	if o.err != nil {
		return nil, 0, nil
	}
	for i, row := range rows {
		if row < 1 || row > int64(table.Size(0)) {
			o.failf("index out of range: element %d of the input is %d, but the table has rows 1 to %d", i+1, row, table.Size(0))
			return nil, 0, nil
		}
	}
	return o.update(name, table, table.Len()), table.Size(1), rows
}

func embed[E float](env *work.Env, e Embedding, output, indices, weight *tensor.Tensor) error {
	o := &operands[E]{env: env}
	w, width, rows := openTable(o, "weight", weight, indices)
	if e.MaxNorm > 0 && e.NormType <= 0 {
		o.failf("the norm type is %g, but must be positive", e.NormType)
	}
	if o.err != nil {
		return o.err
	}
	if e.MaxNorm > 0 {
		o.inOrder(len(rows), 8*width, func(lo, hi int) {
			for _, row := range rows[lo:hi] {
				limitNorm(part(w, int(row-1), width), e.MaxNorm, e.NormType)
			}
		})
	}
	y := o.write("output", output, append(indices.Sizes(), width)...)
	o.each(len(rows), width/4, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(part(y, i, width), part(w, int(rows[i]-1), width))
		}
	})
	return o.finish()
}

// limitNorm shrinks row to just under the limit, so that it is shrunk only once.
func limitNorm[E float](row []E, limit, order float64) {
	var sum float64
	for _, v := range row {
		sum += math.Pow(math.Abs(float64(v)), order)
	}
	if norm := math.Pow(sum, 1/order); norm > limit {
		kernel.Scale(row, E(limit/(norm+1e-7)), row)
	}
}

func embedLearn[E float](env *work.Env, e Embedding, gradWeight, indices, gradOutput *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	dw, width, rows := openTable(o, "gradWeight", gradWeight, indices)
	dy := o.readN("gradOutput", gradOutput, len(rows)*width)
	uses := map[int64]int{}
	if e.ScaleByFrequency {
		o.inOrder(len(rows), 32, func(lo, hi int) {
			for _, row := range rows[lo:hi] {
				uses[row]++
			}
		})
	}
	o.inOrder(len(rows), width, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if row := rows[i]; row != e.Padding {
				kernel.Axpy(part(dw, int(row-1), width), E(scale/float64(max(uses[row], 1))), part(dy, i, width))
			}
		}
	})
	return o.finish()
}
