package nn

import (
	"maps"

	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/tensor"
)

// loop is one pass of a layer, or the part of it that touches every element.
type loop func(layer) error

// loops names them for Lua. Beside a forward pass called x, the gradient of the
// input is xBack, and that of the parameters xLearn.
func loops() map[string]loop {
	all := map[string]loop{
		"linear": func(l layer) error {
			return nn.LinearForward(l.Env, l.output(), l.input(), l.tensor("weight"), l.optional("bias"))
		},
		"linearBack": unlessFrozen(func(l layer) error {
			return nn.LinearBackward(l.Env, l.gradInput(), l.input(), l.gradOutput(), l.tensor("weight"))
		}),
		"linearLearn": func(l layer) error {
			return nn.LinearAccumulate(l.Env, l.tensor("gradWeight"), l.gradBias(), l.input(), l.gradOutput(), l.scale())
		},

		"lookup": func(l layer) error {
			weight := l.tensor("weight")
			return l.embedding().Forward(l.Env, l.result("output", weight), l.converted("input", inputArg, tensor.Long), weight)
		},
		"lookupLearn": func(l layer) error {
			rows := l.converted("input", inputArg, tensor.Long)
			return l.embedding().Accumulate(l.Env, l.tensor("gradWeight"), rows, l.gradOutput(), l.scale())
		},

		"temporal": func(l layer) error {
			return l.temporal().Forward(l.Env, l.output(), l.input(), l.tensor("weight"), l.optional("bias"))
		},
		"temporalBack": unlessFrozen(func(l layer) error {
			return l.temporal().Backward(l.Env, l.gradInput(), l.input(), l.gradOutput(), l.tensor("weight"))
		}),
		"temporalLearn": func(l layer) error {
			return l.temporal().Accumulate(l.Env, l.tensor("gradWeight"), l.gradBias(), l.input(), l.gradOutput(), l.scale())
		},
	}
	maps.Copy(all, transferLoops())
	maps.Copy(all, imageLoops())
	maps.Copy(all, normalizationLoops())
	maps.Copy(all, criterionLoops())
	return all
}

// unlessFrozen skips a backward pass for a layer whose gradInput a script has
// removed, which is how Torch7 spares a network's first layer that work.
func unlessFrozen(back loop) loop {
	return func(l layer) error {
		if !l.flag("gradInput") {
			return nil
		}
		return back(l)
	}
}

// gradBias returns nil for a layer without a bias, whatever that field holds.
func (l layer) gradBias() *tensor.Tensor {
	if !l.flag("bias") {
		return nil
	}
	return l.optional("gradBias")
}

func (l layer) embedding() nn.Embedding {
	return nn.Embedding{
		Padding: int64(l.integerOr("paddingValue", 0)),
		MaxNorm: l.numberOr("maxNorm", 0), NormType: l.numberOr("normType", 2),
		ScaleByFrequency: l.flag("shouldScaleGradByFreq"),
	}
}

func (l layer) temporal() nn.TemporalConvolution {
	return nn.TemporalConvolution{
		In: l.integer("inputFrameSize"), Out: l.integer("outputFrameSize"), Size: l.integer("kW"), Stride: l.integer("dW"),
	}
}

func transferLoops() map[string]loop {
	all := map[string]loop{}
	// Each function comes with the fields that hold its settings.
	for name, f := range map[string]struct {
		transfer nn.Transfer
		a, b     string
	}{
		"Threshold": {nn.Threshold, "threshold", "val"}, "LeakyReLU": {nn.LeakyReLU, "negval", ""},
		"ELU": {nn.ELU, "alpha", ""}, "HardTanh": {nn.HardTanh, "min_val", "max_val"},
		"HardShrink": {nn.HardShrink, "lambda", ""}, "SoftShrink": {nn.SoftShrink, "lambda", ""},
		"SoftPlus": {nn.SoftPlus, "beta", "threshold"}, "Power": {nn.Power, "pow", ""},
		"SoftSign": {transfer: nn.SoftSign}, "Sigmoid": {transfer: nn.Sigmoid}, "LogSigmoid": {transfer: nn.LogSigmoid},
		"Tanh": {transfer: nn.Tanh}, "TanhShrink": {transfer: nn.TanhShrink}, "Abs": {transfer: nn.Abs},
		"Exp": {transfer: nn.Exp}, "Log": {transfer: nn.Log}, "Sqrt": {transfer: nn.Sqrt}, "Square": {transfer: nn.Square},
	} {
		activation := func(l layer) nn.Activation {
			activation := nn.Activation{Transfer: f.transfer}
			if f.a != "" {
				activation.A = l.number(f.a)
			}
			if f.b != "" {
				activation.B = l.number(f.b)
			}
			return activation
		}
		all[name] = func(l layer) error { return activation(l).Forward(l.Env, l.output(), l.input()) }
		all[name+"Back"] = func(l layer) error {
			return activation(l).Backward(l.Env, l.gradInput(), l.input(), l.optional("output"), l.gradOutput())
		}
	}
	for name, f := range map[string]nn.SoftMax{"SoftMax": {}, "LogSoftMax": {Log: true}} {
		all[name] = func(l layer) error { return f.Forward(l.Env, l.output(), l.input()) }
		all[name+"Back"] = func(l layer) error { return f.Backward(l.Env, l.gradInput(), l.tensor("output"), l.gradOutput()) }
	}
	return all
}

func normalizationLoops() map[string]loop {
	return map[string]loop{
		"batchNorm": func(l layer) error {
			n, stats := l.batchNorm()
			return n.Forward(l.Env, l.output(), l.input(), l.optional("weight"), l.optional("bias"), stats)
		},
		"batchNormBack":  func(l layer) error { return l.batchNormBack(true, false) },
		"batchNormLearn": func(l layer) error { return l.batchNormBack(false, true) },
		"batchNormBoth":  func(l layer) error { return l.batchNormBack(true, true) },

		"crossMap": func(l layer) error {
			return l.crossMap().Forward(l.Env, l.output(), l.buffer("scale", l.input().Type()), l.input())
		},
		"crossMapBack": func(l layer) error {
			return l.crossMap().Backward(l.Env, l.gradInput(), l.input(), l.tensor("output"), l.optional("scale"), l.gradOutput())
		},
	}
}

func (l layer) batchNorm() (nn.BatchNorm, nn.BatchStats) {
	input, mean := l.input(), l.tensor("running_mean")
	// As in Torch7, a batch of one is normalized by the running statistics.
	train := l.flag("train") && input.Dim() > 0 && input.Size(0) > 1
	return nn.BatchNorm{Train: train, Momentum: l.number("momentum"), Epsilon: l.number("eps")}, nn.BatchStats{
		RunningMean: mean, RunningVariance: l.tensor("running_var"),
		Mean: l.buffer("save_mean", mean.Type()), InverseStd: l.buffer("save_std", mean.Type()),
	}
}

func (l layer) batchNormBack(ofInput, ofParameters bool) error {
	var gradInput, gradWeight, gradBias *tensor.Tensor
	if ofInput && l.flag("gradInput") {
		gradInput = l.gradInput()
	}
	if ofParameters {
		gradWeight, gradBias = l.optional("gradWeight"), l.optional("gradBias")
	}
	n, stats := l.batchNorm()
	return n.Backward(l.Env, gradInput, gradWeight, gradBias, l.input(), l.gradOutput(), l.optional("weight"), stats, l.scale())
}

func (l layer) crossMap() nn.CrossMapNorm {
	return nn.CrossMapNorm{Size: l.integer("size"), Alpha: l.number("alpha"), Beta: l.number("beta"), K: l.number("k")}
}
