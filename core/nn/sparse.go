package nn

import (
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// SparseForward writes weight·x + bias for each of count samples of a sparse
// input: a matrix with a row {sample, feature, value} for each entry, or a
// tensor of samples x entries x {feature, value}. An entry whose value is 0 is
// no entry.
func SparseForward(env *work.Env, output, input, weight, bias *tensor.Tensor, count int) error {
	return byType(weight, sparseLinear[float32], sparseLinear[float64])(env, output, input, weight, bias, count)
}

// SparseAccumulate adds the gradients of [SparseForward] with respect to the parameters.
func SparseAccumulate(env *work.Env, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	return byType(gradWeight, sparseLearn[float32], sparseLearn[float64])(env, gradWeight, gradBias, input, gradOutput, scale)
}

// SparseAdd adds scale times terms to the columns of sum for the features that
// a sparse input has. If terms is nil it clears those columns instead.
func SparseAdd(env *work.Env, sum, terms, input *tensor.Tensor, scale float64) error {
	return byType(sum, sparseAdd[float32], sparseAdd[float64])(env, sum, terms, input, scale)
}

// sparseEntry is an element of a sparse input, with indices from 0.
type sparseEntry[E float] struct {
	sample, feature int
	value           E
}

// readSparse returns the entries of input, and the sizes of the weight that they must fit.
func readSparse[E float](o *operands[E], input, weight *tensor.Tensor, count int) (entries []sparseEntry[E], out, in int) {
	data := o.read("input", input)
	switch {
	case !o.has("weight", weight, tensor.TypeOf[E]()):
	case weight.Dim() != 2:
		o.failf("weight is %s, but a matrix is expected", shapeOf(weight))
	case input.Dim()+input.Size(input.Dim()-1) != 5 || input.Dim() < 2 || input.Dim() > 3:
		o.failf("input is %s, but entries x 3 or samples x entries x 2 is expected", shapeOf(input))
	}
	if o.err != nil {
		return nil, 0, 0
	}
	out, in = weight.Size(0), weight.Size(1)
	width := input.Size(input.Dim() - 1)
	entries = table[sparseEntry[E]](o, len(data)/width)[:0]
	for i := 0; i < len(data)/width && o.err == nil; i++ {
		row := part(data, i, width)
		sample, feature, value := float64(row[0]), float64(row[width-2]), row[width-1]
		if width == 2 {
			sample = float64(i/input.Size(1) + 1)
		}
		switch {
		case value == 0:
		case !(feature >= 1 && feature < float64(in)+1):
			o.failf("index out of range: entry %d is of feature %g, but there are %d", i+1, feature, in)
		case !(sample >= 1 && sample < float64(count)+1):
			o.failf("index out of range: entry %d is of sample %g, but there are %d", i+1, sample, count)
		default:
			entries = append(entries, sparseEntry[E]{int(sample) - 1, int(feature) - 1, value})
		}
	}
	return entries, out, in
}

func sparseLinear[E float](env *work.Env, output, input, weight, bias *tensor.Tensor, count int) error {
	o := &operands[E]{env: env}
	entries, out, in := readSparse(o, input, weight, count)
	if count < 1 {
		o.failf("there are no samples")
	}
	w, b, y := o.read("weight", weight), o.readOptional("bias", bias, out), o.write("output", output, count, out)
	fillRows(o, y, out, b)
	o.each(out, len(entries), func(lo, hi int) {
		for _, e := range entries {
			for i := lo; i < hi; i++ {
				y[e.sample*out+i] += e.value * w[i*in+e.feature]
			}
		}
	})
	return o.finish()
}

func sparseLearn[E float](env *work.Env, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	dy := o.read("gradOutput", gradOutput)
	if o.err != nil {
		return o.err
	}
	count := len(dy) / gradOutput.Size(gradOutput.Dim()-1)
	entries, out, in := readSparse(o, input, gradWeight, count)
	o.expectLen("gradOutput", gradOutput, count*out)
	dw, db := o.update("gradWeight", gradWeight, out*in), o.updateOptional("gradBias", gradBias, out)
	o.each(out, len(entries), func(lo, hi int) {
		for _, e := range entries {
			for i := lo; i < hi; i++ {
				dw[i*in+e.feature] += E(scale) * e.value * dy[e.sample*out+i]
			}
		}
	})
	addRows(o, db, dy, E(scale))
	return o.finish()
}

func sparseAdd[E float](env *work.Env, sum, terms, input *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	entries, out, in := readSparse(o, input, sum, 1<<60)
	total, term := o.update("weight", sum, out*in), o.readOptional("gradWeight", terms, out*in)
	done := map[int]bool{}
	o.inOrder(len(entries), out, func(lo, hi int) {
		for _, e := range entries[lo:hi] {
			for at := e.feature; at < len(total) && !done[e.feature]; at += in {
				if term == nil {
					total[at] = 0
				} else {
					total[at] += E(scale) * term[at]
				}
			}
			done[e.feature] = true
		}
	})
	return o.finish()
}
