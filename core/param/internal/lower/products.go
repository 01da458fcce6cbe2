package lower

import (
	"math"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/param/internal/graph"
)

var productRules = map[string]func(*builder) value{
	"Einsum":             einsum,
	"Gemm":               gemm,
	"InnerProduct":       innerProduct,
	"MatMul":             matMul,
	"MultiHeadAttention": attention,
}

func innerProduct(b *builder) value {
	x, op := b.in(0), graph.Linear{Out: b.positive(0, 0, "num_output"), Weight: b.weights(0)}
	if op.In = b.positive(2, 0, "weight_data_size") / op.Out; op.In*op.Out != b.Int(2, 0) {
		b.fail("its %d weights do not make %d rows", b.Int(2, 0), op.Out)
	}
	if b.flag(1) {
		op.Bias = b.weights(1)
	}
	// A matrix whose rows fit is a batch. Anything else is one vector.
	batch := len(x.Shape) == 2 && x.Shape[1] == op.In
	if width := b.inputs[0].width; width != 0 && op.In%width != 0 {
		b.fail("its weights are for %d inputs, but its input has rows of %d", op.In, width)
	}
	if !batch && (graph.Differ(x.Shape.Len(), op.In) || op.In%x.Shape.KnownLen() != 0) && (len(x.Shape) != 2 || x.Shape[1] != open) {
		b.fail("its weights are for %d inputs, but its input is %s", op.In, x.Shape)
	}
	if !batch && (x.Shape == nil || len(x.Shape) == 2 && !x.Shape.Known()) {
		b.width = op.Out
		return graph.Input(nil)
	}
	if !batch {
		x = b.reshape(x, op.In)
	}
	q := b.quantization(op.Out, b.flag(1))
	if q == nil {
		return b.activate(b.add(op, x))
	}
	op.Weight, op.Bias = q.weights(), nil
	sums := b.add(op, q.input(x))
	if batch {
		return b.transpose(q.output(b.transpose(sums, 1, 0)), 1, 0)
	}
	return q.output(sums)
}

func gemm(b *builder) value {
	if b.flag(18) || b.Int8 {
		b.unsupported("a quantized Gemm")
	}
	inputs, weights := 0, 0
	stored := func(sizes ...int) value {
		weights++
		return b.constant(b.weights(weights-1), sizes...)
	}
	operand := func(constant, transposed bool, rows, cols int) value {
		if constant && transposed {
			return stored(cols, rows)
		} else if constant {
			return stored(rows, cols)
		}
		x := b.in(inputs)
		inputs++
		switch assume(x, graph.OpenShape(2)); {
		case len(x.Shape) == 3 && !graph.Differ(x.Shape[1], 1):
			return b.reshape(x, x.Shape[0], x.Shape[2])
		case len(x.Shape) > 2:
			b.fail("its input is %s, and it takes matrices", x.Shape)
		}
		return b.widen(x, 2)
	}
	m, n, k := b.Int(7, 0), b.Int(8, 0), b.Int(9, 0)
	left, right := operand(b.Int(4, 0) == 1, b.flag(2), m, k), operand(b.Int(5, 0) == 1, b.flag(3), k, n)
	if b.flag(2) {
		left = b.transpose(left, 1, 0)
	}
	y := b.add(graph.MatMul{TransposeB: b.flag(3)}, left, right)
	var term value
	switch constant := b.Int(6, 0) == 1; {
	case constant && b.Int(10, 0) != -1:
		term = stored(choose(b, 10, 0, "constant_broadcast_type_C", shape{1, 1}, shape{m, 1}, shape{m, 1}, shape{m, n}, shape{1, n})...)
	case !constant && inputs < len(b.inputs):
		if term = b.ranked(inputs); len(term.Shape) > 2 {
			b.fail("its last input is %s, and it takes matrices", term.Shape)
		} else if len(term.Shape) == 1 && y.Shape[1] == open {
			term = b.reshape(term, open, open)
		} else if len(term.Shape) == 1 && graph.Differ(term.Shape[0], y.Shape[1]) {
			term = b.reshape(term, term.Shape[0], 1)
		}
	}
	if term != nil {
		y = b.binary(kernel.OpAdd, y, b.line(b.widen(term, 2), b.Float(1, 1), 0))
	}
	// Unlike BLAS, ncnn scales the whole sum by alpha.
	if y = b.line(y, b.Float(0, 1), 0); b.flag(14) {
		y = b.transpose(y, 1, 0)
	}
	if b.flag(11) {
		return b.reshape(y, y.Shape[0], 1, y.Shape[1])
	}
	return y
}

func matMul(b *builder) value {
	x, y, transposed := b.ranked(0), b.ranked(1), b.flag(0)
	rowless, columnless := len(x.Shape) == 1, len(y.Shape) == 1
	rank := max(len(x.Shape), len(y.Shape), 2)
	product := b.add(graph.MatMul{TransposeB: transposed || columnless}, b.widen(x, rank), b.widen(y, rank))
	sizes := slices.Clone(product.Shape)
	if rowless {
		sizes = slices.Delete(sizes, rank-2, rank-1)
	} else if columnless {
		sizes = sizes[:rank-1]
	}
	return b.reshape(product, sizes...)
}

func attention(b *builder) value {
	if b.flag(18) || b.Int8 {
		b.unsupported("a quantized MultiHeadAttention")
	}
	if b.flag(7) {
		b.unsupported("a MultiHeadAttention with kv_cache")
	}
	embed, heads, sources := b.positive(0, 0, "embed_dim"), b.positive(1, 1, "num_heads"), len(b.inputs)
	if embed%heads != 0 {
		b.fail("its embed_dim, %d, is not a multiple of its num_heads, %d", embed, heads)
	}
	if b.flag(5) {
		sources = max(sources-1, 1)
	}
	linear := func(i, in, out int, x value) value {
		return b.add(graph.Linear{In: in, Out: out, Weight: b.weights(2 * i), Bias: b.weights(2*i + 1)}, x)
	}
	// project gives heads x positions x features. The last input stands in for any that are left out.
	project := func(i, width int) value {
		x := b.in(min(i, sources-1))
		if assume(x, graph.OpenShape(2)); len(x.Shape) > 2 {
			b.fail("its input is %s, and it takes matrices", x.Shape)
		}
		x = linear(i, width, embed, b.widen(x, 2))
		return b.transpose(b.reshape(x, x.Shape[0], heads, embed/heads), 1, 0, 2)
	}
	width := b.Int(2, 0) / embed
	queries := b.line(project(0, width), b.Float(6, float32(1/math.Sqrt(float64(embed/heads)))), 0)
	scores := b.add(graph.MatMul{TransposeB: true}, queries, project(1, b.Int(3, embed)))
	if b.flag(5) {
		scores = b.binary(kernel.OpAdd, scores, b.image(sources))
	}
	mixed := b.transpose(b.add(graph.MatMul{}, b.add(graph.Softmax{Axis: 2}, scores), project(2, b.Int(4, embed))), 1, 0, 2)
	return linear(3, embed, width, b.reshape(mixed, mixed.Shape[0], embed))
}

// A term is an operand of an Einsum, with a letter for each axis.
type term struct {
	value
	letters string
}

func (t term) sizes(letters string) (sizes shape) {
	for _, letter := range []byte(letters) {
		sizes = append(sizes, t.Shape[strings.IndexByte(t.letters, letter)])
	}
	return sizes
}

// among returns the letters that are in a set, and the rest.
func among(letters, set string) (inside, outside string) {
	for _, letter := range strings.Split(letters, "") {
		if strings.Contains(set, letter) {
			inside += letter
		} else {
			outside += letter
		}
	}
	return inside, outside
}

// arrange puts the axes of a term in the order of some groups of its letters, and merges each group into one axis.
func (b *builder) arrange(t term, groups ...string) value {
	var order, sizes []int
	for _, group := range groups {
		for _, letter := range []byte(group) {
			order = append(order, strings.IndexByte(t.letters, letter))
		}
		sizes = append(sizes, graph.Product(t.sizes(group)...))
	}
	return b.reshape(b.transpose(t.value, order...), sizes...)
}

// keep sums a term over the letters that are not wanted.
func (b *builder) keep(t term, wanted string) term {
	kept, summed := among(t.letters, wanted)
	if summed == "" {
		return t
	}
	sums := b.add(graph.Reduce{Op: kernel.OpAdd, From: 1, To: 2}, b.arrange(t, kept, summed))
	return b.named(sums, kept, t.sizes(kept))
}

// named gives a value an axis for each letter, or one of size 1 if there is none.
func (b *builder) named(x value, letters string, sizes shape) term {
	if letters == "" {
		sizes = ones(1)
	}
	return term{b.reshape(x, sizes...), letters}
}

// einsum takes its operands in turn, each in a product of matrices with the result so far.
func einsum(b *builder) value {
	var text []byte
	for _, code := range b.Ints(0) {
		text = append(text, byte(code))
	}
	sides, wanted, ok := strings.Cut(string(text), "->")
	operands := strings.Split(sides, ",")
	malformed := func(letters string) bool {
		sorted := slices.Sorted(slices.Values([]byte(letters)))
		return len(letters) > maxRank || strings.Trim(letters, "ijklmnopqrstuvwx") != "" || len(slices.Compact(sorted)) < len(letters)
	}
	if !ok || len(operands) != len(b.inputs) || malformed(wanted) || slices.ContainsFunc(operands, malformed) {
		b.unsupported("this Einsum's equation")
	}
	var result term
	for i, letters := range operands {
		next, later := term{b.ranked(i), letters}, wanted+strings.Join(operands[i+1:], "")
		if len(letters) != len(next.Shape) {
			b.fail("its input is %s, where its equation has %s", next.Shape, letters)
		}
		if next = b.keep(next, later+result.letters); i == 0 {
			result = next
			continue
		}
		shared, rows := among(result.letters, next.letters)
		batch, inner := among(shared, later)
		_, cols := among(next.letters, shared)
		if _, ok := result.sizes(shared).Merge(next.sizes(shared)); !ok {
			b.fail("its inputs give %s the sizes %s and %s", shared, result.sizes(shared), next.sizes(shared))
		}
		product := b.add(graph.MatMul{TransposeB: true}, b.arrange(result, batch, rows, inner), b.arrange(next, batch, cols, inner))
		result = b.named(product, batch+rows+cols, slices.Concat(result.sizes(batch+rows), next.sizes(cols)))
	}
	if _, missing := among(wanted, result.letters); missing != "" {
		b.fail("no input has the index %s of its result", missing)
	}
	if wanted == "" {
		return result.value
	}
	return b.arrange(result, strings.Split(wanted, "")...)
}
