package lower

import (
	"slices"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/param/internal/graph"
)

var statisticsRules = map[string]func(*builder) value{
	"GroupNorm":    func(b *builder) value { return b.groupNorm(b.Int(1, 0), b.positive(0, 1, "group"), b.Float(2, 0.001)) },
	"InstanceNorm": instanceNorm,
	"LayerNorm":    layerNorm,
	"LRN":          lrn,
	"Normalize":    normalize,
	"Reduction":    reduction,
	"Softmax": func(b *builder) value {
		return b.add(graph.Softmax{Axis: b.axis(b.Int(0, 0), len(b.ranked(0).Shape))}, b.in(0))
	},
}

func (b *builder) groupNorm(channels, groups int, epsilon float32) value {
	if channels != open && (channels < 1 || channels%groups != 0) {
		b.fail("its %d channels do not make %d groups", channels, groups)
	}
	affine := graph.Affine{Channels: channels, Scale: b.weights(0), Shift: b.weights(1)}
	return b.add(graph.GroupNorm{Affine: affine, Groups: groups, Epsilon: epsilon}, b.in(0))
}

func instanceNorm(b *builder) value {
	assume(b.in(0), graph.OpenShape(3))
	x := b.in(0)
	if len(x.Shape) < 3 {
		b.fail("its input is %s, and it takes images", x.Shape)
	}
	channels := x.Shape[0]
	if b.Int(2, 1) != 0 {
		channels = b.positive(0, 0, "channels")
	}
	return b.groupNorm(channels, channels, b.Float(1, 0.001))
}

func layerNorm(b *builder) value {
	x, size := b.ranked(0), b.Int(0, 0)
	if !x.Shape[min(1, len(x.Shape)-1):].Known() {
		return x
	}
	// It takes the fewest last axes that hold affine_size elements, but never the first of several.
	axis := len(x.Shape) - 1
	for axis > 1 && x.Shape[axis:].Len() != size {
		axis--
	}
	if b.Int(2, 1) != 0 && x.Shape[axis:].Len() != size {
		b.fail("its weights are for %d elements, but its input is %s", size, x.Shape)
	}
	return b.add(graph.LayerNorm{Axis: axis, Epsilon: b.Float(1, 0.001), Scale: b.weights(0), Shift: b.weights(1)}, x)
}

func lrn(b *builder) value {
	x, size, alpha, beta, bias := b.image(0), b.positive(1, 5, "local_size"), b.Float(2, 1), b.Float(3, 0.75), b.Float(4, 1)
	var y value
	if choose(b, 0, 0, "region_type", false, true) {
		span := graph.Span{Size: size, Stride: 1, Before: size / 2, After: (size - 1) / 2}
		means := b.add(graph.Pool{H: span, W: span, CountPadding: true}, b.power(x, 2))
		y = b.binary(kernel.OpMul, x, b.power(b.line(means, alpha, bias), -beta))
	} else {
		// An even size takes one more channel, and still divides by the size.
		odd := size | 1
		y = b.add(graph.LRN{CrossMapNorm: nn.CrossMapNorm{Size: odd, Alpha: float64(alpha) * float64(odd) / float64(size), Beta: float64(beta), K: float64(bias)}}, x)
	}
	return b.reshape(y, b.in(0).Shape...)
}

func normalize(b *builder) value {
	x, epsilon := b.ranked(0), b.Float(2, 0.0001)
	x = b.widen(x, max(len(x.Shape), 3))
	sum := graph.Reduce{Op: kernel.OpAdd, From: 1, To: 1}
	if b.Int(4, 1) != 0 {
		sum.From = 0
	}
	if b.flag(0) {
		sum.To = len(x.Shape)
	}
	if sum.From == sum.To {
		return b.in(0)
	}
	norm := b.add(sum, b.power(x, 2))
	switch choose(b, 9, 0, "eps_mode", "Caffe", "PyTorch", "TensorFlow") {
	case "Caffe":
		norm = b.apply(graph.Sqrt, b.line(norm, 1, epsilon))
	case "PyTorch":
		norm = b.clip(b.apply(graph.Sqrt, norm), epsilon, graph.Infinity)
	default:
		norm = b.apply(graph.Sqrt, b.clip(norm, epsilon, graph.Infinity))
	}
	y := b.binary(kernel.OpDiv, x, norm)
	if b.flag(1) {
		y = b.line(y, first(b.weights(0)), 0)
	} else {
		y = b.add(graph.Affine{Channels: b.Int(3, 0), Scale: b.weights(0)}, y)
	}
	return b.reshape(y, b.in(0).Shape...)
}

func reduction(b *builder) value {
	x := b.ranked(0)
	chosen := slices.Repeat([]bool{b.Int(1, 1) != 0}, len(x.Shape))
	for _, axis := range b.Ints(3) {
		if !chosen[0] || slices.Contains(chosen, false) {
			chosen[b.axis(axis, len(chosen))] = true
		}
	}
	if len(chosen) == 1 {
		chosen[0] = true
	}
	operation := choose(b, 0, 0, "operation", "sum", "asum", "sumsq", "mean", "max", "min", "prod", "asum", "l2", "logsum", "logsumexp")
	op := graph.Reduce{Op: kernel.OpAdd, Mean: operation == "mean"}
	switch operation {
	case "asum":
		x = b.apply(graph.Abs, x)
	case "sumsq", "l2":
		x = b.power(x, 2)
	case "logsumexp":
		x = b.apply(graph.Exp, x)
	case "max":
		op.Op = kernel.OpMax
	case "min":
		op.Op = kernel.OpMin
	case "prod":
		op.Op = kernel.OpMul
	}
	var sizes shape
	for axis, reduced := range chosen {
		if !reduced {
			op.From, sizes = axis+1, append(sizes, x.Shape[axis])
		} else if op.To = axis + 1; op.To == len(chosen) || !chosen[op.To] {
			x = b.add(op, x)
		}
	}
	switch operation {
	case "l2":
		x = b.apply(graph.Sqrt, x)
	case "logsum", "logsumexp":
		x = b.apply(graph.Log, x)
	}
	if x = b.line(x, b.Float(2, 1), 0); b.flag(4) {
		return x
	}
	if sizes == nil {
		sizes = ones(1)
	}
	return b.reshape(x, sizes...)
}
