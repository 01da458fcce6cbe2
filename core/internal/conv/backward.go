package conv

import (
	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/work"
)

// phase is the inputs along an axis that are a whole number of strides apart.
// They are all read by the same taps, so their gradient is a convolution of the
// output's, with those taps in reverse and no stride.
type phase struct {
	Axis
	first int   // input
	taps  []int // last first
}

func (a Axis) phases() []phase {
	var all []phase
	index := map[int]int{}
	for k := a.Size - 1; k >= 0; k-- {
		reach := k*a.Dilation - a.Pad
		first := (reach%a.Stride + a.Stride) % a.Stride
		if first >= a.In {
			continue
		}
		i, known := index[first]
		if !known {
			i, index[first] = len(all), len(all)
			all = append(all, phase{first: first, Axis: Axis{In: a.Out, Out: pieces(a.In-first, a.Stride), Stride: 1, Dilation: 1, Pad: (reach - first) / a.Stride}})
		}
		p := &all[i]
		if p.Size == 1 {
			p.Dilation = (p.taps[0] - k) * a.Dilation / a.Stride
		}
		p.taps, p.Size = append(p.taps, k), p.Size+1
	}
	return all
}

// Backward sets dx to the gradient with respect to the input, which is also the
// transposed convolution of dy. The bias has an element for each plane of dx.
func Backward[E float](env *work.Env, s Shape, dx, dy []E, b Bank[E]) error {
	if err := b.needBias(env, s.Groups*s.Planes); err != nil {
		return err
	}
	hs, ws := s.H.phases(), s.W.phases()
	if s.suitsWinograd() && 3*s.outArea() > s.inArea() {
		if w := newWinograd[E](s.backward(&hs[0], &ws[0])); w.serves(dy) {
			w.turned = true
			return w.forward(env, dx, dy, &b)
		}
	}
	if backwardSuitsPatches[E](&s) {
		return backwardByPatches(env, &s, dx, dy, &b)
	}
	if len(hs) < min(s.H.Stride, s.H.In) || len(ws) < min(s.W.Stride, s.W.In) {
		clear(dx) // no tap reads some inputs
		b.finishInPlace(dx, s.inArea())
	}
	for i := range len(hs) * len(ws) {
		if err := backwardPhase(env, &s, dx, dy, b, &hs[i/len(ws)], &ws[i%len(ws)]); err != nil {
			return err
		}
	}
	return nil
}

// backward returns the convolution that gives the gradient of one phase.
func (s *Shape) backward(h, w *phase) *Shape {
	return &Shape{Images: s.Images, Groups: s.Groups, Planes: s.Filters, Filters: s.Planes, H: h.Axis, W: w.Axis, Exact: s.Exact}
}

func backwardPhase[E float](env *work.Env, s *Shape, dx, dy []E, b Bank[E], h, w *phase) error {
	back := s.backward(h, w)
	lengths, whole := []int{back.weightLen(), back.output(s.Images, 0)}, back.outArea() == s.inArea()
	if whole {
		lengths[1] = 0
	}
	return withScratch(env, lengths, func(scratch [][]E) error {
		if err := turnFilters(env, s, scratch[0], b.Weight, h.taps, w.taps); err != nil {
			return err
		}
		if b.Weight = scratch[0]; whole {
			return Forward(env, *back, dx, dy, b)
		}
		if err := Forward(env, *back, scratch[1], dy, b); err != nil {
			return err
		}
		return interleave(env, s, dx, scratch[1], h, w)
	})
}

// moveGrain is how many elements a thread moves at a time.
const moveGrain = 1 << 16

// turnFilters copies the given taps of the weight, with planes and filters exchanged.
func turnFilters[E float](env *work.Env, s *Shape, dst, weight []E, rows, cols []int) error {
	const block = 16 // planes, whose taps fill whole cache lines
	var picks []int
	for _, y := range rows {
		for _, x := range cols {
			picks = append(picks, y*s.W.Size+x)
		}
	}
	taps, blocks := s.taps(), pieces(s.Planes, block)
	return env.Split(s.Groups*blocks, moveGrain/(min(block, s.Planes)*s.Filters*len(picks)), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			group, first := i/blocks, i%blocks*block
			planes := min(block, s.Planes-first)
			to, from := dst[(group*s.Planes+first)*s.Filters*len(picks):], weight[(group*s.Filters*s.Planes+first)*taps:]
			if taps == 1 {
				loops.Turn(to, s.Filters, from, s.Planes, planes, s.Filters)
				continue
			}
			for filter := range s.Filters {
				for plane := range planes {
					pickEach(to[(plane*s.Filters+filter)*len(picks):], from[(filter*s.Planes+plane)*taps:], picks)
				}
			}
		}
	})
}

func pickEach[E float](dst, src []E, picks []int) {
	dst = dst[:len(picks)]
	for i, at := range picks {
		dst[i] = src[at]
	}
}

// interleave puts the gradients of one phase in their places.
func interleave[E float](env *work.Env, s *Shape, dx, src []E, h, w *phase) error {
	return env.Split(s.Images*s.Groups*s.Planes, moveGrain/(h.Out*w.Out), func(lo, hi int) {
		step := s.W.Stride
		for plane := lo; plane < hi; plane++ {
			for y := range h.Out {
				row := dx[plane*s.inArea()+(h.first+y*s.H.Stride)*s.W.In+w.first:]
				for x, v := range src[(plane*h.Out+y)*w.Out:][:w.Out] {
					row[x*step] = v
				}
			}
		}
	})
}
