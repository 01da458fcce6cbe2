package conv

import (
	"cmp"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/work"
)

// Where a kernel has few positions, as when it covers its whole image, the other
// methods leave lanes empty, or spend their time on rearranging the weight. These
// passes leave the weight as it lies, and copy the patch at each position to a row
// of a matrix instead. Positions count through all images.

func (s *Shape) positions() int { return s.Images * s.outArea() }

// patchCycles estimates what copying the patches costs, for each weight.
func (s *Shape) patchCycles() float64 {
	return float64(s.positions()) * (0.15 + 6/float64(s.W.Size)) / float64(s.Filters)
}

func forwardSuitsPatches[E float](s *Shape) bool {
	lanes, _ := loops.Lanes[E]()
	return s.positions() <= lanes/2 && s.patchCycles() < 0.3
}

func (s *Shape) accumulateSuitsPatches() bool { return s.patchCycles() < 0.6 }

// backwardSuitsPatches also counts the products with padding, of which the direct
// method has many if the output is much smaller than the input.
func backwardSuitsPatches[E float](s *Shape) bool {
	lanes, _ := loops.Lanes[E]()
	product, turning := 0.6/float64(lanes), 2.5
	if s.taps() == 1 {
		turning = 0.6
	}
	columns := float64(s.Images) * float64(pieces(s.H.In, s.H.Stride)*pieces(s.W.In, s.W.Stride))
	staging := 0.4 * float64(min(s.H.Stride, s.H.Size)*min(s.W.Stride, s.W.Size)) / float64(s.Planes*s.taps())
	return float64(s.positions())*product+1.3*s.patchCycles() < columns*(product*max(1, 1.6/float64(s.Planes))+staging)+turning
}

// patchwork is some positions of one group.
type patchwork[E float] struct {
	*Shape
	group, first int
	patches      loops.Matrix[E] // positions x taps of all planes
	responses    loops.Matrix[E] // positions x filters
}

// inPatches visits all positions, in order, as many at a time as the cache holds.
func inPatches[E float](env *work.Env, s *Shape, visit func(p *patchwork[E]) error) error {
	depth := s.Planes * s.taps()
	step := evenCut(s.positions(), max(4*secondCache/sizeOf[E]()/(depth+s.Filters), 96), 1)
	return withScratch(env, []int{step*depth + loops.Slack, step * s.Filters}, func(scratch [][]E) error {
		for p := (patchwork[E]{Shape: s}); p.group < s.Groups; p.group++ {
			for p.first = 0; p.first < s.positions(); p.first += step {
				n := min(step, s.positions()-p.first)
				p.patches, p.responses = loops.Dense(scratch[0], n, depth), loops.Dense(scratch[1], n, s.Filters)
				if err := cmp.Or(visit(&p), env.Err()); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (p *patchwork[E]) filters(weight []E) loops.Matrix[E] {
	return loops.Dense(weight[p.group*p.Filters*p.patches.Cols:], p.Filters, p.patches.Cols)
}

// eachPatch pairs each patch with the image under it. The box leaves out the padding.
func (p *patchwork[E]) eachPatch(x []E, visit func(patch, image loops.Planes[E], box loops.Box)) {
	for i := range p.patches.Rows {
		image, at := (p.first+i)/p.outArea(), (p.first+i)%p.outArea()
		top, left := at/p.W.Out*p.H.Stride-p.H.Pad, at%p.W.Out*p.W.Stride-p.W.Pad
		y0, y1 := within(top, p.H.Dilation, p.H.Size, p.H.In)
		x0, x1 := within(left, p.W.Dilation, p.W.Size, p.W.In)
		if y0 < y1 && x0 < x1 {
			corner := p.input(image, p.group*p.Planes) + (top+y0*p.H.Dilation)*p.W.In + left + x0*p.W.Dilation
			visit(planesOf(p.patches.Data[i*p.patches.Cols+y0*p.W.Size+x0:], p.taps(), p.W.Size),
				planesOf(x[corner:], p.inArea(), p.H.Dilation*p.W.In), loops.Box{Planes: p.Planes, Rows: y1 - y0, Cols: x1 - x0})
		}
	}
}

func (p *patchwork[E]) unfold(x []E) {
	clear(p.patches.Data[:p.patches.Rows*p.patches.Cols])
	p.eachPatch(x, func(patch, image loops.Planes[E], box loops.Box) { loops.Stage(patch, image, box, p.W.Dilation, 0) })
}

// fold is the transpose of unfold, and adds to dx.
func (p *patchwork[E]) fold(dx []E) {
	p.eachPatch(dx, func(patch, image loops.Planes[E], box loops.Box) { loops.Unstage(image, patch, box, p.W.Dilation) })
}

// eachImage pairs the responses at the n positions that are in one image with its output.
func (p *patchwork[E]) eachImage(y []E, visit func(responses, output []E, n int)) {
	for i := 0; i < p.responses.Rows; {
		image, at := (p.first+i)/p.outArea(), (p.first+i)%p.outArea()
		n := min(p.outArea()-at, p.responses.Rows-i)
		visit(p.responses.Data[i*p.Filters:], y[p.output(image, p.group*p.Filters)+at:], n)
		i += n
	}
}

func (p *patchwork[E]) readResponses(dy []E) {
	p.eachImage(dy, func(responses, output []E, n int) {
		loops.Turn(responses, p.Filters, output, p.outArea(), n, p.Filters)
	})
}

func forwardByPatches[E float](env *work.Env, s *Shape, y, x []E, b *Bank[E]) error {
	err := inPatches(env, s, func(p *patchwork[E]) error {
		p.unfold(x)
		err := loops.Gemm(env, 1, p.patches, p.filters(b.Weight).Transposed(), 0, p.responses)
		p.eachImage(y, func(responses, output []E, n int) {
			loops.Turn(output, s.outArea(), responses, s.Filters, s.Filters, n)
		})
		return err
	})
	b.finishInPlace(y, s.outArea())
	return err
}

func backwardByPatches[E float](env *work.Env, s *Shape, dx, dy []E, b *Bank[E]) error {
	clear(dx)
	err := inPatches(env, s, func(p *patchwork[E]) error {
		p.readResponses(dy)
		err := loops.Gemm(env, 1, p.responses, p.filters(b.Weight), 0, p.patches)
		p.fold(dx)
		return err
	})
	b.finishInPlace(dx, s.inArea())
	return err
}

func accumulateByPatches[E float](env *work.Env, s *Shape, dw, x, dy []E, scale E) error {
	return inPatches(env, s, func(p *patchwork[E]) error {
		p.unfold(x)
		p.readResponses(dy)
		return loops.Gemm(env, scale, p.responses.Transposed(), p.patches, 1, p.filters(dw))
	})
}

// finishInPlace adds the bias to planes of the given area, and rectifies them.
func (b *Bank[E]) finishInPlace(y []E, area int) {
	const longRun = 16 // from which a call of a kernel beats a plain loop
	for rest := y; len(rest) > 0; {
		for _, bias := range b.Bias {
			if area >= longRun {
				loops.Apply(loops.OpAddScalar, rest[:area], rest, nil, nil, bias, 0)
			} else {
				for i := range area {
					rest[i] += bias
				}
			}
			rest = rest[area:]
		}
	}
	if f := b.Rectifier; f != loops.Identity[E]() {
		loops.Apply(loops.OpLeak, y, y, y, nil, f.Slope, 0)
		loops.Apply(loops.OpClamp, y, y, nil, nil, f.Low, f.High)
	}
}
