package lower

import (
	"slices"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/param/internal/graph"
)

// maxRank is the most axes that a blob has.
const maxRank = 4

var layoutRules = map[string]func(*builder) value{
	"Concat":         concat,
	"Crop":           crop,
	"ExpandDims":     expandDims,
	"Flatten":        func(b *builder) value { return b.reshape(b.in(0), b.in(0).Shape.Len()) },
	"MemoryData":     memoryData,
	"Padding":        padding,
	"Permute":        permute,
	"PixelShuffle":   pixelShuffle,
	"Reorg":          reorg,
	"Reshape":        reshape,
	"ShuffleChannel": shuffleChannel,
	"Squeeze":        squeeze,
	"Tile":           tile,
}

// An axisName is one of the letters c, d, h and w, by which ncnn's parameters go.
type axisName = byte

// axisNames returns those of a rank, in order.
func axisNames(rank int) []axisName {
	return []axisName([...]string{"", "w", "hw", "chw", "cdhw"}[rank])
}

// sizeOf returns the size of an axis, which is 1 if the shape lacks it.
func sizeOf(s shape, name axisName) int {
	if s == nil {
		return open
	}
	if axis := slices.Index(axisNames(len(s)), name); axis >= 0 {
		return s[axis]
	}
	return 1
}

// extentIDs are those of the sizes of an Input, a MemoryData or a Reshape.
var extentIDs = map[axisName]int{'w': 0, 'h': 1, 'c': 2, 'd': 11}

// extent returns the sizes under [extentIDs], as far as they are given.
func extent(p Params, given func(size int) bool) (sizes shape) {
	rank := 0
	for rank < maxRank && given(p.Int(extentIDs["whcd"[rank]], unset)) {
		rank++
	}
	for _, name := range axisNames(rank) {
		sizes = append(sizes, p.Int(extentIDs[name], 0))
	}
	return sizes
}

// InputShape returns what the parameters of an Input layer say.
func InputShape(p Params) graph.Shape {
	rank := 0
	for i, name := range []axisName("whcd") {
		if p.Int(extentIDs[name], 0) > 0 {
			rank = i + 1
		}
	}
	var sizes shape
	for _, name := range axisNames(rank) {
		size := p.Int(extentIDs[name], 0)
		if size <= 0 {
			size = open
		}
		sizes = append(sizes, size)
	}
	if !sizes.Valid() {
		return nil
	}
	return sizes
}

func memoryData(b *builder) value {
	sizes := extent(b, func(size int) bool { return size != 0 && size != unset })
	if sizes == nil {
		return b.constant([]float32{0}, 1)
	}
	if count := InputShape(b).KnownLen(); sizes.Valid() && count != sizes.Len() {
		b.fail("its sizes have a gap, so it holds %d elements in a shape of %s", count, sizes)
	}
	return b.constant(b.weights(0), sizes...)
}

func split(b *builder) []value { return slices.Repeat([]value{b.in(0)}, b.Outputs) }

func noop(b *builder) (outputs []value) {
	for i := range b.Outputs {
		outputs = append(outputs, b.in(i))
	}
	return outputs
}

func concat(b *builder) value {
	rank := 0
	for _, in := range b.inputs {
		rank = max(rank, len(in.Shape))
	}
	if rank == 0 {
		b.check(errUnknown)
	}
	parts := make([]value, len(b.inputs))
	for i := range parts {
		parts[i] = b.in(i)
		assume(parts[i], graph.OpenShape(rank))
	}
	return b.add(graph.Concat{Axis: b.axis(b.Int(0, 0), rank)}, parts...)
}

func slice(b *builder) (outputs []value) {
	x, sizes, ends := b.ranked(0), b.Ints(0), b.Ints(2)
	if len(ends) == 0 && len(sizes) < b.Outputs || len(ends) > 0 && len(ends) < b.Outputs-1 {
		b.fail("it has too few slices or indices for %d outputs", b.Outputs)
	}
	axis, first := b.axis(b.Int(1, 0), len(x.Shape)), 0
	for i := range b.Outputs {
		n := minus(x.Shape[axis], first)
		switch {
		case len(ends) > 0 && i < b.Outputs-1:
			n = minus(fromEnd(ends[i], x.Shape[axis]), first)
		case len(ends) > 0:
		case sizes[i] != unset:
			n = sizes[i]
		case n != open:
			n /= b.Outputs - i
		}
		outputs, first = append(outputs, b.slice(x, axis, first, n)), graph.Sum(first, n)
	}
	return outputs
}

// fromEnd returns an index that counts back from size if it is negative.
func fromEnd(index, size int) int {
	if index < 0 && index != open {
		return graph.Sum(size, index)
	}
	return index
}

func crop(b *builder) value {
	starts, ends, axes := b.Ints(9), b.Ints(10), b.Ints(11)
	if b.Text(19) != "" && b.Text(20) != "" {
		starts, ends, axes = b.evaluate(19), b.evaluate(20), b.evaluate(21)
	}
	if len(starts) > 0 && len(ends) > 0 {
		return b.cropRanges(starts, ends, axes)
	}
	if len(b.inputs) > 1 && b.Int(0, 0) == unset {
		b.unsupported("a Crop whose region is in a blob")
	}
	x := b.ranked(0)
	for axis, name := range axisNames(len(x.Shape)) {
		ids := map[axisName][3]int{'w': {0, 3, 6}, 'h': {1, 4, 7}, 'c': {2, 5, 8}, 'd': {13, 14, 15}}[name]
		first, most, margin := b.Int(ids[0], 0), b.Int(ids[1], 0), b.Int(ids[2], 0)
		// An open size stays open here, since it is less than any other.
		n := graph.Sum(x.Shape[axis], -first, -margin)
		switch {
		case len(b.inputs) > 1:
			if like := b.in(1).Shape; name != 'c' || like == nil || len(like) == len(x.Shape) {
				n = sizeOf(like, name)
			}
		case most != unset:
			n = min(n, most)
		}
		x = b.slice(x, axis, first, n)
	}
	return x
}

func (b *builder) cropRanges(starts, ends, axes []int) value {
	x := b.ranked(0)
	if len(axes) == 0 {
		axes = []int{0, 1, 2, 3}[:len(x.Shape)]
	}
	if slices.Contains(axes, open) {
		b.check(errUnknown)
	}
	if min(len(starts), len(ends)) < len(axes) {
		b.fail("it has too few starts or ends for %d axes", len(axes))
	}
	for i, axis := range axes {
		axis = b.axis(axis, len(x.Shape))
		size, first := x.Shape[axis], 0
		if starts[i] != unset {
			first = fromEnd(starts[i], size)
		}
		end := size
		if ends[i] != unset && ends[i] != 0 {
			end = min(size, fromEnd(ends[i], size))
		}
		x = b.slice(x, axis, first, minus(end, first))
	}
	return x
}

func reshape(b *builder) value {
	const noBatch = 233
	if b.Int(12, noBatch) != noBatch || b.Int(13, noBatch) != noBatch {
		b.unsupported("a Reshape with a batch axis")
	}
	x, sizes := b.in(0), extent(b, func(size int) bool { return size != unset })
	if b.Text(6) != "" {
		sizes = b.evaluate(6)
		slices.Reverse(sizes)
	}
	if len(sizes) == 0 || len(sizes) > maxRank {
		b.fail("it gives %d sizes, where a blob has 1 to %d", len(sizes), maxRank)
	}
	for axis, name := range axisNames(len(sizes)) {
		if sizes[axis] == 0 {
			sizes[axis] = sizeOf(x.Shape, name)
		}
	}
	if free := slices.Index(sizes, -1); free >= 0 {
		switch rest := sizes.With(free, 1); {
		case !rest.Valid():
			b.fail("its sizes are %s, of which only one may be -1", sizes)
		case rest.Known():
			sizes[free] = b.over(x.Shape.Len(), rest.Len(), x)
		default:
			sizes[free] = open
		}
	}
	return b.reshape(x, sizes...)
}

func squeeze(b *builder) value {
	x, axes := b.ranked(0), b.Ints(3)
	var sizes shape
	for axis, name := range axisNames(len(x.Shape)) {
		chosen := slices.Contains(axes, axis) || slices.Contains(axes, axis-len(x.Shape)) || len(axes) == 0 && b.flag(extentIDs[name])
		if chosen && x.Shape[axis] == open {
			b.check(errUnknown)
		}
		if !chosen || x.Shape[axis] > 1 {
			sizes = append(sizes, x.Shape[axis])
		}
	}
	if sizes == nil {
		sizes = ones(1)
	}
	return b.reshape(x, sizes...)
}

func expandDims(b *builder) value {
	x, axes := b.ranked(0), b.Ints(3)
	if len(axes) == 0 && (b.flag(0) || b.flag(1) || b.flag(2) || b.flag(11)) {
		b.unsupported("an ExpandDims without axes, which ncnn no longer reads")
	}
	rank := len(x.Shape) + len(axes)
	if rank > maxRank {
		b.fail("its result would have %d axes", rank)
	}
	for i := range axes {
		axes[i] = b.axis(axes[i], rank)
	}
	if slices.Sort(axes); len(slices.Compact(slices.Clone(axes))) < len(axes) {
		b.fail("it names an axis twice")
	}
	sizes := slices.Clone(x.Shape)
	for _, axis := range axes {
		sizes = slices.Insert(sizes, axis, 1)
	}
	return b.reshape(x, sizes...)
}

// permute takes order_type as the place of an order of the axes among all of them, sorted as words.
func permute(b *builder) value {
	x, number := b.ranked(0), b.Int(0, 0)
	rest, orders := []int{0, 1, 2, 3}[:len(x.Shape)], [...]int{1, 1, 2, 6, 24}
	if len(rest) == 1 {
		return x
	}
	if number < 0 || number >= orders[len(rest)] {
		b.fail("its input is %s, which has no order_type %d", x.Shape, number)
	}
	var order []int
	for len(rest) > 0 {
		i := number / orders[len(rest)-1]
		number %= orders[len(rest)-1]
		order = append(order, rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
	return b.transpose(x, order...)
}

func tile(b *builder) value {
	x, repeats := b.ranked(0), b.Ints(2)
	if len(repeats) == 0 {
		repeats = ones(len(x.Shape)).With(b.axis(b.Int(0, 0), len(x.Shape)), b.Int(1, 1))
	}
	if len(repeats) > maxRank || slices.Min(repeats) < 1 {
		b.fail("it cannot repeat a blob %s times", shape(repeats))
	}
	if len(x.Shape) == 3 && len(repeats) == maxRank { // The new axis is d, where NumPy's would be the first.
		x = b.reshape(x, x.Shape[0], 1, x.Shape[1], x.Shape[2])
	}
	rank := max(len(x.Shape), len(repeats))
	return b.add(graph.Tile{Repeats: slices.Concat(ones(rank-len(repeats)), repeats)}, b.widen(x, rank))
}

func shuffleChannel(b *builder) value {
	x, groups := b.image(0), b.positive(0, 1, "group")
	each := b.over(x.Shape[0], groups, x)
	if b.flag(1) {
		groups, each = each, groups
	}
	return b.reshape(b.transpose(b.reshape(x, groups, each, graph.Product(x.Shape[1:]...)), 1, 0, 2), x.Shape...)
}

func pixelShuffle(b *builder) value {
	x, n := b.image(0), b.positive(0, 1, "upscale_factor")
	c, h, w := b.over(x.Shape[0], n*n, x), x.Shape[1], x.Shape[2]
	if b.flag(1) {
		x = b.transpose(b.reshape(x, n, n, c, h, w), 2, 3, 0, 4, 1)
	} else {
		x = b.transpose(b.reshape(x, c, n, n, h, w), 0, 3, 1, 4, 2)
	}
	return b.reshape(x, c, graph.Product(h, n), graph.Product(w, n))
}

func reorg(b *builder) value {
	x, n := b.image(0), b.positive(0, 1, "stride")
	for axis := 1; axis <= 2; axis++ {
		if size := x.Shape[axis]; size != open {
			x = b.slice(x, axis, 0, size-size%n)
		}
	}
	c, h, w := x.Shape[0], b.over(x.Shape[1], n, x), b.over(x.Shape[2], n, x)
	order := []int{0, 2, 4, 1, 3}
	if b.flag(1) {
		order = []int{2, 4, 0, 1, 3}
	}
	return b.reshape(b.transpose(b.reshape(x, c, h, n, w, n), order...), graph.Product(c, n, n), h, w)
}

func (b *builder) pad(x value, op graph.Pad) value {
	if !slices.ContainsFunc(slices.Concat(op.Before, op.After), func(n int) bool { return n != 0 }) {
		return x
	}
	return b.add(op, x)
}

func padding(b *builder) value {
	x := b.ranked(0)
	rank := len(x.Shape)
	op := graph.Pad{
		Before: []int{0, b.Int(7, 0), b.Int(0, 0), b.Int(2, 0)}[maxRank-rank:],
		After:  []int{0, b.Int(8, 0), b.Int(1, 0), b.Int(3, 0)}[maxRank-rank:],
		Mode:   choose(b, 4, 0, "pad_type", graph.Constant, graph.Edge, graph.Reflect),
		Value:  b.Float(5, 0),
	}
	if min(slices.Min(op.Before), slices.Min(op.After)) < 0 {
		b.unsupported("a Padding of less than 0")
	}
	count := b.Int(6, 0)
	if count == 0 || op.Mode != graph.Constant || rank < 3 {
		return b.pad(x, op)
	}
	// Each channel has its own value, which goes wherever a padded image of zeros has ones.
	op.Value = 1
	border := b.add(graph.Affine{Channels: count, Scale: b.weights(0)}, b.pad(b.line(x, 0, 0), op))
	op.Value = 0
	return b.binary(kernel.OpAdd, b.pad(x, op), border)
}
