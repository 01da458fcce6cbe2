package lower

import (
	"math"

	"github.com/wicklua/wick/core/param/internal/graph"
)

// A quantization is how a convolution or an InnerProduct computes in int8. The
// integers are held in floats, whose sums are exact up to 2^24.
type quantization struct {
	*builder
	channels int
	// weightScales has one number for each equal share of the channels.
	bias, weightScales      []float32
	inputScale, outputScale float32
}

// quantization returns that of a layer with so many outputs, or nil if it computes in floats.
func (b *builder) quantization(channels int, hasBias bool) *quantization {
	term := b.Int(8, 0)
	if term == 0 || b.Type == "ConvolutionDepthWise" && term != 1 && term != 2 && term != 101 && term != 102 {
		if b.Int8 {
			b.fail("its weights are int8, but it has no int8_scale_term")
		}
		return nil
	}
	q, next := &quantization{builder: b, channels: channels}, 1
	if hasBias {
		q.bias, next = b.weights(1), 2
	}
	q.weightScales, q.inputScale, q.outputScale = b.weights(next), first(b.weights(next+1)), first(b.weights(next+2))
	b.quantized = term > 100 && b.Type != "InnerProduct"
	return q
}

func (q *quantization) input(x value) value {
	if q.inputs[0].Quantized {
		return x
	}
	return q.add(graph.Unary{Func: graph.Quantize, A: q.inputScale}, x)
}

// weights returns them as integers, which ncnn makes as it loads any that are stored as floats.
func (q *quantization) weights() []float32 {
	stored := q.builder.weights(0)
	if q.Int8 || stored == nil {
		return stored
	}
	integers, share := q.floats(len(stored)), len(stored)/len(q.weightScales)
	for i, w := range stored {
		if scaled := float64(w * q.weightScales[i/share]); !math.IsNaN(scaled) {
			integers[i] = float32(min(max(math.Round(scaled), -127), 127))
		}
	}
	return integers
}

// output turns sums of integers, with their channels first, into the layer's result.
func (q *quantization) output(sums value) value {
	op := graph.Affine{Channels: q.channels, Shift: q.bias}
	if q.weightScales != nil {
		op.Scale = q.floats(q.channels)
		for c := range op.Scale {
			if scale := q.weightScales[c/(q.channels/len(q.weightScales))]; scale != 0 {
				op.Scale[c] = 1 / (q.inputScale * scale)
			}
		}
	}
	y := q.activate(q.add(op, sums))
	if q.quantized {
		return q.add(graph.Unary{Func: graph.Quantize, A: q.outputScale}, y)
	}
	return y
}
