package nn

import (
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// KeyedLinear is a linear layer whose weight has a row for each feature, and
// whose input names the features that it has by their keys.
//
// A row may start with four more numbers, which normalize its feature: the
// largest magnitude seen, the inverse of that, a factor of the learning rate,
// and a learned shift.
type KeyedLinear struct {
	Offset      int64   // added to a key, gives its row from 0
	WeightDecay float64 // shrinks each row that an update touches
}

// Keyed is a batch for a [KeyedLinear]. Sizes holds how many of the keys, and of
// their values, belong to each sample in turn.
type Keyed struct {
	Keys, Values, Sizes *tensor.Tensor
}

// The places of the numbers that normalize a feature, and their count.
const (
	keyedLargest = iota
	keyedInverse
	keyedRate
	keyedShift
	keyedExtra
)

// Forward writes the output. If the weight normalizes, it writes the values as it
// used them to normalized, and in training first records the largest ones.
func (l KeyedLinear) Forward(env *work.Env, output, normalized *tensor.Tensor, input Keyed, weight, bias *tensor.Tensor, train bool) error {
	return byType(weight, keyedLinear[float32], keyedLinear[float64])(env, l, output, normalized, input, weight, bias, train)
}

// Gradients writes a row of gradRows for each key, for [KeyedLinear.Update], and
// adds to gradBias. The values of input are those that Forward used.
func (l KeyedLinear) Gradients(env *work.Env, gradRows, gradBias *tensor.Tensor, input Keyed, gradOutput, weight *tensor.Tensor, scale float64) error {
	return byType(weight, keyedLearn[float32], keyedLearn[float64])(env, l, gradRows, gradBias, input, gradOutput, weight, scale)
}

// Update subtracts rate times those gradients from the parameters.
func (l KeyedLinear) Update(env *work.Env, weight, bias, keys, gradRows, gradBias *tensor.Tensor, rate float64) error {
	return byType(weight, keyedUpdate[float32], keyedUpdate[float64])(env, l, weight, bias, keys, gradRows, gradBias, rate)
}

// keyedTable is the weight of a KeyedLinear, with keys that fit it.
type keyedTable[E float] struct {
	data       []E
	keys       []int64
	offset     int64
	extra, out int
}

// row returns the two parts of the row of key i.
func (t keyedTable[E]) row(i int) (extra, weights []E) {
	row := part(t.data, int(t.keys[i]+t.offset), t.extra+t.out)
	return row[:t.extra], row[t.extra:]
}

// gradientWidth is the length of a row of gradients: if the weight normalizes,
// the scaled gradOutput comes before the gradient of the weights.
func (t keyedTable[E]) gradientWidth() int { return t.out * (1 + t.extra/keyedExtra) }

func openKeyed[E float](o *operands[E], l KeyedLinear, weight, bias, keys *tensor.Tensor) keyedTable[E] {
	t := keyedTable[E]{keys: o.indices("the keys", keys), offset: l.Offset, out: len(o.read("bias", bias))}
	if o.has("weight", weight, tensor.TypeOf[E]()) && (weight.Dim() != 2 || weight.Size(1) != t.out && weight.Size(1) != t.out+keyedExtra) {
		o.failf("size mismatch: weight is %s, for %d outputs", shapeOf(weight), t.out)
	}
	if o.err != nil {
		return t
	}
	for i, key := range t.keys {
		if row := key + l.Offset; row < 0 || row >= int64(weight.Size(0)) {
			o.failf("index out of range: key %d is %d, but the keys are %d to %d", i+1, key, -l.Offset, int64(weight.Size(0))-l.Offset-1)
		}
	}
	t.extra, t.data = weight.Size(1)-t.out, o.update("weight", weight, weight.Len())
	return t
}

// samplesOfKeys returns the sample that each of n keys belongs to, and the number of samples.
func samplesOfKeys[E float](o *operands[E], sizes *tensor.Tensor, n int) (samples []int, count int) {
	lengths := o.indices("the sizes", sizes)
	samples = table[int](o, n)[:0]
	for sample, length := range lengths {
		if length < 0 || length > int64(n-len(samples)) {
			n = -1
			break
		}
		for range length {
			samples = append(samples, sample)
		}
	}
	if len(samples) != n {
		o.failf("size mismatch: the sizes do not add up to the number of keys")
	}
	return samples, len(lengths)
}

func keyedLinear[E float](env *work.Env, l KeyedLinear, output, normalized *tensor.Tensor, input Keyed, weight, bias *tensor.Tensor, train bool) error {
	o := &operands[E]{env: env}
	t := openKeyed(o, l, weight, bias, input.Keys)
	values := o.readN("the values", input.Values, len(t.keys))
	samples, count := samplesOfKeys(o, input.Sizes, len(t.keys))
	var used []E
	if t.extra > 0 {
		used = o.write("the normalized values", normalized, len(values))
	}
	y := o.write("output", output, count, t.out)
	fillRows(o, y, t.out, o.read("bias", bias))
	o.inOrder(len(values), t.out, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			v := values[i]
			extra, weights := t.row(i)
			if len(extra) > 0 {
				v = normalizeKeyed(extra, v, train)
				used[i] = v
			}
			kernel.Axpy(part(y, samples[i], t.out), v, weights)
		}
	})
	return o.finish()
}

func normalizeKeyed[E float](extra []E, v E, train bool) E {
	if train {
		if extra[keyedRate] = 1; abs(v) > extra[keyedLargest] {
			extra[keyedLargest], extra[keyedInverse] = abs(v), 1/abs(v)
		}
	}
	return pick(abs(v) > extra[keyedLargest], pick[E](v < 0, -1, 1), v*extra[keyedInverse]) + extra[keyedShift]
}

func keyedLearn[E float](env *work.Env, l KeyedLinear, gradRows, gradBias *tensor.Tensor, input Keyed, gradOutput, weight *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	t := openKeyed(o, l, weight, gradBias, input.Keys)
	values := o.readN("the values", input.Values, len(t.keys))
	samples, count := samplesOfKeys(o, input.Sizes, len(t.keys))
	dy, width := o.readN("gradOutput", gradOutput, count*t.out), t.gradientWidth()
	rows := o.write("gradWeight", gradRows, len(values), width)
	o.each(len(values), width, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row, grads := part(rows, i, width), part(dy, samples[i], t.out)
			kernel.Scale(row[:t.out], E(scale), grads)
			kernel.Scale(row[width-t.out:], E(scale)*values[i], grads)
		}
	})
	addRows(o, o.update("gradBias", gradBias, t.out), dy, E(scale))
	return o.finish()
}

func keyedUpdate[E float](env *work.Env, l KeyedLinear, weight, bias, keys, gradRows, gradBias *tensor.Tensor, rate float64) error {
	o := &operands[E]{env: env}
	t := openKeyed(o, l, weight, bias, keys)
	width := t.gradientWidth()
	rows, db := o.readN("gradWeight", gradRows, len(t.keys)*width), o.readN("gradBias", gradBias, t.out)
	addRows(o, o.update("bias", bias, t.out), db, E(-rate))
	o.inOrder(len(t.keys), width, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row, pace := part(rows, i, width), E(1)
			extra, weights := t.row(i)
			if len(extra) > 0 {
				pace = extra[keyedRate]
				extra[keyedShift] -= E(rate) * pace * kernel.Dot(row[:t.out], weights)
			}
			kernel.Scale(weights, 1-E(l.WeightDecay)*pace, weights)
			kernel.Axpy(weights, -E(rate)*pace, row[width-t.out:])
		}
	})
	return o.finish()
}
