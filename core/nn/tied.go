package nn

import (
	"cmp"
	"fmt"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// TiedConvolution is a [Convolution] whose filters follow from other weights:
// fewer of them, or the same in another order. Its passes are those of a
// Convolution, and take those weights.
type TiedConvolution struct {
	plain Convolution

	// Run i of the weights is added to run filterOf(i) of the filters. A run is
	// a whole kernel or, if spread, one weight that serves all its taps.
	runs     int
	filterOf func(run int) int
	spread   bool

	biasOf func(plane int) int // nil if the planes are in order
}

// Connected returns c with a filter only for each row {input plane, output
// plane} of connections, which count from 1. Its weight is rows x H.Size x W.Size.
func Connected(env *work.Env, c Convolution, connections *tensor.Tensor) (TiedConvolution, error) {
	if connections.Dim() != 2 || connections.Size(1) != 2 {
		return TiedConvolution{}, fmt.Errorf("the table of connections is %s, but Nx2 is expected", shapeOf(connections))
	}
	pairs := tensor.Empty(tensor.Long)
	if err := cmp.Or(pairs.ResizeAs(env, connections), tensor.Copy(env, pairs, connections)); err != nil {
		return TiedConvolution{}, err
	}
	ends, count := elements[int64](pairs), connections.Size(0)
	oneToOne := count == c.In && count == c.Out
	for i := range count {
		from, to := ends[2*i], ends[2*i+1]
		if from < 1 || from > int64(c.In) || to < 1 || to > int64(c.Out) {
			return TiedConvolution{}, fmt.Errorf("connection %d is from plane %d to %d, but there are %d and %d", i+1, from, to, c.In, c.Out)
		}
		oneToOne = oneToOne && from == to
	}
	if oneToOne {
		c.Groups = count
	}
	return TiedConvolution{plain: c, runs: count, filterOf: func(i int) int {
		from, to := int(ends[2*i]-1), int(ends[2*i+1]-1)
		switch {
		case oneToOne:
			return to
		case c.Transposed:
			return from*c.Out + to
		}
		return to*c.In + from
	}}, nil
}

// SubSampling returns the layer that sums each window, and applies a factor and
// a bias for each plane. Those factors are the first elements of its weight.
func SubSampling(planes int, h, w Window) TiedConvolution {
	plain := Convolution{In: planes, Out: planes, Groups: planes, H: h, W: w}
	return TiedConvolution{plain: plain, runs: planes, spread: true, filterOf: func(i int) int { return i }}
}

// DepthWise returns the layer that makes perPlane planes from each one of its
// input. Its weight is perPlane x planes x H.Size x W.Size, and its bias
// perPlane x planes.
func DepthWise(planes, perPlane int, h, w Window) TiedConvolution {
	return TiedConvolution{
		plain: Convolution{In: planes, Out: planes * perPlane, Groups: planes, H: h, W: w},
		runs:  planes * perPlane, filterOf: func(i int) int { return i%planes*perPlane + i/planes },
		biasOf: func(plane int) int { return plane%perPlane*planes + plane/perPlane },
	}
}

// Forward writes the convolution of input.
func (c TiedConvolution) Forward(env *work.Env, output, input, weight, bias *tensor.Tensor) error {
	filters, biases, err := byType(weight, untie[float32], untie[float64])(env, c, weight, bias)
	if err != nil {
		return err
	}
	return c.plain.Forward(env, output, input, filters, biases)
}

// Backward writes the gradient with respect to input.
func (c TiedConvolution) Backward(env *work.Env, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	filters, _, err := byType(weight, untie[float32], untie[float64])(env, c, weight, nil)
	if err != nil {
		return err
	}
	return c.plain.Backward(env, gradInput, input, gradOutput, filters)
}

// Accumulate adds the gradients with respect to the parameters.
func (c TiedConvolution) Accumulate(env *work.Env, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	return byType(gradWeight, tiedLearn[float32], tiedLearn[float64])(env, c, gradWeight, gradBias, input, gradOutput, scale)
}

// blankFilters returns zeros for the weight and the bias of the plain
// convolution, and checks that the tied weight has enough elements.
func blankFilters[E float](o *operands[E], c TiedConvolution, weight *tensor.Tensor) (filters, biases []E, taps int) {
	p := c.plain
	if !o.has("weight", weight, tensor.TypeOf[E]()) || !o.check(cmp.Or(p.H.check(), p.W.check())) {
		return nil, nil, 0
	}
	if taps = p.H.Size * p.W.Size; p.In < 1 || p.Out < 1 || float64(p.In)*float64(p.Out)*float64(taps) > 1<<50 {
		o.failf("cannot map %d planes to %d", p.In, p.Out)
	} else if !c.spread {
		o.expectLen("weight", weight, c.runs*taps)
	} else if weight.Len() < c.runs {
		o.expectLen("weight", weight, c.runs)
	}
	return table[E](o, p.Out*(p.In/max(p.Groups, 1))*taps), table[E](o, p.Out), taps
}

func (c TiedConvolution) biasPlace(plane int) int {
	if c.biasOf == nil {
		return plane
	}
	return c.biasOf(plane)
}

func untie[E float](env *work.Env, c TiedConvolution, weight, bias *tensor.Tensor) (filters, biases *tensor.Tensor, err error) {
	o := &operands[E]{env: env}
	f, ordered, taps := blankFilters(o, c, weight)
	w, b := o.read("weight", weight), o.readOptional("bias", bias, c.plain.Out)
	if o.err != nil {
		return nil, nil, o.err
	}
	for i := range c.runs {
		if filter := part(f, c.filterOf(i), taps); c.spread {
			kernel.Fill(filter, w[i])
		} else {
			kernel.Axpy(filter, 1, part(w, i, taps))
		}
	}
	for plane := range b {
		ordered[plane] = b[c.biasPlace(plane)]
	}
	return tensor.From(f), tensor.From(ordered), nil
}

func tiedLearn[E float](env *work.Env, c TiedConvolution, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	df, ordered, taps := blankFilters(o, c, gradWeight)
	if o.err != nil {
		return o.err
	}
	dw, db := o.update("gradWeight", gradWeight, gradWeight.Len()), o.updateOptional("gradBias", gradBias, c.plain.Out)
	if o.err != nil || !o.check(c.plain.Accumulate(env, tensor.From(df), tensor.From(ordered), input, gradOutput, scale)) {
		return o.err
	}
	for i := range c.runs {
		if filter := part(df, c.filterOf(i), taps); c.spread {
			dw[i] += E(kernel.Total(filter))
		} else {
			kernel.Axpy(part(dw, i, taps), 1, filter)
		}
	}
	for plane := range db {
		db[c.biasPlace(plane)] += ordered[plane]
	}
	return o.finish()
}
