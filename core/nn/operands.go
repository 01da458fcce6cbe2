package nn

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// float is the element type of a network.
type float interface{ float32 | float64 }

// pieceCost is the number of elementary steps in one piece of parallel work.
const pieceCost = 1 << 16

// byType picks the instance of a generic pass that suits t. The double
// instance also gets the types that suit neither, and reports them.
func byType[F any](t *tensor.Tensor, single, double F) F {
	if t != nil && t.Type() == tensor.Float {
		return single
	}
	return double
}

// operands turns the tensors of one pass into checked, contiguous slices.
//
// It keeps the first error. After one, its methods do nothing and return nil,
// so a pass names all its operands, runs its loops through each or inOrder, and
// returns finish.
type operands[E float] struct {
	env *work.Env
	err error

	// staged holds the strided results, each with the contiguous tensor that
	// the loops write in its place.
	staged [][2]*tensor.Tensor
}

// failf records an error, unless there is one already.
func (o *operands[E]) failf(format string, args ...any) {
	if o.err == nil {
		o.err = fmt.Errorf(format, args...)
	}
}

// check records err, and reports whether all is still well.
func (o *operands[E]) check(err error) bool {
	if o.err == nil {
		o.err = err
	}
	return o.err == nil
}

// has reports whether t is present and of the given type.
func (o *operands[E]) has(name string, t *tensor.Tensor, want tensor.Type) bool {
	switch {
	case o.err != nil:
	case t == nil:
		o.failf("%s is missing", name)
	case t.Type() != want && want != tensor.Long && t.Type() != tensor.Float && t.Type() != tensor.Double:
		o.failf("%s is a %s, but layers take Float or Double tensors", name, t.TypeName())
	case t.Type() != want:
		o.failf("%s is a %s, but a torch.%sTensor is expected", name, t.TypeName(), want)
	}
	return o.err == nil
}

// dense returns t, or a contiguous copy of it, once its type is checked.
func (o *operands[E]) dense(name string, t *tensor.Tensor, want tensor.Type) *tensor.Tensor {
	if !o.has(name, t, want) {
		return nil
	}
	if t.Len() == 0 {
		o.failf("%s is empty", name)
		return nil
	}
	dense, err := tensor.Contiguous(o.env, t)
	if !o.check(err) {
		return nil
	}
	return dense
}

// read returns the elements of t, which has at least one.
func (o *operands[E]) read(name string, t *tensor.Tensor) []E {
	return elements[E](o.dense(name, t, tensor.TypeOf[E]()))
}

// readN is read for a tensor of any shape that must have n elements.
func (o *operands[E]) readN(name string, t *tensor.Tensor, n int) []E {
	o.expectLen(name, t, n)
	return o.read(name, t)
}

// readOptional is readN, but takes a missing tensor for nil.
func (o *operands[E]) readOptional(name string, t *tensor.Tensor, n int) []E {
	if t == nil {
		return nil
	}
	return o.readN(name, t, n)
}

// readShaped is read for a tensor that must have the given sizes.
func (o *operands[E]) readShaped(name string, t *tensor.Tensor, size ...int) []E {
	if o.err == nil && t != nil && !t.HasSize(size...) {
		o.failf("size mismatch: %s is %s, but %s is expected", name, shapeOf(t), shapeText(size))
	}
	return o.read(name, t)
}

func (o *operands[E]) expectLen(name string, t *tensor.Tensor, n int) {
	if o.err == nil && t != nil && t.Len() != n {
		o.failf("size mismatch: %s is %s, but %d elements are expected", name, shapeOf(t), n)
	}
}

// indices returns the elements of a Long tensor.
func (o *operands[E]) indices(name string, t *tensor.Tensor) []int64 {
	return elements[int64](o.dense(name, t, tensor.Long))
}

// stage returns the contiguous tensor that stands for the result t until finish.
func (o *operands[E]) stage(name string, t *tensor.Tensor, want tensor.Type) *tensor.Tensor {
	dense := o.dense(name, t, want)
	if dense != nil && !t.IsContiguous() {
		o.staged = append(o.staged, [2]*tensor.Tensor{t, dense})
	}
	return dense
}

func (o *operands[E]) resized(name string, t *tensor.Tensor, want tensor.Type, size []int) *tensor.Tensor {
	if !o.has(name, t, want) || !o.check(t.Resize(o.env, size...)) {
		return nil
	}
	return o.stage(name, t, want)
}

// write resizes t and returns its elements, whose values are stale.
func (o *operands[E]) write(name string, t *tensor.Tensor, size ...int) []E {
	return elements[E](o.resized(name, t, tensor.TypeOf[E](), size))
}

// writeLike is write with the sizes of model.
func (o *operands[E]) writeLike(name string, t, model *tensor.Tensor) []E {
	if o.err != nil {
		return nil
	}
	return o.write(name, t, model.Sizes()...)
}

// readForOverwriting is read of t and writeLike of result, for a loop that may
// run in place. A strided t is gathered in the result, which saves a temporary.
func (o *operands[E]) readForOverwriting(name string, t *tensor.Tensor, resultName string, result *tensor.Tensor) (x, y []E) {
	if t == nil || result == nil || t.IsContiguous() || !result.IsContiguous() || result.Storage() == t.Storage() {
		return o.read(name, t), o.writeLike(resultName, result, t)
	}
	if o.has(name, t, tensor.TypeOf[E]()) {
		y = o.writeLike(resultName, result, t)
	}
	if o.err != nil || !o.check(tensor.Copy(o.env, result, t)) {
		return nil, nil
	}
	return y, y
}

// writeIndices is write for a Long tensor.
func (o *operands[E]) writeIndices(name string, t *tensor.Tensor, size ...int) []int64 {
	return elements[int64](o.resized(name, t, tensor.Long, size))
}

// update returns the n elements of t, to be changed in place.
func (o *operands[E]) update(name string, t *tensor.Tensor, n int) []E {
	o.expectLen(name, t, n)
	return elements[E](o.stage(name, t, tensor.TypeOf[E]()))
}

// updateOptional is update, but takes a missing tensor for nil.
func (o *operands[E]) updateOptional(name string, t *tensor.Tensor, n int) []E {
	if t == nil {
		return nil
	}
	return o.update(name, t, n)
}

// each calls body, in parallel, on ranges that cover n items of the given cost.
func (o *operands[E]) each(n, cost int, body func(lo, hi int)) {
	if o.err == nil {
		o.err = o.env.Split(n, pieceCost/max(cost, 1), body)
	}
}

// inOrder is each for items that must not run at the same time.
func (o *operands[E]) inOrder(n, cost int, body func(lo, hi int)) {
	grain := max(pieceCost/max(cost, 1), 1)
	for lo := 0; lo < n && o.err == nil; lo += grain {
		body(lo, min(lo+grain, n))
		o.check(o.env.Err())
	}
}

// finish stores the staged results, and returns the first error of the pass.
func (o *operands[E]) finish() error {
	for _, pair := range o.staged {
		if o.err == nil {
			o.err = tensor.Copy(o.env, pair[0], pair[1])
		}
	}
	return o.err
}

// elements returns the elements of a contiguous tensor, or nil for nil.
func elements[E float | int64](t *tensor.Tensor) []E {
	if t == nil {
		return nil
	}
	return tensor.Data[E](t)
}

// part returns the i-th of the consecutive pieces of s that are n long.
func part[E any](s []E, i, n int) []E {
	return s[i*n : (i+1)*n : (i+1)*n]
}

func shapeOf(t *tensor.Tensor) string {
	if t.Dim() == 0 {
		return "empty"
	}
	return shapeText(t.Sizes())
}

func shapeText(size []int) string {
	texts := make([]string, len(size))
	for i, n := range size {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, "x")
}
