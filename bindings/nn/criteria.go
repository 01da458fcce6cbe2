package nn

import (
	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/tensor"
)

func criterionLoops() map[string]loop {
	all := map[string]loop{
		"classNLL": func(l layer) error {
			loss, weight, err := l.classNLL().Forward(l.Env, l.input(), l.classes(), l.optional("weights"))
			err = l.setLoss(loss, err)
			l.L.Push(l.Number(weight))
			return err
		},
		"classNLLBack": func(l layer) error {
			return l.classNLL().Backward(l.Env, l.gradInput(), l.input(), l.classes(), l.optional("weights"))
		},
	}
	for name, penalty := range map[string]nn.Penalty{
		"squared": nn.Squared, "absolute": nn.Absolute, "smoothL1": nn.SmoothL1, "binary": nn.BinaryCE, "logit": nn.LogitCE,
		"divergence": nn.Divergence, "hinge": nn.Hinge, "softHinge": nn.SoftHinge, "embedded": nn.Embedded,
	} {
		loss := func(l layer) nn.Loss {
			return nn.Loss{Penalty: penalty, Margin: l.numberOr("margin", 1), Average: l.flag("sizeAverage")}
		}
		// A subclass of any other criterion is free to keep something else under that name.
		weights := func(l layer) *tensor.Tensor {
			if penalty != nn.BinaryCE && penalty != nn.LogitCE {
				return nil
			}
			return l.optional("weights")
		}
		all[name] = func(l layer) error { return l.setLoss(loss(l).Forward(l.Env, l.input(), l.target(), weights(l))) }
		all[name+"Back"] = func(l layer) error { return loss(l).Backward(l.Env, l.gradInput(), l.input(), l.target(), weights(l)) }
	}
	for name, multiLabel := range map[string]bool{"multiMargin": false, "multiLabelMargin": true} {
		loss := func(l layer) nn.MultiMargin {
			return nn.MultiMargin{
				Margin: l.numberOr("margin", 1), Squared: l.numberOr("p", 1) == 2, Average: l.flag("sizeAverage"), MultiLabel: multiLabel,
			}
		}
		all[name] = func(l layer) error {
			return l.setLoss(loss(l).Forward(l.Env, l.input(), l.classes(), l.optional("weights")))
		}
		all[name+"Back"] = func(l layer) error {
			return loss(l).Backward(l.Env, l.gradInput(), l.input(), l.classes(), l.optional("weights"))
		}
	}
	return all
}

func (l layer) target() *tensor.Tensor { return l.converted("target", secondArg, l.input().Type()) }

func (l layer) classes() *tensor.Tensor { return l.converted("target", secondArg, tensor.Long) }

func (l layer) classNLL() nn.ClassNLL {
	return nn.ClassNLL{Average: l.flag("sizeAverage"), Ignore: int64(l.integerOr("ignoreIndex", -100))}
}

// setLoss makes loss the criterion's output and the call's result, unless err is set.
func (l layer) setLoss(loss float64, err error) error {
	if err == nil {
		value := l.Number(loss)
		l.fields.RawSetString("output", value)
		l.L.Push(value)
	}
	return err
}
