package graph

import (
	"slices"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// Simplify drops what the outputs do not need, and folds into a convolution
// the scaling and the activation that alone read it.
func (g *Graph) Simplify(env *work.Env, outputs []*Value) error {
	reads := g.prune(outputs)
	for _, v := range g.Values {
		if len(v.Inputs) != 1 || reads[v.Inputs[0]] > 1 {
			continue
		}
		conv, ok := v.Inputs[0].Op.(Conv)
		if !ok || conv.Then.Func != "" || conv.Exact {
			continue
		}
		switch op := v.Op.(type) {
		case Affine:
			if err := conv.absorb(env, op); err != nil {
				return v.blame(err)
			}
		case Unary:
			conv.Then = op
		default:
			continue
		}
		v.Op, v.Name, v.Inputs = conv, v.Inputs[0].Name, v.Inputs[0].Inputs
	}
	g.prune(outputs)
	return nil
}

// prune keeps what the outputs need, and returns how often each value is read.
func (g *Graph) prune(outputs []*Value) map[*Value]int {
	reads := make(map[*Value]int, len(g.Values))
	for _, v := range outputs {
		reads[v]++
	}
	for _, v := range slices.Backward(g.Values) {
		if reads[v] > 0 {
			for _, in := range v.Inputs {
				reads[in]++
			}
		}
	}
	g.Values = slices.DeleteFunc(g.Values, func(v *Value) bool { return reads[v] == 0 })
	return reads
}

// absorb gives c new weights, with which it also does the scaling that followed it.
func (c *Conv) absorb(env *work.Env, a Affine) error {
	bias := make([]float32, c.Out)
	copy(bias, c.Bias)
	if a.Scale != nil {
		weight, err := work.Make[float32](env, len(c.Weight))
		if err != nil {
			return err
		}
		taps, ins, outs := c.H.Size*c.W.Size, c.In/c.Groups, c.Out/c.Groups
		run, channel := ins*taps, func(i int) int { return i }
		if c.Transposed {
			run, channel = taps, func(i int) int { return i/(ins*outs)*outs + i%outs }
		}
		for i := range len(weight) / run {
			kernel.Scale(row(weight, i, run), a.Scale[channel(i)], row(c.Weight, i, run))
		}
		c.Weight = weight
		apply(kernel.OpMul, bias, bias, a.Scale)
	}
	if a.Shift != nil {
		apply(kernel.OpAdd, bias, bias, a.Shift)
	}
	c.Bias = bias
	return nil
}
