package thnn

import (
	"cmp"
	"slices"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/tensor"
)

func linears() []sig.Func {
	return slices.Concat([]sig.Func{
		forward("Linear", forwardParams+"weight:T [bias:T] [addBuffer:any]", func(c *sig.Call) error {
			return nn.LinearForward(c.Env, c.Tensor(1), c.Tensor(0), c.Tensor(2), c.Tensor(3))
		}),
		backward("Linear", backwardParams+"weight:T", func(c *sig.Call) error {
			return nn.LinearBackward(c.Env, c.Tensor(2), c.Tensor(0), c.Tensor(1), c.Tensor(3))
		}),
		learn("Linear", "input:T gradOutput:T gradInput:any weight:any bias:any gradWeight:T [gradBias:T] addBuffer:any scale:number",
			func(c *sig.Call) error {
				return nn.LinearAccumulate(c.Env, c.Tensor(5), c.Tensor(6), c.Tensor(0), c.Tensor(1), c.Float(8))
			}),
	}, lookups(), sparse("update", "acc", "zero"), sparse("legacyUpdate", "legacyAcc", "legacyZero"), keyed())
}

// indexed gives a body its first parameter as indices.
func indexed(run func(c *sig.Call, indices *tensor.Tensor) error) body {
	return func(c *sig.Call) error {
		indices, err := converted(c, 0, tensor.Long)
		if err != nil {
			return err
		}
		return run(c, indices)
	}
}

func lookups() []sig.Func {
	return []sig.Func{
		forward("LookupTable", "input:Tensor output:T weight:T [maxNorm:number=0] [normType:number=2]",
			indexed(func(c *sig.Call, rows *tensor.Tensor) error {
				return nn.Embedding{MaxNorm: c.Float(3), NormType: c.Float(4)}.Forward(c.Env, c.Tensor(1), rows, c.Tensor(2))
			})),
		learn("LookupTable",
			"input:Tensor gradOutput:T gradWeight:T count:any sorted:any indices:any scaleGradByFreq:bool paddingValue:int scale:number",
			indexed(func(c *sig.Call, rows *tensor.Tensor) error {
				e := nn.Embedding{ScaleByFrequency: c.Bool(6), Padding: int64(c.Int(7))}
				return e.Accumulate(c.Env, c.Tensor(2), rows, c.Tensor(1), c.Float(8))
			})),
		function("LookupTable_renorm", "indices:Tensor weight:T maxNorm:number normType:number",
			"Shrinks the rows of weight that indices names to at most maxNorm.",
			indexed(func(c *sig.Call, rows *tensor.Tensor) error {
				return nn.Embedding{MaxNorm: c.Float(2), NormType: c.Float(3)}.Forward(c.Env, tensor.Empty(c.Type), rows, c.Tensor(1))
			})),
	}
}

// sparse declares SparseLinear with the verbs of one of its two layouts of input. The loops take either.
func sparse(update, acc, zero string) []sig.Func {
	const layer = "SparseLinear_"
	return []sig.Func{
		function(layer+update+"Output", forwardParams+"weight:T [bias:T]",
			"Writes the output of SparseLinear. For a matrix of entries, output must come with a row for each sample.",
			func(c *sig.Call) error {
				count := size(c.Tensor(1), 0)
				if c.Tensor(0).Dim() == 3 {
					count = size(c.Tensor(0), 0)
				}
				return nn.SparseForward(c.Env, c.Tensor(1), c.Tensor(0), c.Tensor(2), c.Tensor(3), count)
			}),
		function(layer+acc+"GradParameters", "input:T gradOutput:T gradWeight:T [gradBias:T] weight:T bias:any weightDecay:number scale:number",
			"Adds scale times the gradients of SparseLinear's parameters, and weightDecay times the weight.",
			func(c *sig.Call) error {
				err := nn.SparseAccumulate(c.Env, c.Tensor(2), c.Tensor(3), c.Tensor(0), c.Tensor(1), c.Float(7))
				if err != nil || c.Float(6) == 0 {
					return err
				}
				return tensor.AddScaled(c.Env, c.Tensor(2), c.Tensor(2), c.Scalar(6), c.Tensor(4))
			}),
		function(layer+zero+"GradParameters", "gradWeight:T gradBias:T lastInput:T",
			"Clears gradBias, and gradWeight for the features of lastInput.",
			func(c *sig.Call) error {
				return cmp.Or(nn.SparseAdd(c.Env, c.Tensor(0), nil, c.Tensor(2), 0), tensor.Fill(c.Env, c.Tensor(1), tensor.Number(0)))
			}),
		function(layer+update+"Parameters", "weight:T bias:T gradWeight:T gradBias:T lastInput:T learningRate:number",
			"Moves the bias, and the weight for the features of lastInput.",
			func(c *sig.Call) error {
				if err := nn.SparseAdd(c.Env, c.Tensor(0), c.Tensor(2), c.Tensor(4), -c.Float(5)); err != nil {
					return err
				}
				return tensor.AddScaled(c.Env, c.Tensor(1), c.Tensor(1), tensor.Number(-c.Float(5)), c.Tensor(3))
			}),
	}
}

func keyed() []sig.Func {
	const params = "keys:LongTensor keysOffset:int values:T sizes:LongTensor cumSumSizes:any "
	layer := func(c *sig.Call) (nn.KeyedLinear, nn.Keyed) {
		return nn.KeyedLinear{Offset: int64(c.Int(1))}, nn.Keyed{Keys: c.Tensor(0), Values: c.Tensor(2), Sizes: c.Tensor(3)}
	}
	return []sig.Func{
		forward("IndexLinear", params+"output:T weight:T bias:T normalizedValues:T train:int", func(c *sig.Call) error {
			l, input := layer(c)
			return l.Forward(c.Env, c.Tensor(5), c.Tensor(8), input, c.Tensor(6), c.Tensor(7), c.Int(9) != 0)
		}),
		learn("IndexLinear", params+"gradOutput:T gradWeight:T gradBias:T weight:T bias:any valuesBuffer:any weightDecay:number scale:number",
			func(c *sig.Call) error {
				l, input := layer(c)
				return l.Gradients(c.Env, c.Tensor(6), c.Tensor(7), input, c.Tensor(5), c.Tensor(8), c.Float(12))
			}),
		function("IndexLinear_updateParameters",
			"gradWeight:T gradBias:T weight:T bias:T keys:LongTensor cumSumSizes:any keysOffset:int weightDecay:number learningRate:number",
			"Moves the bias, and the row of the weight for each key.",
			func(c *sig.Call) error {
				l := nn.KeyedLinear{Offset: int64(c.Int(6)), WeightDecay: c.Float(7)}
				return l.Update(c.Env, c.Tensor(2), c.Tensor(3), c.Tensor(4), c.Tensor(0), c.Tensor(1), c.Float(8))
			}),
		function("IndexLinear_accUpdateGradParameters", params+"gradOutput:T weight:T bias:T weightDecay:number scale:number",
			"Is IndexLinear_accGradParameters and then IndexLinear_updateParameters.",
			func(c *sig.Call) error {
				l, input := layer(c)
				l.WeightDecay = c.Float(8)
				gradRows, gradBias := tensor.Empty(c.Type), tensor.Empty(c.Type)
				err := cmp.Or(gradBias.ResizeAs(c.Env, c.Tensor(7)), l.Gradients(c.Env, gradRows, gradBias, input, c.Tensor(5), c.Tensor(6), 1))
				if err != nil {
					return err
				}
				return l.Update(c.Env, c.Tensor(6), c.Tensor(7), input.Keys, gradRows, gradBias, c.Float(9))
			}),
	}
}

// gates declares the steps of recurrent layers, which Torch7 had only for the GPU.
func gates() []sig.Func {
	const params = "input:T hidden:T [bias1:T] [bias2:T] "
	inputs := func(c *sig.Call) nn.GateInputs {
		return nn.GateInputs{Input: c.Tensor(0), Hidden: c.Tensor(1), InputBias: c.Tensor(2), HiddenBias: c.Tensor(3)}
	}
	return []sig.Func{
		forward("LSTMFused", params+"cell:T output:T outputCell:T", func(c *sig.Call) error {
			return nn.LSTMForward(c.Env, c.Tensor(5), c.Tensor(6), inputs(c), c.Tensor(4))
		}),
		backward("LSTMFused", "storage:T gradInGates:T cx:T cy:T gradOutput:T gradOutputCell:T gradInputCx:T", func(c *sig.Call) error {
			return nn.LSTMBackward(c.Env, c.Tensor(1), c.Tensor(6), c.Tensor(0), c.Tensor(2), c.Tensor(3), c.Tensor(4), c.Tensor(5))
		}),
		forward("GRUFused", params+"hx:T output:T storage:T", func(c *sig.Call) error {
			return nn.GRUForward(c.Env, c.Tensor(5), c.Tensor(6), inputs(c), c.Tensor(4))
		}),
		backward("GRUFused", "gradInInput:T gradInHidden:T gradOutput:T gradInputHx:T storage:T", func(c *sig.Call) error {
			return nn.GRUBackward(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(3), c.Tensor(4), c.Tensor(2))
		}),
	}
}
