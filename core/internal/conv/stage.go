package conv

import (
	"math"

	"github.com/wicklua/wick/core/internal/loops"
)

// staging is how a band of an image is copied, so that each tap of the kernel
// finds its inputs, for all of the band's outputs, in one run.
//
// For a 3×3 kernel and a stride of 1, one copy with its padding is enough. The
// taps start at different offsets in it, and the outputs (o) have the pitch of
// the copy, so some results (.) are computed and dropped:
//
//	0 0 0 0 0 0      o o o o . .
//	0 x x x x 0      o o o o . .
//	0 x x x x 0      o o o o
//	0 x x x x 0
//	0 0 0 0 0 0
//
// A stride of 2 takes a copy for the even columns and one for the odd, and
// likewise for the rows. Where too many results would be dropped, as in a small
// image, each tap along an axis has a copy to itself.
type staging[E float] struct {
	*Shape
	h, w    cut
	padding E
	most    band // the size of the largest band

	pitch, height           int // of one image in a copy
	copyStride, planeStride int
}

// cut is the copies along one axis. Tap k reads copy k%copies.
type cut struct {
	*Axis
	copies int
	extra  int // the shift of the last tap
}

// cuts returns the cut with the fewest copies, and the one with a copy for each tap.
func (a *Axis) cuts() []cut {
	shared := cut{Axis: a, copies: 1}
	for shared.copies < a.Size && shared.copies*a.Dilation%a.Stride != 0 {
		shared.copies++
	}
	shared.extra = shared.shift(a.Size - 1)
	return []cut{shared, {Axis: a, copies: a.Size}}[:min(a.Size-shared.copies+1, 2)]
}

// start returns the input that copy i starts with.
func (c *cut) start(i int) int { return i*c.Dilation - c.Pad }

// shift returns where a tap starts in its copy.
func (c *cut) shift(tap int) int { return (tap - tap%c.copies) * c.Dilation / c.Stride }

// band is the outputs of one task: whole images, or whole rows of one, or a part of one row.
type band struct{ image, images, top, rows, left, cols int }

// newStaging chooses the cheapest staging. Each output of each staged plane takes
// the given cycles of arithmetic. width tells how many columns a band should
// have, given how many copies of them there are.
func newStaging[E float](s *Shape, cycles float64, width func(copies int) int) *staging[E] {
	var best staging[E]
	least := math.Inf(1)
	ws := s.W.cuts()
	for _, h := range s.H.cuts() {
		for _, w := range ws {
			g := staging[E]{Shape: s, h: h, w: w}
			g.fit(width(g.copies()))
			if cost := g.cost(cycles); cost < least {
				best, least = g, cost
			}
		}
	}
	best.copyStride = spread[E](best.most.images*best.height*best.pitch + loops.Slack)
	best.planeStride = spread[E](best.copies() * best.copyStride)
	return &best
}

func (g *staging[E]) copies() int { return g.h.copies * g.w.copies }

// fit sizes the bands to about the given number of columns.
func (g *staging[E]) fit(columns int) {
	b := &g.most
	*b = band{images: 1, rows: 1, cols: evenCut(g.W.Out, 2*columns, loops.Slack)}
	g.pitch = b.cols + g.w.extra
	if b.cols == g.W.Out {
		// Rows that fill whole registers are best, if a few of them do.
		most, unit := (columns+columns/4)/g.pitch, 1
		for g.w.extra == 0 && unit*g.pitch%loops.Slack != 0 && 4*unit <= most {
			unit *= 2
		}
		b.rows = evenCut(g.H.Out, most, unit)
	}
	g.height = b.rows + g.h.extra
	if b.rows == g.H.Out && b.cols == g.W.Out && g.Planes*g.Filters > 1 {
		b.images = evenCut(g.Images, columns/g.pitch/g.height, 1)
	}
}

// cost estimates the cycles for each output of a plane.
func (g *staging[E]) cost(cycles float64) float64 {
	lanes, _ := loops.Lanes[E]()
	b, rows, pitch := g.most, float64(g.most.images)*float64(g.height), float64(g.pitch)
	perRow := 3 + float64(g.W.Stride+1)*pitch*float64(sizeOf[E]())/32
	if g.W.Stride > 2 {
		perRow = 3 + 1.5*pitch
	}
	columns := (rows-float64(g.h.extra+1))*pitch + float64(b.cols+lanes/2)
	return (float64(g.copies())*(rows*perRow+10) + columns*cycles) / float64(b.images*b.rows*b.cols)
}

// counts returns how many bands there are along each side of a batch.
func (g *staging[E]) counts() (images, down, across int) {
	return pieces(g.Images, g.most.images), pieces(g.H.Out, g.most.rows), pieces(g.W.Out, g.most.cols)
}

func (g *staging[E]) bands() int {
	images, down, across := g.counts()
	return images * down * across
}

func (g *staging[E]) band(i int) (b band) {
	_, down, across := g.counts()
	b.image, b.top, b.left = i/across/down*g.most.images, i/across%down*g.most.rows, i%across*g.most.cols
	b.images, b.rows, b.cols = min(g.most.images, g.Images-b.image), min(g.most.rows, g.H.Out-b.top), min(g.most.cols, g.W.Out-b.left)
	return b
}

// columns returns the length of the run that holds the outputs of b.
func (g *staging[E]) columns(b band) int { return ((b.images-1)*g.height+b.rows-1)*g.pitch + b.cols }

// offsets returns where each tap of some staged planes starts, in the order of a filter.
func (g *staging[E]) offsets(planes int) []int {
	all := make([]int, 0, planes*g.taps())
	for y := range g.H.Size {
		for x := range g.W.Size {
			all = append(all, (y%g.h.copies*g.w.copies+x%g.w.copies)*g.copyStride+g.h.shift(y)*g.pitch+g.w.shift(x))
		}
	}
	for i := range (planes - 1) * g.taps() {
		all = append(all, all[i]+g.planeStride)
	}
	return all
}

// reachesPadding reports whether any tap of the given outputs does.
func (a *Axis) reachesPadding(first, count int) bool {
	return first*a.Stride < a.Pad || (first+count-1)*a.Stride+(a.Size-1)*a.Dilation-a.Pad >= a.In
}

// pad readies memory for stage. Staging leaves the padding alone, so most bands
// find it as the last one left it.
func (g *staging[E]) pad(dst []E) {
	if g.H.reachesPadding(0, g.H.Out) || g.W.reachesPadding(0, g.W.Out) {
		loops.Fill(dst, g.padding)
	}
}

// stage copies what b needs of some planes of x. What only dropped results read
// is left stale.
func (g *staging[E]) stage(dst, x []E, b band, plane, planes int) {
	if b.rows < g.H.Out && g.H.reachesPadding(b.top, b.rows) || b.cols < g.W.Out && g.W.reachesPadding(b.left, b.cols) {
		loops.Fill(dst[:planes*g.planeStride], g.padding)
	}
	for row := range g.h.copies {
		top := g.h.start(row) + b.top*g.H.Stride
		y0, y1 := within(top, g.H.Stride, b.rows+g.h.extra, g.H.In)
		for col := range g.w.copies {
			left := g.w.start(col) + b.left*g.W.Stride
			x0, x1 := within(left, g.W.Stride, b.cols+g.w.extra, g.W.In)
			box, rowStride := loops.Box{Planes: planes, Rows: y1 - y0, Cols: x1 - x0}, g.H.Stride*g.W.In
			if box.Cols == g.pitch && box.Cols*g.W.Stride == rowStride {
				box.Rows, box.Cols = 1, box.Rows*box.Cols
			}
			for i := 0; i < b.images && y0 < y1 && x0 < x1; i++ {
				to, from := (i*g.height+y0)*g.pitch+x0, g.input(b.image+i, plane)+(top+y0*g.H.Stride)*g.W.In+left+x0*g.W.Stride
				loops.Stage(planesOf(dst[to:], g.planeStride, g.pitch), planesOf(x[from:], g.inArea(), rowStride), box, g.W.Stride, g.padding)
			}
			dst = dst[g.copyStride:]
		}
	}
}

// finish writes some planes of the output of b, from runs of sums that are stride apart.
func (g *staging[E]) finish(y, sums []E, stride int, b band, plane int, bias []E, f loops.Rectifier[E]) {
	for i := range b.images {
		loops.Finish(y[g.output(b.image+i, plane)+b.top*g.W.Out+b.left:], g.outArea(), planesOf(sums[i*g.height*g.pitch:], stride, g.pitch),
			loops.Box{Planes: len(bias), Rows: b.rows, Cols: b.cols}, bias, f)
	}
}

func planesOf[E float](data []E, planeStride, rowStride int) loops.Planes[E] {
	return loops.Planes[E]{Data: data, PlaneStride: planeStride, RowStride: rowStride}
}
