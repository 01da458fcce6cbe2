package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/param/internal/graph"
)

// operation adds the operators of a value, and returns its name.
func (w *writer) operation(v *graph.Value) string {
	if op, ok := v.Op.(graph.Const); ok {
		return w.floats("data", op.Data, prefixed(1, op.Shape)...)
	}
	x, in := w.names[v.Inputs[0]], v.Inputs[0].Shape
	switch op := v.Op.(type) {
	case graph.Unary:
		return w.unary(op, x)
	case graph.Binary:
		return w.binary(op.Op, x, w.names[v.Inputs[1]])
	case graph.Affine:
		return w.affine(op, x, in)
	case graph.PReLU:
		return w.call("PRelu", x, w.perChannel("slope", op.Slopes, in))
	case graph.Conv:
		return w.unary(op.Then, w.convolution(op, x))
	case graph.Linear:
		return w.linear(op, x, in)
	case graph.MatMul:
		y := w.names[v.Inputs[1]]
		if n := len(in); op.TransposeB {
			y = w.node("Transpose", []string{y}, intsAttr("perm", append(axes(0, n-1), n, n-1)...))
		}
		return w.call("MatMul", x, y)
	case graph.Pool:
		return w.pool(op, x)
	case graph.Resize:
		return w.resize(op, v, x)
	case graph.Reduce:
		return w.reduce(op, x, in)
	case graph.Softmax:
		return w.node("Softmax", []string{x}, intAttr("axis", op.Axis+1))
	case graph.GroupNorm:
		return w.groupNorm(op, x, in)
	case graph.LayerNorm:
		run := in[op.Axis:]
		return w.node("LayerNormalization", []string{x, w.filled("weight", op.Scale, 1, run...), w.filled("bias", op.Shift, 0, run...)},
			intAttr("axis", op.Axis+1), floatAttr("epsilon", op.Epsilon))
	case graph.LRN:
		return w.node("LRN", []string{x}, intAttr("size", op.Size),
			floatAttr("alpha", float32(op.Alpha)), floatAttr("beta", float32(op.Beta)), floatAttr("bias", float32(op.K)))
	case graph.Reshape:
		return w.reshape(x, v.Shape...)
	case graph.Transpose:
		order := prefixed(-1, op.Order)
		for i := range order {
			order[i]++
		}
		return w.node("Transpose", []string{x}, intsAttr("perm", order...))
	case graph.Tile:
		return w.call("Tile", x, w.ints(prefixed(1, op.Repeats)...))
	case graph.Slice:
		return w.call("Slice", x, w.ints(op.First), w.ints(op.First+op.Len), w.ints(op.Axis+1))
	case graph.Pad:
		return w.node("Pad", []string{x, w.ints(slices.Concat(prefixed(0, op.Before), prefixed(0, op.After))...), w.scalar(op.Value)},
			textAttr("mode", string(op.Mode)))
	case graph.Concat:
		parts := make([]string, len(v.Inputs))
		for i, part := range v.Inputs {
			if parts[i] = w.names[part]; w.batched[v] {
				parts[i] = w.wholeBatch(part)
			}
		}
		return w.node("Concat", parts, intAttr("axis", op.Axis+1))
	}
	w.err = fmt.Errorf("ONNX has no counterpart of %T", v.Op)
	return ""
}

func prefixed(batch int, rest []int) []int { return slices.Concat([]int{batch}, rest) }

// axes lists the numbers from one up to another.
func axes(from, to int) (list []int) {
	for axis := from; axis < to; axis++ {
		list = append(list, axis)
	}
	return list
}

// reshape keeps the batch, for which 0 stands.
func (w *writer) reshape(x string, sample ...int) string {
	return w.call("Reshape", x, w.ints(prefixed(0, sample)...))
}

// filled is floats for weights that may be nil, and then all have one value.
func (w *writer) filled(role string, data []float32, fallback float32, sizes ...int) string {
	if n := graph.Product(sizes...); data == nil {
		if w.err = cmp.Or(w.err, w.env.Allow(n, 4)); w.err == nil {
			data = slices.Repeat([]float32{fallback}, n)
		}
	}
	return w.floats(role, data, sizes...)
}

func (w *writer) perChannel(role string, data []float32, in graph.Shape) string {
	return w.floats(role, data, prefixed(len(data), slices.Repeat([]int{1}, len(in)-1))...)
}

func (w *writer) affine(op graph.Affine, x string, in graph.Shape) string {
	if op.Scale != nil {
		x = w.call("Mul", x, w.perChannel("scale", op.Scale, in))
	}
	if op.Shift != nil {
		x = w.call("Add", x, w.perChannel("shift", op.Shift, in))
	}
	return x
}

func (w *writer) unary(op graph.Unary, x string) string {
	hardSigmoid := func() string {
		return w.node("HardSigmoid", []string{x}, floatAttr("alpha", op.A), floatAttr("beta", op.B))
	}
	switch op.Func {
	case "":
		return x
	case graph.Clip:
		if op.A == 0 && op.B == graph.Infinity {
			return w.call("Relu", x)
		}
		return w.call("Clip", x, w.scalar(op.A), w.scalar(op.B))
	case graph.LeakyReLU, graph.ELU:
		return w.node(string(op.Func), []string{x}, floatAttr("alpha", op.A))
	case graph.HardSigmoid:
		return hardSigmoid()
	case graph.HardSwish:
		return w.call("Mul", x, hardSigmoid())
	case graph.Swish:
		return w.call("Mul", x, w.call("Sigmoid", x))
	case graph.Power:
		return w.call("Pow", x, w.scalar(op.A))
	case graph.Step:
		return w.node("Cast", []string{w.call("Greater", x, w.scalar(op.A))}, intAttr("to", typeFloat))
	case graph.Line:
		if op.A != 1 {
			x = w.call("Mul", x, w.scalar(op.A))
		}
		if op.B != 0 {
			x = w.call("Add", x, w.scalar(op.B))
		}
		return x
	case graph.Quantize:
		if op.A == graph.Infinity { // The layer then multiplies its sums by 0.
			op.A = 0
		}
		// Round would take halves to the even neighbour. Adding the float just below a half takes them away from zero.
		x = w.call("Clip", w.call("Mul", x, w.scalar(op.A)), w.scalar(-127), w.scalar(127))
		return w.call("Mul", w.call("Sign", x), w.call("Floor", w.call("Add", w.call("Abs", x), w.scalar(0x1.fffffep-2))))
	}
	return w.call(string(op.Func), x)
}

var arithmetic = map[kernel.Op]string{
	kernel.OpAdd: "Add", kernel.OpSub: "Sub", kernel.OpMul: "Mul", kernel.OpDiv: "Div", kernel.OpMax: "Max", kernel.OpMin: "Min", kernel.OpPow: "Pow",
}

func (w *writer) binary(op kernel.Op, x, y string) string {
	switch op {
	case kernel.OpFmod:
		return w.node("Mod", []string{x, y}, intAttr("fmod", 1))
	case kernel.OpAtan2:
		w.err = errors.New("ONNX has no counterpart of atan2")
	}
	return w.call(arithmetic[op], x, y)
}

func (w *writer) convolution(op graph.Conv, x string) string {
	pads := op.Pads()
	opType, sizes, attributes := "Conv", []int{op.Out, op.In / op.Groups, op.H.Size, op.W.Size}, []attribute{
		intsAttr("kernel_shape", op.H.Size, op.W.Size), intsAttr("strides", op.H.Stride, op.W.Stride),
		intsAttr("dilations", op.H.Dilation, op.W.Dilation), intsAttr("pads", pads[:]...), intAttr("group", op.Groups),
	}
	if op.Transposed {
		opType, sizes[0], sizes[1] = "ConvTranspose", op.In, op.Out/op.Groups
		attributes = append(attributes, intsAttr("output_padding", op.ExtraH, op.ExtraW))
	}
	inputs := []string{x, w.floats("weight", op.Weight, sizes...)}
	if op.Bias != nil {
		inputs = append(inputs, w.floats("bias", op.Bias, op.Out))
	}
	y := w.node(opType, inputs, attributes...)
	if op.Exact { // This keeps a runtime from folding the scales that follow into the weights.
		return w.call("Round", y)
	}
	return y
}

func (w *writer) linear(op graph.Linear, x string, in graph.Shape) string {
	weight, bias := w.floats("weight", op.Weight, op.Out, op.In), w.filled("bias", op.Bias, 0, op.Out)
	if len(in) == 1 {
		return w.node("Gemm", []string{x, weight, bias}, intAttr("transB", 1))
	}
	return w.call("Add", w.call("MatMul", x, w.call("Transpose", weight)), bias)
}

func (w *writer) pool(op graph.Pool, x string) string {
	attributes := []attribute{
		intsAttr("kernel_shape", op.H.Size, op.W.Size), intsAttr("strides", op.H.Stride, op.W.Stride),
		intsAttr("pads", op.H.Before, op.W.Before, op.H.After, op.W.After),
	}
	if op.Max {
		return w.node("MaxPool", []string{x}, attributes...)
	}
	if op.CountPadding {
		attributes = append(attributes, intAttr("count_include_pad", 1))
	}
	return w.node("AveragePool", []string{x}, attributes...)
}

func (w *writer) resize(op graph.Resize, v *graph.Value, x string) string {
	in, mode := v.Inputs[0].Shape, textAttr("mode", string(op.Filter))
	place := func(how string) attribute { return textAttr("coordinate_transformation_mode", how) }
	if op.Filter != graph.Nearest {
		sizes, how := "", "half_pixel"
		if w.batched[v] {
			sizes = w.batchOf(v.Shape)
		} else {
			sizes = w.ints(prefixed(1, v.Shape)...)
		}
		if op.Corners {
			how = "align_corners"
		}
		return w.node("Resize", []string{x, "", "", sizes}, mode, place(how))
	}
	// Resize rounds places in its own way, so it serves only where each element is simply repeated.
	var indices [2][]int
	factors, repeats := []float32{1, 1, float32(op.H / in[1]), float32(op.W / in[2])}, true
	for axis := range indices {
		taps, err := op.Taps(w.env, axis, in[1+axis])
		w.err = cmp.Or(w.err, err)
		for i, tap := range taps {
			indices[axis] = append(indices[axis], tap.Index)
			repeats = repeats && len(taps)%in[1+axis] == 0 && tap.Index == i/(len(taps)/in[1+axis])
		}
	}
	if repeats {
		return w.node("Resize", []string{x, "", w.floats("scales", factors, 4)}, mode, place("asymmetric"), textAttr("nearest_mode", "floor"))
	}
	for axis, list := range indices {
		x = w.node("Gather", []string{x, w.ints(list...)}, intAttr("axis", 2+axis))
	}
	return x
}

func (w *writer) reduce(op graph.Reduce, x string, in graph.Shape) string {
	over := axes(op.From+1, op.To+1)
	switch {
	case op.Mean && len(in) == 3 && op.From == 1 && op.To == 3:
		return w.call("GlobalAveragePool", x)
	case op.Mean:
		return w.node("ReduceMean", []string{x}, intsAttr("axes", over...))
	case op.Op == kernel.OpAdd:
		return w.call("ReduceSum", x, w.ints(over...))
	}
	opType := map[kernel.Op]string{kernel.OpMul: "ReduceProd", kernel.OpMax: "ReduceMax", kernel.OpMin: "ReduceMin"}[op.Op]
	return w.node(opType, []string{x}, intsAttr("axes", over...))
}

// groupNorm normalizes instances, of which each is a group, as ONNX has had nothing else until lately.
func (w *writer) groupNorm(op graph.GroupNorm, x string, in graph.Shape) string {
	instances := func(x string, scale, shift []float32) string {
		return w.node("InstanceNormalization", []string{x, w.filled("weight", scale, 1, op.Groups), w.filled("bias", shift, 0, op.Groups)},
			floatAttr("epsilon", op.Epsilon))
	}
	if op.Groups == op.Channels && len(in) > 1 {
		return instances(x, op.Scale, op.Shift)
	}
	return w.affine(op.Affine, w.reshape(instances(w.reshape(x, op.Groups, in.Len()/op.Groups), nil, nil), in...), in)
}
