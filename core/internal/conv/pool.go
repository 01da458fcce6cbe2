package conv

import (
	"math"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/work"
)

// MaxPool sets y to the first maximum of each window in the given number of
// planes, and places, unless it is nil, to where that is in its plane, from 1. A
// window with nothing above minus infinity gets the place 0. It suits windows of
// few taps.
func MaxPool[E float](env *work.Env, planes int, h, w Axis, y []E, places []int64, x []E) error {
	s := &Shape{Images: 1, Groups: planes, Planes: 1, Filters: 1, H: h, W: w}
	g := newStaging[E](s, 2*cyclesPerOutput[E](s), func(copies int) int { return firstCache / sizeOf[E]() / (copies + 2) })
	g.padding = E(math.Inf(-1))
	offsets, stride := loops.NewOffsets(g.offsets(1)), spread[E](g.columns(g.most)+loops.Slack)
	together := evenCut(planes, firstCache/sizeOf[E]()/(g.planeStride+2*stride), 1)
	// Adding minus zero changes no number, not even a zero.
	bias, steps := make([]E, together), make([]int64, s.taps())
	loops.Fill(bias, E(math.Copysign(0, -1)))
	for tap := range steps {
		steps[tap] = int64((tap/w.Size*h.Dilation-h.Pad)*w.In + tap%w.Size*w.Dilation - w.Pad + 1)
	}
	bands, lengths := g.bands(), []int{together * g.planeStride, together * stride, stride}
	return tasks[E]{count: pieces(planes, together) * bands, lengths: lengths, setUp: g.pad}.run(env, s.workers(env), func(scratch [][]E, i int) error {
		staged, best, winners := scratch[0], scratch[1], scratch[2]
		b, first := g.band(i%bands), i/bands*together
		n := min(together, planes-first)
		g.stage(staged, x, b, first, n)
		for plane := range n {
			loops.GreatestAt(best[plane*stride:], winners, staged[plane*g.planeStride:], offsets, g.columns(b))
			for row := 0; row < b.rows && places != nil; row++ {
				locate(places[s.output(0, first+plane)+(b.top+row)*w.Out+b.left:][:b.cols], winners[row*g.pitch:], steps,
					int64((b.top+row)*h.Stride*w.In+b.left*w.Stride), int64(w.Stride))
			}
		}
		g.finish(y, best, stride, b, first, bias[:n], loops.Identity[E]())
		return nil
	})
}

// locate turns the winning taps of a row of windows into places.
func locate[E float](places []int64, winners []E, steps []int64, corner, stride int64) {
	for i, winner := range winners[:len(places)] {
		if tap := uint(int(winner)); tap < uint(len(steps)) {
			places[i] = corner + steps[tap]
		} else {
			places[i] = 0
		}
		corner += stride
	}
}
