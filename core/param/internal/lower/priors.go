package lower

import (
	"math"

	"github.com/wicklua/wick/core/param/internal/graph"
)

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// A priorGrid puts the same boxes around each cell of a feature map. Each pair is across, then down.
type priorGrid struct {
	cells              [2]int
	first, step, whole [2]float32
	sizes              [][2]float32
}

// priorBox depends only on shapes, and so is a constant.
func priorBox(b *builder) value {
	least, most, ratios := b.Floats(0), b.Floats(1), b.Floats(2)
	g := priorGrid{cells: [2]int{sizeOf(b.in(0).Shape, 'w'), sizeOf(b.in(0).Shape, 'h')}}
	image := [2]int{b.Int(9, 0), b.Int(10, 0)}
	mxnet := len(b.inputs) == 1 && image == [2]int{unset, unset} && len(most) == 0
	if len(least) == 0 || len(most) > 0 && len(most) < len(least) || mxnet && len(ratios) == 0 {
		b.fail("it has %d min_sizes, %d max_sizes and %d aspect_ratios", len(least), len(most), len(ratios))
	}
	b.check(b.env.Allow(len(least)*(2+2*len(ratios)), 8))
	if mxnet {
		image, g.sizes = [2]int{1, 1}, mxnetSizes(least, ratios, float32(g.cells[1])/float32(g.cells[0]))
	} else {
		g.sizes = caffeSizes(least, most, ratios, b.Int(7, 1) != 0)
	}
	for i, name := range []axisName("wh") {
		if image[i] == unset {
			image[i] = sizeOf(b.in(1).Shape, name)
		}
		if g.whole[i], g.step[i] = float32(image[i]), b.Float(11+i, unset); g.step[i] == unset {
			if g.step[i] = g.whole[i] / float32(g.cells[i]); b.flag(14) && !mxnet {
				g.step[i] = float32(math.Ceil(float64(g.step[i])))
			}
		}
		if g.first[i] = b.Float(13, 0) * g.step[i]; b.flag(15) && !mxnet {
			g.first[i] = b.Float(13, 0) * (g.step[i] - 1)
		}
	}
	sizes := shape{2, graph.Product(4, g.cells[0], g.cells[1], len(g.sizes))}
	if mxnet {
		sizes = sizes[1:]
	}
	if b.Weights == nil || !sizes.Known() || !sizes.Valid() {
		return b.constant(nil, sizes...)
	}
	data := b.floats(sizes.Len())
	g.fill(data[:sizes.Last()], b.flag(8))
	variances := []float32{b.Float(3, 0.1), b.Float(4, 0.1), b.Float(5, 0.2), b.Float(6, 0.2)}
	for i := sizes.Last(); i < len(data); i += 4 {
		copy(data[i:], variances)
	}
	return b.constant(data, sizes...)
}

func caffeSizes(least, most, ratios []float32, flip bool) (sizes [][2]float32) {
	for i, side := range least {
		if sizes = append(sizes, [2]float32{side, side}); len(most) > 0 {
			sizes = append(sizes, [2]float32{sqrt(side * most[i]), sqrt(side * most[i])})
		}
		for _, ratio := range ratios {
			w, h := side*sqrt(ratio), side/sqrt(ratio)
			if sizes = append(sizes, [2]float32{w, h}); flip {
				sizes = append(sizes, [2]float32{h, w})
			}
		}
	}
	return sizes
}

func mxnetSizes(sides, ratios []float32, tallness float32) (sizes [][2]float32) {
	for _, side := range sides {
		sizes = append(sizes, [2]float32{side * tallness, side})
	}
	for _, ratio := range ratios[1:] {
		sizes = append(sizes, [2]float32{sides[0] * tallness * sqrt(ratio), sides[0] / sqrt(ratio)})
	}
	return sizes
}

// fill writes the left, top, right and bottom of each box, as parts of the whole image.
func (g priorGrid) fill(edges []float32, clip bool) {
	for i := range edges {
		axis, side, cell := i%2, float32(i&2-1), i/4/len(g.sizes)
		centre := g.first[axis] + float32([2]int{cell % g.cells[0], cell / g.cells[0]}[axis])*g.step[axis]
		if edges[i] = (centre + side*g.sizes[i/4%len(g.sizes)][axis]/2) / g.whole[axis]; clip {
			edges[i] = min(max(edges[i], 0), 1)
		}
	}
}
