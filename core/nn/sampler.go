package nn

import (
	"math"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// GridSampler reads a batch of images at the points of a grid, by bilinear
// interpolation, with zeros around them. The grid is batch x height x width x 2,
// and holds x and y, which run from -1 to 1 across an image.
type GridSampler struct {
	// PlanesLast takes images as height x width x planes, and y before x.
	PlanesLast bool
}

// Forward writes the samples.
func (s GridSampler) Forward(env *work.Env, output, input, grid *tensor.Tensor) error {
	return byType(input, sampleGrid[float32], sampleGrid[float64])(env, s, output, input, grid)
}

// Backward writes the gradients with respect to input and to grid.
func (s GridSampler) Backward(env *work.Env, gradInput, gradGrid, input, grid, gradOutput *tensor.Tensor) error {
	return byType(input, sampleGridBack[float32], sampleGridBack[float64])(env, s, gradInput, gradGrid, input, grid, gradOutput)
}

// gridPlan is a sampler fitted to one input and grid.
type gridPlan[E float] struct {
	x, grid     []E
	in, out     images
	outputSizes []int
	xAt         int // the place of x in a point of the grid

	// The distances from a pixel to the next, and from one of its planes to the next.
	pixelStep, inStep, outStep int
}

func planGrid[E float](o *operands[E], s GridSampler, input, grid *tensor.Tensor) *gridPlan[E] {
	p := &gridPlan[E]{x: o.read("input", input), grid: o.read("the grid", grid)}
	if o.err == nil && (input.Dim() != 4 || grid.Dim() != 4 || grid.Size(0) != input.Size(0) || grid.Size(3) != 2) {
		o.failf("size mismatch: the images are %s and the grid %s, but a 4D batch and batch x height x width x 2 are expected",
			shapeOf(input), shapeOf(grid))
	}
	if o.err != nil {
		return p
	}
	p.in = images{batched: true, count: input.Size(0), planes: input.Size(1), h: input.Size(2), w: input.Size(3)}
	if s.PlanesLast {
		p.in = p.in.with(input.Size(3), input.Size(1), input.Size(2))
	}
	p.out = p.in.with(p.in.planes, grid.Size(1), grid.Size(2))
	p.outputSizes, p.pixelStep, p.inStep, p.outStep = p.out.sizes(), 1, p.in.area(), p.out.area()
	if s.PlanesLast {
		p.outputSizes = []int{p.out.count, p.out.h, p.out.w, p.out.planes}
		p.xAt, p.pixelStep, p.inStep, p.outStep = 1, p.in.planes, 1, 1
	}
	return p
}

// corner is one of the pixels around a point: where its first plane is, its share
// of the sample, and the slopes of that share along the grid's x and y.
type corner[E float] struct {
	at            int
	share, dx, dy E
}

// eachCorner visits the images in parallel, and in each the pixels around every
// point that lie inside it. out is the offset of the point's first plane.
func (p *gridPlan[E]) eachCorner(o *operands[E], body func(point, out int, c corner[E])) {
	halfW, halfH := E(p.in.w-1)/2, E(p.in.h-1)/2
	o.each(p.in.count, 4*p.out.sampleLen(), func(lo, hi int) {
		for point := lo * p.out.area(); point < hi*p.out.area(); point++ {
			x, y := (p.grid[2*point+p.xAt]+1)*halfW, (p.grid[2*point+1-p.xAt]+1)*halfH
			if near := x >= -1 && x < E(p.in.w) && y >= -1 && y < E(p.in.h); !near { // NaN is not near either
				continue
			}
			image, left, top := point/p.out.area(), math.Floor(float64(x)), math.Floor(float64(y))
			across, down := [2]E{1 - (x - E(left)), x - E(left)}, [2]E{1 - (y - E(top)), y - E(top)}
			for i := range 4 {
				col, row := int(left)+i%2, int(top)+i/2
				if col < 0 || col >= p.in.w || row < 0 || row >= p.in.h {
					continue
				}
				body(point, image*p.out.sampleLen()+point%p.out.area()*p.pixelStep, corner[E]{
					at: image*p.in.sampleLen() + (row*p.in.w+col)*p.pixelStep, share: across[i%2] * down[i/2],
					dx: E(i%2*2-1) * down[i/2] * halfW, dy: E(i/2*2-1) * across[i%2] * halfH,
				})
			}
		}
	})
}

func sampleGrid[E float](env *work.Env, s GridSampler, output, input, grid *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planGrid(o, s, input, grid)
	y := o.write("output", output, p.outputSizes...)
	clear(y)
	p.eachCorner(o, func(_, out int, c corner[E]) {
		for plane := range p.in.planes {
			y[out+plane*p.outStep] += c.share * p.x[c.at+plane*p.inStep]
		}
	})
	return o.finish()
}

func sampleGridBack[E float](env *work.Env, s GridSampler, gradInput, gradGrid, input, grid, gradOutput *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planGrid(o, s, input, grid)
	dy := o.readShaped("gradOutput", gradOutput, p.outputSizes...)
	dx, dGrid := o.writeLike("gradInput", gradInput, input), o.writeLike("the gradient of the grid", gradGrid, grid)
	clear(dx)
	clear(dGrid)
	p.eachCorner(o, func(point, out int, c corner[E]) {
		var along E
		for plane := range p.in.planes {
			g, at := dy[out+plane*p.outStep], c.at+plane*p.inStep
			dx[at] += c.share * g
			along += g * p.x[at]
		}
		dGrid[2*point+p.xAt] += along * c.dx
		dGrid[2*point+1-p.xAt] += along * c.dy
	})
	return o.finish()
}
